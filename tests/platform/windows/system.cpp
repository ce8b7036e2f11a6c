#include "support/system.hpp"

#include <windows.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <random>

namespace test {

const char* null_device() { return "NUL"; }

// Handles are small multiples of 4.
std::size_t open_file_count() {
  std::size_t count = 0;
  for (std::uintptr_t handle = 4; handle < 2048; handle += 4) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    count += ::GetFileType(reinterpret_cast<HANDLE>(handle)) == FILE_TYPE_DISK ? 1U : 0U;
  }
  return count;
}

int run_command(const std::string& command) {
  return std::system(command.c_str());  // NOLINT(cert-env33-c, concurrency-mt-unsafe)
}

struct NamedPipe::State {
  std::string path = R"(\\.\pipe\mrjoin-test-)" + std::to_string(std::random_device()());
  HANDLE end = ::CreateNamedPipeA(path.c_str(), PIPE_ACCESS_DUPLEX, 0, 1, 4096, 4096, 0, nullptr);
};

NamedPipe::NamedPipe() : state_(std::make_unique<State>()) {}
NamedPipe::~NamedPipe() { ::CloseHandle(state_->end); }

const std::string& NamedPipe::path() const { return state_->path; }

void NamedPipe::write(std::string_view bytes) {
  DWORD count = 0;
  ::ConnectNamedPipe(state_->end, nullptr);
  ::WriteFile(state_->end, bytes.data(), static_cast<DWORD>(bytes.size()), &count, nullptr);
}

void NamedPipe::finish_writing() {
  ::FlushFileBuffers(state_->end);
  ::DisconnectNamedPipe(state_->end);
}

std::string NamedPipe::read_some() {
  std::array<char, 512> bytes{};
  DWORD count = 0;
  ::ConnectNamedPipe(state_->end, nullptr);
  ::ReadFile(state_->end, bytes.data(), bytes.size(), &count, nullptr);
  return {bytes.data(), count};
}

}  // namespace test
