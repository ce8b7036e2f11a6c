#pragma once

#include "mrjoin/core/run/environment.hpp"
#include "mrjoin/engine/record_group.hpp"

namespace mrjoin {

MRJOIN_INLINE RecordGroup::RecordGroup(Task& task)
    : tape_(task, task.environment().resources().read_memory / 8, detail::Encoding::value) {}

MRJOIN_INLINE void RecordGroup::add(const Record& record) {
  stored_.clear();
  stored_.set_end(detail::stored::write(stored_.room(detail::stored::size(record)), record));
  tape_.append(0, stored_.view());
}

MRJOIN_INLINE RecordGroup::Iterator RecordGroup::begin() {
  tape_.task().check_stop();
  tape_.seal();
  return {tape_, size()};
}

}  // namespace mrjoin
