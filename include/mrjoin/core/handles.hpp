// Stand-ins for std::make_shared, std::make_unique and std::function. Those compile a new family
// of templates for each type that they are used with, which slows a header-only build.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

namespace mrjoin::detail {

[[gnu::noinline]] inline std::shared_ptr<void> own(void* object, void (*destroy)(void*)) {
  return {object, destroy};
}

// Creates a T, and returns it as a shared pointer to its base class.
template <class Base, class T, class... Arguments>
[[gnu::cold]] std::shared_ptr<Base> shared_as(Arguments&&... arguments) {
  T* const object = new T(std::forward<Arguments>(arguments)...);
  return {own(object, [](void* erased) { delete static_cast<T*>(erased); }), object};
}

template <class T, class... Arguments>
std::shared_ptr<T> shared(Arguments&&... arguments) {
  return shared_as<T, std::remove_const_t<T>>(std::forward<Arguments>(arguments)...);
}

template <class Base, class T, class... Arguments>
std::unique_ptr<Base> unique_as(Arguments&&... arguments) {
  Base* const object = new T(std::forward<Arguments>(arguments)...);
  return std::unique_ptr<Base>(object);
}

// A non-owning reference to a callable, which must outlive the reference.
template <class Signature>
class FunctionRef;

template <class Result, class... Parameters>
class FunctionRef<Result(Parameters...)> {
 public:
  template <class Function>
  FunctionRef(const Function& function)  // NOLINT(*-explicit-*)
      : function_(&function), call_([](const void* erased, Parameters... parameters) -> Result {
          return (*static_cast<const Function*>(erased))(parameters...);
        }) {}

  Result operator()(Parameters... parameters) const { return call_(function_, parameters...); }

 private:
  const void* function_;
  Result (*call_)(const void*, Parameters...);
};

}  // namespace mrjoin::detail
