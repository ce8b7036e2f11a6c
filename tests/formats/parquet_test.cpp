// What needs no other reader of Parquet. The Python tests beside this have those.

#include <catch2/catch.hpp>
#include <cstdint>
#include <mrjoin/formats/parquet.hpp>
#include <optional>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "support/files.hpp"
#include "support/sales.hpp"
#include "support/shares.hpp"
#include "support/stored_parquet.hpp"

namespace parquet_test {

using Catch::Contains;
using mrjoin::Output;
using mrjoin::Parquet;
using mrjoin::read_as;
using test::Strings;

const std::string data = MRJOIN_SOURCE_DIR "/tests/data/";

Strings codecs() {
  return {
#ifdef MRJOIN_WITH_SNAPPY
      "snappy",
#endif
#ifdef MRJOIN_WITH_ZLIB
      "gzip",
#endif
#ifdef MRJOIN_WITH_ZSTD
      "zstd",
#endif
#ifdef MRJOIN_WITH_LZ4
      "lz4",
#endif
#ifdef MRJOIN_WITH_BROTLI
      "brotli",
#endif
      "uncompressed"};
}

TEST_CASE("files of version 1.1 open, in each codec", "[parquet]") {
  const std::string codec = GENERATE(from_range(codecs()));
  Strings expected;
  for (int n = 0; n < 40; ++n) {
    std::ostringstream row;
    row << n << '|' << (n % 3 == 0 ? "" : "name " + std::to_string(n % 4)) << '|' << n << ".5|"
        << std::boolalpha << (n % 2 == 0) << "|1970-01-01T00:" << 10 + n << ":00Z|PT" << n << 'S';
    expected.push_back(row.str());
  }
  CHECK(test::parquet_rows(data + "version-1.1." + codec + ".parquet") == expected);
  if (codec == "lz4") {
    CHECK(test::parquet_rows(data + "version-1.1.lz4_hadoop.parquet") == expected);
  }
}

TEST_CASE("each codec gives back what it was given, and another is refused", "[parquet]") {
  const test::Folder folder;
  const test::Sales sales = test::random_sales(2000, 5);
  const auto write = [&](const std::string& codec) {
    mrjoin::in_memory(sales).run(Output::file(folder / "out", mrjoin::ParquetFormat{{}, codec}));
  };
  for (const std::string& codec : codecs()) {
    write(codec);
    CHECK((read_as<test::Sale>(Parquet(folder / "out")).collect() == sales));
  }
  CHECK_THROWS_WITH(write("lzma"), Contains("no codec \"lzma\""));
}

TEST_CASE("a changed byte of a page is an error, and any other is never read past", "[parquet]") {
  const test::Folder folder;
  mrjoin::in_memory(test::random_sales(12, 2))
      .run(Output::file(folder / "a", mrjoin::ParquetFormat{{}, "uncompressed"}));
  const std::string whole = folder.read("a");
  const Strings rows = test::parquet_rows(folder / "a");
  const std::size_t text = whole.find("a, \"b\"");
  std::size_t refused = 0;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] = static_cast<char>(changed[at] ^ 1 << at % 8);
    try {
      const Strings read = test::parquet_rows(folder.write("b", changed));
      CHECK(read.size() == rows.size());
      CHECK(at - text > 5);
    } catch (const mrjoin::Error& error) {
      CHECK_THAT(error.what(), Contains(folder / "b"));
      ++refused;
    }
  }
  CHECK(refused > whole.size() / 2);
}

TEST_CASE("a mapper reads a member by its path, and a list as a vector", "[parquet]") {
  using Tags = std::vector<std::optional<std::string_view>>;
  const auto map = [](const mrjoin::ColumnRow& row, mrjoin::Context<int, std::string>& out) {
    std::string text(row["user.name"]);
    for (const auto& tag : row.get<std::optional<Tags>>("tags").value_or(Tags{"none"})) {
      (text += ' ') += tag.value_or("null");
    }
    out.write(row.get<std::optional<int>>("user.id").value_or(-1), text);
  };
  using Rows = std::vector<std::pair<int, std::string>>;
  const Parquet file(data + "nested.parquet");
  CHECK(mrjoin::Job(mrjoin::Input(file, map)).collect() ==
        Rows{{7, "Ann a null"}, {-1, ""}, {9, " none"}});
  CHECK(test::parquet_rows(data + "nested.parquet")[0] ==
        R"(1|{"id":7,"name":"Ann"}|["a",null]|[1.5,2]|{"3":"1970-01-02"})");

  struct Scores {
    std::optional<std::int64_t> user;
    std::vector<double> scores;
  };
  auto scores = read_as<Scores>(file);
  const auto all = scores.rename(&Scores::user, "user.id").collect();
  CHECK(all[0].user == 7);
  CHECK(all[0].scores == std::vector{1.5, 2.0});
  CHECK(all[1].scores.empty());
  CHECK_THROWS_WITH(
      scores.rename(&Scores::scores, "tags").collect(),
      Contains("nested.parquet:1") && Contains("a list in which each element is a number"));
}

TEST_CASE("all workers share a file of few row groups, of dates and decimals", "[parquet]") {
  struct Payment {
    std::chrono::sys_days day;
    mrjoin::FixedDecimal<2> amount;
    bool operator==(const Payment&) const = default;
  };
  constexpr int workers = 12;
  std::vector<Payment> payments;
  for (int n = -300'000; n < 300'000; ++n) {
    payments.push_back({std::chrono::sys_days(std::chrono::days(n / 1000)),
                        mrjoin::FixedDecimal<2>::from_units(n / 500)});
  }
  const test::Folder folder;
  mrjoin::in_memory(payments).run(
      Output::file(folder / "a", mrjoin::ParquetFormat{.compression = "uncompressed"}),
      {.threads = 1});
  test::Shares shares(workers);
  const auto counted = read_as<Payment>(Parquet(folder / "a")).filter([&](const Payment& /*row*/) {
    return shares.count(), true;
  });
  CHECK((counted.collect({.memory = 512 << 20, .threads = workers}) == payments));
  CHECK(shares.with_at_least(10'000) == workers);
}

}  // namespace parquet_test
