#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "mrjoin/config.hpp"

namespace mrjoin::detail {

// The array of a `LookupTable`'s values, which alone knows their type.
class LookupValues : public Interface {
 public:
  // Whether they point into the bytes that they were made from.
  virtual bool has_views() const = 0;
  virtual std::size_t memory_for(std::string_view encoded) const = 0;
  // Once, before any `add`. Returns the array's memory.
  virtual std::span<const char> reserve(std::size_t count) = 0;
  // Returns the new value's address.
  virtual const void* add(std::string_view encoded) = 0;
};

struct FoundValues {
  const void* first = nullptr;
  std::size_t count = 0;
};

}  // namespace mrjoin::detail
