// The indexes that a `LookupTable` builds when they are first needed.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/options.hpp"
#include "mrjoin/join/lookup/lookup_index.hpp"
#include "mrjoin/join/prepared/image.hpp"

namespace mrjoin::detail {

// Returns an index by position, or without a layout one by key. Its values are the table's
// addresses.
MRJOIN_ON_DEMAND std::unique_ptr<prepared::Image> image_of(const LookupIndex<>& table,
                                                           const InexactRule& rule,
                                                           const Options& options);

// Any threads may use it at once.
template <OnDemand...>
class OrderedIndexes {
 public:
  // The table must outlive this object.
  OrderedIndexes(const LookupIndex<>& table, const Options& options)
      : table_(table),
        options_{
            .memory = options.memory, .threads = options.threads, .temp_dir = options.temp_dir} {}

  [[gnu::always_inline]] const prepared::Image& for_rule(const InexactRule& rule) const {
    Lazy& index = rule.has_positions() ? by_position_ : by_key_;
    if (!index.is_built.load(std::memory_order_acquire)) build(index, rule);
    return *index.image;
  }

 private:
  struct Lazy {
    std::mutex mutex;
    std::atomic<bool> is_built = false;
    std::unique_ptr<prepared::Image> image;
  };

  [[gnu::cold, gnu::noinline]] void build(Lazy& index, const InexactRule& rule) const {
    const std::lock_guard lock(index.mutex);
    if (!index.image) index.image = image_of(table_, rule, options_);
    index.is_built = true;
  }

  const LookupIndex<>& table_;
  Options options_;
  mutable Lazy by_key_;
  mutable Lazy by_position_;
};

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/join/lookup/ordered_index-inl.hpp"
#endif
