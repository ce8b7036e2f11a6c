// Cleans one field of a table's row for a join's key, or says why the row is bad.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/mapreduce/context.hpp"
#include "mrjoin/table/keys/text_cleaner.hpp"
#include "mrjoin/table/keys/value_reader.hpp"

namespace mrjoin::detail {

using MaybeText = std::optional<std::string_view>;
using TableContext = Context<MaybeText, std::string_view>;

// How one join reads one column of one table.
struct KeyColumn {
  enum Role : std::uint8_t {
    equal,           // text that is no value of the kind matches nothing
    equal_required,  // such text makes a bad row
    ordered,         // a column of an as-of or a range join; such text makes a bad row here too
  };

  // Returns true if every field that cannot be a null is clean as it stands.
  bool is_plain() const {
    const bool changes_text = comparison.trim || comparison.ignore_case || unicode != nullptr;
    return role != ordered && (kind == ValueKind::text ? !changes_text : prints_canonically);
  }

  std::size_t position = 0;
  Role role = equal;
  ValueKind kind = ValueKind::text;
  bool prints_canonically = false;  // its text is always canonical, as that of integers is
  bool is_delimited = true;         // it is in delimited text, so an empty string is null
  NullTexts nulls{};
  Notation notation{};
  KeyComparison comparison{};
  UnicodeKeys unicode = nullptr;
  InputSide side{};
  std::string
      // The prefix of the counter that records which kind an unknown one has turned out to be.
      kind_counter{};
};

// Returns true if the text starts like 05/01/2031, 5.1.31 or 05-Jan-31.
inline bool is_date_of_three_parts(std::string_view text) {
  const std::size_t first = text.find_first_not_of("0123456789");
  if (first == 0 || first > 4 || std::string_view("/.-").find(text[first]) == text.npos) {
    return false;
  }
  const std::size_t second = text.find(text[first], first + 1);
  return second != text.npos && second > first + 1 && second <= first + 4 &&
         second + 1 < text.size() && is_digit(text[second + 1]);
}

// Reads a `KeyColumn` from rows. It is not thread-safe: each mapper has its own. A `Row` here is
// any type with the accessors of `mrjoin::Row`.
class KeyColumnReader {
 public:
  // The column must outlive this object.
  explicit KeyColumnReader(const KeyColumn& column)
      : column_(column),
        kind_(column.kind),
        cleaner_({.ignore_case = column.comparison.ignore_case}, column.unicode),
        value_(column.notation) {
    if (!column.comparison.ignore_case) return;
    for (const std::string& text : column.nulls.named()) {
      if (!text.empty()) folded_nulls_.emplace_back(cleaner_(text).value_or(text));
    }
  }

  // Returns the cleaned column or the position, which is empty for a null and valid until the next
  // call. Returns nothing if it has skipped the row.
  template <class Row>
  [[gnu::always_inline]] MaybeText read(const Row& row, TableContext& context) {
    std::string_view text = row[column_.position];
    if (text.empty() ? is_empty_null() || row.is_null(column_.position)
                     : column_.nulls.holds(text) &&
                           (!column_.is_delimited || row.is_null(column_.position))) [[unlikely]] {
      return null_view;
    }
    if (column_.comparison.trim || column_.role == KeyColumn::ordered) {
      const std::string_view whole = std::exchange(text, trim(text));
      if (text.size() < whole.size() &&
          (text.empty() ? is_empty_null() : column_.nulls.holds(text))) {
        return null_view;
      }
    }
    const std::string& name = row.names()[column_.position];
    if (column_.role == KeyColumn::ordered) {
      bytes_.clear();
      if (kind_ == ValueKind::number && Position::append_short_integer(text, bytes_)) {
        return bytes_.view();
      }
      return position_of(text, name, context);
    }
    if (kind_ == ValueKind::number && Decimal::is_canonical_integer(text)) return text;
    if (kind_ != ValueKind::text) return canonical(text, name, context);
    const MaybeText cleaned = cleaner_(text);
    if (!cleaned) [[unlikely]] {
      return refuse(text, name, context, [&] {
        return message("is not UTF-8, as ", Option::unicode, " needs (see ",
                       sided(Option::encoding), " and ", Option::bad_rows, ")");
      });
    }
    for (const std::string& null : folded_nulls_) {
      if (*cleaned == null) return null_view;
    }
    return not_null(*cleaned);
  }

 private:
  bool is_empty_null() const { return column_.is_delimited || kind_ != ValueKind::text; }
  SideOption sided(const OptionName& option) const { return {column_.side, option}; }

  // Escapes text that could be taken for a null, as key_bytes.hpp describes.
  [[gnu::always_inline]] std::string_view not_null(std::string_view text) {
    if (!text.empty() && text[0] != '\0') [[likely]] {
      return text;
    }
    bytes_.clear();
    bytes_.append_raw('\0');
    bytes_.append_long(text);
    return bytes_.view();
  }

  [[gnu::noinline]] MaybeText canonical(std::string_view text, const std::string& name,
                                        TableContext& context) {
    const bool is_required = column_.role == KeyColumn::equal_required;
    if (value_.read(is_required ? trim(text) : text, kind_) && !(is_required && value_.is_nan())) {
      require_zone(text, name, context);
      bytes_.clear();
      value_.append_canonical(bytes_);
      return bytes_.view();
    }
    // No value has this text as its canonical form, so it matches nothing.
    if (!is_required && option_that_reads(text).empty()) return not_null(text);
    return refuse(text, name, context, [&] { return why_not(text); });
  }

  [[gnu::noinline]] MaybeText position_of(std::string_view text, const std::string& name,
                                          TableContext& context) {
    const bool is_read = kind_ == ValueKind::unknown
                             ? value_.guess(text)
                             : !is_compact_date(text) && value_.read(text, kind_);
    if (!is_read || value_.is_nan()) {
      return refuse(text, name, context, [&] { return why_not(text); });
    }
    if (!value_.is_in_range()) {
      return refuse(text, name, context, [] {
        return message("has an exponent beyond ", std::uint64_t{Position::most_exponent},
                       ", which is the limit");
      });
    }
    if (kind_ == ValueKind::unknown && value_.kind() != ValueKind::unknown) {
      kind_ = value_.kind();
      ++context.counter(message(column_.kind_counter, static_cast<std::uint64_t>(kind_)));
    }
    require_zone(text, name, context);
    value_.append_position(bytes_);
    return bytes_.view();
  }

  // Returns true for eight digits among times that have no format: 20240131 may as well be a stray
  // number.
  bool is_compact_date(std::string_view text) const {
    return text.size() == 8 && is_point_in_time(kind_) && column_.notation.time_format.empty() &&
           std::all_of(text.begin(), text.end(), is_digit);
  }

  void require_zone(std::string_view text, const std::string& name,
                    const TableContext& context) const {
    const ValueKind own = value_.kind();
    if (own == kind_ || !is_point_in_time(own) || column_.comparison.assume_utc) return;
    throw InputError(
        context.file(), context.line(),
        message(in_quotes(text), " in column ", in_quotes(name),
                own == ValueKind::instant
                    ? " has a time zone, and others in the columns to join on have none"
                    : " has no time zone, and others in the columns to join on have one",
                "; if those with none are in UTC, use ", Option::assume_utc));
  }

  // Suggests an option that would make the text a value. Returns an empty string if none would.
  std::string option_that_reads(std::string_view text) {
    const std::string_view trimmed = trim(text);
    if (trimmed.empty()) return {};
    if (trimmed != text && value_.read(trimmed, kind_) && !value_.is_nan()) {
      return message("; ", Option::trim, " ignores the spaces around it");
    }
    const bool may_be_number = kind_ == ValueKind::number || kind_ == ValueKind::unknown;
    const bool has_comma = column_.notation.decimal_comma;
    if (may_be_number && trimmed.find_first_of(",.") != trimmed.npos &&
        ValueReader({.decimal_comma = !has_comma}).read(trimmed, ValueKind::number)) {
      return has_comma
                 ? message("; with ", sided(Option::decimal_comma), " a number has no point")
                 : message("; if its comma is a decimal point, use ", sided(Option::decimal_comma));
    }
    if (is_time(kind_) && !column_.notation.time_format.empty()) {
      return message(" in the format given with ", sided(Option::time_format));
    }
    if ((is_point_in_time(kind_) || kind_ == ValueKind::unknown) &&
        (is_date_of_three_parts(trimmed) || is_compact_date(trimmed))) {
      return message("; say how it is written with ", sided(Option::time_format), ", as in ",
                     is_compact_date(trimmed) ? "%Y%m%d" : "%d/%m/%Y");
    }
    return {};
  }

  std::string why_not(std::string_view text) {
    const bool is_numeric_option =
        kind_ == ValueKind::number && column_.role == KeyColumn::equal_required;
    const std::string advice = option_that_reads(text);
    if (advice.starts_with(' ')) return message("is not a time", advice);
    return message(
        "is not ", singular_of(kind_),
        is_numeric_option
            ? message(", as ", column_.comparison.numeric ? Option::numeric : Option::numeric_on,
                      " needs")
        : kind_ == ValueKind::unknown ? ""
                                      : ", as others in the columns to join on are",
        advice, " (see ", Option::null, " and ", Option::bad_rows, ")");
  }

  [[gnu::noinline]] MaybeText refuse(std::string_view text, const std::string& name,
                                     TableContext& context,
                                     FunctionRef<std::string()> cause) const {
    context.skip([&] {
      return message(column_.role == KeyColumn::ordered ? "" : "the key ", in_quotes(text),
                     " in column ", in_quotes(name), " ", cause());
    });
    return std::nullopt;
  }

  const KeyColumn& column_;
  ValueKind kind_;  // the column's, or if that is unknown, that of the first value read here
  TextCleaner cleaner_;
  std::vector<std::string> folded_nulls_;  // where case is ignored, a null has any case too
  ValueReader value_;
  ByteBuffer bytes_;
};

}  // namespace mrjoin::detail
