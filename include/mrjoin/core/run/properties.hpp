// What the plan knows of a source before it is read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

namespace mrjoin {

// The size of an input that cannot be measured before it is read, such as a pipe.
inline constexpr std::uint64_t unknown_size = std::numeric_limits<std::uint64_t>::max();

struct Record;
template <class Item>
class BasicSource;

namespace detail {

// Returns the sum of two sizes, which saturates at `unknown_size`.
inline std::uint64_t add_sizes(std::uint64_t a, std::uint64_t b) {
  return a > unknown_size - b ? unknown_size : a + b;
}

// Where a source's items come from. A runner whose tasks share no memory uses it to assign the
// tasks, and to bring them their data. A source without one can be read only locally.
struct Lineage {
  std::vector<std::size_t> inputs{};  // the numbers of the inputs whose splits the tasks divide
  std::vector<const BasicSource<Record>*> partitioned{};  // datasets whose partitions they divide
  std::vector<const BasicSource<Record>*> broadcast{};    // datasets that each task needs whole
  std::vector<std::string_view> steps{};  // the names of a pass's steps, for the report
};

}  // namespace detail

// What a source promises about its items. Each member's default is the safe value.
struct Properties {
  // Returns the properties that still hold after each record has been replaced by any others.
  [[gnu::cold, gnu::noinline]] Properties after_mapping() const {
    return {.size = size, .ordered = ordered, .useful_workers = useful_workers, .lineage = lineage};
  }

  // An estimate of the size in bytes. A wrong one may cost time, and nothing else.
  std::uint64_t size = unknown_size;
  // The order of the splits means something, which an output should keep.
  bool ordered = false;
  // The items are in the order of the input rows that they come from. For a join, that is the order
  // of the left rows, and then of the right ones.
  bool in_input_order = false;
  // The keys ascend within each split. If the source is also `ordered`, they ascend throughout.
  bool sorted = false;
  // No key that is not null occurs twice.
  bool unique_keys = false;
  // If it is not 0, the source is an unsorted `Dataset` of that many partitions, chosen by the
  // key's hash.
  std::size_t hash_partitions = 0;
  // The source can be read any number of times.
  bool is_repeatable = false;
  // The source has a hash table already, as a `LookupTable` does.
  bool has_index = false;
  // The planner may read the first splits, and a later pass continues after them.
  bool supports_sampling = false;
  // The number of workers that can read the source at once. 0 means one for each split.
  std::size_t useful_workers = 0;

  detail::Lineage lineage{};
  // The source that `hash_partitions` and `has_index` describe. In a copy on another source they do
  // not count.
  const void* holder = nullptr;
};

}  // namespace mrjoin
