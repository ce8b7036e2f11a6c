// The key of a row in one join, made of its cleaned columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "mrjoin/table/keys/key_bytes.hpp"
#include "mrjoin/table/keys/key_column.hpp"

namespace mrjoin::detail {

// Writes a record as `Context::write` does, for a key whose nullness is known. `value` is text, or
// a function that appends it.
template <class Value>
[[gnu::always_inline]] inline void write_table_record(TableContext& context, std::string_view key,
                                                      const Value& value,
                                                      Nullness nullness = Nullness::value) {
  writer_of(context).write<MaybeText, std::string_view>(key, value, nullness);
}

// How the key of one side of one join is built.
struct KeySettings {
  KeyForm form() const { return {kinds.size(), ordered > 0}; }

  std::vector<ValueKind> kinds{};  // one for each column that must be equal
  // The number of columns after those: 1 for a point, 2 for an interval's ends, or 0.
  std::size_t ordered = 0;
  bool is_half_open = false;
  bool nulls_equal = false;
  // `null_word` after cleaning, or empty if this side has no doubt of it.
  std::string doubtful_word{};
  std::string null_counter{};  // counts null keys that are written as ordinary ones
};

class RowKey {
 public:
  // The settings must outlive the run.
  explicit RowKey(const KeySettings& settings) : settings_(settings), bytes_(settings.form()) {}

  // Builds the key. `column(i)` returns what `KeyColumnReader::read` does. Returns false if that
  // has skipped the row.
  template <class Column>
  [[gnu::always_inline]] bool build(Column column, TableContext& context) {
    bytes_.clear();
    nullness_ = Nullness::value;
    const std::size_t equal = settings_.kinds.size();
    for (std::size_t i = 0; i < equal; ++i) {
      const MaybeText text = column(i);
      if (!text) return false;
      if (!text->empty() && equal_bytes(*text, settings_.doubtful_word)) {
        nullness_ = Nullness::doubtful;
      }
      bytes_.add(*text);
    }
    bool has_position = settings_.ordered == 0;
    for (std::size_t i = 0; i < settings_.ordered; ++i) {
      const MaybeText position = column(equal + i);
      if (!position) return false;
      has_position |= !position->empty();
      if (settings_.ordered == 2) bytes_.encoded().append_raw(!position->empty());
      bytes_.encoded().append(*position);
    }
    if (!has_position || (bytes_.has_null() && !settings_.nulls_equal)) {
      nullness_ = Nullness::null;
    } else if (bytes_.has_null()) {
      count_null(context);
    }
    return true;
  }

  // Writes a record with the key that was built last.
  template <class Value>
  [[gnu::always_inline]] void write(const Value& value, TableContext& context) const {
    write_table_record(context, bytes_.view(), value, nullness_);
  }

 private:
  [[gnu::noinline]] void count_null(TableContext& context) {
    if (nulls_ == nullptr) nulls_ = &context.counter(settings_.null_counter);
    ++*nulls_;
  }

  const KeySettings& settings_;
  KeyBytes bytes_;
  Nullness nullness_ = Nullness::value;
  std::int64_t* nulls_ = nullptr;
};

}  // namespace mrjoin::detail
