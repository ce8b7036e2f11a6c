// Plain structs: their columns in inputs and in outputs, and their way through a join.

#include <array>
#include <catch2/catch.hpp>
#include <functional>
#include <map>
#include <mrjoin/join.hpp>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "support/files.hpp"
#include "support/sales.hpp"

namespace read_as_test {

struct Postcode {
  int area = 0;
  int street = 0;
};

}  // namespace read_as_test

template <>
struct mrjoin::TextForm<read_as_test::Postcode> {
  static std::optional<read_as_test::Postcode> parse(std::string_view text) {
    if (text.size() != 3 || text[1] != '-') return std::nullopt;
    return read_as_test::Postcode{text[0] - '0', text[2] - '0'};
  }
  static void print(const read_as_test::Postcode& code, std::string& to) {
    to += std::to_string(code.area) + '-' + std::to_string(code.street);
  }
};

namespace read_as_test {

using Catch::Contains;
using mrjoin::keyed;
using mrjoin::Output;
using mrjoin::read_as;
using test::Cents;
using test::Region;
using test::Sale;
using test::Sales;
using test::Status;

const std::string header = "id,region,status,amount,note\n";

Sales sales_of(const std::string& text, const mrjoin::DelimitedOptions& options = {}) {
  const test::Folder folder;
  return read_as<Sale>(folder.write("in.csv", text), options).collect();
}

std::string csv_of(const auto& step) {
  const test::Folder folder;
  step.run(Output::file(folder / "out.csv"));
  return folder.read("out.csv");
}

TEST_CASE("structs come back from a file as they were written") {
  const test::Folder folder;
  const Sales sales = test::random_sales(5000, 7);
  const auto read = test::through_file(sales, folder / "sales.csv");
  CHECK(folder.read("sales.csv").starts_with(header));
  CHECK(read.collect({.threads = 3, .split_size = 1000}) == sales);
}

TEST_CASE("members find their columns in a file as people save it") {
  const Sales expected{{7, "north", Status::paid, Cents::from_units(150), std::nullopt}};
  const std::string text =
      GENERATE("note,amount,extra,status,region,id\n,1.5,x,paid,north,7\n",
               "ID;Re-gion;STATUS ;A mount;_note\r\n7;north;Paid;1.50;\r\n\r\n",
               "Sales report, 2031\n\nId\tRegion\tStatus\tAmount\tNote\n7\tnorth\tpaid\t1.5\t\\N\n",
               "Id,id,region,status,amount,note\n1,7,north,paid,1.5,\n");
  CAPTURE(text);
  CHECK(sales_of(text) == expected);
  CHECK(sales_of("7,north,paid,1.5,\n", {.header = false}) == expected);
}

TEST_CASE("a member may be renamed, or come from a folder's name") {
  const test::Folder folder;
  folder.write("in/rank=3/part", "Region #\nnorth\n");
  auto regions = read_as<Region>(folder / "in").rename(&Region::name, "Region #");
  CHECK(csv_of(regions) == "name,rank\nnorth,3\n");
}

TEST_CASE("a column that is missing or ambiguous is an error that lists those that are there") {
  const std::string rows = GENERATE("", "1,a,open,1\n");
  CHECK_THROWS_WITH(
      sales_of("id,region,status,amount\n" + rows, {.bad_rows = mrjoin::BadRows::skip}),
      Contains(R"(in.csv: no column fits the member "note"; the columns are "id", )"));
  CHECK_THROWS_WITH(sales_of("ID,Id,region,status,amount,note\n"),
                    Contains(R"(more than one column fits the member "id")"));
  CHECK_THROWS_WITH(sales_of("a,b\n1,2\n"), Contains(R"(the columns seem to be "a", "b")"));
}

TEST_CASE(
    "a value that does not fit its member names the file, the line, the column and the type") {
  const auto [row, cause] = GENERATE(table<std::string, std::string>({
      {"x,a,open,1,", R"(column "id" holds "x", which is not a whole number)"},
      {",a,open,1,", "use a std::optional"},
      {"1,\\N,open,1,", R"(column "region" holds the null)"},
      {"1,a,shut,1,", R"(column "status" holds "shut", which is not one of "open", "paid")"},
      {"1,a,open,1.005,",
       R"("1.005", which is not a number with at most 16 digits before the point and 2 after it)"},
  }));
  const std::string text = header + "1,,open,1,\n" + row + "\n";
  CHECK_THROWS_WITH(sales_of(text), Contains("in.csv:3: ") && Contains(cause));
  CHECK(sales_of(text, {.bad_rows = mrjoin::BadRows::skip}) ==
        Sales{{1, "", Status::open, 1, std::nullopt}});
}

TEST_CASE("a type with a TextForm is one column, and keeps its Codec") {
  struct Home {
    Postcode code;
    std::optional<Postcode> earlier;
  };
  const test::Folder folder;
  const auto homes = read_as<Home>(folder.write("in", "code,earlier\n2-1,\n1-9,3-3\n"));
  CHECK(csv_of(homes.order_by(&Home::code)) == "code,earlier\n1-9,3-3\n2-1,\n");
  folder.write("in", "code,earlier\n21,\n");
  CHECK_THROWS_WITH(homes.collect(), Contains("which is not a valid read_as_test::Postcode"));
  CHECK_THROWS_WITH(csv_of(mrjoin::in_memory(std::vector{Status{2}})), Contains("the value 2"));
}

TEST_CASE("members name the columns of an output") {
  struct Point {
    int x, y;
  };
  struct Trip {
    Point from;
    std::optional<Point> to;
    std::array<int, 2> seats;
  };
  struct Listed {
    int a, b;
    auto fields() { return std::tie(b, a); }
  };
  CHECK(csv_of(mrjoin::in_memory(std::vector<Trip>{{{1, 2}, {}, {3, 4}}})) ==
        "from_x,from_y,to_x,to_y,seats_1,seats_2\n1,2,,,3,4\n");
  CHECK(csv_of(mrjoin::in_memory(std::map<int, Listed>{{0, {1, 2}}})) == "key,b,a\n0,2,1\n");

  const std::vector<Region> regions{{"north", 1}};
  const std::vector<int> ranks{1};
  const auto twice = inner_join(keyed(regions, &Region::rank), keyed(regions, &Region::rank));
  CHECK(csv_of(twice) == "key,name,rank,name_right,rank_right\n1,north,1,north,1\n");
  CHECK(csv_of(left_join(keyed(ranks, std::identity()), keyed(regions, &Region::rank))) ==
        "key,left,name,rank\n1,1,north,1\n");
}

TEST_CASE("text has a header only if its name or its format asks for one that is known") {
  const test::Folder folder;
  const auto regions = mrjoin::in_memory(std::vector<Region>{{"north", 1}});
  const auto written = [&](const std::string& name, const auto&... format) {
    regions.run(Output::file(folder / name, format...));
    return folder.read(name);
  };
  CHECK(written("a.TSV") == "name\trank\nnorth\t1\n");
  CHECK(written("a.txt") == "north\t1\n");
  CHECK(written("a.csv", mrjoin::TextFormat{}) == "north,1\n");
  CHECK(written("a.txt", mrjoin::TextFormat{.header = true}) == "name\trank\nnorth\t1\n");

  const auto lists = mrjoin::in_memory(std::vector<std::vector<int>>{{1, 2}, {3}});
  CHECK(csv_of(lists) == "1,2\n3\n");
  CHECK_THROWS_WITH(lists.run(Output::file(folder / "b", {.header = true})),
                    Contains("give TextFormat::columns"));
}

TEST_CASE("an empty string in a key is null if the rows came from text, at any depth") {
  const test::Folder folder;
  const std::vector<Region> held{{"", 1}, {"a", 2}};
  const auto read = read_as<Region>(folder.write("in", "name,rank\n,1\na,2\n"));
  const auto pairs = [](const auto& step) {
    const auto key = [](const Region& region) { return std::pair(region.name, region.rank); };
    return inner_join(keyed(step, key), keyed(step, key)).collect().size();
  };
  CHECK(pairs(held) == 2);
  CHECK(pairs(read) == 1);
  const auto kept = read.order_by(&Region::rank).cached();
  CHECK(pairs(kept) == 1);
  CHECK(pairs(kept) == 1);
  CHECK(kept.group_by(&Region::name, mrjoin::folds::count).collect().size() == 2);
  folder.write("in", "name,rank\nNULL,1\n");
  CHECK_THROWS_WITH(pairs(read), Contains("both sides have keys spelled NULL"));
}

TEST_CASE("a struct with 64 members, sets and maps goes through a stage") {
  struct Wide {
    // clang-format off
    char a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, b0, b1, b2, b3, b4, b5, b6, b7, b8, b9,
         c0, c1, c2, c3, c4, c5, c6, c7, c8, c9, d0, d1, d2, d3, d4, d5, d6, d7, d8, d9,
         e0, e1, e2, e3, e4, e5, e6, e7, e8, e9, f0, f1, f2, f3, f4, f5, f6, f7, f8, f9, g0, g1;
    // clang-format on
    std::set<std::string> tags;
    std::map<int, std::optional<int>> counts;
    bool operator==(const Wide&) const = default;
  };
  std::vector<Wide> wide(2);
  wide[0].a0 = wide[0].g1 = 'x';
  wide[0].tags = {"", "b"};
  wide[1].counts = {{-1, 2}, {3, std::nullopt}};
  CHECK(mrjoin::in_memory(wide).cached().collect() == wide);
}

TEST_CASE("a container's elements that are not plain, or have views, reach a reducer whole") {
  struct Flags {
    int low : 4;
    int id;
  };
  struct Either {
    int id;
    union {
      int number;
      float real;
    };
  };
  struct Viewed {
    int id;
    std::string_view text;
    std::vector<Viewed> parts;
  };
  const auto reduced = []<class T>(const T& element) {
    const std::vector<T> elements{element};
    T kept{};
    const auto keep = [&](int, mrjoin::Values<T>& values, mrjoin::Context<int, int>&) {
      kept = *values.begin();
    };
    mrjoin::Job(keep, keyed(elements, &T::id)).collect();
    return kept;
  };
  CHECK(+reduced(Flags{5, 1}).low == 5);
  CHECK(reduced(Either{1, {6}}).number == 6);
  const std::vector<Viewed> viewed{{1, header, {}}};
  CHECK(reduced(viewed[0]).text.data() == header.data());
  CHECK(inner_join(keyed(viewed, &Viewed::id), keyed(viewed, &Viewed::id))
            .collect()
            .at(0)
            .left.text.data() == header.data());
}

TEST_CASE(
    "a bool and an int have the spellings that people type, and a report counts what was written") {
  struct Answer {
    int id;
    bool agrees;
  };
  const test::Folder folder;
  folder.write("in", "id,agrees\n1,Yes\n2,no\n3.0,Y\n4,f\n5.00,TRUE\n6,0\n");
  const auto answers = mrjoin::read_as<Answer>(folder / "in");
  const auto agreed = answers.filter(&Answer::agrees).transform(&Answer::id);
  CHECK(agreed.collect() == std::vector{1, 3, 5});
  const auto out = mrjoin::Output::file(folder / "out");
  CHECK_THAT(agreed.run(out).summary(), Catch::StartsWith("3 rows written"));
  const auto pairs = inner_join(keyed(answers, &Answer::id), keyed(answers, &Answer::id));
  CHECK_THAT(pairs.filter([](const auto& row) { return row.key > 4; }).run(out).summary(),
             Catch::StartsWith("6 rows out") && Catch::Contains("after the join, 2 rows written"));
  folder.write("in", "id,consent\n1,Yes\n");
  CHECK_THROWS_WITH(answers.collect(), Catch::Contains(R"(names "agrees"; the columns)"));
}

}  // namespace read_as_test
