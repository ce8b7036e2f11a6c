// All of TableJoin's options drawn together, since a promise that holds for each may not for two.

#include <algorithm>
#include <catch2/catch.hpp>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <mrjoin/table_join.hpp>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "sort_merge_join.hpp"
#include "support/files.hpp"
#include "support/random.hpp"
#include "support/random_table.hpp"
#include "support/table_model.hpp"

namespace combination_test {

using mrjoin::BadRows;
using mrjoin::Cardinality;
using mrjoin::JoinSide;
using mrjoin::KeyComparison;
using mrjoin::RowOrder;
using test::Strings;
using test::TableModel;

constexpr std::size_t mib = 1 << 20;

enum class Strategy : std::uint8_t { automatic, cache_left, cache_right, reduce, semi, sort_merge };
enum class Size : std::uint8_t { tiny, medium, large };
enum class RowLimit : std::uint8_t { none, below, at, above };

// The members are drawn in the order in which they stand.
struct Choices {
  test::Random random;
  Size size = random.one_in(10) ? Size::large : random.pick({Size::tiny, Size::medium});
  mrjoin::JoinKind kind = static_cast<mrjoin::JoinKind>(random.below(6));
  // Map-side joins in any order come more often: whether workers lose the stream's order is chance.
  bool streams = random.one_in(4);
  Strategy strategy = streams ? random.pick({Strategy::cache_left, Strategy::cache_right})
                              : static_cast<Strategy>(random.below(6));
  Cardinality cardinality = static_cast<Cardinality>(random.one_in(3) ? 0 : random.below(4));
  RowLimit row_limit = static_cast<RowLimit>(random.one_in(2) ? 0 : random.below(4));
  RowOrder order = streams ? RowOrder::any : static_cast<RowOrder>(random.below(3));
  bool diagnose = random.one_in(3);
  KeyComparison comparison{random.one_in(3), random.one_in(3), random.one_in(4), random.one_in(3)};
  bool composite = random.one_in(3);
  BadRows left_bad_rows = static_cast<BadRows>(random.below(3));
  BadRows right_bad_rows = static_cast<BadRows>(random.below(3));
  bool to_directory = random.one_in(3);
  std::size_t memory = size == Size::large && !random.one_in(3)
                           ? mib
                           : random.pick({mib, 2 * mib, 16 * mib, 64 * mib, 256 * mib, 512 * mib});
  std::size_t threads = memory >= 256 * mib && random.one_in(2)
                            ? 32
                            : random.pick<std::size_t>({1, 2, 3, 4, 7, 16, 32});
  std::size_t split_size =
      random.one_in(4) ? 0 : 1 + random.below(size == Size::large ? 20'000 : 150);

  bool must_be_unique(JoinSide side) const {
    return cardinality == Cardinality::one_to_one ||
           cardinality ==
               (side == JoinSide::left ? Cardinality::one_to_many : Cardinality::many_to_one);
  }

  std::optional<JoinSide> cached_side() const {
    if (strategy == Strategy::cache_left) return JoinSide::left;
    if (strategy == Strategy::cache_right) return JoinSide::right;
    return std::nullopt;
  }

  BadRows bad_rows(JoinSide side) const {
    return side == JoinSide::left ? left_bad_rows : right_bad_rows;
  }

  // A large table is more than the least budget keeps in memory.
  test::TableRecipe draw_recipe(JoinSide side) {
    const std::size_t most_rows = size == Size::large ? 400 : size == Size::medium ? 120 : 16;
    const bool distinct = must_be_unique(side) ? !random.one_in(5) : random.one_in(4);
    return {.rows = size == Size::large ? most_rows : random.below(most_rows),
            .keys = distinct ? most_rows : most_rows / random.pick<std::size_t>({1, 4}),
            .padding = size == Size::large ? 1500U : 0U,
            .distinct = distinct,
            .nulls = !random.one_in(3),
            .numeric = comparison.numeric,
            .parts = random.one_in(2) ? 0 : 1 + random.below(5),
            .bad_rows = bad_rows(side)};
  }
};

// Each with its line end. A line end inside quotes ends no row.
Strings rows_of(const std::string& text) {
  Strings rows;
  std::size_t start = 0;
  for (std::size_t end = text.find('\n'); end != std::string::npos;
       end = text.find('\n', end + 1)) {
    std::string row = text.substr(start, end + 1 - start);
    bool quoted = false;
    for (std::size_t at = row.find('"'); at != std::string::npos; at = row.find('"', at + 1)) {
      quoted = !quoted;
    }
    if (quoted) continue;
    rows.push_back(std::move(row));
    start = end + 1;
  }
  REQUIRE(start == text.size());
  return rows;
}

// What `diagnose` should try: each option that is not in use and could change something.
std::map<std::string, KeyComparison> other_comparisons(KeyComparison used) {
  const auto [trim, ignore_case, numeric, nulls_equal, assume_utc] = used;
  std::map<std::string, KeyComparison> ways;
  if (!nulls_equal) ways["--nulls-equal"] = {trim, ignore_case, numeric, true};
  if (numeric) return ways;
  ways["--numeric"] = {trim, ignore_case, true, nulls_equal};
  if (!trim) ways["--trim"] = {true, ignore_case, false, nulls_equal};
  if (!ignore_case) ways["--ignore-case"] = {trim, true, false, nulls_equal};
  if (!trim && !ignore_case) ways["--trim --ignore-case"] = {true, true, false, nulls_equal};
  return ways;
}

// One join. It adds the ways that it took to `seen`.
class Trial {
 public:
  Trial(unsigned seed, std::set<std::string>& seen) : choices_{test::Random(seed)}, seen_(seen) {}

  void run() {
    INFO("strategy " << static_cast<int>(choices_.strategy) << ", kind "
                     << static_cast<int>(choices_.kind) << ", cardinality "
                     << static_cast<int>(choices_.cardinality) << ", order "
                     << static_cast<int>(choices_.order) << ", diagnose " << choices_.diagnose
                     << ", " << choices_.memory / mib << " MiB, " << choices_.threads
                     << " threads");
    if (!choices_.to_directory) outputs_.write("out", earlier_output);
    const std::string path = outputs_ / "out";
    mrjoin::JoinReport report;
    try {
      report = make_join().run(choices_.to_directory
                                   ? mrjoin::Output::directory(path, {.delimiter = ","})
                                   : mrjoin::Output::file(path),
                               {.memory = choices_.memory,
                                .threads = choices_.threads,
                                .split_size = choices_.split_size});
    } catch (const mrjoin::GuardError& error) {
      check_guard_was_right(error.what());
      return check_output_is_as_before();
    } catch (const mrjoin::BudgetError& error) {
      check_refusal_was_right(error.what());
      return check_output_is_as_before();
    }
    REQUIRE_FALSE(breaks_cardinality());
    REQUIRE_FALSE(has_too_many_rows());
    check_rows(report);
    CHECK(report.rows_out == expected_.size());
    check_counts(JoinSide::left, report.left);
    check_counts(JoinSide::right, report.right);
    check_diagnosis(report);
    note_ways(report);
  }

 private:
  static constexpr const char* earlier_output = "earlier\n";

  void note(const std::string& way, bool taken = true) {
    if (taken) seen_.insert(way);
  }

  const test::RandomTable& input(JoinSide side) const {
    return side == JoinSide::left ? left_ : right_;
  }

  mrjoin::TableJoin make_join() const {
    const auto table = [&](JoinSide side) {
      return mrjoin::Table{input(side).path,
                           choices_.composite ? Strings{"a", "b"} : Strings{"a"},
                           {.nulls = {"NA"}, .bad_rows = choices_.bad_rows(side)}};
    };
    mrjoin::TableJoin join(table(JoinSide::left), table(JoinSide::right));
    join.kind(choices_.kind)
        .compare(choices_.comparison)
        .order(choices_.order)
        .indicator("from")
        .validate(choices_.cardinality)
        .diagnose(choices_.diagnose);
    if (has_too_many_rows()) join.max_rows(expected_.size() - 1);
    if (choices_.row_limit == RowLimit::at) join.max_rows(expected_.size());
    if (choices_.row_limit == RowLimit::above) join.max_rows(expected_.size() + 1);
    if (const auto cached = choices_.cached_side()) join.strategy(mrjoin::MapSideJoin(*cached));
    if (choices_.strategy == Strategy::reduce) join.strategy(mrjoin::ReduceSideJoin{});
    if (choices_.strategy == Strategy::semi) join.strategy(mrjoin::SemiJoin{});
    if (choices_.strategy == Strategy::sort_merge) join.strategy(SortMergeJoin{});
    return join;
  }

  bool breaks_cardinality() const {
    const auto breaks = [&](JoinSide side) {
      return choices_.must_be_unique(side) && model_.repeats_a_key(side);
    };
    return breaks(JoinSide::left) || breaks(JoinSide::right);
  }

  bool has_too_many_rows() const {
    return choices_.row_limit == RowLimit::below && !expected_.empty();
  }

  void check_guard_was_right(const std::string& message) {
    INFO(message);
    if (message.find("max_rows") != std::string::npos) {
      CHECK(has_too_many_rows());
      return note("max_rows failed");
    }
    CHECK(breaks_cardinality());
    note("validate failed");
    model_.comparison.nulls_equal = false;
    note("validate failed only for equal nulls", !breaks_cardinality());
  }

  // Half of the budget is for the table, whose index may be as large as its text.
  void check_refusal_was_right(const std::string& message) {
    INFO(message);
    REQUIRE(choices_.cached_side());
    CHECK(input(*choices_.cached_side()).bytes > choices_.memory / 4);
    note("too large to cache");
  }

  void check_output_is_as_before() {
    CHECK(outputs_.names() == (choices_.to_directory ? Strings{} : Strings{"out"}));
    if (!choices_.to_directory) CHECK(outputs_.read("out") == earlier_output);
    note(choices_.to_directory ? "failed with a directory" : "failed with a file");
  }

  Strings written_rows() const {
    Strings files{"out"};
    if (choices_.to_directory) {
      files = test::names_in(outputs_ / "out");
      REQUIRE(std::erase(files, "_SUCCESS") == 1);
      for (std::string& file : files) file = (std::filesystem::path("out") / file).string();
    }
    Strings all;
    for (const std::string& file : files) {
      const Strings rows = rows_of(outputs_.read(file));
      REQUIRE_FALSE(rows.empty());
      REQUIRE(rows[0] == model_.header());
      all.insert(all.end(), rows.begin() + 1, rows.end());
    }
    return all;
  }

  void check_rows(const mrjoin::JoinReport& report) {
    const Strings written = written_rows();
    Strings wanted;
    for (const TableModel::OutputRow& row : expected_) wanted.push_back(row.line);
    if (choices_.order != RowOrder::any) {
      REQUIRE(written == wanted);
      return;
    }
    REQUIRE(test::sorted(written) == test::sorted(wanted));
    if (report.strategy == "map-side") check_order_of_stream(written);
  }

  // The order of one streamed row's partners is not promised.
  void check_order_of_stream(const Strings& written) {
    std::map<std::string, const TableModel::OutputRow*> by_line;
    for (const TableModel::OutputRow& row : expected_) by_line[row.line] = &row;
    const auto follows = [&](std::size_t TableModel::OutputRow::* side) {
      // `absent` is the largest position, so rows with only the cached side must come last.
      return std::is_sorted(written.begin(), written.end(),
                            [&](const auto& one, const auto& other) {
                              return by_line.at(one)->*side < by_line.at(other)->*side;
                            });
    };
    const bool follows_left = follows(&TableModel::OutputRow::left);
    const bool follows_right = follows(&TableModel::OutputRow::right);
    const std::optional<JoinSide> cached = choices_.cached_side();
    const bool keeps_order_of_stream = !cached                     ? follows_left || follows_right
                                       : *cached == JoinSide::left ? follows_right
                                                                   : follows_left;
    CHECK(keeps_order_of_stream);
    if (written.size() < 20 || choices_.threads == 1 || choices_.split_size == 0) return;
    const JoinSide streamed = cached == JoinSide::left ? JoinSide::right : JoinSide::left;
    note("stream order with validate",
         cached && choices_.must_be_unique(streamed) && !choices_.diagnose);
    note("stream order with diagnose", choices_.diagnose);
    note("stream order in a directory", choices_.to_directory);
  }

  void check_counts(JoinSide side, const mrjoin::SideReport& counts) {
    INFO((side == JoinSide::left ? "left" : "right"));
    const std::vector<bool> found = model_.matched(side, choices_.comparison);
    const auto matched = static_cast<std::size_t>(std::count(found.begin(), found.end(), true));
    CHECK(counts.rows == found.size());
    CHECK(counts.matched == matched);
    CHECK(counts.unmatched == found.size() - matched);
    CHECK(counts.null_keys == model_.null_keys(side));
    CHECK(counts.bad_rows == input(side).bad_rows);
    CHECK(counts.blank_rows == input(side).blank_rows);
    note(choices_.bad_rows(side) == BadRows::pad ? "padded" : "skipped", counts.bad_rows > 0);
    note("reordered parts", input(side).reordered);
    note("validate let nulls repeat", choices_.must_be_unique(side) && counts.null_keys > 1);
  }

  std::uint64_t gain(JoinSide side, KeyComparison way) const {
    const std::vector<bool> now = model_.matched(side, choices_.comparison);
    const std::vector<bool> then = model_.matched(side, way);
    std::uint64_t rows = 0;
    for (std::size_t row = 0; row < now.size(); ++row) {
      if (then[row] && !now[row]) ++rows;
    }
    return rows;
  }

  void check_diagnosis(const mrjoin::JoinReport& report) {
    std::map<std::string, KeyComparison> ways;
    if (choices_.diagnose) ways = other_comparisons(choices_.comparison);
    REQUIRE(report.diagnosis.size() == ways.size());
    for (const mrjoin::KeyDiagnosis& found : report.diagnosis) {
      INFO(found.options);
      const auto way = ways.extract(found.options);
      REQUIRE_FALSE(way.empty());
      CHECK(found.left_rows == gain(JoinSide::left, way.mapped()));
      CHECK(found.right_rows == gain(JoinSide::right, way.mapped()));
      CHECK(found.examples.empty() == (found.left_rows + found.right_rows == 0));
      note("gain from " + found.options, found.left_rows > 0 && found.right_rows > 0);
    }
  }

  void note_ways(const mrjoin::JoinReport& report) {
    const bool validated = choices_.cardinality != Cardinality::many_to_many;
    const bool spilled = report.spilled_bytes > 0;
    note(report.strategy);
    note("validate passed", validated && !expected_.empty());
    note("max_rows just passed", choices_.row_limit == RowLimit::at && !expected_.empty());
    note("spilled with validate", spilled && validated);
    note("spilled with diagnose", spilled && choices_.diagnose);
    note("spilled with order", spilled && choices_.order != RowOrder::any);
    // A worker needs 8 MiB of the budget, and a split to work on.
    note("32 workers", choices_.threads == 32 && choices_.memory >= 32 * (8 * mib) &&
                           choices_.split_size > 0 && left_.bytes > 64 * choices_.split_size);
  }

  Choices choices_;
  std::set<std::string>& seen_;
  test::Folder inputs_;
  test::Folder outputs_;
  test::RandomTable left_{choices_.random, choices_.draw_recipe(JoinSide::left), inputs_, "left"};
  test::RandomTable right_{choices_.random, choices_.draw_recipe(JoinSide::right), inputs_,
                           "right"};
  TableModel model_{left_.rows,          right_.rows,    choices_.kind,
                    choices_.comparison, choices_.order, choices_.composite};
  std::vector<TableModel::OutputRow> expected_ = model_.output();
};

TEST_CASE("a table join keeps its promises under any combination of options", "[table]") {
  std::set<std::string> seen;
  for (unsigned seed = 0; seed < 360; ++seed) {
    CAPTURE(seed);
    Trial(seed, seen).run();
  }
  for (const char* way : {"map-side",
                          "reduce-side",
                          "semi-join",
                          "sort-merge",
                          "too large to cache",
                          "validate passed",
                          "validate let nulls repeat",
                          "validate failed",
                          "validate failed only for equal nulls",
                          "max_rows just passed",
                          "max_rows failed",
                          "failed with a file",
                          "failed with a directory",
                          "stream order with validate",
                          "stream order with diagnose",
                          "stream order in a directory",
                          "gain from --trim",
                          "gain from --ignore-case",
                          "gain from --trim --ignore-case",
                          "gain from --numeric",
                          "gain from --nulls-equal",
                          "padded",
                          "skipped",
                          "reordered parts",
                          "spilled with validate",
                          "spilled with diagnose",
                          "spilled with order",
                          "32 workers"}) {
    CAPTURE(way);
    CHECK(seen.contains(way));
  }
}

}  // namespace combination_test
