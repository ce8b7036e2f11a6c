// What a process can ask of its surroundings.
#pragma once

#include <sys/random.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <optional>

namespace mrjoin::detail::platform {

// Null if it is not set.
inline const char* environment_variable(const char* name) {
  return std::getenv(name);  // NOLINT(concurrency-mt-unsafe): the library sets none
}

// On failure, errno says why.
inline std::optional<std::uint64_t> random_bits() {
  std::uint64_t bits = 0;
  return ::getentropy(&bits, sizeof bits) == 0 ? std::optional(bits) : std::nullopt;
}

}  // namespace mrjoin::detail::platform
