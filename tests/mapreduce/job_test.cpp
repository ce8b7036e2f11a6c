#include <algorithm>
#include <atomic>
#include <catch2/catch.hpp>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <mrjoin/join.hpp>
#include <mutex>
#include <numeric>
#include <set>
#include <string>
#include <vector>

#include "support/pipelines.hpp"
#include "support/random.hpp"

namespace job_test {

using Catch::Contains;
using mrjoin::Input;
using mrjoin::Job;
using mrjoin::Output;
using test::Strings;
using Count = std::pair<std::string, std::int64_t>;
using Counts = std::vector<Count>;

struct CopyCount : mrjoin::Mapper<Count, std::string, std::int64_t> {
  static void map(const Count& count, Context& context) {
    context.write(count.first, count.second);
    ++context.counter("mapped");
  }
};

struct Sum : mrjoin::Reducer<std::string, std::int64_t, std::string, std::int64_t> {
  static void reduce(const std::string& key, Values& values, Context& context) {
    context.write(key, std::accumulate(values.begin(), values.end(), std::int64_t{0}));
  }
};

// Goes through its values twice, the second time to write them.
struct Replay : mrjoin::Reducer<std::string, std::int64_t, std::string, std::int64_t> {
  static void reduce(const std::string& key, Values& values, Context& context) {
    context.counter("seen") += std::distance(values.begin(), values.end());
    for (const std::int64_t value : values) context.write(key, value);
  }
};

Counts any_counts(test::Random& random, std::size_t rows, std::size_t keys) {
  const std::string prefix(random.pick({0U, 6U, 120U}), 'p');
  Counts counts(rows);
  for (auto& [key, value] : counts) {
    key = prefix + std::to_string(random.one_in(2) ? 0 : random.below(keys));
    value = static_cast<std::int64_t>(random.below(2000)) - 1000;
  }
  return counts;
}

Counts sums_of(const Counts& counts) {
  std::map<std::string, std::int64_t> sums;
  for (const auto& [key, value] : counts) sums[key] += value;
  return {sums.begin(), sums.end()};
}

TEST_CASE("a job sorts and groups as a map does, whatever has to spill", "[job]") {
  std::map<std::string, std::int64_t> total;
  for (unsigned seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    test::Random random(seed);
    const Counts counts = any_counts(random, seed < 2 ? seed : random.pick({300U, 70'000U}),
                                     random.pick({3U, 5000U}));
    const mrjoin::Options options{.memory = test::least_memory * random.pick({1U, 1U, 64U}),
                                  .threads = 1 + random.below(4),
                                  .split_size = 4000};
    const Input input(mrjoin::in_memory(counts), CopyCount{});

    Counts sums;
    Job summing(Sum{}, input);
    if (seed % 2 == 0) summing.combiner(Sum{});
    CHECK(summing.run(Output::container(sums), options)["mapped"] == std::ssize(counts));
    CHECK((sums == sums_of(counts)));

    Counts all;
    Job sorting(Replay{}, input);
    if (seed % 3 == 0) sorting.reducers(5).total_order();
    const mrjoin::Counters counters = sorting.sort_values().run(Output::container(all), options);
    CHECK((all == test::sorted(counts)));
    CHECK(counters["seen"] == std::ssize(counts));
    CHECK(counters["shuffled_records"] == std::ssize(counts));
    for (const auto& [name, amount] : counters.values) total[name] += amount;
  }
  for (const char* way : {"spilled_bytes", "merged_runs", "spilled_groups"}) {
    CAPTURE(way);
    CHECK(total[way] > 0);
  }
}

TEST_CASE("a combiner shrinks the shuffle", "[job]") {
  const Counts counts(10'000, {"a", 1});
  Counts sums;
  CHECK(Job(Sum{}, Input(mrjoin::in_memory(counts), CopyCount{}))
            .combiner(Sum{})
            .run(Output::container(sums))["shuffled_records"] < 100);
  CHECK(sums == Counts{{"a", 10'000}});
}

// Holds the first write up until a second one has begun.
class MeetingWrites : public test::SpyFileSystem {
 public:
  MeetingWrites()
      : SpyFileSystem(test::watching("write", [this](const test::FileCall& /*call*/) {
          std::unique_lock lock(mutex_);
          if (++writes_ == 1) {
            met = begun_.wait_for(lock, std::chrono::seconds(10), [&] { return writes_ > 1; });
          }
          begun_.notify_all();
        })) {}

  bool met = false;

 private:
  std::mutex mutex_;
  std::condition_variable begun_;
  int writes_ = 0;
};

TEST_CASE("reducers write their parts side by side", "[job]") {
  const test::Folder folder;
  const Counts counts{{"a", 1}, {"b", 2}, {"a", 3}};
  Job job(Sum{}, Input(mrjoin::in_memory(counts), CopyCount{}));
  job.reducers(2).partitioner(
      [](const std::string& key, std::size_t /*reducers*/) { return key == "a" ? 0U : 1U; });
  MeetingWrites system;
  job.run(Output::directory(folder / "out"), {.threads = 2, .file_system = &system});
  CHECK(system.met);
  CHECK(folder.read("out/part-r-00000") == "a\t4\n");
  CHECK(folder.read("out/part-r-00001") == "b\t2\n");
}

TEST_CASE("parts that are written at once stay sorted, and are complete", "[job]") {
  const test::Folder folder;
  Counts counts;
  Strings expected;
  for (int i = 10'000; i < 20'000; ++i) {
    counts.emplace_back(std::to_string(29'999 - i), 1);
    expected.push_back(std::to_string(i) + "\t1");
  }
  Job job(Sum{}, Input(mrjoin::in_memory(counts), CopyCount{}));
  job.reducers(5).run(Output::directory(folder / "out"),
                      {.memory = test::least_memory, .threads = 4});
  Strings all;
  for (int part = 0; part < 5; ++part) {
    const Strings lines = test::lines_of(folder.read("out/part-r-0000" + std::to_string(part)));
    CHECK(std::is_sorted(lines.begin(), lines.end()));
    all.insert(all.end(), lines.begin(), lines.end());
  }
  std::sort(all.begin(), all.end());
  CHECK((all == expected));
}

TEST_CASE("each reducer writes a sorted part", "[job]") {
  const test::Folder folder;
  Counts counts;
  for (int i = 999; i >= 100; --i) counts.emplace_back(std::to_string(i), i);
  Job job(Sum{}, Input(mrjoin::in_memory(counts), CopyCount{}));
  job.reducers(3);
  const auto parts = [&] {
    job.run(Output::directory(folder / "out"));
    CHECK(test::names_in(folder / "out") ==
          Strings{"_SUCCESS", "part-r-00000", "part-r-00001", "part-r-00002"});
    std::vector<Strings> lines;
    for (const char* name : {"0", "1", "2"}) {
      lines.push_back(test::lines_of(folder.read(std::string("out/part-r-0000") + name)));
      CHECK(std::is_sorted(lines.back().begin(), lines.back().end()));
    }
    CHECK(lines[0].size() + lines[1].size() + lines[2].size() == counts.size());
    return lines;
  };

  SECTION("by hash") {
    for (const Strings& part : parts()) CHECK(part.size() > 200);
  }
  SECTION("by range") {
    job.total_order();
    const auto lines = parts();
    for (const Strings& part : lines) REQUIRE(part.size() > 200);
    CHECK(lines[0].back() < lines[1].front());
    CHECK(lines[1].back() < lines[2].front());
  }
  SECTION("by a partitioner") {
    job.partitioner([](const std::string& key, std::size_t reducers) {
      return key == "500" ? reducers - 1 : 0;
    });
    CHECK(parts()[2] == Strings{"500\t500"});
  }
  SECTION("but not by one that points past them") {
    job.partitioner([](const std::string& /*key*/, std::size_t reducers) { return reducers; });
    CHECK_THROWS_WITH(job.run(Output::directory(folder / "out")), Contains("partition 3"));
  }
}

// Counts the rows of its file, and labels them from the cache.
struct Labeller : mrjoin::Mapper<mrjoin::Row, std::string, std::int64_t> {
  void setup(Context& context) {
    const auto load = [this](const std::string& path) {
      ++*loads;
      return test::read_file(path);
    };
    label = context.cache().load("label", load) + context.cache().get<std::string>("mark") +
            context.file().back();
  }
  void map(const mrjoin::Row& /*row*/, Context& /*context*/) { ++rows; }
  void cleanup(Context& context) const { context.write(label, rows); }

  std::atomic<int>* loads = nullptr;
  std::string label{};
  std::int64_t rows = 0;
};

TEST_CASE("mappers know their file, and share what the cache loads once", "[job]") {
  const test::Folder folder;
  folder.write("in/a", test::numbered_rows(3000, 1));
  folder.write("in/b", test::numbered_rows(5, 1));
  std::atomic<int> loads = 0;
  const Counts extra{{"z", 1}};
  Job job(Sum{}, Input(mrjoin::Delimited(folder / "in"), Labeller{{}, &loads}),
          Input(mrjoin::in_memory(extra), CopyCount{}));
  Counts sums;
  CHECK_THROWS_WITH(job.run(Output::container(sums)), Contains("add_cache_"));
  job.add_cache_file(folder.write("text", "file") + "#label")
      .add_cache_object("mark", std::string("-"));
  job.run(Output::container(sums), {.threads = 4, .split_size = 100});
  CHECK(sums == Counts{{"file-a", 3000}, {"file-b", 5}, {"z", 1}});
  CHECK(loads == 1);
}

TEST_CASE("a callback is never called twice at once, and gets a map-only job in order", "[job]") {
  test::Random random(1);
  const Counts counts = any_counts(random, 20'000, 100);
  Counts seen;
  Job(Input(mrjoin::in_memory(counts), CopyCount{}))
      .run(Output::callback([&](const Count& count) { seen.push_back(count); }),
           {.threads = 4, .split_size = 500});
  CHECK((seen == counts));
}

TEST_CASE("any number of reducers read what has spilled only a few times", "[job]") {
  test::Random random(3);
  Counts counts(20'000);
  for (auto& [key, value] : counts) key = std::to_string(random.below(1'000'000));
  const std::size_t reducers = GENERATE(7U, 5000U, 100'000U);
  const bool by_range = GENERATE(false, true);
  CAPTURE(reducers, by_range);
  Job job(Sum{}, Input(mrjoin::in_memory(counts), CopyCount{}));
  job.reducers(reducers);
  if (by_range) job.total_order();
  test::MeteredSystem system;
  Counts sums;
  const mrjoin::Counters counters =
      job.run(Output::container(sums),
              {.memory = test::least_memory, .threads = 3, .file_system = &system});
  CHECK(((by_range ? sums : test::sorted(sums)) == sums_of(counts)));
  CHECK(counters["shuffled_records"] == std::ssize(counts));
  CHECK(counters["spilled_bytes"] > 0);
  CHECK(system.bytes < 4 * counters["spilled_bytes"]);
}

TEST_CASE("records that are larger than the budget are sorted too", "[job]") {
  Counts counts;
  for (int i = 0; i < 12; ++i) counts.emplace_back(std::string(1'100'000, "dbca"[i % 4]), i);
  Counts sums;
  Job(Sum{}, Input(mrjoin::in_memory(counts), CopyCount{}))
      .run(Output::container(sums), {.memory = test::least_memory, .threads = 4, .split_size = 1});
  CHECK((sums == sums_of(counts)));
}

// Programs take references to these members.
static_assert(std::is_same_v<decltype(mrjoin::Stage::sorted), bool>);
#ifdef __cpp_lib_jthread
static_assert(std::is_same_v<decltype(mrjoin::Options::stop), std::stop_token>);
#endif

}  // namespace job_test
