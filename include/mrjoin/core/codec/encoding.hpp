// Encodes and decodes numbers and strings, from which `Codec` builds every other type.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/codec/traits.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/memory/buffer.hpp"

namespace mrjoin {

namespace detail {

enum class Encoding : std::uint8_t {
  value,    // compact: strings are length-prefixed
  ordered,  // memcmp orders it, and no encoding is the start of another
  key,      // ordered, and values that compare equal, as 0.0 and -0.0 do, have equal bytes
};

// Owns decoded strings that had escapes, for views to point into. Copies share the strings.
using Unescaped = std::vector<std::shared_ptr<const std::string>>;

// An ordered string ends in two zero bytes, and a zero byte inside it is followed by this one.
inline constexpr char escaped_zero = '\xff';
// A length of 255 or more is written as this byte, followed by the length in eight bytes.
inline constexpr std::uint8_t long_length = 255;
inline constexpr std::size_t most_length_bytes = 1 + sizeof(std::size_t);

struct PastTheEnd {};

[[noreturn, gnu::noinline]] inline void throw_past_the_end() { throw PastTheEnd{}; }

}  // namespace detail

// What `Codec<T>::encode` writes to: `out(a, b)` appends any values that have a Codec.
class Encoder {
 public:
  Encoder(detail::ByteBuffer& bytes, detail::Encoding encoding)
      : bytes_(bytes), encoding_(encoding) {}
  // Writes to `room`, which must be large enough, and leaves `bytes` as it is. It takes text only
  // in `Encoding::value`.
  Encoder(detail::ByteBuffer& bytes, detail::Encoding encoding, char* room)
      : bytes_(bytes), encoding_(encoding), has_room_(true), room_(room) {}

  template <class... Ts>
  void operator()(const Ts&... values) {
    (Codec<Ts>::encode(*this, values), ...);
  }

 private:
  friend char* end_of_room(const Encoder& out) { return out.room_; }

  template <class>
  friend struct Codec;

  template <std::unsigned_integral T>
  [[gnu::always_inline]] void put_bits(T bits) {
    if (!has_room_) return bytes_.append_raw(detail::reverse_bytes(bits));
    detail::store(room_, detail::reverse_bytes(bits));
    room_ += sizeof bits;
  }

  [[gnu::always_inline]] void put_text(std::string_view text) {
    if (encoding_ != detail::Encoding::value) return put_ordered_text(text);
    char* to = has_room_ ? room_ : bytes_.room(detail::most_length_bytes + text.size());
    if (text.size() < detail::long_length) [[likely]] {
      *to++ = static_cast<char>(text.size());
    } else {
      *to = static_cast<char>(detail::long_length);
      detail::store(to + 1, text.size());
      to += detail::most_length_bytes;
    }
    to = detail::copy_bytes(to, text);
    has_room_ ? void(room_ = to) : bytes_.set_end(to);
  }

  void put_ordered_text(std::string_view text) {
    if (text.size() < 8) {
      // A short text with no zero byte needs neither a call nor a branch on its size.
      const std::uint64_t word = detail::load_short(text);
      const std::uint64_t zeros = (word - 0x0101010101010101) & ~word & 0x8080808080808080;
      if (static_cast<std::size_t>(std::countr_zero(zeros)) / 8 == text.size()) [[likely]] {
        char* const to = bytes_.room(9);
        detail::store(to, word);
        to[8] = 0;
        return bytes_.set_end(to + text.size() + 2);
      }
    }
    for (auto zero = text.find('\0'); zero != std::string_view::npos; zero = text.find('\0')) {
      bytes_.append(text.substr(0, zero + 1));
      bytes_.append_raw(detail::escaped_zero);
      text.remove_prefix(zero + 1);
    }
    bytes_.append(text);
    bytes_.append_raw(std::uint16_t{0});
  }

  detail::ByteBuffer& bytes_;
  detail::Encoding encoding_;
  bool has_room_ = false;
  char* room_ = nullptr;
};

// What `Codec<T>::decode` reads from: `in(a, b)` fills values in the order that they were written.
class Decoder {
 public:
  Decoder(std::string_view bytes, detail::Encoding encoding, detail::Unescaped& unescaped)
      : at_(bytes.data()), encoding_(encoding), unescaped_(unescaped) {}

  template <class... Ts>
  void operator()(Ts&... values) {
    (Codec<Ts>::decode(*this, values), ...);
  }

 private:
  // Makes any later read past `end` throw a `detail::PastTheEnd`.
  friend void limit_to(Decoder& in, const char* end) { in.end_ = end; }
  friend const char* position_of(const Decoder& in) { return in.at_; }

  template <class>
  friend struct Codec;

  [[gnu::always_inline]] void require(std::size_t bytes) const {
    if (end_ != nullptr && bytes > static_cast<std::size_t>(end_ - at_)) [[unlikely]] {
      detail::throw_past_the_end();
    }
  }

  template <class T>
  [[gnu::always_inline]] T take_raw() {
    require(sizeof(T));
    at_ += sizeof(T);
    return detail::load<T>(at_ - sizeof(T));
  }

  template <std::unsigned_integral T>
  [[gnu::always_inline]] T take_bits() {
    return detail::reverse_bytes(take_raw<T>());
  }

  [[gnu::always_inline]] std::string_view take_text() {
    if (encoding_ != detail::Encoding::value) return take_ordered_text();
    std::size_t size = take_raw<std::uint8_t>();
    if (size == detail::long_length) size = take_raw<std::size_t>();
    require(size);
    at_ += size;
    return {at_ - size, size};
  }

  std::string_view take_ordered_text() {
    const auto take_piece = [this] {
      require(2);
      const std::string_view piece(at_);
      require(piece.size() + 2);
      at_ += piece.size() + 2;
      return piece;
    };
    const std::string_view first = take_piece();
    if (at_[-1] != detail::escaped_zero) return first;
    std::string text(first);
    while (at_[-1] == detail::escaped_zero) (text += '\0') += take_piece();
    return *unescaped_.emplace_back(detail::shared<const std::string>(std::move(text)));
  }

  const char* at_;
  const char* end_ = nullptr;  // null for bytes that this run has written
  detail::Encoding encoding_;
  detail::Unescaped& unescaped_;
};

}  // namespace mrjoin
