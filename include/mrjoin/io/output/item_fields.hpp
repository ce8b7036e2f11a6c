// Goes through an item's fields, for an output that has a column for each.
#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "mrjoin/io/delimited/fields.hpp"
#include "mrjoin/io/values/parse.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

template <class Item>
struct SomeFields;

// Calls `visit(value)` for each field, with a pointer that is null where the field is absent.
template <class T, class Visit>
[[gnu::always_inline]] inline void for_each_field(const T* value, Visit&& visit) {
  if constexpr (FieldValue<T> || std::same_as<T, char>) {
    static_assert(!std::is_arithmetic_v<T> || sizeof(T) <= 8,
                  "mrjoin: a column holds numbers of up to 64 bits");
    visit(value);
  } else if constexpr (is_instance<T, SomeFields>) {
    const char* is_omitted = value->omitted.data();
    for_each_field(&value->item, [&](const auto* field) MRJOIN_INLINED {
      if (*is_omitted++ == 0) visit(field);
    });
  } else if constexpr (Optional<T>) {
    for_each_field(value != nullptr && *value ? std::addressof(**value) : nullptr, visit);
  } else if constexpr (TupleLike<T>) {
    for_each_index<std::tuple_size_v<T>>([&](auto i) MRJOIN_INLINED {
      for_each_field<Element<i, T>>(
          value != nullptr ? std::addressof(std::get<i>(*value)) : nullptr, visit);
    });
  } else if constexpr (Struct<T> && fields_count<T> == 0) {
    if (value == nullptr) return for_each_field<FieldsOf<T>>(nullptr, visit);
    const FieldsOf<T> fields = fields_of(*value);
    for_each_field(&fields, visit);
  } else {
    static_assert(never<T>,
                  "mrjoin: a column holds a number, a string, a time or a type with a TextForm: "
                  "use no vector, Tagged or Fields, and give a struct that is not plain `auto "
                  "fields() { return std::tie(a, b); }`");
  }
}

inline void require_name_for_each(const std::vector<std::string>& names, std::size_t fields) {
  if (names.size() == fields) return;
  throw UsageError(message("the output names ", counted(names.size(), "column"),
                           ", but its items have ", counted(fields, "field")));
}

// Says of each field of an item whether it is left out of the files.
using OmittedFields = std::vector<char>;

// An item without the fields that have become the names of folders.
template <class Item>
struct SomeFields {
  // This makes a `TextWriter` write the fields.
  template <class Writer>
  void visit(Writer& out) const {
    for_each_field(this, [&]<class T>(const T* field) {
      if (field == nullptr) return out.blanks(1);
      if constexpr (Text<T>) {
        // As anywhere else, an empty string differs from a null if there can be one.
        if (field->empty() && has_part<IsOptional, Item>()) return out(std::optional<T>(*field));
      }
      out(*field);
    });
  }

  const Item& item;
  const OmittedFields& omitted;

 private:
  template <class T>
  using IsOptional = std::bool_constant<Optional<T>>;
};

// Removes the elements that stand for omitted fields.
inline void erase_omitted(std::vector<std::string>& all, const OmittedFields& omitted) {
  for (std::size_t i = omitted.size(); i-- > 0;) {
    if (omitted[i] != 0) all.erase(all.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

}  // namespace mrjoin::detail
