// Keys and values that have no Writable, in a SequenceFile.

#include <catch2/catch.hpp>
#include <chrono>
#include <cstdint>
#include <mrjoin/join.hpp>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "support/pipelines.hpp"

namespace stored_types_test {

using Catch::Contains;
using namespace std::chrono;

enum class Level : std::uint16_t { low, high = 300 };

// Standard libraries count `std::chrono::days` in different types.
using LocalDays = std::chrono::local_time<std::chrono::duration<std::int64_t, std::ratio<86400>>>;

// A part of every kind.
struct Everything {
  std::tuple<bool, std::int8_t, std::uint64_t, float, double, Level> numbers;
  std::vector<std::optional<std::string>> texts;
  std::tuple<sys_seconds, LocalDays, year_month_day, milliseconds> times;
  mrjoin::Tagged<int, std::string> tagged;
  mrjoin::Descending<std::string> last;
  auto fields() { return std::tie(numbers, texts, times, tagged, last); }
  bool operator==(const Everything&) const = default;
};

using Key = std::pair<int, std::string>;
using Row = mrjoin::Joined<Key, Everything, std::optional<int>>;

const std::vector<Everything> values{
    {{true, -3, UINT64_MAX, 0.5F, -1e300, Level::high},
     {"a", std::nullopt, std::string(300, 'b')},
     {sys_seconds(-1s), LocalDays(days(9)), 2024y / 2 / 29, 1500ms},
     mrjoin::Tagged<int, std::string>::as<1>("t"),
     {std::string("x\0y", 3)}},
    {}};
const std::vector<Row> rows{{{3, "k"}, values[0], 3}, {{0, "k"}, values[1], std::nullopt}};

template <class Item>
std::vector<Item> read(const std::string& path) {
  std::vector<Item> items;
  const auto nothing = [](const Item& /*item*/) { return mrjoin::Nothing{}; };
  for (const auto& each :
       mrjoin::Job(mrjoin::keyed(mrjoin::SequenceFile<Item>(path), nothing)).collect()) {
    items.push_back(each.second);
  }
  return items;
}

// Never write it again: it stands for the files that users have.
const std::string stored = MRJOIN_SOURCE_DIR "/tests/data/joined.encoding-1.seq";

TEST_CASE("a join's items are stored as they always have been, and read back", "[sequence_file]") {
  const test::Folder folder;
  left_join(mrjoin::keyed(values,
                          [](const Everything& each) {
                            return Key(static_cast<int>(each.texts.size()), "k");
                          }),
            mrjoin::keyed(std::vector{3}, [](int number) { return Key(number, "k"); }))
      .run(mrjoin::Output::file(folder / "a", mrjoin::SequenceFileFormat{}));
  CHECK((read<Row>(folder / "a") == rows));
  CHECK((read<Row>(stored) == rows));
}

TEST_CASE("another type is an error that names both", "[sequence_file]") {
  using Other = std::pair<std::pair<unsigned, std::string>, mrjoin::Nothing>;
  CHECK_THROWS_WITH(read<Other>(stored),
                    Contains("its keys are (i32,text), but the program reads (u32,text)"));
  CHECK_THROWS_WITH(test::read_entries(test::TextFile(stored)),
                    Contains("(i32,text)") && Contains("io.Text"));
  CHECK_THROWS_WITH(test::read_rows(stored), Contains("its values are"));
  CHECK_THROWS_WITH(read<Other>(MRJOIN_SOURCE_DIR "/tests/data/long-text.none.seq"),
                    Contains("LongWritable") && Contains("(u32,text)"));
}

TEST_CASE("a changed byte is never read past, and a later encoding is refused", "[sequence_file]") {
  const test::Folder folder;
  const std::string whole = test::read_file(stored);
  int refused = 0;
  for (std::size_t at = whole.find("\xff\xff\xff\xff"); at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] = changed[at] == '\xff' ? '\0' : '\xff';
    try {
      const std::size_t count = read<Row>(folder.write("a", changed)).size();
      CHECK(count == rows.size());
    } catch (const mrjoin::InputError&) {
      ++refused;
    }
  }
  CHECK(refused > 20);
  std::string later = whole;
  later[whole.find("mrjoin.encoding") + 16] = '2';
  CHECK_THROWS_WITH(read<Row>(folder.write("a", later)), Contains("a later mrjoin"));
}

}  // namespace stored_types_test
