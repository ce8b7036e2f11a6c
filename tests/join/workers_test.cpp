// Work that must be shared by all workers, however many there are.

#include <algorithm>
#include <array>
#include <catch2/catch.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <mrjoin/join.hpp>
#include <numeric>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "support/files.hpp"
#include "support/random.hpp"
#include "support/shares.hpp"

namespace workers_test {

using test::Shares;

constexpr std::size_t workers = 16;
const mrjoin::Options options{.memory = workers * 16 << 20U, .threads = workers};

struct Pair {
  int k;
  int v;
};

auto counted(const std::string& path, Shares& shares) {
  return mrjoin::read_as<Pair>(path).filter(
      [&shares](const Pair& /*row*/) { return shares.count(), true; });
}

bool counts_up(const std::vector<int>& numbers, std::size_t count) {
  std::vector<int> expected(count);
  std::iota(expected.begin(), expected.end(), 0);
  return numbers == expected;
}

TEST_CASE("all workers parse a pipe, and its rows keep their order", "[workers]") {
  constexpr int rows = 100'000;
  test::NamedPipe pipe;
  std::thread writer([&] {
    pipe.write(test::numbered_rows(rows, 7));
    pipe.finish_writing();
  });
  Shares shares(workers);
  mrjoin::Options small_splits = options;
  small_splits.split_size = 16'000;
  const test::Folder folder;
  const auto last = mrjoin::read_as<Pair>(folder.write("last", "k,v\n0," + std::to_string(rows)));
  const auto values =
      concat(counted(pipe.path(), shares), last).transform(&Pair::v).collect(small_splits);
  writer.join();
  CHECK(counts_up(values, rows + 1));
  CHECK(shares.with_at_least(1) == workers);
}

TEST_CASE("all workers read a short stream that meets a hot key", "[workers]") {
  constexpr int rows = 100'000;
  const test::Folder folder;
  Shares shares(workers);
  const std::vector<Pair> hot(300, {-1, 0});
  const auto stream = counted(folder.write("in", test::numbered_rows(rows, 7)), shares);
  const auto values = left_join(keyed(stream, &Pair::k), mrjoin::keyed(hot, &Pair::k),
                                mrjoin::MapSideJoin(mrjoin::JoinSide::right))
                          .transform([](const auto& row) { return row.left.v; })
                          .collect(options);
  CHECK(counts_up(values, rows));
  CHECK(shares.with_at_least(1000) == workers);
}

// A value that counts its copies.
struct Copied {
  Copied(int own_key, int own_number, Shares& counter)
      : key(own_key), number(own_number), shares(&counter) {}
  Copied(const Copied& other) : key(other.key), number(other.number), shares(other.shares) {
    shares->count();
  }
  Copied& operator=(const Copied&) = delete;
  ~Copied() = default;

  int key;
  int number;
  Shares* shares;
};

TEST_CASE("several workers build a LookupTable, whose values keep their order", "[workers]") {
  constexpr int rows = 100'000;
  const int keys = GENERATE(100'000, 33'331);
  Shares shares(4);
  std::vector<Copied> all;
  all.reserve(rows);
  for (int row = 0; row < rows; ++row) all.emplace_back(row % keys, row, shares);
  const mrjoin::LookupTable table(mrjoin::keyed(all, &Copied::key), options);
  CHECK(shares.with_at_least(1000) >= 4);
  int right = 0;
  for (int key = -9; key < keys + 9; ++key) {
    int expected = key;
    for (const Copied& found : table.find(key)) {
      right += found.number == std::exchange(expected, expected + keys) ? 1 : -1;
    }
  }
  CHECK(right == rows);
  const std::vector<int> few{5, 6, -1};
  const auto report = left_anti_join(table, mrjoin::keyed(few, [](int key) { return key; }))
                          .run(mrjoin::Output::callback([](const auto& /*row*/) {}), options);
  CHECK(report.rows_out == rows - table.find(5).size() - table.find(6).size());
}

TEMPLATE_TEST_CASE("a LookupTable finds each integer, and no other", "[workers]", int,
                   std::uint64_t) {
  using Limits = std::numeric_limits<TestType>;
  std::vector<TestType> keys{Limits::min(), Limits::max(), static_cast<TestType>(-2)};
  for (TestType key = 2; key < 2000; key += 2) keys.push_back(key);
  const mrjoin::LookupTable table(mrjoin::keyed(keys, [](TestType key) { return key; }));
  CHECK(std::ranges::all_of(
      keys, [&](TestType key) { return std::ranges::equal(table.find(key), std::array{key}); }));
  for (const std::int64_t absent : {1LL, -1LL, 1999LL, (1LL << 32) + 2}) {
    CHECK(table.find(absent).empty());
  }
}

TEST_CASE("an index of ranges that workers have built together finds every partner", "[workers]") {
  struct Range {
    int low;
    int high;
  };
  test::Random random(5);
  const auto below = [&](std::size_t bound) { return static_cast<int>(random.below(bound)); };
  std::vector<Range> ranges(70'000);
  for (Range& range : ranges) {
    range.low = random.one_in(3) ? 500'000 + below(40) : below(1'000'000);
    range.high = range.low + below(random.one_in(4000) ? 400'000 : 20);
  }
  std::vector<int> points(200);
  for (int& point : points) point = below(1'100'000);
  std::vector<std::pair<int, int>> all;
  std::vector<std::pair<int, int>> first;
  for (const int point : points) {
    const std::size_t before = all.size();
    for (const Range& range : ranges) {
      if (range.low <= point && point <= range.high) all.emplace_back(point, range.low);
    }
    if (all.size() > before) first.push_back(all[before]);
  }
  auto join = inner_join(mrjoin::keyed(points, [](int point) { return point; }),
                         mrjoin::keyed(ranges, [](const Range& range) {
                           return mrjoin::KeyInterval<int>::closed(range.low, range.high);
                         }));
  const auto pair_of = [](const auto& row) { return std::pair(row.left, row.right.low); };
  CHECK((test::sorted(join.transform(pair_of).collect(options)) == test::sorted(all)));
  CHECK((join.keep(mrjoin::KeepMatch::first).transform(pair_of).collect(options) == first));
}

TEST_CASE("a large result of plain structs is collected whole and in order", "[workers]") {
  struct Wide {
    int number;
    std::array<char, 500> padding;
  };
  std::vector<int> numbers(80'000);
  std::iota(numbers.begin(), numbers.end(), 0);
  const auto all = mrjoin::in_memory(numbers)
                       .transform([](int number) { return Wide{number, {}}; })
                       .collect(options);
  CHECK(std::ranges::equal(all, numbers, {}, &Wide::number));
}

}  // namespace workers_test
