// What the command does for a person at a terminal: a progress bar, and a clean Ctrl-C.
#pragma once

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <mrjoin/join.hpp>
#include <stop_token>
#include <string>
#include <system_error>
#include <thread>

namespace cli {

// Shows only once a run has taken long enough to need it, and is gone when it is destroyed.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (shown_) std::fputs("\r\x1b[K", stderr);
  }

  void update(const mrjoin::Progress& progress) {
    constexpr std::size_t width = 30;
    if (Clock::now() < next_) return;
    next_ = Clock::now() + std::chrono::milliseconds(100);
    std::string line = "\rstep " + std::to_string(progress.step) + " ";
    if (progress.total > 0) {
      const std::size_t filled = progress.done * width / progress.total;
      line += "[" + std::string(filled, '#') + std::string(width - filled, '-') + "] ";
    }
    line += std::to_string(progress.done >> 20U) + " MiB\x1b[K";
    std::fputs(line.c_str(), stderr);
    shown_ = true;
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds(300);
  bool shown_ = false;
};

// Turns the signals that ask a process to end into a stop request, so that the run cleans up.
// A handler may not call `request_stop`, so a thread waits for them instead.
class Interruption {
 public:
  // Construct it before any other thread, which then has the signals blocked too.
  Interruption() {
    sigemptyset(&signals_);
    sigaddset(&signals_, wake_up);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      struct sigaction action{};
      sigaction(signal, nullptr, &action);
      if (action.sa_handler != SIG_IGN) sigaddset(&signals_, signal);  // as under nohup
    }
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
    try {
      waiter_ = std::thread([this] { await_signals(); });
    } catch (const std::system_error&) {
      // A run with --threads 1 can still be done. A signal then ends it at once.
      pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
    }
  }
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  // Ends the process as the signal would have, which is how a shell knows to stop a script.
  ~Interruption() {
    if (!waiter_.joinable()) return;
    done_ = true;
    pthread_kill(waiter_.native_handle(), wake_up);
    waiter_.join();
    pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
    if (received_ != 0) std::raise(received_);
  }

  std::stop_token token() const { return stop_.get_token(); }

 private:
  static constexpr int wake_up = SIGURG;  // which is ignored by default

  void await_signals() {
    int signal = 0;
    while (!done_ && sigwait(&signals_, &signal) == 0) {
      if (signal == wake_up) continue;
      received_ = signal;
      stop_.request_stop();
    }
  }

  sigset_t signals_{};
  std::stop_source stop_;
  std::atomic<bool> done_ = false;
  std::atomic<int> received_ = 0;
  std::thread waiter_;
};

}  // namespace cli
