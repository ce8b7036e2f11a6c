#include <sys/resource.h>
#include <sys/stat.h>

#include <catch2/catch.hpp>
#include <filesystem>
#include <mrjoin/join.hpp>
#include <string>
#include <thread>

#include "support/pipelines.hpp"

namespace input_files_test {

using Catch::Contains;
using test::Strings;

TEST_CASE("a directory and a glob give their parts in order, aligned by name", "[inputs]") {
  const test::Folder folder;
  folder.write("in/part-0", "");
  folder.write("in/part-1", "k,v\n1,a\n");
  folder.write("in/part-2", "V;k\r\nb;2");
  folder.write("in/_SUCCESS", "not data");
  folder.write("in/.part-1.crc", "not data");
  CHECK(test::read_rows(folder / "in").texts() == Strings{"1|a", "2|b"});
  CHECK(test::read_rows(folder / "i?/*").texts() == Strings{"1|a", "2|b"});

  SECTION("but not a part with other columns") {
    folder.write("in/part-3", "k,w\n3,c\n");
    CHECK_THROWS_WITH(test::read_rows(folder / "in"),
                      Contains("part-3: its columns are") && Contains("part-1"));
  }
  SECTION("nor a subdirectory") {
    folder.write("in/more/part-0", "k,v\n");
    CHECK_THROWS_WITH(test::read_rows(folder / "in"), Contains("subdirectory"));
  }
}

TEST_CASE("a missing file, or a glob that matches none, is named", "[inputs]") {
  const test::Folder folder;
  CHECK_THROWS_WITH(test::read_rows(folder / "a\n.csv"), Contains("a\\n.csv: No such file"));
  CHECK_THROWS_WITH(test::read_rows(folder / "*.csv"), Contains("*.csv: no file matches"));
}

TEST_CASE("many small files need few descriptors", "[inputs]") {
  constexpr std::size_t files = 20'000;
  const test::Folder folder;
  for (std::size_t i = 0; i < files; ++i) std::ofstream(folder / std::to_string(i)) << "k,v\n1,a\n";
  rlimit before{};
  ::getrlimit(RLIMIT_NOFILE, &before);
  const rlimit few{64, before.rlim_max};
  ::setrlimit(RLIMIT_NOFILE, &few);
  CHECK(test::read_rows(folder.path(), {}, {.threads = 4}).rows.size() == files);
  ::setrlimit(RLIMIT_NOFILE, &before);
}

TEST_CASE("a named pipe gives what a file does", "[inputs]") {
  const test::Folder folder;
  const std::string text = test::numbered_rows(20'000, 7);
  REQUIRE(::mkfifo((folder / "pipe").c_str(), 0600) == 0);
  std::thread writer([&] { folder.write("pipe", text); });
  const test::ReadResult piped = test::read_rows(folder / "pipe", {}, {.split_size = 1000});
  writer.join();
  CHECK((piped.rows == test::read_rows(folder.write("file", text)).rows));
}

TEST_CASE("an input that shrinks during the run is an error", "[inputs]") {
  const test::Folder folder;
  const std::string path = folder.write("a.csv", test::numbered_rows(5000, 7));
  const auto shrink = [&](const mrjoin::Progress& /*progress*/) {
    std::filesystem::resize_file(path, 20'000);
  };
  CHECK_THROWS_WITH(
      test::read_rows(path, {}, {.threads = 1, .split_size = 1000, .progress = shrink}),
      Contains("a.csv") && Contains("shorter"));
}

}  // namespace input_files_test
