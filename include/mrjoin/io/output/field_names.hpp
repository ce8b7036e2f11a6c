// The names of an item's fields, which become an output's columns.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/codec/by_address.hpp"
#include "mrjoin/io/delimited/fields.hpp"
#include "mrjoin/io/values/text_form.hpp"

namespace mrjoin::detail {

// Returns the last word of a member's `spelling_of`.
MRJOIN_ON_DEMAND std::string_view member_name(std::string_view spelling);

// Returns the name of the member that `field` is, or an empty string if reflection cannot tell.
template <class T, class Field>
std::string_view name_of_member([[maybe_unused]] T& object, [[maybe_unused]] const Field& field) {
  std::string_view name;
  if constexpr (PlainStruct<T>) {
    const auto members = members_of(object);
    using Members = decltype(members_of(object));
    for_each_index<std::tuple_size_v<Members>>([&](auto i) {
      if constexpr (std::same_as<Element<i, Members>, Field>) {
        if (std::addressof(std::get<i>(members)) != std::addressof(field)) return;
        name = member_name(member_spellings<T>()[i]);
      }
    });
  }
  return name;
}

// Returns the name of the member that a function reads, if it is a pointer to one.
template <class Function>
std::string_view name_read_by(const Function& /*function*/) {
  return {};
}
template <class Member, PlainStruct T>
  requires std::is_object_v<Member>
std::string_view name_read_by(Member T::* member) {
  T object{};
  return name_of_member(object, object.*member);
}

// Returns a name for each of `fields_of` a T. One that is not known is empty.
template <Struct T>
auto member_names() {
  std::array<std::string_view, std::tuple_size_v<FieldsOf<T>>> names{};
  if constexpr (!ListsFields<T>) {
    constexpr auto spellings = member_spellings<T>();
    for (std::size_t i = 0; i != names.size(); ++i) names[i] = member_name(spellings[i]);
  } else if constexpr (PlainStruct<T>) {
    T object{};
    const auto fields = fields_of(object);
    for_each_index<names.size()>(
        [&](auto i) { names[i] = name_of_member(object, std::get<i>(fields)); });
  }
  return names;
}

// The names that a step has for its items' fields, or null if they have their own.
using StepNames = std::shared_ptr<const std::vector<std::string>>;

// Collects a name for each field of one value after another.
class FieldNames {
 public:
  // Adds the fields of a T that is a member, and puts its name before theirs.
  template <class T>
  void add_member(std::string_view name) {
    const std::size_t first = names_.size();
    add<T>();
    label(first, name, true);
  }

  // Adds the fields of a T. Those that have no name get `fallback`.
  template <class T>
  void add_part(std::string_view fallback) {
    const std::size_t first = names_.size();
    add<T>();
    label(first, fallback, false);
  }

  // Returns the names, of which a repeat gets "_right". Returns none if the number of fields
  // varies.
  MRJOIN_ON_DEMAND std::vector<std::string> take();

 private:
  template <class T>
  void add() {
    // NOLINTNEXTLINE(*-branch-clone): a text may also be a collection or a struct
    if constexpr (HasTextForm<T> || std::convertible_to<const T&, std::string_view>) {
      add_unnamed(1);
    } else if constexpr (fields_count<T> > 0) {
      add_unnamed(fields_count<T>);
    } else if constexpr (Optional<T>) {
      add<typename T::value_type>();
    } else if constexpr (TupleLike<T>) {
      for_each_index<std::tuple_size_v<T>>([&](auto i) { add<Element<i, T>>(); });
    } else if constexpr (is_composite<T>) {
      add_part<decltype(T::key)>("key");
      add_part<decltype(T::left)>("left");
      add_part<decltype(T::right)>("right");
    } else if constexpr (Collection<T> || (!Struct<T> && requires { &T::index; })) {  // or a Tagged
      does_width_vary_ = true;
    } else if constexpr (Struct<T>) {
      constexpr std::size_t count = std::tuple_size_v<FieldsOf<T>>;
      [[maybe_unused]] const auto members = member_names<T>();
      for_each_index<count>([&](auto i) { add_member<Element<i, FieldsOf<T>>>(members[i]); });
    } else {
      add_unnamed(1);
    }
  }

  MRJOIN_ON_DEMAND void add_unnamed(std::size_t count);
  // Names the fields from `first` on that have no name yet, with numbers if they are several.
  MRJOIN_ON_DEMAND void label(std::size_t first, std::string_view name, bool is_prefix);

  std::vector<std::string> names_;
  bool does_width_vary_ = false;
};

template <class Item>
std::vector<std::string> field_names() {
  FieldNames names;
  if constexpr (is_instance<Item, std::pair>) {
    names.add_part<std::remove_const_t<typename Item::first_type>>("key");
    names.add_part<typename Item::second_type>("value");
  } else {
    names.add_part<Item>("value");
  }
  return names.take();
}

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/io/output/field_names-inl.hpp"
#endif
