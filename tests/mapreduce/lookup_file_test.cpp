#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <future>
#include <mrjoin/lookup_file.hpp>
#include <ranges>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/files.hpp"
#include "support/stored_prices.hpp"

namespace lookup_file_test {

using Catch::Contains;
using mrjoin::keyed;
using mrjoin::LookupFile;
using test::PriceFile;

const std::string first_version = MRJOIN_SOURCE_DIR "/tests/data/prices.version-1.lookup";

TEST_CASE("the first version of the format still opens, and is what is written", "[lookup]") {
  CHECK(test::has_the_prices(PriceFile(first_version)));
  const test::Folder folder;
  mrjoin::write_lookup_file(keyed(test::prices(), test::key_of), folder / "now");
  CHECK((folder.read("now") == test::read_file(first_version)));
}

TEST_CASE("a changed or missing byte is an error that names the file", "[lookup]") {
  const test::Folder folder;
  const std::string bytes = test::read_file(first_version);
  const std::string path = folder.write("damaged", bytes);
  const auto is_refused = [&] {
    try {
      test::has_the_prices(PriceFile(path));
    } catch (const mrjoin::InputError& error) {
      return error.file() == path;
    }
    return false;
  };
  std::size_t refused = 0;
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    file.seekp(static_cast<std::streamoff>(at))
        .put(static_cast<char>(bytes[at] ^ 1 << at % 8))
        .flush();
    refused += is_refused() ? 1U : 0U;
    file.seekp(static_cast<std::streamoff>(at)).put(bytes[at]).flush();
  }
  for (std::size_t size = bytes.size(); size-- > 0;) {
    std::filesystem::resize_file(path, size);
    refused += is_refused() ? 1U : 0U;
  }
  CHECK(refused == 2 * bytes.size());
}

TEST_CASE("a file of another kind, type or version says so", "[lookup]") {
  const test::Folder folder;
  CHECK_THROWS_WITH(PriceFile(folder.write("text", "k,v\n")), Contains("not a lookup file"));
  CHECK_THROWS_WITH(PriceFile(folder.path()), Contains("not a lookup file"));
  CHECK_THROWS_AS(PriceFile(folder / "missing"), mrjoin::IoError);
  CHECK_THROWS_WITH(
      (LookupFile<int, test::Price>(first_version)),
      Contains("its keys are (text,") && Contains("reads i32 and (text,i32,i32,f64)"));
  std::string later = test::read_file(first_version);
  later[16] = 2;
  CHECK_THROWS_WITH(PriceFile(folder.write("later", later)), Contains("of version 2"));
}

using Numbers = LookupFile<std::int64_t, std::string_view>;

// Each number below the count has its text, and 0 has many more. It throws at `fails_at`.
auto numbers(std::int64_t count, const std::string& prefix, std::int64_t fails_at = -1) {
  return mrjoin::Input(mrjoin::in_memory(std::views::iota(std::int64_t{0}, count)),
                       [=](std::int64_t n, mrjoin::Context<std::int64_t, std::string>& out) {
                         if (n == fails_at) throw std::range_error("as told");
                         out.write(n * 7919 % count, prefix + std::to_string(n * 7919 % count));
                         if (n % 4 == 1) out.write(0, std::to_string(n));
                       });
}

TEST_CASE("a file that is larger than the budget is written, and read by many threads",
          "[lookup]") {
  const test::Folder folder;
  constexpr std::int64_t count = 60'000;
  const mrjoin::Counters written = mrjoin::write_lookup_file(
      numbers(count, "n"), folder / "a", {.memory = test::least_memory, .threads = 3});
  CHECK(written["spilled_bytes"] > 0);
  const Numbers file(folder / "a");
  CHECK(file.size() == written.rows_written);
  const auto finds_all = [&] {
    return std::ranges::all_of(std::views::iota(std::int64_t{1}, count), [&](std::int64_t n) {
      return file.find(n).size() == 1 && file.find(n)[0] == "n" + std::to_string(n) &&
             file.find(-n).empty();
    });
  };
  auto other = std::async(std::launch::async, finds_all);
  CHECK(finds_all());
  CHECK(other.get());
  const auto hot = file.find(0);
  CHECK(hot.size() == count / 4 + 1);
  CHECK(hot[count / 4] == "59997");
  CHECK(file.find_as_of(count + 5)[0] == "n59999");
  CHECK_THROWS_WITH(file.find_as_of(UINT64_MAX), Contains("does not fit the type of the keys"));

  // A join finds damage that lookups have not come upon.
  std::string bytes = folder.read("a");
  ++bytes[500'000];
  const auto all = inner_join(numbers(count, ""), Numbers(folder.write("b", bytes)));
  CHECK_THROWS_WITH(all.run(mrjoin::Output::file(folder / "out")),
                    Contains("does not match its checksum"));
  CHECK_THROWS_WITH(all.run(mrjoin::Output::file(folder / "b")),
                    Contains("it is the input") || Contains("has it mapped"));
}

TEST_CASE("a new file leaves the readers of the earlier one alone", "[lookup][posix]") {
  const test::Folder folder;
  mrjoin::write_lookup_file(numbers(3, "old"), folder / "a");
  const Numbers earlier(folder / "a");
  CHECK_THROWS_AS(mrjoin::write_lookup_file(numbers(9000, "new", 8000), folder / "a"),
                  std::range_error);
  CHECK(Numbers(folder / "a").find(1)[0] == "old1");
  mrjoin::write_lookup_file(numbers(0, ""), folder / "a");
  CHECK(Numbers(folder / "a").find(1).empty());
  CHECK(Numbers(folder / "a").find_as_of(1).empty());
  CHECK(earlier.find(1)[0] == "old1");
  CHECK(folder.names() == test::Strings{"a"});
}

TEST_CASE("a NaN is found by its key, but has no place in the order", "[lookup]") {
  const std::vector<double> levels{1.5, NAN, -2};
  const mrjoin::LookupTable table(keyed(levels, std::identity()));
  CHECK(table.find(levels[1]).size() == 1);
  CHECK(table.find_as_of(levels[1]).empty());
  CHECK(table.find_as_of(2.0, {.direction = mrjoin::AsOfDirection::forward}).empty());
  CHECK(&table.find_as_of(0.0)[0] == table.find(-2.0).data());
}

}  // namespace lookup_file_test
