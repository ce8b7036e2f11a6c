// A child process. Its arguments go to it as they are, through no shell.
#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/core/file.hpp"

namespace mrjoin::detail {

using Command = std::vector<std::string>;

inline Command operator+(Command command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

// Without it, a JVM in the POSIX locale turns the letters of a name that are not ASCII into '?'.
inline Command in_utf8(const Command& command) {
  return Command{"env", "LC_ALL=C.UTF-8"} + command;
}

// For people to read, and to paste into a shell.
inline std::string shell_text(const Command& command) {
  constexpr std::string_view plain =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789%+,-./:=@_";
  std::string text;
  for (const std::string& word : command) {
    if (!text.empty()) text += ' ';
    if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) {
      text += word;
      continue;
    }
    text += "$'";
    for (const char byte : word) {
      if (byte == '\\' || byte == '\'') text += '\\';
      text += is_control(byte) ? message("\\x", hex(byte)) : std::string(1, byte);
    }
    text += '\'';
  }
  return text;
}

// Destroyed while it runs, it is told to end and is waited for.
class Process {
 public:
  // What is not a pipe is /dev/null, or goes to its log.
  enum class Pipe : std::uint8_t { none, input, output };

  Process(Environment& environment, Command command, Pipe pipe = Pipe::none)
      : environment_(environment),
        command_(std::move(command)),
        log_(create_spill_file(environment)) {
    std::optional<File> far_end;
    if (pipe != Pipe::none) {
      std::array<int, 2> ends{};
      if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw IoError("start", command_[0], errno);
      pipe_.emplace(environment, ends[pipe == Pipe::input ? 1 : 0], "the pipe of " + command_[0]);
      far_end.emplace(environment, ends[pipe == Pipe::input ? 0 : 1], "");
    }
    spawn(pipe == Pipe::input ? far_end->descriptor() : -1,
          pipe == Pipe::output ? far_end->descriptor() : log_.descriptor());
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    if (status_) return;
    ::kill(id_, SIGTERM);
    pipe_.reset();
    wait_regardless();
  }

  const File& pipe() const { return pipe_.value(); }

  bool has_ended() {
    if (!status_) collect_status(WNOHANG);
    return status_.has_value();
  }

  // Closes the pipe. Returns whether it succeeded.
  bool wait(bool show_log = false) {
    pipe_.reset();
    for (bool ended = false; !ended;) {
      environment_.check_stop();
      ended = has_ended();
      if (show_log) show_new_log();
      if (!ended) ::poll(nullptr, 0, stop_poll_milliseconds);
    }
    return status_ == 0;
  }

  // For cleaning up, which a stop request must not cut short.
  void wait_regardless() {
    while (!status_) collect_status(0);
  }

  std::string log(std::uint64_t from = 0) const {
    std::string text;
    std::array<char, 4096> block{};
    while (const std::size_t count = log_.read_at(from + text.size(), block)) {
      text.append(block.data(), count);
    }
    return text;
  }

  void show_new_log() {
    const std::string text = log(shown_);
    shown_ += std::fwrite(text.data(), 1, text.size(), stderr);
  }

  [[noreturn]] void fail(std::string_view what) const {
    if (status_ == lost_status) {
      throw Error(message("cannot tell whether ", what,
                          " succeeded: another part of this program took its exit status"));
    }
    constexpr std::size_t most = 1000;
    std::string text = log();
    text.erase(text.find_last_not_of('\n') + 1);
    throw Error(message(what, " failed: ", text.substr(text.size() - std::min(text.size(), most))));
  }

 private:
  static constexpr int lost_status = -1;

  // While SIGCHLD is ignored, which a process inherits, the system discards exit statuses.
  static void keep_exit_statuses() {
    struct sigaction action{};
    ::sigaction(SIGCHLD, nullptr, &action);
    if (action.sa_handler == SIG_IGN) action.sa_handler = SIG_DFL;
    action.sa_flags &= ~SA_NOCLDWAIT;
    ::sigaction(SIGCHLD, &action, nullptr);
  }

  void collect_status(int options) {
    int status = 0;
    const pid_t ended = ::waitpid(id_, &status, options);
    if (ended == id_) status_ = status;
    if (ended < 0 && errno != EINTR) status_ = lost_status;
  }

  void spawn(int input, int output) {
    keep_exit_statuses();
    posix_spawn_file_actions_t files{};
    ::posix_spawn_file_actions_init(&files);
    input < 0 ? ::posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0)
              : ::posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    ::posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&files, log_.descriptor(), STDERR_FILENO);
    // Signals that this process blocks or ignores must be able to end the child.
    posix_spawnattr_t attributes{};
    sigset_t signals{};
    ::posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    ::posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGPIPE);
    ::posix_spawnattr_setsigdefault(&attributes, &signals);
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    std::vector<char*> words;
    for (std::string& word : command_) words.push_back(word.data());
    words.push_back(nullptr);
    const int error =
        ::posix_spawnp(&id_, command_[0].c_str(), &files, &attributes, words.data(), environ);
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&files);
    if (error != 0) throw IoError("start", command_[0], error);
  }

  Environment& environment_;
  Command command_;
  File log_;
  std::optional<File> pipe_;
  pid_t id_ = 0;
  std::optional<int> status_;
  std::uint64_t shown_ = 0;
};

}  // namespace mrjoin::detail
