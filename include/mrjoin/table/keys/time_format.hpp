#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/io/values/time_value.hpp"
#include "mrjoin/table/keys/formatted_time.hpp"
#include "mrjoin/table/keys/value_kind.hpp"

namespace mrjoin::detail {

// A format as for `strptime`, in which %f also stands for the digits after a second's point.
class TimeFormat {
 public:
  TimeFormat() = default;
  explicit TimeFormat(std::string_view format) {
    for (std::size_t at = 0; at < format.size(); ++at) {
      if (format[at] != '%') {
        items_ += format[at];
        continue;
      }
      // Flags, widths and the modifiers E and O matter only for writing.
      at = std::min(format.find_first_not_of("_-^#0123456789EO", at + 1), format.size());
      items_ += expansion_of(format.substr(at, 1));
    }
    const auto has_any = [&](std::string_view letters) {
      for (std::size_t at = items_.find('%'); at != items_.npos; at = items_.find('%', at + 2)) {
        if (letters.find(items_[at + 1]) != letters.npos) return true;
      }
      return false;
    };
    const bool has_zone = has_any("zs") || format.ends_with('Z') || format.ends_with("UTC") ||
                          format.ends_with("GMT");
    if (!format.empty()) {
      kind_ = !has_any("Yysmbdj") ? ValueKind::duration
              : has_zone          ? ValueKind::instant
                                  : ValueKind::local_time;
    }
  }

  bool empty() const { return kind_ == ValueKind::text; }
  ValueKind kind() const { return kind_; }

  std::optional<DaysAndNanoseconds> parse(std::string_view text) const {
    FormattedTime time(text);
    for (std::size_t at = 0; at < items_.size(); ++at) {
      if (!(items_[at] == '%' ? time.take(items_[++at]) : time.take_literal(items_[at]))) {
        return std::nullopt;
      }
    }
    return time.finish();
  }

 private:
  // Returns a directive in terms of those that `FormattedTime` knows.
  static std::string expansion_of(std::string_view letter) {
    if (letter == "Z") {
      throw UsageError(message(Option::time_format,
                               " cannot read the name of a zone with %Z; "
                               "write UTC or GMT as it stands, or an offset as %z"));
    }
    if (!letter.empty()) {
      if (FormattedTime::directives.find(letter) != letter.npos) return {'%', letter[0]};
      for (const std::string_view alias :
           {"F%Y-%m-%d", "D%m/%d/%y", "x%m/%d/%y", "T%H:%M:%S", "X%H:%M:%S", "R%H:%M",
            "r%I:%M:%S %p", "c%a %b %d %H:%M:%S %Y", "B%b", "h%b", "A%a", "e%d", "k%H", "l%I",
            "P%p", "n ", "t "}) {
        if (alias.starts_with(letter)) return std::string(alias.substr(1));
      }
    }
    throw UsageError(
        message(Option::time_format, " cannot read ", in_quotes(message("%", letter))));
  }

  std::string items_;
  ValueKind kind_ = ValueKind::text;
};

}  // namespace mrjoin::detail
