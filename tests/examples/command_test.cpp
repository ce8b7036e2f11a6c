// What only the command does. TableJoin's tests cover the rows.

#include <catch2/catch.hpp>
#include <string>

#include "support/files.hpp"

namespace command_test {

using Catch::Contains;
using test::Strings;

struct Shell {
  Shell() {
    folder.write("left.csv", "k,l\n1,a\n2,b\n");
    folder.write("right.csv", "k,r\n1,x\n3,y\n");
  }

  test::Ran operator()(const std::string& script) const {
    return folder.shell("PATH=" MRJOIN_BINARY_DIR ":$PATH\n" + script);
  }

  test::Folder folder;
};

TEST_CASE("rows go to standard output, and the summary to standard error", "[command]") {
  const Shell shell;
  const test::Ran ran = shell("mrjoin --on k left.csv right.csv");
  CHECK(ran.status == 0);
  CHECK(ran.out == "k,l,r\n1,a,x\n");
  CHECK_THAT(ran.err, Contains("1 row out") && Contains("1 matched, 1 unmatched"));
  CHECK(shell("mrjoin -q --on k left.csv right.csv").err.empty());
}

TEST_CASE("options reach the join", "[command]") {
  const Shell shell;
  const auto [script, expected] = GENERATE(table<std::string, std::string>({
      {"mrjoin --on k --how full --order key --indicator s --select k left.csv right.csv",
       "k,s\n1,both\n2,left_only\n3,right_only\n"},
      {"mrjoin --on 1 --how left-anti --strategy reduce-side --memory 1M --threads 2 left.csv "
       "right.csv",
       "k,l\n2,b\n"},
      {R"(cat left.csv | mrjoin --on k --output-delimiter '\t' - <(cat right.csv))",
       "k\tl\tr\n1\ta\tx\n"},
      {"printf '#\\n01;z\\n' | mrjoin --left-on k --right-on 1 --right-no-header --comment '#' "
       "--numeric left.csv -",
       "k,l,column2\n1,a,z\n"},
      {"printf 'k,l\\nNA,a\\n A ,b\\n' | mrjoin --on k --null NA --trim --ignore-case - <(printf "
       "'k,l\\nNA,x\\na,y') --suffix 2",
       "k,l,l2\n A ,b,y\n"},
      {"mrjoin --on k --output-dir out --durable left.csv right.csv; ls out; cat out/part*",
       "_SUCCESS\npart-m-00000\nk,l,r\n1,a,x\n"},
      {"mrjoin --on k -o /dev/null --report r.json left.csv right.csv; grep rows_out r.json",
       "  \"rows_out\": 1,\n"},
      {"mrjoin --on k --explain -o out left.csv right.csv | grep -c map-side; ls",
       "1\nleft.csv\nright.csv\n"},
#ifdef MRJOIN_WITH_ZLIB
      {"gzip left.csv; mrjoin --on k -o out.gz left.csv.gz right.csv; gzip -dc out.gz",
       "k,l,r\n1,a,x\n"},
#endif
  }));
  CAPTURE(script);
  CHECK(shell("export LC_ALL=C; " + script).out == expected);
}

TEST_CASE("the exit status tells a failure from wrong usage", "[command]") {
  const Shell shell;
  const auto [arguments, status, cause] = GENERATE(table<std::string, int, std::string>({
      {"left.csv right.csv", 2, "--on"},
      {"--on k left.csv", 2, "two inputs"},
      {"--on k --how outer left.csv right.csv", 2, "left-semi"},
      {"--on k --memory lots left.csv right.csv", 2, "64M"},
      {"--on k --nonsense left.csv right.csv", 2, "--nonsense"},
      {"--on k --runner flink left.csv right.csv", 2, "spark"},
      {"--on k --runner hadoop left.csv right.csv", 2, "--output-dir"},
      {"--on k,l --right-on k left.csv right.csv", 2, "same number"},
      {"--on j left.csv right.csv", 1, "\"k\", \"l\""},
      {"--on k left.csv none.csv", 1, "none.csv"},
      {"--on k --max-rows 0 left.csv right.csv", 1, "--max-rows"},
      {"--on k left.csv right.csv >>left.csv", 1, "it is the input"},
  }));
  CAPTURE(arguments);
  const test::Ran ran = shell("mrjoin " + arguments);
  CHECK(ran.status == status);
  CHECK_THAT(ran.err, Catch::StartsWith("mrjoin: ") && Contains(cause));
}

TEST_CASE("the help opens with examples, and fits two screens", "[command]") {
  const std::string help = Shell()("mrjoin --help").out;
  CHECK(help.starts_with("Examples:"));
  CHECK(test::lines_of(help).size() <= 60);
}

TEST_CASE("it ends quietly when its reader has seen enough", "[command]") {
  const Shell shell;
  shell.folder.write("big.csv", test::numbered_rows(2000, 1));
  const test::Ran ran = shell("mrjoin --on k big.csv big.csv | head -n 1; echo ${PIPESTATUS[0]}");
  CHECK(ran.out == "k,v,v_right\n141\n");
  CHECK(ran.err.empty());
}

TEST_CASE("interrupted or killed while it spills, it leaves only the earlier output", "[command]") {
  const Shell shell;
  const auto [signal, status] = GENERATE(
      table<std::string, std::string>({{"INT", "130\n"}, {"TERM", "143\n"}, {"KILL", "137\n"}}));
  shell.folder.write("big.csv", test::numbered_rows(5000, 5000, 200));
  shell.folder.write("out", "earlier");
  // Once the pipe has taken all of the file, the other side is on disk.
  const test::Ran ran = shell(
      "set -m; mkfifo pipe; mrjoin --on k --memory 1M --temp-dir . -o out pipe big.csv & exec "
      "3>pipe; cat big.csv >&3; kill -" +
      signal + " $!; wait $!; echo $?");
  CHECK(ran.out == status);
  CHECK(shell.folder.read("out") == "earlier");
  CHECK(shell.folder.names() == Strings{"big.csv", "left.csv", "out", "pipe", "right.csv"});
}

TEST_CASE("on a terminal it draws a progress bar", "[command]") {
  const Shell shell;
  if (shell("command -v script").status != 0) {
    WARN("script is not installed");
    return;
  }
  shell.folder.write("slow",
                     "(echo k; seq 99999; sleep 1; seq 99999) | mrjoin --on k --split-size 9000 -o "
                     "out - right.csv");
  CHECK_THAT(shell("script -qec 'bash slow' /dev/null").out, Contains("\rstep 2 "));
}

}  // namespace command_test
