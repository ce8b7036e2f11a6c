#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/memory/budget.hpp"
#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/core/run/options.hpp"
#include "mrjoin/core/run/progress_meter.hpp"
#include "mrjoin/core/run/task.hpp"
#include "mrjoin/core/run/thread_pool.hpp"

namespace mrjoin::detail {

// How often a blocked worker checks whether the run has been stopped.
inline constexpr std::chrono::milliseconds stop_poll_time{20};

// Unwinds a worker after another one has failed. It never reaches the caller. It is not a
// std::exception, so that user code which catches those lets it pass.
struct Abandoned {};

// The state that the tasks of one pass share.
struct SharedPass {
  std::atomic<std::size_t> next_split = 0;
  // If other processes do the rest of the pass, `end_split` is where this one's splits end, and
  // `split_base` is the number of its split 0 in the whole input. A sampling pass sets `end_split`
  // too.
  std::size_t end_split = SIZE_MAX;
  std::size_t split_base = 0;
  std::atomic<std::uint64_t> rows = 0;  // the rows that have reached the end of the pass
};

// Takes the bad rows that a run skips, from any workers at once.
class RejectedRows : public Interface {
 public:
  // `line` is 0 for an item that has none.
  virtual void add(std::string_view file, std::uint64_t line, std::string_view text,
                   std::string_view cause) = 0;
};

// The state that all parts of one run share. It outlives them, and workers may use it at once.
class Environment {
 public:
  explicit Environment(Options options)
      : options_(std::move(options)), budget_(options_), progress_(options_) {}

  const Options& options() const { return options_; }
  const Resources& resources() const { return budget_.resources(); }
  Budget& budget() { return budget_; }
  ProgressMeter& progress() { return progress_; }
  ThreadPool& threads() { return threads_; }
  FileSystem& files() const {
    return options_.file_system != nullptr ? *options_.file_system : local_file_system();
  }

  // Returns false if the run is sure to have only one worker, whatever the machine has.
  bool may_use_threads() const { return options_.threads != 1; }

  // Returns null unless `Options::rejects` is set.
  RejectedRows* rejects() const { return rejects_; }
  void send_rejects_to(RejectedRows* rejects) { rejects_ = rejects; }

  void abandon() { abandoned_ = true; }

  void check_stop() const {
    if (abandoned_.load(std::memory_order_relaxed)) throw Abandoned{};
    if (is_stopped()) throw Cancelled();
  }

#ifdef __cpp_lib_jthread
  bool may_be_stopped() const { return options_.stop.stop_possible(); }
  bool is_stopped() const { return options_.stop.stop_requested(); }
#else
  static bool may_be_stopped() { return false; }
  static bool is_stopped() { return false; }
#endif

  // Keeps the object alive until the run ends.
  void keep_alive(std::shared_ptr<const void> object) {
    const std::lock_guard lock(mutex_);
    kept_.push_back(std::move(object));
  }

  // Notes a pass over a single-pass range. Returns true if an earlier pass took elements from it.
  bool note_pass_over(std::uintptr_t range, bool took_elements) {
    const std::lock_guard lock(mutex_);
    const bool was_read =
        std::find(read_ranges_.begin(), read_ranges_.end(), range) != read_ranges_.end();
    if (took_elements) read_ranges_.push_back(range);
    return was_read;
  }

  void count(std::string_view name, std::uint64_t amount) {
    const std::lock_guard lock(mutex_);
    counter(counts_, name) += static_cast<std::int64_t>(amount);
  }

  void add_counts(const Counts& counts) {
    const std::lock_guard lock(mutex_);
    for (const auto& [name, amount] : counts) counter(counts_, name) += amount;
  }

  // Calls `work`. An error that it throws names options as `Options::names_flags` asks.
  template <class Work>
  auto wording_errors(Work work) const {
    try {
      return work();
    } catch (Error& error) {
      if (options_.names_flags) name_flags(error);
      throw;
    }
  }

  // Adds a warning, unless it is a repeat or there are too many.
  void warn(std::string_view unworded) {
    std::string text = worded(unworded, options_.names_flags);
    constexpr std::size_t most = 20;
    const std::lock_guard lock(mutex_);
    if (std::find(warnings_.begin(), warnings_.end(), text) != warnings_.end()) return;
    if (warnings_.size() > most) return;
    if (warnings_.size() == most) text = "further warnings are left out";
    warnings_.push_back(std::move(text));
    if (options_.on_warning) options_.on_warning(warnings_.back());
  }

  std::uint64_t count_of(std::string_view name) const {
    const std::lock_guard lock(mutex_);
    const auto found = counts_.find(name);
    return found == counts_.end() ? 0 : static_cast<std::uint64_t>(found->second);
  }

  Counts counts() const {
    const std::lock_guard lock(mutex_);
    return counts_;
  }

  std::vector<std::string> warnings() const {
    const std::lock_guard lock(mutex_);
    return warnings_;
  }

  // Outputs are declared before any input is opened, so that one which is both can be refused.
  // A terminal, a socket or /dev/null may be both.
  void declare_output(const FileInfo& file, std::string name) {
    if (file.kind != FileInfo::file && file.kind != FileInfo::pipe) return;
    const std::lock_guard lock(mutex_);
    known_files_.push_back({file.id, true, std::move(name)});
  }

  bool is_output(const FileInfo& file) const { return has_output(file, false); }
  // Returns true if the file is an output that `declare_input` has found to be an input too.
  bool is_refused_output(const FileInfo& file) const { return has_output(file, true); }

  // Throws if the input is also an output, or if it can be read only once and is given twice.
  [[gnu::cold]] void declare_input(const FileInfo& file, std::string_view name,
                                   bool read_once = false) {
    const std::lock_guard lock(mutex_);
    for (KnownFile& known : known_files_) {
      if (known.id != file.id) continue;
      if (!known.is_output) {
        throw UsageError(message(printable(name), " is given twice, but can be read only once"));
      }
      known.is_refused = true;
      throw Error(message("refusing to write to ", printable(known.name), ": it is the input ",
                          printable(name)));
    }
    if (read_once) known_files_.push_back({file.id});
  }

 private:
  // An output, or an input that can be read only once.
  struct KnownFile {
    decltype(FileInfo::id) id;
    bool is_output = false;
    std::string name{};
    bool is_refused = false;
  };

  bool has_output(const FileInfo& file, bool only_refused) const {
    const std::lock_guard lock(mutex_);
    for (const KnownFile& known : known_files_) {
      if (known.id == file.id) return known.is_output && (known.is_refused || !only_refused);
    }
    return false;
  }

  Options options_;
  Budget budget_;
  ProgressMeter progress_;
  RejectedRows* rejects_ = nullptr;
  std::atomic<bool> abandoned_ = false;
  mutable std::mutex mutex_;
  Counts counts_;
  std::vector<std::string> warnings_;
  std::vector<KnownFile> known_files_;
  std::vector<std::uintptr_t> read_ranges_;
  std::vector<std::shared_ptr<const void>> kept_;
  ThreadPool threads_;
};

inline const Resources& resources_of(const Task& task) { return environment_of(task).resources(); }

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/core/run/environment-inl.hpp"
#endif
