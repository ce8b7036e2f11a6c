#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "mrjoin/config.hpp"

namespace mrjoin::detail {

// The array of a `LookupTable`'s values, which alone knows their type.
class LookupValues : public Interface {
 public:
  // A stretch of the array, which one worker fills. It owns its values.
  class Part : public Interface {
   public:
    // Returns the new value's address.
    virtual const void* add(std::string_view encoded) = 0;
  };

  // Returns whether the keys are integers that `NumberSlots` can hold.
  virtual bool has_number_keys() const = 0;
  // Returns whether the values point into the bytes that they were made from.
  virtual bool has_views() const = 0;
  virtual std::size_t memory_for(std::string_view encoded) const = 0;
  // Allocates the array, and returns its memory. Call it once, before `part_from`.
  virtual std::span<const char> reserve(std::size_t count) = 0;
  // The part must not outlive the array.
  virtual std::unique_ptr<Part> part_from(std::size_t first) = 0;
};

struct FoundValues {
  const void* first = nullptr;
  std::size_t count = 0;
};

}  // namespace mrjoin::detail
