// A library to preload on Linux, which measures how far a run could use more cores than there are.
//
// A phase ends whenever the main thread wakes all workers. With a core for each, it would take as
// long as its busiest thread, and at worst also as long as its busiest mutex is held. At exit this
// prints the sums of those two over all phases, in CPU seconds.

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <utility>

namespace {

std::int64_t nanoseconds_of(clockid_t clock) {
  timespec time{};
  return ::clock_gettime(clock, &time) == 0 ? time.tv_sec * 1'000'000'000 + time.tv_nsec : -1;
}

template <class Function>
Function* original(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

struct Thread {
  clockid_t clock = 0;
  std::atomic<bool> is_known = false;
  std::atomic<std::int64_t> final_time = 0;
  std::int64_t phase_start = 0;
};

// Mutexes are told apart by a hash of their addresses.
struct Lock {
  std::atomic<std::int64_t> held = 0;
  std::int64_t since = 0;
};

std::array<Thread, 1024> threads;
std::atomic<std::size_t> thread_count = 0;
std::array<Lock, 65521> locks;
std::int64_t clock_cost = 0;  // of one reading, which every interval includes
std::int64_t busiest_threads = 0;
std::int64_t busiest_locks = 0;

struct OwnThread {
  OwnThread() {
    ::pthread_getcpuclockid(::pthread_self(), &thread.clock);
    thread.is_known = true;
  }
  OwnThread(const OwnThread&) = delete;
  OwnThread& operator=(const OwnThread&) = delete;
  ~OwnThread() { thread.final_time = nanoseconds_of(CLOCK_THREAD_CPUTIME_ID); }

  Thread& thread = threads.at(thread_count++);
};

Lock& lock_of(const pthread_mutex_t* mutex) {
  return locks.at(reinterpret_cast<std::uintptr_t>(mutex) / 8 % locks.size());
}

void note_locked(const pthread_mutex_t* mutex) {
  thread_local const OwnThread own;
  lock_of(mutex).since = nanoseconds_of(CLOCK_THREAD_CPUTIME_ID);
}

void note_unlocking(const pthread_mutex_t* mutex) {
  Lock& lock = lock_of(mutex);
  const std::int64_t since = std::exchange(lock.since, 0);
  if (since != 0) lock.held += nanoseconds_of(CLOCK_THREAD_CPUTIME_ID) - since - clock_cost;
}

void end_phase() {
  std::int64_t most = 0;
  for (Thread& thread : threads) {
    if (!thread.is_known) continue;
    const std::int64_t now = std::max(nanoseconds_of(thread.clock), thread.final_time.load());
    most = std::max(most, now - std::exchange(thread.phase_start, now));
  }
  busiest_threads += most;
  // The time of this loop is no part of the next phase.
  const std::int64_t before = nanoseconds_of(CLOCK_THREAD_CPUTIME_ID);
  most = 0;
  for (Lock& lock : locks) {
    if (lock.held != 0) most = std::max(most, lock.held.exchange(0));
  }
  busiest_locks += most;
  threads[0].phase_start += nanoseconds_of(CLOCK_THREAD_CPUTIME_ID) - before;
}

[[gnu::constructor]] void begin() {
  constexpr int readings = 100;
  const std::int64_t start = nanoseconds_of(CLOCK_THREAD_CPUTIME_ID);
  for (int i = 1; i < readings; ++i) nanoseconds_of(CLOCK_THREAD_CPUTIME_ID);
  clock_cost = (nanoseconds_of(CLOCK_THREAD_CPUTIME_ID) - start) / readings;
  const pthread_mutex_t none{};
  note_locked(&none);  // so that the main thread is the first
}

[[gnu::destructor]] void report() {
  end_phase();
  std::printf("%f %f\n", static_cast<double>(busiest_threads) / 1e9,
              static_cast<double>(busiest_locks) / 1e9);
}

}  // namespace

// Each of these replaces the C library's function that its label names.
namespace phase_probe {

int lock(pthread_mutex_t* mutex) __asm__("pthread_mutex_lock");
int lock(pthread_mutex_t* mutex) {
  static auto* const real = original(lock, "pthread_mutex_lock");
  const int result = real(mutex);
  note_locked(mutex);
  return result;
}

int unlock(pthread_mutex_t* mutex) __asm__("pthread_mutex_unlock");
int unlock(pthread_mutex_t* mutex) {
  static auto* const real = original(unlock, "pthread_mutex_unlock");
  note_unlocking(mutex);
  return real(mutex);
}

int wait(pthread_cond_t* signal, pthread_mutex_t* mutex) __asm__("pthread_cond_wait");
int wait(pthread_cond_t* signal, pthread_mutex_t* mutex) {
  static auto* const real = original(wait, "pthread_cond_wait");
  note_unlocking(mutex);
  const int result = real(signal, mutex);
  note_locked(mutex);
  return result;
}

int wait_until(pthread_cond_t* signal, pthread_mutex_t* mutex, clockid_t clock,
               const timespec* time) __asm__("pthread_cond_clockwait");
int wait_until(pthread_cond_t* signal, pthread_mutex_t* mutex, clockid_t clock,
               const timespec* time) {
  static auto* const real = original(wait_until, "pthread_cond_clockwait");
  note_unlocking(mutex);
  const int result = real(signal, mutex, clock, time);
  note_locked(mutex);
  return result;
}

int wake_all(pthread_cond_t* signal) __asm__("pthread_cond_broadcast");
int wake_all(pthread_cond_t* signal) {
  static auto* const real = original(wake_all, "pthread_cond_broadcast");
  if (::gettid() == ::getpid()) end_phase();
  return real(signal);
}

}  // namespace phase_probe
