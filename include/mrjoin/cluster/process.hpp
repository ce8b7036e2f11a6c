// A child process. Its arguments go to it as they are, through no shell.
#pragma once

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/core/file.hpp"
#include "mrjoin/platform/processes.hpp"
#include "mrjoin/platform/threads.hpp"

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

  Process(Environment& environment, const Command& command, Pipe pipe = Pipe::none)
      : environment_(environment), log_(create_spill_file(environment)) {
    std::optional<File> far_end;
    if (pipe != Pipe::none) {
      const std::optional<std::array<int, 2>> ends = platform::make_pipe();
      if (!ends) throw IoError("start", command[0], errno);
      pipe_.emplace(environment, (*ends)[pipe == Pipe::input ? 1 : 0], "the pipe of " + command[0]);
      far_end.emplace(environment, (*ends)[pipe == Pipe::input ? 0 : 1], "");
    }
    const std::optional<pid_t> id = platform::spawn(
        command, pipe == Pipe::input ? far_end->descriptor() : -1,
        pipe == Pipe::output ? far_end->descriptor() : log_.descriptor(), log_.descriptor());
    if (!id) throw IoError("start", command[0], errno);
    id_ = *id;
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    if (status_) return;
    platform::ask_to_end(id_);
    pipe_.reset();
    wait_regardless();
  }

  const File& pipe() const { return pipe_.value(); }

  bool has_ended() {
    if (!status_) status_ = platform::exit_status(id_, false);
    return status_.has_value();
  }

  // Closes the pipe. Returns whether it succeeded.
  bool wait(bool show_log = false) {
    pipe_.reset();
    for (bool ended = false; !ended;) {
      environment_.check_stop();
      ended = has_ended();
      if (show_log) show_new_log();
      if (!ended) platform::sleep_for(stop_poll_time);
    }
    return status_ == 0;
  }

  // For cleaning up, which a stop request must not cut short.
  void wait_regardless() {
    while (!status_) status_ = platform::exit_status(id_, true);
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
    platform::print_error(text);
    shown_ += text.size();
  }

  [[noreturn]] void fail(std::string_view what) const {
    if (status_ == platform::lost_status) {
      throw Error(message("cannot tell whether ", what,
                          " succeeded: another part of this program took its exit status"));
    }
    constexpr std::size_t most = 1000;
    std::string text = log();
    text.erase(text.find_last_not_of('\n') + 1);
    throw Error(message(what, " failed: ", text.substr(text.size() - std::min(text.size(), most))));
  }

 private:
  Environment& environment_;
  File log_;
  std::optional<File> pipe_;
  pid_t id_ = 0;
  std::optional<int> status_;
  std::uint64_t shown_ = 0;
};

}  // namespace mrjoin::detail
