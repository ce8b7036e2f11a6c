#include "support/system.hpp"

#include <sys/stat.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "support/files.hpp"

namespace test {

const char* null_device() { return "/dev/null"; }
std::size_t open_file_count() { return names_in("/dev/fd").size(); }

int run_command(const std::string& command) {
  const int status = std::system(command.c_str());  // NOLINT(cert-env33-c, concurrency-mt-unsafe)
  return WEXITSTATUS(status);
}

struct NamedPipe::State {
  Folder folder;
  std::string path = folder / "pipe";
  std::fstream end;
};

NamedPipe::NamedPipe() : state_(std::make_unique<State>()) {
  if (::mkfifo(path().c_str(), 0600) != 0) throw std::runtime_error("cannot make " + path());
}
NamedPipe::~NamedPipe() = default;

const std::string& NamedPipe::path() const { return state_->path; }

void NamedPipe::write(std::string_view bytes) {
  if (!state_->end.is_open()) state_->end.open(path(), std::ios::out);
  state_->end << bytes << std::flush;
}

void NamedPipe::finish_writing() { state_->end.close(); }

std::string NamedPipe::read_some() {
  if (!state_->end.is_open()) state_->end.open(path(), std::ios::in);
  char byte = 0;
  return state_->end.get(byte) ? std::string(1, byte) : "";
}

}  // namespace test
