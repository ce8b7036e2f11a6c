// `available_cores` and `available_memory`: how much of the machine this process may use.
#pragma once

#ifdef _WIN32
#include "mrjoin/platform/windows/limits.hpp"
#else
#include "mrjoin/platform/posix/limits.hpp"
#endif
