// The keys of a table join on more than equality: the equal columns, each in the ordered encoding,
// and then a position, or for each end of an interval a flag and perhaps a position.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "mrjoin/join/inexact/rule.hpp"
#include "mrjoin/table/keys/key_bytes.hpp"
#include "mrjoin/table/keys/value_reader.hpp"
#include "mrjoin/table/table_settings.hpp"

namespace mrjoin::detail {

class TableKeyLayout final : public KeyLayout {
 public:
  TableKeyLayout(const TableStep& settings, ValueKind kind)
      : columns_(settings.left_key.size()),
        kind_(kind),
        has_intervals_{settings.ranges && settings.ranges->columns.left.size() == 2,
                       settings.ranges.has_value()},
        is_half_open_(settings.ranges && settings.ranges->half_open) {
    if (settings.as_of && !settings.as_of->within.empty()) set_tolerance(settings.as_of->within);
  }

  void split_left(std::string_view key, KeyParts& parts, ByteBuffer& /*scratch*/) const override {
    split(JoinSide::left, key, parts);
  }

  void split_right(std::string_view key, KeyParts& parts) const override {
    split(JoinSide::right, key, parts);
  }

  bool is_within(std::string_view earlier, std::string_view later) const override {
    if (Position::is_infinite(earlier) || Position::is_infinite(later)) return earlier == later;
    return !is_sum_positive({{1, Position::decode(later)},
                             {-1, Position::decode(earlier)},
                             {-tolerance_unit_, tolerance_}});
  }

  bool is_later_nearer(std::string_view earlier, std::string_view point,
                       std::string_view later) const override {
    if (earlier == point || Position::is_infinite(later)) return earlier != point && later == point;
    if (Position::is_infinite(earlier)) return true;
    return is_sum_positive({{2, Position::decode(point)},
                            {-1, Position::decode(earlier)},
                            {-1, Position::decode(later)}});
  }

  // Returns the key for a message: its columns and positions, with commas between.
  std::string text_of(JoinSide side, std::string_view key) const {
    KeyParts parts;
    split(side, key, parts);
    std::string text = message(table_key_text(key, {columns_, true}), columns_ > 0 ? "," : "",
                               parts.has_low ? position_text(parts.low) : "");
    if (!has_intervals_[side]) return text;
    return message(text, ",", parts.has_high ? position_text(parts.high) : "");
  }

 private:
  [[gnu::always_inline]] void split(JoinSide side, std::string_view key, KeyParts& parts) const {
    std::string_view rest = split_group(key, parts);
    if (!has_intervals_[side]) return parts.set_point(rest);
    const auto take_end = [&](std::string_view& position, bool& is_bounded) {
      is_bounded = rest[0] != 0;
      if (is_bounded) position = Position::first_of(rest.substr(1));
      rest.remove_prefix(1 + (is_bounded ? position.size() : 0));
    };
    take_end(parts.low, parts.has_low);
    take_end(parts.high, parts.has_high);
    parts.is_half_open = is_half_open_;
  }

  std::string position_text(std::string_view position) const {
    ValueReader value;
    value.read_position(position, kind_);
    ByteBuffer text;
    value.append_canonical(text);
    const bool has_clock = text.view().find('T') != std::string_view::npos;
    return message(text.view(), kind_ == ValueKind::instant && has_clock ? "Z" : "");
  }

  // Sets `parts.group` to the equal columns, and returns the rest of the key.
  [[gnu::always_inline]] std::string_view split_group(std::string_view key, KeyParts& parts) const {
    // A column ends in two zero bytes, and has no two in a row before that.
    std::size_t size = 0;
    for (std::size_t column = 0; column < columns_; ++column, size += 2) {
      for (std::uint64_t ends = 0; ends == 0;) {
        const std::string_view rest(key.data() + size, key.size() - size);
        const std::uint64_t word =
            rest.size() >= 8 ? load<std::uint64_t>(rest.data()) : load_short(rest);
        const std::uint64_t pairs = word | word >> 8U;
        ends = (pairs - 0x0101010101010101) & ~pairs & 0x0080808080808080;
        size += ends == 0 ? 7 : static_cast<std::size_t>(std::countr_zero(ends)) / 8;
      }
    }
    parts.group = {key.data(), size};
    return {key.data() + size, key.size() - size};
  }

  void set_tolerance(std::string_view text) {
    struct Unit {
      std::string_view name;
      std::int64_t seconds;
      std::int64_t power_of_ten;
    };
    constexpr std::array<Unit, 8> units{{{"ns", 1, -9},
                                         {"us", 1, -6},
                                         {"ms", 1, -3},
                                         {"s", 1, 0},
                                         {"m", 60, 0},
                                         {"h", 3600, 0},
                                         {"d", 86'400, 0},
                                         {"", 1, 0}}};
    const Unit& unit = *std::find_if(units.begin(), units.end(),
                                     [&](const Unit& each) { return text.ends_with(each.name); });
    const auto refuse = [&](std::string_view wanted) {
      throw UsageError(message(Option::within, " takes ", wanted, ", not ", in_quotes(text)));
    };
    if (!tolerance_.parse(trim(text.substr(0, text.size() - unit.name.size()))) ||
        (tolerance_.is_negative() && !tolerance_.digits().empty()) ||
        !Position::is_in_range(tolerance_)) {
      refuse("a number from 0, and for times a unit: ns, us, ms, s, m, h or d");
    }
    if (!is_time(kind_) && kind_ != ValueKind::unknown && !unit.name.empty()) {
      refuse(message("no unit where the column has ", plural_of(kind_)));
    }
    if (is_time(kind_) && unit.name.empty() && !tolerance_.digits().empty()) {
      refuse("a unit where the column has times (ns, us, ms, s, m, h or d)");
    }
    tolerance_unit_ = unit.seconds;
    tolerance_.assign(false, std::string(tolerance_.digits()),
                      tolerance_.exponent() + unit.power_of_ten);
  }

  std::size_t columns_;
  ValueKind kind_;
  Sides<bool> has_intervals_;
  bool is_half_open_;
  Decimal tolerance_;
  std::int64_t tolerance_unit_ = 1;  // in seconds
};

}  // namespace mrjoin::detail
