#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <tuple>
#include <type_traits>

#include "mrjoin/mapreduce/hooks.hpp"
#include "mrjoin/mapreduce/values.hpp"

namespace mrjoin {

// Turns a key and all its values into any number of keys and values. Derive from it, and write
//
//   void reduce(const Key& key, Values& values, Context& context);
//
// and, if you need them, `setup` and `cleanup` as for a mapper. Each partition gets its own copy,
// which meets the keys in ascending order. A lambda or a function serves too, if it spells out all
// three types.
template <class Key, class Value, class KeyOut, class ValueOut>
struct Reducer {
  using KeyIn = Key;
  using Values = mrjoin::Values<Value>;
  using Context = mrjoin::Context<KeyOut, ValueOut>;
};

namespace detail {

template <class User>
auto reducer_parameters() {
  if constexpr (requires { typename User::KeyIn; }) {
    return static_cast<
        std::tuple<typename User::KeyIn, typename User::Values, typename User::Context>*>(nullptr);
  } else if constexpr (requires { parameters_of(&User::reduce); }) {
    return decltype(parameters_of(&User::reduce)){};
  } else {
    return call_parameters<User, Nothing>();
  }
}

template <class User, std::size_t Index>
using ReducerParameter = typename decltype(parameter<Index, 3>(reducer_parameters<User>()))::type;

template <class User, class Key, class Values, class Context>
concept Reduces = requires(User& user, const Key& key, Values& values, Context& context) {
  user.reduce(key, values, context);
};

template <class User>
struct ReducerTraits {
  using Key = ReducerParameter<User, 0>;
  using Values = ReducerParameter<User, 1>;
  using Context = ReducerParameter<User, 2>;

  template <class Self>
  static constexpr bool callable = Reduces<Self, Key, Values, Context> ||
                                   requires(Self& user, const Key& key, Values& values,
                                            Context& context) { user(key, values, context); };

  static_assert(is_instance<Values, mrjoin::Values> && is_instance<Context, mrjoin::Context> &&
                    callable<User>,
                "mrjoin: this is no reducer: write a public `void reduce(const Key& key, Values& "
                "values, Context& context)`");
  static_assert(std::copy_constructible<User>,
                "mrjoin: each task copies the reducer: hold what cannot be copied in a "
                "std::shared_ptr, or make it in setup()");

  using Value = typename Values::Iterator::value_type;

  // True if the reducer keeps nothing between keys, so that several copies may divide them.
  static constexpr bool stateless = (std::is_empty_v<User> || callable<const User>) &&
                                    !HasSetup<User, Context> && !HasCleanup<User, Context>;

  static void call(User& user, const Key& key, Values& values, Context& context) {
    if constexpr (Reduces<User, Key, Values, Context>) {
      user.reduce(key, values, context);
    } else {
      user(key, values, context);
    }
  }
};

// True if records written as a `Written` can be read as a `Read`.
template <class Written, class Read>
concept SameValue = std::same_as<Owning<Written>, Owning<Read>>;
template <class Written, class Read>
concept SameKey = SameValue<Written, Read> || SameValue<std::optional<Written>, Read>;

}  // namespace detail
}  // namespace mrjoin
