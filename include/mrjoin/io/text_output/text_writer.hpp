#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "mrjoin/core/codec/traits.hpp"
#include "mrjoin/io/delimited/fields.hpp"
#include "mrjoin/io/text/quoting.hpp"
#include "mrjoin/io/text_output/line_buffer.hpp"
#include "mrjoin/io/values/parse.hpp"
#include "mrjoin/io/values/time_text.hpp"

namespace mrjoin {
namespace detail {

template <class Formatter>
class TextEncoder;

// Appends the value's fields as one line, for a use other than an output.
template <class T>
void append_line(const T& value, LineBuffer& lines);

// Returns how many fields an absent T leaves empty.
template <class T>
constexpr std::size_t text_width() {
  if constexpr (fields_count<T> > 0) {
    return fields_count<T>;
    // NOLINTNEXTLINE(*-branch-clone): a type with a text form may also be a struct
  } else if constexpr (HasTextForm<T> || std::convertible_to<const T&, std::string_view>) {
    return 1;
  } else if constexpr (Optional<T>) {
    return text_width<typename T::value_type>();
  } else if constexpr (TupleLike<T>) {
    std::size_t width = 0;
    for_each_index<std::tuple_size_v<T>>([&](auto i) { width += text_width<Element<i, T>>(); });
    return width;
  } else if constexpr (Struct<T>) {
    return text_width<FieldsOf<T>>();
  } else {
    return 1;
  }
}

// Returns true if a `TextWriter` can write a T. `Around` are the structs that enclose T.
template <class T, class... Around>
constexpr bool is_printable() {
  if constexpr (HasTextForm<T> || (std::same_as<T, Around> || ...)) {
    return true;
  } else if constexpr (Optional<T> || Collection<T>) {
    return is_printable<typename T::value_type, Around...>();
  } else if constexpr (TupleLike<T>) {
    bool all = true;
    for_each_index<std::tuple_size_v<T>>(
        [&](auto i) { all &= is_printable<Element<i, T>, Around...>(); });
    return all;
  } else if constexpr (Struct<T>) {
    return is_printable<FieldsOf<T>, T, Around...>();
  } else {
    return Text<T> || std::is_arithmetic_v<T> || std::is_enum_v<T> || ChronoTime<T>;
  }
}

// Returns the fewest digits that read back the same, with an exponent only if huge or tiny.
template <class T, std::size_t Room>
std::string_view number_text(T value, std::array<char, Room>& digits) {
  const auto convert = [&](auto... format) {
    return std::to_chars(digits.data(), &digits.back(), value, format...).ptr;
  };
  if constexpr (std::floating_point<T>) {
    const T size = value < 0 ? -value : value;
    if (size >= static_cast<T>(1e16)) {
      return {digits.data(), convert(std::chars_format::scientific)};
    }
    if constexpr (std::same_as<T, float>) {
      // In fixed form a large float would get its exact digits, and not the fewest.
      if (size >= 0x1p24F) {
        const char* const end = convert(std::chars_format::scientific);
        double fewest = 0;
        parse_exactly(std::string_view(digits.data(), end), fewest);
        return number_text(fewest, digits);
      }
    }
    return {digits.data(), size >= T{1} / 100'000 ? convert(std::chars_format::fixed) : convert()};
  } else {
    return {digits.data(), convert()};
  }
}

}  // namespace detail

// Builds one line of text output. `out(a, b)` appends values as fields, quoted where they need it.
// Tuples, vectors and structs are flattened; an empty optional leaves its fields
// empty, and one that holds an empty string is `""`; `Nothing` is no field.
class TextWriter {
 public:
  TextWriter(const TextWriter&) = delete;
  TextWriter& operator=(const TextWriter&) = delete;

  template <class... Ts>
  [[gnu::always_inline]] void operator()(const Ts&... values) {
    (write(values), ...);
  }

  // Appends one or more fields that are already delimited and quoted, as `Row::text` gives them.
  [[gnu::always_inline]] void raw(std::string_view text) { write_raw(text, uncounted); }

  [[gnu::always_inline]] void blanks(std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) write_raw({}, 1);
  }

 private:
  template <class>
  friend class detail::TextEncoder;
  template <class T>
  friend void detail::append_line(const T& value, detail::LineBuffer& lines);

  // No line has this many fields. It stands for those of `raw`, which only a scan can count.
  static constexpr std::size_t uncounted = std::size_t{1} << 32U;

  // A writer lasts for one line, so where the formatter is inlined its members stay in registers.
  // The buffer's own would be loaded again after each store of a char, which may alias anything.
  [[gnu::always_inline]] explicit TextWriter(detail::LineBuffer& lines)
      : lines_(lines), start_(lines.bytes.size()), separator_(lines.separator) {
    resume();
  }

  [[gnu::always_inline]] void resume() {
    resumed_ = end_ = lines_.bytes.end();
    // A longer delimiter gets no room, so every field is handed over.
    limit_ = lines_.is_simple ? lines_.bytes.limit() : end_;
  }

  template <class... Arguments>
  [[gnu::always_inline]] void hand_over(void (detail::LineBuffer::*add)(Arguments...),
                                        Arguments... arguments) {
    lines_.bytes.set_end(end_);
    (lines_.*add)(arguments...);
    resume();
  }

  // Copies a field and a delimiter. Returns false if there is no room.
  [[gnu::always_inline]] bool copy(std::string_view text) {
    if (text.size() >= static_cast<std::size_t>(limit_ - end_)) [[unlikely]] {
      return false;
    }
    end_ = detail::copy_bytes(end_, text);
    *end_++ = separator_;
    return true;
  }

  [[gnu::always_inline]] void end_line() {
    // The line may be empty or one empty field, or end in a longer delimiter.
    if (end_ - resumed_ < 2) [[unlikely]] {
      return hand_over(&detail::LineBuffer::end_line, start_);
    }
    end_[-1] = '\n';
    // Another worker may have read this buffer last, to write it out.
    detail::prefetch_to_write(end_ + 16 * detail::cache_line);
    detail::prefetch_to_write(end_ + 17 * detail::cache_line);
    lines_.bytes.set_end(end_);
  }

  [[gnu::always_inline]] void write_raw(std::string_view text, std::size_t fields) {
    fields_ += fields;
    if (!copy(text)) hand_over(&detail::LineBuffer::add_raw, text);
  }

  [[gnu::always_inline]] void write_text(std::string_view text) {
    ++fields_;
    if (detail::holds_special(text, separator_) || !copy(text)) [[unlikely]] {
      hand_over(&detail::LineBuffer::add_value, text);
    }
  }

  // Returns true if a number of that size has room, and can need no quotes.
  [[gnu::always_inline]] bool takes_number(std::size_t size) const {
    return (separator_ < '-' || separator_ > '9') && static_cast<std::size_t>(limit_ - end_) > size;
  }

  [[gnu::always_inline]] void end_number(char* end) {
    *end = separator_;
    end_ = end + 1;
    ++fields_;
  }

  template <int Scale>
  [[gnu::always_inline]] void write_decimal(FixedDecimal<Scale> value) {
    if (takes_number(detail::longest_decimal)) [[likely]] {
      return end_number(detail::write_decimal(end_, value));
    }
    lines_.printed.clear();
    TextForm<FixedDecimal<Scale>>::print(value, lines_.printed);
    write_slowly(lines_.printed);
  }

  [[gnu::always_inline]] void write_slowly(std::string_view text) {
    ++fields_;
    hand_over(&detail::LineBuffer::add_value, text);
  }

  template <class T>
  [[gnu::always_inline]] void write_number(T value) {
    constexpr std::size_t longest = 48;
    if constexpr (std::integral<T> && sizeof(T) <= 8) {
      if (takes_number(longest)) [[likely]] {
        auto size = static_cast<std::uint64_t>(value);
        if constexpr (std::is_signed_v<T>) size = detail::write_sign(end_, value);
        return end_number(detail::write_digits(end_, size));
      }
    }
    std::array<char, longest> digits;  // NOLINT(*-member-init): to_chars fills what is read
    if constexpr (std::integral<T>) {
      write_slowly(detail::number_text(value, digits));
    } else {
      write_text(detail::number_text(value, digits));
    }
  }

  template <std::size_t Count>
  [[gnu::always_inline]] void write_fields(const Fields<Count>& fields) {
    fields_ += Count;
    if (fields.delimiter != separator_ || !lines_.quotes || !copy(fields.text)) [[unlikely]] {
      hand_over(&detail::LineBuffer::add_fields, fields.text, fields.delimiter);
    }
  }

  template <class Tuple, std::size_t... Index>
  [[gnu::always_inline]] void write_tuple(const Tuple& values,
                                          std::index_sequence<Index...> /*indices*/) {
    (write(std::get<Index>(values)), ...);
  }

  template <class T>
  [[gnu::always_inline]] void write(const T& value) {
    if constexpr (detail::is_fixed_decimal<T>) {
      write_decimal(value);
    } else if constexpr (detail::HasTextForm<T>) {
      lines_.printed.clear();
      TextForm<T>::print(value, lines_.printed);
      write_text(lines_.printed);
    } else if constexpr (std::convertible_to<const T&, std::string_view>) {
      write_text(value);
    } else if constexpr (detail::fields_count<T> > 0) {
      write_fields(value);
    } else if constexpr (std::same_as<T, bool>) {
      write_text(value ? "true" : "false");
    } else if constexpr (std::same_as<T, char>) {
      write_text({&value, 1});
    } else if constexpr (std::is_arithmetic_v<T>) {
      write_number(value);
    } else if constexpr (detail::ChronoTime<T>) {
      detail::TimeText text;  // NOLINT(*-member-init): only what is written is read
      write_text(detail::time_text(value, text));
    } else if constexpr (std::is_enum_v<T>) {
      write(+static_cast<std::underlying_type_t<T>>(value));
    } else if constexpr (detail::Optional<T>) {
      if constexpr (detail::Text<typename T::value_type>) {
        if (value && value->empty() && lines_.quotes) return write_raw(R"("")", 1);
      }
      value ? write(*value) : blanks(detail::text_width<T>());
    } else if constexpr (detail::Collection<T>) {
      for (const auto& element : value) write_part(element);
    } else if constexpr (detail::TupleLike<T>) {
      write_tuple(value, std::make_index_sequence<std::tuple_size_v<T>>{});
    } else if constexpr (!detail::ListsFields<T> && requires { value.visit(*this); }) {
      value.visit(*this);
    } else if constexpr (detail::Struct<T>) {
      write(detail::fields_of(value));
    } else {
      static_assert(
          detail::never<T>,
          "mrjoin: this type has no text form, as it is no plain struct: give it `auto fields() { "
          "return std::tie(a, b); }` or a mrjoin::TextForm");
    }
  }

  // This is not forced inline, so that a type may hold a vector of itself.
  template <class T>
  void write_part(const T& value) {
    write(value);
  }

  detail::LineBuffer& lines_;
  std::size_t start_;  // the line's offset in the buffer
  std::size_t fields_ = 0;
  char separator_;
  char* resumed_ = nullptr;  // the buffer's own end, as of the last `resume`
  char* end_ = nullptr;
  char* limit_ = nullptr;
};

template <class T>
void detail::append_line(const T& value, LineBuffer& lines) {
  TextWriter out(lines);
  out(value);
  out.end_line();
}

}  // namespace mrjoin
