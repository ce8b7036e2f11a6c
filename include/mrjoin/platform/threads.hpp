#pragma once

#include <chrono>
#include <forward_list>
#include <functional>
#include <new>
#include <system_error>
#include <thread>
#include <utility>

namespace mrjoin::detail::platform {

// A group of threads, which its destructor joins.
class Threads {
 public:
  Threads() = default;
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads() { join(); }

  // Starts a thread, or returns the reason why it cannot. `work` must not throw.
  [[nodiscard]] std::error_code start(std::function<void()> work) noexcept {
    try {
      threads_.emplace_front(std::move(work));
      return {};
    } catch (const std::system_error& error) {
      return error.code();
    } catch (const std::bad_alloc&) {
      return std::make_error_code(std::errc::not_enough_memory);
    }
  }

  void join() {
    for (std::thread& thread : threads_) thread.join();
    threads_.clear();
  }

 private:
  std::forward_list<std::thread> threads_;
};

inline void sleep_for(std::chrono::milliseconds time) { std::this_thread::sleep_for(time); }

}  // namespace mrjoin::detail::platform
