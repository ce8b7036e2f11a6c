// What only the command does. TableJoin's tests cover the rows.

#include <catch2/catch.hpp>
#include <string>

#include "support/files.hpp"
#include "support/shell.hpp"

namespace command_test {

using Catch::Contains;
using test::Shell;
using test::Strings;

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
      {"mrjoin --on k --output-dir many --many-parts --threads 2 --split-size 4 left.csv "
       "right.csv; ls many",
       "_SUCCESS\npart-m-00000\npart-m-00001\n"},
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
      {"--on k left.csv right.csv left.csv", 2, "--then"},
      {"--left-on k --right-on k left.csv right.csv --then right.csv", 2, "--on"},
      {"--on k --how outer left.csv right.csv", 2, "left-semi"},
      {"--on k --memory lots left.csv right.csv", 2, "64M"},
      {"--on k --nonsense left.csv right.csv", 2, "--nonsense"},
      {"--on k --num left.csv right.csv", 2, "--num"},
      {"--on l --on k left.csv right.csv", 2, "--on is given twice"},
      {"--on k --select k --select l left.csv right.csv", 2, "--select is given twice"},
      {"--on k -o a.xlsx left.csv right.csv", 2, "a.xlsx would hold delimited text"},
      {"--on k -o a.bz2 left.csv right.csv", 2, "a.bz2"},
      {"--on k --time-format %Y%m%d left.csv right.csv", 1, "--time-format"},
      {"--on k --decimal-comma left.csv right.csv", 2, "--decimal-comma"},
      {"--on k --many-parts left.csv right.csv", 2, "--output-dir"},
      {"--on k --many-parts --output-dir out --order left left.csv right.csv", 2, "--order"},
      {"--on k --runner flink left.csv right.csv", 2, "spark"},
      {"--on k --runner hadoop left.csv right.csv", 2, "--output-dir"},
      {"--on k,l --right-on k left.csv right.csv", 2, "same number"},
      {"--on j left.csv right.csv", 1, "\"k\", \"l\""},
      {"--on k left.csv none.csv", 1, "none.csv"},
      {"--on k --max-rows 0 left.csv right.csv", 1, "--max-rows"},
      {"--on k left.csv right.csv >>left.csv", 1, "it is the input"},
      {"--on k -o /dev/fd/3 left.csv right.csv 3>>left.csv", 1, "it is the input"},
      {"--on k -o /dev/fd/3 left.csv right.csv 3<left.csv", 1, "Bad file descriptor"},
      {"--on k -o /dev/fd/9 left.csv right.csv 9>&-", 1, "Bad file descriptor"},
      {"--on k -o out --report /dev/fd/3 left.csv right.csv 3>&-", 1, "Bad file descriptor"},
      {"--help >/dev/full", 1, "No space left"},
      {"--version >/dev/full", 1, "No space left"},
      {"--on k --explain left.csv right.csv >/dev/full", 1, "No space left"},
      {"--on k --runner spark --dry-run --output-dir out left.csv right.csv >/dev/full", 1,
       "No space left"},
  }));
  CAPTURE(arguments);
  const test::Ran ran = shell("mrjoin " + arguments);
  CHECK(ran.status == status);
  CHECK_THAT(ran.err, Catch::StartsWith("mrjoin: ") && Contains(cause));
}

TEST_CASE("a join on more than equality says what is wrong", "[command]") {
  const Shell shell;
  shell.folder.write("times.csv", "k,t\n1,\n1,2024-03-01T08:00:00.5+01:00\n");
  shell.folder.write("spans.csv", "lo,hi\n2,1\n");
  const auto [arguments, status, said] = GENERATE(table<std::string, int, std::string>({
      {"--asof k --direction nearest --strategy merge left.csv right.csv", 2, "is not backward"},
      {"--on k --make-lookup x left.csv right.csv", 2, "takes one input"},
      {"--on k --make-lookup x --select k left.csv", 2, "--select is for a join"},
      {"--on k --make-lookup left.csv left.csv", 1, "it is the input"},
      {"--asof k --within -1 left.csv right.csv", 2, "--within takes a number from 0"},
      {"--asof k --within 1s left.csv right.csv", 2, "no unit where the column has numbers"},
      {"--asof t --within 1 times.csv times.csv", 2, "a unit where the column has times"},
      {"--on k --within 1 left.csv right.csv", 2, "with --asof"},
      {"--on k --half-open left.csv right.csv", 2, "goes with --between"},
      {"--between k,lo left.csv spans.csv", 2, "POINT,LOW,HIGH"},
      {"--on k --how cross left.csv right.csv", 2, "takes no columns"},
      {"--left-asof t --right-asof k - right.csv <times.csv", 1,
       R"(right.csv:2: "1" in column "k" is not a date or a time)"},
      {"--asof k left.csv <(printf 'k\\nNaN')", 1, R"(:2: "NaN" in column "k" is not a number)"},
      {"--between k,lo,hi left.csv spans.csv", 0, "wrong way round in 1 row"},
      {"--on k --asof t times.csv <(echo k,t)", 0, R"(include "1,2024-03-01T07:00:00.500Z")"},
      {"--on k --bad-rows skip --diagnose left.csv right.csv", 0, "more rows would match"},
  }));
  CAPTURE(arguments);
  const test::Ran ran = shell("mrjoin " + arguments);
  CHECK(ran.status == status);
  CHECK_THAT(ran.err, Contains(said));
}

TEST_CASE("a descriptor's file is added to, by any name of the descriptor", "[command]") {
  const Shell shell;
  const std::string name =
      GENERATE("/dev/fd/3", "/proc/self/fd/3", "/proc/thread-self/fd/3", "/proc/$$/fd/3",
               "/dev/stdout", "/dev/stderr", "link", "folder/3");
  CAPTURE(name);
  const std::string start =
      "ln -sfn /dev/fd folder; ln -sf folder/3 link; echo before >log; exec 3>>log; mrjoin -q --on "
      "k "
      "left.csv right.csv ";
  const std::string end = name + (name == "/dev/stdout" ? " >&3" : " 2>&3") + "; echo after >&3";
  shell(start + "-o " + end);
  CHECK(shell.folder.read("log") == "before\nk,l,r\n1,a,x\nafter\n");
  shell(start + "-o /dev/null --report " + end);
  CHECK_THAT(shell.folder.read("log"),
             Catch::StartsWith("before\n{") && Catch::EndsWith("}\nafter\n"));
}

TEST_CASE("a named pipe that is also an input is refused", "[command]") {
  const std::string arguments =
      GENERATE("-o pipe pipe right.csv", "-o pipe left.csv pipe", "--report pipe left.csv pipe",
               "-o pipe - right.csv <>pipe", "pipe right.csv 1<>pipe");
  CAPTURE(arguments);
  const test::Ran ran = Shell()("mkfifo pipe; timeout 60 mrjoin --on k " + arguments);
  CHECK(ran.status == 1);
  CHECK_THAT(ran.err, Contains("it is the input"));
}

TEST_CASE("a named pipe's reader is not kept waiting", "[command]") {
  const Shell shell;
  const auto [arguments, reader, expected] = GENERATE(table<std::string, std::string, std::string>({
      {"none.csv right.csv", "sleep 0.2; cat out", ""},
      {"in right.csv", "exec 3<out; cat left.csv >in; cat <&3", "k,l,r\n1,a,x\n"},
      {"--report in left.csv right.csv", "exec 4<in 3<out; cat <&3", "k,l,r\n1,a,x\n"},
  }));
  CAPTURE(arguments);
  const test::Ran ran = shell("mkfifo in out; timeout 60 mrjoin --on k -o out " + arguments +
                              " & timeout 60 bash -c '" + reader + "'");
  CHECK(ran.status == 0);
  CHECK(ran.out == expected);
}

// A user of no group but its own, which runs a copy because the build may be out of its reach.
const std::string as_other_user =
    "cp $(command -v mrjoin) .; chmod a+rx . *; setpriv --reuid 4242 --regid 4242 --clear-groups "
    "./";

bool can_act_as_others(const Shell& shell) {
  const bool can = shell(as_other_user + "mrjoin --version").status == 0;
  if (!can) WARN("only root can act as other users");
  return can;
}

TEST_CASE("a replaced file keeps its owner and group, or else gains no readers", "[command]") {
  const Shell shell;
  if (!can_act_as_others(shell)) return;
  const auto [user, mode, expected] = GENERATE(table<std::string, std::string, std::string>({
      {"", "640", "4242:4343 640\n"},
      {as_other_user, "640", "4242:4242 600\n"},
      {as_other_user, "604", "4242:4242 600\n"},
      {as_other_user, "664", "4242:4242 644\n"},
  }));
  CHECK(shell("mkdir -m 777 to; install -o 4242 -g 4343 -m " + mode + " left.csv to/out; " + user +
              "mrjoin --on k -o to/out left.csv right.csv && stat -c '%u:%g %a' to/out")
            .out == expected);
}

// These name an input that is missing, which shows that the refusal comes first.
TEST_CASE("a file that its folder protects is refused before any work", "[command]") {
  const Shell shell;
  if (!can_act_as_others(shell)) return;
  const auto [mode, cause] = GENERATE(table<std::string, std::string>(
      {{"1777", "its folder is sticky"}, {"755", "its folder cannot be written"}}));
  CHECK_THAT(shell("mkdir -m " + mode + " to; install -o 4343 -m 666 left.csv to/out; " +
                   as_other_user + "mrjoin --on k -o to/out left.csv none.csv")
                 .err,
             Contains(cause));
  CHECK(shell("chown 4242 to; mrjoin --on k -o to/out left.csv right.csv").status == 0);
}

TEST_CASE("a mounted file is refused before any work", "[command]") {
  const Shell shell;
  const std::string mounted = "touch real out; unshare -rm sh -c 'mount --bind real out && ";
  if (shell(mounted + "true'").status != 0) {
    WARN("this user cannot mount a file");
    return;
  }
  CHECK_THAT(shell(mounted + "mrjoin --on k -o out left.csv none.csv'").err,
             Contains("it is a mount point"));
}

TEST_CASE("where no thread can start it says so, and works with one", "[command]") {
  const Shell shell;
  shell.folder.write("big.csv", test::numbered_rows(5000, 5000));
  // A new thread's stack is as large as the first one's may grow.
  const std::string command =
      "ulimit -s 4000000 -v 2000000 || exit 99; mrjoin --on k --split-size 1000 big.csv right.csv "
      "--threads ";
  const test::Ran ran = shell(command + "2");
  if (ran.status == 99) {
    WARN("the stack's limit cannot be raised");
    return;
  }
  CHECK(ran.status == 1);
  CHECK_THAT(ran.err, Contains("cannot start thread 2 of 2") && Contains("--threads"));
  CHECK(shell(command + "1").out == "k,v,r\n1,1,x\n3,3,y\n");
}

TEST_CASE("a stream of long rows is not kept in memory", "[command]") {
  const std::string threads = GENERATE("1", "4");
  const Shell shell;
  shell.folder.write("row", "1," + std::string(3'000'000, 'x') + '\n');
  const test::Ran ran = shell(
      "ulimit -s 1024 -d 100000 || exit 99; { echo k,l; for _ in $(seq 80); do cat row; done; } | "
      "mrjoin --on k --select r --memory 16M - right.csv --threads " +
      threads);
  CAPTURE(threads, ran.err);
  CHECK(test::lines_of(ran.out).size() == 81);
}

TEST_CASE("compressed parts count in full in the size of a sampled folder", "[command]") {
  const test::Ran ran = Shell()(
      "mkdir big; { echo k; seq 50000; } > big/a.csv; { echo k; seq 2000000; } | gzip -1 > "
      "big/b.csv.gz; { echo k; seq 800000; } > small.csv; "
      "mrjoin --on k --threads 2 --split-size 5000 --passes big small.csv -o out.csv");
  // Two passes sample the sides, and the third stores the smaller one.
  CHECK_THAT(ran.err, Contains("pass 3: small.csv"));
}

TEST_CASE("the help opens with examples", "[command]") {
  CHECK(Shell()("mrjoin --help").out.starts_with("Examples:"));
}

TEST_CASE("the manual, its page and the completions have every option of the help", "[command]") {
  const Shell shell;
  const Strings options = test::lines_of(shell("mrjoin --help | grep -E '^ +(-., )?--' | grep -oE "
                                               "'^ +(-., )?--[a-z-]+' | sed 's/.*--//'")
                                             .out);
  REQUIRE(options.size() > 50);
  const std::string script =
      GENERATE(R"(mrjoin --generate man | sed 's/\\-/-/g')", "mrjoin --generate zsh",
               "source <(mrjoin --generate bash); COMP_WORDS=(mrjoin --); COMP_CWORD=1; "
               "$(complete -p mrjoin | grep -o ' _[a-z_]*') mrjoin -- mrjoin; echo ${COMPREPLY[*]}",
               "cat " MRJOIN_SOURCE_DIR "/docs/{command,inputs,clusters}.md");
  CAPTURE(script);
  const std::string text = shell(script).out;
  for (const std::string& option : options) {
    CAPTURE(option);
    CHECK((text.find("--" + option) != std::string::npos));
  }
}

TEST_CASE("groff and zsh accept what it generates", "[command]") {
  const Shell shell;
  if (shell("command -v groff && command -v zsh").status != 0) {
    WARN("groff or zsh is not installed");
    return;
  }
  const test::Ran ran =
      shell("mrjoin --generate man | groff -man -ww -Tascii && mrjoin --generate zsh | zsh -n");
  CHECK(ran.status == 0);
  CHECK(ran.err.empty());
  CHECK_THAT(ran.out, Contains("left-semi"));
}

TEST_CASE("options after --then are that join's, and some carry over", "[command]") {
  const Shell shell;
  shell.folder.write("third.csv", "k,l,t\n2,A,p\n01,b,q\n");
  const auto [arguments, expected] = GENERATE(table<std::string, std::string>({
      {"--how left --then third.csv", "k,l,r,l_right,t\n1,a,x,,\n2,b,,A,p\n"},
      {"--how left --then third.csv --how inner --prefix t_", "k,l,r,t_l,t_t\n2,b,,A,p\n"},
      {"--numeric --then third.csv --drop l_right", "k,l,r,t\n1,a,x,q\n"},
      {"--numeric-on k --then third.csv --select k", "k\n"},
      {"--then third.csv --on l --ignore-case --coalesce", "k,l,r,t\n1,a,x,p\n"},
      {"--how left --fill - --then third.csv --left-on r --right-on t --select k,r,t_l --prefix t_",
       "k,r,t_l\n1,x,-\n2,-,-\n"},
  }));
  CAPTURE(arguments);
  CHECK(shell("mrjoin --on k --order left left.csv right.csv " + arguments).out == expected);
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
