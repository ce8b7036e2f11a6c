// The one rule for how the columns of a join are compared.
//
// If any has a type, they compare by value, and text is read as such. Two columns of text compare
// as bytes, unless an option says otherwise, or they are ordered and so must be values.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "mrjoin/table/input/table_source.hpp"
#include "mrjoin/table/keys/key_column.hpp"

namespace mrjoin::detail {

// A column of one table that a join compares with others.
struct KeySource {
  ValueKind type() const { return open->type_of(position); }
  FirstValues first_values() const { return open->first_values[position]; }
  std::string title() const {
    return message("column ", in_quotes(open->shape.columns->names()[position]), " of ",
                   printable(InputLocation{table->path}.name()));
  }

  const Table* table;
  const TableSource* open;
  std::size_t position;
  InputSide side;
};

// Chooses the kind of one part of a key, from the columns it compares. The left side's come first.
class KeyKindChooser {
 public:
  // The arguments must outlive this object. `is_numeric` is what the options say of this part.
  KeyKindChooser(const TableStep& step, const std::vector<KeySource>& sources, bool is_ordered,
                 bool is_numeric)
      : step_(step), sources_(sources), is_ordered_(is_ordered) {
    const KeySource* typed = nullptr;
    for (const KeySource& source : sources) {
      const ValueKind own = declared_kind(source);
      if (own == ValueKind::text) continue;
      if (typed == nullptr) typed = &source;
      require_comparable(*typed, source);
    }
    kind_ = typed != nullptr ? declared_kind(*typed)
            : is_numeric     ? ValueKind::number
                             : ValueKind::text;
    const bool has_typed_column =
        std::any_of(sources.begin(), sources.end(),
                    [](const KeySource& each) { return each.type() != ValueKind::text; });
    is_required_ = kind_ == ValueKind::number ? is_numeric : is_time(kind_) && !has_typed_column;
    if (is_ordered) choose_order(is_numeric);
  }

  ValueKind kind() const { return kind_; }

  KeyColumn column_for(const KeySource& source) const {
    const bool is_text = source.type() == ValueKind::text;
    const bool has_format =
        is_time(kind_) && (is_text ? may_use_format(source) : source.type() == ValueKind::number);
    return {.position = source.position,
            .role = is_ordered_    ? KeyColumn::ordered
                    : is_required_ ? KeyColumn::equal_required
                                   : KeyColumn::equal,
            .kind = kind_,
            .prints_canonically =
                source.type() == kind_ && source.open->prints_canonically(source.position),
            .is_delimited = source.open->is_delimited(),
            .nulls = source.open->nulls,
            .notation = {TimeFormat(has_format ? source.table->time_format : ""),
                         is_text && source.table->decimal_comma},
            .comparison = step_.comparison,
            .unicode = step_.unicode,
            .side = source.side};
  }

 private:
  bool has_ordered_columns() const { return step_.as_of || step_.ranges; }

  // A time format applies to the ordered columns if the join has any, and otherwise to the key.
  bool may_use_format(const KeySource& source) const {
    return is_ordered_ || !has_ordered_columns() || source.first_values().fits_time_format;
  }

  // Returns the kind that the column's type or its table's time format implies, or else text.
  ValueKind declared_kind(const KeySource& source) const {
    const ValueKind type = source.type();
    const TimeFormat format(source.table->time_format);
    if (format.empty() || (type != ValueKind::text && type != ValueKind::number)) return type;
    const FirstValues values = source.first_values();
    const bool is_only_candidate = is_ordered_ || (step_.left_key.size() == 1 && !values.has_any);
    const bool is_time = values.fits_time_format || (type == ValueKind::text && is_only_candidate);
    return is_time && (is_ordered_ || !has_ordered_columns()) ? format.kind() : type;
  }

  void require_comparable(const KeySource& first, const KeySource& other) const {
    const ValueKind a = declared_kind(first);
    const ValueKind b = declared_kind(other);
    if (b == ValueKind::mixed) {
      throw InputError("", 0,
                       message(other.title(), " has ", plural_of(b),
                               ", so it cannot be compared; convert those parts"));
    }
    const bool only_zones_differ = is_point_in_time(a) && is_point_in_time(b);
    if (a == b || (only_zones_differ && step_.comparison.assume_utc)) return;
    const bool has_number_and_time = (a == ValueKind::number && is_point_in_time(b)) ||
                                     (b == ValueKind::number && is_point_in_time(a));
    throw InputError(
        "", 0,
        message(
            first.title(), " has ", plural_of(a), ", but ", other.title(), " has ", plural_of(b),
            only_zones_differ ? message("; if those with none are in UTC, use ", Option::assume_utc)
            : has_number_and_time ? message("; if the numbers are dates, say how with ",
                                            Option::time_format, ", as in %Y%m%d")
                                  : "; convert one of them"));
  }

  void choose_order(bool is_numeric) {
    if (kind_ == ValueKind::boolean || kind_ == ValueKind::uuid) {
      throw InputError(
          "", 0,
          message(sources_[0].title(), " is compared with ", plural_of(kind_),
                  ", but a join on more than equality takes numbers, times or IP addresses"));
    }
    if (kind_ == ValueKind::text) kind_ = ValueKind::unknown;
    for (const KeySource& source : sources_) {
      if (kind_ == ValueKind::unknown) kind_ = source.first_values().kind;
    }
    const auto has_compact_dates = [](const KeySource& source) {
      return source.first_values().has_any && source.first_values().are_compact_dates;
    };
    if (kind_ != ValueKind::number || is_numeric || !measures_distance(step_) ||
        !has_compact_dates(sources_.front()) || !has_compact_dates(sources_.back())) {
      return;
    }
    throw InputError(
        "", 0,
        message(sources_[0].title(),
                " has values such as 20240131, which are farther apart as numbers than as dates; "
                "if they are dates, use ",
                Option::time_format, " %Y%m%d, and if they are numbers, name the column with ",
                Option::numeric_on));
  }

  const TableStep& step_;
  const std::vector<KeySource>& sources_;
  bool is_ordered_;
  ValueKind kind_;
  bool is_required_;
};

}  // namespace mrjoin::detail
