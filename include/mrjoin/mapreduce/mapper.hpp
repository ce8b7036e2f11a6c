#pragma once

#include <concepts>
#include <type_traits>

#include "mrjoin/mapreduce/hooks.hpp"

namespace mrjoin {

// Turns each Record of an input into any number of keys and values. Derive from it, and write
//
//   void map(const Record& record, Context& context);
//   void setup(Context& context);    // optional: before the first record
//   void cleanup(Context& context);  // optional: after the last; it may write
//
// Each worker makes its own copy for each file that it reads from, so a mapper needs no locks.
// A lambda or a function serves too, if it spells out `mrjoin::Context<Key, Value>&`.
template <class Record, class Key, class Value>
struct Mapper {
  using Context = mrjoin::Context<Key, Value>;
};

namespace detail {

// Finds the `Context` type that a mapper of `Item`s takes, or void.
template <class User, class Item>
auto mapper_context() {
  if constexpr (requires { typename User::Context; }) {
    return std::type_identity<typename User::Context>{};
  } else if constexpr (requires { parameters_of(&User::map); }) {
    return parameter<1, 2>(decltype(parameters_of(&User::map)){});
  } else {
    return parameter<1, 2>(call_parameters<User, Item>());
  }
}

template <class User, class Item>
using MapperContext = typename decltype(mapper_context<User, Item>())::type;

template <class User, class Item, class Context>
concept MapsAsMember =
    requires(User& user, const Item& item, Context& context) { user.map(item, context); };

template <class User, class Item, class Context = MapperContext<User, Item>>
concept MapperOf =
    is_instance<Context, mrjoin::Context> &&
    (MapsAsMember<User, Item, Context> || std::invocable<User&, const Item&, Context&>);

// This looks at the member's type, since trying a const call could fail inside a generic lambda.
template <class Member>
inline constexpr bool is_const_member = false;
template <class Result, class Class, class... Parameters>
inline constexpr bool is_const_member<Result (Class::*)(Parameters...) const> = true;

// True if the mapper keeps nothing from one record to the next.
template <class User, class Context>
concept StatelessMapper = !HasSetup<User, Context> && !HasCleanup<User, Context> &&
                          (requires { requires User::is_stateless; } || std::is_empty_v<User> ||
                           std::is_pointer_v<User> || is_const_member<decltype(&User::map)> ||
                           is_const_member<decltype(&User::operator())>);

template <class User, class Item, class Context>
[[gnu::always_inline]] inline void call_map(User& user, const Item& item, Context& context) {
  if constexpr (MapsAsMember<User, Item, Context>) {
    user.map(item, context);
  } else {
    user(item, context);
  }
}

}  // namespace detail
}  // namespace mrjoin
