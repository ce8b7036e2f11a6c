#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/codec/traits.hpp"
#include "mrjoin/io/delimited/delimited_options.hpp"
#include "mrjoin/io/input/item_batch.hpp"
#include "mrjoin/io/input/row_accessors.hpp"
#include "mrjoin/io/text/columns.hpp"
#include "mrjoin/io/values/parse.hpp"

namespace mrjoin {
namespace detail {
struct ColumnMap;
struct Dialect;
class DelimitedCursor;
struct RowLoop;
}  // namespace detail

// A row of delimited text. It and every view that it gives are valid until `map` returns.
//
// A column is a name, or a position from 0. `Context::column` turns one into the other, which
// saves a few nanoseconds a row. Nothing is unquoted or parsed until it is asked for.
class Row : public detail::bases::RowAccessors<Row> {
 public:
  std::size_t size() const { return size_; }
  const std::vector<std::string>& names() const {
    are_names_used_ = true;
    return columns_.names();
  }

  // Returns `count` columns, at least one, as text output with that delimiter would write them.
  [[gnu::always_inline]] std::string_view text(std::size_t first, std::size_t count,
                                               std::string_view delimiter) const {
    MRJOIN_ASSERT(count > 0);
    const bool same_delimiter = delimiter.size() == 1 && delimiter[0] == own_delimiter_;
    if (same_delimiter && first + count <= verbatim_) [[likely]] {
      return slice(first, count);
    }
    if (same_delimiter && only_quoted_special_ && first + count <= direct_) {
      // A field without quotes stays as it is, whatever other fields have.
      std::size_t quoted = 0;
      for (std::size_t i = first; i < first + count; ++i) {
        quoted += is_quoted(slice(i, 1)) ? 1U : 0U;
      }
      if (quoted == 0) return slice(first, count);
    }
    return rewrite(first, count, delimiter);
  }

 private:
  friend class detail::DelimitedCursor;
  friend struct detail::RowLoop;
  friend RowAccessors;

  Row(const detail::Columns& columns, const DelimitedOptions& options, detail::Origin& origin)
      : columns_(columns),
        options_(options),
        origin_(origin),
        size_(columns.size()),
        nulls_(options.nulls, true),
        has_named_nulls_(!options.nulls.empty()) {}

  void set_chunk(const char* text, const detail::Dialect& dialect, const detail::ColumnMap& map,
                 bool is_verbatim, bool stray_quotes);

  // A row with fewer fields than columns is padded with nulls.
  void set_field_count(std::size_t count) {
    field_count_ = count;
    direct_ = std::min(sliceable_, count);
    verbatim_ = std::min(chunk_verbatim_, count);
  }

  void set_row(const std::uint32_t* bounds) {
    bounds_ = bounds;
    scratch_used_ = 0;
  }

  [[gnu::always_inline]] std::string_view text_of(std::size_t column) const {
    const std::string_view field = raw(column);
    return is_quoted(field) ? unquote(field) : field;
  }

  // A null is an empty field without quotes, `\N`, or one of `DelimitedOptions::nulls`.
  bool holds_null(std::size_t column) const { return holds_null(column, text_of(column)); }

  char own_delimiter() const { return own_delimiter_; }

  static std::size_t find(std::size_t column) { return column; }
  [[gnu::always_inline]] std::size_t find(std::string_view name) const {
    const std::size_t column = quick_names_->position(name);
    return column < size_ ? column : origin_.column(name);
  }

  [[gnu::always_inline]] std::string_view slice(std::size_t first, std::size_t count) const {
    return {text_ + bounds_[first], std::size_t{bounds_[first + count] - bounds_[first] - 1}};
  }

  // Returns a field as it stands in the file. Its first byte can be read even if it is empty.
  [[gnu::always_inline]] std::string_view raw(std::size_t column) const {
    return column < direct_ ? slice(column, 1) : locate(column);
  }

  // The slow path of `raw`, for a column that is moved, constant, padded or in a complex dialect.
  std::string_view locate(std::size_t column) const;

  std::string_view field(std::size_t index) const;

  // Rewrites a field that has escapes outside quotes as a quoted one, which `unquote` can read.
  std::string_view as_if_quoted(std::string_view field) const;

  bool is_quoted(std::string_view field) const {
    return static_cast<unsigned char>(*field.data()) == quote_;
  }

  std::string_view unquote(std::string_view field) const;

  // The slow path of `text`, which changes delimiters and quotes.
  std::string_view rewrite(std::size_t first, std::size_t count, std::string_view delimiter) const;

  // Returns an empty buffer that no view of this row points into.
  detail::ByteBuffer& scratch() const;

  // `text` must be `text_of(column)`.
  [[gnu::always_inline]] bool holds_null(std::size_t column, std::string_view text) const {
    return text.empty() ? raw(column).empty() : is_spelled_null(column, text);
  }
  // Where escapes work outside quotes, an escaped `\\N` is a value, and `raw` gives it in quotes.
  [[gnu::always_inline]] bool is_spelled_null(std::size_t column, std::string_view text) const {
    return nulls_.holds(text) && !(options_.escape_unquoted && is_quoted(raw(column)));
  }
  detail::Nullness classify(std::string_view view) const;
  bool is_whole_field(std::string_view view) const;

  // Returns true if the field is a T. `value` must be newly constructed.
  template <class T>
  [[gnu::always_inline]] bool convert(std::size_t column, T& value) const {
    const std::string_view text = (*this)[column];
    if constexpr (detail::Optional<T>) {
      if (text.empty() && !detail::Text<typename T::value_type>) return true;
      if (holds_null(column, text)) return true;
      if (text.empty()) gave_empty_string_in_ = bounds_;
      return convert(text, value.emplace());
    } else {
      // A user's TextForm might take a null for a value.
      constexpr bool is_own = detail::HasTextForm<T> && !detail::is_fixed_decimal<T>;
      if (is_own && text.empty()) return false;
      const bool may_be_null = detail::Text<T> || is_own || has_named_nulls_;
      return !(may_be_null && is_spelled_null(column, text)) && convert(text, value);
    }
  }

  template <class T>
  [[gnu::always_inline]] static bool convert(std::string_view text, T& value) {
    if constexpr (detail::Text<T>) {
      value = text;
      return true;
    } else {
      if (detail::parse_quickly(text, value)) [[likely]] {
        return true;
      }
      const std::optional<T> parsed = convert_slowly<T>(text);
      value = parsed.value_or(T{});
      return parsed.has_value();
    }
  }

  // This returns by value, so that the caller's variable can stay in a register.
  template <class T>
  [[gnu::noinline]] static std::optional<T> convert_slowly(std::string_view text) {
    T value{};
    return detail::parse_loosely(text, value) ? std::optional(value) : std::nullopt;
  }

  std::string why_not(std::size_t column, std::string (*wanted)()) const;
  detail::Origin& origin() const { return origin_; }

  static constexpr int no_quote = -1;

  const detail::Columns& columns_;
  const DelimitedOptions& options_;
  detail::Origin& origin_;
  std::size_t size_;
  detail::NullTexts nulls_;
  bool has_named_nulls_;

  // The names that `find` tries first. While the header is in doubt there are none, so that every
  // use of a name goes to the origin, which notes it.
  const detail::Columns* quick_names_ = &columns_;
  mutable bool are_names_used_ = false;

  const char* text_ = nullptr;
  const detail::Dialect* dialect_ = nullptr;
  const detail::ColumnMap* map_ = nullptr;
  int quote_ = no_quote;
  char own_delimiter_ = ',';
  bool only_quoted_special_ = false;  // no unquoted field holds what output would have to quote
  // The next four are counts of leading columns, so that one comparison guards a fast path.
  std::size_t sliceable_ = 0;       // those that lie between neighbouring bounds, in a full row
  std::size_t direct_ = 0;          // the same, in this row
  std::size_t chunk_verbatim_ = 0;  // those that are also quoted as output would be, in a full row
  std::size_t verbatim_ = 0;        // the same, in this row

  const std::uint32_t* bounds_ = nullptr;
  std::size_t field_count_ = 0;
  // The bounds of the last row for which `get` gave an optional that holds an empty string.
  mutable const std::uint32_t* gave_empty_string_in_ = nullptr;
  mutable std::vector<detail::ByteBuffer> scratch_;
  mutable std::size_t scratch_used_ = 0;
};

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/io/delimited/row-inl.hpp"
#endif
