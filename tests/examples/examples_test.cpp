// The examples, as built programs; and the faults that the usual Java versions of them have.

#include <catch2/catch.hpp>
#include <string>

#include "support/files.hpp"

namespace examples_test {

using Catch::Contains;
using test::Strings;

const std::string data = MRJOIN_SOURCE_DIR "/examples/data/";

test::Ran run(const test::Folder& folder, const std::string& command) {
  return folder.shell(MRJOIN_BINARY_DIR "/examples/" + command);
}

std::string from_root(const std::string& program) {
  const test::Ran ran =
      test::Folder().shell("cd " MRJOIN_SOURCE_DIR "; " MRJOIN_BINARY_DIR "/examples/" + program);
  CHECK(ran.status == 0);
  return ran.out;
}

TEST_CASE("the classic map-side join", "[examples]") {
  const test::Folder folder;
  REQUIRE(run(folder, "classic_map_side " + data + "big.txt " + data + "small.txt out").status ==
          0);
  CHECK(folder.read("out/part-m-00000") ==
        "oslo\train#7#Norway#NOK\nlima\tsun#24#Peru#PEN\noslo\tfog#4#Norway#NOK\nlima\tcloud#19#"
        "Peru#PEN\n");
}

TEST_CASE("the classic reduce-side join, and the semi join that shuffles less", "[examples]") {
  const auto [program, counters] = GENERATE(
      table<std::string, std::string>({{"classic_reduce_side ", "shuffled 10\n"},
                                       {"classic_semi_join ", "shuffled 7, dropped 3\n"}}));
  const test::Folder folder;
  CHECK(run(folder, program + data + "big.txt " + data + "small.seq out").out == counters);
  const Strings lines = test::lines_of(folder.read("out/part-r-00000"));
  CHECK(test::sorted(lines) == Strings{"lima\tPeru#PEN#cloud#19", "lima\tPeru#PEN#sun#24",
                                       "oslo\tNorway#NOK#fog#4", "oslo\tNorway#NOK#rain#7"});
  CHECK(lines.at(1).starts_with("lima"));
  CHECK(lines.at(2).starts_with("oslo"));
}

TEST_CASE("the classic employees and departments", "[examples]") {
  const test::Folder folder;
  REQUIRE(
      run(folder, "classic_employees " + data + "employee.txt " + data + "dept.txt out").status ==
      0);
  CHECK(folder.read("out/part-r-00000") ==
        "Lily female 28 1 TSD\nLucy female 32 3 PPD\nTom male 30 1 TSD\nTony male 35 2 MCD\n");
}

TEST_CASE("the other examples", "[examples]") {
  CHECK(from_root("staff") == "1\tTom\tTSD\n2\tTony\tMCD\n3\tLucy\tPPD\n");
  CHECK(from_root("in_memory") ==
        "Emma: Austen\nPersuasion: Austen\nEmma: Britain\nPersuasion: Britain\n");
  CHECK(from_root("service") == "Acme, bolt 50, hinge 340\nguest, lock 3897, no product 99\n");
  CHECK(run(test::Folder(), "fixed_width readings").out == "hall 20.5\nhall 21\n");
  CHECK(from_root("sort_merge") ==
        "name,gender,age,dept_no,dept_name\nTom,male,30,1,TSD\nTony,male,35,2,MCD\nLily,female,28,"
        "1,TSD\nLucy,female,32,3,PPD\n");
  CHECK(from_root("revenue_by_region") == "north\t9699\nsouth\t4897\n");
  CHECK(from_root("locate") == "Chile 750\nPeru 400\n");
  CHECK(test::sorted(test::lines_of(from_root("as_of"))) ==
        test::sorted(test::lines_of(from_root("secondary_sort"))));
  CHECK(from_root("secondary_sort") ==
        "symbol,time,shares,price\nABC,09:30:03,50,10.25\nABC,09:30:05,100,10.5\nXYZ,09:30:01,20,"
        "\nXYZ,09:32:00,5,99\n");
  CHECK(from_root("three_way") ==
        "1\tAcme\t2\tlate delivery\n1\tAcme\t2\twrong size\n4\tDune\t0\tno invoice\n");
}

TEST_CASE("fault: a reducer's values are not one reused object", "[examples]") {
  const test::Folder folder;
  folder.write("big", "oslo|a|1\noslo|b|2\noslo|c|3\n");
  run(folder, "classic_reduce_side big " + data + "small.seq out");
  CHECK(test::sorted(test::lines_of(folder.read("out/part-r-00000"))) ==
        Strings{"oslo\tNorway#NOK#a#1", "oslo\tNorway#NOK#b#2", "oslo\tNorway#NOK#c#3"});
}

TEST_CASE("fault: a repeated key on the cached side overwrites nothing", "[examples]") {
  const test::Folder folder;
  folder.write("big", "k|a|b\n");
  folder.write("small", "1|k|2\n3|k|4\n");
  run(folder, "classic_map_side big small out");
  CHECK(folder.read("out/part-m-00000") == "k\ta#b#1#2\nk\ta#b#3#4\n");
}

TEST_CASE("fault: a malformed line is an error, and an empty last field is none", "[examples]") {
  const test::Folder folder;
  folder.write("small", "1|k|\n");
  folder.write("big", "k|a|b\nk|c\n");
  CHECK_THAT(run(folder, "classic_map_side big small out").err,
             Contains("big:2: the row has 2 fields"));
  folder.write("big", "k|a|b\nk|c|\n");
  run(folder, "classic_map_side big small out");
  CHECK(folder.read("out/part-m-00000") == "k\ta#b#1#\nk\tc##1#\n");
}

TEST_CASE("fault: a side is not guessed from its path", "[examples]") {
  const test::Folder folder;
  folder.write("small/part-00000", "oslo|a|1\n");
  folder.write("big/part-00000", test::read_file(data + "small.seq"));
  run(folder, "classic_reduce_side small big out");
  CHECK(folder.read("out/part-r-00000") == "oslo\tNorway#NOK#a#1\n");
}

TEST_CASE("fault: a header in the cached file costs no row its partner", "[examples]") {
  const test::Folder folder;
  folder.write("big", "k|a|b\n");
  folder.write("small", "s1|key|s2\n1|k|2\n");
  run(folder, "classic_map_side big small out");
  CHECK(folder.read("out/part-m-00000") == "k\ta#b#1#2\n");

  folder.write("employees", "name gender age dept_no\nTom male 30 1\n");
  folder.write("depts", "dept_no dept_name\ndept_no dept_name\n1 TSD\n");
  run(folder, "classic_employees employees depts other");
  CHECK_THAT(folder.shell("cat other/part*").out, Contains("Tom") && Contains("TSD"));
}

TEST_CASE("fault: identical rows stay", "[examples]") {
  const test::Folder folder;
  folder.write("employees", "name gender age dept_no\nTom male 30 1\nTom male 30 1\n");
  run(folder, "classic_employees employees " + data + "dept.txt out");
  CHECK(folder.read("out/part-r-00000") == "Tom male 30 1 TSD\nTom male 30 1 TSD\n");
}

TEST_CASE("fault: an output directory is never deleted, least of all an input", "[examples]") {
  const test::Folder folder;
  folder.write("big/part-00000", "k|a|b\n");
  const test::Ran ran = run(folder, "classic_map_side big " + data + "small.txt big");
  CHECK(ran.status == 1);
  CHECK_THAT(ran.err, Contains("not empty"));
  CHECK(folder.read("big/part-00000") == "k|a|b\n");
}

}  // namespace examples_test
