// Reads a field's text as a value of some kind, and writes that in the forms that keys need.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/io/values/parse.hpp"
#include "mrjoin/platform/compiler.hpp"
#include "mrjoin/table/keys/ip_address.hpp"
#include "mrjoin/table/keys/position.hpp"
#include "mrjoin/table/keys/time_format.hpp"

namespace mrjoin::detail {

// How a column spells its values.
struct Notation {
  TimeFormat time_format{};
  bool decimal_comma = false;
};

// Parses values, and holds the one that it has read last.
class ValueReader {
 public:
  explicit ValueReader(Notation notation = {}) : notation_(std::move(notation)) {}

  // Returns false if the text is no such value. A point in time is read with or without a zone.
  bool read(std::string_view text, ValueKind kind) {
    kind_ = kind;
    special_ = {};
    return read_ordinary(text) || read_special(text);
  }

  // Reads what `append_canonical` wrote, whose exponent may have one digit more than `read` takes.
  bool read_canonical(std::string_view text, ValueKind kind) {
    return read(text, kind) || (kind == ValueKind::number && number_.parse(text, 10));
  }

  // Reads the text as whichever kind it is. Digits alone are a number, and not a date.
  bool guess(std::string_view text) {
    for (const ValueKind kind :
         {ValueKind::number, ValueKind::local_time, ValueKind::duration, ValueKind::ip_address}) {
      if (read(text, kind)) return true;
    }
    return false;
  }

  // Takes the value from bytes that `append_position` wrote.
  void read_position(std::string_view position, ValueKind kind) {
    kind_ = kind;
    number_ = Position::decode(position);
    special_ = !Position::is_infinite(position) ? "" : number_.is_negative() ? "-inf" : "inf";
    if (is_time(kind) && special_.empty()) {
      const auto all = static_cast<Int128>(number_.scaled(9)) * (number_.is_negative() ? -1 : 1);
      time_ = days_and_nanoseconds(static_cast<std::int64_t>(all / nanoseconds_per_day),
                                   static_cast<std::int64_t>(all % nanoseconds_per_day));
    } else if (kind == ValueKind::ip_address && special_.empty()) {
      const bool is_version_6 = number_.exponent() == version_6_digits;
      if (is_version_6) number_.parse("0." + std::string(number_.digits().substr(1)) + "e39");
      address_ = {number_.scaled(0), is_version_6};
    }
  }

  // Returns the value's kind, which says whether a time has a zone. It is `unknown` for infinity,
  // which fits any kind.
  ValueKind kind() const { return special_.empty() ? kind_ : ValueKind::unknown; }
  bool is_nan() const { return special_ == "nan"; }
  bool is_in_range() const { return kind() != ValueKind::number || Position::is_in_range(number_); }

  // Appends text that is the same for equal values, and that `read` takes with no notation.
  void append_canonical(ByteBuffer& to) const {
    TimeText text;  // NOLINT(*-member-init): only what is written is read
    if (!special_.empty()) return to.append(special_);
    if (kind_ == ValueKind::boolean || kind_ == ValueKind::uuid) return to.append(word_);
    if (kind_ == ValueKind::ip_address) return to.append(ip_address_text(address_));
    if (!is_time(kind_)) return number_.append_canonical(to);
    const bool is_date = is_point_in_time(kind_) && time_.nanoseconds == 0;
    to.append(format_time(time_,
                          kind_ == ValueKind::duration ? TimeKind::time_of_day : TimeKind::local,
                          is_date ? nanoseconds_per_day : coarsest_unit(time_), text));
  }

  // The value must be in range, and no NaN.
  void append_position(ByteBuffer& to) {
    MRJOIN_ASSERT(is_in_range() && !is_nan());
    if (!special_.empty()) return Position::append_infinity(special_[0] == '-', to);
    if (is_time(kind_) && Position::append_recent_time(time_, to)) return;
    Position::append(as_number(), to);
  }

  // Appends bytes that order as the values do, at any exponent. NaN comes last.
  void append_ordered(ByteBuffer& to) {
    to.append_raw(special_.empty() ? '\2' : special_ == "-inf" ? '\1' : is_nan() ? '\4' : '\3');
    if (special_.empty()) as_number().append_ordered(to);
  }

 private:
  // An IPv6 address counts from 10 to the 39th, so that it is in no IPv4 range, and the reverse.
  static constexpr std::int64_t version_6_digits = 40;

  bool read_ordinary(std::string_view text) {
    if (kind_ == ValueKind::number) return read_number(text);
    if (is_time(kind_)) return read_time(text);
    if (kind_ == ValueKind::boolean) return read_boolean(text);
    if (kind_ == ValueKind::uuid) return read_uuid(text);
    const auto address = parse_ip_address(text);
    if (address) address_ = *address;
    return address.has_value();
  }

  bool read_special(std::string_view text) {
    if (kind_ == ValueKind::boolean || kind_ == ValueKind::uuid || trim(text) != text) return false;
    const bool is_negative = text.starts_with('-');
    if (is_negative || text.starts_with('+')) text.remove_prefix(1);
    if (loosely_equal(text, "inf") || loosely_equal(text, "infinity")) {
      special_ = is_negative ? "-inf" : "inf";
    }
    if (kind_ == ValueKind::number && loosely_equal(text, "nan")) special_ = "nan";
    return !special_.empty();
  }

  bool read_number(std::string_view text) {
    if (!notation_.decimal_comma) return number_.parse(text);
    word_ = text;
    std::replace(word_.begin(), word_.end(), ',', '.');
    return text.find('.') == std::string_view::npos && number_.parse(word_);
  }

  bool read_time(std::string_view text) {
    std::optional<DaysAndNanoseconds> time;
    if (!notation_.time_format.empty()) {
      time = notation_.time_format.parse(text);
      kind_ = notation_.time_format.kind();
    } else if (kind_ == ValueKind::duration) {
      time = parse_duration(text);
    } else if (const std::optional<ParsedTime> parsed = parse_time(text)) {
      time = parsed->time;
      kind_ = parsed->has_zone ? ValueKind::instant : ValueKind::local_time;
    }
    if (time) time_ = *time;
    return time.has_value();
  }

  bool read_boolean(std::string_view text) {
    bool value = false;
    if (!parse_boolean(text, value)) return false;
    word_ = value ? "true" : "false";
    return true;
  }

  // Accepts either letter case, with or without dashes and braces.
  bool read_uuid(std::string_view text) {
    if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
    word_.clear();
    for (const char byte : text) {
      if (byte == '-') continue;
      const std::size_t at = word_.size();
      if (at == 8 || at == 13 || at == 18 || at == 23) word_ += '-';
      word_ += lower(byte);
    }
    return word_.size() == 36 && word_.find_first_not_of("0123456789abcdef-") == std::string::npos;
  }

  const Decimal& as_number() {
    if (is_time(kind_)) {
      const Int128 all = Int128{time_.days} * nanoseconds_per_day + time_.nanoseconds;
      number_.assign_scaled(all < 0, static_cast<UInt128>(all < 0 ? -all : all), -9);
    } else if (kind_ == ValueKind::ip_address) {
      number_.assign_scaled(false, address_.number, 0);
      if (!address_.is_version_6) return number_;
      const auto zeros = static_cast<std::size_t>(version_6_digits - 1 - number_.exponent());
      number_.assign(false, "1" + std::string(zeros, '0').append(number_.digits()),
                     version_6_digits);
    }
    return number_;
  }

  Notation notation_;
  ValueKind kind_ = ValueKind::unknown;
  std::string_view special_;  // "inf", "-inf", "nan", or empty for a value in one of the next four
  Decimal number_;
  DaysAndNanoseconds time_;
  IpAddress address_{};
  std::string word_;
};

}  // namespace mrjoin::detail
