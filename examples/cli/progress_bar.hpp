#pragma once

#include <chrono>
#include <cstddef>
#include <mrjoin/join.hpp>
#include <mrjoin/platform/print.hpp>
#include <string>

namespace cli {

// Shows only once a run has taken long enough to need it, and is gone when it is destroyed.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (shown_ > 0) show("");
  }

  void update(const mrjoin::Progress& progress) {
    constexpr std::size_t width = 30;
    if (Clock::now() < next_) return;
    next_ = Clock::now() + std::chrono::milliseconds(100);
    std::string line = "step " + std::to_string(progress.step) + " ";
    if (progress.total > 0) {
      const std::size_t filled = progress.done * width / progress.total;
      line += "[" + std::string(filled, '#') + std::string(width - filled, '-') + "] ";
    }
    show(line + std::to_string(progress.done >> 20U) + " MiB");
  }

 private:
  using Clock = std::chrono::steady_clock;

  // Spaces erase the line before, since not every console knows the escape sequence for that.
  void show(const std::string& line) {
    mrjoin::detail::platform::print_error('\r' + std::string(shown_, ' ') + '\r' + line);
    shown_ = line.size();
  }

  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds(300);
  std::size_t shown_ = 0;  // characters
};

}  // namespace cli
