// Prints text for a person.
#pragma once

#include <cstdio>
#include <string_view>
#include <system_error>

#include "mrjoin/platform/descriptor.hpp"

namespace mrjoin::detail::platform {

// Writes to standard output.
inline std::error_code print(std::string_view text) {
  std::fflush(stdout);
  std::error_code error;
  const Descriptor output = Descriptor::borrowing(standard_output);
  while (!text.empty() && !error) text.remove_prefix(output.write(text, error));
  return error;
}

inline void print_error(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
  std::fflush(stderr);
}

}  // namespace mrjoin::detail::platform
