#include <catch2/catch.hpp>
#include <cstdint>
#include <mrjoin/join.hpp>
#include <string>

#include "cli/libraries.hpp"
#include "support/pipelines.hpp"
#include "support/random.hpp"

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
  if (codec->compress == nullptr) return;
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

TEST_CASE("text in Hadoop's own codecs is unpacked", "[compression]") {
  using namespace std::string_literals;
  const test::Folder folder;
  const std::string sizes = "\0\0\0\4\0\0\0"s;
  folder.write("in/0.deflate", "x\x9c\xcb\xe6\x32\xe4\2\0\2\x3a\0\xb1"s);
  folder.write("in/1.snappy", sizes + "\6\4\14k\n2\n");
  folder.write("in/2.lz4", sizes + "\5@k\n3\n");
  CHECK(test::read_rows(folder / "in", {}, with_all()).texts() == test::Strings{"1", "2", "3"});
  CHECK_THROWS_WITH(test::read_rows(folder / "in/1.snappy"), Contains("libsnappy-dev"));
}

TEST_CASE("zstd's longest window is read", "[compression]") {
  const test::Folder folder;
  // From `printf 'k\n1\n' | zstd --long=31 --no-check`.
  const std::string packed("\x28\xb5\x2f\xfd\x00\xa8\x21\x00\x00k\n1\n", 13);
  CHECK(test::read_rows(folder.write("a", packed), {}, with_all()).texts() == test::Strings{"1"});
}

#endif

#ifdef MRJOIN_WITH_ZLIB

TEST_CASE("workers share one gzip file, and get the rows and lines of its text", "[compression]") {
  const test::Folder folder;
  test::Random random(1);
  std::string text = "k,v\r\n";
  for (int row = 0; row < 3000; ++row) {
    text += std::to_string(random.below(1'000'000)) + ",\"a\r\n" +
            std::string(random.one_in(500) ? 9000 : 0, 'b') + "\"\r\n";
  }
  // It unpacks to far more than its splits can take.
  for (int row = 0; row < 400; ++row) text += "1," + std::string(2000, 'c') + "\n";
  folder.write("plain", text);
  REQUIRE(folder
              .shell("head -c 999 plain | gzip >a; tail -c +1000 plain >rest; gzip -c rest >>a; "
                     "head -c 9 /dev/zero >>a; "
                     "head -c -20 a >cut; (cat plain; echo 'x,\"') | gzip >open")
              .status == 0);
  const auto expected = test::read_rows(folder / "plain").rows;
  for (const mrjoin::Compression format : cli::compressions()) {
    if (format->name != "gzip") continue;
    const mrjoin::Options options{.threads = 4, .split_size = 300, .compressions = {format}};
    CHECK((test::read_rows(folder / "a", {}, options).rows == expected));
    CHECK_THROWS_WITH(test::read_rows(folder / "cut", {}, options), Contains("cut short"));
    CHECK_THROWS_WITH(test::read_rows(folder / "open", {}, options), Contains("open:6402:"));
  }
}

#endif
#ifdef MRJOIN_WITH_ARCHIVE

TEST_CASE("bzip2, xz and zip are read, and not once they are cut or changed", "[compression]") {
  const test::Folder folder;
  const std::string name = GENERATE("a.bz2", "a.xz", "a.zip");
  const auto expected = test::read_rows(folder.write("a", test::numbered_rows(5000, 77))).rows;
  REQUIRE(folder.shell("bzip2 -k a; xz -k a; python3 -m zipfile -c a.zip a").status == 0);
  CHECK((test::read_rows(folder / name, {}, with_all(500)).rows == expected));
  CHECK_THROWS_WITH(test::read_rows(folder / name), Contains("libarchive-dev"));
  std::string bytes = folder.read(name);
  CHECK((test::read_rows(folder.write("parts/0", bytes).substr(0, folder.path().size() + 6), {},
                         with_all())
             .rows == expected));
  CHECK_THROWS_WITH(
      test::read_rows(folder.write("cut", bytes.substr(0, bytes.size() / 2)), {}, with_all()),
      Contains("cut"));
  bytes[bytes.size() / 2] ^= 1;
  CHECK_THROWS_AS(test::read_rows(folder.write("changed", bytes), {}, with_all()),
                  mrjoin::InputError);
}

TEST_CASE("a file of two streams that is cut in the second is an error", "[compression]") {
  const test::Folder folder;
  const std::string tool = GENERATE("bzip2", "xz", "gzip", "zstd");
  const std::string first = folder.shell("printf 'k\\n1\\n' | " + tool).out;
  const std::string second = folder.shell("printf '2\\n' | " + tool).out;
  CHECK(test::read_rows(folder.write("a", first + second), {}, with_all()).rows.size() == 2);
  for (std::size_t size = 1; size < second.size(); ++size) {
    CAPTURE(tool, size);
    CHECK_THROWS_AS(
        test::read_rows(folder.write("a", first + second.substr(0, size)), {}, with_all()),
        mrjoin::InputError);
  }
}

TEST_CASE("no flipped bit in a zip's directory loses a part", "[compression]") {
  const test::Folder folder;
  folder.write("1", "k\na\n");
  folder.write("2", "k\nb\n");
  REQUIRE(folder.shell("python3 -m zipfile -c all.zip 2 1").status == 0);
  const std::string bytes = folder.read("all.zip");
  CHECK(test::read_rows(folder / "all.zip", {}, with_all()).texts() == test::Strings{"a", "b"});
  for (std::size_t bit = 8 * bytes.find("PK\1\2"); bit < 8 * bytes.size(); ++bit) {
    std::string changed = bytes;
    changed[bit / 8] = static_cast<char>(changed[bit / 8] ^ 1 << bit % 8);
    CAPTURE(bit);
    try {
      const auto read = test::read_rows(folder.write("changed.zip", changed), {}, with_all());
      CHECK(read.texts() == test::Strings{"a", "b"});
    } catch (const mrjoin::InputError& error) {
      CHECK_THAT(error.what(), Contains("changed.zip"));
    }
  }
}

TEST_CASE("the files of a zip are parts, however many", "[compression]") {
  const test::Folder folder;
  test::Strings expected;
  for (int part = 100; part < 300; ++part) {
    expected.push_back(std::to_string(part) + "|x");
    folder.write("in/\xc3\xa9" + std::to_string(part), part % 2 == 0
                                                           ? "k,v\n" + std::to_string(part) + ",x"
                                                           : "v;k\nx;" + std::to_string(part));
  }
  folder.write("__MACOSX/in/._\xc3\xa9", "not data");
  folder.write("[Content_Types].xml", "<Types/>");
  REQUIRE(folder
              .shell("zip() { python3 -m zipfile -c \"$@\"; }; zip all in __MACOSX; zip book "
                     "*.xml; mkdir parts; cp all parts")
              .status == 0);
  CHECK(test::read_rows(folder / "all", {}, with_all()).texts() == expected);
  CHECK_THROWS_WITH(test::read_rows(folder / "parts", {}, with_all()), Contains("ends in .zip"));
  std::filesystem::rename(folder / "parts/all", folder / "parts/all.zip");
  CHECK(test::read_rows(folder / "parts", {}, with_all()).texts() == expected);
  CHECK_THROWS_WITH(test::read_rows(folder / "book", {}, with_all()), Contains("Excel"));
}

TEST_CASE("a zipped folder gives the rows of the folder, and a tar is refused", "[compression]") {
  const test::Folder folder;
  for (const std::string name :
       {"y=1/a", "y=2/a", "y=2/.checkpoints/a", "_temporary/0/a", "_SUCCESS"}) {
    folder.write("in/" + name, "k\n" + name);
  }
  REQUIRE(folder.shell("python3 -m zipfile -c in.zip in && tar cf in.tar in && gzip -k in.tar")
              .status == 0);
  for (const std::string name : {"in", "in.zip"}) {
    CHECK(test::read_rows(folder / name, {}, with_all()).texts() ==
          test::Strings{"y=1/a|1", "y=2/a|2"});
  }
  for (const std::string name : {"in.tar", "in.tar.gz"}) {
    CHECK_THROWS_WITH(test::read_rows(folder / name, {}, with_all()), Contains("a tar archive"));
  }
}

#endif

}  // namespace compression_test
