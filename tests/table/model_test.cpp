// TableJoin on awkward keys and values, against a plain join of the same files.

#include <catch2/catch.hpp>
#include <cstddef>
#include <cstdint>
#include <mrjoin/table_join.hpp>
#include <string>

#include "support/files.hpp"
#include "support/random.hpp"
#include "support/table_model.hpp"

namespace model_test {

using mrjoin::JoinKind;
using test::Strings;
using Table = test::TableModel::Rows;

Table any_table(test::Random& random, bool numeric, bool large) {
  const auto key = [&]() -> std::string {
    if (random.one_in(large ? 50 : 6)) return random.pick({"", "NA"});
    std::string text = std::to_string(random.below(large ? 600 : 3));
    text = numeric
               ? random.pick({"", "", "0", "-"}) + text + random.pick({"", "", ".0", "e1", ".5"})
               : text + random.pick({"a", "A", ",\n"});
    return random.one_in(5) ? " " + text : text;
  };
  Table table(large ? 700 : random.below(25));
  for (Strings& row : table) {
    row = {key(),
           random.pick({"v", "\"", "a,b", "x\r\ny", "\xff"}) + std::string(large ? 500 : 0, '.'),
           key()};
  }
  return table;
}

TEST_CASE("a table join gives a plain join's text under any options", "[table]") {
  const test::Folder folder;
  std::uint64_t spilled = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    test::Random random(seed);
    const bool large = seed % 25 == 0;
    const mrjoin::KeyComparison comparison{random.one_in(2), random.one_in(2), random.one_in(3),
                                           random.one_in(3)};
    const test::TableModel model{any_table(random, comparison.numeric, large),
                                 any_table(random, comparison.numeric, large),
                                 static_cast<JoinKind>(seed % 6),
                                 comparison,
                                 static_cast<mrjoin::RowOrder>(random.below(3)),
                                 random.one_in(3)};
    const auto table = [&](const std::string& name, const Table& rows) {
      std::string text = "a,v,b\n";
      for (const Strings& row : rows) {
        text += test::csv_line(row, random.one_in(4) ? test::Quoted::filled : test::Quoted::none);
      }
      return mrjoin::Table{folder.write(name, text),
                           model.composite ? Strings{"a", "3"} : Strings{"a"},
                           {.nulls = {"NA"}}};
    };
    mrjoin::TableJoin join{table("left", model.left), table("right", model.right)};
    join.kind(model.kind)
        .compare(comparison)
        .order(model.order)
        .indicator("from")
        .diagnose(random.one_in(5));
    const std::size_t strategy = random.below(4);
    if (strategy == 0 && !large) join.strategy(mrjoin::MapSideJoin{});
    if (strategy == 1) join.strategy(mrjoin::ReduceSideJoin{});
    if (strategy == 2) join.strategy(mrjoin::SemiJoin{});
    const mrjoin::JoinReport report = join.run(mrjoin::Output::file(folder / "out"),
                                               {.memory = test::least_memory,
                                                .threads = 1 + random.below(4),
                                                .split_size = large ? 0 : random.below(60)});
    spilled += report.spilled_bytes;
    const auto comparable = [&](const std::string& text) {
      return model.order == mrjoin::RowOrder::any ? test::sorted(test::lines_of(text))
                                                  : test::lines_of(text);
    };
    std::string expected = model.header();
    for (const auto& row : model.output()) expected += row.line;
    REQUIRE(comparable(folder.read("out")) == comparable(expected));
    REQUIRE(report.left.rows == model.left.size());
    REQUIRE(report.right.rows == model.right.size());
  }
  CHECK(spilled > 0);
}

}  // namespace model_test
