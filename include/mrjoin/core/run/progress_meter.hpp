#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <utility>

#include "mrjoin/core/run/options.hpp"
#include "mrjoin/core/run/properties.hpp"

namespace mrjoin::detail {

// Calls `Options::progress` for all workers, one at a time. A report is dropped while another is
// being shown.
class ProgressMeter {
 public:
  explicit ProgressMeter(const Options& options) : show_(options.progress) {}

  // Call these two only while no worker is running. Between them, bytes count towards that pass.
  void begin_pass(std::string name, std::uint64_t total) {
    ++pass_;
    name_ = std::move(name);
    total_ = total;
    done_ = 0;
    is_counting_ = true;
  }
  void end_pass() {
    if (is_counting_ && total_ != unknown_size) advance_to(total_);
    is_counting_ = false;
  }

  // Reports `bytes` more. Outside a pass it repeats the last report, as a sign of life.
  void advance(std::uint64_t bytes) {
    if (!show_) return;
    if (is_counting_) done_ += bytes;
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) {
      const std::uint64_t done = done_;
      show_({pass_, done, total_ == unknown_size ? 0 : std::max(done, total_), name_});
    }
  }

  void advance_to(std::uint64_t bytes) { advance(bytes - std::min<std::uint64_t>(bytes, done_)); }

 private:
  const std::function<void(const Progress&)>& show_;
  std::mutex mutex_;
  std::size_t pass_ = 0;
  std::string name_;
  std::uint64_t total_ = 0;
  std::atomic<std::uint64_t> done_ = 0;
  bool is_counting_ = false;
};

}  // namespace mrjoin::detail
