#ifdef MRJOIN_WITH_JSON

#include <catch2/catch.hpp>
#include <chrono>
#include <cmath>
#include <mrjoin/formats/json_lines.hpp>
#include <optional>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

#include "support/files.hpp"

namespace json_lines_test {

using Catch::Contains;
using test::Strings;

// What `read` makes of each line.
template <class Read>
auto values_of(const std::string& text, Read read) {
  using Value = decltype(read(std::declval<const mrjoin::JsonRow&>()));
  std::istringstream stream(text);
  const auto map = [read](const mrjoin::JsonRow& row,
                          mrjoin::Context<mrjoin::Nothing, Value>& out) {
    out.write({}, read(row));
  };
  std::vector<Value> values;
  for (const auto& row : mrjoin::Job(mrjoin::Input(mrjoin::JsonLines(stream), map)).collect()) {
    values.push_back(row.second);
  }
  return values;
}

TEST_CASE("fields are found by name, by path and by position, and have a text", "[json]") {
  const std::string line =
      "\xef\xbb\xbf"
      R"({"s":"a\"\u00e9","a.b":1.50,"a":{"b":2,"c":[true,{"0":null}]},"big":18446744073709551615})"
      "\r\n\n";
  const auto texts = values_of(line, [](const mrjoin::JsonRow& row) {
    Strings all = row.names();
    for (const char* path :
         {"s", "a.b", "a.c.0", "a.c.1", "a.c.1.0", "a.c.9", "s.x", "none", "big"}) {
      all.emplace_back(row[path]);
    }
    all.emplace_back(row.text(0, 2, ","));
    return all;
  });
  CHECK(texts ==
        std::vector<Strings>{{"s", "a.b", "a", "big", "a\"\xc3\xa9", "1.5", "true", R"({"0":null})",
                              "", "", "", "", "18446744073709551615", "\"a\"\"\xc3\xa9\",1.5"}});
}

TEST_CASE("an integer is never rounded or wrapped, and a null is an empty optional", "[json]") {
  const auto as_int = [](const mrjoin::JsonRow& row) { return row.get<std::optional<int>>("n"); };
  CHECK((values_of("{\"n\":-7}\n{\"n\":\" 8\"}\n{\"n\":9.0}\n{\"n\":null}\n{}", as_int) ==
         std::vector<std::optional<int>>{-7, 8, 9, {}, {}}));
  for (const std::string value : {"1.5", "2147483648", "true", "[1]"}) {
    CHECK_THROWS_WITH(values_of("{}\n{\"n\":" + value + "}", as_int),
                      Contains(":2: the field \"n\" holds \"" + value));
  }
  const auto as_long = [](const mrjoin::JsonRow& row) { return row.get<std::int64_t>("n"); };
  CHECK(values_of(R"({"n":9007199254740993})", as_long).at(0) == 9007199254740993);
  CHECK(values_of(R"({"n":9007199254740993.0})", as_long).at(0) == 9007199254740993);
  CHECK_THROWS_WITH(
      values_of("{}", [](const mrjoin::JsonRow& row) { return row.get<double>("n"); }),
      Contains("null or missing"));
}

TEST_CASE("a bad line is a bad row, at any split size", "[json]") {
  const test::Folder folder;
  std::string text;
  for (int i = 0; i < 300; ++i) {
    text += i % 100 == 50 ? "{\"n\":\n[1]\n{\"n\":1} x\n{\"n\":\"x\"}\n"
                          : "{\"n\":" + std::to_string(i) + "}\n";
  }
  const auto map = [](const mrjoin::JsonRow& row, mrjoin::Context<int, mrjoin::Nothing>& out) {
    out.write(row.get<int>("n"), {});
  };
  const auto job = [&](mrjoin::BadRows bad_rows) {
    return mrjoin::Job(mrjoin::Input(mrjoin::JsonLines(folder.write("a", text), {bad_rows}), map));
  };
  const mrjoin::Options options{.threads = 3, .split_size = GENERATE(7U, 0U)};
  CHECK_THROWS_WITH(job(mrjoin::BadRows::error).collect({.threads = 1}),
                    Contains("a:51:") && Contains("no JSON object"));
  std::vector<std::pair<int, mrjoin::Nothing>> rows;
  const mrjoin::Counters counters =
      job(mrjoin::BadRows::skip).run(mrjoin::Output::container(rows), options);
  CHECK(rows.size() == 297);
  CHECK(counters["bad_rows"] == 12);
  CHECK(counters.warnings.size() == 3);
}

TEST_CASE("any text and number that is written reads back", "[json]") {
  using Row = std::tuple<std::string, double, std::optional<std::chrono::sys_seconds>>;
  std::string ascii;
  for (int byte = 0; byte < 128; ++byte) ascii += static_cast<char>(byte);
  const std::vector<Row> rows{{ascii + "\xc3\xa9", -HUGE_VAL, std::chrono::sys_seconds()},
                              {"", 1e300, std::nullopt}};
  const test::Folder folder;
  const auto write = [&](const std::vector<Row>& all) {
    mrjoin::Job(mrjoin::keyed(all, [](const Row& /*row*/) {
      return mrjoin::Nothing{};
    })).run(mrjoin::Output::file(folder / "a", mrjoin::JsonLinesFormat{{"a \"b\"", "x", "t"}}));
  };
  write(rows);
  CHECK((values_of(folder.read("a"), [](const mrjoin::JsonRow& row) {
           return Row{row["a \"b\""], row.get<double>("x"),
                      row.get<std::optional<std::chrono::sys_seconds>>("t")};
         }) == rows));
  CHECK_THROWS_WITH(write({{"\xff", 0, std::nullopt}}), Contains("not UTF-8"));
}

}  // namespace json_lines_test

#endif
