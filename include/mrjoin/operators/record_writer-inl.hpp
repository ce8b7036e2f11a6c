#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/join/doubtful_keys.hpp"
#include "mrjoin/operators/record_writer.hpp"

namespace mrjoin::detail {

MRJOIN_INLINE RecordWriter::RecordWriter(const Task& task, const Sink& sink, RecordForm form)
    : task_(task), sink_(sink), form_(form) {
  for (Record& record : records_) record.tag = form.side.value_or(0);
  if (form.key_check != nullptr) check_key_ = *form.key_check;
  reset_limit();
}

[[gnu::noinline]] MRJOIN_INLINE void RecordWriter::reach_limit() {
  if (const Record& last = next_[-1]; check_key_ && !last.null) check_key_(last.key, *origin_);
  if (next_ == records_.data() + batch_size || bytes_.size() >= batch_bytes || !check_key_) flush();
}

[[gnu::noinline]] MRJOIN_INLINE void RecordWriter::flush() {
  if (has_grown()) follow_moved_bytes();  // this happens if an encoder has thrown
  const std::span batch(records_.data(), std::exchange(next_, records_.data()));
  if (batch.empty()) return;
  task_.check_stop();
  if (!are_keys_hashed_) {
    for (Record& record : batch) record.hash = hash_bytes(record.key);
  }
  reset_limit();
  sink_(batch);
  bytes_.clear();
}

MRJOIN_INLINE void RecordWriter::read_from(Origin& origin) {
  origin_ = &origin;
  null_filter_ = &origin.null_filter();
}

[[gnu::noinline]] MRJOIN_INLINE void RecordWriter::apply(Nullness nullness, bool is_key_optional,
                                                         Record& record) {
  if (nullness == Nullness::null) {
    record.null = true;
    if (is_key_optional) record.key = {};
  } else if (!record.null) {
    form_.doubtful_keys->add(JoinSide{*form_.side}, record.key, *origin_);
  }
}

MRJOIN_INLINE void RecordWriter::make_room(std::size_t size) {
  bytes_.room(size + 1);
  follow_moved_bytes();
}

[[gnu::noinline]] MRJOIN_INLINE void RecordWriter::follow_moved_bytes() {
  const std::size_t size = std::exchange(home_size_, bytes_.capacity());
  if (bytes_.size() >= batch_bytes) limit_ = records_.data();
  const auto before = reinterpret_cast<std::uintptr_t>(std::exchange(home_, bytes_.data()));
  const auto written = static_cast<std::size_t>(next_ - records_.data());
  for (Record& record : std::span(records_.data(), std::min(written + 1, batch_size))) {
    for (std::string_view* part : {&record.key, &record.value}) {
      if (const std::size_t offset = address_of(*part) - before; offset < size) {
        *part = {home_ + offset, part->size()};
      }
    }
  }
}

}  // namespace mrjoin::detail
