#pragma once

#include "mrjoin/core/run/environment.hpp"
#include "mrjoin/engine/record_group.hpp"

namespace mrjoin {

MRJOIN_INLINE RecordGroup::RecordGroup(Task& task)
    : task_(task), log_(environment_of(task), detail::resources_of(task).read_memory / 16) {}

MRJOIN_INLINE void RecordGroup::add(const Record& record) {
  stored_.clear();
  detail::stored::append(stored_, record);
  log_.append_entry(stored_.view());
  ++size_;
}

MRJOIN_INLINE RecordGroup::Iterator RecordGroup::begin() {
  task_.check_stop();
  if (log_.spilled() > 0 && !std::exchange(has_spilled_, true)) task_.count("spilled_groups");
  log_.seal();
  return {log_, size_};
}

}  // namespace mrjoin
