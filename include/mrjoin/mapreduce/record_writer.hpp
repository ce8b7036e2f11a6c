// Collects what a mapper or a reducer writes into batches.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "mrjoin/core/record_codec.hpp"
#include "mrjoin/core/source.hpp"
#include "mrjoin/mapreduce/tagged.hpp"

namespace mrjoin::detail {

// How the records of an input are to be written.
struct RecordForm {
  Encoding values = Encoding::value;
  std::optional<std::uint8_t> side{};  // the tag of all of them, in a join
};

class RecordWriter {
 public:
  RecordWriter(const Task& task, const Sink& sink, RecordForm form)
      : task_(task), sink_(sink), form_(form) {
 for (Record& record : records_) record.tag = form.side.value_or(0);
}

  template <class Key, class Value, class KeyFrom, class ValueFrom>
  [[gnu::always_inline]] void write(const KeyFrom& key, const ValueFrom& value) {
    const std::size_t start = bytes_.size();
    const bool null = encode_key<Key>(bytes_, key);
    const std::size_t key_end = bytes_.size();
    encode_whole<Value>(bytes_, value, form_.values);
    const std::size_t end = bytes_.size();
    if constexpr (is_instance<Value, Tagged>) {
  records_[count_].tag = form_.side.value_or(static_cast<std::uint8_t>(bytes_.data()[key_end]));
}
    Pending& pending = pending_[count_];
 pending.start = start; pending.key_end = key_end; pending.end = end;
 records_[count_].null = null;
    if (++count_ == batch_size || end >= batch_bytes) [[unlikely]] {
      flush();
    }
  }

  // The bytes may move until now, so views of them, and their hashes, are made only here.
  [[gnu::noinline]] void flush() {
    const std::size_t count = std::exchange(count_, 0);
    if (count == 0) return;
    task_.check_stop();
    const char* const data = bytes_.data();
    for (std::size_t i = 0; i < count; ++i) {
      const Pending& each = pending_[i];
      const std::string_view key(data + each.start, each.key_end - each.start);
      records_[i].key = key;
      records_[i].value = {data + each.key_end, each.end - each.key_end};
      records_[i].hash = hash_bytes(key);
    }
    sink_(Batch(records_.data(), count));
    bytes_.clear();
  }

 private:
  static constexpr std::size_t batch_bytes = 24 * kib;

  struct Pending {
    std::size_t start;
    std::size_t key_end;
    std::size_t end;
  };

  const Task& task_;
  const Sink& sink_;
  RecordForm form_;
  ByteBuffer bytes_;
  std::size_t count_ = 0;
  std::array<Pending, batch_size> pending_{};
  std::array<Record, batch_size> records_;
};

}  // namespace mrjoin::detail
