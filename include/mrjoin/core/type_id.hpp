// Tells types apart without RTTI.
#pragma once

#include <string_view>

namespace mrjoin::detail {

struct TypeTag {
  const char* signature;  // the name of `signature_with<T>`, which spells the type
};

template <class T>
constexpr const char* signature_with() {
  return __PRETTY_FUNCTION__;
}

template <class T>
inline constexpr TypeTag type_tag{signature_with<T>()};

// Each shared library may have its own copy of a tag, so names count as well as addresses. Types in
// unnamed namespaces can differ though their names are equal.
inline bool is_same_type(const TypeTag& a, const TypeTag& b) {
  const auto name_of = [](std::string_view signature) {
    return signature.substr(signature.find("T = "));
  };
  return &a == &b || (name_of(a.signature) == name_of(b.signature) &&
                      name_of(a.signature).find("anonymous") == std::string_view::npos);
}

}  // namespace mrjoin::detail
