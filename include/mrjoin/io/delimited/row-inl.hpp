#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/io/delimited/row.hpp"
#include "mrjoin/io/text/layout.hpp"
#include "mrjoin/io/text/quoting.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin {

MRJOIN_INLINE void Row::set_chunk(const char* text, const detail::Dialect& dialect,
                                  const detail::ColumnMap& map, bool is_verbatim,
                                  bool stray_quotes) {
  text_ = text;
  gave_empty_string_in_ = nullptr;
  dialect_ = &dialect;
  map_ = &map;
  quote_ = dialect.quotes || dialect.escapes_unquoted ? '"' : no_quote;
  own_delimiter_ = dialect.delimiter.size() == 1 ? dialect.delimiter[0] : ',';
  const bool sliceable =
      dialect.delimiter.size() == 1 && !dialect.skip_space && !dialect.escapes_unquoted;
  // With quoting off, the index does not look for quotes, which output must still escape.
  only_quoted_special_ = sliceable && dialect.quotes && !stray_quotes && !dialect.escape;
  sliceable_ = sliceable ? map.unmoved : 0;
  chunk_verbatim_ = is_verbatim ? sliceable_ : 0;
}

[[gnu::noinline]] MRJOIN_INLINE std::string_view Row::locate(std::size_t column) const {
  if (column >= size_) {
    throw InputError(
        origin_.file(), origin_.line(),
        detail::message("there is no column at position ", column, " (from 0); the columns are ",
                        detail::listed(columns_.names())));
  }
  using detail::ColumnMap;
  const std::size_t index = map_->fields.empty() ? column : map_->fields[column];
  if (index < ColumnMap::constant || index == ColumnMap::absent) return field(index);
  return map_->constants[index - ColumnMap::constant];
}

MRJOIN_INLINE std::string_view Row::field(std::size_t index) const {
  if (index >= field_count_) return detail::null_view;
  const std::size_t bound = bounds_[index];
  const std::size_t start = index == 0 ? bound : dialect_->past_delimiter(text_, bound - 1);
  const std::string_view text(text_ + start, bounds_[index + 1] - 1 - start);
  return dialect_->escapes_unquoted ? as_if_quoted(text) : text;
}

// Rewrites a field that has escapes as a quoted one, so that one routine unescapes both.
[[gnu::cold]] MRJOIN_INLINE std::string_view Row::as_if_quoted(std::string_view field) const {
  if (dialect_->quotes && field.starts_with('"')) return field;
  for (const std::string& null : options_.nulls) {
    if (field == null) return detail::null_view;
  }
  const char escape = *dialect_->escape;
  // MySQL's null must not turn into the letter.
  const bool is_plain = field.find(escape) == field.npos || field.substr(1) == "N";
  if (is_plain && !field.starts_with('"')) return field;
  detail::ByteBuffer& quoted = scratch();
  char* end = quoted.room(2 * field.size() + 2);
  *end++ = '"';
  for (std::size_t at = 0; at < field.size(); ++at) {
    if (field[at] == '"') *end++ = '"';
    if (field[at] == escape) *end++ = field[at++];
    *end++ = field[at];
  }
  *end++ = '"';
  quoted.set_end(end);
  return quoted.view();
}

[[gnu::noinline]] MRJOIN_INLINE std::string_view Row::unquote(std::string_view field) const {
  const std::string_view inner = detail::inside_quotes(field);
  const std::optional<char> escape = dialect_->escape;
  if (inner.find(escape.value_or('"')) == std::string_view::npos &&
      (!escape || inner.find('"') == std::string_view::npos)) {
    return inner;
  }
  detail::ByteBuffer& value = scratch();
  detail::unescape(inner, *dialect_, value);
  return value.view();
}

[[gnu::noinline]] MRJOIN_INLINE std::string_view Row::rewrite(std::size_t first, std::size_t count,
                                                              std::string_view delimiter) const {
  const std::size_t end = first + count;
  const bool same_delimiter = delimiter.size() == 1 && delimiter[0] == own_delimiter_;
  const bool keeps_form = only_quoted_special_ && same_delimiter && end <= direct_;
  // With `keeps_form`, a field changes only if it has quotes that it does not need. An empty one
  // needs them, to differ from a null.
  const auto stays = [&](std::string_view field) MRJOIN_INLINED {
    return keeps_form && (!is_quoted(field) || field.size() == 2 ||
                          detail::holds_special(field.substr(1, field.size() - 2), delimiter[0]));
  };
  std::size_t column = same_delimiter ? std::clamp(verbatim_, first, end) : first;
  while (keeps_form && column < end && stays(raw(column))) ++column;
  if (column == end) return slice(first, count);
  detail::ByteBuffer text = std::move(scratch());  // `unquote` may move the other buffers
  const std::size_t slot = scratch_used_ - 1;
  if (column > first) text.append(slice(first, column - first));
  for (; column < end; ++column) {
    if (column > first) text.append(delimiter);
    const std::string_view field = raw(column);
    if (stays(field)) {
      text.append(field);
    } else if (keeps_form) {
      text.append(field.substr(1, field.size() - 2));
    } else {
      const std::string_view value = is_quoted(field) ? unquote(field) : field;
      value.empty() && !field.empty() ? text.append_long(R"("")")
                                      : detail::append_field(text, value, delimiter);
      scratch_used_ = slot + 1;
    }
  }
  return (scratch_[slot] = std::move(text)).view();
}

MRJOIN_INLINE detail::Nullness Row::classify(std::string_view view) const {
  using enum detail::Nullness;
  if (view.data() == nullptr) return gave_empty_string_in_ == bounds_ ? null : value;
  const bool is_null = view.empty() || nulls_.holds(view);
  const bool is_doubtful = nulls_.doubts_null_word() && view == detail::null_word;
  if ((!is_null && !is_doubtful) || !is_whole_field(view)) return value;
  return is_null ? null : doubtful;
}

MRJOIN_INLINE bool Row::is_whole_field(std::string_view view) const {
  const auto is_same = [&](std::string_view other) {
    return other.data() == view.data() && other.size() == view.size();
  };
  const std::vector<std::string>& constants = map_->constants;
  if (is_same(detail::null_view) || std::any_of(constants.begin(), constants.end(), is_same)) {
    return true;
  }
  const std::uintptr_t offset =
      reinterpret_cast<std::uintptr_t>(view.data()) - reinterpret_cast<std::uintptr_t>(text_);
  if (offset < bounds_[0] || offset >= bounds_[field_count_]) return false;
  const std::uint32_t* const next = std::upper_bound(bounds_, bounds_ + field_count_, offset);
  const std::string_view found = field(static_cast<std::size_t>(next - bounds_ - 1));
  return is_same(is_quoted(found) ? detail::inside_quotes(found) : found);
}

MRJOIN_INLINE detail::ByteBuffer& Row::scratch() const {
  if (scratch_used_ == scratch_.size()) scratch_.emplace_back();
  scratch_[scratch_used_].clear();
  return scratch_[scratch_used_++];
}

[[gnu::cold]] MRJOIN_INLINE std::string Row::why_not(std::size_t column,
                                                     std::string (*wanted)()) const {
  const std::string_view text = (*this)[column];
  const bool is_null = is_spelled_null(column, text);
  return detail::message("column ", detail::in_quotes(columns_.names()[column]), " holds ",
                         is_null ? "the null " : "", detail::in_quotes(text), ", which is not ",
                         wanted(), is_null || text.empty() ? detail::how_to_read_nulls : "");
}

}  // namespace mrjoin
