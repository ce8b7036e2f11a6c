// Paths and encodings, which must work alike on every system.

#include <catch2/catch.hpp>
#include <filesystem>
#include <mrjoin/lookup_file.hpp>
#include <mrjoin/table_join.hpp>
#include <string>
#include <string_view>

#include "support/pipelines.hpp"

namespace paths_test {

using Catch::Contains;
using mrjoin::Output;
using test::Strings;

TEST_CASE("a path may be a std::filesystem::path or a view, in any script", "[paths]") {
  struct Entry {
    int k;
    int v;
  };
  const test::Folder folder;
  const std::string name = folder.write("données/東京.csv", "k,v\n1,2\nbad\n");
  const std::filesystem::path input = test::native(name).make_preferred();
  const std::filesystem::path home = input.parent_path();
  const mrjoin::DelimitedOptions lenient{.bad_rows = mrjoin::BadRows::skip};
  CHECK(mrjoin::read_as<Entry>(std::string_view(name), lenient).collect().at(0).v == 2);

  mrjoin::TableJoin({input, {"k"}, lenient}, {home / "*.csv", {"k"}, lenient})
      .report_file(home / u8"ж.json")
      .run(Output::file(home / u8"ж.txt"), {.temp_dir = home, .rejects = home / u8"ж.bad"});
  CHECK(folder.read("données/ж.txt") == "k,v,v_right\n1,2,2\n");
  write_lookup_file(keyed(mrjoin::read_as<Entry>(input, lenient), &Entry::k), home / "table");
  CHECK(mrjoin::LookupFile<int, Entry>(home / "table").size() == 1);
  CHECK(test::names_in(folder / "données") ==
        Strings{"table", "ж.bad", "ж.json", "ж.txt", "東京.csv"});
}

TEST_CASE("a pattern has stars, single letters and sets", "[paths]") {
  const test::Folder folder;
  for (const std::string name : {"a1", "a22", "b3", "é4", "[c", ".d"}) {
    folder.write(name, "k\n" + name);
  }
  const auto matches = [&](const char* pattern) {
    return test::read_rows(folder / pattern).texts();
  };
  CHECK(matches("a?") == Strings{"a1"});
  CHECK(matches("*2*2") == Strings{"a22"});
  CHECK(matches("[a-b][13]") == Strings{"a1", "b3"});
  CHECK(matches("[!a]*[0-9]") == Strings{"b3", "é4"});
  CHECK(matches("[[]*") == Strings{"[c"});
  CHECK(matches(".?") == Strings{".d"});
  CHECK_THROWS_WITH(matches("?d"), Contains("no file matches"));
}

TEST_CASE("an encoding is converted wherever its characters are cut", "[paths]") {
  using namespace std::string_literals;
  const auto [encoding, header, row, word, invalid] =
      GENERATE(table<std::string, std::string, std::string, std::string, std::string>({
          {"windows-1252", "k\n", "\x80\xe9\n", "€é", ""},
          {"ISO-8859-2", "k\n", "\xb3\n", "ł", ""},
          {"Shift_JIS", "k\n", "\x93\x8c\x8b\x9e\n", "東京", "\x93\n"},
          {"UTF-16", "\xfe\xff\0k\0\n"s, "\xd8\x3d\xde\x00\0\n"s, "😀", "\xd8\x3d\0\n"s},
          {"UTF-16LE", "k\0\n\0"s, "\x3d\xd8\x00\xde\n\0"s, "😀", "\x3d\xd8"},
      }));
  CAPTURE(encoding);
  const test::Folder folder;
  std::string text = header;
  for (int i = 0; i < 9000; ++i) text += row;
  CHECK((test::read_rows(folder.write("a", text), {.encoding = encoding}).texts() ==
         Strings(9000, word)));
  if (invalid.empty()) return;
  CHECK_THROWS_WITH(
      test::read_rows(folder.write("a", text + invalid + row), {.encoding = encoding}),
      Contains("a:9002: this is not valid"));
  CHECK_THROWS_WITH(test::read_rows(folder / "a", {.encoding = "CP1"}), Contains("not known here"));
}

}  // namespace paths_test
