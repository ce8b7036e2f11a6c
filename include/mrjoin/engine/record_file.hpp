// Stored records in a file with no name. Unlike a `Dataset`, it may outlive its run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/run/source.hpp"
#include "mrjoin/io/files/file.hpp"

namespace mrjoin::detail {

template <OnDemand...>
class RecordFile {
 public:
  explicit RecordFile(const Environment& environment) : file_(create_spill_file(environment)) {}

  std::uint64_t size() const { return ends_.back(); }
  std::size_t splits() const { return ends_.size() - 1; }

  // Appends whole records. It is not thread-safe.
  void append(std::string_view records, Environment& environment) {
    if (records.empty()) return;
    const std::uint64_t start = size();
    file_.write_at(start, records);
    environment.count("spilled_bytes", records.size());
    if (splits() == 0 || start - ends_[splits() - 1] >= least_split) ends_.push_back(start);
    ends_.back() += records.size();
  }

  void read(Task& task, const Sink& sink) const {
    Buffer memory;
    BatchReader batches;
    while (const auto split = task.next_split(splits())) {
      const std::size_t bytes = ends_[*split + 1] - ends_[*split];
      file_.read_exactly(ends_[*split], {memory.at_least(bytes), bytes});
      batches.read({memory.data(), bytes}, sink);
      task.advance(bytes);
    }
  }

 private:
  static constexpr std::size_t least_split = 32 * kib;

  File file_;
  std::vector<std::uint64_t> ends_{0};  // of the splits, after a 0
};

// Gives the records of a file in their order.
template <OnDemand...>
class RecordFileSource final : public Source {
 public:
  explicit RecordFileSource(std::shared_ptr<const RecordFile<>> file) : file_(std::move(file)) {
    properties_ = {.size = file_->size(), .ordered = true, .supports_sampling = true};
  }

  std::size_t splits() const override { return file_->splits(); }
  void read(Task& task, const Sink& sink) override { file_->read(task, sink); }

 private:
  std::shared_ptr<const RecordFile<>> file_;
};

}  // namespace mrjoin::detail
