#pragma once

#include "mrjoin/platform/file_system.hpp"

namespace mrjoin {

// Returns the file system of this machine.
FileSystem& local_file_system();

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/platform/local_file_system-inl.hpp"
#endif
