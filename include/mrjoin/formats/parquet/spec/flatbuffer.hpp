// As much of FlatBuffers and Base64 as Arrow's schema needs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "mrjoin/formats/parquet/spec/malformed.hpp"

namespace mrjoin::detail::parquet {

inline constexpr std::string_view base64_digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

inline std::string to_base64(std::string_view bytes) {
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view three = bytes.substr(at, 3);
    const std::uint64_t bits = reverse_bytes(load_short(three));
    for (unsigned i = 0; i < 4; ++i) {
      text += i <= three.size() ? base64_digits[bits >> (58 - 6 * i) & 63U] : '=';
    }
  }
  return text;
}

inline std::string from_base64(std::string_view text) {
  std::string bytes;
  std::size_t bits = 0;
  unsigned count = 0;
  for (const char digit : text) {
    const std::size_t value = base64_digits.find(digit);
    if (value == std::string_view::npos) continue;
    bits = bits << 6U | value;
    count += 6;
    if (count >= 8) bytes += static_cast<char>(bits >> (count -= 8));
  }
  return bytes;
}

// A table, a vector or a string in a buffer. Each access is checked.
class FlatObject {
 public:
  static FlatObject root_of(std::string_view buffer) { return FlatObject(buffer, 0).linked_at(0); }

  // These two are for a table, and take the number of a field.
  template <class T>
  T scalar(std::size_t field, T otherwise = {}) const {
    const std::size_t offset = offset_of(field);
    return offset == 0 ? otherwise : read<T>(at_ + offset);
  }
  std::optional<FlatObject> object(std::size_t field) const {
    const std::size_t offset = offset_of(field);
    return offset == 0 ? std::nullopt : std::optional(linked_at(at_ + offset));
  }

  // These are for a vector or a string.
  std::size_t size() const { return read<std::uint32_t>(at_); }
  FlatObject operator[](std::size_t index) const { return linked_at(at_ + 4 + 4 * index); }
  std::string_view text() const { return buffer_.substr(at_ + 4, size()); }

 private:
  FlatObject(std::string_view buffer, std::size_t at) : buffer_(buffer), at_(at) {}

  template <class T>
  T read(std::size_t at) const {
    require(at <= buffer_.size() && sizeof(T) <= buffer_.size() - at,
            "its Arrow schema is cut short");
    return load<T>(buffer_.data() + at);
  }

  FlatObject linked_at(std::size_t at) const {
    const FlatObject linked(buffer_, at + read<std::uint32_t>(at));
    static_cast<void>(linked.size());  // all objects start with a word
    return linked;
  }

  std::size_t offset_of(std::size_t field) const {
    const std::size_t offsets = at_ - static_cast<std::size_t>(read<std::int32_t>(at_));
    const std::size_t own = 4 + 2 * field;
    return own < read<std::uint16_t>(offsets) ? read<std::uint16_t>(offsets + own) : 0;
  }

  std::string_view buffer_;
  std::size_t at_;
};

// Links point forward, so each object is added after the word that is to link to it. Every function
// takes that word's offset, which for the root is 0.
class FlatBuilder {
 public:
  using Fields = std::initializer_list<std::optional<std::uint32_t>>;

  // Each field is a word, or absent. Returns the offset of the first, which the others follow.
  std::size_t table(std::size_t link, Fields fields) {
    const std::size_t offsets = bytes_.size();
    append(static_cast<std::uint16_t>(4 + 2 * fields.size()));
    append(static_cast<std::uint16_t>(4 + 4 * fields.size()));
    for (std::uint16_t offset = 0; const auto& field : fields) {
      offset += 4;
      append(field ? offset : std::uint16_t{0});
    }
    align();
    const std::size_t first = begin(link, bytes_.size() - offsets);
    for (const auto& field : fields) append(field.value_or(0));
    return first;
  }

  // Returns the offset of the link to the first element.
  std::size_t vector(std::size_t link, std::size_t count) {
    const std::size_t first = begin(link, count);
    bytes_.append(4 * count, '\0');
    return first;
  }

  void text(std::size_t link, std::string_view text) {
    begin(link, text.size());
    (bytes_ += text) += '\0';
    align();
  }

  const std::string& finish() { return bytes_.append((0 - bytes_.size()) % 8, '\0'); }

 private:
  void append(auto number) { bytes_.append(reinterpret_cast<const char*>(&number), sizeof number); }
  void align() { bytes_.append((0 - bytes_.size()) % 4, '\0'); }

  std::size_t begin(std::size_t link, std::size_t word) {
    store(&bytes_[link], static_cast<std::uint32_t>(bytes_.size() - link));
    append(static_cast<std::uint32_t>(word));
    return bytes_.size();
  }

  std::string bytes_ = std::string(4, '\0');
};

}  // namespace mrjoin::detail::parquet
