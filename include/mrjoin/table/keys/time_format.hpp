#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/io/values/time_value.hpp"
#include "mrjoin/platform/conversions.hpp"
#include "mrjoin/table/keys/value_kind.hpp"

namespace mrjoin::detail {

// A format as for `strptime`, in which %f also stands for the digits after a second's point.
class TimeFormat {
 public:
  TimeFormat() = default;
  explicit TimeFormat(std::string_view format) {
    std::string letters;  // of its directives
    std::string* part = &before_fraction_;
    for (std::size_t at = 0; at < format.size(); ++at) {
      const bool is_directive = format[at] == '%' && at + 1 < format.size();
      const std::string_view item = format.substr(at, is_directive ? 2 : 1);
      if (is_directive) letters += format[++at];
      if (item == "%f") {
        part = &after_fraction_.emplace();
      } else {
        *part += item;
      }
    }
    if (letters.find('Z') != std::string::npos) {
      throw UsageError(message(Option::time_format,
                               " cannot read the name of a zone with %Z; "
                               "write UTC or GMT as it stands, or an offset as %z"));
    }
    const bool has_zone = letters.find_first_of("zs") != std::string::npos ||
                          format.ends_with('Z') || format.ends_with("UTC") ||
                          format.ends_with("GMT");
    const bool has_date = letters.find_first_of("YyFDcxsmbBhdej") != std::string::npos;
    if (!format.empty()) {
      kind_ = !has_date  ? ValueKind::duration
              : has_zone ? ValueKind::instant
                         : ValueKind::local_time;
    }
  }

  bool empty() const { return kind_ == ValueKind::text; }
  ValueKind kind() const { return kind_; }

  std::optional<DaysAndNanoseconds> parse(std::string_view text) const {
    std::string rest(text);
    std::tm parts{};
    parts.tm_year = 70;
    parts.tm_mday = 1;
    if (!platform::take_time(rest, before_fraction_, parts)) return std::nullopt;
    std::int64_t nanoseconds = 0;
    if (after_fraction_) {
      const std::size_t digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
      if (digits == 0 || digits > 9) return std::nullopt;
      for (std::size_t i = 0; i < 9; ++i) {
        nanoseconds = 10 * nanoseconds + (i < digits ? rest[i] - '0' : 0);
      }
      if (!platform::take_time(rest.erase(0, digits), *after_fraction_, parts)) return std::nullopt;
    }
    const auto date = std::chrono::year(parts.tm_year + 1900) / (parts.tm_mon + 1) / parts.tm_mday;
    if (!rest.empty() || !date.ok()) return std::nullopt;
    const std::int64_t seconds = 3600 * parts.tm_hour + 60 * parts.tm_min + parts.tm_sec -
                                 platform::seconds_ahead_of_utc(parts);
    return days_and_nanoseconds(std::chrono::sys_days(date).time_since_epoch().count(),
                                seconds * nanoseconds_per_second + nanoseconds);
  }

 private:
  std::string before_fraction_;
  std::optional<std::string> after_fraction_;
  ValueKind kind_ = ValueKind::text;
};

}  // namespace mrjoin::detail
