#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "mrjoin/core/task.hpp"

namespace mrjoin::detail {

// One task writes it; once that is done, any may read it. It exists from the first write.
class SpillFile {
 public:
  // Returns where the bytes start.
  std::uint64_t append(Task& task, std::string_view bytes) {
    if (!file_) file_.emplace(create_spill_file(task.environment()));
    file_->write_at(size_, bytes);
    task.count("spilled_bytes", bytes.size());
    size_ += bytes.size();
    return size_ - bytes.size();
  }

  void read(std::uint64_t offset, std::span<char> to) const {
    if (file_) file_->read_exactly(offset, to);
  }

  std::uint64_t size() const { return size_; }
  // What is appended next takes the place of the content.
  void rewind() { size_ = 0; }

 private:
  std::optional<File> file_;
  std::uint64_t size_ = 0;
};

}  // namespace mrjoin::detail
