// The command with lookup files, and with sorted inputs.

#include <catch2/catch.hpp>
#include <string>

#include "support/files.hpp"
#include "support/random.hpp"
#include "support/shell.hpp"

namespace prepared_test {

using Catch::Contains;
using test::Strings;

std::string messy_table(unsigned seed, int rows) {
  test::Random random(seed);
  std::string text = "k;t;u;note\n";
  while (rows-- > 0) {
    const std::size_t from = random.below(60);
    text += random.pick<std::string>({"1", "01", "2", " 2", "3.0", "", "\\N", "\"\""}) + ";" +
            (random.one_in(9) ? "" : std::to_string(from)) + ";" +
            std::to_string(from + random.below(4)) + ";" +
            random.pick<std::string>(
                {"", "\"\"", "NA", "Ab", "aB", "a,b", "\"c;\"\"d\"\"\n\"", "\\N"}) +
            "\n";
  }
  return text;
}

TEST_CASE("a lookup file gives the rows and the report that its source would", "[prepared]") {
  const auto [stored, joined, has_index] = GENERATE(table<std::string, std::string, bool>({
      {"--on k", "--on k --how full", true},
      {"--on k", "--on k --keep last --output-delimiter tab --how right", true},
      {"--on k", "--on k --how left-semi --right-unmatched /dev/stderr", true},
      {"--on k", "--on k --strategy reduce-side --select note_right,k", true},
      {"--on k --numeric", "--on k --numeric --coalesce --how left", true},
      {"--on note --ignore-case --null NA", "--on note --ignore-case --null NA", true},
      {"--on k --asof t", "--on k --asof t --how full --direction nearest --strict", true},
      {"--between t,t,u", "--between t,t,u --how right", true},
      {"--between t,t,u --half-open", "--overlap t,u,t,u --half-open --keep first", true},
      {"--between t,t,u --half-open", "--between t,t,u", false},
      {"--on k", "--on k --trim --keep first", false},
      {"--on k", "--on k --nulls-equal", false},
      {"--on k", "--on note --keep last --null NA", false},
      {"--on k", "--on k --asof t", false},
  }));
  CAPTURE(stored, joined);
  const test::Shell shell;
  shell.folder.write("a", messy_table(1, 40));
  shell.folder.write("b", messy_table(2, 150));
  const test::Ran made = shell("mrjoin " + stored + " --make-lookup b.lookup - <b");
  REQUIRE_THAT(made.err, Contains("150 rows written"));
  const auto join = [&, options = joined](const std::string& inputs) {
    const test::Ran ran =
        shell("mrjoin --order left " + inputs + " " + options +
              " 2>err; grep -v '^warning\\|rows out' err | sed 's/; unmatched keys.*//' | sort");
    CHECK_THAT(ran.out, Contains("matched"));
    return ran.out;
  };
  CHECK(join("a b.lookup") == join("a b"));
  CHECK(join("b.lookup a") == join("b a"));
  const std::string plan = shell("mrjoin --explain a b.lookup " + joined + " --strategy auto").out;
  CHECK((plan.find("has an index") != std::string::npos) == has_index);
}

TEST_CASE("a lookup file serves in a chain, and only as a table", "[prepared]") {
  const test::Shell shell;
  shell.folder.write("third.csv", "r,t\nx,p\n");
  CHECK(
      shell(
          "mrjoin -q --on k --make-lookup b right.csv; mrjoin -q --on r --make-lookup c third.csv;"
          "mrjoin -q --on k left.csv b --then c --on r")
          .out == "k,l,r,t\n1,a,x,p\n");
  CHECK_THAT(shell("mrjoin --on k left.csv - <b").err, Contains("a lookup file"));
  CHECK_THAT(shell("mrjoin --on k left.csv b -o b").err, Contains("it is the input"));
  CHECK_THAT(
      shell("mrjoin --on k left.csv " MRJOIN_SOURCE_DIR "/tests/data/prices.version-1.lookup").err,
      Contains("only a LookupFile can read"));
}

TEST_CASE("a stored column keeps needing its notation, and can be renamed", "[prepared]") {
  const test::Shell shell;
  shell.folder.write("a", "k\n2024-03-01\n");
  shell.folder.write("b", "k,r\n2024-01-02,x\n2024-01-04,y\n");
  shell("mrjoin --asof k --time-format %Y-%d-%m --make-lookup c b");
  CHECK_THAT(shell("mrjoin --asof k a c").err, Contains("was stored with --time-format"));
  CHECK(shell("mrjoin --asof k a c --right-time-format %Y-%d-%m --right-columns k,s --select s")
            .out == "s\nx\n");
}

TEST_CASE("a writer that is killed leaves the earlier lookup file", "[prepared]") {
  const test::Shell shell;
  const test::Ran ran = shell(
      "mrjoin -q --on k --make-lookup b right.csv; mkfifo pipe\n"
      "mrjoin --on k --make-lookup b pipe & exec 3>pipe; (echo k; seq 300000) >&3; kill -9 $!; "
      "wait\n"
      "mrjoin -q --on k left.csv b");
  CHECK(ran.out == "k,l,r\n1,a,x\n");
  CHECK(shell.folder.names() == Strings{"b", "left.csv", "pipe", "right.csv"});
}

TEST_CASE("disorder in a merge names the line and both keys, and leaves no output", "[prepared]") {
  const test::Shell shell;
  const std::string merge =
      "mrjoin --on k --strategy merge --split-size 2000 -o out left.csv far.csv ";
  shell("(echo k; seq 30000; echo 29999) >far.csv");
  CHECK_THAT(shell(merge).err, Contains("far.csv:11:") && Contains(R"("10" comes after "9")") &&
                                   Contains("--numeric"));
  CHECK_THAT(shell(merge + "--numeric").err,
             Contains("far.csv:30002:") && Contains("the right side") && !Contains("--numeric"));
  CHECK_THAT(shell(merge + "--numeric --validate 1:m --diagnose").err,
             Contains(R"("29999" comes after "30000")"));
  CHECK(shell.folder.names() == Strings{"far.csv", "left.csv", "right.csv"});
}

TEST_CASE("a merge passes on the rows of slow pipes as they come", "[prepared]") {
  const test::Shell shell;
  const test::Ran ran = shell(
      "mkfifo a b out; mrjoin -q --on s --asof t --strategy merge a b >out & exec 5<out 3>a\n"
      "printf 's,t\\nA,2\\n' >&3; exec 4>b; printf 's,t,p\\nA,1,x\\nA,3,y\\n' >&4\n"
      "timeout 20 head -2 <&5");
  CHECK(ran.out == "s,t,t_right,p\nA,2,1,x\n");
}

}  // namespace prepared_test
