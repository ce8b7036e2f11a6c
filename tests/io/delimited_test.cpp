#include <catch2/catch.hpp>
#include <cstdint>
#include <mrjoin/join.hpp>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "support/pipelines.hpp"

namespace delimited_test {

using namespace std::string_literals;
using Catch::Contains;
using mrjoin::DelimitedOptions;
using test::Strings;

struct Form {
  std::string text;
  DelimitedOptions options{};
};

TEST_CASE("a table gives the same rows however it was saved", "[delimited]") {
  const Form form = GENERATE(values<Form>({
      {"k,v\n1,a b\n2,\xc3\xa9\n"},
      {"k,v\r\n1,a b\r\n2,\xc3\xa9"},
      {"k,v\r1,a b\r2,\xc3\xa9\r"},
      {"\xef\xbb\xbfk;v\n1;a b\n2;\xc3\xa9\n"},
      {"sep=;\nk;v\n1;a b\n2;\xc3\xa9\n"},
      {"k\tv\n1\ta b\n2\t\xc3\xa9\n"},
      {"k|v|\n1|a b|\n2|\xc3\xa9|\n"},
      {"k\x01v\n1\x01\x61 b\n2\x01\xc3\xa9\n"},
      {"k, v\n1, a b\n2, \xc3\xa9\n"},
      {"\"k\",\"v\"\n\"1\",\"a b\"\n\"2\",\"\xc3\xa9\"\n"},
      {"\n,\nk,v\n\n1,a b\n  \n,\n\"\",\"\"\n2,\xc3\xa9\n\n"},
      {"k::v\n1::a b\n2::\xc3\xa9\n", {.delimiter = "::"}},
      {"1,a b\n2,\xc3\xa9\n", {.header = false}},
      {"Export of k and v\n\n K ,V\n1,a b\n2,\xc3\xa9\n", {.columns = {"k", "v"}}},
      {"Export of k values\nk,v\n1,a b\n2,\xc3\xa9\n", {.columns = {"k"}}},
      {"k v\n1 \"a b\"\n2 \xc3\xa9\n", {.columns = {"k"}}},
      {"k,v\n1,\"a\\ b\"\n2,\xc3\xa9\n", {.escape = '\\'}},
      {"1|a b|\n2|\xc3\xa9|\n", {.header = false, .trailing_delimiter = true}},
      {"# it's \"k\"\nk,v\n1,a b\n#,\"\n2,\xc3\xa9\n", {.comment = "#"}},
      {"x,y\nk,v\n1,a b\n2,\xc3\xa9\n", {.skip_lines = 1}},
      {"k,v\n1,a b\n2,\xe9\n", {.encoding = "ISO-8859-1"}},
      {"\xff\xfek\0,\0v\0\n\0\x31\0,\0a\0 \0b\0\n\0\x32\0,\0\xe9\0"s, {.encoding = "UTF-16"}},
  }));
  const std::size_t split_size = GENERATE(0U, 3U);
  CAPTURE(form.text, split_size);
  const test::Folder folder;
  CHECK(test::read_rows(folder.write("a", form.text), form.options, {.split_size = split_size})
            .texts() == Strings{"1|a b", "2|\xc3\xa9"});
}

TEST_CASE("what cannot be read is refused with its place and the option that helps",
          "[delimited]") {
  struct Fault {
    Form form;
    std::string place;
    std::string hint;
  };
  const Fault fault = GENERATE(values<Fault>({
      {{"k,v\n1,\"a\nb\"\n2\n"}, "a.csv:4: ", "bad_rows"},
      {{"k,v\n1,a,b\n"}, "a.csv:2: ", "3 fields"},
      {{"k,v\n1,a\n2,\"b\n3,c\n"}, "a.csv:3: ", "quotes = false"},
      {{"k,v\n1,\"a\\\"b\"\n"}, "a.csv:2: ", "::escape"},
      {{"k,v;w\n"}, "a.csv:1: ", "::delimiter"},
      {{"x,y\nk,v\n", {.columns = {"k"}}}, "a.csv:1: ", "skip_lines 1"},
      {{"x,y\n", {.columns = {"k"}}}, "a.csv: ", "encoding"},
      {{"k,k\n", {.columns = {"k"}}}, "a.csv:1: ", "more than one"},
      {{""}, "a.csv: ", "empty"},
      {{"k\0"s}, "a.csv:1: ", "encoding UTF-16"},
      {{"k\n\xe9\n", {.encoding = "UTF-8"}}, "a.csv:2: ", "not valid UTF-8"},
      {{"PK\x03\x04"}, "a.csv: ", "save it as CSV"},
      {{"\x1f\x8b\x08"}, "a.csv: ", "zlib1g-dev"},
      {{std::string(100'001, ',') + "k\n"}, "a.csv:1: ", "100000 columns"},
  }));
  CAPTURE(fault.form.text.substr(0, 50));
  const test::Folder folder;
  CHECK_THROWS_WITH(test::read_rows(folder.write("a.csv", fault.form.text), fault.form.options),
                    Contains(fault.place) && Contains(fault.hint));
}

TEST_CASE("bad rows are counted and warned of when they are let pass", "[delimited]") {
  const test::Folder folder;
  const std::string path = folder.write("a.csv", "k,v\n1\n\n2,b\n");
  const test::ReadResult skipped = test::read_rows(path, {.bad_rows = mrjoin::BadRows::skip});
  CHECK(skipped.texts() == Strings{"2|b"});
  CHECK(skipped.counters["bad_rows"] == 1);
  CHECK(skipped.counters["blank_rows"] == 1);
  CHECK_THAT(skipped.counters.warnings.at(0), Contains("a.csv:2"));
  CHECK(test::read_rows(path, {.bad_rows = mrjoin::BadRows::pad}).texts() == Strings{"1|", "2|b"});
  CHECK_THROWS_AS(
      test::read_rows(folder.write("a.csv", "k,v\n1,2,3\n"), {.bad_rows = mrjoin::BadRows::pad}),
      mrjoin::InputError);
}

TEST_CASE("without a header, the names say how many columns there are", "[delimited]") {
  const test::Folder folder;
  folder.write("in/1", "1,a,odd\n2,b\n");
  folder.write("in/2", "sep=,\n3,c\n");
  const test::ReadResult read = test::read_rows(
      folder / "in", {.header = false, .columns = {"k", "v"}, .bad_rows = mrjoin::BadRows::skip});
  CHECK(read.texts() == Strings{"2|b", "3|c"});
  CHECK(read.counters["bad_rows"] == 1);
}

TEST_CASE("numbers from lines are checked, and written without a needless exponent",
          "[delimited]") {
  const auto map = [](std::string_view line, mrjoin::Context<mrjoin::Nothing, double>& out) {
    out.write({}, out.parse<double>(line));
  };
  const test::Folder folder;
  const mrjoin::Job job(
      mrjoin::Input(mrjoin::Lines(folder.write("a", "1e5\n -0.0001\n0\n1e300\n")), map));
  job.run(mrjoin::Output::file(folder / "out"));
  CHECK(folder.read("out") == "100000\n-0.0001\n0\n1e+300\n");
  CHECK_THROWS_WITH(job.run(mrjoin::Output::file(folder / "out.gz")),
                    Contains("would not be compressed"));
  folder.write("a", "1\nmany\n");
  CHECK_THROWS_WITH(job.run(mrjoin::Output::file(folder / "out")),
                    Contains("a:2: \"many\" is not a number"));
}

TEST_CASE("an unclosed quote early in a 10 GB file is refused after a few megabytes",
          "[delimited]") {
  const test::Folder folder;
  const std::string path = folder.write("a.csv", "k,v\n1,a\n2,\"b\n");
  std::filesystem::resize_file(path, 10'000'000'000);
  test::MeteredSystem system;
  CHECK_THROWS_WITH(
      test::read_rows(path, {}, {.memory = 16 * test::least_memory, .file_system = &system}),
      Contains("a.csv:3: ") && Contains("8 MiB"));
  CHECK(system.bytes < 10'000'000);
}

using Typed = std::tuple<int, double, bool, std::optional<std::uint8_t>>;

std::vector<std::pair<mrjoin::Nothing, Typed>> read_typed(
    const std::string& text, mrjoin::BadRows bad_rows = mrjoin::BadRows::error) {
  const auto map = [](const mrjoin::Row& row, mrjoin::Context<mrjoin::Nothing, Typed>& out) {
    out.write({}, {row.get<int>("i"), row.get<double>("d"), row.get<bool>("b"),
                   row.get<std::optional<std::uint8_t>>(3)});
  };
  const test::Folder folder;
  std::vector<std::pair<mrjoin::Nothing, Typed>> rows;
  const mrjoin::Delimited file(folder.write("a.csv", text),
                               {.nulls = {"NA"}, .bad_rows = bad_rows});
  mrjoin::Job(mrjoin::Input(file, map)).run(mrjoin::Output::container(rows));
  return rows;
}

TEST_CASE("fields are parsed as people type them", "[delimited]") {
  const auto rows = read_typed(
      "I,d,b,o\n-7,1e3,true,255\n +7 "
      ",\"-.5\",0,NA\n2147483647,2,FALSE,\n-2147483648,12345.678,1,007\n");
  REQUIRE(rows.size() == 4);
  CHECK(rows[0].second == Typed{-7, 1000, true, 255});
  CHECK(rows[1].second == Typed{7, -0.5, false, std::nullopt});
  CHECK(rows[2].second == Typed{INT32_MAX, 2, false, std::nullopt});
  CHECK(rows[3].second == Typed{INT32_MIN, 12345.678, true, 7});
}

TEST_CASE("a field of another type, or an unknown column, names its place", "[delimited]") {
  for (const char* row :
       {"x,1,1,1", "2147483648,1,1,1", "1.5,1,1,1", ",1,1,1", "1,\"1,5\",1,1", "1,0x10,1,1",
        "1,.,1,1", "1,1,maybe,1", "1,1,1,256", "1,1,1,-1", "1:,1,1,1"}) {
    CAPTURE(row);
    const std::string text = "i,d,b,o\n1,1,1,1\n"s + row + "\n";
    CHECK_THROWS_WITH(read_typed(text), Contains("a.csv:3: column") && Contains("which is not"));
    CHECK(read_typed(text, mrjoin::BadRows::skip).size() == 1);
  }
  CHECK_THROWS_WITH(read_typed("i,e,b,o\n1,1,1,1\n", mrjoin::BadRows::skip),
                    Contains("a.csv:1: no column is named \"d\""));
}

TEST_CASE("columns that are passed on are written as their values would be", "[delimited]") {
  const auto map = [](const mrjoin::Row& row,
                      mrjoin::Context<std::string, mrjoin::Fields<2>>& out) {
    out.write(row[0], row.fields<2>(1));
  };
  const test::Folder folder;
  const mrjoin::Job job(mrjoin::Input(
      mrjoin::Delimited(folder.write("a", "k,a,b\n1,\"x\",\"y,z\"\n2,5\" d,;\n")), map));
  job.run(mrjoin::Output::file(folder / "out", {.delimiter = ","}));
  CHECK(folder.read("out") == "1,x,\"y,z\"\n2,\"5\"\" d\",;\n");
  job.run(mrjoin::Output::file(folder / "out", {.delimiter = ";"}));
  CHECK(folder.read("out") == "1;x;y,z\n2;\"5\"\" d\";\";\"\n");
}

TEST_CASE("lines come without their ends, and their quotes mean nothing", "[delimited]") {
  const auto map = [](std::string_view line, mrjoin::Context<std::uint64_t, std::string>& out) {
    out.write(out.line(), line);
  };
  const test::Folder folder;
  const std::string path = folder.write("a", "\xef\xbb\xbf\"a,\r\n\nb\rc");
  using Lines = std::vector<std::pair<std::uint64_t, std::string>>;
  const auto read = [&](bool keep_blank) {
    Lines lines;
    mrjoin::Job(mrjoin::Input(mrjoin::Lines(path, {.keep_blank = keep_blank}), map))
        .run(mrjoin::Output::container(lines), {.split_size = 2});
    return lines;
  };
  CHECK(read(false) == Lines{{1, "\"a,"}, {3, "b"}, {4, "c"}});
  CHECK(read(true) == Lines{{1, "\"a,"}, {2, ""}, {3, "b"}, {4, "c"}});
}

TEST_CASE("a mapper tests a field and skips its row without an exception", "[delimited]") {
  int worded = 0;
  const auto map = [&](const mrjoin::Row& row, mrjoin::Context<int, double>& out) {
    const std::optional<int> key = row.try_get<int>("k");
    const std::optional<double> value = out.try_parse<double>(row["v"]);
    if (!key) out.skip([&] { return ++worded, "no key"; });
    if (!value) out.skip("no value");
    if (key && value) out.write(*key, *value);
  };
  const test::Folder folder;
  std::string text = "k,v\n 1,.5\n2,x\n";
  for (int row = 0; row < 100; ++row) text += "x,x\n";
  std::vector<std::pair<int, double>> rows;
  const auto run = [&](mrjoin::BadRows bad_rows) {
    const mrjoin::Delimited file(folder.write("a.csv", text), {.bad_rows = bad_rows});
    return mrjoin::Job(mrjoin::Input(file, map)).run(mrjoin::Output::container(rows));
  };
  const mrjoin::Counters counters = run(mrjoin::BadRows::skip);
  CHECK(rows == std::vector<std::pair<int, double>>{{1, 0.5}});
  CHECK(counters["bad_rows"] == 101);
  REQUIRE(counters.warnings.size() == 3);
  CHECK_THAT(counters.warnings[1], Contains("a.csv:4: skipped a bad row: no key"));
  CHECK(worded == 2);
  CHECK_THROWS_WITH(run(mrjoin::BadRows::error), Contains("a.csv:3: no value"));
}

TEST_CASE("a header may have a hundred lines above it", "[delimited]") {
  const test::Folder folder;
  const auto read = [&](int titles) {
    std::string text;
    for (int line = 0; line < titles; ++line) text += "title\n";
    return test::read_rows(folder.write("a.csv", text + "k,v\n1,a\n"), {.columns = {"k"}}).texts();
  };
  CHECK(read(100) == Strings{"1|a"});
  CHECK_THROWS_WITH(read(101), Contains("no header line names"));
}

}  // namespace delimited_test
