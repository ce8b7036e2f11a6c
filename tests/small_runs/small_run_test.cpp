// A program of its own, since it stands between the library and two functions of the system.

#include <dlfcn.h>
#include <pthread.h>
#include <sys/resource.h>

#include <atomic>
#include <catch2/catch.hpp>
#include <functional>
#include <mrjoin/join.hpp>
#include <numeric>
#include <vector>

namespace small_run_test {

std::atomic<int> threads_started = 0;
std::atomic<int> limits_asked = 0;

template <class Function>
Function* systems_own(const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

}  // namespace small_run_test

// NOLINTBEGIN(misc-definitions-in-headers)
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                              void* (*work)(void*), void* argument) noexcept {
  ++small_run_test::threads_started;
  return small_run_test::systems_own<decltype(pthread_create)>("pthread_create")(thread, attributes,
                                                                                 work, argument);
}

extern "C" int getrlimit(int resource, rlimit* limit) noexcept {
  ++small_run_test::limits_asked;
  return small_run_test::systems_own<decltype(getrlimit)>("getrlimit")(resource, limit);
}
// NOLINTEND(misc-definitions-in-headers)

namespace small_run_test {

std::vector<int> numbers(std::size_t count) {
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

auto side(std::size_t count) { return mrjoin::keyed(numbers(count), std::identity()); }

void count_values(int key, mrjoin::Values<int>& values, mrjoin::Context<int, std::size_t>& out) {
  out.write(key, values.size());
}

TEST_CASE("a small run starts no thread, and does not ask for the machine's limits") {
  threads_started = limits_asked = 0;
  const mrjoin::Options options{.threads = 4};
  const mrjoin::LookupTable table(side(200'000), options);
  CHECK(threads_started > 0);
  CHECK(limits_asked == 1);

  threads_started = limits_asked = 0;
  CHECK(left_join(side(10), table).collect(options).size() == 10);
  CHECK(left_semi_join(table, side(10)).collect(options).size() == 10);
  CHECK(full_join(side(10), side(100)).collect(options).size() == 100);
  CHECK(inner_join(side(10), side(100), mrjoin::ReduceSideJoin{}).collect(options).size() == 10);
  CHECK(mrjoin::Job(count_values, side(100)).collect(options).size() == 100);
  CHECK(threads_started == 0);
  CHECK(limits_asked == 0);
}

TEST_CASE("a small input that its mapper makes large gets the whole budget") {
  const auto expand = [](int /*element*/, mrjoin::Context<int, int>& out) {
    for (int key = 0; key < 600'000; ++key) out.write(key, key);
  };
  const mrjoin::Input large(mrjoin::in_memory(numbers(1)), expand);
  const auto ignore = mrjoin::Output::callback([](const auto& /*row*/) {});
  CHECK(mrjoin::Job(count_values, large).run(ignore)["spilled_bytes"] == 0);
  for (const auto& join :
       {inner_join(side(1), large),
        inner_join(side(1), large, mrjoin::MapSideJoin(mrjoin::JoinSide::right))}) {
    const mrjoin::JoinReport report = join.run(ignore);
    CHECK(report.strategy == "map-side");
    CHECK(report.spilled_bytes == 0);
    CHECK(report.right.rows == 600'000);
  }
}

}  // namespace small_run_test
