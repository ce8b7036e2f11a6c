// Whatever fails, the earlier output stays, and nothing else is left.

#include <atomic>
#include <catch2/catch.hpp>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mrjoin/table_join.hpp>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <thread>

#include "support/pipelines.hpp"

namespace failure_test {

using mrjoin::Output;
using test::Strings;

// Fails one call, or else lets it move only part of its bytes.
class FaultySystem : public test::SpyFileSystem {
 public:
  FaultySystem(int victim, bool cut_short)
      : SpyFileSystem([=, this](test::FileCall& call) {
          if (call.name == "release" || (cut_short && call.size == 0) || calls_++ != victim) {
            return std::error_code();
          }
          call.size = (call.size + 1) / 2;
          return cut_short ? std::error_code() : std::make_error_code(std::errc::io_error);
        }),
        victim_(victim) {}

  bool struck() const { return calls_ > victim_; }

 private:
  int victim_;
  std::atomic<int> calls_ = 0;
};

TEST_CASE("each call of a spilling join fails in turn, and is cut short in turn",
          "[failure][one_thread]") {
  const bool cut_short = GENERATE(false, true);
  const bool directory = GENERATE(false, true);
  const test::Folder folder;
  const std::string input = folder.write("in", test::numbered_rows(16, 16, 20'000));
  mrjoin::TableJoin join = test::join_on_k(input, input);
  join.strategy(mrjoin::ReduceSideJoin{});
  const auto run = [&](mrjoin::FileSystem* system) {
    std::filesystem::remove_all(folder / "out");
    if (!directory) folder.write("out", "earlier");
    return join.run(directory ? Output::directory(folder / "out") : Output::file(folder / "out"),
                    {.memory = test::least_memory,
                     .threads = 1,
                     .temp_dir = folder.path(),
                     .file_system = system});
  };
  const auto result = [&] { return folder.read(directory ? "out/part-r-00000" : "out"); };
  REQUIRE(run(nullptr).spilled_bytes > 0);
  const std::string expected = result();
  const std::size_t descriptors = test::open_file_count();
  int errors = 0;
  for (int victim = 0;; ++victim) {
    CAPTURE(cut_short, directory, victim);
    FaultySystem system(victim, cut_short);
    try {
      run(&system);
      REQUIRE((result() == expected));
      REQUIRE(folder.names() == Strings{"in", "out"});
    } catch (const mrjoin::IoError& error) {
      ++errors;
      REQUIRE(error.code() == std::errc::io_error);
      REQUIRE_THAT(error.what(), Catch::Contains(folder.path()));
      REQUIRE(folder.names() == (directory ? Strings{"in"} : Strings{"in", "out"}));
      if (!directory) REQUIRE(result() == "earlier");
    }
    REQUIRE(test::open_file_count() == descriptors);
    if (!system.struck()) break;
  }
  CHECK((cut_short ? errors == 0 : errors > 100));
}

struct Oops {
  std::string hook;
};

// Throws from the hook of one name.
struct Trap {
  void operator()(std::string_view hook) const {
    if (hook == armed) throw Oops{armed};
  }
  std::string armed;
};

struct TrappedMapper : mrjoin::Mapper<mrjoin::Row, int, std::string> {
  void setup(Context& context) const {
    trap("mapper setup");
    context.cache().load("object", [&] { return trap("loader"), 0; });
  }
  void map(const mrjoin::Row& row, Context& context) const {
    if (row[0] == "900") trap("map");
    context.write(row.get<int>(0), row[1]);
  }
  void cleanup(Context& /*context*/) const { trap("mapper cleanup"); }
  Trap trap;
};

struct TrappedReducer : mrjoin::Reducer<int, std::string, int, std::string> {
  void setup(Context& /*context*/) const { trap(name + " setup"); }
  void reduce(int key, Values& values, Context& context) const {
    if (key == 900) trap(name);
    context.write(key, *values.begin());
  }
  void cleanup(Context& /*context*/) const { trap(name + " cleanup"); }
  Trap trap;
  std::string name;
};

TEST_CASE("an exception from any hook reaches the caller as it was thrown", "[failure]") {
  const Trap trap{GENERATE("mapper setup", "loader", "map", "mapper cleanup", "predicate",
                           "chained map", "combiner", "partitioner", "reducer setup", "reducer",
                           "reducer cleanup", "formatter", "progress")};
  CAPTURE(trap.armed);
  const test::Folder folder;
  const mrjoin::Input input(
      mrjoin::Delimited(folder.write("in", test::numbered_rows(1000, 1000, 500))),
      TrappedMapper{{}, trap});
  folder.write("out", "earlier");
  auto join = inner_join(input, input);
  join.on([&](const auto& /*left*/, const auto& /*right*/) { return trap("predicate"), true; });
  const auto chained = [&](const auto& row, mrjoin::Context<int, std::string>& out) {
    trap("chained map");
    out.write(row.key, row.left);
  };
  mrjoin::Job job(TrappedReducer{{}, trap, "reducer"}, mrjoin::Input(join, chained));
  job.combiner(TrappedReducer{{}, trap, "combiner"}).reducers(2);
  job.partitioner([&](int key, std::size_t /*reducers*/) { return trap("partitioner"), key % 2; });
  const auto output =
      Output::file(folder / "out")
          .formatted([&](const auto& /*item*/, mrjoin::TextWriter& /*out*/) { trap("formatter"); });
  const std::size_t descriptors = test::open_file_count();
  try {
    job.run(output, {.memory = test::least_memory,
                     .threads = 4,
                     .temp_dir = folder.path(),
                     .progress = [&](const mrjoin::Progress& /*progress*/) { trap("progress"); }});
    FAIL("it did not throw");
  } catch (const Oops& oops) {
    CHECK(oops.hook == trap.armed);
  }
  CHECK(folder.read("out") == "earlier");
  CHECK(folder.names() == Strings{"in", "out"});
  CHECK(test::open_file_count() == descriptors);
}

TEST_CASE("an exception from a callback does too, and a container stays as it was", "[failure]") {
  CHECK_THROWS_AS(test::write_entries(test::numbered_entries(9),
                                      Output::callback([](const auto& /*item*/) { throw Oops{}; })),
                  Oops);
  const test::Folder folder;
  std::vector<test::NumberedRow> rows(1);
  const mrjoin::Job job(
      mrjoin::Input(mrjoin::Delimited(folder.write("in", test::numbered_rows(999, 9) + "short\n")),
                    test::AllColumns{}));
  CHECK_THROWS_AS(job.run(Output::container(rows), {.split_size = 100}), mrjoin::InputError);
  CHECK(rows.size() == 1);
}

TEST_CASE("progress grows to its total in each step", "[progress]") {
  const test::Folder folder;
  const std::string input = folder.write("in", test::numbered_rows(5000, 5000));
  std::vector<mrjoin::Progress> seen;
  test::join_on_k(input, input)
      .run(Output::file(folder / "out"),
           {.threads = 1, .split_size = 1000, .progress = [&](const mrjoin::Progress& progress) {
              seen.push_back(progress);
            }});
  REQUIRE(seen.size() > 50);
  CHECK(std::is_sorted(seen.begin(), seen.end(), [](const auto& a, const auto& b) {
    return std::tie(a.step, a.done) < std::tie(b.step, b.done);
  }));
  CHECK(seen.back().step == 2);
  CHECK(seen.back().total == std::filesystem::file_size(input));
  CHECK(seen.back().done == seen.back().total);
}

#ifdef __cpp_lib_jthread
// Neither would end by itself in any time that a test has.
TEST_CASE("a stop request ends a runaway join, and one that waits for a pipe", "[progress]") {
  const test::Folder folder;
  const std::string rows = folder.write("in", test::numbered_rows(300'000, 1));
  const test::NamedPipe pipe;
  const bool waits = GENERATE(false, true);
  std::stop_source stop;
  const std::jthread stopper([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    stop.request_stop();
  });
  CHECK_THROWS_AS(test::join_on_k(waits ? pipe.path() : rows, rows)
                      .run(Output::file(waits ? folder / "out" : test::null_device()),
                           {.stop = stop.get_token()}),
                  mrjoin::Cancelled);
  CHECK(folder.names() == Strings{"in"});
}

TEST_CASE("a stop request ends a join whose reader has stalled", "[progress]") {
  const test::Folder folder;
  const std::string rows = folder.write("in", test::numbered_rows(300'000, 1));
  test::NamedPipe pipe;
  std::stop_source stop;
  const std::jthread reader([&] {
    pipe.read_some();
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    stop.request_stop();
  });
  CHECK_THROWS_AS(
      test::join_on_k(rows, rows).run(Output::file(pipe.path()), {.stop = stop.get_token()}),
      mrjoin::Cancelled);
}
#endif

// Notes which threads close spill files.
class SpillWatcher : public test::SpyFileSystem {
 public:
  SpillWatcher()
      : SpyFileSystem(test::watching("", [this](const test::FileCall& call) { see(call); })) {}

  std::set<std::uint64_t> open_spills;
  std::set<std::thread::id> closers;

 private:
  void see(const test::FileCall& call) {
    if (call.mode != mrjoin::OpenMode::scratch) return;
    std::unique_lock lock(mutex_);
    if (call.name == "release" && open_spills.erase(call.inode) > 0) {
      closers.insert(std::this_thread::get_id());
    }
    if (call.name != "write") return;
    // The first to spill waits for another, so that no worker can take all of the input.
    open_spills.insert(call.inode);
    opened_.notify_all();
    opened_.wait_for(lock, std::chrono::seconds(10), [&] { return open_spills.size() > 1; });
  }

  std::mutex mutex_;
  std::condition_variable opened_;
};

TEST_CASE("large spill files are all closed, and not by one thread", "[failure]") {
  const test::Folder folder;
  mrjoin::TableJoin join =
      test::join_on_k(folder.write("left", test::numbered_rows(2000, 2000, 10'000)),
                      folder.write("right", test::numbered_rows(2000, 2000)));
  if (GENERATE(false, true)) {
    join.strategy(mrjoin::MapSideJoin{}).order(mrjoin::RowOrder::key);
  } else {
    join.strategy(mrjoin::ReduceSideJoin{});
  }
  SpillWatcher system;
  const mrjoin::JoinReport report =
      join.run(Output::file(folder / "out"),
               {.memory = 8 * test::least_memory, .threads = 2, .file_system = &system});
  CHECK(report.rows_out == 2000);
  CHECK(system.open_spills.empty());
  CHECK(system.closers.size() > 1);
}

TEST_CASE("a budget below the least is refused", "[budget]") {
  const test::Folder folder;
  CHECK_THROWS_WITH(
      test::read_rows(folder.write("a.csv", "k\n"), {}, {.memory = test::least_memory - 1}),
      Catch::Contains("1 MiB"));
}

}  // namespace failure_test
