// Keys of a `TableJoin` that compare as Unicode text. Link with -lutf8proc.
#pragma once

#include <utf8proc.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "mrjoin/platform/hide_macros.hpp"

#include "mrjoin/table/keys/text_cleaner.hpp"

namespace mrjoin {
namespace detail {

inline std::optional<std::string_view> transform(std::string_view text, int flags, Buffer& memory) {
  // NOLINTNEXTLINE(*EnumCastOutOfRange): they are flags
  const auto options = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | flags);
  const auto decompose = [&](utf8proc_ssize_t room) {
    // One more code point is for the zero that ends the result.
    memory.at_least(static_cast<std::size_t>(room + 1) * sizeof(std::int32_t));
    return utf8proc_decompose(reinterpret_cast<const std::uint8_t*>(text.data()), std::ssize(text),
                              memory.as<std::int32_t>(), room, options);
  };
  utf8proc_ssize_t size = decompose(std::ssize(text));
  if (size > std::ssize(text)) size = decompose(size);
  if (size >= 0) size = utf8proc_reencode(memory.as<std::int32_t>(), size, options);
  if (size < 0) return std::nullopt;
  return std::string_view(memory.data(), static_cast<std::size_t>(size));
}

// Folding turns the accent U+0345 into a letter, so accents must be put in their order before it.
inline std::optional<std::string_view> normalize(std::string_view text, bool fold_case,
                                                 Buffer& memory) {
  if (!fold_case) return transform(text, UTF8PROC_COMPOSE, memory);
  const std::optional<std::string_view> ordered = transform(text, UTF8PROC_DECOMPOSE, memory);
  if (!ordered) return std::nullopt;
  return transform(std::string(*ordered), UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD, memory);
}

}  // namespace detail

// Returns the rules to pass to `TableJoin::unicode`.
inline UnicodeKeys unicode_keys() {
  static constexpr detail::UnicodeRules rules{detail::normalize};
  return &rules;
}

}  // namespace mrjoin

#include "mrjoin/platform/restore_macros.hpp"
