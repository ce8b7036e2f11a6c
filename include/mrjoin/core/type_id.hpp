// Tells types apart without RTTI.
#pragma once

#include <string_view>

#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

struct TypeTag {
  const char* signature;  // the name of `signature_with<T>`, which spells the type
};

template <class T>
constexpr const char* signature_with() {
  return MRJOIN_FUNCTION_NAME;
}

template <class T>
inline constexpr TypeTag type_tag{signature_with<T>()};

// Returns the type's name, as the compiler spells it.
inline std::string_view name_of(const TypeTag& type) {
  std::string_view name = type.signature;
  name.remove_prefix(name.find("T = ") + 4);
  return name.substr(0, name.size() - 1);
}

// Each shared library may have its own copy of a tag, so names count as well as addresses. Types in
// unnamed namespaces can differ though their names are equal.
inline bool is_same_type(const TypeTag& a, const TypeTag& b) {
  return &a == &b ||
         (name_of(a) == name_of(b) && name_of(a).find("anonymous") == std::string_view::npos);
}

}  // namespace mrjoin::detail
