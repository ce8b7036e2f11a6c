// Several tables in one run, against one run for each of them.

#include <catch2/catch.hpp>
#include <cstddef>
#include <cstdint>
#include <mrjoin/table_join.hpp>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/random.hpp"
#include "support/table_model.hpp"

namespace then_test {

using Catch::Contains;
using mrjoin::JoinKind;
using mrjoin::RowOrder;
using test::Strings;

// Table n has the columns k, jn, vn and shared. Both k and jn hold keys.
std::string any_table(test::Random& random, std::size_t number, bool large) {
  const auto key = [&]() -> std::string {
    if (random.one_in(large ? 50 : 8)) return random.pick({"", "NA"});
    return random.pick({"", "", "", " ", "0"}) + std::to_string(random.below(large ? 1500 : 5));
  };
  const std::string suffix = std::to_string(number);
  std::string text = test::csv_line({"k", "j" + suffix, "v" + suffix, "shared"});
  for (std::size_t row = large ? 1000 : random.below(9); row > 0; --row) {
    text += test::csv_line({key(), key(),
                            std::to_string(row) + random.pick({"", "\"", ",", "\n"}) +
                                std::string(large ? 400 : 0, '.'),
                            random.pick({"", "s", "t,u"})});
  }
  return text;
}

struct Step {
  mrjoin::Table right;
  std::string left_key;
  JoinKind kind;
  mrjoin::KeyComparison comparison;
  std::string prefix;
  bool coalesce;
  std::string indicator;
  bool keeps_last;

  void apply_to(mrjoin::TableJoin& join) const {
    join.kind(kind).compare(comparison).prefix(prefix).coalesce(coalesce).indicator(indicator);
    if (keeps_last) join.keep(mrjoin::KeepMatch::last);
  }
};

Step any_step(test::Random& random, const mrjoin::Table& right, std::size_t number,
              const Strings& keys) {
  const auto kind = static_cast<JoinKind>(random.below(random.one_in(3) ? 6 : 4));
  return {right,
          keys[random.below(keys.size())],
          kind,
          {.trim = random.one_in(3), .numeric = random.one_in(4), .nulls_equal = random.one_in(4)},
          random.one_in(4) ? "p" + std::to_string(number) : "",
          random.one_in(3),
          random.one_in(3) ? "from" + std::to_string(number) : "",
          (kind == JoinKind::inner || kind == JoinKind::left) && random.one_in(5)};
}

TEST_CASE("a chain of tables gives what one run for each gives", "[table]") {
  const test::Folder folder;
  std::uint64_t spilled = 0;
  std::uint64_t rows = 0;
  for (unsigned seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    test::Random random(seed);
    const bool large = seed % 20 == 0;
    const auto table = [&](std::size_t number) {
      const std::string text = any_table(random, number, large);
      return mrjoin::Table{folder.write(std::to_string(number), text), {"k"}, {.nulls = {"NA"}}};
    };
    mrjoin::Table first = table(0);
    Strings keys{"k", "j0"};
    std::vector<Step> steps;
    for (std::size_t number = 1, last = 2 + random.below(2); number <= last; ++number) {
      const Step& step = steps.emplace_back(any_step(random, table(number), number, keys));
      if (step.kind != JoinKind::left_semi && step.kind != JoinKind::left_anti) {
        keys.push_back(step.prefix + "j" + std::to_string(number));
      }
    }
    const auto order = static_cast<RowOrder>(random.below(3));

    first.key = {steps[0].left_key};
    mrjoin::TableJoin chain(first, steps[0].right);
    std::vector<mrjoin::JoinReport> expected;
    for (const Step& step : steps) {
      if (!expected.empty()) chain.then(step.right, {step.left_key});
      step.apply_to(chain);
      first.key = {step.left_key};
      mrjoin::TableJoin single(first, step.right);
      step.apply_to(single);
      first.path = folder / ("after" + std::to_string(expected.size()));
      single.order(&step == &steps.back() ? order : RowOrder::left);
      expected.push_back(single.run(mrjoin::Output::file(first.path)));
    }
    if (random.one_in(4)) chain.strategy(mrjoin::ReduceSideJoin{});
    if (random.one_in(6)) chain.strategy(mrjoin::SemiJoin{});
    const mrjoin::JoinReport report = chain.order(order)
                                          .diagnose(random.one_in(8))
                                          .run(mrjoin::Output::file(folder / "out"),
                                               {.memory = test::least_memory,
                                                .threads = 1 + random.below(3),
                                                .split_size = large ? 0 : random.below(60)});

    const auto comparable = [&](const std::string& path) {
      const Strings lines = test::lines_of(test::read_file(path));
      return order == RowOrder::any ? test::sorted(lines) : lines;
    };
    REQUIRE(comparable(folder / "out") == comparable(first.path));
    REQUIRE(report.upstream.size() == steps.size() - 1);
    for (std::size_t step = 0; step + 1 < steps.size(); ++step) {
      REQUIRE(report.upstream[step].left.matched == expected[step].left.matched);
      REQUIRE(report.upstream[step].right.unmatched == expected[step].right.unmatched);
    }
    REQUIRE(report.left.rows == expected.back().left.rows);
    REQUIRE(report.left.null_keys == expected.back().left.null_keys);
    spilled += report.spilled_bytes;
    rows += report.rows_out;
  }
  CHECK(spilled > 0);
  CHECK(rows > 2000);
}

TEST_CASE("a later join may be on more than equality", "[table]") {
  const test::Folder folder;
  mrjoin::TableJoin join({folder.write("a", "k,at\n1,5\n2,25\n"), {"k"}},
                         {folder.write("b", "k,size\n1,100\n2,7\n"), {"k"}});
  join.then({folder.write("c", "at,price\n0,x\n20,y\n")}).as_of({"at", "at"});
  join.then({folder.write("d", "lo,hi,class\n,9,small\n10,,large\n")})
      .between({"size", "lo", "hi"});
  CHECK(join.select({"k", "price", "class"}).order(RowOrder::left).collect() ==
        std::vector<Strings>{{"k", "price", "class"}, {"1", "x", "large"}, {"2", "y", "small"}});
}

TEST_CASE("a bad key of a later join is an error in the file that has it", "[table]") {
  const test::Folder folder;
  mrjoin::TableJoin join({folder.write("a", "k\n1\n2\n"), {"k"}},
                         {folder.write("b", "k,n\n1,7\n2,seven\n"), {"k"}});
  join.then({folder.write("c", "n\n7\n"), {"n"}}).numeric_on({"n"});
  CHECK_THROWS_WITH(join.collect(), Contains("b:3: ") && Contains("\"seven\""));
}

TEST_CASE("one run takes 64 tables", "[table]") {
  const test::Folder folder;
  const mrjoin::Table table{folder.write("a", "k,v\n1,x\n"), {"k"}};
  mrjoin::TableJoin join(table, table);
  for (int tables = 2; tables < 64; ++tables) join.then(table);
  CHECK(join.collect().at(1).size() == 65);
  CHECK_THROWS_WITH(join.then(table).collect(), Contains("at most 64 tables"));
}

}  // namespace then_test
