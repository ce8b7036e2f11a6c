#pragma once

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>

#include "mrjoin/core/run/shared_pass.hpp"
#include "mrjoin/plan/pulled_run.hpp"
#include "mrjoin/plan/steps.hpp"
#include "mrjoin/platform/threads.hpp"

namespace mrjoin::detail {

// The workers fill one buffer while the program reads the other.
template <OnDemand...>
class QueuedRun final : public PulledRun {
 public:
  QueuedRun(Options options, Start start)
      : runner_(local_runner(std::move(options))), start_(std::move(start)) {
    if (const std::error_code error = thread_.start([this] { run(); })) {
      throw IoError("start", "a thread for rows()", error);
    }
  }

  ~QueuedRun() override {
    runner_->environment().abandon();
    const std::lock_guard lock(mutex_);
    is_left_ = true;
    changed_.notify_all();
  }

  std::string_view next() override {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !waiting_.empty() || has_ended_; });
    if (waiting_.empty() && failure_) std::rethrow_exception(failure_);
    std::swap(waiting_, taken_);
    waiting_.clear();
    changed_.notify_all();
    return taken_.view();
  }

 private:
  class Inlet final : public Destination {
   public:
    explicit Inlet(QueuedRun& run) : run_(run) {}
    void write(std::size_t /*part*/, std::string_view piece) override { run_.add(piece); }
    bool is_live() const override { return true; }
    void commit() override {}

   private:
    QueuedRun& run_;
  };

  void run() noexcept {
    std::exception_ptr failure;
    try {
      start_({Target::callback,
              {},
              [this](Environment& /*environment*/, const Target& /*target*/) {
                return std::make_unique<Inlet>(*this);
              }},
             *runner_);
    } catch (...) {
      failure = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    failure_ = std::move(failure);
    has_ended_ = true;
    changed_.notify_all();
  }

  void add(std::string_view piece) {
    const Environment& environment = runner_->environment();
    std::unique_lock lock(mutex_);
    await_task(environment, changed_, lock,
               [&] { return waiting_.size() < 2 * environment.resources().chunk || is_left_; });
    if (is_left_) throw Abandoned{};
    waiting_.append(piece);
    changed_.notify_all();
  }

  std::unique_ptr<Runner> runner_;
  Start start_;
  std::mutex mutex_;
  std::condition_variable changed_;
  ByteBuffer waiting_;
  ByteBuffer taken_;
  bool is_left_ = false;
  bool has_ended_ = false;
  std::exception_ptr failure_;
  platform::Threads thread_;  // last, so that it is joined first
};

MRJOIN_ON_DEMAND std::unique_ptr<PulledRun> start_pulled_run(Options options,
                                                             PulledRun::Start start) {
  return std::make_unique<QueuedRun<>>(std::move(options), std::move(start));
}

}  // namespace mrjoin::detail
