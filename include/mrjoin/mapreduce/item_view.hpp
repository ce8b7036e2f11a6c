// Shows a carried item to a function of the user's, without a copy of the elements in it.
#pragma once

#include <memory>
#include <optional>
#include <tuple>
#include <utility>

#include "mrjoin/core/by_address.hpp"

namespace mrjoin::detail {

template <class Carried>
class OptionalView;
template <class Carried>
struct CompositeView;

// Something that reads as the resolved item does, and converts to it.
template <class Carried>
[[gnu::always_inline]] inline decltype(auto) view_of(const Carried& item) {
  if constexpr (!has_addresses<Carried> || is_instance<Carried, Address>) {
    return convert<Resolved<Carried>>(item);
  } else if constexpr (Optional<Carried>) {
    return OptionalView<typename Carried::value_type>(item);
  } else {
    return std::apply(
        [](const auto&... part) { return CompositeView<Carried>{{view_of(part)...}}; },
        parts_of(item));
  }
}

template <class Carried>
struct ViewType {
  using type = decltype(view_of(std::declval<const Carried&>()));
};

template <class Carried>
struct CompositeView : ChangedParts<ViewType, Carried>::type {
  operator Resolved<Carried>() const {  // NOLINT(*-explicit-*)
    return std::apply([](const auto&... part) { return Resolved<Carried>{part...}; },
                      parts_of<const typename ChangedParts<ViewType, Carried>::type>(*this));
  }
};

template <class Carried>
class OptionalView {
  using View = typename ViewType<Carried>::type;

 public:
  using value_type = Resolved<Carried>;

  explicit OptionalView(const std::optional<Carried>& side) : side_(side) {}

  bool has_value() const { return side_.has_value(); }
  explicit operator bool() const { return has_value(); }
  bool operator==(std::nullopt_t /*none*/) const { return !has_value(); }

  View operator*() const { return view_of(*side_); }
  View value() const { return view_of(side_.value()); }
  auto operator->() const { return Arrow{**this}; }

  template <class Other>
  value_type value_or(Other&& other) const {
    return has_value() ? value_type(**this) : value_type(std::forward<Other>(other));
  }
  operator std::optional<value_type>() const {  // NOLINT(*-explicit-*)
    return convert<std::optional<value_type>>(side_);
  }

 private:
  struct Arrow {
    View view;
    const auto* operator->() const { return std::addressof(view); }
  };

  const std::optional<Carried>& side_;
};

// A function whose parameters are `auto` gets a view, and any other the type that it names.
template <class Function, class Carried>
[[gnu::always_inline]] inline decltype(auto) show_to(const Carried& item) {
  if constexpr (std::is_class_v<Function> && !requires { &Function::operator(); }) {
    return view_of(item);
  } else {
    return convert<Resolved<Carried>>(item);
  }
}

}  // namespace mrjoin::detail
