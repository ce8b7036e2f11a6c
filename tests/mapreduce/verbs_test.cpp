// The verbs of a step, against the standard algorithms.

#include <algorithm>
#include <atomic>
#include <catch2/catch.hpp>
#include <cmath>
#include <cstdint>
#include <functional>
#include <iterator>
#include <map>
#include <mrjoin/join.hpp>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "support/files.hpp"
#include "support/sales.hpp"

namespace verbs_test {

namespace folds = mrjoin::folds;
using Catch::Contains;
using mrjoin::in_memory;
using mrjoin::keyed;
using mrjoin::Output;
using test::Cents;
using test::Sale;
using test::Sales;

mrjoin::Options any_options() {
  const std::size_t memory = GENERATE(as<std::size_t>{}, test::least_memory, 256U << 20U);
  const std::size_t threads = GENERATE(1U, 3U);
  return {.memory = memory, .threads = threads, .split_size = 3000};
}

bool is_paid(const Sale& sale) { return sale.status == test::Status::paid; }

TEST_CASE("filter, order_by and distinct give what the standard algorithms do") {
  const mrjoin::Options options = any_options();
  const test::Folder folder;
  const Sales sales = test::random_sales(20'000, 3000);
  const auto by_text = [](const Sale& sale) { return std::tie(sale.note, sale.region); };

  Sales expected;
  std::copy_if(sales.begin(), sales.end(), std::back_inserter(expected), is_paid);
  const auto dropped = static_cast<std::int64_t>(sales.size() - expected.size());
  test::sort_stably(expected.begin(), expected.end(),
                    [&](const Sale& a, const Sale& b) { return by_text(a) < by_text(b); });
  const auto sorted =
      test::through_file(sales, folder / "in.csv").filter(is_paid).order_by(by_text);
  CHECK(sorted.collect(options) == expected);

  std::set<std::string> seen;
  const auto duplicates =
      std::erase_if(expected, [&](const Sale& sale) { return !seen.insert(sale.region).second; });
  Sales firsts;
  const auto counters = sorted.distinct(&Sale::region).run(Output::container(firsts), options);
  CHECK(firsts == expected);
  CHECK(counters["dropped_rows"] == dropped);
  CHECK(counters["duplicate_rows"] == static_cast<std::int64_t>(duplicates));
}

TEST_CASE("verbs take a join's items, which have a container's elements") {
  const Sales sales = test::random_sales(100, 2);
  const std::vector<test::Region> regions{{"r1", 9}};
  const auto ranked =
      left_join(keyed(sales, &Sale::region), keyed(regions, &test::Region::name))
          .filter([](const auto& row) { return row.right.has_value(); })
          .transform([](const auto& row) { return std::tie(row.left.id, row.right->rank); });
  std::vector<std::tuple<std::int64_t, int>> expected;
  for (const Sale& sale : sales) {
    if (sale.region == "r1") expected.emplace_back(sale.id, 9);
  }
  decltype(expected) rows;
  const mrjoin::JoinReport report = ranked.run(Output::container(rows));
  CHECK(rows == expected);
  CHECK(report.left.matched == expected.size());
  CHECK(report.counters.passes.back().steps.back() == "step 3: transform of step 2");
  CHECK_THAT(ranked.explain(), Contains("step 2: filter of step 1"));
}

TEST_CASE("group_by gives what a map of each key's items does") {
  const mrjoin::Options options = any_options();
  const std::size_t regions = GENERATE(1U, 40U, 15'000U);
  const Sales sales = test::random_sales(regions == 1 ? 60'001 : 20'000, regions);
  std::map<std::string, Sales> groups;
  for (const Sale& sale : sales) groups[sale.region].push_back(sale);

  using Totals = std::tuple<std::int64_t, Cents, std::int64_t, double, std::int64_t, Sale>;
  std::vector<std::pair<std::string, Totals>> expected;
  for (auto& [region, own] : groups) {
    Cents sum;
    std::set<Cents> amounts;
    std::set<std::string> notes;
    for (const Sale& sale : own) {
      sum += sale.amount;
      amounts.insert(sale.amount);
      if (sale.note) notes.insert(*sale.note);
    }
    test::sort_stably(own.begin(), own.end(), [](auto& a, auto& b) { return a.amount < b.amount; });
    const Cents middles = own[own.size() / 2].amount + own[(own.size() - 1) / 2].amount;
    expected.emplace_back(
        region, Totals(own.size(), sum, amounts.size(), static_cast<double>(middles.units()) / 200,
                       notes.size(), own[0]));
  }
  decltype(expected) totals;
  const auto counters =
      in_memory(sales)
          .group_by(&Sale::region, folds::count, folds::sum(&Sale::amount),
                    folds::count_distinct(&Sale::amount), folds::median(&Sale::amount),
                    folds::count_distinct(&Sale::note), folds::min_by(&Sale::amount))
          .run(Output::container(totals), options);
  CHECK((test::sorted(totals) == expected));
  if (regions == 1) {
    CHECK((counters["spilled_groups"] > 0) == (options.memory == test::least_memory));
    if (options.memory == test::least_memory) CHECK(counters["resplit_partitions"] > 0);
  }
}

TEST_CASE("the new folds treat empty values, NaN and both zeros as keys and SQL do") {
  using Value = std::optional<double>;
  using Row = std::pair<std::optional<std::string>, Value>;
  const std::vector<Row> rows{{"", 0.0}, {"", -0.0}, {"", NAN},   {"", -NAN}, {"", 1.0},
                              {"", {}},  {{}, {}},   {"b", -3.0}, {"b", 4.0}};
  const auto totals = in_memory(rows)
                          .group_by(&Row::first, folds::count_distinct(&Row::second),
                                    folds::median(&Row::second), folds::max_by(&Row::second))
                          .order_by([](const auto& total) { return total.first; })
                          .collect();
  REQUIRE(totals.size() == 3);
  CHECK(totals[0].second == std::tuple(0, Value(), std::optional<Row>()));
  CHECK(std::get<0>(totals[1].second) == 3);
  CHECK(std::get<1>(totals[1].second) == 1.0);
  CHECK(std::isnan(*std::get<2>(totals[1].second)->second));
  CHECK(totals[2].second == std::tuple(2, Value(0.5), std::optional(rows.back())));

  const std::vector<std::uint64_t> huge{UINT64_MAX, UINT64_MAX - 2};
  const auto middle = in_memory(huge).group_by([](auto) { return 0; }, folds::median);
  CHECK(middle.collect().at(0).second == 0x1p64);
}

TEST_CASE("a fold's column has its name and its member's, through later verbs") {
  const test::Folder folder;
  const Sales sales{{1, "a", {}, 2, {}}, {2, "a", {}, 3, {}}};
  in_memory(sales)
      .group_by(&Sale::region, folds::count, folds::mean(&Sale::amount), folds::max(&Sale::amount))
      .top(1, [](const auto& total) { return total.first; })
      .run(Output::file(folder / "out.csv"));
  CHECK(folder.read("out.csv") == "region,count,mean_amount,max_amount\na,2,2.5,3.00\n");
}

TEST_CASE("concat gives the items of each step in turn, also to an output on the way") {
  const mrjoin::Options options = any_options();
  const test::Folder folder;
  const Sales first = test::random_sales(3000, 5, 1);
  const Sales second = test::random_sales(2000, 5, 2);
  folder.write("none/part", "\n\n\n");
  Sales copy;
  const auto inner =
      concat(mrjoin::read_as<Sale>(folder / "none"),
             test::through_file(second, folder / "in.csv").tee(Output::container(copy)));
  Sales expected = first;
  for (const Sales* more : {&second, &first}) {
    expected.insert(expected.end(), more->begin(), more->end());
  }
  CHECK(concat(in_memory(first), inner, in_memory(first)).collect(options) == expected);
  CHECK(copy == second);
}

TEST_CASE("a cached step is computed once, by the first run that succeeds") {
  const mrjoin::Options options = any_options();
  std::vector<int> numbers(30'000);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::atomic<std::size_t> calls = 0;
  std::vector<int> copy;
  const auto doubled = in_memory(numbers)
                           .transform([&](int number) { return ++calls, 2 * number; })
                           .tee(Output::container(copy))
                           .cached();
  auto pairs = inner_join(keyed(doubled, std::identity()), keyed(doubled, std::identity()));
  CHECK_THAT(pairs.explain(),
             Contains("step 4: inner join of step 3 (about") && Contains("and step 3"));

  CHECK_THROWS_AS(decltype(pairs)(pairs).max_rows(5).collect(options), mrjoin::GuardError);
  CHECK(copy.empty());
  CHECK(pairs.collect(options).size() == numbers.size());
  CHECK(calls == 2 * numbers.size());
  numbers.assign(1, 0);
  CHECK(doubled.collect(options) == copy);
  CHECK(copy.size() == 30'000);
  CHECK(calls == 60'000);
}

TEST_CASE("a fold of one's own takes a member in group_by") {
  struct Bits {
    using State = unsigned;
    static void add(State& all, unsigned bits) { all |= bits; }
    static void merge(State& all, State more) { all |= more; }
  };
  using Right = std::pair<int, unsigned>;
  const auto groups = in_memory(std::vector<Right>{{1, 1}, {2, 8}, {1, 5}})
                          .group_by(&Right::first, mrjoin::folds::of(&Right::second, Bits{}));
  CHECK(test::sorted(groups.collect()) == std::vector<Right>{{1, 5}, {2, 8}});
}

TEST_CASE("a loop over cached steps keeps only the last one's file") {
  const std::size_t before = test::open_file_count();
  auto step = in_memory(std::vector{1, 2, 3}).cached();
  for (int round = 0; round < 20; ++round) {
    step = step.transform([](int number) { return number + 1; }).cached();
    if (round % 2 == 1) CHECK(step.collect().at(0) == round + 2);
  }
  CHECK(test::open_file_count() == before + 1);
}

}  // namespace verbs_test
