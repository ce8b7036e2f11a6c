#pragma once

#include "mrjoin/platform/local_file_system.hpp"
#include "mrjoin/platform/posix_file_system.hpp"

namespace mrjoin {

MRJOIN_INLINE FileSystem& local_file_system() {
  static detail::platform::PosixFileSystem stateless;
  return stateless;
}

}  // namespace mrjoin
