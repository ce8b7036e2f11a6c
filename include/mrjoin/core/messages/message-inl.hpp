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

[[gnu::noinline]] MRJOIN_INLINE std::string MessagePart::joined(
    std::initializer_list<MessagePart> parts) {
  std::string text;
  for (const MessagePart& part : parts) {
    if (part.text_ == &no_text) {
      text += std::to_string(part.number_);
    } else if (part.text_ == &an_option) {
      text += prefix_of(static_cast<InputSide>(part.number_ >> 8U));
      text += name_of(static_cast<Option>(part.number_ & 0xffU)).substr(2);
    } else {
      text.append(part.text_, part.number_);
    }
  }
  return text;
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
