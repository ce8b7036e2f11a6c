// Follows the advice of each message that names an option.

#include <catch2/catch.hpp>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/shell.hpp"

namespace advice_test {

using namespace std::string_literals;
using Catch::Contains;

// The file "odd" is joined with right.csv, which has the keys 1 and 3, unless `arguments` says
// more.
struct Trouble {
  std::string odd;
  std::string advice;     // what the message says
  std::string completed;  // what a user adds to it
  std::string cured = "k,l,r\n1,a,x\n";
  std::string arguments = "--on k odd right.csv";
};

void follow(const std::vector<Trouble>& troubles) {
  const test::Shell shell;
  for (const Trouble& trouble : troubles) {
    shell.folder.write("odd", trouble.odd);
    const std::string command = "mrjoin -q " + trouble.arguments;
    const test::Ran before = shell(command);
    const test::Ran after = shell(command + " " + trouble.advice + " " + trouble.completed);
    CAPTURE(trouble.odd.substr(0, 80), trouble.arguments, after.err);
    CHECK_THAT(before.err, Contains(trouble.advice));
    CHECK(after.status == 0);
    CHECK(after.out == trouble.cured);
    CHECK_THAT(after.err, !Contains(trouble.advice));
  }
}

TEST_CASE("advice on reading a file works", "[advice]") {
  std::string unfilled = "k,l,\n";
  for (int row = 0; row < 120; ++row) unfilled += "2,b,\n";
  follow({
      {"k,l\n1,a\n\"2,b\n", "--left-no-quotes", ""},
      {"k,r\n1,x\n\"2,b\n", "--right-no-quotes", "", "k,l,r\n1,a,x\n", "--on k left.csv odd"},
      {"k,l\n1,a\n2,\"a\\\"b\"\n", "--left-escape", R"('\')"},
      {"k\tl\n2\t\"b\n1\ta\n4\t5\"\n", "--left-no-quotes", "", "k\tl\tr\n1\ta\tx\n"},

      {"k,l\n1,a,\n", "--left-trailing-delimiter", ""},
      {"k,l\nx,1,a\n", "--left-columns", "row,k,l --drop row"},
      {unfilled + "1,a,z\n", "--left-columns", "k,l,m --drop m"},
      {"1,a\n", "--left-no-header", "", "k,l,r\n1,a,x\n",
       "--on k --left-columns k,l odd right.csv"},
      {"Report,\nk,l\n1,a\n", "--left-skip-lines", "1", "k,l,r\n1,a,x\n",
       "--on k --left-columns k,l odd right.csv"},
      {"k,l\n2\n1,a\n", "--bad-rows", "skip"},
      {"k,l\n1,a\n\n(1 row)\ndone\n", "--left-skip-footer 2", ""},
      {"k:l\n1:a\n", "--left-delimiter", ":", "k:l:r\n1:a:x\n"},
      {"k,l;m\n1,a\n", "--left-delimiter", ",", "k,l;m,r\n1,a,x\n", "--on 1 odd right.csv"},
      {"k\0,\0l\0\n\0\x31\0,\0a\0"s, "--left-encoding UTF-16LE", ""},
      {"from,to\nk,l\n1,a\n", "--left-skip-lines 1", ""},
      {"# made today\nk,l\n1,a\n", "--left-comment \"#\"", "", "k,l,r\n1,a,x\n",
       "--on 1 odd right.csv"},
      {"1,a\n", "--left-no-header", "", "column1,column2,r\n1,a,x\n", "--on 1 odd right.csv"},
      {"k,l\n1,a\n", "--escape", R"('\')", "k,l,r\n1,a,x\n",
       "--on k --escape-unquoted odd right.csv"},
      {"k\n1\n", "--union-columns", "--order left", "k,l,r\n1,a,x\n1,,x\n",
       "--on k '[lo]*' right.csv"},
  });
}

TEST_CASE("advice on keys works", "[advice]") {
  const std::string with_other = "--on k odd <(printf 'k,r\\né,x')";
  follow({
      {"k,l\n 1,a\n", "--trim", "", "k,l,r\n 1,a,x\n"},
      {"k,l\n01,a\n", "--numeric", "", "k,l,r\n01,a,x\n"},
      {"k,l\nX,a\n", "--ignore-case", "--select l", "l\na\n",
       "--left-on k --right-on r odd right.csv"},
      {"k,l\n\xe9,a\n", "--left-encoding CP1252", "", "k,l,r\né,a,x\n", with_other},
      {"k\nNULL\n1\n", "--null NULL", "", "k\n1\n", "--on k odd odd"},
      {"k\nNULL\n", "--null ''", "", "k\nNULL\n", "--on k odd odd"},
      {"k,l\nnone,b\n1,a\n", "--null", "none", "k,l,r\n1,a,x\n", "--on k --numeric odd right.csv"},
      {"k\n?\n2\n", "--null", "'?' --select r", "r\nx\n", "--asof k odd right.csv"},
#ifdef MRJOIN_WITH_UTF8PROC
      {"k,l\ne\xcc\x81,a\n", "--unicode", "", "k,l,r\ne\xcc\x81,a,x\n", with_other},
      {"k,l\n\xc9,a\n", "--left-encoding", "CP1252", "k,l,r\nÉ,a,x\n",
       "--unicode --ignore-case " + with_other},
#endif
  });
}

TEST_CASE("advice on an ambiguous file works both ways", "[advice]") {
  const std::string spanning = "k\tl\n1\t\"a\n2\tb\"\n";
  follow({
      {spanning, "--left-quotes", "", "k\tl\tr\n1\t\"a\n2\tb\"\tx\n"},
      {spanning, "--left-no-quotes", "", "k\tl\tr\n1\t\"\"\"a\"\tx\n"},
      {"k,10\n1,a\n", "--left-header", "", "k,10,r\n1,a,x\n", "--on 1 odd right.csv"},
      {"# k,l\n1,a\n", "--left-header", "", "# k,l,r\n1,a,x\n", "--on 1 odd right.csv"},
      {"Sales,,\nk,l,m\n1,a,b\n", "--left-skip-lines", "1 --drop m", "k,l,r\n1,a,x\n",
       "--on 1 odd right.csv"},
      {"k,1\n1,a\n", "--left-columns", "k,l", "k,l,r\n1,a,x\n", "--on 1 --header odd right.csv"},
      {"1 a\n2 b\n", "--left-delimiter", "' '", "column1 column2 r\n1 a x\n",
       "--on 1 --left-no-header odd right.csv"},
      {"{\"k\": 1}\n", "--left-delimiter", "tab --left-header", "\"{\"\"k\"\": 1}\"\tr\n",
       "--on 1 odd right.csv"},
  });
}

TEST_CASE("advice on times and numbers works", "[advice]") {
  const std::string with_date = "--asof t --select r odd <(printf 't,r\\n2031-01-03,x')";
  const std::string nearest =
      "--asof t --direction nearest --select r odd <(printf 't,r\\n20310131,x\\n20310205,y')";
  follow({
      {"t,l\n05/01/2031,a\n", "--left-time-format", "%d/%m/%Y", "r\nx\n", with_date},
      {"t,l\n2031-01-05T00:00Z,a\n", "--assume-utc", "", "r\nx\n", with_date},
      {"t,l\n20310201,a\n", "--time-format", "%Y%m%d", "r\nx\n", nearest},
      {"t,l\n20310201,a\n", "--numeric-on", "t", "r\ny\n", nearest},
      {"k;l\n1,5;a\n", "--left-decimal-comma", "", "r\nx\n", "--asof k --select r odd right.csv"},
      {"k;l\n1,0;a\n", "--left-decimal-comma", "", "r\nx\n",
       "--on k --numeric --select r odd right.csv"},
  });
}

TEST_CASE("advice on the output and the budget works", "[advice]") {
  const std::string large = "k,l\n1,a\n2," + std::string(12 << 20, 'b') + "\n";
  const std::string many = test::numbered_rows(9000, 9000, 200);
  const std::string both = "--on k --how left-anti --memory 1M odd odd ";
  follow({
      {"k;l\n1;a,b\n", "--output-delimiter", "tab", "k\tl\tr\n1\ta,b\tx\n",
       "--on k --output-no-quotes <(tr ';' , <<<'k;l\n1;\"a,b\"') right.csv"},
      {"k,l\n1,a\n", "--output-format", "text && cat a.xlsx", "k,l,r\n1,a,x\n",
       "--on k -o a.xlsx odd right.csv"},
      {large, "--memory", "2G 2>&-", "k,l,r\n1,a,x\n", "--on k --memory 1M odd right.csv"},
      {many, "--strategy reduce-side", "2>&-", "k,v\n",
       both + "--how left-anti --strategy map-side"},
      {many, "--temp-dir", ". 2>&-", "k,v\n", both + "--temp-dir none"},
  });
}

}  // namespace advice_test
