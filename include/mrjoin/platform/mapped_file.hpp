// `MappedFile`: a local file, mapped for reading.
#pragma once

#ifdef _WIN32
#include "mrjoin/platform/windows/mapped_file.hpp"
#else
#include "mrjoin/platform/posix/mapped_file.hpp"
#endif
