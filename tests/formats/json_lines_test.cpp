#ifdef MRJOIN_WITH_JSON

#include <catch2/catch.hpp>
#include <chrono>
#include <cmath>
#include <fstream>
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

// The text of one column of one line.
std::string text_of(const std::string& line, const std::string& column) {
  const auto read = [&](const mrjoin::JsonRow& row) {
    return row.get<std::optional<std::string>>(column).value_or("none");
  };
  return values_of(line, read).at(0);
}

TEST_CASE("a number keeps its digits, wherever it stands", "[json]") {
  for (const std::string number :
       {"12345678901234567.89", "1.2345678901234567e20", "123456789012345678901234567890", "1e999",
        "-9223372036854775809", "0.1", "100000", "NaN", "Infinity", "-Infinity"}) {
    CHECK(text_of("{\"n\": " + number + " }", "n") == number);
    CHECK(text_of("{\"a\":[0, " + number + "]}", "a.1") == number);
    CHECK(text_of("{\"a\":{\"n\": " + number + "}}", "a") == "{\"n\":" + number + "}");
    const std::string start = "{\"n\":" + number;
    CHECK(text_of(std::string(start).append(",\"a\":[").append(number) += "],\"k\":7}", "k") ==
          "7");
  }
  CHECK(text_of(R"({"n":1e5})", "n") == "100000");
  for (const std::string other : {"2031-05-06", "12ab", "-", "1.2.3"}) {
    CHECK_THROWS_WITH(text_of("{\"n\":" + other + "}", "n"), Contains("is not valid JSON"));
  }
}

TEST_CASE("a name may differ in case, and may hold dots at any depth", "[json]") {
  const auto [line, column, expected] = GENERATE(table<std::string, std::string, std::string>({
      {R"({"ID":1})", "id", "1"},
      {R"({"ID":1,"id":2})", "id", "2"},
      {R"({"\u0069d":1})", "id", "1"},
      {R"({"User":{"ID":1}})", "user.id", "1"},
      {R"({"a":{"b.c":1}})", "a.b.c", "1"},
      {R"({"a.b":{"c":1}})", "a.b.c", "1"},
      {R"({"a.b":{"x":1},"a":{"b":{"c":2}}})", "a.b.c", "2"},
      {R"({"a":[[1],{"b":[2] } , [3,{"c.d":"x" }] ] })", "a.2.1.c.d", "x"},
      {R"({"a":[{"b":[2] } , 3] })", "a.0", R"({"b":[2]})"},
      {R"({"a":[1]})", "a.1", "none"},
      {R"({"a":[]})", "a.0", "none"},
      {R"({"a":[1]})", "a.x", "none"},
      {R"({"ab":{"c":1}})", "a.c", "none"},
  }));
  CAPTURE(line, column);
  CHECK(text_of(line, column) == expected);
}

TEST_CASE("names that differ only in case must be asked for exactly", "[json]") {
  CHECK_THROWS_WITH(text_of(R"({"ID":1,"Id":2})", "id"), Contains("more than one field"));
  CHECK(text_of(R"({"ID":1,"Id":2})", "Id") == "2");
}

TEST_CASE("folders give columns, unless the line has its own", "[json]") {
  const test::Folder folder;
  folder.write("t/day=a%22b/p", "{\"n\":1}\n{\"n\":2,\"Day\":\"own\"}\n");
  folder.write("t/day=7/p", "{\"n\":3}\n");
  folder.write("t/day=__HIVE_DEFAULT_PARTITION__/p", "{\"n\":4}\n");
  const auto map = [](const mrjoin::JsonRow& row, mrjoin::Context<int, std::string>& out) {
    out.write(row.get<int>("n"), row.get<std::optional<std::string>>("day").value_or("none"));
  };
  const mrjoin::JsonLines lines(folder / GENERATE("t", "t/*/p", "t/day=*"));
  CHECK((test::sorted(mrjoin::Job(mrjoin::Input(lines, map)).collect()) ==
         std::vector<std::pair<int, std::string>>{{1, "a\"b"}, {2, "own"}, {3, "7"}, {4, "none"}}));
}

// A sanitizer's or an emulator's own memory would be counted too.
#if defined(__linux__) && defined(__x86_64__) && defined(__OPTIMIZE__) && \
    !defined(__SANITIZE_THREAD__) && !defined(__clang__)
std::size_t peak_bytes() {
  const std::string status = test::read_file("/proc/self/status");
  return 1024 * std::stoul(status.substr(status.find("VmHWM:") + 6));
}

TEST_CASE("a long line of small values takes at most eight times its size", "[json]") {
  const auto [start, each, end, column] =
      GENERATE(table<std::string, std::string, std::string, std::string>({
          {R"({"a":[7)", ",0", "]}", "a.0"},
          {R"({"a":{"k":7)", R"(,"abcde":0)", "}}", "a.k"},
          {R"({"k":7)", R"(,"abcde":0)", "}", "k"},
      }));
  std::string line = start;
  while (line.size() < 7'000'000) line += each;
  const test::Folder folder;
  const mrjoin::JsonLines lines(folder.write("a", line += end));
  const auto map = [path = column](const mrjoin::JsonRow& row, mrjoin::Context<int, int>& out) {
    out.write(0, row.get<int>(path));
  };
  std::ofstream("/proc/self/clear_refs") << "5";  // This resets the peak.
  const std::size_t before = peak_bytes();
  const mrjoin::Options options{.memory = test::least_memory, .threads = 1};
  CHECK(mrjoin::Job(mrjoin::Input(lines, map)).collect(options).at(0).second == 7);
  CHECK(peak_bytes() < before + 17 * test::least_memory + 8 * line.size());
}
#endif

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
                              {"", 1e300, std::nullopt},
                              {"", 1.2345678901234567e20, std::nullopt}};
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
