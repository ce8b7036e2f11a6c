#pragma once

#include "mrjoin/platform/local_file_system.hpp"
#ifdef _WIN32
#include "mrjoin/platform/windows/local_files.hpp"
#else
#include "mrjoin/platform/posix/local_files.hpp"
#endif

namespace mrjoin {

MRJOIN_INLINE FileSystem& local_file_system() {
  static detail::platform::LocalFiles stateless;
  return stateless;
}

}  // namespace mrjoin
