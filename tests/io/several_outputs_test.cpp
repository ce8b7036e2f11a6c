// tee, divert, unmatched_to, rejects and partition_by.

#include <algorithm>
#include <atomic>
#include <catch2/catch.hpp>
#include <filesystem>
#include <functional>
#include <map>
#include <mrjoin/join.hpp>
#include <string>
#include <type_traits>
#include <vector>

#include "sort_merge_join.hpp"
#include "support/files.hpp"
#include "support/sales.hpp"
#include "support/spy_file_system.hpp"

namespace several_outputs_test {

using Catch::Contains;
using mrjoin::JoinSide;
using mrjoin::keyed;
using mrjoin::Output;
using mrjoin::read_as;
using test::Region;
using test::Sale;
using test::Sales;
using test::Strings;

bool is_refund(const Sale& sale) { return sale.amount < 0; }

TEST_CASE("tee and divert write in the order of the input, while the items go on into a stage") {
  const std::size_t memory = GENERATE(as<std::size_t>{}, test::least_memory, 256U << 20U);
  const test::Folder folder;
  const Sales sales = test::random_sales(20'000, 1);
  Sales refunds;
  std::vector<std::pair<std::string, std::int64_t>> counts;
  const auto counters =
      test::through_file(sales, folder / "in.csv")
          .tee(Output::file(folder / "copy.csv"))
          .divert(is_refund, Output::callback([&](const Sale& sale) { refunds.push_back(sale); }))
          .group_by(&Sale::region, mrjoin::folds::count)
          .run(Output::container(counts), {.memory = memory, .threads = 4, .split_size = 2000});
  Sales expected = sales;
  const std::size_t others = std::erase_if(expected, std::not_fn(is_refund));
  CHECK(folder.read("copy.csv") == folder.read("in.csv"));
  CHECK(refunds == expected);
  CHECK(counts.at(0).second == static_cast<std::int64_t>(others));
  CHECK_THAT(counters.summary(), Contains("also written: 20000 rows to " + folder / "copy.csv"));
  CHECK(counters.outputs.at(1).rows == expected.size());
}

TEST_CASE(
    "unmatched rows go to their outputs under every kind and strategy, and change nothing else") {
  using enum mrjoin::JoinKind;
  const auto kind = GENERATE(inner, left, right, full, left_semi, left_anti);
  const test::Folder folder;
  Sales sales = test::random_sales(3000, 60);
  sales[5].region.clear();
  std::vector<Region> regions{{"", 0}};
  for (int i = 30; i < 90; ++i) regions.insert(regions.end(), 2, {"r" + std::to_string(i), i});
  Sales expected_left = sales;
  std::erase_if(expected_left,
                [](const Sale& sale) { return sale.region.size() == 3 && sale.region >= "r30"; });
  std::vector<Region> expected_right = regions;
  std::erase_if(expected_right,
                [](const Region& region) { return region.rank > 0 && region.rank < 60; });

  const auto left_side = keyed(test::through_file(sales, folder / "in.csv"), &Sale::region);
  const auto right_side = keyed(regions, &Region::name);
  const mrjoin::Options options{.threads = 3, .split_size = 3000};
  const auto plain = mrjoin::join(kind, left_side, right_side);
  const auto expected = test::sorted(plain.collect(options));
  for (auto join :
       {plain, mrjoin::join(kind, left_side, right_side, mrjoin::MapSideJoin(JoinSide::left)),
        mrjoin::join(kind, left_side, right_side, mrjoin::ReduceSideJoin{}),
        mrjoin::join(kind, left_side, right_side, mrjoin::SemiJoin{}),
        mrjoin::join(kind, left_side, right_side, SortMergeJoin{})}) {
    Sales lefts;
    std::vector<Region> rights;
    std::remove_const_t<decltype(expected)> rows;
    const auto report = join.unmatched_to(JoinSide::left, Output::container(lefts))
                            .unmatched_to(JoinSide::right, Output::container(rights))
                            .max_rows(expected.size())
                            .run(Output::container(rows), options);
    CAPTURE(kind, report.strategy);
    CHECK((test::sorted(rows) == expected));
    CHECK(report.rows_out == expected.size());
    CHECK(test::sorted(lefts) == expected_left);
    CHECK(test::sorted(rights) == test::sorted(expected_right));
  }
}

TEST_CASE("a side that is not from keyed gives its unmatched keys and values") {
  const std::vector<Region> regions{{"a", 1}, {"b", 2}};
  const mrjoin::LookupTable table(keyed(regions, &Region::rank));
  const std::vector<int> ranks{1, 3};
  std::vector<std::pair<int, Region>> unused;
  auto join = inner_join(keyed(ranks, std::identity()), table);
  CHECK_THROWS_WITH(join.unmatched_to(JoinSide::left, Output::container(unused)),
                    Contains("cannot take the left side's items"));
  CHECK(join.unmatched_to<JoinSide::right>(Output::container(unused)).collect().size() == 1);
  CHECK(unused == decltype(unused){{2, regions[1]}});
  unused.clear();
  CHECK(join.keep(mrjoin::KeepMatch::first).collect().size() == 1);
  CHECK(unused == decltype(unused){{2, regions[1]}});
}

TEST_CASE("every skipped row is in the file of rejects, with its line, its text and its cause") {
  struct Reject {
    std::string file;
    int line;
    std::string text;
    std::string cause;
  };
  const test::Folder folder;
  const std::string end = GENERATE("\n", "\r\n");
  std::string text = "name,rank" + end;
  std::map<int, std::string> expected;
  for (int row = 0, line = 2; row < 3000; ++row, ++line) {
    const Strings kinds{"a,1", "\"two" + end + "lines\",x", "a,1,2", "=alone"};
    const std::string& each = kinds[static_cast<std::size_t>(row % 4)];
    text += each + (row < 2999 ? end : "");
    if (row % 4 > 0) expected[line] = each;
    if (row % 4 == 1) ++line;
  }
  const std::string path = folder.write("in, 1.csv", text);
  const auto regions = read_as<Region>(path, {.bad_rows = mrjoin::BadRows::skip});
  CHECK(regions.collect({.threads = 3, .split_size = 700, .rejects = folder / "bad.csv"}).size() ==
        750);
  std::map<int, std::string> found;
  for (const Reject& reject : read_as<Reject>(folder / "bad.csv").collect()) {
    REQUIRE(reject.file == path);
    REQUIRE_THAT(reject.cause,
                 Contains(reject.text[0] == '"' ? "not a whole number" : "header has 2"));
    found[reject.line] += reject.text;
  }
  CHECK(found == expected);
  CHECK_THROWS_WITH(regions.collect({.rejects = path}), Contains("it is the input"));
  CHECK_THROWS_WITH(regions.collect({.rejects = folder / "bad.parquet"}), Contains("plain CSV"));
}

TEST_CASE("two outputs cannot be one file, and none can be an input") {
  const test::Folder folder;
  const auto sales = test::through_file(test::random_sales(3, 1), folder / "in.csv");
  CHECK_THROWS_WITH(sales.tee(Output::file(folder / "./a")).run(Output::file(folder / "a")),
                    Contains("two outputs are both"));
  CHECK_THROWS_WITH(
      sales.tee(Output::directory(folder / "d/")).run(Output::directory(folder / "d")),
      Contains("two outputs are both"));
  CHECK_THROWS_WITH(sales.tee(Output::file(folder / "d/a")).run(Output::directory(folder / "d/")),
                    Contains("is inside the output"));
  CHECK_THROWS_WITH(sales.tee(Output::file(folder / "in.csv")).run(Output::file(folder / "a")),
                    Contains("it is the input"));
  CHECK(folder.names() == Strings{"in.csv"});
}

// Returns the content of each file below a folder, and an empty one for each folder.
std::map<std::string, std::string> tree_of(const test::Folder& folder) {
  std::map<std::string, std::string> tree;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
    const std::string path = test::text_of(entry.path());
    tree[path.substr(folder.path().size() + 1)] = entry.is_directory() ? "" : test::read_file(path);
  }
  return tree;
}

TEST_CASE("whichever call fails, a run leaves all of its outputs or none",
          "[failure][one_thread]") {
  const bool has_links = GENERATE(true, false);
  int failures = 0;
  std::map<std::string, std::string> complete;
  for (int victim = -1;; ++victim) {
    const test::Folder folder;
    const auto sales = test::through_file(test::random_sales(10, 2), folder / "in.csv");
    folder.write("old.csv", "earlier");
    folder.write("main.csv", "earlier too");
    std::filesystem::create_directory(folder / "empty");
    const auto before = tree_of(folder);
    int calls = 0;
    test::SpyFileSystem system([&](const test::FileCall& call) {
      const bool fails = call.name == "hard_link" && !has_links;
      return fails || (call.name != "release" && calls++ == victim)
                 ? std::make_error_code(std::errc::io_error)
                 : std::error_code();
    });
    Sales kept;
    CAPTURE(has_links, victim);
    try {
      sales.tee(Output::container(kept))
          .tee(Output::file(folder / "old.csv"))
          .tee(Output::directory(folder / "empty"))
          .tee(Output::directory(folder / "parts").partition_by({"region", "status"}))
          .run(Output::file(folder / "main.csv"), {.threads = 1,
                                                   .durable = true,
                                                   .file_system = &system,
                                                   .rejects = folder / "new.csv"});
      if (victim < 0) complete = tree_of(folder);
      REQUIRE(tree_of(folder) == complete);
      REQUIRE(kept.size() == 10);
    } catch (const mrjoin::IoError&) {
      ++failures;
      REQUIRE(tree_of(folder) == before);
      REQUIRE(kept.empty());
    }
    if (calls <= victim) break;
  }
  CHECK(complete.at("old.csv") == complete.at("in.csv"));
  CHECK(failures > 50);
}

TEST_CASE("any value stays the name of one folder, and reads back") {
  const test::Folder folder;
  const Strings names{"..",
                      ".",
                      "a/b",
                      "/",
                      "a=b",
                      "50%",
                      "%2F",
                      "a b ",
                      "\"q\"",
                      "x\ny",
                      "é",
                      "NULL",
                      "__HIVE_DEFAULT_PARTITION__",
                      std::string(1, '\0'),
                      ""};
  std::vector<Region> regions;
  for (const std::string& name : names) regions.push_back({name, static_cast<int>(regions.size())});
  const auto output = Output::directory(folder / "d", {.header = true}).partition_by({"Name"});
  CHECK(mrjoin::in_memory(regions).run(output)["partitions"] == 15);
  CHECK(folder.names() == Strings{"d"});
  CHECK(folder.read("d/name=a%2Fb/part-m-00000") == "rank\n2\n");
  CHECK(read_as<Region>(folder / "d/name=.[.%]*").collect() == std::vector{regions[0]});
  CHECK(test::names_in(folder / "d").size() == names.size() + 1);
  CHECK(read_as<Region>(folder / "d").order_by(&Region::rank).collect() == regions);

  const auto refusal = [&](const Strings& columns) {
    mrjoin::in_memory(regions).run(Output::directory(folder / "e").partition_by(columns));
  };
  CHECK_THROWS_WITH(refusal({"city"}), Contains(R"(the columns are "name", "rank")"));
  CHECK_THROWS_WITH(refusal({"name", "rank"}), Contains("leaves no column"));
  CHECK_THROWS_AS(Output::file("a").partition_by({"name"}), mrjoin::UsageError);
}

TEST_CASE("partition_by keeps each folder's order and few open files, with any number of values") {
  const std::size_t regions = GENERATE(3U, 1500U);
  const test::Folder folder;
  Sales sales = test::random_sales(15'000, regions);
  std::atomic<int> open = 0;
  std::atomic<int> most = 0;
  test::SpyFileSystem system(test::watching("", [&](const test::FileCall& call) {
    if (call.name == "open") most = std::max(most.load(), ++open);
    if (call.name == "release") --open;
  }));
  test::through_file(sales, folder / "in.csv")
      .run(Output::directory(folder / "d", {.header = true}).partition_by({"region"}),
           {.memory = test::least_memory, .threads = 3, .file_system = &system});
  CHECK(most < 20);
  test::sort_stably(sales.begin(), sales.end(),
                    [](auto& a, auto& b) { return a.region < b.region; });
  CHECK(read_as<Sale>(folder / "d").collect() == sales);
}

}  // namespace several_outputs_test
