#pragma once

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string>
#include <system_error>
#include <thread>
#include <vector>
#include <version>
#ifdef __cpp_lib_jthread
#include <stop_token>
#endif

namespace mrjoin::detail::platform {

// Returns the arguments of `main`, with the program's name.
inline std::vector<std::string> arguments_of(int argc, char** argv) { return {argv, argv + argc}; }

inline bool is_terminal(int descriptor) { return ::isatty(descriptor) != 0; }

// Makes a write to a pipe with no reader fail, instead of killing the process.
inline void ignore_broken_pipes() { std::signal(SIGPIPE, SIG_IGN); }

// Ends the process without a word, as other filters do when their reader has seen enough.
inline void end_for_broken_pipe() {
  std::signal(SIGPIPE, SIG_DFL);
  std::raise(SIGPIPE);
}

// Prepares a command's standard streams. A write that cannot be done then fails instead of ending
// the process, which lets a run clean up.
class CommandStreams {
 public:
  CommandStreams() {
    ignore_broken_pipes();
    std::signal(SIGXFSZ, SIG_IGN);
  }
};

#ifdef __cpp_lib_jthread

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

#endif

}  // namespace mrjoin::detail::platform
