#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "mrjoin/platform/system.hpp"

namespace mrjoin {
namespace detail {

// A std::filesystem::path is known by its members, since its header adds a second to a build.
template <class T>
concept StandardPath = requires(const std::remove_reference_t<T>& path) {
  path.u8string();
  path.parent_path();
};

template <class T>
concept PathLike = StandardPath<T> || std::convertible_to<T, std::string> ||
                   std::convertible_to<T, std::string_view>;

}  // namespace detail

// A path in UTF-8, with a forward slash between its names on every system. It is made implicitly
// from a string or a std::filesystem::path.
class Path : public std::string {
 public:
  Path() = default;

  template <detail::PathLike From>
    requires(!std::same_as<std::remove_cvref_t<From>, Path>)
  // NOLINTNEXTLINE(*-explicit-*, *-forwarding-reference-overload)
  Path(From&& path) : std::string(text_of(std::forward<From>(path))) {
    detail::platform::use_forward_slashes(*this);
  }

 private:
  template <class From>
  static std::string text_of(From&& path) {
    if constexpr (detail::StandardPath<From>) {
      const auto text = path.u8string();
      return {text.begin(), text.end()};
    } else if constexpr (std::convertible_to<From, std::string>) {
      return std::forward<From>(path);
    } else {
      return std::string(path);
    }
  }
};

}  // namespace mrjoin
