// Shows a carried item to a function of the user's, without a copy of the elements in it.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "mrjoin/core/codec/by_address.hpp"

namespace mrjoin::detail {

template <class Carried>
class OptionalView;
template <class Carried>
class CompositeView;

// Returns an object that reads as the resolved item does, and converts to it.
template <class Carried>
[[gnu::always_inline]] inline decltype(auto) view_of(const Carried& item) {
  if constexpr (!has_addresses<Carried> || is_instance<Carried, Address>) {
    return convert<Resolved<Carried>>(item);
  } else if constexpr (Optional<Carried>) {
    return OptionalView<typename Carried::value_type>(item);
  } else {
    return CompositeView<Carried>(item);
  }
}

template <class Carried>
struct ViewType {
  using type = decltype(view_of(std::declval<const Carried&>()));
};

// Converts a view to its item. It keeps the copy, so that references into the copy last as long as
// the view.
template <class Carried>
class ConvertsToItem {
 public:
  explicit ConvertsToItem(const Carried& carried) : carried_(carried) {}

  operator const Resolved<Carried>&() const {  // NOLINT(*-explicit-*)
    return copy_ ? *copy_ : copy_.emplace(convert<Resolved<Carried>>(carried_));
  }

 private:
  const Carried& carried_;
  mutable std::optional<Resolved<Carried>> copy_;
};

template <class Carried>
class CompositeView : public ChangedParts<ViewType, Carried>::type, public ConvertsToItem<Carried> {
  using Members = typename ChangedParts<ViewType, Carried>::type;

 public:
  explicit CompositeView(const Carried& item)
      : Members(std::apply([](const auto&... part) { return Members{view_of(part)...}; },
                           parts_of(item))),
        ConvertsToItem<Carried>(item) {}

  // This supports structured bindings.
  template <std::size_t Index>
  const auto& get() const {
    return std::get<Index>(parts_of<const Members>(*this));
  }
};

template <class Carried>
class OptionalView : public ConvertsToItem<std::optional<Carried>> {
 public:
  using value_type = Resolved<Carried>;

  explicit OptionalView(const std::optional<Carried>& side)
      : ConvertsToItem<std::optional<Carried>>(side) {
    if (side) present_.emplace(Present{view_of(*side)});
  }

  bool has_value() const { return present_.has_value(); }
  explicit operator bool() const { return has_value(); }
  bool operator==(std::nullopt_t /*none*/) const { return !has_value(); }

  const auto& operator*() const { return present_->view; }
  const auto* operator->() const { return std::addressof(present_->view); }
  const auto& value() const { return present_.value().view; }

  template <class Other>
  value_type value_or(Other&& other) const {
    if (!has_value()) return static_cast<value_type>(std::forward<Other>(other));
    return static_cast<const value_type&>(**this);
  }

 private:
  struct Present {
    typename ViewType<Carried>::type view;
  };

  std::optional<Present> present_;
};

// Returns the argument for a user's function. One that names its parameter's type gets the resolved
// item, and a generic one gets a view.
template <class Function, class Carried>
[[gnu::always_inline]] inline decltype(auto) show_to(const Carried& item) {
  if constexpr (std::is_class_v<Function> && !requires { &Function::operator(); }) {
    return view_of(item);
  } else {
    return convert<Resolved<Carried>>(item);
  }
}

// The type that holds a function's result, and owns all its parts.
template <class T>
struct OwnedType : OwningType<T> {};
template <class T>
using Owned = typename OwnedType<std::decay_t<T>>::type;
template <>
struct OwnedType<const char*> : std::type_identity<std::string> {};
template <class A, class B>
struct OwnedType<std::pair<A, B>> : std::type_identity<std::pair<Owned<A>, Owned<B>>> {};
template <class... Ts>
struct OwnedType<std::tuple<Ts...>> : std::type_identity<std::tuple<Owned<Ts>...>> {};

template <class Function, class Carried>
concept FunctionOf = std::invocable<Function&, const Resolved<Carried>&>;

template <class Function, class Carried>
using ResultOf = Owned<std::invoke_result_t<Function&, const Resolved<Carried>&>>;

// Calls `use` with what the user's function gives for an item. That may be a view or a reference,
// which lasts for the call.
template <class Function, class Carried, class Use>
[[gnu::always_inline]] inline decltype(auto) with_result(Function& function, const Carried& item,
                                                         Use&& use) {
  // Some templates, such as std::mem_fn, take only the item itself and no view.
  constexpr bool takes_view = std::invocable<Function&, decltype(show_to<Function>(item))>;
  const auto& shown = show_to<std::conditional_t<takes_view, Function, void>>(item);
  const auto& result = std::invoke(function, shown);
  using Result = std::remove_cvref_t<decltype(result)>;
  if constexpr (is_instance<Result, OptionalView> || is_instance<Result, CompositeView>) {
    return use(static_cast<const ResultOf<Function, Carried>&>(result));
  } else if constexpr (std::is_bounded_array_v<Result>) {
    // The array may be full, with no zero at its end.
    const std::string_view text(result, std::size(result));
    return use(text.substr(0, text.find('\0')));
  } else {
    return use(result);
  }
}

}  // namespace mrjoin::detail

template <class Carried>
struct std::tuple_size<mrjoin::detail::CompositeView<Carried>>
    : std::tuple_size<decltype(mrjoin::detail::parts_of(std::declval<Carried&>()))> {};

template <std::size_t Index, class Carried>
struct std::tuple_element<Index, mrjoin::detail::CompositeView<Carried>>
    : std::remove_reference<
          decltype(std::declval<mrjoin::detail::CompositeView<Carried>>().template get<Index>())> {
};
