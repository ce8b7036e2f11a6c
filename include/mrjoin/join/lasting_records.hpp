#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "mrjoin/join/match_writer.hpp"

namespace mrjoin::detail {

// Keeps copies of records for a writer, which copies nothing itself.
class LastingRecords {
 public:
  // The copy is valid until the writer is next flushed, which this may do first.
  Record keep(Record record, MatchWriter& out) {
    const std::size_t size = record.key.size() + record.value.size();
    if (bytes_.size() + size >= bytes_.capacity()) {
      out.flush();
      bytes_.clear();
      bytes_.reserve(std::max(8 * kib, size));
    }
    char* const key = bytes_.end();
    char* const value = copy_bytes(key, record.key);
    bytes_.set_end(copy_bytes(value, record.value));
    record.key = {key, value};
    record.value = {value, bytes_.end()};
    return record;
  }

 private:
  ByteBuffer bytes_;
};

}  // namespace mrjoin::detail
