// Finds and calls the functions of a user's mapper or reducer.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "mrjoin/mapreduce/context.hpp"

namespace mrjoin::detail {

// The return type lists the parameter types of a function or a member function, without references.
// These are never defined.
template <class Result, class... Parameters>
std::tuple<std::remove_cvref_t<Parameters>...>* parameters_of(Result (*)(Parameters...));
template <class Result, class Class, class... Parameters>
std::tuple<std::remove_cvref_t<Parameters>...>* parameters_of(Result (Class::*)(Parameters...));
template <class Result, class Class, class... Parameters>
std::tuple<std::remove_cvref_t<Parameters>...>* parameters_of(Result (Class::*)(Parameters...)
                                                                  const);

// Lists the parameter types of a function or a lambda. Its one `auto` parameter, if any, is taken
// to be a `First`.
template <class Callable, class First>
auto call_parameters() {
  if constexpr (requires(Callable function) { parameters_of(function); }) {
    return decltype(parameters_of(std::declval<Callable>())){};
  } else if constexpr (requires { parameters_of(&Callable::operator()); }) {
    return decltype(parameters_of(&Callable::operator())){};
  } else if constexpr (requires { parameters_of(&Callable::template operator()<First>); }) {
    return decltype(parameters_of(&Callable::template operator()<First>)) {};
  } else {
    return static_cast<std::tuple<>*>(nullptr);
  }
}

// Gives the type of parameter `Index` if there are `Count` parameters, and otherwise void.
template <std::size_t Index, std::size_t Count, class Parameters>
auto parameter(Parameters* /*types*/) {
  if constexpr (std::tuple_size_v<Parameters> == Count) {
    return std::type_identity<std::tuple_element_t<Index, Parameters>>{};
  } else {
    return std::type_identity<void>{};
  }
}

// A name that both bases have is ambiguous, whatever its signature or access in the user's class.
// So a hook with a slip in it is an error, where a test for a call would pass it over in silence.
struct HookNames {
  int setup;
  int cleanup;
};
template <class User>
struct WithHookNames : User, HookNames {};

template <class User>
concept Extensible = std::is_class_v<User> && !std::is_final_v<User>;

template <class User, class Context>
concept HasSetup = (Extensible<User> && !requires { &WithHookNames<User>::setup; }) || requires {
  &User::setup;
} || requires(User& user, Context& context) { user.setup(context); };
template <class User, class Context>
concept HasCleanup = (Extensible<User> && !requires { &WithHookNames<User>::cleanup; }) ||
                     requires { &User::cleanup; } ||
                     requires(User& user, Context& context) { user.cleanup(context); };

template <class User, class Context>
void call_setup(User& user, Context& context) {
  if constexpr (requires { user.setup(context); }) {
    user.setup(context);
  } else {
    static_assert(!HasSetup<User, Context>,
                  "mrjoin: setup cannot be called: write a public `void setup(Context& context)`");
  }
}

template <class User, class Context>
void call_cleanup(User& user, Context& context) {
  if constexpr (requires { user.cleanup(context); }) {
    user.cleanup(context);
  } else {
    static_assert(
        !HasCleanup<User, Context>,
        "mrjoin: cleanup cannot be called: write a public `void cleanup(Context& context)`");
  }
}

}  // namespace mrjoin::detail
