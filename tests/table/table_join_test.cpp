#include <catch2/catch.hpp>
#include <mrjoin/join.hpp>
#include <string>

#include "support/pipelines.hpp"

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
  CHECK(tables.report.summary() ==
        "2 rows out (map-side)\n"
        "left:  5 rows: 2 matched, 3 unmatched (1 null key), 1 blank; unmatched keys include \"2 "
        "\", \"\\xff\\t\"\"\n"
        "right: 2 rows: 1 matched, 1 unmatched; unmatched keys include \"2\"\n"
        "warning: the unmatched key \"2 \" has spaces around it; --trim ignores them\n");
  CHECK_THAT(
      tables.folder.read("report"),
      Contains(
          R"("left": {"rows": 5, "matched": 2, "unmatched": 3, "null_keys": 1, "bad_rows": 0, "blank_rows": 1, "unmatched_samples": ["2 ", "\\xff\u0009\""]})"));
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

}  // namespace table_join_test
