// One table, as various programs save it and as it may reach the command.

#include <catch2/catch.hpp>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/shell.hpp"

namespace exports_test {

using namespace std::string_literals;

struct Saved {
  std::string text;
  // "@" stands for "--left-" or "--right-".
  std::string options{};
  std::string rows = "1,a,é\n2,b,\n";
  std::string header = "k,n,v\n";
};

std::vector<Saved> ways_to_save() {
  return {
      {"k,n,v\n1,a,é\n2,b,\n"},
      {"\xef\xbb\xbfk;n;v\r\n1;a;é\r\n2;b;\r\n;;\r\n"},
      {"sep=|\rk|n|v\r1|a|é\r\r2|b|"},
      {"k,n,v\r\n1,a,é\r\n2,b,\r\n\x1a"},
      {"\xff\xfek\0\t\0n\0\t\0v\0\n\0\x31\0\t\0a\0\t\0\xe9\0\n\0\x32\0\t\0b\0\t\0"s},
      {"\xfe\xff\0k\0,\0n\0,\0v\0\n\0\x31\0,\0a\0,\0\xe9\0\n\0\x32\0,\0b\0,\0\n"s},
      {"k,n,v\n1,a,\xe9\n2,b,\n", "@encoding CP1252"},
      {"k\n\nk,n,v\n1,a,é\n2,b,\n"},
      {"Sales of May,,\nk,n,v\n1,a,é\n2,b,\n"},
      {"\tk\n0\t1\n1\t2\n", "--select k", "1\n2\n", "k\n"},
      {"k,n,v,\n1,a,é,\n2,b,,\n"},
      {"k,n,v\n1,a,é\nk,n,v\n2,b,\n"},
      {"\xef\xbb\xbfk,n,v\r\n1,a,é\r\n\xef\xbb\xbfk,n,v\r\n2,b,\r\n"},

      {"k,n,v\n---,---,---\n1,a,é\n2,b,\n"},
      {"k|n|v\n--+--+--\n1|a|é\n2|b|\n"},
      {"\"k\" ,\"n\",\"v\"  \n\"1\"  ,\"a\" ,é\n2,\"b\" ,\n"},
      {"k,n,v\n1,a,é\n2,b,\"\"\n", "", "1,a,é\n2,b,\"\"\n"},
      {"k,n,\n1,a,é\n2,b,\n", "", "1,a,é\n2,b,\n", "k,n,\"\"\n"},
      {"k,n,v\n1,a,é\n3,\"c\"d,e\n2,b,\n", "@bad-rows skip"},
      {"\"n\",\"v\"\n\"1\",\"a\",\"é\"\n\"2\",\"b\",\n", "@columns k,n,v"},
      {"x,x,\n1,a,é\n2,b,\n", "@columns k,n,v"},
      {"1,a,é\n2,b,\n", "@no-header @columns k,n,v"},
      {"k,n,v\n1,a,é\n2,b,\n\n1,total,2\n(2 rows)\n\n", "@skip-footer 2"},
      {"k\tn\tv\n1\ta\\tb\té\n2\tb\\\nc\t\\N\n",
       R"(@delimiter tab @escape '\' @escape-unquoted @null '\N')", "1,a\tb,é\n2,\"b\nc\",\n"},
  };
}

struct Delivery {
  std::string before;
  std::string path;
  int copies = 1;
};

TEST_CASE("a saved table reads the same on either side, however it arrives", "[exports]") {
  const std::vector<Delivery> deliveries{
      {"", "saved"},
      {"", "saved --split-size 3"},
      {"cat saved | ", "- --split-size 7"},
      {"mkdir -p parts; cp saved parts/a; cp saved parts/b; ", "parts", 2},
#ifdef MRJOIN_WITH_ZLIB
      {"gzip -fk saved; ", "saved.gz"},
#endif
  };
  const test::Shell shell;
  shell.folder.write("keys", "k\n1\n2\n");
  for (const Saved& saved : ways_to_save()) {
    shell.folder.write("saved", saved.text);
    for (const Delivery& delivery : deliveries) {
      std::string expected = saved.header;
      for (int copy = 0; copy < delivery.copies; ++copy) expected += saved.rows;
      for (const std::string side : {"--left-", "--right-"}) {
        std::string options = saved.options;
        while (options.find('@') != std::string::npos) options.replace(options.find('@'), 1, side);
        const test::Ran ran =
            shell(delivery.before + "mrjoin --on k --output-delimiter , " + options + " " +
                  (side == "--left-" ? delivery.path + " keys" : "keys " + delivery.path));
        CAPTURE(saved.text, delivery.path, side, ran.err);
        CHECK(test::sorted(test::lines_of(ran.out)) == test::sorted(test::lines_of(expected)));
      }
    }
  }
}

TEST_CASE("coalescing and dropping lose no column but the one that is named", "[exports]") {
  const test::Shell shell;
  const auto [right, options, expected] = GENERATE(table<std::string, std::string, std::string>({
      {"k,L,l\n1,m,n\n", "--on k --coalesce", "k,l,L\n1,n,m\n"},
      {"k,L\n1,m\n", "--on k --coalesce", "k,l\n1,m\n"},
      {"k,l,l\n1,m,n\n", "--on k --coalesce", ""},
      {"ref,k\n1,77\n", "--left-on k --right-on ref --coalesce", "k,l,k_right\n1,,77\n"},
      {",k,r\n0,1,x\n", "--on k --drop 3", "k,l,r\n1,,x\n"},
  }));
  shell.folder.write("a", "k,l\n1,\n");
  shell.folder.write("b", right);
  CAPTURE(right, options);
  const test::Ran ran = shell("mrjoin a b " + options);
  CHECK(ran.out == expected);
  CHECK((ran.status == 0) == !expected.empty());
}

TEST_CASE("keys that differ never print alike", "[exports]") {
  const std::string long_start(300, 'x');
  const auto [one, other] = GENERATE_COPY(table<std::string, std::string>({
      {"e\xcc\x81", "é"},
      {"a b", "a\u00a0b"},
      {"ab", "a\u200bb"},
      {long_start + "1", long_start + "2"},
  }));
  const test::Shell shell;
  shell.folder.write("one", "k\n" + one);
  shell.folder.write("other", "k\n" + other);
  const test::Strings printed = test::lines_of(
      shell(R"(mrjoin --on k one other 2>&1 | sed -n 's/.*keys include //p' | sort -u)").out);
  REQUIRE(printed.size() == 2);
  CHECK(printed[0].find_first_of("\xcc\xa0\x8b") == std::string::npos);
  CHECK(printed[1].find_first_of("\xcc\xa0\x8b") == std::string::npos);
}

}  // namespace exports_test
