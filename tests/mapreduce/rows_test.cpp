#include <atomic>
#include <catch2/catch.hpp>
#include <chrono>
#include <mrjoin/table_join.hpp>
#include <ranges>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "support/pipelines.hpp"

namespace rows_test {

using Catch::Contains;
using mrjoin::keyed;
using test::Strings;

// Each number, with its last digit. The mapper fails at `bad`.
struct LastDigit {
  void map(int number, mrjoin::Context<int, int>& context) const {
    if (number == bad) throw std::range_error("bad number");
    if (seen != nullptr) ++*seen;
    if (number < end) context.write(number % 10, number);
  }

  int end = INT32_MAX;
  int bad = -1;
  std::atomic<int>* seen = nullptr;
};

template <class Numbers, class Strategy = mrjoin::AutoJoin>
auto with_digits(Numbers numbers, LastDigit mapper = {}, const Strategy& strategy = {}) {
  return inner_join(mrjoin::Input(mrjoin::in_memory(numbers), mapper),
                    keyed(std::vector{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, std::identity()), strategy);
}

TEST_CASE("rows() gives every row in order, and then the report", "[rows]") {
  auto rows = with_digits(std::views::iota(0, 100'000)).rows({.threads = 4, .split_size = 4000});
  STATIC_REQUIRE(std::ranges::input_range<decltype(rows)>);
  int next = 0;
  int wrong = 0;
  for (const auto& [digit, number, same_digit] : rows) {
    wrong += number == next++ && same_digit == number % 10 ? 0 : 1;
    if (number == 500) break;
  }
  CHECK_THROWS_AS(rows.report(), mrjoin::UsageError);
  --next;  // a second loop goes on from the row at which the first stopped
  for (const auto& row : rows) wrong += row.left == next++ ? 0 : 1;
  CHECK(wrong == 0);
  CHECK(next == 100'000);
  CHECK(rows.report().rows_out == 100'000);
  CHECK(rows.begin() == rows.end());
}

TEST_CASE("a loop can be left at every point", "[rows]") {
  const mrjoin::Options options{.memory = test::least_memory, .threads = 3, .split_size = 64};
  const auto leave_everywhere = [&](const auto& join, int count, int step) {
    for (int wanted = 0; wanted <= count + step; wanted += step) {
      auto rows = join.rows(options);
      int taken = 0;
      if (wanted > 0) {
        for (auto row = rows.begin(); row != rows.end() && ++taken < wanted;) ++row;
      }
      REQUIRE(taken == std::min(wanted, count));
    }
  };
  leave_everywhere(with_digits(std::views::iota(0, 60)), 60, 1);
  leave_everywhere(with_digits(std::views::iota(0, 6000)), 6000, 500);
  leave_everywhere(with_digits(std::views::iota(0, 6000), {}, mrjoin::ReduceSideJoin{}), 6000, 500);
}

TEST_CASE("an endless input runs only a little ahead, and stops with the loop", "[rows]") {
  std::atomic<int> seen = 0;
  // With an end of 5, no row comes that would make the workers wait.
  const int end = GENERATE(5, INT32_MAX);
  for (const auto& row : with_digits(std::views::iota(0), {.end = end, .seen = &seen})
                             .rows({.memory = test::least_memory})) {
    if (row.left < 4) continue;
    for (int before = -1; end != 5 && std::exchange(before, seen) != seen;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(30));
    }
    CHECK((end == 5 || seen < 50'000));
    break;
  }
  const int at_end = seen;
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
  CHECK(seen == at_end);
}

TEST_CASE("a failure is thrown in the loop, after rows that came before it", "[rows]") {
  auto rows = with_digits(std::views::iota(0, 100'000), {.bad = 90'000}).rows({.threads = 1});
  int count = 0;
  const auto read = [&] {
    for (const auto& row : rows) count += row.left == count ? 1 : 0;
  };
  CHECK_THROWS_AS(read(), std::range_error);
  CHECK(count > 0);
  CHECK(count <= 90'000);
  CHECK_THROWS_AS(read(), std::range_error);
  CHECK_THROWS_AS(rows.report(), mrjoin::UsageError);
  CHECK_THROWS_WITH(with_digits(std::views::iota(0, 1)).rows({.memory = 1}).begin(),
                    Contains("budget"));
}

TEST_CASE("rows() is a range for views, and an input", "[rows]") {
  const auto numbers = [](const auto& row) { return row.left; };
  const mrjoin::Job job(keyed(with_digits(std::views::iota(0)).rows() |
                                  std::views::transform(numbers) | std::views::take(3),
                              std::negate()));
  auto rows = job.rows();
  std::vector<std::pair<int, int>> all;
  for (const auto& row : rows) all.push_back(row);
  CHECK((all == std::vector<std::pair<int, int>>{{0, 0}, {-1, 1}, {-2, 2}}));
  CHECK(rows.report().warnings.empty());
}

TEST_CASE("a TableJoin's rows are the fields of its text", "[rows]") {
  const test::Folder folder;
  mrjoin::TableJoin join = test::join_on_k(folder.write("a", "k;v\n1;\"x,\"\"y\"\"\r\nz\"\n2;\n"),
                                           folder.write("b", "k,w\n1,\n"));
  join.kind(mrjoin::JoinKind::left).order(mrjoin::RowOrder::left);
  const std::vector<Strings> expected{{"k", "v", "w"}, {"1", "x,\"y\"\r\nz", ""}, {"2", "", ""}};
  CHECK(join.collect() == expected);
  std::vector<Strings> all;
  auto rows = join.rows();
  for (Strings& row : rows) all.push_back(std::move(row));
  CHECK(all == expected);
  CHECK(rows.report().left.unmatched == 1);
  CHECK(join.select({"w"}).collect() == std::vector<Strings>{{"w"}, {""}, {""}});
}

}  // namespace rows_test
