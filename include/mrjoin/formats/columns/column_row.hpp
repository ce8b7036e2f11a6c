#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "mrjoin/formats/columns/column_data.hpp"
#include "mrjoin/formats/row_text.hpp"
#include "mrjoin/io/input/input_format.hpp"
#include "mrjoin/io/input/row_accessors.hpp"
#include "mrjoin/table/keys/decimal.hpp"
#include "mrjoin/table/mappers/table_mapper.hpp"

namespace mrjoin {
namespace detail {

// Rows of which some columns are not decoded, since an output will take those from their file.
struct LentRows {
  std::vector<bool> is_lent;  // for each column
  bool has_all = true;        // every column that the output could borrow is lent
};

// A segment in the form `reference` is the last of its value, and is read from the end:
//
//   | lender | row (32) | 1 |   or   | 0 |
struct RowReference {
  // Returns false, and changes nothing, if the value has no reference.
  [[gnu::always_inline]] bool load_from_end(std::string_view value) {
    if (value.back() == 0) return false;
    lender = load<const LentRows*>(&value.back() - 12);
    row = load<std::uint32_t>(&value.back() - 4);
    return true;
  }

  [[gnu::always_inline]] void append_to(ByteBuffer& to) const {
    if (lender == nullptr) return to.append_raw('\0');
    char* const room = to.room(13);
    store(room, static_cast<const void*>(lender));
    store(room + 8, row);
    room[12] = 1;
    to.set_end(room + 13);
  }

  const LentRows* lender;
  std::uint32_t row;
};

// Some rows of a batch of columns.
struct ColumnBatch {
  const Columns& names;
  std::span<const ColumnData> columns;
  std::size_t first;
  std::size_t count;
  // Further columns, after those of `names`, that are found only by their names.
  const Columns* hidden = nullptr;
  const LentRows* lender = nullptr;
  std::uint64_t first_lent = 0;  // the lender's number for row 0
};

namespace bases {
struct ColumnFormat;
}

}  // namespace detail

// A row of typed columns, with the accessors of `Row`. It and every view that it gives are valid
// until `map` returns. A null is empty text, and any other value has the text that it prints as.
class ColumnRow : public detail::bases::RowAccessors<ColumnRow> {
 public:
  std::size_t size() const { return names_.size(); }
  const std::vector<std::string>& names() const { return names_.names(); }

  static constexpr bool has_lists = true;

  using RowAccessors::get;

  template <class T>
  [[gnu::always_inline]] T get(std::string_view name) const {
    if constexpr (std::same_as<T, std::int64_t> || std::same_as<T, double>) {
      const KnownNumbers wanted = KnownNumbers::named<T>(name);
      KnownNumbers& known = known_[detail::hash_bytes(name) % known_.size()];
      if (known.back != wanted.back || (name.size() >= 8 && known.front != wanted.front))
          [[unlikely]] {
        return get_and_remember<T>(name, known);
      }
      return detail::load<T>(known.values + sizeof(T) * row_);
    } else {
      return value_of<T>(find(name));
    }
  }

  std::string_view text(std::size_t first, std::size_t count, std::string_view delimiter) const {
    return detail::delimited_text(*this, first, count, delimiter, scratch_.next());
  }

 private:
  friend struct detail::bases::ColumnFormat;
  friend RowAccessors;
  friend void append_typed_cells(const ColumnRow& row, std::size_t first, std::size_t count,
                                 detail::ByteBuffer& to) {
    row.append_cells(first, count, to);
  }
  [[gnu::always_inline]] friend bool lends_all(const ColumnRow& row) {
    return row.batch_.lender != nullptr && row.batch_.lender->has_all;
  }
  [[gnu::always_inline]] friend void append_unlent_cells(const ColumnRow& row, std::size_t first,
                                                         std::size_t count,
                                                         detail::ByteBuffer& to) {
    if (!lends_all(row)) row.append_unlent(first, count, to);
  }
  [[gnu::always_inline]] friend void append_reference(const ColumnRow& row,
                                                      detail::ByteBuffer& to) {
    detail::RowReference{row.batch_.lender,
                         static_cast<std::uint32_t>(row.batch_.first_lent + row.row_)}
        .append_to(to);
  }

  [[gnu::noinline]] void append_unlent(std::size_t first, std::size_t count,
                                       detail::ByteBuffer& to) const {
    if (batch_.lender == nullptr) return append_cells(first, count, to);
    for (std::size_t column = first; column < first + count; ++column) {
      if (!batch_.lender->is_lent[column]) append_cells(column, 1, to);
    }
  }

  // Appends the values as table/mappers/table_mapper.hpp draws them.
  [[gnu::always_inline]] void append_cells(std::size_t first, std::size_t count,
                                           detail::ByteBuffer& to) const {
    using detail::ColumnType;
    for (const detail::ColumnData& data : columns_.subspan(first, count)) {
      if (data.is_array_of_words()) {
        char* const cell = to.room(9);
        *cell = 1;
        detail::store(cell + 1, data.element<std::uint64_t>(row_));
        to.set_end(cell + 9);
      } else if (const std::size_t at = data.locate(row_); at == data.no_value) {
        to.append_raw('\0');
      } else if (!data.type().has_fixed_width()) {
        detail::append_cell(to, data.bytes(at));
      } else if (data.type().kind == ColumnType::boolean) {
        to.append_raw(std::array{true, data.boolean(at)});
      } else {
        to.append_raw('\1');
        to.append(data.bytes(at));
      }
    }
  }

  // A cache entry for a column that was asked for by name and type, and holds just such numbers.
  // For a literal name, the compiler works out the words, so a mapper gets its number with a
  // comparison or two.
  struct KnownNumbers {
    static constexpr std::size_t longest = 15;

    // Packs the name into two words, with its size and the type in the last byte. Two names give
    // equal words only if both are too long.
    template <class T>
    [[gnu::always_inline]] static KnownNumbers named(std::string_view name) {
      if (name.size() > longest) return {.back = 1};
      const std::uint64_t mark = (std::same_as<T, double> ? 0x80 : 0x40) | name.size();
      if (name.size() < 8) return {.back = mark << 56U | detail::load_short(name)};
      return {detail::load<std::uint64_t>(name.data()),
              mark << 56U | detail::load_short({name.data() + 8, name.size() - 8})};
    }

    std::uint64_t front = 0;
    std::uint64_t back = 0;
    const char* values = nullptr;
  };

  template <class T>
  [[gnu::noinline]] T get_and_remember(std::string_view name, KnownNumbers& known) const {
    using enum detail::ColumnType::Kind;
    const std::size_t column = find(name);
    if (name.size() <= KnownNumbers::longest &&
        columns_[column].is_array_of(std::same_as<T, double> ? floating : signed_integer, 8)) {
      known = KnownNumbers::named<T>(name);
      known.values = columns_[column].array();
    }
    return value_of<T>(column);
  }

  ColumnRow(const detail::ColumnBatch& batch, formats::ReadTask& task)
      : batch_(batch),
        names_(batch.names),
        columns_(batch.columns),
        task_(task),
        memory_(columns_.size() * sizeof(detail::ValueText)),
        printed_(memory_.as<detail::ValueText>()) {}

  [[gnu::always_inline]] std::string_view text_of(std::size_t column) const {
    if (const detail::ColumnData& plain = columns_[column];
        plain.is_array_of(detail::ColumnType::signed_integer, 8)) {
      char* const start = printed_[column].data();
      char* digits = start;
      const std::uint64_t size = detail::write_sign(digits, plain.element<std::int64_t>(row_));
      return {start, detail::write_digits(digits, size)};
    }
    const detail::ColumnData& data = data_of(column);
    const std::size_t at = data.locate(row_);
    return at == data.no_value ? detail::null_view : text_at(data, at, printed_[column]);
  }

  [[gnu::always_inline]] std::string_view text_at(const detail::ColumnData& data, std::size_t at,
                                                  detail::ValueText& room) const {
    if (data.nested() == nullptr) [[likely]] {
      return data.text(at, room);
    }
    detail::ByteBuffer& json = scratch_.next();
    data.nested()->append_json(data.bytes(at), json);
    return json.view();
  }

  bool holds_null(std::size_t column) const {
    return data_of(column).locate(row_) == detail::ColumnData::no_value;
  }

  [[gnu::always_inline]] std::size_t find(std::size_t column) const {
    if (column >= size()) [[unlikely]] {
      refuse_position(column);
    }
    return column;
  }
  [[gnu::always_inline]] std::size_t find(std::string_view name) const {
    const std::size_t column = names_.position(name);
    return column < size() ? column : find_hidden(name);
  }

  [[gnu::noinline]] std::size_t find_hidden(std::string_view name) const {
    const auto hidden = batch_.hidden != nullptr ? batch_.hidden->find(name) : std::nullopt;
    return hidden ? size() + *hidden : origin_of(task_).column(name);  // which throws
  }

  const std::string& name_of(std::size_t column) const {
    return column < size() ? names()[column] : batch_.hidden->names()[column - size()];
  }

  [[gnu::always_inline]] const detail::ColumnData& data_of(std::size_t column) const {
    if (columns_[column].type().kind == detail::ColumnType::unreadable) [[unlikely]] {
      refuse_type(column);
    }
    return columns_[column];
  }

  template <class T>
  [[gnu::always_inline]] bool convert(std::size_t column, T& value) const {
    if (convert_element(columns_[column], value)) [[likely]] {
      return true;
    }
    T any{};  // so that `value` can stay in a register
    const bool is_converted = convert_any(data_of(column), row_, printed_[column], any);
    value = std::move(any);
    return is_converted;
  }

  // The inline path, for a plain array of just what a T needs. If it returns false, `convert_any`
  // may still succeed.
  template <class T>
  [[gnu::always_inline]] bool convert_element(const detail::ColumnData& data, T& value) const {
    using enum detail::ColumnType::Kind;
    if constexpr (detail::Text<T>) {
      if (!data.is_array_of(bytes_pointer, sizeof(detail::ByteRange))) return false;
      value = data.element<detail::ByteRange>(row_).view();
      return true;
    } else if constexpr (std::same_as<T, std::chrono::sys_days>) {
      if (!data.is_array_of(timestamp, 4)) return false;
      value = T(std::chrono::days(data.element<std::int32_t>(row_)));
      return true;
    } else if constexpr (detail::is_fixed_decimal<T>) {
      return data.is_array_of(decimal, 16) &&
             convert_decimal({data.array() + 16 * row_, 16}, data.type().unit, value);
    } else if constexpr (std::is_arithmetic_v<T> && !std::same_as<T, bool> &&
                         !std::same_as<T, char>) {
      if constexpr (std::floating_point<T>) {
        if (data.is_array_of(floating, 8)) {
          return detail::convert_number(data.element<double>(row_), value);
        }
      }
      if (data.is_array_of(signed_integer, 8)) {
        return detail::convert_number(data.element<std::int64_t>(row_), value);
      }
      return data.is_array_of(signed_integer, 4) &&
             detail::convert_number(std::int64_t{data.element<std::int32_t>(row_)}, value);
    }
    return false;
  }

  template <int Scale>
  [[gnu::always_inline]] static bool convert_decimal(std::string_view bytes, std::int64_t scale,
                                                     FixedDecimal<Scale>& value) {
    const std::int64_t units = detail::load_signed(bytes.data(), bytes.size());
    value = FixedDecimal<Scale>::from_units(units);
    return scale == Scale &&
           (bytes.size() <= 8 ||
            (bytes.size() == 16 && detail::load<std::int64_t>(&bytes[8]) == units >> 63));
  }

  template <class T>
  [[gnu::noinline]] bool convert_any(const detail::ColumnData& data, std::size_t row,
                                     detail::ValueText& room, T& value) const {
    using Type = detail::ColumnType;
    using Plain = detail::WithoutOptional<T>;
    const std::size_t at = data.locate(row);
    if (at == data.no_value) return detail::Optional<T>;
    const Type::Kind kind = data.type().kind;
    if constexpr (detail::Optional<T>) {
      return (!detail::Text<Plain> && kind >= Type::bytes && data.bytes(at).empty()) ||
             convert_any(data, row, room, value.emplace());
    } else if constexpr (detail::Vector<T>) {
      const auto add = [&](const detail::ColumnData& element) {
        // A view must outlive the next element.
        constexpr bool is_view =
            std::same_as<detail::WithoutOptional<typename T::value_type>, std::string_view>;
        auto* const own =
            is_view ? reinterpret_cast<detail::ValueText*>(scratch_.next().room(sizeof room))
                    : &room;
        typename T::value_type converted{};
        const bool fits = convert_any(element, 0, *own, converted);
        value.push_back(std::move(converted));
        return fits;
      };
      return data.nested() != nullptr && data.nested()->for_each_element(data.bytes(at), add);
    } else {
      if constexpr (std::is_arithmetic_v<T> && !std::same_as<T, bool>) {
        if (kind == Type::signed_integer) {
          return detail::convert_number(data.signed_number(at), value);
        }
        if (kind == Type::unsigned_integer) {
          return detail::convert_number(data.unsigned_number(at), value);
        }
      }
      if constexpr (std::floating_point<T>) {
        if (kind == Type::floating) return detail::convert_number(data.floating(at), value);
      }
      if constexpr (detail::is_fixed_decimal<T>) {
        if (kind == Type::decimal && convert_decimal(data.bytes(at), data.type().unit, value)) {
          return true;
        }
      }
      if constexpr (detail::ChronoTime<T>) {
        constexpr detail::TimeKind wanted = detail::TimeTraits<T>::kind;
        if (wanted == detail::TimeKind::duration
                ? kind == Type::duration || kind == Type::time_of_day
                : kind == Type::timestamp &&
                      (wanted == detail::TimeKind::utc || !data.type().is_utc)) {
          return detail::convert_time(data.time(at), value);
        }
      }
      const std::string_view text = text_at(data, at, room);
      if (detail::convert_text(text, value)) return true;
      return std::integral<T> && (kind == Type::decimal || kind == Type::floating) &&
             detail::convert_text(plain_number(text), value);
    }
  }

  // Returns a number with no needless point or exponent, so that 7.00 can be read as an integer.
  std::string_view plain_number(std::string_view text) const {
    detail::Decimal number;
    if (!number.parse(text)) return text;
    detail::ByteBuffer& plain = scratch_.next();
    number.append_canonical(plain);
    return plain.view();
  }

  [[noreturn]] void refuse_position(std::size_t column) const {
    throw InputError(origin_of(task_).file(), 0,
                     detail::message("there is no column at position ", column,
                                     " (from 0); the columns are ", detail::listed(names())));
  }

  [[noreturn]] void refuse_type(std::size_t column) const {
    throw InputError(origin_of(task_).file(), 0,
                     detail::message("column ", detail::in_quotes(name_of(column)),
                                     " is nested, or of another type that cannot be read"));
  }

  std::string why_not(std::size_t column, std::string (*wanted)()) const {
    const bool null = holds_null(column);
    return detail::message("column ", detail::in_quotes(name_of(column)), " holds ",
                           null ? "a null" : detail::in_quotes(text_of(column)), ", which is not ",
                           wanted(), null ? detail::how_to_read_nulls : "");
  }

  detail::Origin& origin() const { return origin_of(task_); }
  static char own_delimiter() { return ','; }

  const detail::ColumnBatch& batch_;
  const detail::Columns& names_;
  std::span<const detail::ColumnData> columns_;
  formats::ReadTask& task_;
  std::size_t row_ = 0;
  detail::Buffer memory_;
  detail::ValueText* printed_;  // one for each column
  mutable detail::RowScratch scratch_;
  mutable std::array<KnownNumbers, 64> known_{};
};

namespace detail::bases {

// The base of an input format whose reader emits a `ColumnBatch`.
struct ColumnFormat {
  using Item = ColumnRow;
  using Batch = const ColumnBatch;

  template <class Visit>
  [[gnu::always_inline]] static void for_each(const ColumnBatch& batch, ReadTask& task,
                                              Visit&& visit) {
    ColumnRow row(batch, task);
    const std::uint64_t line_of_row_0 = task.line() - batch.first;
    for (std::size_t at = batch.first, end = at + batch.count; at < end; ++at) {
      row.row_ = at;
      row.scratch_.clear();
      visit(std::as_const(row));
      task.set_line(line_of_row_0 + at + 1);
    }
  }
};

}  // namespace detail::bases

}  // namespace mrjoin
