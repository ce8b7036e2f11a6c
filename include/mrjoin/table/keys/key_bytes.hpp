// The bytes of a table join's key.
//
// Each column is first cleaned: made the same for values that count as equal. A cleaned column is
// empty only for a null, so an empty string, and any text that starts with a zero byte, gets one
// more zero byte in front. A key of one column is that text. One of several has each in the ordered
// encoding, so that they cannot run together, and sort column by column.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "mrjoin/core/codec/codec.hpp"

namespace mrjoin::detail {

// What a key consists of.
struct KeyForm {
  KeyForm(std::size_t count, bool positions = false)  // NOLINT(*-explicit-*)
      : columns(count), has_positions(positions) {}

  bool is_bare() const { return columns == 1 && !has_positions; }

  std::size_t columns;
  // True if positions follow the columns, which are then encoded even if there is only one.
  bool has_positions;
};

// Puts a key together from its cleaned columns.
class KeyBytes {
 public:
  explicit KeyBytes(KeyForm form) : form_(form) {}

  void clear() {
    bytes_.clear();
    has_null_ = false;
  }

  [[gnu::always_inline]] void add(std::string_view column) {
    has_null_ |= column.empty();
    if (form_.is_bare()) {
      only_column_ = column;
    } else {
      Encoder(bytes_, Encoding::key)(column);
    }
  }

  // The result may point into the column that was added.
  [[gnu::always_inline]] std::string_view view() const {
    return form_.is_bare() ? only_column_ : bytes_.view();
  }
  // Returns the buffer, so that positions can be appended.
  ByteBuffer& encoded() { return bytes_; }
  bool has_null() const { return has_null_; }

 private:
  KeyForm form_;
  std::string_view only_column_;
  ByteBuffer bytes_;
  bool has_null_ = false;
};

// Calls `visit` with each cleaned column of a key. Returns what follows those.
template <class Visit>
std::string_view for_each_key_column(std::string_view key, KeyForm form, Visit visit) {
  if (form.is_bare()) return visit(key), std::string_view();
  Unescaped unescaped;
  Decoder in(key, Encoding::key, unescaped);
  for (std::string_view column; form.columns > 0; --form.columns) {
    in(column);
    visit(column);
  }
  return {position_of(in), key.data() + key.size()};
}

// Returns the key's columns for a message, with commas between.
inline std::string table_key_text(std::string_view key, KeyForm form) {
  std::string text;
  text.reserve(key.size() + 1);
  for_each_key_column(key, form, [&](std::string_view column) {
    (text += column.substr(column.starts_with('\0') ? 1 : 0)) += ',';
  });
  if (form.columns > 0) text.pop_back();
  return text;
}

}  // namespace mrjoin::detail
