#include <atomic>
#include <catch2/catch.hpp>
#include <cstdint>
#include <memory>
#include <mrjoin/join.hpp>
#include <optional>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "sort_merge_join.hpp"
#include "support/pipelines.hpp"
#include "support/random.hpp"

namespace lookup_table_test {

using Catch::Contains;
using mrjoin::JoinKind;
using mrjoin::keyed;
using mrjoin::LookupTable;
using test::sorted;
using test::Strings;

struct Entry {
  std::optional<int> key;
  int value = 0;
  auto operator<=>(const Entry&) const = default;
};

using Entries = std::vector<Entry>;
using Table = LookupTable<std::optional<int>, Entry>;
using Row = mrjoin::Joined<std::optional<int>, std::optional<Entry>, std::optional<Entry>>;

constexpr std::array kinds{JoinKind::inner, JoinKind::left,      JoinKind::right,
                           JoinKind::full,  JoinKind::left_semi, JoinKind::left_anti};

auto by_key(const Entries& entries) { return keyed(entries, &Entry::key); }

Entries random_entries(test::Random& random, std::size_t count, std::size_t keys) {
  Entries entries(count);
  for (int value = 0; Entry & entry : entries) {
    if (!random.one_in(10)) entry.key = random.below(keys);
    entry.value = value++;
  }
  return entries;
}

// The rows, and all that the report counts of each side.
struct Outcome {
  std::vector<Row> rows;
  std::vector<std::uint64_t> counts;
  bool operator==(const Outcome&) const = default;
};

bool unlike(const Entry& left, const Entry& right) { return (left.value + right.value) % 3 != 0; }

template <class Join>
Outcome outcome_of(Join join, bool has_predicate, const mrjoin::Options& options = {}) {
  if (has_predicate) join.on(unlike);
  Outcome outcome;
  const mrjoin::JoinReport report = join.run(mrjoin::Output::container(outcome.rows), options);
  outcome.rows = sorted(outcome.rows);
  for (const mrjoin::SideReport& side : {report.left, report.right}) {
    outcome.counts.insert(outcome.counts.end(), {side.rows, side.matched, side.unmatched,
                                                 side.null_keys, side.unmatched_samples.size()});
  }
  return outcome;
}

TEST_CASE("as either side or both, of every kind, it joins as its input does", "[lookup]") {
  const unsigned seed = GENERATE(range(0U, 12U));
  test::Random random(seed);
  const auto keys = random.pick<std::size_t>({1, 5, 300, 3000});
  const std::size_t most = keys < 300 ? 80 : 1500;
  const Entries left = random_entries(random, random.pick<std::size_t>({0, 7, most}), keys);
  const Entries right = random_entries(random, random.pick<std::size_t>({0, 7, most, most}), keys);
  const Table left_table(by_key(left));
  const Table right_table(by_key(right));
  const bool on = seed % 2 == 1;
  const mrjoin::Options options{.threads = 1 + seed % 4, .split_size = 500};
  for (const JoinKind kind : kinds) {
    CAPTURE(seed, kind);
    const Outcome expected = outcome_of(join(kind, by_key(left), by_key(right)), on);
    CHECK((outcome_of(join(kind, by_key(left), right_table), on, options) == expected));
    CHECK((outcome_of(join(kind, left_table, by_key(right)), on, options) == expected));
    CHECK((outcome_of(join(kind, left_table, right_table), on, options) == expected));
    CHECK((outcome_of(join(kind, left_table, right_table, SortMergeJoin{}), on, options) ==
           expected));
  }
}

TEST_CASE("many threads find in one table and join with it, and no run sees another's marks",
          "[lookup]") {
  test::Random random(1);
  auto entries = std::make_unique<Entries>(random_entries(random, 20'000, 15'000));
  const Table table(by_key(*entries));
  std::vector<Entries> requests;
  std::vector<Outcome> expected;
  for (const JoinKind kind : kinds) {
    requests.push_back(random_entries(random, 200, 20'000));
    expected.push_back(outcome_of(join(kind, by_key(requests.back()), by_key(*entries)), false));
  }
  std::vector<Entries> of_key(20'000);
  for (const Entry& entry : *entries) {
    if (entry.key) of_key[static_cast<std::size_t>(*entry.key)].push_back(entry);
  }
  entries.reset();

  std::atomic<int> wrong = 0;
  std::vector<std::thread> threads;
  threads.reserve(kinds.size());
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    threads.emplace_back([&, i] {
      for (std::size_t round = 0; round < 2; ++round) {
        wrong += outcome_of(join(kinds.at(i), by_key(requests[i]), table), false, {.threads = 2}) ==
                         expected[i]
                     ? 0
                     : 1;
        for (std::size_t key = 2 * i + round; key < of_key.size(); key += 2 * kinds.size()) {
          wrong += std::ranges::equal(table.find(key), of_key[key]) ? 0 : 1;
        }
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(wrong == 0);
  CHECK(table.size() == 20'000);
}

TEST_CASE("find takes what stands for the key, and a null key has no values", "[lookup]") {
  const Entries entries{{-1, 1}, {{}, 2}, {0, 3}};
  const Table table(by_key(entries));
  CHECK(table.find(std::optional(-1)).size() == 1);
  CHECK(table.find(std::int64_t{-1}).size() == 1);
  CHECK(table.find(UINT32_MAX).empty());
  CHECK(table.find(std::int64_t{1} << 32U).empty());
  CHECK(table.find(std::nullopt).empty());
  CHECK(table.find(std::optional<int>()).empty());

  const std::string long_text(1000, 't');
  const LookupTable pairs(
      keyed(entries, [&](const Entry& entry) { return std::tuple(long_text, entry.key); }));
  CHECK(pairs.find({long_text, 0})[0].value == 3);
  CHECK(pairs.find({long_text, std::nullopt}).empty());
  CHECK(pairs.find({"t", 0}).empty());
}

struct NameById : mrjoin::Mapper<mrjoin::Row, std::string_view, std::string_view> {
  static void map(const mrjoin::Row& row, Context& context) { context.write(row["k"], row["v"]); }
};

auto read_names(const std::string& path) {
  return LookupTable(
      mrjoin::Input(mrjoin::Delimited(path, {.bad_rows = mrjoin::BadRows::skip}), NameById{}),
      {.threads = 3, .split_size = 1000});
}

TEST_CASE("a table of views outlives its file, and counts the rows that it skipped", "[lookup]") {
  const auto names = [] {
    const test::Folder folder;
    return read_names(folder.write("names", test::numbered_rows(3000, 1000) + "one field\n"));
  }();
  CHECK(std::ranges::equal(names.find("7"), Strings{"7", "1007", "2007"}));
  CHECK(names.find(std::string()).empty());
  CHECK(names.counters()["bad_rows"] == 1);
}

TEST_CASE("a table can be in the distributed cache", "[lookup]") {
  const test::Folder folder;
  const std::string path = folder.write("names", "k,v\na,Ann\n");
  const auto map = [](const std::string& id, mrjoin::Context<std::string, std::string>& out) {
    const auto& loaded = out.cache().load("names", read_names);
    out.write(loaded.find(id)[0], out.cache().get<decltype(read_names(""))>("given").find(id)[0]);
  };
  mrjoin::Job job(mrjoin::Input(mrjoin::in_memory(Strings{"a"}), map));
  job.add_cache_file(path).add_cache_object("given", read_names(folder.write("b", "k,v\na,Al\n")));
  CHECK((job.collect() == test::Entries{{"Ann", "Al"}}));
}

TEST_CASE("a table over its budget is refused", "[lookup]") {
  const Entries entries(20'000);
  CHECK_THROWS_AS(Table(by_key(entries), {.memory = test::least_memory}), mrjoin::BudgetError);
  CHECK(Table(by_key(entries), {.memory = 4 * test::least_memory}).size() == entries.size());
}

TEST_CASE("guards and explain know of a table", "[lookup]") {
  const Entries once{{1, 1}, {{}, 2}, {{}, 3}};
  const Entries twice{{1, 1}, {1, 2}};
  const auto joined = [&](const Entries& entries) {
    return join(JoinKind::inner, by_key(twice), Table(by_key(entries)))
        .validate(mrjoin::Cardinality::many_to_one);
  };
  CHECK(joined(once).collect().size() == 2);
  CHECK_THROWS_AS(joined(twice).collect(), mrjoin::GuardError);
  std::vector<Row> rows;
  const mrjoin::JoinReport report = joined(once).run(mrjoin::Output::container(rows));
  CHECK_THAT(report.reason, Contains("has an index"));
  CHECK_THAT(joined(once).explain(), Contains(report.strategy + ": " + report.reason));
}

}  // namespace lookup_table_test
