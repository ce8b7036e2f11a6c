// The library keeps what it was given, or says that it cannot.

#include <catch2/catch.hpp>
#include <mrjoin/join.hpp>
#include <ranges>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

#include "support/pipelines.hpp"

namespace keeping_test {

using Catch::Contains;
using test::Strings;

const std::vector numbers{1, 2, 3, 4, 5, 6};

auto self_join() {
  const auto side = mrjoin::keyed(numbers, std::identity());
  return inner_join(side, side);
}

TEST_CASE("every predicate of a join must hold", "[keeping]") {
  auto join = self_join();
  join.on([](int left, int /*right*/) { return left % 2 == 0; });
  join.on([](int /*left*/, int right) { return right % 3 == 0; });
  const auto rows = join.collect();
  REQUIRE(rows.size() == 1);
  CHECK(rows[0].key == 6);
}

struct Item {
  int id = 0;
  std::string note;
  auto fields() { return std::tie(id); }
};

TEST_CASE("a reducer gets an element whole, whatever its fields() lists", "[keeping]") {
  const std::vector<Item> items{{2, "two"}, {1, "one"}};
  const auto reduce = [](int key, mrjoin::Values<Item>& values,
                         mrjoin::Context<int, std::string>& out) {
    for (const Item& item : values) out.write(key, item.note);
  };
  mrjoin::Job job(reduce, mrjoin::keyed(items, [](const Item& /*item*/) { return 0; }));
  CHECK(job.sort_values().collect() ==
        std::vector<std::pair<int, std::string>>{{0, "one"}, {0, "two"}});
}

TEST_CASE("one single-pass range cannot be both sides", "[keeping]") {
  std::istringstream text("1 2 3");
  auto range = std::views::istream<int>(text);
  CHECK_THROWS_AS(
      inner_join(mrjoin::keyed(range, std::identity()), mrjoin::keyed(range, std::identity()))
          .collect(),
      mrjoin::UsageError);
}

TEST_CASE("a mapper after a join may skip an item, and its errors name the key", "[keeping]") {
  using Context = mrjoin::Context<int, int>;
  const auto skip_odd = [](const auto& row, Context& out) {
    row.key % 2 == 1 ? out.skip("odd") : out.write(row.key, 0);
  };
  std::vector<std::pair<int, int>> rows;
  const mrjoin::Counters counters =
      mrjoin::Job(mrjoin::Input(self_join(), skip_odd)).run(mrjoin::Output::container(rows));
  CHECK(rows.size() == 3);
  CHECK(counters["bad_rows"] == 3);

  const auto reject = [](const auto& row, Context& out) {
    if (row.key == 5) out.reject("unwanted");
  };
  CHECK_THROWS_WITH(mrjoin::Job(mrjoin::Input(self_join(), reject)).collect(),
                    "step 1, key \"5\": unwanted");
}

TEST_CASE("on_warning hears what collect has no report for", "[keeping]") {
  const test::Folder folder;
  Strings heard;
  const mrjoin::Options options{
      .on_warning = [&](const std::string& text) { heard.push_back(text); }};
  test::join_on_k(folder.write("a", "Report\nk,a\n1,2\n"), folder.write("b", "k,b\n1,3\n"))
      .collect(options);
  REQUIRE(heard.size() == 1);
  CHECK_THAT(heard[0], Contains("skipped 1 line above the header"));
}

TEST_CASE("a file's name and its header must fit what is written", "[keeping]") {
  const test::Folder folder;
  const test::Entries entries{{"a", "b"}};
  for (const auto& [name, text] : test::Entries{{"x.csv", "key,value\na,b\n"},
                                                {"X.CSV", "key,value\na,b\n"},
                                                {"x.tsv", "key\tvalue\na\tb\n"},
                                                {"x", "a\tb\n"}}) {
    test::write_entries(entries, mrjoin::Output::file(folder / name));
    CHECK(folder.read(name) == text);
  }
  CHECK_THROWS_WITH(test::write_entries(entries, mrjoin::Output::file(folder / "x.parquet")),
                    Contains("TextFormat{}"));
  test::write_entries(entries, mrjoin::Output::file(folder / "x.parquet", mrjoin::TextFormat{}));
  CHECK(folder.read("x.parquet") == "a\tb\n");

  const mrjoin::TextFormat narrow{.columns = {"only"}};
  CHECK_THROWS_AS(test::write_entries(entries, mrjoin::Output::file(folder / "x", narrow)),
                  mrjoin::UsageError);
  CHECK(folder.read("x") == "a\tb\n");
}

}  // namespace keeping_test
