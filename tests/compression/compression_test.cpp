#include <catch2/catch.hpp>
#include <cstdint>
#include <mrjoin/join.hpp>
#include <string>

#include "cli/compressions.hpp"
#include "support/pipelines.hpp"

namespace compression_test {

using Catch::Contains;
using mrjoin::Output;

const std::string data = MRJOIN_SOURCE_DIR "/tests/data/";

mrjoin::Options with_all(std::size_t split_size = 0) {
  return {.split_size = split_size, .compressions = cli::compressions()};
}

TEST_CASE("a compression that the program lacks names its package", "[compression]") {
  CHECK_THROWS_WITH(test::read_entries(test::TextFile(data + "text-text-chunked.block-snappy.seq")),
                    Contains("libsnappy-dev"));
}

#if defined(MRJOIN_WITH_ZLIB) && defined(MRJOIN_WITH_ZSTD) && defined(MRJOIN_WITH_SNAPPY) && \
    defined(MRJOIN_WITH_LZ4)

TEST_CASE("Hadoop's compressed files give Hadoop's rows", "[compression]") {
  const mrjoin::Options options = with_all(GENERATE(0U, 100U));
  for (const char* name :
       {"long-text.record-default.seq", "long-text.block-gzip.seq", "long-text.record-lz4.seq"}) {
    CHECK(test::read_entries(mrjoin::SequenceFile<std::int64_t, std::string>(data + name),
                             options) == test::hadoop_entries("long-text.tsv"));
  }
  for (const char* name :
       {"text-text-chunked.block-snappy.seq", "text-text-chunked.block-lz4.seq"}) {
    CHECK((test::read_entries(test::TextFile(data + name), options) ==
           test::hadoop_entries("text-text-chunked.tsv")));
  }
}

TEST_CASE("a SequenceFile reads back under every codec, and not once it is cut", "[compression]") {
  const test::Folder folder;
  const mrjoin::Compression codec = GENERATE(from_range(cli::compressions()));
  const bool per_record = GENERATE(false, true);
  CAPTURE(codec->name, per_record);
  test::Entries entries = test::numbered_entries(200);
  entries.emplace_back("long", test::numbered_rows(30'000, 1000));
  test::write_entries(entries,
                      Output::file(folder / "a", mrjoin::SequenceFileFormat{codec, per_record}));
  CHECK((test::read_entries(test::TextFile(folder / "a"), with_all(3000)) == entries));
  std::filesystem::resize_file(folder / "a", std::filesystem::file_size(folder / "a") - 1);
  CHECK_THROWS_AS(test::read_entries(test::TextFile(folder / "a"), with_all()), mrjoin::InputError);
}

// Hadoop itself reads some of these as a shorter file.
TEST_CASE("a file that is cut anywhere in a block is an error", "[compression]") {
  const test::Folder folder;
  const std::string whole = test::read_file(data + "long-text.block-gzip.seq");
  for (std::size_t size = whole.rfind("\xff\xff\xff\xff") + 1; size < whole.size(); size += 3) {
    const mrjoin::SequenceFile<std::int64_t, std::string> file(
        folder.write("a", whole.substr(0, size)));
    REQUIRE_THROWS_AS(test::read_entries(file, with_all()), mrjoin::InputError);
  }
}

TEST_CASE("text is exchanged with the real gzip and zstd", "[compression]") {
  const auto [tool, compression] = GENERATE(
      table<std::string, mrjoin::Compression>({{"gzip", mrjoin::gzip}, {"zstd", mrjoin::zstd}}));
  const test::Folder folder;
  if (folder.shell("command -v " + tool).status != 0) {
    WARN(tool + " is not installed");
    return;
  }
  const std::string text = test::numbered_rows(20'000, 20'000);
  const test::Strings rows = test::read_rows(folder.write("plain", text)).texts();
  REQUIRE(folder
              .shell("mkdir in; (head -c 99999 plain | " + tool + "; tail -c +100000 plain | " +
                     tool + ") >in/0; " + tool + " <plain >in/1; head -c -9 in/1 >cut")
              .status == 0);
  CHECK((test::read_rows(folder / "in/0", {}, with_all()).texts() == rows));
  CHECK(test::read_rows(folder / "in", {}, with_all()).rows.size() == 2 * rows.size());
  CHECK_THROWS_WITH(test::read_rows(folder / "cut", {}, with_all()),
                    Contains("cut") && Contains("short"));

  const test::Entries entries = test::numbered_entries(GENERATE(0, 5000));
  test::write_entries(entries, Output::file(folder / "expected"));
  test::write_entries(entries, Output::directory(folder / "out", {.compression = compression}));
  CHECK(folder.shell("set -o pipefail; " + tool + " -dc out/part-m-00000.* | cmp - expected")
            .status == 0);
}

TEST_CASE("zstd's longest window is read", "[compression]") {
  const test::Folder folder;
  // From `printf 'k\n1\n' | zstd --long=31 --no-check`.
  const std::string packed("\x28\xb5\x2f\xfd\x00\xa8\x21\x00\x00k\n1\n", 13);
  CHECK(test::read_rows(folder.write("a", packed), {}, with_all()).texts() == test::Strings{"1"});
}

#endif

}  // namespace compression_test
