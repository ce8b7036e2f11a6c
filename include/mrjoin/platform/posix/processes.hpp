// Child processes and pipes, for clusters.
#pragma once

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __APPLE__
#include <crt_externs.h>
#endif

#include <array>
#include <cerrno>
#include <csignal>
#include <string>
#include <system_error>
#include <vector>

#include "mrjoin/platform/posix/descriptor.hpp"

namespace mrjoin::detail::platform {

// Returns the reading end, and then the writing one.
inline std::array<int, 2> make_pipe(std::error_code& error) {
  std::array<int, 2> ends{-1, -1};
#ifdef __linux__
  error = error_of(::pipe2(ends.data(), O_CLOEXEC));
#else
  error = error_of(::pipe(ends.data()));
  for (const int end : ends) ::fcntl(end, F_SETFD, FD_CLOEXEC);
#endif
  return ends;
}

inline std::error_code make_named_pipe(const std::string& path) {
  return error_of(::mkfifo(path.c_str(), 0600));
}

// Enlarges a pipe's buffer, so that large blocks pass with fewer context switches.
inline void widen_pipe([[maybe_unused]] int end) {
#ifdef __linux__
  ::fcntl(end, F_SETPIPE_SZ, 1 << 20);
#endif
}

inline char** environment_variables() {
#ifdef __APPLE__
  return *::_NSGetEnviron();
#else
  return environ;
#endif
}

// Starts a child process, whose output all goes to `log`.
inline pid_t spawn(std::vector<std::string> command, int input, int log, std::error_code& error) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t files{};
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&files, log, STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&files, log, STDERR_FILENO);
  // Signals that this process blocks or ignores must reach the child.
  posix_spawnattr_t attributes{};
  sigset_t signals{};
  ::posix_spawnattr_init(&attributes);
  sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGCHLD);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t id = 0;
  const int failure =
      ::posix_spawnp(&id, words[0], &files, &attributes, words.data(), environment_variables());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  error.assign(failure, std::generic_category());
  return id;
}

inline void ask_to_end(pid_t child) { ::kill(child, SIGTERM); }

// Returns true if the child has exited, even if another part of the program has taken its exit
// status or SIGCHLD is ignored.
inline bool has_ended(pid_t child, bool wait) {
  const pid_t ended = ::waitpid(child, nullptr, wait ? 0 : WNOHANG);
  return ended == child || (ended < 0 && errno != EINTR);
}

// Returns a new descriptor for standard output. What is printed from then on goes to standard
// error.
inline int divert_standard_output() {
  const int output = ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  return output;
}

}  // namespace mrjoin::detail::platform
