// A folder is read as one whole table, or refused.

#include <catch2/catch.hpp>
#include <filesystem>
#include <mrjoin/join.hpp>
#include <string>

#include "support/pipelines.hpp"

namespace folders_test {

using Catch::Contains;
using test::Strings;

TEST_CASE("a table with a log is refused, but not the files that a glob names", "[folders]") {
  const auto [sign, kind] = GENERATE(table<std::string, std::string>({
      {"_delta_log/0.json", "Delta"},
      {".hoodie/hoodie.properties", "Hudi"},
      {"_spark_metadata/0", "Spark stream"},
      {"metadata/v1.metadata.json", "Iceberg"},
      {"metadata/00001-ab.metadata.json", "Iceberg"},
  }));
  const test::Folder folder;
  folder.write("t/" + sign, "{}");
  folder.write("t/day=1/p.csv", "k\n1\n");
  for (const std::string path : {"t", "t/day=1", "t/day=*", ""}) {
    CHECK_THROWS_WITH(test::read_rows(folder / path), Contains(kind) && Contains("quoted glob"));
  }
  CHECK(test::read_rows(folder / "t/*/*.csv").texts() == Strings{"1|1"});
}

TEST_CASE("a folder that happens to be called metadata is read", "[folders]") {
  const test::Folder folder;
  folder.write("t/metadata/p.csv", "k\n1\n");
  CHECK(test::read_rows(folder / "t").texts() == Strings{"1"});
}

TEST_CASE("the output of an unfinished job or copy is refused", "[folders]") {
  const test::Folder folder;
  folder.write("t/day=1/part-0", "k\n1\n");
  folder.write("t/_temporary/0/part-1", "k\n2\n");
  for (const std::string path : {"t", "t/day=1"}) {
    CHECK_THROWS_WITH(test::read_rows(folder / path), Contains("_temporary and no _SUCCESS"));
  }
  CHECK(test::read_rows(folder / "t/day=1/part-*").texts() == Strings{"1"});
  folder.write("t/_SUCCESS", "");
  CHECK(test::read_rows(folder / "t").texts() == Strings{"1|1"});

  folder.write("t/day=1/part-1._COPYING_", "k\n2");
  for (const std::string path : {"t", "t/day=1/part-*"}) {
    CHECK_THROWS_WITH(test::read_rows(folder / path), Contains("still being copied"));
  }
}

TEST_CASE("a folder with no parts is an empty table only if it has _SUCCESS", "[folders]") {
  const test::Folder folder;
  folder.write("t/.hidden", "k\n1\n");
  CHECK_THROWS_WITH(test::read_rows(folder / "t"), Contains("put a file named _SUCCESS"));
  folder.write("t/_SUCCESS", "");
  CHECK(test::read_rows(folder / "t").rows.empty());
}

TEST_CASE("only a wildcard by itself skips names that start with _", "[folders]") {
  const test::Folder folder;
  for (const std::string name : {"a/x.csv", "a/_y.csv", "a/.z.csv", "_logs/w.csv"}) {
    folder.write(name, "k\n" + name);
  }
  CHECK(test::read_rows(folder / "a/*.csv").texts() == Strings{"a/_y.csv", "a/x.csv"});
  CHECK(test::read_rows(folder / "a/*").texts() == Strings{"a/x.csv"});
  CHECK(test::read_rows(folder / "*/").texts() == Strings{"a/x.csv"});
  CHECK(test::read_rows(folder / "_*/*").texts() == Strings{"_logs/w.csv"});
}

TEST_CASE("a name=value folder that a wildcard matched gives its column", "[folders]") {
  const test::Folder folder;
  folder.write("year=1/day=mon/p.csv", "k\n1\n");
  folder.write("year=1/day=tue/p.csv", "k\n2\n");
  for (const std::string glob : {"year=1/*/p.csv", "year=1/day=*", "year=1/**/*.csv"}) {
    CHECK(test::read_rows(folder / glob).texts() == Strings{"1|mon", "2|tue"});
  }
  CHECK(test::read_rows(folder / "*/day=mon/p.csv").texts() == Strings{"1|1"});
}

}  // namespace folders_test
