// Numbers a source's records, so that a later step can tell which of them came first.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/row_id.hpp"
#include "mrjoin/core/run/source.hpp"

namespace mrjoin::detail {

enum class RowIdPlace : std::uint8_t { after_key, before_value };

// It leaves each record's hash as it is, and adds their number to the counter `counter`.
template <RowIdPlace Place>
class WithRowIds final : public SourceFilter {
 public:
  WithRowIds(SourcePtr input, const char* counter)
      : SourceFilter(std::move(input)), counter_(counter) {}

  void read(Task& task, const Sink& sink) override {
    constexpr auto part = Place == RowIdPlace::after_key ? &Record::key : &Record::value;
    std::int64_t& count = task.counter(counter_);
    std::vector<Record> numbered;
    Buffer memory;
    RowIdWriter ids;
    input().read(task, [&](Batch batch) {
      std::size_t bytes = 0;
      for (const Record& record : batch) bytes += longest_row_id + (record.*part).size();
      char* end = memory.at_least(bytes);
      numbered.assign(batch.begin(), batch.end());
      const std::size_t split = split_in_input(task);
      for (Record& record : numbered) {
        char* const start = end;
        end = Place == RowIdPlace::after_key ? ids.write(copy_bytes(end, record.key), split)
                                             : copy_bytes(ids.write(end, split), record.value);
        record.*part = {start, end};
      }
      count += static_cast<std::int64_t>(batch.size());
      sink(numbered);
    });
  }

 private:
  const char* counter_;
};

}  // namespace mrjoin::detail
