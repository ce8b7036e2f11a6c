// A child process. Its arguments go to it as they are, through no shell.
#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "mrjoin/core/run/compression.hpp"
#include "mrjoin/io/files/file.hpp"
#include "mrjoin/io/files/pipe.hpp"
#include "mrjoin/platform/posix/processes.hpp"
#include "mrjoin/platform/threads.hpp"

namespace mrjoin::detail {

using Command = std::vector<std::string>;

inline Command operator+(Command command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

// Returns the command as text that people can read, and paste into a shell.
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

// The destructor closes the child's input, which asks it to end, and waits for it.
class Process {
 public:
  // All that the child prints goes to `log`.
  Process(const Environment& environment, const Command& command, const Pipe& log) {
    std::error_code error;
    const std::array<int, 2> ends = platform::make_pipe(error);
    throw_if(error, "start", command[0]);
    far_end_.emplace(Descriptor::owning(ends[0]));
    input_.emplace(environment, Descriptor::owning(ends[1]), "the pipe to the engine");
    id_ = platform::spawn(command, ends[0], log.descriptor().number(), error);
    throw_if(error, "start", command[0]);
  }

  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    input_.reset();
    // A child that is stuck in a request does not look at its input.
    const Deadline patience = Deadline::clock::now() + std::chrono::seconds(5);
    while (!has_ended() && Deadline::clock::now() < patience) {
      platform::sleep_for(std::chrono::milliseconds(10));
    }
    if (!has_ended_) platform::ask_to_end(id_);
    while (!has_ended_) has_ended_ = platform::has_ended(id_, true);
  }

  const Pipe& input() const { return input_.value(); }

  bool has_ended() { return has_ended_ = has_ended_ || platform::has_ended(id_, false); }

 private:
  // The child's end of the pipe stays open, so that writing to a dead child raises no SIGPIPE.
  std::optional<Descriptor> far_end_;
  std::optional<Pipe> input_;
  pid_t id_ = 0;
  bool has_ended_ = false;
};

}  // namespace mrjoin::detail
