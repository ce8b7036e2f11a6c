#include <catch2/catch.hpp>
#include <cstdint>
#include <mrjoin/join.hpp>
#include <string>
#include <vector>

#include "support/pipelines.hpp"

namespace sequence_file_test {

using Catch::Contains;
using mrjoin::Output;
using LongText = mrjoin::SequenceFile<std::int64_t, std::string>;

const std::string from_hadoop = MRJOIN_SOURCE_DIR "/tests/data/long-text.none.seq";

TEST_CASE("Hadoop's file gives Hadoop's rows at any split size", "[sequence_file]") {
  const std::size_t split_size = GENERATE(0U, 1U, 19U, 20U, 21U, 1000U);
  CHECK(test::read_entries(LongText(from_hadoop), {.split_size = split_size}) ==
        test::hadoop_entries("long-text.tsv"));
}

TEST_CASE("its values can be read as delimited text", "[sequence_file]") {
  test::Strings values;
  for (const auto& entry : test::hadoop_entries("long-text.tsv")) values.push_back(entry.second);
  CHECK(
      test::read_rows(from_hadoop, {.delimiter = "|", .header = false, .quotes = false}).texts() ==
      values);
}

TEST_CASE("what is written reads back, as Text and as BytesWritable", "[sequence_file]") {
  const test::Folder folder;
  test::Entries entries = test::numbered_entries(3000);
  entries.emplace_back(std::string("\0\xff", 2), std::string(70'000, '\xff'));
  const bool binary = GENERATE(false, true);
  test::write_entries(
      entries,
      Output::file(folder / "a",
                   mrjoin::SequenceFileFormat{.binary_keys = binary, .binary_values = binary}),
      {.memory = test::least_memory});
  CHECK_THAT(folder.read("a").substr(0, 50), Contains(binary ? "BytesWritable" : "Text"));
  CHECK((test::read_entries(test::TextFile(folder / "a"), {.split_size = 5000}) == entries));
}

TEST_CASE("numbers are written as their Writables, and read as any that holds them",
          "[sequence_file]") {
  using Narrow = std::pair<std::int32_t, float>;
  using Wide = std::pair<std::int64_t, double>;
  const test::Folder folder;
  const auto narrow = [](const Narrow& item, mrjoin::Context<std::int32_t, float>& out) {
    out.write(item.first, item.second);
  };
  const auto wide = [](const Wide& item, mrjoin::Context<std::int64_t, double>& out) {
    out.write(item.first, item.second);
  };
  mrjoin::Job(
      mrjoin::Input(mrjoin::in_memory(std::vector<Narrow>{{INT32_MIN, -0.25F}, {7, 3}}), narrow))
      .run(Output::file(folder / "a", mrjoin::SequenceFileFormat{}));
  std::vector<Wide> items;
  mrjoin::Job(mrjoin::Input(mrjoin::SequenceFile<std::int64_t, double>(folder / "a"), wide))
      .run(Output::container(items));
  CHECK(items == std::vector<Wide>{{INT32_MIN, -0.25}, {7, 3}});
  CHECK_THROWS_WITH(test::read_entries(LongText(folder / "a")),
                    Contains("FloatWritable") && Contains("Text"));
}

TEST_CASE("a file that is cut inside a record, or damaged, is an error", "[sequence_file]") {
  const test::Folder folder;
  const std::string whole = test::read_file(from_hadoop);
  const auto read = [&](const std::string& bytes) {
    return test::read_entries(LongText(folder.write("a.seq", bytes)), {.split_size = 900});
  };
  for (std::size_t lost = 1; lost < 20; ++lost) {
    CHECK_THROWS_WITH(read(whole.substr(0, whole.size() - lost)),
                      Contains("a.seq") && Contains("cut short"));
  }
  for (std::size_t size = 0; size < 80; ++size) {
    CHECK_THROWS_AS(read(whole.substr(0, size)), mrjoin::InputError);
  }
  const std::size_t header = 86;
  const std::size_t marker = whole.find(whole.substr(header - 16, 16), header);
  CHECK_THROWS_WITH(read(std::string(whole).replace(marker, 1, "?")),
                    Contains("sync marker is wrong"));
  CHECK_THROWS_WITH(read(std::string(whole).replace(header, 1, "\x7f")), Contains("the limit"));
}

}  // namespace sequence_file_test
