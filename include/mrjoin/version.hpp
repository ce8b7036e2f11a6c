// The one place that states the version. CMakeLists.txt reads it from here.
#pragma once

// NOLINTBEGIN(*-macro-*): `#if` needs macros
#define MRJOIN_VERSION_MAJOR 2
#define MRJOIN_VERSION_MINOR 0
#define MRJOIN_VERSION_PATCH 0

// 1.2.3 is 10203.
#define MRJOIN_VERSION \
  (MRJOIN_VERSION_MAJOR * 10000 + MRJOIN_VERSION_MINOR * 100 + MRJOIN_VERSION_PATCH)
// NOLINTEND(*-macro-*)
