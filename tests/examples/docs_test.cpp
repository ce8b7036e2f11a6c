#include <catch2/catch.hpp>
#include <filesystem>
#include <sstream>
#include <string>

#include "support/files.hpp"

namespace docs_test {

const std::string root = MRJOIN_SOURCE_DIR;

std::string without_layout(const std::string& code) {
  std::istringstream stream(code);
  std::string words;
  for (std::string word; stream >> word;) words += word;
  return words;
}

test::Strings code_blocks(const std::string& page, const std::string& language = "cpp") {
  const std::string text = test::read_file(page);
  const std::string fence = "```" + language + "\n";
  test::Strings blocks;
  for (auto at = text.find(fence); at != std::string::npos; at = text.find(fence, at)) {
    at += fence.size();
    blocks.push_back(text.substr(at, text.find("```", at) - at));
  }
  return blocks;
}

TEST_CASE("the README's programs are examples, and the first prints what it shows", "[docs]") {
  const test::Strings blocks = code_blocks(root + "/README.md");
  CHECK(blocks.at(0) == test::read_file(root + "/examples/first_join.cpp"));
  CHECK(test::Folder().shell("cd " + root + "; " MRJOIN_BINARY_DIR "/examples/first_join").out ==
        code_blocks(root + "/README.md", "text").at(0));
  const std::string mappers = without_layout(test::read_file(root + "/examples/staff.cpp"));
  for (std::size_t i = 1; i < blocks.size(); ++i) {
    CHECK_THAT(mappers, Catch::Contains(without_layout(blocks[i])));
  }
}

TEST_CASE("all C++ in the manual is taken from the examples", "[docs]") {
  std::string examples;
  for (const auto& file : std::filesystem::directory_iterator(root + "/examples")) {
    if (file.is_regular_file()) examples += without_layout(test::read_file(file.path()));
  }
  int blocks = 0;
  for (const auto& page : std::filesystem::directory_iterator(root + "/docs")) {
    for (const std::string& block : code_blocks(page.path())) {
      CAPTURE(page.path(), block);
      CHECK((examples.find(without_layout(block)) != std::string::npos));
      ++blocks;
    }
  }
  CHECK(blocks > 5);
}

TEST_CASE("each recipe prints what the manual shows", "[docs]") {
  const test::Strings programs{"enrich_log",  "reconcile", "as_of",     "locate",
                               "star_totals", "service",   "reloading", "snapshots"};
  const test::Strings outputs = code_blocks(root + "/docs/recipes.md", "text");
  REQUIRE(outputs.size() == programs.size());
  for (std::size_t i = 0; i < programs.size(); ++i) {
    const test::Ran ran =
        test::Folder().shell("cd " + root + "; " MRJOIN_BINARY_DIR "/examples/" + programs[i]);
    CAPTURE(programs[i], ran.err);
    CHECK(ran.status == 0);
    CHECK(test::sorted(test::lines_of(ran.out)) == test::sorted(test::lines_of(outputs[i])));
  }
}

}  // namespace docs_test
