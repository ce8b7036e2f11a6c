// Who does the work: all workers under a hot key, and the table of the side that writes less.

#include <atomic>
#include <catch2/catch.hpp>
#include <condition_variable>
#include <mrjoin/table_join.hpp>
#include <mutex>
#include <numeric>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "support/files.hpp"

namespace skew_test {

// Holds each thread that comes until so many have. So they meet only if all get a share.
class Meeting {
 public:
  explicit Meeting(std::size_t threads) : wanted_(threads) {}

  void attend() {
    if (has_met_) return;
    std::unique_lock lock(mutex_);
    threads_.insert(std::this_thread::get_id());
    changed_.notify_all();
    changed_.wait_for(lock, std::chrono::seconds(20), [&] { return threads_.size() >= wanted_; });
    has_met_ = true;
  }

  std::size_t threads() const { return threads_.size(); }

 private:
  std::size_t wanted_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::set<std::thread::id> threads_;
  std::atomic<bool> has_met_ = false;
};

struct OneKey : mrjoin::Mapper<int, int, int> {
  static void map(int number, Context& context) { context.write(0, number); }
};

TEST_CASE("The rows of one key come from all workers") {
  std::vector<int> numbers(1200);
  std::iota(numbers.begin(), numbers.end(), 0);
  const mrjoin::Input side(mrjoin::in_memory(numbers), OneKey{});
  const std::size_t strategy = GENERATE(0U, 1U, 2U, 3U);
  CAPTURE(strategy);
  auto join = strategy == 0   ? inner_join(side, side)
              : strategy == 1 ? inner_join(side, side, mrjoin::MapSideJoin{})
              : strategy == 2 ? inner_join(side, side, mrjoin::ReduceSideJoin{})
                              : inner_join(side, side, mrjoin::SemiJoin{});
  Meeting meeting(8);
  join.on([&](int left, int right) { return meeting.attend(), left % 100 == right % 100; });
  std::vector<mrjoin::Joined<int, int, int>> rows;
  const auto report = join.run(mrjoin::Output::container(rows), {.threads = 8});
  CHECK(meeting.threads() == 8);
  CHECK(std::set(rows.begin(), rows.end()).size() == 1200 * 12);
  CHECK(rows.size() == 1200 * 12);
  CHECK(report.left.matched + report.right.matched == 2400);
  if (strategy < 2) {
    CHECK(std::is_sorted(rows.begin(), rows.end(),
                         [](const auto& a, const auto& b) { return a.left < b.left; }));
  }
}

struct Some {
  void map(const mrjoin::Row& row, mrjoin::Context<int, int>& context) const {
    const int number = row.get<int>("v");
    if (number >= from && number % step == 0) context.write(row.get<int>("k"), number);
  }

  int from = 0;
  int step = 1;
};

struct Numbering {
  void map(const mrjoin::Row& row, mrjoin::Context<int, int>& context) {
    if (rows++ % 1000 == 0) context.write(row.get<int>("k"), rows);
  }

  int rows = 0;
};

struct WithSetup : Some {
  static void setup(mrjoin::Context<int, int>& context) { context.write(0, 0); }
};

TEST_CASE("More workers split no partition that two would join whole") {
  // Four workers in this budget make 16 partitions, each of which is too large for one's share.
  const test::Folder folder;
  const std::string input = folder.write("in", test::numbered_rows(3000, 3000, 280));
  mrjoin::TableJoin join({input, {"k"}}, {input, {"k"}});
  const std::size_t threads = GENERATE(2U, 4U);
  const auto report =
      join.strategy(mrjoin::ReduceSideJoin{})
          .run(mrjoin::Output::file(folder / "out"), {.memory = 1 << 20, .threads = threads});
  CHECK(report.rows_out == 3000);
  CHECK(report.spilled_bytes > 0);
  CHECK(report.counters["resplit_partitions"] == 0);
}

TEST_CASE("AutoJoin caches the side whose mapper writes less") {
  const test::Folder folder;
  const mrjoin::Delimited padded(folder.write("b", [] {
    std::string text = "k,v,padding\n";
    for (int row = 0; row < 60'000; ++row) {
      text += std::to_string(row) + ',' + std::to_string(row) + ',' + std::string(80, '.') + '\n';
    }
    return text;
  }()));
  const mrjoin::Delimited larger(folder.write("c", test::numbered_rows(700'000, 60'000)));
  const auto run = [&](const auto& left, Some right = {}) {
    std::vector<mrjoin::Joined<int, int, int>> rows;
    const auto report = inner_join(mrjoin::Input(larger, left), mrjoin::Input(padded, right))
                            .run(mrjoin::Output::container(rows), {.threads = 1});
    return std::pair(report, rows);
  };

  const auto [few, few_rows] = run(Some{.step = 1000});
  CHECK_THAT(few.reason, Catch::StartsWith("the left side"));
  CHECK(few_rows.size() == 700);

  // The stream goes on where its sample ended.
  const auto [all, all_rows] = run(Some{});
  CHECK_THAT(all.reason, Catch::StartsWith("the right side"));
  REQUIRE(all_rows.size() == 700'000);
  CHECK(std::is_sorted(all_rows.begin(), all_rows.end(),
                       [](const auto& a, const auto& b) { return a.left < b.left; }));

  // Its start misleads.
  const auto [late, late_rows] = run(Some{.from = 60'000}, {.step = 10});
  CHECK_THAT(late.reason, Catch::StartsWith("the right side"));
  CHECK(late_rows.size() == 64'000);

  // A mapper that could notice is not interrupted.
  CHECK(run(Numbering{}).second.back().left == 699'001);
  CHECK(run(WithSetup{{.step = 1000}}).second.size() == 701);
}

}  // namespace skew_test
