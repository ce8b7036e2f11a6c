#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "mrjoin/core/traits.hpp"
#include "mrjoin/io/fields.hpp"
#include "mrjoin/io/text/dialect.hpp"
#include "mrjoin/io/text/quoting.hpp"

namespace mrjoin {
namespace detail {

template <class Formatter>
class TextEncoder;

// How many fields an absent T leaves empty.
template <class T>
constexpr std::size_t text_width() {
  if constexpr (fields_count<T> > 0) {
    return fields_count<T>;
  } else if constexpr (Optional<T>) {
    return text_width<typename T::value_type>();
  } else if constexpr (TupleLike<T>) {
    std::size_t width = 0;
    for_each_index<std::tuple_size_v<T>>([&](auto i) { width += text_width<Element<i, T>>(); });
    return width;
  } else if constexpr (HasFields<T>) {
    return text_width<FieldsOf<T>>();
  } else {
    return 1;
  }
}

template <class T>
constexpr bool has_text_form() {
  if constexpr (Optional<T> || Vector<T>) {
    return has_text_form<typename T::value_type>();
  } else if constexpr (TupleLike<T>) {
    bool all = true;
    for_each_index<std::tuple_size_v<T>>([&](auto i) { all &= has_text_form<Element<i, T>>(); });
    return all;
  } else if constexpr (HasFields<T>) {
    return has_text_form<FieldsOf<T>>();
  } else {
    return Text<T> || std::is_arithmetic_v<T> || std::is_enum_v<T>;
  }
}

}  // namespace detail

// Builds one line of text output. `out(a, b)` appends values as fields, quoted where they need it.
// Tuples, vectors and structs with `fields()` are flattened; an empty optional leaves its fields
// empty; `Nothing` is no field.
class TextWriter {
 public:
  template <class... Ts>
  [[gnu::always_inline]] void operator()(const Ts&... values) {
    (write(values), ...);
  }

  // One or more fields that are already delimited and quoted, as `Row::text` gives them.
  [[gnu::always_inline]] void raw(std::string_view text) {
    char* end = detail::copy_bytes(bytes_.room(text.size() + 1), text);
    *end = separator_;
    bytes_.set_end(end + 1);
    if (long_delimiter_) [[unlikely]] {
      bytes_.append(std::string_view(delimiter_).substr(1));
    }
  }

  void blanks(std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) raw({});
  }

 private:
  template <class>
  friend class detail::TextEncoder;

  TextWriter(std::string delimiter, bool quotes)
      : delimiter_(std::move(delimiter)),
        separator_(delimiter_[0]),
        long_delimiter_(delimiter_.size() > 1),
        quotes_(quotes) {}

  // Every field is followed by a delimiter, and the last of them makes way for the line end.
  [[gnu::always_inline]] void end_line(std::size_t start) {
    if (bytes_.size() - start <= delimiter_.size()) [[unlikely]] {
      // Readers pass over an empty line, and would lose a row that is one empty value.
      const bool one_field = bytes_.size() > start;
      bytes_.truncate(start);
      bytes_.append(one_field && quotes_ ? "\"\"\n" : "\n");
      return;
    }
    bytes_.truncate(bytes_.size() - delimiter_.size() + 1);
    bytes_.data()[bytes_.size() - 1] = '\n';
  }

  [[gnu::always_inline]] void write_text(std::string_view text) {
    if (quotes_ && detail::needs_quotes(text, delimiter_)) [[unlikely]] {
      detail::append_quoted(bytes_, text);
      text = {};
    }
    raw(text);
  }

  // The fewest digits that read back the same, with an exponent only if it is huge or tiny.
  template <class T>
  void write_number(T value) {
    std::array<char, 48> digits;  // NOLINT(*-member-init): to_chars fills what is read
    const auto convert = [&](auto... format) {
      return std::to_chars(digits.data(), &digits.back(), value, format...).ptr;
    };
    if constexpr (std::floating_point<T>) {
      const bool plain =
          std::abs(value) >= T{1} / 100'000 && std::abs(value) < static_cast<T>(1e16);
      write_text({digits.data(), plain ? convert(std::chars_format::fixed) : convert()});
    } else {
      write_text({digits.data(), convert()});
    }
  }

  [[gnu::noinline]] void redelimit(std::string_view text, char delimiter) {
    const std::string line = detail::message(text, "\n");
    detail::ByteBuffer value;
    std::size_t start = 0;
    detail::scan_row(line, 0, line.size(), {.delimiter = {delimiter}}, [&](std::size_t end) {
      const std::string_view field = text.substr(start, end - start);
      start = end + 1;
      if (!field.starts_with('"')) return write_text(field);
      value.clear();
      detail::unescape(field.substr(1, field.size() - 2), std::nullopt, value);
      write_text(value.view());
    });
  }

  template <class T>
  [[gnu::always_inline]] void write(const T& value) {
    if constexpr (std::convertible_to<const T&, std::string_view>) {
      write_text(value);
    } else if constexpr (detail::fields_count<T> > 0) {
      const bool as_it_is = value.delimiter == separator_ && !long_delimiter_ && quotes_;
      as_it_is ? raw(value.text) : redelimit(value.text, value.delimiter);
    } else if constexpr (std::same_as<T, bool>) {
      write_text(value ? "true" : "false");
    } else if constexpr (std::same_as<T, char>) {
      write_text({&value, 1});
    } else if constexpr (std::is_arithmetic_v<T>) {
      write_number(value);
    } else if constexpr (std::is_enum_v<T>) {
      write(+static_cast<std::underlying_type_t<T>>(value));
    } else if constexpr (detail::Optional<T>) {
      value ? write_part(*value) : blanks(detail::text_width<T>());
    } else if constexpr (detail::Vector<T>) {
      for (const auto& element : value) write_part(element);
    } else if constexpr (detail::TupleLike<T>) {
      std::apply(*this, value);
    } else if constexpr (detail::HasFields<T>) {
      std::apply(*this, detail::fields_of(value));
    } else if constexpr (requires { value.visit(*this); }) {
      value.visit(*this);
    } else {
      static_assert(
          detail::never<T>,
          "mrjoin: this type has no text form: give it `auto fields() { return "
          "std::tie(a, b); }`, or write it yourself with Output::file(...).formatted(...)");
    }
  }

  // Not forced inline, so that a type may hold a vector of itself.
  template <class T>
  void write_part(const T& value) {
    write(value);
  }

  detail::ByteBuffer bytes_;
  std::string delimiter_;
  char separator_;
  bool long_delimiter_;
  bool quotes_;
};

}  // namespace mrjoin
