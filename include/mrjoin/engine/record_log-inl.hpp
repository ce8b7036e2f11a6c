#pragma once

#include <algorithm>

#include "mrjoin/config.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/run/environment.hpp"
#include "mrjoin/engine/record_log.hpp"
#include "mrjoin/io/files/file.hpp"

namespace mrjoin::detail {

[[gnu::noinline]] MRJOIN_INLINE void RecordLog::spill(std::string_view bytes) {
  if (!tail_.empty()) {
    const std::string_view filling = bytes.substr(0, memory_ - tail_.size());
    tail_.append_long(filling);
    write(tail_.view());
    tail_.clear();
    bytes.remove_prefix(filling.size());
  }
  // Whole blocks go to the file without a copy.
  const std::size_t rest = memory_ == 0 ? 0 : bytes.size() % memory_;
  write(bytes.substr(0, bytes.size() - rest));
  tail_.append_long(bytes.substr(bytes.size() - rest));
}

MRJOIN_INLINE void RecordLog::write(std::string_view bytes) {
  if (bytes.empty()) return;
  environment_->check_stop();
  if (!file_) file_ = shared<File>(create_spill_file(*environment_));
  file_->write_at(on_disk_, bytes);
  on_disk_ += bytes.size();
  environment_->count("spilled_bytes", bytes.size());
}

MRJOIN_INLINE void RecordLog::flush() {
  write(tail_.view());
  tail_ = {};
}

MRJOIN_INLINE void RecordLog::read(std::uint64_t offset, std::span<char> to) const {
  MRJOIN_ASSERT(offset + to.size() <= on_disk_);
  if (!to.empty()) file_->read_exactly(offset, to);
}

[[gnu::noinline]] MRJOIN_INLINE void RecordLog::fetch(std::uint64_t offset, std::size_t size,
                                                      Window& window) const {
  MRJOIN_ASSERT(tail_.empty());
  environment_->check_stop();
  size = std::max(size,
                  std::min({memory_ / 4, 32 * kib, static_cast<std::size_t>(on_disk_ - offset)}));
  if (window.bytes.use_count() != 1) window.bytes = shared<Buffer>();
  read(offset, {window.bytes->at_least(size), size});
  window.begin = offset;
  window.end = offset + size;
}

}  // namespace mrjoin::detail
