// Hadoop's integers, and a reader of them that never passes the end of its bytes.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

#include "mrjoin/core/memory/buffer.hpp"

namespace mrjoin::detail {

inline void put_int32(ByteBuffer& to, std::size_t value) {
  to.append_raw(reverse_bytes(static_cast<std::uint32_t>(value)));
}

// A vint from -112 to 127 is one byte. Any other starts with a byte that gives its sign and size.
inline constexpr int least_short_vint = -112;
inline constexpr int least_positive_vint_byte = -120;
inline constexpr std::size_t longest_vint = 9;

inline void put_vint(ByteBuffer& to, std::size_t value) {
  if (value <= INT8_MAX) {
    to.append_raw(static_cast<char>(value));
    return;
  }
  int bytes = (static_cast<int>(std::bit_width(value)) + 7) / 8;
  to.append_raw(static_cast<char>(least_short_vint - bytes));
  while (bytes-- > 0) to.append_raw(static_cast<char>(value >> (8 * bytes)));
}

inline void put_text(ByteBuffer& to, std::string_view text) {
  put_vint(to, text.size());
  to.append(text);
}

// Reads Hadoop's encodings from a byte string. Each function returns nullopt if the bytes run out.
class WireReader {
 public:
  WireReader() = default;
  explicit WireReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }

  std::optional<std::string_view> bytes(std::optional<std::int64_t> count) {
    if (!count || static_cast<std::uint64_t>(*count) > rest_.size()) return std::nullopt;
    const std::string_view taken = rest_.substr(0, static_cast<std::size_t>(*count));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <std::signed_integral T>
  std::optional<std::int64_t> integer() {
    const auto taken = bytes(sizeof(T));
    if (!taken) return std::nullopt;
    return static_cast<T>(reverse_bytes(load<std::make_unsigned_t<T>>(taken->data())));
  }

  std::optional<std::int64_t> vint() {
    const auto first = integer<std::int8_t>();
    if (!first || *first >= least_short_vint) return first;
    const bool negative = *first < least_positive_vint_byte;
    const auto digits = bytes((negative ? least_positive_vint_byte : least_short_vint) - *first);
    if (!digits) return std::nullopt;
    std::uint64_t value = 0;
    for (const char digit : *digits) value = value << 8U | static_cast<std::uint8_t>(digit);
    return static_cast<std::int64_t>(negative ? ~value : value);
  }

 private:
  std::string_view rest_;
};

}  // namespace mrjoin::detail
