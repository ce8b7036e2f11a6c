// The values of one key, kept so that a reducer can read them any number of times.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/codec/encoding.hpp"
#include "mrjoin/core/run/task.hpp"
#include "mrjoin/engine/record_log.hpp"

namespace mrjoin::detail {

class ValueGroup {
 public:
  // The values that have one tag, or all of them.
  struct Section {
    std::uint64_t begin = 0;  // an offset in the log
    std::size_t count = 0;
    std::uint8_t tag = 0;
  };

  // The log gets half of the memory, because its buffer doubles as it grows.
  ValueGroup(Task& task, std::size_t memory, Encoding encoding)
      : task_(task), log_(environment_of(task), memory / 2), encoding_(encoding) {}

  void clear() {
    log_.clear();
    sections_.clear();
  }

  // Values must come in the order of their tags.
  [[gnu::always_inline]] void append(std::uint8_t tag, std::string_view value) {
    if (sections_.empty() || sections_.back().tag != tag) {
      MRJOIN_ASSERT(sections_.empty() || sections_.back().tag < tag);
      sections_.push_back({log_.size(), 0, tag});
    }
    ++sections_.back().count;
    log_.append_entry(value);
  }

  // Call this after the last `append`, before reading the log.
  void seal() {
    if (log_.spilled() > 0) task_.count("spilled_groups");
    log_.seal();
  }

  Section all() const {
    Section whole;
    for (const Section& section : sections_) whole.count += section.count;
    return whole;
  }

  Section tagged(std::size_t tag) const {
    for (const Section& section : sections_) {
      if (section.tag == tag) return section;
    }
    return {};
  }

  const RecordLog& log() const { return log_; }
  Encoding encoding() const { return encoding_; }
  const Task& task() const { return task_; }

 private:
  Task& task_;
  RecordLog log_;
  Encoding encoding_;
  std::vector<Section> sections_;
};

}  // namespace mrjoin::detail
