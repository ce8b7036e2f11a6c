// `Descriptor`: an open file, pipe or device of this machine.
#pragma once

#ifdef _WIN32
#include "mrjoin/platform/windows/descriptor.hpp"
#else
#include "mrjoin/platform/posix/descriptor.hpp"
#endif
