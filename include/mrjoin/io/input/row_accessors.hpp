// The accessors that the rows of all formats have.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/io/delimited/fields.hpp"
#include "mrjoin/io/input/origin.hpp"
#include "mrjoin/io/values/parse.hpp"

namespace mrjoin {

namespace detail {

struct MemberReader;

// A type that a field of that sort of row can be read as.
template <class T, class Row>
concept ReadableFrom = FieldValue<WithoutOptional<T>> ||
                       (Row::has_lists && Vector<WithoutOptional<T>> &&
                        FieldValue<WithoutOptional<typename WithoutOptional<T>::value_type>>);

}  // namespace detail

namespace detail::bases {

// A column is a name, or a position from 0. The subclass provides, for a type `Cell` of its choice:
//
//   Cell find(column)                  for either sort of column
//   std::string_view text_of(Cell)
//   bool holds_null(Cell)
//   bool convert(Cell, T& value)       which is given a new value, and returns whether it is a T
//   std::string why_not(Cell, wanted)  the cause of a bad row, where `wanted()` describes T
//   Origin& origin()
//   char own_delimiter()               that `fields` is quickest with
template <class Subclass>
class RowAccessors {
 public:
  // NOLINTNEXTLINE(*-crtp-constructor-accessibility): it is deleted
  RowAccessors(const RowAccessors&) = delete;
  RowAccessors& operator=(const RowAccessors&) = delete;

  [[gnu::always_inline]] std::string_view operator[](std::size_t column) const {
    return self().text_of(self().find(column));
  }
  [[gnu::always_inline]] std::string_view operator[](std::string_view name) const {
    return self().text_of(self().find(name));
  }

  bool is_null(std::size_t column) const { return self().holds_null(self().find(column)); }
  bool is_null(std::string_view name) const { return self().holds_null(self().find(name)); }

  // Returns a number, a bool, a time, a string or a type with a `TextForm`, or an optional of one,
  // which is empty for a null. Any other value rejects the row, naming file, line and column.
  template <class T>
  [[gnu::always_inline]] T get(std::size_t column) const {
    return value_of<T>(self().find(column));
  }
  template <class T>
  [[gnu::always_inline]] T get(std::string_view name) const {
    return value_of<T>(self().find(name));
  }

  // These give an empty optional where `get` would reject the row.
  template <class T>
  [[gnu::always_inline]] std::optional<T> try_get(std::size_t column) const {
    return try_value_of<T>(self().find(column));
  }
  template <class T>
  [[gnu::always_inline]] std::optional<T> try_get(std::string_view name) const {
    return try_value_of<T>(self().find(name));
  }

  // Returns `Count` neighbouring columns unparsed, which is the quickest way to pass them on.
  template <std::size_t Count>
  [[gnu::always_inline]] Fields<Count> fields(std::size_t first) const {
    const char delimiter = self().own_delimiter();
    return {delimiter, self().text(first, Count, {&delimiter, 1})};
  }

 private:
  friend Subclass;
  friend struct detail::MemberReader;

  RowAccessors() = default;
  ~RowAccessors() = default;

  [[gnu::always_inline]] const Subclass& self() const {
    return static_cast<const Subclass&>(*this);
  }

  template <class T>
  [[gnu::always_inline]] bool read_field(const auto& cell, T& value) const {
    static_assert(ReadableFrom<T, Subclass>,
                  "mrjoin: a field is read as a number, a bool, a time, a string, an enum or an "
                  "optional of one: for another type, specialise mrjoin::TextForm");
    return self().convert(cell, value);
  }

  // Makes the row a bad one, because of that field.
  template <class Cell>
  [[gnu::noinline, gnu::cold]] void skip_for(Cell cell, std::string (*wanted)()) const {
    self().origin().skip_lazily([&] { return self().why_not(cell, wanted); });
  }

  template <class T>
  [[gnu::always_inline]] T value_of(const auto& cell) const {
    T value{};
    if (!read_field(cell, value)) [[unlikely]] {
      skip_for(cell, describe_type<WithoutOptional<T>>);
      throw_skip_row();
    }
    return value;
  }

  template <class T>
  [[gnu::always_inline]] std::optional<T> try_value_of(const auto& cell) const {
    T value{};
    return read_field(cell, value) ? std::optional<T>(std::move(value)) : std::nullopt;
  }
};

}  // namespace detail::bases

namespace detail {

// Matches `Row`, `ColumnRow` and `JsonRow`. Besides the accessors above, each has `size()`,
// `names()` and `text(first, count, delimiter)`.
template <class T>
concept AnyRow = std::derived_from<T, bases::RowAccessors<T>>;

}  // namespace detail

}  // namespace mrjoin
