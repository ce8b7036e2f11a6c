#pragma once

#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/budget.hpp"
#include "mrjoin/core/counters.hpp"
#include "mrjoin/core/error.hpp"
#include "mrjoin/core/options.hpp"

namespace mrjoin::detail {

// Unwinds a worker after another one has failed. It never reaches the caller, and is no
// std::exception so that user code which catches those lets it pass.
struct Abandoned {};

inline bool same_file(const struct stat& a, const struct stat& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

class Remote;

// What all parts of one run share. It outlives them, and all of it is thread-safe.
class Environment {
 public:
  explicit Environment(Options options)
      : options_(std::move(options)),
        resources_(plan_resources(options_)),
        pool_(resources_.shared) {}

  const Options& options() const { return options_; }
  const Resources& resources() const { return resources_; }
  MemoryPool& pool() { return pool_; }
  System& system() { return options_.system != nullptr ? *options_.system : real_system_; }

  // Null in a local run.
  Remote* remote() const { return remote_; }
  // Called before anything else uses it. Each of a cluster's reducers needs a partition.
  void join_cluster(Remote& remote, std::size_t reducers) {
    remote_ = &remote;
    resources_.fewest_partitions = std::max<std::size_t>(reducers, 1);
  }

  void abandon() { abandoned_ = true; }

  void check_stop() const {
    if (abandoned_.load(std::memory_order_relaxed)) throw Abandoned{};
#ifdef __cpp_lib_jthread
    if (options_.stop.stop_requested()) throw Cancelled();
#endif
  }

  bool may_be_stopped() const {
#ifdef __cpp_lib_jthread
    return options_.stop.stop_possible();
#else
    return false;
#endif
  }

  void count(std::string_view name, std::uint64_t amount) {
    const std::lock_guard lock(mutex_);
    counter(counters_, name) += static_cast<std::int64_t>(amount);
  }

  void warn(std::string text) {
    constexpr std::size_t most = 20;
    const std::lock_guard lock(mutex_);
    const std::vector<std::string>& known = counters_.warnings;
    if (std::find(known.begin(), known.end(), text) != known.end()) return;
    if (counters_.warnings.size() < most) {
      counters_.warnings.push_back(std::move(text));
    } else if (counters_.warnings.size() == most) {
      counters_.warnings.emplace_back("further warnings are left out");
    }
  }

  Counters counters() const {
    const std::lock_guard lock(mutex_);
    return counters_;
  }
  void replace_counts(decltype(Counters::values) values) {
    const std::lock_guard lock(mutex_);
    counters_.values = std::move(values);
  }

  // Outputs are declared before any input is opened, so that one which is both can be refused.
  // A terminal, a socket or /dev/null may be both.
  void declare_output(const struct stat& file, std::string name) {
    if (!S_ISREG(file.st_mode) && !S_ISFIFO(file.st_mode)) return;
    const std::lock_guard lock(mutex_);
    outputs_.emplace_back(file, std::move(name));
  }

  bool is_output(const struct stat& file) const {
    const std::lock_guard lock(mutex_);
    return std::any_of(outputs_.begin(), outputs_.end(),
                       [&](const auto& output) { return same_file(output.first, file); });
  }

  bool is_refused_output(const struct stat& file) const {
    const std::lock_guard lock(mutex_);
    return refused_outputs_.contains({file.st_dev, file.st_ino});
  }

  void declare_input(const struct stat& file, std::string_view name, bool read_once = false) {
    const std::lock_guard lock(mutex_);
    if (read_once && !pipes_.emplace(file.st_dev, file.st_ino).second) {
      throw UsageError(message(printable(name), " is given twice, but can be read only once"));
    }
    for (const auto& [output, output_name] : outputs_) {
      if (same_file(output, file)) {
        refused_outputs_.emplace(file.st_dev, file.st_ino);
        throw Error(message("refusing to write to ", printable(output_name), ": it is the input ",
                            printable(name)));
      }
    }
  }

 private:
  Options options_;
  Resources resources_;
  MemoryPool pool_;
  System real_system_;
  Remote* remote_ = nullptr;
  std::atomic<bool> abandoned_ = false;
  mutable std::mutex mutex_;
  Counters counters_;
  std::vector<std::pair<struct stat, std::string>> outputs_;
  std::set<std::pair<dev_t, ino_t>> refused_outputs_;
  std::set<std::pair<dev_t, ino_t>> pipes_;
};

}  // namespace mrjoin::detail
