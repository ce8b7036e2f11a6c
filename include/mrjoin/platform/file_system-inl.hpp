#pragma once

#include "mrjoin/platform/file_system.hpp"
#include "mrjoin/platform/local_file_system.hpp"

namespace mrjoin {

MRJOIN_INLINE FileSystem& local_file_system() {
  static detail::platform::LocalFileSystem stateless;
  return stateless;
}

}  // namespace mrjoin
