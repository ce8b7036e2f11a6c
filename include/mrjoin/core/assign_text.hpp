#pragma once

#include <string>
#include <string_view>

#include "mrjoin/config.hpp"

namespace mrjoin::detail {

// These do what `to = text` does, and the first is quicker for a short text. `text` must not be a
// part of `to`.
void assign_text(std::string& to, std::string_view text);
inline void assign_text(std::string_view& to, std::string_view text) { to = text; }

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/core/assign_text-inl.hpp"
#endif
