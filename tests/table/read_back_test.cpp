#include <catch2/catch.hpp>
#include <cstddef>
#include <mrjoin/table_join.hpp>
#include <set>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/random.hpp"
#include "support/table_model.hpp"

namespace read_back_test {

using test::Strings;

std::string any_text(test::Random& random) {
  std::string text;
  for (std::size_t pieces = random.below(4); pieces > 0; --pieces) {
    text += random.pick({"a", "1", " ", ",", ";", "\t", "|", "\"", "\n", "\r", "#", "-", "\\",
                         "\x1a", "\xef\xbb\xbf", "\xff\xfe", "sep=", "\xc3\xa9"});
  }
  return text;
}

// One column is called "key", and one is never blank.
std::vector<Strings> any_table(test::Random& random) {
  std::set<std::string> distinct{"key"};
  Strings names{"key"};
  for (std::size_t more = random.below(4); more > 0; --more) {
    const std::string name = any_text(random);
    if (!distinct.insert(name).second) continue;
    names.insert(random.one_in(2) ? names.begin() : names.end(), name);
  }
  std::vector<Strings> table{names};
  for (std::size_t rows = random.below(4); rows > 0; --rows) {
    Strings& row = table.emplace_back(names.size());
    for (std::string& value : row) value = any_text(random);
    row[random.below(row.size())].insert(0, "x");
  }
  return table;
}

TEST_CASE("a table join's output reads back as the same table", "[table]") {
  const test::Folder folder;
  const std::string nothing = folder.write("nothing", "key\n");
  const auto all_of = [&](const std::string& path, const mrjoin::DelimitedOptions& options) {
    mrjoin::TableJoin join({path, {"key"}, options}, {nothing, {"key"}});
    return join.kind(mrjoin::JoinKind::left_anti).order(mrjoin::RowOrder::left);
  };
  for (unsigned seed = 0; seed < 600; ++seed) {
    test::Random random(seed);
    const std::vector<Strings> table = any_table(random);
    std::string text;
    for (const Strings& row : table) text += test::csv_line(row, test::Quoted::all);
    CAPTURE(seed, text);
    const mrjoin::TextFormat format{.delimiter = random.pick({",", "\t", ";", "|"}),
                                    .byte_order_mark = random.one_in(4)};
    all_of(folder.write("in", text), {.delimiter = ","})
        .run(mrjoin::Output::file(folder / "out", format));
    CAPTURE(folder.read("out"));
    REQUIRE(all_of(folder / "out", {}).collect({.split_size = random.below(20)}) == table);
  }
}

}  // namespace read_back_test
