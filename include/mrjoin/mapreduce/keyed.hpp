#pragma once

#include <concepts>
#include <functional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "mrjoin/io/range/range.hpp"
#include "mrjoin/mapreduce/input.hpp"
#include "mrjoin/mapreduce/item_view.hpp"

namespace mrjoin {
namespace detail {

// The key type for a function's result, which owns all its parts.
template <class T>
struct KeyOfType : OwningType<T> {};
template <class T>
using KeyOf = typename KeyOfType<std::decay_t<T>>::type;
template <>
struct KeyOfType<const char*> : std::type_identity<std::string> {};
template <class A, class B>
struct KeyOfType<std::pair<A, B>> : std::type_identity<std::pair<KeyOf<A>, KeyOf<B>>> {};
template <class... Ts>
struct KeyOfType<std::tuple<Ts...>> : std::type_identity<std::tuple<KeyOf<Ts>...>> {};

// Writes each whole item as a `Written`, under the key that a function gives for it.
// `KeyInTuple` wraps that key, so that no encoded key is the start of another.
template <class Carried, class KeyFunction, class Written = Carried, bool KeyInTuple = false>
struct KeyedMapper {
  using Key = KeyOf<std::invoke_result_t<KeyFunction&, const Resolved<Carried>&>>;
  using Context = mrjoin::Context<std::conditional_t<KeyInTuple, std::tuple<Key>, Key>, Written>;

  [[gnu::always_inline]] void map(const Carried& item, Context& context) {
    // Some templates, such as std::mem_fn, take only the item itself and no view.
    constexpr bool takes_view = std::invocable<KeyFunction&, decltype(show_to<KeyFunction>(item))>;
    const auto& shown = show_to<std::conditional_t<takes_view, KeyFunction, void>>(item);
    const auto& key = std::invoke(key_of, shown);
    using Result = std::remove_cvref_t<decltype(key)>;
    if constexpr (is_instance<Result, OptionalView> || is_instance<Result, CompositeView>) {
      write(static_cast<const Key&>(key), item, context);
    } else if constexpr (std::is_bounded_array_v<Result>) {
      // The array may be full, with no zero at its end.
      const std::string_view text(key, std::size(key));
      write(text.substr(0, text.find('\0')), item, context);
    } else {
      write(key, item, context);
    }
  }

  [[gnu::always_inline]] static void write(const auto& key, const Carried& item, Context& context) {
    if constexpr (is_instance<Written, WholeElement>) {
      context.write(key, Written{item});
    } else if constexpr (KeyInTuple) {
      context.write(std::tie(key), convert<Written>(item));
    } else {
      context.write(key, convert<Written>(item));
    }
  }

  template <class Other>
  KeyedMapper<Carried, KeyFunction, Other> writing() const {
    return {key_of};
  }

  KeyFunction key_of;
};

// Wraps a format so that it gives its carried items, with addresses in place of a container's
// elements.
template <class Format>
struct CarriedItems {
  using Item = typename Format::Carried;
  using ItemLoop = std::conditional_t<is_instance<Format, Range>, typename Format::CarriedLoop,
                                      PrefetchLoop<typename Format::CarriedLoop, Item>>;

  friend PlanPtr plan_of(const CarriedItems& items) { return node_of(items.format); }

  Format format;
};

template <class Format>
auto carried_items(Format format) {
  if constexpr (requires { typename Format::Carried; }) {
    return CarriedItems<Format>{std::move(format)};
  } else {
    return format;
  }
}

template <class T>
concept IsFormat =
    InputFormat<std::remove_cvref_t<T>> || requires { typename std::remove_cvref_t<T>::ItemLoop; };

template <class Source>
struct FormatOfType : std::type_identity<Range<std::remove_cvref_t<Source>>> {};
template <IsFormat Source>
struct FormatOfType<Source> : std::remove_cvref<Source> {};

// True for a file's rows, lines or views, which are only of use once a mapper has taken them apart.
template <class Format>
concept NeedsMapper = !requires {
  typename Format::Carried;
} && (!std::is_copy_constructible_v<typename Format::Item> || holds_view<typename Format::Item>());

}  // namespace detail

// Returns an `Input` whose value is the whole item. `source` is a range (kept as `in_memory` keeps
// it), a format, a join or a job. `key` is a pointer to a member, or a function of the item.
//
// The elements of a container need no `fields()`, and are copied only into the result. To that end,
// a function with an `auto` parameter gets a join's item as a view with the same members.
template <class Source, class KeyFunction>
auto keyed(Source&& source, KeyFunction key) {
  using namespace detail;
  constexpr bool is_source = IsFormat<Source> || ReadableRange<Source>;
  static_assert(is_source,
                "mrjoin: keyed cannot read this: give it a format, a join, a job, or a range whose "
                "iterator has a value_type; the range must not be const if reading changes it");
  if constexpr (is_source) {
    using Format = typename FormatOfType<Source>::type;
    using Item = typename Format::Item;
    static_assert(
        !NeedsMapper<Format>,
        "mrjoin: this format's items are views into a file: write a mapper that picks the "
        "key and the value, and use Input(format, mapper)");
    constexpr bool gives_key = std::invocable<KeyFunction&, const Item&>;
    static_assert(NeedsMapper<Format> || gives_key,
                  "mrjoin: the key must be a pointer to a member of the item, or a function that "
                  "takes a const item");
    constexpr bool is_copyable = NeedsMapper<Format> || std::is_copy_constructible_v<Item>;
    static_assert(is_copyable,
                  "mrjoin: a result has copies of the elements, and these cannot be copied: key a "
                  "view of pointers to them");
    if constexpr (!NeedsMapper<Format> && gives_key && is_copyable) {
      using Items = decltype(carried_items(std::declval<Format>()));
      using Mapper = KeyedMapper<typename Items::Item, KeyFunction>;
      static_assert(
          !lacks_codec<typename Mapper::Key>(),
          "mrjoin: this key has no Codec: give it `auto fields() { return std::tie(a, b); "
          "}`, or use a std::tuple");
      static_assert(!lacks_codec<typename Items::Item>(),
                    "mrjoin: these elements are in no container, so they need a Codec: give them "
                    "`auto fields() { return std::tie(a, b); }`");
      if constexpr (lacks_codec<typename Mapper::Key>() || lacks_codec<typename Items::Item>()) {
        return;
      } else if constexpr (IsFormat<Source>) {
        return Input(carried_items<Format>(std::forward<Source>(source)), Mapper{std::move(key)});
      } else {
        return Input(carried_items(in_memory(std::forward<Source>(source))),
                     Mapper{std::move(key)});
      }
    }
  }
}

}  // namespace mrjoin
