// JSON Lines, over simdjson. Link with -lsimdjson.
#pragma once

#include <simdjson.h>

#include <concepts>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "mrjoin/platform/hide_macros.hpp"

#include "mrjoin/formats/columns/item_columns.hpp"
#include "mrjoin/formats/json/json_row.hpp"
#include "mrjoin/join.hpp"

namespace mrjoin {

struct JsonLinesOptions {
  // What happens to a line that is no JSON object, and to one that its mapper rejects.
  BadRows bad_rows = BadRows::error;
};

// An input with a JSON object on each line. Its mapper gets a `JsonRow`. It is read as `Lines` is,
// from a path, a descriptor or a stream.
class JsonLines {
 public:
  using Item = JsonRow;

  template <class From>
    requires std::constructible_from<Lines, From, LinesOptions>
  // NOLINTNEXTLINE(*-forwarding-reference-overload): the constraint excludes a JsonLines
  explicit JsonLines(From&& from, JsonLinesOptions options = {})
      : lines_(std::forward<From>(from), {.bad_rows = options.bad_rows}) {}

  std::string name() const { return lines_.name(); }
  bool is_read_once() const { return lines_.is_read_once(); }
  std::unique_ptr<formats::Reader> open(formats::InputContext& context) const {
    return lines_.open(context);
  }

  using Batch = Lines::Batch;
  template <class Visit>
  static void for_each(Batch& batch, formats::ReadTask& task, Visit&& visit) {
    JsonRow row(task);
    Lines::for_each(batch, task, [&](std::string_view line) {
      if (row.parse(line)) visit(std::as_const(row));
    });
  }

 private:
  Lines lines_;
};

namespace detail {

class JsonLinesWriter {
 public:
  explicit JsonLinesWriter(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      piece_.append(keys_.empty() ? "{" : ",");
      append_string(name);
      keys_.push_back(message(piece_.view(), ":"));
      piece_.clear();
    }
  }

  template <class Item>
  void append(const Item& item) {
    const std::string* key = keys_.data();
    for_each_field(&item, [&](const auto* field) {
      piece_.append(*key++);
      field == nullptr ? piece_.append("null") : append_value(*field);
    });
    piece_.append(keys_.empty() ? "{}\n" : "}\n");
  }

  std::size_t size() const { return piece_.size(); }
  ByteBuffer& seal() { return piece_; }

 private:
  template <class T>
  void append_value(const T& value) {
    TimeText text;  // NOLINT(*-member-init): only what is written is read
    if constexpr (HasTextForm<T>) {
      printed_.clear();
      TextForm<T>::print(value, printed_);
      is_fixed_decimal<T> ? piece_.append(printed_) : append_string(printed_);
    } else if constexpr (Text<T>) {
      append_string(value);
    } else if constexpr (std::same_as<T, char>) {
      append_string({&value, 1});
    } else if constexpr (ChronoTime<T>) {
      append_string(time_text(value, text));
    } else if constexpr (std::is_enum_v<T>) {
      append_value(+static_cast<std::underlying_type_t<T>>(value));
    } else if constexpr (std::same_as<T, bool>) {
      piece_.append(value ? "true" : "false");
    } else {
      // JSON has no number for "nan" and "inf", and those strings read back.
      const std::string_view digits = number_text(value, text);
      digits.back() > '9' ? append_string(digits) : piece_.append(digits);
    }
  }

  void append_string(std::string_view text) {
    if (!simdjson::validate_utf8(text)) {
      throw Error(message(in_quotes(text), " is not UTF-8, as JSON must be"));
    }
    char* end = piece_.room(6 * text.size() + 2);
    *end++ = '"';
    for (const char byte : text) {
      if (static_cast<unsigned char>(byte) < ' ') {
        end = copy_bytes(end, byte < 16 ? "\\u000" : "\\u001");
        *end++ = "0123456789abcdef"[byte % 16];
        continue;
      }
      if (byte == '"' || byte == '\\') *end++ = '\\';
      *end++ = byte;
    }
    *end++ = '"';
    piece_.set_end(end);
  }

  std::vector<std::string> keys_;  // for each member, the text before its value, such as {"name":
  std::string printed_;
  ByteBuffer piece_;
};

}  // namespace detail

// JSON Lines as the format of an output: an object for each item, with a member for each field.
struct JsonLinesFormat {
  // The members' names. Default: those of the item's members.
  std::vector<std::string> columns{};

  static constexpr bool omits_fields = true;
  static std::string extension() { return ".jsonl"; }

  template <class Item>
  detail::JsonLinesWriter writer(const formats::OutputContext& context) const {
    return detail::JsonLinesWriter(detail::schema_of<Item>(columns, context).names);
  }
};

}  // namespace mrjoin

#include "mrjoin/platform/restore_macros.hpp"
