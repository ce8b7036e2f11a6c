// What the tests need of the operating system. Each folder under platform/ has the definitions.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace test {

const char* null_device();
std::size_t open_file_count();

// Returns the exit status of a command of the system's shell.
int run_command(const std::string& command);

// The test's end of a named pipe, which connects when it is first used.
class NamedPipe {
 public:
  NamedPipe();
  NamedPipe(const NamedPipe&) = delete;
  NamedPipe& operator=(const NamedPipe&) = delete;
  ~NamedPipe();

  const std::string& path() const;
  void write(std::string_view bytes);
  void finish_writing();
  // Returns an empty string at the end.
  std::string read_some();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace test
