#include <fcntl.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <iterator>
#include <mrjoin/table_join.hpp>
#include <mutex>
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
}

TEST_CASE("subdirectories are read, and those named name=value give a column", "[inputs]") {
  const test::Folder folder;
  folder.write("a=0/in/city=%22New%20York%22,%/x/year=1/p", test::numbered_rows(2, 2));
  folder.write("a=0/in/year=__HIVE_DEFAULT_PARTITION__/city=Oslo/p", "V,k\nv,\"3\"\n");
  folder.write("a=0/in/year=3/_logs/p", "not data");
  const mrjoin::Options options{.threads = 3, .split_size = GENERATE(1U, 0U)};
  CHECK(test::read_rows(folder / "a=0/in", {.columns = {"k", "year"}}, options).texts() ==
        Strings{"0|0|\"New York\",%|1", "1|1|\"New York\",%|1", "3|v|Oslo|"});
  CHECK(test::read_rows(folder / "a=0/in/*", {}, options).texts() ==
        test::read_rows(folder / "a=0/in", {}, options).texts());
  mrjoin::TableJoin join({.path = folder / "a=0/in/", .key = {"year"}},
                         {.path = folder.write("b", "year\n1\n"), .key = {"year"}});
  CHECK(join.order(mrjoin::RowOrder::left).collect(options).at(2) ==
        Strings{"1", "1", "\"New York\",%", "1"});

  folder.write("a=0/in/z", "k,v\n4,w\n");
  CHECK_THROWS_WITH(test::read_rows(folder / "a=0/in"),
                    Contains("in/z: its folders") && Contains("union_columns"));
  CHECK(test::read_rows(folder / "a=0/in", {.union_columns = true}).texts().back() == "4|w||");
}

TEST_CASE("in a folder's name, only % and two hexadecimal digits are an escape", "[inputs]") {
  const test::Folder folder;
  folder.write("in/v=%c3%A9%-1%+1% 1%0x%zz%2541%4/p", "k\n1\n");
  CHECK(test::read_rows(folder / "in").texts() == Strings{"1|é%-1%+1% 1%0x%zz%41%4"});
}

TEST_CASE("a file's own column comes before its folder's", "[inputs]") {
  const test::Folder folder;
  folder.write("in/k=1/p", "k,v\n01,a\n");
  CHECK(test::read_rows(folder / "in").texts() == Strings{"01|a"});
}

TEST_CASE("** in a glob is any depth, and gives no file twice", "[inputs]") {
  const test::Folder folder;
  for (const std::string name : {"1.csv", "[a]/b/2.csv", "c/c/3.csv", "c/4.txt", "_hidden/5.csv"}) {
    folder.write("in/" + name, "k\n" + name);
  }
  CHECK(test::read_rows(folder / "in/**/*.csv").texts() ==
        Strings{"1.csv", "[a]/b/2.csv", "c/c/3.csv"});
  CHECK(test::read_rows(folder / "i*/**/c/**").texts() == Strings{"c/4.txt", "c/c/3.csv"});
  CHECK(test::read_rows(folder / "in/**").texts().size() == 4);
}

TEST_CASE("with union_columns, parts have any columns in any order", "[inputs]") {
  const test::Folder folder;
  folder.write("in/0", "");
  folder.write("in/1", "k,a\n1,x\n");
  folder.write("in/2", "b;K;c\ny;2;\"z\"\nshort\n");
  folder.write("in/3", "k,a,b\n3,u,v\n");
  const mrjoin::Options options{.threads = 3, .split_size = GENERATE(1U, 0U)};
  CHECK(test::read_rows(folder / "in", {.bad_rows = mrjoin::BadRows::pad, .union_columns = true},
                        options)
            .texts() == Strings{"1|x||", "2||y|z", "||short|", "3|u|v|"});
  CHECK_THROWS_WITH(test::read_rows(folder / "in", {.union_columns = true}),
                    Contains("2:3: the row has 1 field, but the header has 3"));
}

TEST_CASE("a missing file, or a glob that matches none, is named", "[inputs]") {
  const test::Folder folder;
  CHECK_THROWS_WITH(test::read_rows(folder / "a\n.csv"), Contains("a\\n.csv: No such file"));
  CHECK_THROWS_WITH(test::read_rows(folder / "*.csv"), Contains("*.csv: no file matches"));
}

TEST_CASE("a named pipe gives what a file does", "[inputs]") {
  const test::Folder folder;
  const std::string text = test::numbered_rows(20'000, 7);
  test::NamedPipe pipe;
  std::thread writer([&] {
    pipe.write("");  // which is not the end
    pipe.write(text);
    pipe.finish_writing();
  });
  const test::ReadResult piped = test::read_rows(pipe.path(), {}, {.split_size = 1000});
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

// Makes a file the standard input, from an offset on.
class Redirection {
 public:
  Redirection(const std::string& path, off_t offset) {
    const int file = ::open(path.c_str(), O_RDONLY);
    ::lseek(file, offset, SEEK_SET);
    ::dup2(file, STDIN_FILENO);
    ::close(file);
  }
  Redirection(const Redirection&) = delete;
  Redirection& operator=(const Redirection&) = delete;
  ~Redirection() {
    ::dup2(saved_, STDIN_FILENO);
    ::close(saved_);
  }

 private:
  int saved_ = ::dup(STDIN_FILENO);
};

TEST_CASE("so is a standard input that does", "[inputs]") {
  const test::Folder folder;
  const std::string path = folder.write("a.csv", "title\n" + test::numbered_rows(5000, 7));
  const Redirection redirection(path, 6);
  SECTION("but not one that was partly read before") {
    CHECK(test::read_rows("-").rows.size() == 5000);
  }
  SECTION("even at the end of a row") {
    const auto shrink = [&](const mrjoin::Progress& /*progress*/) {
      std::filesystem::resize_file(path, 6 + test::numbered_rows(3000, 7).size());
    };
    CHECK_THROWS_WITH(
        test::read_rows("-", {}, {.threads = 1, .split_size = 1000, .progress = shrink}),
        Contains("standard input") && Contains("shorter"));
  }
}

TEST_CASE("large parts are aligned by name, and their blank lines count once", "[inputs]") {
  const test::Folder folder;
  Strings expected;
  for (int part = 0; part < 9; ++part) {
    std::string text = part % 2 == 0 ? "\nk,v\n" : "\nV;K\n";
    for (int row = 0; row < 10 * part; ++row) {
      const std::string key = std::to_string(100 * part + row);
      text += part % 2 == 0 ? key + ",a\n" : "a;" + key + '\n';
      expected.push_back(key + "|a");
    }
    folder.write(std::to_string(part), text);
  }
  const test::ReadResult read =
      test::read_rows(folder.path(), {}, {.threads = 4, .split_size = 70});
  CHECK(read.texts() == expected);
  CHECK(read.counters["blank_rows"] == 9);
}

TEST_CASE("rows from a slow pipe reach a callback as they come", "[inputs]") {
  const mrjoin::DelimitedOptions format{.columns = {"k"}, .encoding = GENERATE("", "ISO-8859-1")};
  test::NamedPipe pipe;
  std::mutex mutex;
  std::condition_variable changed;
  std::size_t seen = 0;
  std::size_t in_time = 0;
  // Each piece ends one row, and the next is written only once that row has arrived.
  std::thread writer([&] {
    for (const char* piece : {"k,v\n1,a\n", "2,b\r\n3,\"c\n", "d\"\n4", ",e\n"}) {
      pipe.write(piece);
      std::unique_lock lock(mutex);
      if (changed.wait_for(lock, std::chrono::seconds(5), [&] { return seen > in_time; })) {
        ++in_time;
      }
    }
    pipe.finish_writing();
  });
  mrjoin::Job(mrjoin::Input(mrjoin::Delimited(pipe.path(), format), test::AllColumns{}))
      .run(mrjoin::Output::callback([&](const test::NumberedRow& /*row*/) {
        const std::lock_guard lock(mutex);
        ++seen;
        changed.notify_all();
      }));
  writer.join();
  CHECK(in_time == 4);
}

}  // namespace input_files_test
