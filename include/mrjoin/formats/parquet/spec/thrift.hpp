// Thrift's compact protocol, in which Parquet has its footer and its page headers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/formats/parquet/spec/malformed.hpp"

namespace mrjoin::detail::parquet {

enum class Wire : std::uint8_t {
  stop,
  yes,
  no,
  i8,
  i16,
  i32,
  i64,
  real,
  binary,
  list,
  set,
  map,
  structure,
  uuid,
};

// A field of a struct, or an element of a list, whose value is at the front of `rest`.
class ThriftValue {
 public:
  using Visit = FunctionRef<void(const ThriftValue&)>;

  explicit ThriftValue(std::string_view& rest, Wire wire = Wire::structure, std::int64_t id = 0)
      : rest_(rest), wire_(wire), id_(id) {}

  // Takes the header of the field that follows the one with that id.
  static ThriftValue field_after(std::int64_t id, std::string_view& rest) {
    const std::uint8_t byte = take_byte(rest);
    if (byte == 0) return ThriftValue(rest, Wire::stop);
    return ThriftValue(rest, static_cast<Wire>(byte & 15U),
                       byte >= 16 ? id + (byte >> 4U) : take_zigzag(rest) % 32768);
  }

  std::int64_t id() const { return id_; }
  Wire wire() const { return wire_; }

  // Each of these takes the value. Call at most one of them.

  bool flag() const {
    expect(wire_ == Wire::yes || wire_ == Wire::no);
    return wire_ == Wire::yes;
  }

  std::int64_t integer() const {
    expect(wire_ >= Wire::i8 && wire_ <= Wire::i64);
    return wire_ == Wire::i8 ? take_byte(rest_) : take_zigzag(rest_);
  }

  std::uint64_t size() const {
    const std::int64_t number = integer();
    require(number >= 0 && (wire_ == Wire::i64 || number <= INT32_MAX), "a size is out of range");
    return static_cast<std::uint64_t>(number);
  }

  template <class Enum>
  Enum as() const {
    return static_cast<Enum>(size() % 256);
  }

  std::string_view binary() const {
    expect(wire_ == Wire::binary);
    const std::uint64_t size = take_varint(rest_);
    return take(rest_, size);
  }

  // A field that `visit` does not take is skipped.
  void for_each_field(Visit visit) const {
    expect(wire_ == Wire::structure);
    for (std::int64_t id = 0;;) {
      const ThriftValue field = field_after(id, rest_);
      if (field.wire_ == Wire::stop) return;
      const std::size_t before = rest_.size();
      visit(field);
      if (rest_.size() == before) field.skip();
      id = field.id_;
    }
  }

  // Takes only the header of a list, and returns the count and the type of its elements.
  std::pair<std::uint64_t, Wire> list_header() const {
    expect(wire_ == Wire::list || wire_ == Wire::set);
    const std::uint8_t byte = take_byte(rest_);
    return {byte >> 4U == 15 ? take_varint(rest_) : byte >> 4U, element_wire(byte & 15U)};
  }

  // `visit` must take each element.
  void for_each_element(Visit visit) const {
    for (auto [count, wire] = list_header(); count > 0; --count) visit(ThriftValue(rest_, wire));
  }

  // Returns the value's bytes, unparsed.
  std::string_view skip(int depth = 0) const {
    require(depth < 64, "its metadata is nested too deeply");
    const char* const start = rest_.data();
    const auto skip_inner = [&](const ThriftValue& inner) { inner.skip(depth + 1); };
    if (wire_ >= Wire::i8 && wire_ <= Wire::i64) {
      integer();
    } else if (wire_ == Wire::real || wire_ == Wire::uuid) {
      take(rest_, wire_ == Wire::real ? 8 : 16);
    } else if (wire_ == Wire::binary) {
      binary();
    } else if (wire_ == Wire::list || wire_ == Wire::set) {
      for_each_element(skip_inner);
    } else if (wire_ == Wire::structure) {
      for_each_field(skip_inner);
    } else if (wire_ == Wire::map) {
      std::uint64_t count = take_varint(rest_);
      for (const unsigned wires = count > 0 ? take_byte(rest_) : 0; count > 0; --count) {
        skip_inner(ThriftValue(rest_, element_wire(wires >> 4U)));
        skip_inner(ThriftValue(rest_, element_wire(wires & 15U)));
      }
    } else {
      flag();
    }
    return {start, rest_.data()};
  }

 private:
  static void expect(bool holds) { require(holds, "its metadata has a field of the wrong type"); }

  // Outside a struct, a bool takes a byte.
  static Wire element_wire(unsigned bits) {
    return bits == 1 || bits == 2 ? Wire::i8 : static_cast<Wire>(bits);
  }

  std::string_view& rest_;
  Wire wire_;
  std::int64_t id_;
};

inline void append_varint(std::string& to, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7U) to += static_cast<char>(number | 0x80U);
  to += static_cast<char>(number);
}

inline void append_zigzag(std::string& to, std::int64_t number) {
  append_varint(to, static_cast<std::uint64_t>(number) << 1U ^ (number < 0 ? UINT64_MAX : 0));
}

inline void append_binary(std::string& to, std::string_view bytes) {
  append_varint(to, bytes.size());
  to += bytes;
}

// Appends the fields of one struct, whose ids must ascend in steps below 16.
class ThriftWriter {
 public:
  using Fill = FunctionRef<void(ThriftWriter&)>;

  explicit ThriftWriter(std::string& to) : to_(to) {}

  // Appends a whole struct.
  static void write(std::string& to, Fill fill) {
    ThriftWriter fields(to);
    fill(fields);
    fields.end();
  }

  void flag(int id, bool value) { raw(id, value ? Wire::yes : Wire::no); }
  void i32(int id, auto number) {
    append_zigzag(raw(id, Wire::i32), static_cast<std::int64_t>(number));
  }
  void i64(int id, std::uint64_t number) {
    append_zigzag(raw(id, Wire::i64), static_cast<std::int64_t>(number));
  }
  void binary(int id, std::string_view bytes) { append_binary(raw(id, Wire::binary), bytes); }
  void structure(int id, Fill fill) { write(raw(id, Wire::structure), fill); }
  void empty_structure(int id) { raw(id, Wire::structure) += '\0'; }

  // These two append a header, and return the string that the value or the elements must follow in.

  std::string& raw(int id, Wire wire) {
    return to_ += static_cast<char>((id - std::exchange(id_, id)) * 16 + static_cast<int>(wire));
  }

  std::string& list(int id, Wire elements, std::size_t count) {
    raw(id, Wire::list) +=
        static_cast<char>((count < 15 ? count : 15) * 16 + static_cast<std::size_t>(elements));
    if (count >= 15) append_varint(to_, count);
    return to_;
  }

  void end() { to_ += '\0'; }

 private:
  std::string& to_;
  int id_ = 0;
};

}  // namespace mrjoin::detail::parquet
