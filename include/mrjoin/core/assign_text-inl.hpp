#pragma once

#include <string>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/core/assign_text.hpp"
#include "mrjoin/core/bytes.hpp"

namespace mrjoin::detail {

[[gnu::noinline]] inline void assign_long_text(std::string& to, std::string_view text) {
  to = text;
}

// A short text needs no further call, and no branch on its size: the string gets a size that it
// always has room for, and is then cut.
[[gnu::flatten, gnu::noinline]] MRJOIN_INLINE void assign_text(std::string& to,
                                                               std::string_view text) {
  constexpr std::string_view room = "fifteen letters";
  if (text.size() > room.size()) return assign_long_text(to, text);
  to.clear();
  to.append(room);
  copy_bytes(to.data(), text);
  to.erase(text.size());
}

}  // namespace mrjoin::detail
