// The command's further outputs.

#include <catch2/catch.hpp>
#include <string>

#include "support/files.hpp"
#include "support/shell.hpp"

namespace outputs_test {

using Catch::Contains;
using test::Strings;

TEST_CASE("unmatched rows have their own columns, whatever the output has", "[outputs]") {
  const std::string options = GENERATE(
      "", "--how left-semi", "--how left-anti", "--how full --order key", "--select r --order left",
      "--strategy reduce-side", "--strategy semi-join", "--diagnose", "--validate 1:1 --fill ?");
  const test::Shell shell;
  shell.folder.write("left.csv", "l,k\na,1\n\"b,\tc\",2\n");
  const test::Ran plain = shell("mrjoin -q --on k left.csv right.csv " + options);
  const test::Ran ran = shell(
      "mrjoin --on k left.csv right.csv --left-unmatched l.tsv "
      "--right-unmatched r.csv " +
      options);
  CAPTURE(options, ran.err);
  CHECK(plain.status == 0);
  CHECK(ran.out == plain.out);
  CHECK_THAT(ran.err, Contains("also written: 1 row to l.tsv"));
  CHECK(shell.folder.read("l.tsv") == "l\tk\n\"b,\tc\"\t2\n");
  CHECK(shell.folder.read("r.csv") == "k,r\n3,y\n");
}

TEST_CASE("unmatched rows belong to one join of a chain", "[outputs]") {
  const std::string options = GENERATE("", "--order left", "--strategy reduce-side --order key");
  const test::Shell shell;
  shell.folder.write("third.csv", "r,t\nx,p\nz,q\n");
  const test::Ran ran =
      shell("mrjoin -q " + options +
            " --on k --how full left.csv right.csv --right-unmatched a.csv --then third.csv "
            "--on r --how inner --left-unmatched b.csv --right-unmatched c.csv");
  CAPTURE(options, ran.err);
  CHECK(ran.out == "k,l,r,t\n1,a,x,p\n");
  CHECK(shell.folder.read("a.csv") == "k,r\n3,y\n");
  CHECK(test::sorted(test::lines_of(shell.folder.read("b.csv"))) ==
        Strings{"2,b,", "3,,y", "k,l,r"});
  CHECK(shell.folder.read("c.csv") == "r,t\nz,q\n");
}

TEST_CASE("--rejects skips the bad rows of all inputs, and keeps them", "[outputs]") {
  const test::Shell shell;
  shell.folder.write("left.csv", "k,l\n1,a\nx,b\n");
  shell.folder.write("right.csv", "k,r\n1,x\n3\n");
  const std::string join = "mrjoin -q --on k --numeric left.csv right.csv --rejects bad.csv";
  CHECK(shell(join + " --left-bad-rows error").status == 1);
  CHECK(shell.folder.names() == Strings{"left.csv", "right.csv"});
  CHECK(shell(join).out == "k,l,r\n1,a,x\n");
  const Strings lines = test::sorted(test::lines_of(shell.folder.read("bad.csv")));
  REQUIRE(lines.size() == 3);
  CHECK_THAT(lines[1], Contains(R"(left.csv,3,"x,b",)") && Contains("number"));
  CHECK(lines[2] == R"(right.csv,3,3,"the row has 1 field, but the header has 2")");
}

TEST_CASE("--partition-by moves columns into the names of folders", "[outputs]") {
  const test::Shell shell;
  const std::string join = "mrjoin -q --on k --how full left.csv right.csv --indicator i ";
  CHECK(shell(join + "--partition-by i,r,k --order key --output-dir d").status == 0);
  CHECK(shell("cd d; grep -r . | sort").out ==
        "i=both/r=x/k=1/part-r-00000:a\n"
        "i=both/r=x/k=1/part-r-00000:l\n"
        "i=left_only/r=__HIVE_DEFAULT_PARTITION__/k=2/part-r-00000:b\n"
        "i=left_only/r=__HIVE_DEFAULT_PARTITION__/k=2/part-r-00000:l\n"
        "i=right_only/r=y/k=3/part-r-00000:\"\"\n"
        "i=right_only/r=y/k=3/part-r-00000:l\n");
  CHECK(shell(join + "--partition-by k").status == 2);
  CHECK_THAT(shell(join + "--partition-by z --output-dir e").err,
             Contains("--partition-by: no column"));
  CHECK(shell.folder.names() == Strings{"d", "left.csv", "right.csv"});
#ifdef MRJOIN_WITH_ZLIB
  CHECK(shell(join + "--partition-by k --compress gzip --output-dir z; zcat z/k=1/part-*.gz").out ==
        "l,r,i\na,x,both\n");
#endif
}

TEST_CASE("the nightly job accounts for every order", "[outputs]") {
  const test::Folder folder;
  REQUIRE(
      folder
          .shell(MRJOIN_BINARY_DIR "/examples/nightly " MRJOIN_SOURCE_DIR "/examples/data/nightly/")
          .status == 0);
  CHECK(folder.read("sales.csv") ==
        "id,customer,segment,category,region,euros\n"
        "1,10,retail,tools,north,20.00\n2,11,trade,toys,north,9.21\n5,10,retail,toys,north,5.50\n"
        "6,11,trade,tools,south,117.04\n");
  CHECK(folder.read("unmatched.csv") ==
        "id,customer,product,store,currency,amount\n3,99,7,2,EUR,1.00\n");
  CHECK_THAT(folder.read("rejects.csv"), Contains(R"(orders.csv,5,"4,10,7,2,EUR,n/a","column)"));
  CHECK(folder.read("totals.csv") ==
        "region,sum_euros,count_distinct_customer,median_euros\nnorth,34.71,2,9.21\nsouth,117.04,1,"
        "117.04\n");
  CHECK_THAT(test::read_file(MRJOIN_SOURCE_DIR "/docs/recipes.md"),
             Contains(folder.read("totals.csv")));
}

TEST_CASE("the example of structs writes the paid sales", "[outputs]") {
  const test::Folder folder;
  CHECK(folder
            .shell(MRJOIN_BINARY_DIR "/examples/paid_sales " MRJOIN_SOURCE_DIR
                                     "/examples/data/payments.csv " MRJOIN_SOURCE_DIR
                                     "/examples/data/nightly/customers.csv out.csv; cat out.csv")
            .out == "id,segment,amount\n1,retail,2.50\n3,trade,40.00\n");
}

}  // namespace outputs_test
