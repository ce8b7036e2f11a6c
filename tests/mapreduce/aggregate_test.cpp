#include <catch2/catch.hpp>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <mrjoin/join.hpp>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "support/files.hpp"
#include "support/random.hpp"

namespace aggregate_test {

namespace folds = mrjoin::folds;

template <class Key, class Value>
auto pairs_of(const std::vector<std::pair<Key, Value>>& pairs) {
  return mrjoin::Input(mrjoin::in_memory(pairs),
                       [](const std::pair<Key, Value>& pair, mrjoin::Context<Key, Value>& out) {
                         out.write(pair.first, pair.second);
                       });
}

template <class Value, class Fold>
auto fold_all(const std::vector<Value>& values, Fold fold, const mrjoin::Options& options = {}) {
  std::vector<std::pair<int, Value>> pairs;
  pairs.reserve(values.size());
  for (const Value& value : values) pairs.emplace_back(7, value);
  return mrjoin::aggregate(pairs_of(pairs), fold).collect(options).at(0).second;
}

// A user's fold, whose state grows.
struct SortedValues {
  using State = std::vector<int>;

  static void add(State& state, int value) { state.push_back(value); }
  static void merge(State& state, const State& other) {
    state.insert(state.end(), other.begin(), other.end());
  }
  static State finish(const State& state) { return test::sorted(state); }
};

TEST_CASE("An aggregation gives what a map gives, for any number of keys") {
  using Key = std::optional<std::string>;
  using Value = std::tuple<mrjoin::Nothing, int, std::optional<int>, std::string, int>;
  using Result =
      std::tuple<std::int64_t, std::int64_t, std::optional<int>, std::string, std::vector<int>>;
  const std::size_t keys = GENERATE(1U, 100U, 20'000U, 10'000'000U);
  const std::size_t memory = GENERATE(as<std::size_t>{}, test::least_memory, 256U << 20U);
  test::Random random(static_cast<unsigned>(keys));
  std::vector<std::pair<Key, Value>> pairs;
  std::map<Key, Result> expected;
  for (int row = 0; row < 60'000; ++row) {
    const Key key = random.one_in(500)
                        ? random.pick<Key>({std::nullopt, "", std::string(70'000, 'k')})
                        : std::to_string(random.below(keys));
    const int number = static_cast<int>(random.below(UINT32_MAX));
    const std::optional<int> maybe = random.one_in(3) ? std::nullopt : std::optional(number % 100);
    const std::string text = std::to_string(number);
    pairs.emplace_back(key, Value{{}, number, maybe, text, row});
    auto& [count, sum, least, greatest, rows] = expected[key];
    ++count;
    sum += number;
    if (maybe) least = std::min(least.value_or(*maybe), *maybe);
    greatest = std::max(greatest, text);
    rows.push_back(row);
  }
  const auto step = mrjoin::aggregate(
      pairs_of(pairs),
      folds::each(folds::count, folds::sum, folds::min, folds::max, SortedValues{}));
  const auto found = step.collect({.memory = memory, .threads = 3});
  CHECK(found.size() == expected.size());
  CHECK((std::map<Key, Result>(found.begin(), found.end()) == expected));
}

TEST_CASE("Keys that a partition's table has no room for are folded later") {
  const auto spread = [](int number, mrjoin::Context<int, mrjoin::Nothing>& out) {
    for (int key = 0; key < 100'000; ++key) out.write(key * number, {});
  };
  const std::vector numbers{1, 2};
  std::map<std::int64_t, int> keys_by_count;
  const auto counters =
      mrjoin::aggregate(mrjoin::Input(mrjoin::in_memory(numbers), spread), folds::count)
          .run(mrjoin::Output::callback([&](const auto& item) { ++keys_by_count[item.second]; }),
               {.memory = test::least_memory, .threads = 2});
  CHECK(keys_by_count == std::map<std::int64_t, int>{{1, 100'000}, {2, 50'000}});
  CHECK(counters["resplit_partitions"] > 0);
}

TEST_CASE("States that take much memory of their own count against the budget") {
  // It counts those of its states that hold memory.
  struct Histogram {
    // With a constructor, it may have a member that `fields()` leaves out.
    struct State {
      State() : counts(0) {}
      std::vector<std::int64_t> counts;
      std::shared_ptr<int> token;
      auto fields() { return std::tie(counts); }
    };

    void add(State& state, int value) {
      state.counts.resize(size);
      ++state.counts.at(static_cast<std::size_t>(value));
      state.token = token;
      *most = std::max(*most, token.use_count());
    }
    void merge(State& state, const State& other) {
      for (int value = 0; const std::int64_t count : other.counts) {
        if (count > 0) add(state, value);
        ++value;
      }
    }

    std::size_t size;
    std::shared_ptr<int> token;
    long* most;
  };
  const std::size_t size = GENERATE(1000U, 10'000U);
  std::vector<std::pair<int, int>> pairs(1'000'000 / size);
  for (int key = 0; auto& pair : pairs) pair = {key++, 0};
  long most = 0;
  const auto step =
      mrjoin::aggregate(pairs_of(pairs), Histogram{size, std::make_shared<int>(), &most});
  CHECK(step.collect({.memory = test::least_memory, .threads = 1}).size() == pairs.size());
  CHECK(static_cast<std::size_t>(most) * size * 8 < test::least_memory);
}

TEST_CASE("A sum of integers may pass 64 bits on its way, but not at its end") {
  using Numbers = std::vector<std::int64_t>;
  CHECK(fold_all(Numbers{INT64_MAX, INT64_MAX, INT64_MIN, INT64_MIN}, folds::sum) == -2);
  CHECK_THROWS_WITH(fold_all(Numbers{INT64_MAX, 1}, folds::sum),
                    Catch::Contains("the sum for the key \"7\" does not fit 64 bits"));
  CHECK(fold_all(Numbers{INT64_MAX, INT64_MAX}, folds::mean) == 0x1p63);
  CHECK(fold_all(std::vector<std::uint64_t>{UINT64_MAX - 1, 1}, folds::sum) == UINT64_MAX);
  using std::chrono::minutes;
  CHECK(fold_all(std::vector{minutes(2), minutes(-5)}, folds::sum) == minutes(-3));
}

TEST_CASE("Floating-point folds hardly depend on the order") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  std::vector<double> numbers(100'000, 0.1);
  numbers.front() = 1e15;
  numbers.back() = -1e15;
  CHECK(fold_all(numbers, folds::sum, {.threads = 3, .split_size = 4096}) ==
        Approx(9999.8).epsilon(1e-12));
  CHECK(fold_all(std::vector{1.0, infinity, 2.0}, folds::sum) == infinity);
  for (const std::vector<double>& odd :
       {std::vector{0.0, std::nan(""), -0.0}, std::vector{std::nan(""), -0.0, 0.0}}) {
    CHECK(std::isnan(fold_all(odd, folds::max)));
    CHECK(std::signbit(fold_all(odd, folds::min)));
  }
}

TEST_CASE("Empty values are passed over") {
  using Maybes = std::vector<std::optional<int>>;
  CHECK(fold_all(Maybes{1, std::nullopt, 2}, folds::count) == 2);
  CHECK(fold_all(Maybes{1, std::nullopt, 2}, folds::mean) == 1.5);
  CHECK(fold_all(Maybes{std::nullopt}, folds::mean) == std::nullopt);
}

TEST_CASE("top gives the largest first, and the same of equal ones at any thread count") {
  test::Random random(1);
  std::vector<std::pair<std::string, int>> pairs;
  pairs.reserve(30'000);
  for (int row = 0; row < 30'000; ++row) {
    pairs.emplace_back(std::string(random.below(3), '\0') + std::to_string(random.below(2000)),
                       row);
  }
  const std::size_t count = GENERATE(0U, 1U, 10U, 20'000U, 50'000U);
  const std::size_t threads = GENERATE(1U, 4U);
  const auto found = mrjoin::Job(pairs_of(pairs))
                         .top(count, [](const auto& item) { return item.first; })
                         .collect({.memory = test::least_memory, .threads = threads});
  test::sort_stably(pairs.begin(), pairs.end(),
                    [](const auto& a, const auto& b) { return a.first > b.first; });
  pairs.resize(std::min(count, pairs.size()));
  CHECK((found == pairs));
}

TEST_CASE("Aggregations and top take a join, feed one, and report it") {
  struct Sale {
    int store;
    int amount;
  };
  struct Total {
    using State = int;
    static void add(int& sum, const Sale& sale) { sum += sale.amount; }
    static void merge(int& sum, int other) { sum += other; }
  };
  const std::vector<Sale> sales{{1, 5}, {2, 9}, {1, 6}, {3, 50}};
  const std::vector<std::pair<int, std::string>> stores{{1, "north"}, {2, "south"}};
  const auto totals = mrjoin::aggregate(mrjoin::keyed(sales, &Sale::store), Total{});
  const auto best = inner_join(mrjoin::keyed(totals, &std::pair<int, int>::first), pairs_of(stores))
                        .top(1, [](const auto& row) { return row.left.second; });
  auto rows = best.rows();
  std::string names;
  for (const auto& row : rows) names += row.right + std::to_string(row.left.second);
  CHECK(names == "north11");
  CHECK(rows.report().upstream.at(0).left.unmatched_samples == test::Strings{"3"});
  CHECK_THAT(best.explain(), Catch::Contains("step 1: aggregation of") &&
                                 Catch::Contains("step 3: top 1 of step 2"));

  const auto largest =
      inner_join(mrjoin::keyed(sales, &Sale::store), pairs_of(stores))
          .top(2,
               [](const auto& row) {
                 return std::tuple(row.right, mrjoin::Descending<int>{row.left.amount});
               })
          .collect();
  CHECK(std::pair(largest.at(0).left.amount, largest.at(1).left.amount) == std::pair(9, 5));
}

}  // namespace aggregate_test
