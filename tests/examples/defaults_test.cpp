// With no options, the command gives the right rows for files as people really have them.

#include <catch2/catch.hpp>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/shell.hpp"

namespace defaults_test {

using Catch::Contains;

// The files are called "a" and "b".
struct Case {
  std::string options;
  std::string a;
  std::string b;
  std::string expected;  // the output, or a part of the error
};

test::Ran run(const Case& each) {
  const test::Shell shell;
  shell.folder.write("a", each.a);
  shell.folder.write("b", each.b);
  return shell("mrjoin -q --order left a b " + each.options);
}

void check_outputs(const std::vector<Case>& cases) {
  for (const Case& each : cases) {
    const test::Ran ran = run(each);
    CAPTURE(each.options, each.a, each.b, ran.err);
    CHECK(ran.status == 0);
    CHECK(ran.out == each.expected);
  }
}

void check_errors(int status, const std::vector<Case>& cases) {
  for (const Case& each : cases) {
    const test::Ran ran = run(each);
    CAPTURE(each.options, each.a, each.b);
    CHECK(ran.status == status);
    CHECK_THAT(ran.err, Contains(each.expected));
  }
}

const std::string one = "k,r\n1,x\n";

TEST_CASE("lines that are no rows are skipped, and ordinary ones are not", "[defaults]") {
  const std::string both = "k,l,r\n1,a,x\n2,b,\n";
  check_outputs({
      {"--on k --how left", "k,l\n1,a\nk,l\n2,b\n", one, both},
      {"--on k --how left", "k,l\n1,a\n\xef\xbb\xbfk,l\n2,b\n", one, both},
      {"--on k --how left", "k,l\n1,a\n\"k\",\"l\"\r\n2,b\n", one, both},
      {"--on k --how left", "k,l\n---,---\n1,a\n2,b\n", one, both},
      {"--on k --how left", "Sales,\n,\nk,l\n1,a\n2,b\n", one, both},
      {"--on k --how left", "Sales report\n\nMade on Monday\nk,l\n1,a\n2,b\n", one, both},
      {"--on k --how left", "k,l\n-,-\n1,a\n", one, "k,l,r\n-,-,\n1,a,x\n"},
      {"--on k --how left", "k\n1\nk\n", one, "k,r\n1,x\nk,\n"},
      {"--on 1", "k,2023,2024\n1,a,b\n", one, "k,2023,2024,r\n1,a,b,x\n"},
      {"--on k", "k\tl\n1\t\"two\nlines\"\n", one, "k\tl\tr\n1\t\"two\nlines\"\tx\n"},
  });
  const test::Shell shell;
  const test::Ran ran =
      shell("mrjoin --on k --report /dev/stderr <(cat left.csv left.csv left.csv) right.csv");
  CHECK_THAT(ran.err, Contains("\"header_rows\": 2"));
}

TEST_CASE("nulls match nothing, and an empty string stays one", "[defaults]") {
  check_outputs({
      {"--on k", "k\n\\N\n\"\"\n1\n", "k\n\\N\n\"\"\n1\n", "k\n1\n"},
      {"--on k --coalesce", "k,r\n1,\"\"\n1,\n1,\\N\n", one, "k,r\n1,\"\"\n1,x\n1,x\n"},
      {"--between k,low,high --select n", "k\n1\n", "low,high,n\n,,none\n,5,open\n", "n\nopen\n"},
      {"--on k --ignore-case --null NULL", "k\nnull\n1\n", "k\nNull\n1\n", "k\n1\n"},
      {"--on k,l", "k,l\nNULL,a\n1,a\n", "k,l\nNULL,b\n1,a\n", "k,l\n1,a\n"},
  });
}

// In each case the left value lies between the right two, which the order of their bytes hides.
TEST_CASE("as-of joins read ordinary spellings", "[defaults]") {
  const auto as_of = [](const std::string& left, const std::string& before,
                        const std::string& after, const std::string& options = "") {
    return Case{"--asof t --select r " + options, "t,l\n" + left + ",l\n",
                "t,r\n" + after + ",after\n" + before + ",before\n", "r\nbefore\n"};
  };
  check_outputs({
      as_of("2031/02/01", "2031.01.31", "2031-02-02"),
      as_of("10 Feb 2031", "\"March 5, 2030\"", "1 Mar 2031"),
      as_of("2031-01-01 10:00", "2031-01-01 9:30", "2031-01-01 1:00 PM"),
      as_of("2031-01-01 10:00 GMT", "2031-01-01T10:30+01:00", "2031-01-01T10:01Z"),
      as_of("2031-01-01T24:00:00", "2031-01-02", "2031-01-02T00:00:01"),
      as_of("10:00", "9:59:59.9999", "10:00:01", "--within 100us"),
      as_of("10.0.0.10", "10.0.0.9", "10.0.0.100"),
      as_of("::10", "::f", "::100"),
      as_of("5", "-Infinity", "+INF"),
      as_of("1e2046", "9", "1e2047"),
      as_of("01/02/2031", "31/01/2031", "01/03/2031", "--time-format %d/%m/%Y"),
      as_of("\"10,5\"", "\"9,75\"", "11", "--decimal-comma"),
  });
}

TEST_CASE("a folder whose first part has no rows still has a kind of value", "[defaults]") {
  const test::Shell shell;
  for (const std::string name : {"a/0", "b/0"}) shell.folder.write(name, "t,v\n");
  shell.folder.write("a/1", "t,v\n2024-01-01,a\n");
  shell.folder.write("b/1", "t,v\n7,b\n");
  const test::Ran ran = shell("mrjoin --asof t a b");
  CHECK(ran.status == 1);
  CHECK_THAT(ran.err, Contains("b/1:2"));
}

TEST_CASE("what cannot be read as it stands is refused, with the cause", "[defaults]") {
  check_errors(1, {
                      {"--on k", "{\"k\": 1}\n{\"k\": 2}\n", one, "JSON Lines"},
                      {"--on k --header", "Report\nk,l\n1,a\n", one, "no header line names"},
                      {"--on k", "[{\"k\": 1}]\n", one, "JSON"},
                      {"--on k", "\xd0\xcf\x11\xe0 and so on", one, "Excel workbook"},
                      {"--on k", "1,a,\nk,l,m\n2,b,c\n", one, "a:1: this line looks like a row"},
                  });
  check_errors(2, {
                      {"--on k --on r", one, one, "--on is given twice"},
                      {"--on k --select k --select r", one, one, "--select is given twice"},
                      {"--on k -o x.xlsx", one, one, "--output-format"},
                      {"--on k --ignore", one, one, "is not an option"},
                  });
}

TEST_CASE("the output's name says its delimiter", "[defaults]") {
  const std::string semicolons = "k;l\n1;a\n";
  check_outputs({
      {"--on k -o x.tsv && cat x.tsv", one, one, "k\tr\tr_right\n1\tx\tx\n"},
      {"--on k -o x.csv && cat x.csv", "k\tl\n1\ta\n", one, "k,l,r\n1,a,x\n"},
      {"--on k -o x.csv && cat x.csv", semicolons, one, "k;l;r\n1;a;x\n"},
  });
}

#ifdef MRJOIN_WITH_UTF8PROC
TEST_CASE("keys are normalised before their case is folded", "[defaults]") {
  check_outputs({{"--on k --unicode --ignore-case --select r", "k\n\u1fb4\n",
                  "k,r\n\u03b1\u0345\u0301,x\n", "r\nx\n"}});
}
#endif

}  // namespace defaults_test
