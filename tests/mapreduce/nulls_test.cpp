// What a mapper sees of the nulls in delimited text, and what a join makes of them.

#include <catch2/catch.hpp>
#include <mrjoin/join.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "support/pipelines.hpp"

namespace nulls_test {

using Catch::Contains;
using mrjoin::Row;
using test::Strings;

using TextContext = mrjoin::Context<std::string, std::string>;
using Map = void (*)(const Row&, TextContext&);

// The left values of a file's join with itself.
template <class Mapper>
Strings paired(const std::string& text, Mapper map, const mrjoin::DelimitedOptions& format = {}) {
  const test::Folder folder;
  const mrjoin::Input side(mrjoin::Delimited(folder.write("a.csv", text), format), map);
  Strings values;
  for (const auto& row : inner_join(side, side).collect()) values.push_back(row.left);
  return test::sorted(values);
}

constexpr Map by_view = [](const Row& row, TextContext& out) { out.write(row["k"], row["v"]); };
const std::string keys = "k,v\n,empty\n\"\",quoted\n\\N,escaped\nNA,named\n-,dash\n";

TEST_CASE("the view of a null field is a null key, and a copy is a string", "[nulls]") {
  CHECK(paired(keys, by_view) == Strings{"dash", "named"});
  CHECK(paired(keys, by_view, {.nulls = {"NA"}}) == Strings{"dash"});
  const Map by_copy = [](const Row& row, TextContext& out) {
    out.write(std::string(row["k"]), row["v"]);
  };
  CHECK(paired("k,v\n,empty\n\\N,escaped\n", by_copy) == Strings{"empty", "escaped"});
}

TEST_CASE("a key is null if a part is the view of a null field", "[nulls]") {
  using Key = std::tuple<int, std::string>;
  const auto map = [](const Row& row, mrjoin::Context<Key, std::string>& out) {
    out.write({1, row["k"]}, row["v"]);
  };
  CHECK(paired(keys, map) == Strings{"dash", "named"});
}

TEST_CASE("a job groups by the bytes of a null field", "[nulls]") {
  const test::Folder folder;
  const mrjoin::Input input(mrjoin::Delimited(folder.write("a.csv", keys)), by_view);
  CHECK(mrjoin::Job(input).collect().at(2).first == "\\N");
}

TEST_CASE("keys spelled NULL are an error only if they would pair", "[nulls]") {
  const std::string text = "k,v\nNULL,word\nNULLS,other\n";
  CHECK_THROWS_WITH(paired(text, by_view), Contains("a.csv:2") && Contains("spelled NULL"));
  CHECK(paired(text, by_view, {.nulls = {"NULL"}}) == Strings{"other"});
  CHECK(paired(text, by_view, {.nulls = {""}}) == Strings{"other", "word"});

  const test::Folder folder;
  CHECK(test::join_on_k(folder.write("a", text), folder.write("b", "k\nNULLS\n")).collect() ==
        std::vector<Strings>{{"k", "v"}, {"NULLS", "other"}});
}

TEST_CASE("get tells a null from an empty string", "[nulls]") {
  const test::Folder folder;
  const mrjoin::Delimited file(folder.write("a.csv", keys), {.nulls = {"NA"}});
  const Map describe = [](const Row& row, TextContext& out) {
    out.write(row.get<std::optional<std::string>>("k").value_or("none"),
              row.try_get<std::string>("k").value_or("bad") + (row.is_null("k") ? " null" : ""));
  };
  CHECK(mrjoin::Job(mrjoin::Input(file, describe)).collect() ==
        test::Entries{
            {"none", " null"}, {"", ""}, {"none", "bad null"}, {"none", "bad null"}, {"-", "-"}});
  const Map require = [](const Row& row, TextContext& out) {
    out.write(row.get<std::string>("k"), "");
  };
  CHECK_THROWS_WITH(mrjoin::Job(mrjoin::Input(file, require)).collect(),
                    Contains("a.csv:4") && Contains("null"));
}

TEST_CASE("an interval with no ends is null", "[nulls]") {
  using Interval = mrjoin::KeyInterval<int>;
  const std::vector intervals{Interval::closed(std::nullopt, std::nullopt),
                              Interval::closed(std::nullopt, 9)};
  const std::vector points{1};
  const auto rows =
      inner_join(mrjoin::keyed(points, std::identity()), mrjoin::keyed(intervals, std::identity()))
          .collect();
  REQUIRE(rows.size() == 1);
  CHECK(rows[0].right.high == 9);
}

}  // namespace nulls_test
