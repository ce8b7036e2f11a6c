#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "mrjoin/engine/spill_file.hpp"
#include "mrjoin/engine/tape.hpp"

namespace mrjoin::detail {

MRJOIN_INLINE Tape::Tape(Task& task, std::size_t memory, Encoding encoding)
    : task_(task), memory_(memory), encoding_(encoding) {}

[[gnu::noinline]] MRJOIN_INLINE void Tape::write_out(std::string_view more) {
  if (!file_) file_ = std::make_shared<SpillFile>();
  if (on_disk_ == 0) {
    file_->rewind();
    task_.count("spilled_groups");
  }
  file_->append(task_, bytes_.view());
  file_->append(task_, more);
  bytes_.clear();
  on_disk_ = file_->size();
}

[[gnu::noinline]] MRJOIN_INLINE void Tape::fetch(std::uint64_t offset, std::size_t size,
                                                 View& view) const {
  task_.check_stop();
  size = std::max(size,
                  std::min({memory_ / 8, 32 * kib, static_cast<std::size_t>(on_disk_ - offset)}));
  if (view.bytes.use_count() != 1) view.bytes = std::make_shared<Buffer>();
  file_->read(offset, {view.bytes->at_least(size), size});
  view.begin = offset;
  view.end = offset + size;
}

}  // namespace mrjoin::detail
