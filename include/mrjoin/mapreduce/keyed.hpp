#pragma once

#include <concepts>
#include <tuple>
#include <type_traits>
#include <utility>

#include "mrjoin/mapreduce/in_memory.hpp"
#include "mrjoin/mapreduce/input.hpp"
#include "mrjoin/mapreduce/item_view.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin {
namespace detail {

// Writes each whole item as a `Written`, under the key that a function gives for it.
// `KeyInTuple` wraps that key, so that no encoded key is the start of another.
template <class Carried, class KeyFunction, class Written = Carried, bool KeyInTuple = false>
struct KeyedMapper {
  static constexpr bool takes_addresses = true;
  static constexpr bool is_stateless =
      std::is_member_pointer_v<KeyFunction> || std::is_empty_v<KeyFunction>;
  using Key = ResultOf<KeyFunction, Carried>;
  using Context = mrjoin::Context<std::conditional_t<KeyInTuple, std::tuple<Key>, Key>, Written>;

  [[gnu::always_inline]] void map(const Carried& item, Context& context) {
    RecordWriter& writer = writer_of(context);
    with_result(key_of, item, [&](const auto& key) MRJOIN_INLINED {
      if constexpr (KeyInTuple) {
        write_record<std::tuple<Key>, Written>(writer, std::tie(key), item, Nullness::value);
      } else if constexpr (is_instance<Written, WholeElement>) {
        write_record<Key, Written>(writer, key, Written{item}, Nullness::value);
      } else {
        write_record<Key, Written>(writer, key, convert<Written>(item),
                                   nullness_of<true>(key, writer));
      }
    });
  }

  template <class Other>
  KeyedMapper<Carried, KeyFunction, Other> writing() const {
    return {key_of};
  }

  KeyFunction key_of;
};

template <class Side>
inline constexpr bool is_keyed = false;
template <class Format, class Carried, class KeyFunction>
inline constexpr bool is_keyed<Input<Format, KeyedMapper<Carried, KeyFunction>>> = true;

template <class T>
concept IsFormat = InputFormat<std::remove_cvref_t<T>> || IsStep<std::remove_cvref_t<T>>;

template <class Source>
struct FormatOfType : std::type_identity<FusedStep<RangePlan<std::remove_cvref_t<Source>>>> {};
template <IsFormat Source>
struct FormatOfType<Source> : std::remove_cvref<Source> {};

// True for a file's rows, lines or views, which are only of use once a mapper has taken them apart.
template <class Format>
concept NeedsMapper = !IsStep<Format> && (!std::is_copy_constructible_v<typename Format::Item> ||
                                          holds_view<typename Format::Item>());

}  // namespace detail

// Returns an `Input` whose value is the whole item. `source` is a range (kept as `in_memory` keeps
// it), a format or a step. `key` is a pointer to a member, or a function of the item.
//
// The elements of a container need no Codec, and are copied only into the result. To that end,
// a function with an `auto` parameter gets a join's item as a view with the same members.
template <class Source, class KeyFunction>
auto keyed(Source&& source, KeyFunction key) {
  using namespace detail;
  constexpr bool is_source = IsFormat<Source> || ReadableRange<Source>;
  static_assert(is_source,
                "mrjoin: keyed cannot read this: give it a format, a step, or a range whose "
                "iterator has a value_type; the range must not be const if reading changes it");
  if constexpr (is_source) {
    using Format = typename FormatOfType<Source>::type;
    using Item = typename Format::Item;
    static_assert(!NeedsMapper<Format>,
                  "mrjoin: this format's items are views into a file: write a mapper and use "
                  "Input(format, mapper), or read structs with read_as<T>(format)");
    constexpr bool gives_key = std::invocable<KeyFunction&, const Item&>;
    static_assert(NeedsMapper<Format> || gives_key,
                  "mrjoin: the key must be a pointer to a member of the item, or a function that "
                  "takes a const item");
    constexpr bool is_copyable = NeedsMapper<Format> || std::is_copy_constructible_v<Item>;
    static_assert(is_copyable,
                  "mrjoin: a result has copies of the elements, and these cannot be copied: key a "
                  "view of pointers to them");
    if constexpr (!NeedsMapper<Format> && gives_key && is_copyable) {
      using Carried = CarriedItem<Format>;
      using Mapper = KeyedMapper<Carried, KeyFunction>;
      static_assert(!lacks_codec<typename Mapper::Key>(),
                    "mrjoin: this key has no Codec, as it is no plain struct: give it `auto "
                    "fields() { return std::tie(a, b); "
                    "}`, or use a std::tuple");
      static_assert(!lacks_codec<Carried>(),
                    "mrjoin: these items are in no container, so they need a Codec: make them "
                    "plain structs, or give them "
                    "`auto fields() { return std::tie(a, b); }`");
      if constexpr (lacks_codec<typename Mapper::Key>() || lacks_codec<Carried>()) {
        return;
      } else if constexpr (IsFormat<Source>) {
        return Input(std::forward<Source>(source), Mapper{std::move(key)});
      } else {
        return Input(in_memory(std::forward<Source>(source)), Mapper{std::move(key)});
      }
    }
  }
}

}  // namespace mrjoin
