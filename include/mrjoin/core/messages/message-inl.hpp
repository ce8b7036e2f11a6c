#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/messages/message.hpp"

namespace mrjoin::detail {

// This mark comes before, between and after the two spellings. Its first byte is never valid UTF-8.
inline constexpr std::string_view spelling_mark = "\xff\x1fmrjoin\x1f";

MRJOIN_INLINE std::string two_spellings(std::string_view in_library, std::string_view flag) {
  return message(spelling_mark, in_library, spelling_mark, flag, spelling_mark);
}

[[gnu::noinline]] MRJOIN_INLINE std::string MessagePart::joined(
    std::initializer_list<MessagePart> parts) {
  std::string text;
  for (const MessagePart& part : parts) {
    if (part.text_ == &no_text) {
      text += std::to_string(part.number_);
    } else if (part.number_ >= an_option) {
      const auto& [in_library, flag] = *static_cast<const OptionName*>(part.text_);
      const std::string_view side = std::array{"", "left", "right"}[part.number_ - an_option];
      text +=
          side.empty()
              ? two_spellings(in_library, flag)
              : two_spellings(
                    message("the ", side, " table's ",
                            in_library.substr(
                                in_library.rfind(in_library.starts_with("the ") ? ' ' : ':') + 1)),
                    message("--", side, flag.substr(1)));
    } else {
      text.append(static_cast<const char*>(part.text_), part.number_);
    }
  }
  return text;
}

[[gnu::cold]] MRJOIN_INLINE std::string worded(std::string_view text, bool names_flags) {
  std::string shown;
  for (std::size_t part = 0;; ++part) {
    const std::size_t end = text.find(spelling_mark);
    if (part % 3 != (names_flags ? 1U : 2U)) shown += text.substr(0, end);
    if (end == std::string_view::npos) return shown;
    text.remove_prefix(end + spelling_mark.size());
  }
}

MRJOIN_INLINE std::string counted(std::uint64_t count, std::string_view noun) {
  return message(count, " ", noun, count == 1 ? "" : "s");
}

MRJOIN_INLINE std::string readable_size(std::uint64_t bytes) {
  if (bytes < 1024) return counted(bytes, "byte");
  constexpr std::array<std::string_view, 4> units{" KiB", " MiB", " GiB", " TiB"};
  std::size_t unit = 0;
  for (; bytes >= std::uint64_t{1024} * 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  const std::uint64_t tenths = (bytes * 10 + 512) / 1024;
  return message(tenths / 10, tenths % 10 == 0 ? "" : message(".", tenths % 10), units[unit]);
}

MRJOIN_INLINE std::string listed(const std::vector<std::string>& texts, std::size_t most) {
  std::string out;
  for (std::size_t i = 0; i < texts.size() && i < most; ++i) {
    out += message(i == 0 ? "" : ", ", in_quotes(texts[i]));
  }
  return texts.size() > most ? message(out, " and ", texts.size() - most, " more") : out;
}

}  // namespace mrjoin::detail
