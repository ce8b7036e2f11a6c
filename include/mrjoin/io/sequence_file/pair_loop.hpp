// The loop over the records of a SequenceFile, into which a mapper is inlined.
#pragma once

#include <string_view>
#include <utility>

#include "mrjoin/core/codec/by_address.hpp"
#include "mrjoin/io/sequence_file/writable.hpp"

namespace mrjoin::detail {

// The serialised records of one split.
struct SequenceBatch : Interface {
  // Gets the next key and value, which are valid until the next call. Returns false at the end.
  virtual bool next(std::string_view& key, std::string_view& value) = 0;
  virtual void throw_damaged() const = 0;

  // The Writables that the file stores.
  Writable key_type = Writable::null;
  Writable value_type = Writable::null;
};

// The types that are stored as the key and as the value of a job's pair or a join's row.
template <class Item>
struct StoredParts {
  using Key = typename Item::first_type;
  using Value = typename Item::second_type;
};
template <template <class...> class Row, class RowKey, class Left, class Right>
struct StoredParts<Row<RowKey, Left, Right>> {
  using Key = RowKey;
  using Value = std::pair<Left, Right>;
};

template <class Item, class Visit>
void for_each_record(SequenceBatch& batch, Visit&& visit) {
  Unescaped unescaped;
  const auto read = [&]<class T>(std::string_view bytes, Writable stored, T& to) {
    if constexpr (HasWritable<T>) {
      return read_writable(bytes, stored, to);
    } else {
      return read_encoded(bytes, unescaped, to);
    }
  };
  Item item{};
  for (std::string_view key, value; batch.next(key, value); unescaped.clear()) {
    bool is_whole = read(key, batch.key_type, std::get<0>(parts_of(item)));
    if constexpr (is_instance<Item, std::pair>) {
      is_whole = is_whole && read(value, batch.value_type, item.second);
    } else {
      is_whole = is_whole && read_encoded(value, unescaped, item.left, item.right);
    }
    if (!is_whole) batch.throw_damaged();
    visit(std::as_const(item));
  }
}

}  // namespace mrjoin::detail
