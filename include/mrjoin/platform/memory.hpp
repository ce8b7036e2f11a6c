// Maps memory straight from the system, which gets it back as soon as it is unmapped.
#pragma once

#ifdef _WIN32
#include "mrjoin/platform/windows/memory.hpp"
#else
#include "mrjoin/platform/posix/memory.hpp"
#endif
