// The items of a join or a job as columns: one for each field that text would have.
#pragma once

#include <array>
#include <bit>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "mrjoin/formats/columns/column_builder.hpp"
#include "mrjoin/io/output/item_fields.hpp"
#include "mrjoin/io/output/output_format.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

// Stores a time in the coarsest of Arrow's units that holds it.
template <ChronoTime T>
struct ArrowTime {
  using Traits = TimeTraits<T>;
  static constexpr bool is_date =
      Traits::kind != TimeKind::duration && Traits::unit == nanoseconds_per_day;
  static constexpr std::size_t precision = Traits::unit % 1'000'000'000 == 0 ? 0
                                           : Traits::unit % 1'000'000 == 0   ? 1
                                           : Traits::unit % 1000 == 0        ? 2
                                                                             : 3;

  static std::string format() {
    if (is_date) return "tdD";
    const std::string_view unit = std::string_view("smun").substr(precision, 1);
    if (Traits::kind == TimeKind::duration) return message("tD", unit);
    return message("ts", unit, Traits::kind == TimeKind::utc ? ":UTC" : ":");
  }

  static auto value(T time) {
    if constexpr (std::same_as<T, std::chrono::year_month_day>) {
      return static_cast<std::int32_t>(std::chrono::sys_days(time).time_since_epoch().count());
    } else {
      constexpr std::int64_t unit =
          is_date ? Traits::unit : std::array{1'000'000'000, 1'000'000, 1000, 1}.at(precision);
      std::conditional_t<is_date, std::int32_t, std::int64_t> count = 0;
      if (multiply_overflows((time - T()).count(), Traits::unit / unit, count)) {
        throw Error("a time is too far from 1970 for a column");
      }
      return count;
    }
  }
};

template <class T>
std::string arrow_format() {
  if constexpr (is_fixed_decimal<T>) {
    return message("d:19,", std::size_t{T::scale});
  } else if constexpr (HasTextForm<T> || Text<T> || std::same_as<T, char>) {
    return "u";
  } else if constexpr (ChronoTime<T>) {
    return ArrowTime<T>::format();
  } else if constexpr (std::is_enum_v<T>) {
    return arrow_format<decltype(+std::underlying_type_t<T>())>();
  } else {
    const char* const letters = std::same_as<T, bool>    ? "b"
                                : std::floating_point<T> ? "-efg"
                                : std::is_signed_v<T>    ? "csil"
                                                         : "CSIL";
    return {letters[std::countr_zero(sizeof(T))]};
  }
}

// Returns the schema of an `Item`, whose fields have these names.
template <class Item>
ColumnSchema schema_of(std::vector<std::string> names) {
  ColumnSchema schema{std::move(names), {}};
  for_each_field<Item>(
      nullptr, [&]<class T>(const T* /*field*/) { schema.formats.push_back(arrow_format<T>()); });
  require_name_for_each(schema.names, schema.formats.size());
  return schema;
}

// Returns the schema of a format's files. `given` are the format's own names for the fields, if
// any.
template <class Item>
ColumnSchema schema_of(const std::vector<std::string>& given, const OutputContext& context) {
  ColumnSchema schema = schema_of<Item>(given.empty() ? context.column_names<Item>() : given);
  erase_omitted(schema.names, state_of(context).omitted);
  erase_omitted(schema.formats, state_of(context).omitted);
  return schema;
}

class ItemColumnWriter : public ColumnPieces {
 public:
  using ColumnPieces::ColumnPieces;

  template <class Item>
  [[gnu::always_inline]] void append(const Item& item) {
    ColumnBuilder* next = columns().data();
    std::size_t bytes = 0;
    for_each_field(&item, [&]<class T>(const T* field) MRJOIN_INLINED {
      ColumnBuilder& column = *next++;
      bytes += Text<T> ? 4 : sizeof(T);
      if (field == nullptr) return column.add_null(rows());
      if constexpr (is_fixed_decimal<T>) {
        column.add_number(Int128{field->units()});
        bytes += 8;
      } else if constexpr (HasTextForm<T>) {
        printed_.clear();
        TextForm<T>::print(*field, printed_);
        column.add_text(printed_);
        bytes += printed_.size();
      } else if constexpr (Text<T>) {
        column.add_text(*field);
        bytes += field->size();
      } else if constexpr (std::same_as<T, char>) {
        column.add({field, 1});
      } else if constexpr (ChronoTime<T>) {
        column.add_number(ArrowTime<T>::value(*field));
      } else if constexpr (std::is_enum_v<T>) {
        column.add_number(+static_cast<std::underlying_type_t<T>>(*field));
      } else {
        column.add_number(*field);
      }
    });
    end_row(bytes);
  }

 private:
  std::string printed_;
};

}  // namespace mrjoin::detail
