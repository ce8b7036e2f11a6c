// What every format must do. To test your own, add a struct like those below to the list.

#include <catch2/catch.hpp>
#include <cstdint>
#include <filesystem>
#include <mrjoin/formats/parquet.hpp>
#include <mrjoin/join.hpp>
#include <string>
#include <utility>
#include <vector>

#include "fixed_width.hpp"
#include "support/files.hpp"
#include "support/random.hpp"
#include "support/sales.hpp"

#ifdef MRJOIN_WITH_JSON
#include <mrjoin/formats/json_lines.hpp>
#endif

namespace format_conformance_test {

using Catch::Contains;
using mrjoin::Output;

struct Point {
  std::int64_t id = 0;
  double x = 0;
  auto operator<=>(const Point&) const = default;
};

using Points = std::vector<Point>;

// One mapper serves all formats that have columns.
struct ByName {
  static Point point_of(const auto& row) {
    return {row.template get<std::int64_t>("id"), row.template get<double>("x")};
  }
};

// Each has the output format for pairs of Nothing and a Point, the input that reads that back, and
// `point_of` for that input's items.
struct AsFixedWidth {
  static FixedWidthFormat output() { return {}; }
  static FixedWidth<Point> input(const std::string& path) { return {path}; }
  static Point point_of(const Point& point) { return point; }
};

struct AsSequenceFile {
  static mrjoin::SequenceFileFormat output() { return {}; }
  static auto input(const std::string& path) {
    return mrjoin::SequenceFile<mrjoin::Nothing, Point>(path);
  }
  static Point point_of(const std::pair<mrjoin::Nothing, Point>& item) { return item.second; }
};

struct AsText : ByName {
  static mrjoin::TextFormat output() { return {.header = true}; }
  static auto input(const std::string& path) { return mrjoin::Delimited(path); }
};

#ifdef MRJOIN_WITH_JSON
struct AsJsonLines : ByName {
  static mrjoin::JsonLinesFormat output() { return {}; }
  static auto input(const std::string& path) { return mrjoin::JsonLines(path); }
};
#else
using AsJsonLines = AsText;
#endif

struct AsParquet : ByName {
  static mrjoin::ParquetFormat output() { return {}; }
  static auto input(const std::string& path) { return mrjoin::Parquet(path); }
};

Points random_points(std::size_t count) {
  test::Random random(1);
  Points points(count);
  for (std::int64_t id = 0; Point & point : points) {
    point = {id++, static_cast<double>(random.below(1000)) / 7 + 100};
  }
  return points;
}

using PointContext = mrjoin::Context<mrjoin::Nothing, Point>;

void pass_on(const Point& point, PointContext& out) {
  if (point.id < 0) throw std::range_error("a bad point");
  out.write({}, point);
}

void drop_key(std::int64_t /*id*/, mrjoin::Values<Point>& points, PointContext& out) {
  for (const Point& point : points) out.write({}, point);
}

template <class As>
Points read(const std::string& path, const mrjoin::Options& options = {},
            std::int64_t rejected = -1) {
  const auto map = [rejected](const auto& item, PointContext& out) {
    if (As::point_of(item).id == rejected) out.reject("it is not wanted");
    out.write({}, As::point_of(item));
  };
  Points points;
  for (const auto& row : mrjoin::Job(mrjoin::Input(As::input(path), map)).collect(options)) {
    points.push_back(row.second);
  }
  return points;
}

TEMPLATE_TEST_CASE("a format conforms", "[formats]", AsFixedWidth, AsSequenceFile, AsText,
                   AsJsonLines, AsParquet) {
  const test::Folder folder;
  const std::string path = folder / "out";
  const auto write = [&](const Points& points, const mrjoin::Options& options = {}) {
    mrjoin::Job(mrjoin::Input(mrjoin::in_memory(points), pass_on))
        .run(Output::file(path, TestType::output()), options);
  };

  SECTION("it keeps every row and their order, with any resources") {
    const Points points = random_points(GENERATE(0U, 1U, 20'000U));
    for (const mrjoin::Options& options :
         {mrjoin::Options{.threads = 1},
          mrjoin::Options{.memory = 4 * test::least_memory, .threads = 4, .split_size = 1001}}) {
      write(points, options);
      CHECK((read<TestType>(path, options) == points));
    }
  }
  SECTION("its parts make a directory, empty ones too") {
    const Points points = random_points(GENERATE(3U, 2000U));
    mrjoin::Job(drop_key, mrjoin::keyed(points, &Point::id))
        .reducers(7)
        .run(Output::directory(path, TestType::output()), {.threads = 3});
    CHECK(test::names_in(path).size() == 8);
    CHECK((test::sorted(read<TestType>(path)) == points));
  }
  SECTION("a failed run leaves the earlier output") {
    Points points = random_points(20'000);
    write(points);
    const std::string before = folder.read("out");
    points.back().id = -1;
    CHECK_THROWS_AS(write(points), std::range_error);
    CHECK((folder.read("out") == before));
    CHECK(folder.names() == test::Strings{"out"});
  }
  SECTION("errors name the file") {
    CHECK_THROWS_WITH(read<TestType>(path), Contains(path));
    write(random_points(2000));
    CHECK_THROWS_WITH(read<TestType>(path, {}, 1500), Contains(path) && Contains("not wanted"));
    // Inside the last row's first field.
    std::filesystem::resize_file(path, std::is_same_v<TestType, AsText>
                                           ? folder.read("out").rfind('\t') - 1
                                           : std::filesystem::file_size(path) - 3);
    CHECK_THROWS_WITH(read<TestType>(path), Contains(path));
  }
}

TEMPLATE_TEST_CASE("a format with names carries plain structs", "[formats]", AsText, AsJsonLines,
                   AsParquet) {
  using mrjoin::read_as;
  const test::Folder folder;
  const std::string path = folder / "out";
  test::Sales sales = test::random_sales(3000, 5);
  sales[0].region = "..";
  sales[1].region = "a/b=%41";
  const auto step = mrjoin::in_memory(sales);

  SECTION("in a file") {
    step.run(Output::file(path, TestType::output()));
    CHECK((read_as<test::Sale>(TestType::input(path)).collect() == sales));
  }
  SECTION("in a folder for each value") {
    step.run(Output::directory(path, TestType::output()).partition_by({"status", "region"}));
    CHECK((test::sorted(read_as<test::Sale>(TestType::input(path)).collect()) == sales));
  }
  SECTION("members find their columns by loose names, or the error says what is wrong") {
    struct Some {
      test::Cents AMOUNT;
      short number;
    };
    step.run(Output::file(path, TestType::output()));
    auto some = read_as<Some>(TestType::input(path));
    CHECK_THROWS_WITH(some.collect(), Contains(path) && Contains("number") && Contains("region"));
    const Some last = some.rename(&Some::number, "I_D").collect().back();
    CHECK(last.AMOUNT == sales.back().amount);
    CHECK(last.number == 2999);
    CHECK_THROWS_WITH(some.rename(&Some::number, "region").collect(),
                      Contains(path) && Contains("region") && Contains("to 32767"));
  }
}

// Points, and after them a footer with their count.
struct CountedPoints {
  struct FileWriter {
    void add(std::string_view piece) {
      bytes += piece.size();
      file.write(piece);
    }
    void finish() { file.write(std::to_string(bytes / sizeof(Point)) + " points"); }

    mrjoin::formats::FileSink& file;
    std::size_t bytes = 0;
  };

  static std::string extension() { return ".bin"; }
  template <class Item>
  FixedWidthFormat::Writer writer(const mrjoin::formats::OutputContext& /*context*/) const {
    return {};
  }
  template <class Item>
  FileWriter file_writer(const mrjoin::formats::OutputContext& /*context*/,
                         mrjoin::formats::FileSink& file) const {
    return {file};
  }
};

TEST_CASE("a file writer sees each file's pieces, and can end it with a footer", "[formats]") {
  const test::Folder folder;
  const Points points = random_points(50);
  mrjoin::Job job(drop_key, mrjoin::keyed(points, &Point::id));
  job.reducers(3).partitioner(
      [](std::int64_t id, std::size_t /*count*/) { return id < 10 ? 0 : 2; });
  job.run(Output::directory(folder / "parts", CountedPoints{}));
  CHECK(folder.read("parts/part-r-00000.bin").substr(10 * sizeof(Point)) == "10 points");
  CHECK(folder.read("parts/part-r-00001.bin") == "0 points");
  job.run(Output::file(folder / "one", CountedPoints{}));
  CHECK(folder.read("one").substr(50 * sizeof(Point)) == "50 points");
}

}  // namespace format_conformance_test
