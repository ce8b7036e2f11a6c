// These take all values of one key after another, for the folds that need them all. Each keeps to
// its memory, and spills the rest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/task.hpp"

namespace mrjoin::detail {

class MedianFinder : public Interface {
 public:
  // Takes numbers of eight bytes each, big-endian.
  virtual void add(std::string_view numbers) = 0;
  // Returns the two numbers in the middle, which are the same one if the count is odd, and forgets
  // all. There must be at least one.
  virtual std::pair<std::uint64_t, std::uint64_t> finish() = 0;
};

class DistinctCounter : public Interface {
 public:
  // Takes values that are each encoded as a string.
  virtual void add(std::string_view values) = 0;
  // Returns how many differ, and forgets all.
  virtual std::uint64_t finish() = 0;
};

MRJOIN_ON_DEMAND std::shared_ptr<MedianFinder> median_finder(Task& task, std::size_t memory);
MRJOIN_ON_DEMAND std::shared_ptr<DistinctCounter> distinct_counter(Task& task, std::size_t memory);

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/operators/fold/gatherers-inl.hpp"
#endif
