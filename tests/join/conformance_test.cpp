// Every strategy, a user's too, must give a nested-loop join's rows and counts.

#include <algorithm>
#include <array>
#include <catch2/catch.hpp>
#include <cstdint>
#include <iterator>
#include <map>
#include <mrjoin/lookup_file.hpp>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "sort_merge_join.hpp"
#include "support/files.hpp"
#include "support/random.hpp"

namespace conformance_test {

using mrjoin::JoinKind;

constexpr int none = -1;

struct Item {
  int key;  // `none` is null
  int id;
  std::size_t padding;
};

using Table = std::vector<Item>;
using Key = std::pair<std::optional<std::string>, int>;
using Value = std::pair<int, std::string>;
using Pairs = std::vector<std::pair<int, int>>;  // of ids

Key key_of(int key) {
  if (key == none) return {std::nullopt, 0};
  return {std::string(key % 7 == 3 ? 300 : static_cast<std::size_t>(key % 3), '\0'), key / 3};
}

struct Encode : mrjoin::Mapper<Item, Key, Value> {
  static void map(const Item& item, Context& context) {
    context.write(key_of(item.key),
                  {item.id, std::string(item.padding, static_cast<char>(item.id))});
  }
};

struct Trial {
  Table left;
  Table right;
  JoinKind kind;
  bool with_predicate;
  mrjoin::Options options;
};

bool agree(int left_id, int right_id) { return (left_id + right_id) % 3 != 0; }

Trial make_trial(unsigned seed) {
  test::Random random(seed);
  const std::size_t shape = seed / 6 % 4;  // tiny, many keys, one hot key, or huge values
  const std::size_t keys = std::array<std::size_t, 4>{6, 2500, 300, 20}.at(shape);
  const auto table = [&] {
    Table items(std::array{random.below(12), 500 + random.below(1500), 300 + random.below(100),
                           random.below(30)}
                    .at(shape));
    int id = 0;
    for (Item& item : items) {
      item = {
          static_cast<int>(random.below(keys)), id++,
          std::array{random.below(3), random.below(900), std::size_t{700}, random.below(80'000)}.at(
              shape)};
      if (shape == 2 && random.one_in(3)) item.key = 0;
      if (random.one_in(10)) item.key = none;
    }
    return items;
  };
  return {table(),
          table(),
          static_cast<JoinKind>(seed % 6),
          random.one_in(3),
          {.memory = test::least_memory * random.pick({1U, 1U, 1U, 64U}),
           .threads = random.pick({1U, 2U, 4U, 4U}),
           .split_size = random.pick({0U, 1U, 500U})}};
}

struct Outcome {
  Pairs rows;
  std::array<std::array<std::uint64_t, 3>, 2>
      counts{};  // matched, unmatched and null, of each side
};

Outcome nested_loops(const Trial& trial) {
  const JoinKind kind = trial.kind;
  const bool pairs = kind != JoinKind::left_semi && kind != JoinKind::left_anti;
  Outcome model;
  std::vector<char> right_matched(trial.right.size());
  const auto count = [&](std::size_t side, const Item& item, bool matched) {
    ++model.counts.at(side)[matched ? 0 : 1];
    if (item.key == none) ++model.counts.at(side)[2];
  };
  for (const Item& left : trial.left) {
    bool matched = false;
    for (const Item *right = trial.right.data(), *end = right + trial.right.size(); right != end;
         ++right) {
      if (left.key != right->key || left.key == none ||
          (trial.with_predicate && !agree(left.id, right->id))) {
        continue;
      }
      matched = true;
      right_matched[static_cast<std::size_t>(right->id)] = 1;
      if (pairs) model.rows.emplace_back(left.id, right->id);
    }
    count(0, left, matched);
    if (matched ? kind == JoinKind::left_semi
                : kind == JoinKind::left || kind == JoinKind::full || kind == JoinKind::left_anti) {
      model.rows.emplace_back(left.id, none);
    }
  }
  for (const Item& right : trial.right) {
    const bool matched = right_matched[static_cast<std::size_t>(right.id)] != 0;
    count(1, right, matched);
    if (!matched && (kind == JoinKind::right || kind == JoinKind::full)) {
      model.rows.emplace_back(none, right.id);
    }
  }
  return model;
}

using Side = mrjoin::Input<decltype(mrjoin::in_memory(Table())), Encode>;

Side side(const Table& table) { return {mrjoin::in_memory(table), {}}; }

// Returns the ways that the run took.
template <class AnyJoin>
mrjoin::JoinReport check_trial(AnyJoin join, const Trial& trial, Pairs* in_order = nullptr) {
  if (trial.with_predicate) {
    join.on([](const Value& left, const Value& right) { return agree(left.first, right.first); });
  }
  Pairs rows;
  bool intact = true;
  const auto id_of = [&](const std::optional<Value>& value, const Table& table, const Key& key) {
    if (!value) return none;
    const Item& item = table.at(static_cast<std::size_t>(value->first));
    intact &= key == key_of(item.key) &&
              value->second == std::string(item.padding, static_cast<char>(item.id));
    return item.id;
  };
  const auto collect = [&](const typename AnyJoin::Item& row) {
    rows.emplace_back(id_of(row.left, trial.left, row.key), id_of(row.right, trial.right, row.key));
  };
  mrjoin::JoinReport report = join.run(mrjoin::Output::callback(collect), trial.options);

  if (in_order != nullptr) *in_order = rows;

  const Outcome model = nested_loops(trial);
  CHECK(intact);
  CHECK((test::sorted(rows) == test::sorted(model.rows)));
  CHECK(report.rows_out == model.rows.size());
  CHECK(std::array{report.left.matched, report.left.unmatched, report.left.null_keys} ==
        model.counts[0]);
  CHECK(std::array{report.right.matched, report.right.unmatched, report.right.null_keys} ==
        model.counts[1]);
  return report;
}

// Returns how often each counter and strategy occurred.
template <class Strategy>
std::map<std::string, std::int64_t> check_strategy(const Strategy& strategy,
                                                   bool may_refuse = false) {
  std::map<std::string, std::int64_t> ways;
  for (unsigned seed = 0; seed < 48; ++seed) {
    CAPTURE(seed);
    const Trial trial = make_trial(seed);
    try {
      const mrjoin::JoinReport report = check_trial(
          mrjoin::join(trial.kind, side(trial.left), side(trial.right), strategy), trial);
      ++ways[report.strategy];
      for (const auto& [name, amount] : report.counters.values) ways[name] += amount;
    } catch (const mrjoin::BudgetError&) {
      CHECK((may_refuse && trial.options.memory == test::least_memory));
      ++ways["refused"];
    }
  }
  return ways;
}

void check_taken(std::map<std::string, std::int64_t> ways, const test::Strings& wanted) {
  for (const std::string& way : wanted) {
    CAPTURE(way);
    CHECK(ways[way] > 0);
  }
}

TEST_CASE("MapSideJoin conforms, or refuses", "[conformance]") {
  const auto side = GENERATE(mrjoin::JoinSide::left, mrjoin::JoinSide::right);
  check_taken(check_strategy(mrjoin::MapSideJoin(side), true),
              {"map-side", "refused", "spilled_bytes"});
}

TEST_CASE("ReduceSideJoin conforms", "[conformance]") {
  check_taken(check_strategy(mrjoin::ReduceSideJoin{}),
              {"spilled_bytes", "resplit_partitions", "block_joins"});
}

TEST_CASE("SemiJoin conforms", "[conformance]") {
  check_taken(check_strategy(mrjoin::SemiJoin{}),
              {"filtered_records", "spilled_bytes", "block_joins"});
}

TEST_CASE("AutoJoin conforms", "[conformance]") {
  check_taken(check_strategy(mrjoin::AutoJoin{}),
              {"map-side", "reduce-side", "spilled_bytes", "resplit_partitions", "block_joins"});
}

// Null keys stay where they are.
void sort_by_key(Table& table) {
  Table keyed;
  std::copy_if(table.begin(), table.end(), std::back_inserter(keyed),
               [](const Item& item) { return item.key != none; });
  std::sort(keyed.begin(), keyed.end(),
            [](const Item& a, const Item& b) { return key_of(a.key) > key_of(b.key); });
  for (int id = 0; Item & item : table) {
    if (item.key != none) {
      item = keyed.back();
      keyed.pop_back();
    }
    item.id = id++;
  }
}

TEST_CASE("MergeJoin conforms, and keeps the order of both sides", "[conformance]") {
  std::int64_t spilled_groups = 0;
  for (unsigned seed = 0; seed < 48; ++seed) {
    CAPTURE(seed);
    Trial trial = make_trial(seed);
    sort_by_key(trial.left);
    sort_by_key(trial.right);
    Pairs rows;
    const mrjoin::JoinReport report = check_trial(
        mrjoin::join(trial.kind, side(trial.left), side(trial.right), mrjoin::MergeJoin{}), trial,
        &rows);
    std::erase_if(rows, [](const auto& row) { return row.first == none || row.second == none; });
    CHECK(std::is_sorted(rows.begin(), rows.end()));
    CHECK(report.shuffled_records == 0);
    spilled_groups += report.counters["spilled_groups"];
  }
  CHECK(spilled_groups > 0);
}

TEST_CASE("a LookupFile conforms, on either side", "[conformance]") {
  const test::Folder folder;
  int files = 0;
  const auto stored = [&](const Table& table, const mrjoin::Options& options) {
    const std::string path = folder / std::to_string(++files);
    mrjoin::write_lookup_file(side(table), path, options);
    return mrjoin::LookupFile<Key, Value>(path);
  };
  for (unsigned seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    const Trial trial = make_trial(seed);
    const auto left = stored(trial.left, trial.options);
    const auto right = stored(trial.right, trial.options);
    for (const auto& join :
         {mrjoin::join(trial.kind, left, right, mrjoin::MapSideJoin(mrjoin::JoinSide::left)),
          mrjoin::join(trial.kind, left, right, mrjoin::MapSideJoin(mrjoin::JoinSide::right))}) {
      CHECK(check_trial(join, trial).shuffled_records == 0);
    }
    check_trial(mrjoin::join(trial.kind, left, right, mrjoin::ReduceSideJoin{}), trial);
  }
}

TEST_CASE("a strategy from the examples conforms", "[conformance]") {
  check_taken(check_strategy(SortMergeJoin{}),
              {"sort-merge", "spilled_bytes", "merged_runs", "spilled_groups"});
}

}  // namespace conformance_test
