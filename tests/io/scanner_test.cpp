#include <array>
#include <catch2/catch.hpp>
#include <mrjoin/io/scanner/block_scan.hpp>
#include <mrjoin/join.hpp>
#include <sstream>
#include <string>
#include <tuple>

#include "support/random.hpp"
#include "support/reference_reader.hpp"

namespace scanner_test {

// Mostly rows of three fields, with every kind of trouble now and then.
std::string any_text(test::Random& random, const std::string& delimiter) {
  const bool faulty = random.one_in(4);
  std::string text;
  for (std::size_t rows = random.below(40); rows > 0; --rows) {
    for (std::size_t fields = random.one_in(8) ? random.below(5) : 3; fields > 0; --fields) {
      text += random.pick<std::string>(
          {"", "x", " ", "#", "5\" disk", "a\\", ":", "\"\"", "\"a\"", "\"a,b\n\"", R"("""a""")",
           "\"\r\n1,2,3\r\"", R"("a\\")", "\"a\"  ", "\\N", "\\t\\,",
           std::string(random.below(90), 'y'), '"' + std::string(random.below(150), '\n') + '"'});
      if (faulty && random.one_in(60)) text += '"';
      if (fields > 1) text += delimiter;
    }
    if (rows > 1 || random.one_in(2)) text += random.pick({"\n", "\n", "\r\n", "\r"});
  }
  return random.one_in(16) ? text + "\n\"never\nclosed" : text;
}

TEST_CASE("the parallel reader agrees with a byte-at-a-time one", "[scanner]") {
  const test::Folder folder;
  int errors = 0;
  std::size_t rows = 0;
  for (unsigned seed = 0; seed < 192; ++seed) {
    test::Random random(seed);
    const mrjoin::DelimitedOptions format = test::dialect(seed);
    const std::string text = any_text(random, format.delimiter);
    const std::string path = folder.write("a.csv", test::header_for(format) + text);
    const test::Reading expected = test::ReferenceReader(text, format).read();
    errors += expected.error_line != 0 ? 1 : 0;
    rows += expected.rows.size();
    for (const std::size_t split_size :
         {1 + random.below(8), 9 + random.below(200), std::size_t{0}}) {
      CAPTURE(seed, split_size, text);
      REQUIRE(test::real_reading(path, format, split_size, 1 + seed % 3) == expected);
    }
  }
  CHECK(errors > 5);
  CHECK(rows > 1000);
}

TEST_CASE("a row's text loses needless quotes wherever they lie, and no others", "[scanner]") {
  const auto whole_row = [](const mrjoin::Row& row, mrjoin::Context<int, std::string>& out) {
    out.write(0, row.text(0, 2, ","));
  };
  test::Random random(1);
  for (std::size_t offset = 0; offset < 400; ++offset) {
    const std::string word(random.pick({1U, 2U, 62U, 63U, 64U, 130U, 4200U}), 'w');
    const std::string needed = '"' + word + random.pick({",", "\n", "\r", "\"\""}) + '"';
    const std::string first = std::string(offset + 1, 'x') + ',' + needed;
    std::stringstream text;
    text << "a,b\n" << first << "\ny,\"" << word << "\"\n" << needed << ",z\n";
    const auto rows = mrjoin::Job(mrjoin::Input(mrjoin::Delimited(text), whole_row)).collect();
    CAPTURE(offset, word.size());
    REQUIRE(rows == decltype(rows){{0, first}, {0, "y," + word}, {0, needed + ",z"}});
  }
}

// A run uses only the best set that its processor has, so the others are checked directly.
TEST_CASE("every instruction set finds the same fields", "[scanner]") {
  using namespace mrjoin::detail;
  std::vector<void (*)(BlockScan&)> scanners{scan_blocks_baseline};
#if defined(__x86_64__)
  if (Avx2Masks::supported()) scanners.push_back(scan_blocks_avx2);
  if (Avx512Masks::supported()) scanners.push_back(scan_blocks_avx512);
#endif
  test::Random random(1);
  for (int round = 0; round < 200; ++round) {
    std::string text;
    const std::string word(random.pick({0U, 1U, 5U, 40U}), '\xff');
    for (unsigned fields = random.pick({1U, 70U, 3000U}); fields > 0; --fields) {
      text += random.pick<std::string>({word, word, "", "\"a,\"\"\n\""});
      text += random.pick({",", ",", "\n", "\r\n"});
    }
    const std::size_t size = text.size();
    text.append(block_size, ',');
    const bool dense = random.pick({false, true});
    const auto found_by = [&](auto scanner) {
      std::vector<std::uint32_t> bounds(size + block_size);
      std::vector<std::uint32_t> ends(size + block_size);
      BlockScan scan{text.data(), 0, size, ',', true, dense, bounds.data(), ends.data(), 0, 0};
      scanner(scan);
      bounds.resize(scan.bound_count);
      ends.resize(scan.end_count);
      return std::tuple(bounds, ends, scan.saw_needless_quotes);
    };
    const auto expected =
        found_by([](BlockScan& scan) { scan = BlockScanner<PortableMasks>(scan).run(); });
    REQUIRE(!std::get<0>(expected).empty());
    for (const auto scanner : scanners) REQUIRE(found_by(scanner) == expected);
  }
}

}  // namespace scanner_test
