// The loop over the records of a SequenceFile, into which a mapper is inlined.
#pragma once

#include <string_view>
#include <utility>

#include "mrjoin/io/format.hpp"
#include "mrjoin/io/sequence_file/writable.hpp"

namespace mrjoin::detail {

struct SequenceBatch : ItemBatch {
  SequenceBatch() = default;
  SequenceBatch(const SequenceBatch&) = delete;
  SequenceBatch& operator=(const SequenceBatch&) = delete;
  virtual ~SequenceBatch() = default;

  // Both are valid until the next call. Returns false at the end.
  virtual bool next(std::string_view& key, std::string_view& value) = 0;
  virtual void throw_damaged() const = 0;

  // As they are stored.
  Writable key_type = Writable::null;
  Writable value_type = Writable::null;
};

template <class Key, class Value>
struct PairLoop {
  template <class Visit>
  static void for_each(ItemBatch& items, Visit&& visit) {
    auto& batch = static_cast<SequenceBatch&>(items);
    std::pair<Key, Value> item;
    for (std::string_view key, value; batch.next(key, value);) {
      if (!read_writable(key, batch.key_type, item.first) ||
          !read_writable(value, batch.value_type, item.second)) {
        batch.throw_damaged();
      }
      visit(std::as_const(item));
    }
  }
};

}  // namespace mrjoin::detail
