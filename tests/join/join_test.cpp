#include <atomic>
#include <catch2/catch.hpp>
#include <cstdint>
#include <map>
#include <mrjoin/join.hpp>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/pipelines.hpp"

namespace join_test {

using Catch::Contains;
using mrjoin::Input;
using mrjoin::Joined;
using mrjoin::Output;
using test::Strings;
using Entry = std::pair<std::optional<int>, std::string>;
using Entries = std::vector<Entry>;
using Inner = Joined<int, std::string, std::string>;

struct Copy : mrjoin::Mapper<Entry, std::optional<int>, std::string> {
  static void map(const Entry& entry, Context& context) {
    context.write(entry.first, entry.second);
  }
};

auto side(const Entries& entries) { return Input(mrjoin::in_memory(entries), Copy{}); }

Entries numbered(int count, int step = 1, std::size_t padding = 0) {
  Entries entries;
  for (int i = 0; i < count; ++i) {
    entries.emplace_back(i * step, std::to_string(i) + std::string(padding, '.'));
  }
  return entries;
}

template <class Row, class Join>
std::vector<Row> rows_of(const Join& join) {
  STATIC_REQUIRE(std::is_same_v<Row, typename Join::Item>);
  std::vector<Row> rows;
  join.run(Output::container(rows));
  return test::sorted(rows);
}

template <class Join>
mrjoin::JoinReport report_of(const Join& join, const mrjoin::Options& options = {}) {
  std::vector<typename Join::Item> rows;
  return join.run(Output::container(rows), options);
}

TEST_CASE("the kind is in the type of the rows", "[join]") {
  using MaybeText = std::optional<std::string>;
  using MaybeKey = std::optional<int>;
  const Entries a{{1, "a"}, {2, "b"}, {{}, "c"}};
  const Entries b{{1, "x"}, {3, "y"}};
  const auto check = []<class Row>(const auto& join, const std::vector<Row>& expected) {
    CHECK((rows_of<Row>(join) == expected));
  };
  check(inner_join(side(a), side(b)), std::vector<Inner>{{1, "a", "x"}});
  check(left_join(side(a), side(b)), std::vector<Joined<MaybeKey, std::string, MaybeText>>{
                                         {{}, "c", {}}, {1, "a", "x"}, {2, "b", {}}});
  check(right_join(side(a), side(b)),
        std::vector<Joined<MaybeKey, MaybeText, std::string>>{{1, "a", "x"}, {3, {}, "y"}});
  check(full_join(side(a), side(b)), std::vector<Joined<MaybeKey, MaybeText, MaybeText>>{
                                         {{}, "c", {}}, {1, "a", "x"}, {2, "b", {}}, {3, {}, "y"}});
  check(left_semi_join(side(a), side(b)),
        std::vector<Joined<int, std::string, mrjoin::Nothing>>{{1, "a", {}}});
  check(left_anti_join(side(a), side(b)),
        std::vector<Joined<MaybeKey, std::string, mrjoin::Nothing>>{{{}, "c", {}}, {2, "b", {}}});
}

TEST_CASE("a map-side join keeps the order of its stream", "[join]") {
  const Entries big = numbered(10'000);
  const Entries small = numbered(5000, 2);
  std::vector<Inner> rows;
  inner_join(side(big), side(small), mrjoin::MapSideJoin{})
      .run(Output::container(rows), {.threads = 4, .split_size = 2000});
  CHECK(rows.size() == small.size());
  CHECK(std::is_sorted(rows.begin(), rows.end()));
}

TEST_CASE("a map-side join that does not fit names the budget and a strategy that does", "[join]") {
  const Entries wide = numbered(2000, 1, 1000);
  CHECK_THROWS_WITH(report_of(inner_join(side(wide), side(wide), mrjoin::MapSideJoin{}),
                              {.memory = test::least_memory}),
                    Contains("1 MiB") && Contains("ReduceSideJoin"));
}

TEST_CASE("a semi join shuffles a fiftieth when a hundredth matches", "[join]") {
  const Entries big = numbered(50'000);
  const Entries small = numbered(500, 100);
  const auto shuffled = [&](const auto& strategy) {
    const mrjoin::JoinReport report = report_of(inner_join(side(big), side(small), strategy));
    CHECK(report.rows_out == small.size());
    CHECK(report.left.unmatched == big.size() - small.size());
    return report.shuffled_records - small.size();
  };
  CHECK(shuffled(mrjoin::SemiJoin{}) * 50 <= shuffled(mrjoin::ReduceSideJoin{}));
}

TEST_CASE("AutoJoin chooses by measured size, not by the inputs'", "[join]") {
  const mrjoin::Options options{.memory = test::least_memory, .threads = 1};
  const Entries big = numbered(30'000);
  const Entries few_but_wide = numbered(1000, 1, 1000);
  Entries most;  // its gaps are spread, since a long stretch without partners turns the filter on
  for (std::size_t row = 0; row < big.size(); ++row) {
    if (row % 30 != 0) most.push_back(big[row]);
  }
  const auto strategy = [&](const Entries& other) {
    return report_of(inner_join(side(big), side(other)), options).strategy;
  };
  CHECK(strategy(numbered(100)) == "map-side");
  CHECK(strategy(most) == "reduce-side");
  CHECK(strategy(few_but_wide) == "semi-join");
  CHECK_THAT(inner_join(side(big), side(few_but_wide)).explain(options),
             Contains("map-side, probably") && Contains("1 MiB"));
}

TEST_CASE("guards name the key that repeats, and the limit", "[join]") {
  using enum mrjoin::Cardinality;
  const Entries once{{1, "a"}, {{}, "b"}, {{}, "c"}};
  const Entries twice{{1, "x"}, {7, "y"}, {7, "z"}};
  auto join = inner_join(side(once), side(twice));
  CHECK(report_of(join.validate(one_to_many)).rows_out == 1);
  CHECK_THROWS_WITH(report_of(join.validate(many_to_one)),
                    Contains("\"7\" is in 2 rows of the right side"));
  CHECK_THROWS_AS(report_of(join.validate(one_to_one)), mrjoin::GuardError);

  const Entries same(100'000, {1, ""});
  CHECK_THROWS_WITH(report_of(inner_join(side(same), side(same)).max_rows(1000)),
                    Contains("more than 1000 rows"));
  CHECK(report_of(inner_join(side(twice), side(twice)).max_rows(5)).rows_out == 5);
}

struct Rekey : mrjoin::Mapper<Inner, std::optional<int>, std::string> {
  static void map(const Inner& row, Context& context) { context.write(row.key % 10, row.left); }
};

struct KeepAll : mrjoin::Reducer<std::optional<int>, std::string, int, std::size_t> {
  static void reduce(std::optional<int> key, Values& values, Context& context) {
    const std::set<std::string> kept(values.begin(), values.end());
    context.write(key.value_or(-1), kept.size());
  }
};

TEST_CASE("joins feed joins and reducers, which see each distinct value", "[join]") {
  const mrjoin::Options options{.memory = test::least_memory * GENERATE(1U, 64U), .threads = 3};
  const Entries wide = numbered(3000, 1, 300);
  const Entries digits = numbered(4);
  const auto first = inner_join(side(wide), side(wide));
  const auto second = inner_join(Input(first, Rekey{}), side(digits));
  std::map<int, std::size_t> counts;
  mrjoin::Job(KeepAll{}, Input(second, Rekey{})).run(Output::container(counts), options);
  CHECK(counts == std::map<int, std::size_t>{{0, 300}, {1, 300}, {2, 300}, {3, 300}});
}

TEST_CASE("a semi join asks its predicate only until each row has a partner", "[join]") {
  const bool spills = GENERATE(false, true);
  const Entries same(3000, {1, std::string(200, '.')});
  std::atomic<std::size_t> calls = 0;
  auto join = left_semi_join(side(same), side(same));
  join.on([&](const std::string& /*left*/, const std::string& /*right*/) { return ++calls > 0; });
  const mrjoin::JoinReport report =
      report_of(join, {.memory = test::least_memory * (spills ? 1 : 64)});
  CHECK(report.counters["block_joins"] == (spills ? 1 : 0));
  CHECK(report.rows_out == same.size());
  CHECK(report.right.matched == same.size());
  CHECK(calls <= 4 * same.size());
}

TEST_CASE("a run reports every join upstream, and explain shows the same steps", "[join]") {
  const Entries hundred = numbered(100);
  const Entries evens = numbered(50, 2);
  const Entries digits = numbered(4);
  auto first = inner_join(side(hundred), side(evens), mrjoin::ReduceSideJoin{});
  first.validate(mrjoin::Cardinality::one_to_one);
  const auto second = inner_join(Input(first, Rekey{}), side(digits));
  const mrjoin::Job job(KeepAll{}, Input(second, Rekey{}));

  const mrjoin::JoinReport report = report_of(second);
  REQUIRE(report.upstream.size() == 1);
  CHECK(report.description == "step 2: inner join of step 1 and a range in memory");
  CHECK(report.left.unmatched == 30);
  CHECK(report.upstream[0].left.unmatched == 50);
  CHECK_THAT(
      report.summary(),
      Catch::StartsWith("20 rows out (map-side)\n") &&
          Contains("upstream, step 1: inner join of a range in memory and a range in memory\n"
                   "  50 rows out (reduce-side)\n  left:  100 rows: 50 matched, 50 unmatched"));
  CHECK_THAT(report.json(), Contains(R"("left": {"rows": 100, "matched": 50, "unmatched": 50)"));

  std::map<int, std::size_t> counts;
  const mrjoin::Counters counters = job.run(Output::container(counts));
  REQUIRE(counters.upstream.size() == 2);
  CHECK(counters.upstream[0].rows_out == 50);
  CHECK(counters.upstream[1].rows_out == 20);
  CHECK_THAT(counters.summary(),
             Contains("shuffled_records: 170\n") && Contains("upstream, step 2"));
  CHECK_THAT(counters.json(), Contains(R"("description": "step 2: inner join)"));

  const Strings plan = test::lines_of(job.explain({.threads = 3}));
  const Strings starts{"step 1: inner join of a range in memory (about ",
                       "  first: the left side, which is 1 in 1:1",
                       "  first: the right side, which is 1 in 1:1",
                       "  strategy: " + counters.upstream[0].strategy,
                       "step 2: inner join of step 1 (about ",
                       "  strategy: " + counters.upstream[1].strategy,
                       "step 3: job of step 2",
                       "  sort: by key",
                       "  reduce: one sorted part, in ranges",
                       "resources: "};
  REQUIRE(plan.size() == starts.size());
  for (std::size_t i = 0; i < plan.size(); ++i) CHECK_THAT(plan[i], Catch::StartsWith(starts[i]));
}

// Sets most of the shared memory aside while `AutoJoin` chooses.
struct Hoarder : mrjoin::JoinStrategy {
  mrjoin::MatchSourcePtr join(mrjoin::SourcePtr left, mrjoin::SourcePtr right,
                              mrjoin::JoinState& state, mrjoin::Runner& runner) const override {
    mrjoin::MemoryReservation memory = runner.reservation();
    const std::size_t all = memory.available();
    CHECK(!memory.grow(all + 1));
    CHECK(memory.grow(all - 1000));
    CHECK(runner.reservation().available() == 1000);
    return mrjoin::AutoJoin().join(std::move(left), std::move(right), state, runner);
  }
};

TEST_CASE("what a strategy reserves is not there for others", "[join]") {
  const Entries hundred = numbered(100);
  CHECK(report_of(inner_join(side(hundred), side(hundred))).strategy == "map-side");
  const mrjoin::JoinReport report = report_of(inner_join(side(hundred), side(hundred), Hoarder{}));
  CHECK(report.strategy == "reduce-side");
  CHECK(report.rows_out == 100);
}

}  // namespace join_test
