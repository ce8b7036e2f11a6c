#include <catch2/catch.hpp>
#include <mrjoin/table_join.hpp>
#include <set>
#include <string>

#include "support/pipelines.hpp"
#include "support/random.hpp"

namespace table_join_test {

using Catch::Contains;
using mrjoin::JoinKind;
using test::Strings;

struct Tables {
  Tables(const std::string& left, const std::string& right)
      : join(test::join_on_k(folder.write("left", left), folder.write("right", right))) {
    join.order(mrjoin::RowOrder::left);
  }

  std::string run(const mrjoin::TextFormat& format = {}) {
    report = join.run(mrjoin::Output::file(folder / "out", format));
    return folder.read("out");
  }

  test::Folder folder;
  mrjoin::TableJoin join;
  mrjoin::JoinReport report;
};

TEST_CASE("the output has the columns that are asked for", "[table]") {
  Tables tables("v;k;v_right\na,b;1;c\n", "k,v\n1,x;y\n2,z\n");
  tables.join.kind(JoinKind::full);
  CHECK(tables.run() == "v;k;v_right;v_right_right\na,b;1;c;\"x;y\"\n;2;;z\n");
  tables.join.suffix("2").select({"v2", "K", "v"});
  CHECK(tables.run({.delimiter = ","}) == "v2,k,v\nx;y,1,\"a,b\"\nz,2,\n");
  tables.join.select({"w"});
  CHECK_THROWS_WITH(tables.run(), Contains("no column is named \"w\"") && Contains("v2"));
}

TEST_CASE("a lookup keeps the left order without a sort", "[table]") {
  // The right side is the larger, and many workers store each of its keys.
  const test::Folder folder;
  const std::string left = folder.write("left", test::numbered_rows(200, 60, 10));
  const std::string right = folder.write("right", test::numbered_rows(500, 50));
  mrjoin::TableJoin join = test::join_on_k(left, right);
  const JoinKind kind =
      GENERATE(JoinKind::inner, JoinKind::left, JoinKind::left_semi, JoinKind::left_anti);
  join.kind(kind).order(mrjoin::RowOrder::left);
  SECTION("alone") {}
  SECTION("with one partner") { join.keep(mrjoin::KeepMatch::last); }
  SECTION("in a chain") {
    join.then({folder.write("third", test::numbered_rows(110, 55)), {"k"}}, {"k"});
  }
  const mrjoin::Options options{.memory = 64 * test::least_memory, .threads = 4, .split_size = 64};
  const mrjoin::JoinReport kept = join.run(mrjoin::Output::file(folder / "kept"), options);
  const mrjoin::JoinReport sorted =
      join.strategy(mrjoin::ReduceSideJoin{}).run(mrjoin::Output::file(folder / "sorted"), options);
  CHECK((folder.read("kept") == folder.read("sorted")));
  CHECK(kept.strategy == "map-side");
  CHECK(kept.counters["sorted_runs"] == 0);
  CHECK((sorted.counters["sorted_runs"] > 0 || sorted.rows_out == 0));
}

TEST_CASE("of two large tables, the one that gives the output less is cached", "[table]") {
  const test::Folder folder;
  const std::string left = test::numbered_rows(2200, 2200, 2000);
  mrjoin::TableJoin join = test::join_on_k(
      folder.write("left", left), folder.write("right", test::numbered_rows(2300, 2300, 2000)));
  join.select({"k", "v"}).kind(JoinKind::full).order(mrjoin::RowOrder::left);
  const auto report = join.run(mrjoin::Output::file(folder / "out"), {.threads = 3});
  CHECK_THAT(report.reason, Contains("the right side"));
  CHECK(report.rows_out == 2300);
  CHECK(folder.read("out").starts_with(left));
}

TEST_CASE("checks do not change which side is cached", "[table]") {
  // The left file is the larger, but less of it is stored.
  const std::string pad(100, 'x');
  Tables tables("k,pad\n3," + pad + "\n1," + pad + "\n2," + pad + "\n",
                "k,r\n1,a\n2,b\n3,c\n4,d\n");
  tables.join.order(mrjoin::RowOrder::any).select({"k", "r"}).strategy(mrjoin::MapSideJoin{});
  const std::string plain = tables.run();
  CHECK(plain == "k,r\n3,c\n1,a\n2,b\n");
  SECTION("validate") { tables.join.validate(mrjoin::Cardinality::one_to_one); }
  SECTION("diagnose") { tables.join.diagnose(true); }
  CHECK(tables.run() == plain);
}

TEST_CASE("a quoted empty value stays quoted, and is a null key", "[table]") {
  Tables tables("k,l\n\"\",a\n1,\n", "k,r\n\"\",x\n1,\"\"\n");
  tables.join.kind(JoinKind::full);
  CHECK(tables.run() == "k,l,r\n\"\",a,\n1,,\"\"\n\"\",,x\n");
  CHECK(tables.report.left.null_keys == 1);
}

TEST_CASE("numeric keys are exact at any length", "[table]") {
  Tables tables("k,l\n9007199254740993,a\n0.7e1,b\n-0,c\n1e40,d\n",
                "k,r\n9007199254740992,w\n007,x\n0.0,y\n1" + std::string(40, '0') + ",z\n");
  tables.join.compare({.numeric = true});
  CHECK(tables.run() == "k,l,r\n0.7e1,b,x\n-0,c,y\n1e40,d,z\n");
  tables.folder.write("left", "k,l\n1,a\nseven,b\n");
  CHECK_THROWS_WITH(tables.run(), Contains("left:3: the key \"seven\""));
}

TEST_CASE("the report accounts for every row, and shows near misses", "[table]") {
  Tables tables("k,l\n1,a\n1,b\n2 ,c\n,d\n\n\xff\t\",e\n", "k,r\n1,x\n2,y\n");
  tables.join.report_file(tables.folder / "report");
  tables.run();
  CHECK(
      tables.report.summary() ==
      "2 rows out (map-side)\n"
      "left:  5 rows: 2 matched, 3 unmatched (1 null key), 1 blank; unmatched keys include \"2 "
      "\", \"\\xff\\t\\\"\"\n"
      "right: 2 rows: 1 matched, 1 unmatched; unmatched keys include \"2\"\n"
      "warning: the unmatched key \"2 \" has spaces around it; KeyComparison::trim ignores them\n");
  CHECK_THAT(
      tables.folder.read("report"),
      Contains(
          R"("left": {"rows": 5, "matched": 2, "unmatched": 3, "null_keys": 1, "bad_rows": 0, "blank_rows": 1, "header_rows": 0, "unmatched_samples": ["2 ", "\\xff\u0009\""]})"));
}

TEST_CASE("a diagnosis counts a key however many spellings it has", "[table]") {
  const std::size_t spellings = GENERATE(2U, 63U, 64U, 65U, 256U);
  std::string left = "k\n";
  for (std::size_t capitals = 0; capitals < spellings; ++capitals) {
    for (std::size_t letter = 0; letter < 8; ++letter) left += "aA"[capitals >> letter & 1U];
    left += '\n';
  }
  Tables tables(left, "k\naaaaaaaa\naaaaaaaA \n");
  tables.join.diagnose();
  tables.run();
  const auto& gains = tables.report.diagnosis;
  REQUIRE(gains.at(1).options == "--ignore-case");
  CHECK(gains[1].left_rows == spellings - 1);
  CHECK(gains[1].right_rows == 0);
  CHECK(gains.at(2).left_rows == spellings - 1);
  CHECK(gains[2].right_rows == 1);
}

TEST_CASE("a diagnosis says what each way of comparing would gain", "[table]") {
  Tables tables("k\na\n b\n b\nC\n 0D\n07\n\"\"\n", "k\na\nb\nc\n0d\n7\n\"\"\n");
  tables.join.diagnose();
  CHECK(tables.run() == "k\na\n");
  Strings gains;
  for (const mrjoin::KeyDiagnosis& gain : tables.report.diagnosis) {
    gains.push_back(gain.options + ' ' + std::to_string(gain.left_rows) + ' ' +
                    std::to_string(gain.right_rows));
  }
  CHECK(gains == Strings{"--trim 2 1", "--ignore-case 1 1", "--trim --ignore-case 4 3",
                         "--numeric 1 1", "--nulls-equal 1 1"});
  CHECK(tables.report.diagnosis.at(0).examples == Strings{R"(" b" with "b")"});
}

TEST_CASE("explaining reads only the headers", "[table]") {
  const Tables tables("k;l\n\"never closed\n", "k,r\n");
  CHECK_THAT(tables.join.explain(), Contains("map-side") && Contains("delimited by \";\"") &&
                                        Contains(R"(output: "k", "l", "r")"));
}

TEST_CASE("keys that differ are shown differently, and long ones in part", "[table]") {
  const std::string right_to_left = "\u202e";  // NOLINT(misc-misleading-bidirectional)
  Tables tables("k\n\\t\n\"a\"\", \"\"b\"\nx" + right_to_left + "\n",
                "k\n" + std::string(999, 'y') + "\u00e9" + std::string(50'000, 'z') + "\n");
  tables.run();
  CHECK_THAT(tables.report.summary(), Contains(R"(include "\\t", "a\", \"b", "x\u202e")"));
  CHECK(tables.report.left.unmatched_samples.at(2) == "x" + right_to_left);
  CHECK(tables.report.right.unmatched_samples == Strings{std::string(999, 'y') + "..."});
  CHECK_THAT(tables.report.json(), Contains(R"("x\u202e")"));
  CHECK(tables.report.json().size() < 3000);
}

TEST_CASE("suffixes are added as one at a time would be", "[table]") {
  for (unsigned seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    test::Random random(seed);
    const std::string suffix = random.pick({"_", "ab", "aa"});
    std::set<std::string> used;
    std::string expected = "k";
    const auto header = [&](bool is_right) {
      std::string text = "k";
      for (std::size_t count = random.below(12); count > 0; --count) {
        std::string name = random.pick({"a", "b", "_", "ab"});
        while (random.one_in(2)) name += suffix;
        (text += ',') += name;
        while (!used.insert(name).second && is_right) name += suffix;
        (expected += ',') += name;
      }
      return text + '\n';
    };
    const std::string left = header(false);
    Tables tables(left, header(true));
    tables.join.suffix(suffix);
    CHECK(tables.run({.delimiter = ","}) == expected + '\n');
  }
}

TEST_CASE("a header that its suffixes would make longer than a row is refused", "[table]") {
  std::string header = "k";
  for (int i = 0; i < 90'000; ++i) header += ",v";
  const Tables tables("k\n", header + '\n');
  CHECK_THROWS_WITH(tables.join.explain({.memory = test::least_memory}),
                    Contains("columns are named \"v\"") && Contains("8 MiB"));
}

TEST_CASE("a diagnosis counts keys that are too many or too long for its memory", "[table]") {
  const auto [keys, length] = GENERATE(std::pair(60'000U, 1U), std::pair(6U, 300'000U));
  std::string left = "k\n";
  std::string right = left;
  for (unsigned key = 0; key < keys; ++key) {
    const std::string rest = std::string(length, 'x') + std::to_string(key);
    left += 'a' + rest + '\n';
    right += std::array{"a", "A", " a"}.at(key % 3) + rest + '\n';
  }
  Tables tables(left, right);
  const mrjoin::JoinReport report = tables.join.diagnose().run(
      mrjoin::Output::file(test::null_device()), {.memory = test::least_memory, .threads = 2});
  std::vector<std::uint64_t> gains;
  gains.reserve(report.diagnosis.size());
  for (const mrjoin::KeyDiagnosis& gain : report.diagnosis) gains.push_back(gain.left_rows);
  CHECK(gains == std::vector<std::uint64_t>{keys / 3, keys / 3, keys / 3 * 2, 0, 0});
}

TEST_CASE("a key that has a partition to itself is spilled only once", "[table]") {
  std::string text = "k\n";
  for (int row = 0; row < 2000; ++row) text += std::string(500, 'k') + '\n';
  Tables tables(text, text);
  tables.join.kind(JoinKind::left_semi).order(mrjoin::RowOrder::any);
  const mrjoin::JoinReport report =
      tables.join.run(mrjoin::Output::file(test::null_device()), {.memory = test::least_memory});
  CHECK(report.rows_out == 2000);
  CHECK(report.counters["block_joins"] == 1);
  CHECK(report.counters["resplit_partitions"] == 0);
}

TEST_CASE("a diagnosis counts a key with any number of spellings", "[table]") {
  std::string left = "k\n";
  for (unsigned bits = 0; bits < 3 * 64; ++bits) {
    for (unsigned i = 0; i < 6; ++i) left += (bits >> i & 1U) != 0 ? 'A' : 'a';
    left += '\n';
  }
  Tables tables(left + "aaaaaa \n", "k\naaaaaa\naaaaaa\n AAAAAA\n");
  tables.join.diagnose();
  tables.run();
  Strings gains;
  for (const mrjoin::KeyDiagnosis& gain : tables.report.diagnosis) {
    gains.push_back(std::to_string(gain.left_rows) + ' ' + std::to_string(gain.right_rows));
  }
  CHECK(gains == Strings{"4 1", "189 0", "190 1", "0 0", "0 0"});
}

TEST_CASE("a hot key is read a few times, however long it is", "[table]") {
  const std::string key(GENERATE(1000U, 3000U), 'k');
  std::string text = "k\n";
  for (int row = 0; row < 1000; ++row) text += key + '\n' + std::to_string(row) + '\n';
  Tables tables(text, text + "\"\"\n");
  tables.join.kind(JoinKind::left_semi).order(mrjoin::RowOrder::any);
  test::MeteredSystem system;
  const mrjoin::JoinReport report =
      tables.join.run(mrjoin::Output::file(test::null_device()),
                      {.memory = test::least_memory, .threads = 2, .file_system = &system});
  CHECK(report.counters["block_joins"] == 1);
  CHECK(report.rows_out == 2000);
  CHECK(report.right.matched == 2000);
  CHECK(system.bytes < 16 * std::ssize(text));
}

TEST_CASE("a header that does not fit the rows is refused", "[table]") {
  Tables tables("k,l\n1,\"a,b\"\n", "k,r\n1,x\n");
  CHECK_THROWS_WITH(tables.run({.columns = {"a", "b"}}), Contains("names 2 columns"));
  CHECK(tables.run({.columns = {"a", "b", "c"}}) == "a,b,c\n1,\"a,b\",x\n");
}

}  // namespace table_join_test
