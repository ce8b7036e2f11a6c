#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <catch2/catch.hpp>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <map>
#include <mrjoin/table_join.hpp>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "support/pipelines.hpp"

namespace output_test {

namespace fs = std::filesystem;
using Catch::Contains;
using mrjoin::Output;
using test::Strings;

const test::Entries two{{"1", "a"}, {"2", "b"}};

TEST_CASE("text is quoted only where it must be, and reads back", "[output]") {
  const test::Folder folder;
  const test::Entries entries{{"a b", ""}, {"x\ty", "say \"hi\""}, {"\r", "\n"}, {"a:", ":b"}};
  test::write_entries(entries, Output::file(folder / "out", {.columns = {"k", "v\t"}}));
  CHECK(folder.read("out") ==
        "k\t\"v\t\"\na b\t\n\"x\ty\"\t\"say \"\"hi\"\"\"\n\"\r\"\t\"\n\"\na:\t:b\n");
  test::write_entries(entries, Output::file(folder / "out", {.delimiter = "::"}));
  CHECK(test::read_rows(folder / "out", {.delimiter = "::", .header = false}).texts() ==
        Strings{"a b|", "x\ty|say \"hi\"", "\r|\n", "a:|:b"});
}

TEST_CASE("an output or a report that is an input, by any name, is refused", "[output]") {
  const test::Folder folder;
  const std::string input = folder.write("in/a.csv", "k\n1\n");
  fs::create_hard_link(input, folder / "hard");
  for (const char* name : {"in/a.csv", "in/../in/a.csv", "hard"}) {
    mrjoin::TableJoin join = test::join_on_k(folder / "in", input);
    CHECK_THROWS_WITH(join.run(Output::file(folder / name)), Contains("it is the input"));
    CHECK_THROWS_WITH(join.report_file(folder / name).run(Output::file(folder / "out")),
                      Contains("it is the input"));
  }
  CHECK_THROWS_AS(
      test::join_on_k(input, input).report_file(folder / "out").run(Output::file(folder / "./out")),
      mrjoin::UsageError);
  CHECK(folder.read("in/a.csv") == "k\n1\n");
  CHECK(folder.names() == Strings{"hard", "in"});
}

TEST_CASE("a named pipe is written to, not replaced", "[output]") {
  test::NamedPipe pipe;
  std::string received;
  std::thread reader([&] {
    for (std::string some; !(some = pipe.read_some()).empty();) received += some;
  });
  test::write_entries(two, Output::file(pipe.path()));
  reader.join();
  CHECK(received == "1\ta\n2\tb\n");
}

TEST_CASE("a directory is written as Hadoop does, if it is new or empty", "[output]") {
  const test::Folder folder;
  if (GENERATE(false, true)) fs::create_directory(folder / "out");
  test::write_entries(two, Output::directory(folder / "out/"));
  CHECK_THROWS_WITH(test::write_entries({}, Output::directory(folder / "out")),
                    Contains("not empty"));
  CHECK(test::names_in(folder / "out") == Strings{"_SUCCESS", "part-m-00000"});
  CHECK(folder.read("out/part-m-00000") == "1\ta\n2\tb\n");
  CHECK(folder.names() == Strings{"out"});
}

// Fails the write to a part file that passes a limit.
struct SmallDisk : test::SpyFileSystem {
  SmallDisk()
      : SpyFileSystem([this](test::FileCall& call) {
          const bool is_full = call.name == "write" && call.mode == mrjoin::OpenMode::write &&
                               (written += call.size) >= 100'000;
          return is_full ? std::make_error_code(std::errc::no_space_on_device) : std::error_code();
        }) {}
  std::atomic<std::size_t> written = 0;
};

TEST_CASE("workers' parts hold the rows of a file, or are gone if the disk fills", "[output]") {
  const test::Folder folder;
  const std::string input = folder.write("in", test::numbered_rows(3000, 3000, 100));
  mrjoin::TableJoin join = test::join_on_k(input, input);
  join.strategy(mrjoin::ReduceSideJoin{});
  SmallDisk disk;
  mrjoin::Options options{.memory = test::least_memory, .threads = 4, .file_system = &disk};
  CHECK_THROWS_WITH(join.run(Output::directory(folder / "out"), options),
                    Contains("No space left"));
  CHECK(folder.names() == Strings{"in"});

  options.file_system = nullptr;
  join.run(Output::directory(folder / "out"), options);
  join.run(Output::file(folder / "file"), options);
  Strings expected = test::lines_of(folder.read("file"));
  Strings rows{expected.at(0)};
  for (int part = 0; part < 4; ++part) {
    const Strings lines = test::lines_of(folder.read("out/part-r-0000" + std::to_string(part)));
    REQUIRE(lines.at(0) == expected[0]);
    rows.insert(rows.end(), lines.begin() + 1, lines.end());
  }
  std::sort(rows.begin(), rows.end());
  std::sort(expected.begin(), expected.end());
  CHECK(rows.size() == 3001);
  CHECK((rows == expected));
}

struct RecordingSystem : test::SpyFileSystem {
  RecordingSystem()
      : SpyFileSystem(test::watching("", [this](const test::FileCall& call) {
          if (call.name.starts_with("sync") || call.name == "rename") calls.emplace_back(call.name);
        })) {}
  Strings calls;
};

TEST_CASE("a durable commit flushes the file before its rename, and the folder after", "[output]") {
  const test::Folder folder;
  RecordingSystem system;
  const bool durable = GENERATE(false, true);
  test::write_entries(two, Output::file(folder / "out"),
                      {.durable = durable, .file_system = &system});
  CHECK(system.calls == (durable ? Strings{"sync", "rename", "sync_folder"} : Strings{"rename"}));
}

TEST_CASE("a file that replaces another is always flushed first", "[output]") {
  const test::Folder folder;
  RecordingSystem system;
  test::write_entries(two, Output::file(folder.write("out", "earlier")), {.file_system = &system});
  CHECK(system.calls == Strings{"sync", "rename"});
}

struct WriteSizes : test::SpyFileSystem {
  WriteSizes()
      : SpyFileSystem(test::watching("write", [this](const test::FileCall& call) {
          const std::lock_guard lock(mutex);
          sizes[call.inode][call.offset] = call.size;
        })) {}

  std::mutex mutex;
  std::map<std::uint64_t, std::map<std::uint64_t, std::size_t>> sizes;
};

TEST_CASE("a file is written in whole blocks, whatever the size of its rows", "[output]") {
  const test::Folder folder;
  test::Entries entries = test::numbered_entries(1000);
  entries[500].second.assign(GENERATE(1U, 100'000U), 'x');
  std::string expected;
  for (const auto& [key, value] : entries) expected.append(key).append("\t").append(value) += '\n';
  WriteSizes system;
  test::write_entries(entries, Output::file(folder / "out"),
                      {.memory = test::least_memory + 1000, .threads = 3, .file_system = &system});
  CHECK((folder.read("out") == expected));
  REQUIRE(system.sizes.size() == 1);
  auto& blocks = system.sizes.begin()->second;
  REQUIRE(blocks.size() > 2);
  blocks.erase(std::prev(blocks.end()));
  CHECK(std::has_single_bit(blocks[0]));
  for (const auto& [offset, size] : blocks) REQUIRE(size == blocks[0]);
}

// Holds a write until another has begun, or until it is clear that none will.
struct WritesThatMeet : test::SpyFileSystem {
  WritesThatMeet()
      : SpyFileSystem(test::watching("write", [this](const test::FileCall& /*call*/) { meet(); })) {
  }

  void meet() {
    std::unique_lock lock(mutex);
    have_met |= ++waiting > 1;
    changed.notify_all();
    gave_up |=
        !changed.wait_for(lock, std::chrono::seconds(20), [&] { return have_met || gave_up; });
    --waiting;
  }
  std::mutex mutex;
  std::condition_variable changed;
  int waiting = 0;
  bool have_met = false;
  bool gave_up = false;
};

TEST_CASE("workers write one file side by side, and keep its order", "[output]") {
  const test::Folder folder;
  const std::string rows = test::numbered_rows(20000, 7, 100);
  mrjoin::TableJoin join =
      test::join_on_k(folder.write("left", rows), folder.write("right", "k\n9\n"));
  WritesThatMeet system;
  join.kind(mrjoin::JoinKind::left_anti)
      .run(Output::file(folder / "out"),
           {.memory = 4 * test::least_memory, .threads = 4, .file_system = &system});
  CHECK(system.have_met);
  CHECK((folder.read("out") == rows));
}

TEST_CASE("a map-side join writes many parts only if it is asked to", "[output]") {
  const test::Folder folder;
  const std::string rows = test::numbered_rows(3000, 7, 100);
  mrjoin::TableJoin join =
      test::join_on_k(folder.write("left", rows), folder.write("right", "k\n9\n"));
  join.kind(mrjoin::JoinKind::left_anti);
  const mrjoin::Options options{.memory = test::least_memory, .threads = 3};
  join.run(Output::directory(folder / "one"), options);
  CHECK(test::names_in(folder / "one") == Strings{"_SUCCESS", "part-m-00000"});

  join.run(Output::directory(folder / "many").many_parts(), options);
  Strings lines{"k,v"};
  for (const char* part : {"many/part-m-00000", "many/part-m-00001", "many/part-m-00002"}) {
    const Strings more = test::lines_of(folder.read(part));
    REQUIRE(more.at(0) == "k,v");
    lines.insert(lines.end(), more.begin() + 1, more.end());
  }
  CHECK((test::sorted(lines) == test::sorted(test::lines_of(rows))));

  join.order(mrjoin::RowOrder::left)
      .run(Output::directory(folder / "ordered").many_parts(), options);
  CHECK((folder.read("ordered/part-r-00000") == rows));
  CHECK_THROWS_AS(Output::file(folder / "file").many_parts(), mrjoin::UsageError);
}

TEST_CASE("pages spill in whole blocks", "[output]") {
  const test::Folder folder;
  const std::string input = folder.write("in", test::numbered_rows(3000, 3000, 100));
  WriteSizes system;
  test::join_on_k(input, input)
      .strategy(mrjoin::ReduceSideJoin{})
      .run(Output::file(test::null_device()),
           {.memory = test::least_memory, .threads = 1, .file_system = &system});
  std::size_t writes = 0;
  for (const auto& [file, sizes] : system.sizes) {
    writes += sizes.size();
    for (const auto& [offset, size] : sizes) REQUIRE(offset % 4096 == 0);
  }
  CHECK(writes > 10);
}

}  // namespace output_test
