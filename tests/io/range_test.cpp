// Inputs that the program has in hand: ranges, streams and descriptors.

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <catch2/catch.hpp>
#include <chrono>
#include <condition_variable>
#include <fstream>
#include <functional>
#include <iterator>
#include <mrjoin/join.hpp>
#include <mutex>
#include <ranges>
#include <sstream>
#include <string>
#include <vector>

#include "support/pipelines.hpp"

namespace range_test {

using Catch::Contains;
using mrjoin::keyed;
using test::Strings;
using Numbers = std::vector<int>;

template <class Job>
Numbers keys_of(const Job& job) {
  Numbers keys;
  for (const auto& row : job.collect({.threads = 3, .split_size = 8})) keys.push_back(row.first);
  return keys;
}

template <class Range>
auto job_of(Range&& range) {
  return mrjoin::Job(keyed(std::forward<Range>(range), std::identity()));
}

bool is_odd(int number) { return number % 2 == 1; }

TEST_CASE("a view is copied, and each run sees the container as it is then", "[ranges]") {
  Numbers numbers{2, 3, 4, 5};
  const auto job = [&] {
    const auto odd = numbers | std::views::filter(is_odd);
    return job_of(odd);
  }();
  CHECK(keys_of(job) == Numbers{3, 5});
  numbers = Numbers{1, 2, 3, 4, 5, 6, 7};
  CHECK(keys_of(job) == Numbers{1, 3, 5, 7});
  CHECK_THAT(job.explain(), Contains("28 bytes"));
}

TEST_CASE("views that own, compute or end by a test", "[ranges]") {
  const auto owning = job_of(Numbers{1, 2, 3} | std::views::filter(is_odd));
  CHECK(keys_of(owning) == Numbers{1, 3});
  CHECK(keys_of(owning) == Numbers{1, 3});
  CHECK(keys_of(job_of(std::views::iota(0, 7) | std::views::transform(std::negate()))) ==
        Numbers{0, -1, -2, -3, -4, -5, -6});
  CHECK(keys_of(job_of(std::views::iota(0) |
                       std::views::take_while([](int n) { return n < 3; }))) == Numbers{0, 1, 2});
}

TEST_CASE("a range that reading changes is read once, though it is on both sides", "[ranges]") {
  std::istringstream text("1 2 3");
  const auto job = job_of(std::views::istream<int>(text));
  CHECK_THAT(job.explain(), Contains("unknown size"));
  CHECK(keys_of(job) == Numbers{1, 2, 3});
  CHECK_THROWS_WITH(keys_of(job), Contains("only once"));

  text = std::istringstream("1 2 3");
  const auto side = keyed(std::views::istream<int>(text), std::identity());
  CHECK_THROWS_WITH(inner_join(side, side).collect(), Contains("only once"));
}

TEST_CASE("a single-pass range is read once, and a second time is an error", "[inputs]") {
  std::istringstream text("1 2 3 4 5");
  struct {
    std::istream_iterator<int> first;
    auto begin() const { return first; }
    static auto end() { return std::istream_iterator<int>(); }
  } const numbers{text};
  const auto map = [](int number, mrjoin::Context<int, double>& out) { out.write(number, 0.0); };
  const mrjoin::Job job(mrjoin::Input(mrjoin::in_memory(numbers), map));
  std::vector<std::pair<int, double>> rows;
  job.run(mrjoin::Output::container(rows));
  CHECK(rows == std::vector<std::pair<int, double>>{{1, 0}, {2, 0}, {3, 0}, {4, 0}, {5, 0}});
  CHECK_THROWS_WITH(job.run(mrjoin::Output::container(rows)), Contains("only once"));
}

// It has no default constructor, so it is not a std::forward_iterator.
struct PlainIterator {
  using iterator_category = std::forward_iterator_tag;
  using value_type = int;
  using difference_type = std::ptrdiff_t;

  explicit PlainIterator(const int* start) : at(start) {}
  const int& operator*() const { return *at; }
  PlainIterator& operator++() { return ++at, *this; }
  PlainIterator operator++(int) { return PlainIterator(at++); }
  bool operator==(const PlainIterator&) const = default;

  const int* at;
};

TEST_CASE("a hand-written container can be read again after it has shrunk", "[inputs]") {
  struct {
    std::vector<int> all{1, 2, 3};
    PlainIterator begin() const { return PlainIterator(all.data()); }
    PlainIterator end() const { return PlainIterator(all.data() + all.size()); }
  } numbers;
  const auto map = [](int number, mrjoin::Context<int, double>& out) { out.write(number, 0.0); };
  const mrjoin::Job job(mrjoin::Input(mrjoin::in_memory(numbers), map));
  for (; !numbers.all.empty(); numbers.all.pop_back()) {
    std::vector<std::pair<int, double>> rows;
    job.run(mrjoin::Output::container(rows));
    CHECK(rows.size() == numbers.all.size());
  }
}

// Counts without end. Its category says more than is true, as those of hand-written ones often do.
struct Naturals {
  struct Iterator {
    using iterator_category = std::forward_iterator_tag;
    using value_type = int;
    using difference_type = std::ptrdiff_t;

    int operator*() const { return number; }
    Iterator& operator++() { return ++number, *this; }
    Iterator operator++(int) { return {number++}; }
    bool operator==(const Iterator&) const = default;

    int number = 0;
  };

  static Iterator begin() { return {0}; }
  static Iterator end() { return {-1}; }
};

// Its elements are one object, which each step changes. It has no category.
struct Cursor {
  using value_type = int;
  using difference_type = std::ptrdiff_t;

  const int& operator*() const { return *row; }
  Cursor& operator++() { return at = ++*row, *this; }
  Cursor operator++(int) { return std::exchange(*this, {row, ++*row}); }
  bool operator==(const Cursor& other) const { return at == other.at; }

  int* row = nullptr;
  int at = 0;
};

TEST_CASE("hand-written ranges and arrays", "[ranges]") {
  CHECK(job_of(Naturals{}).rows().begin()->first == 0);

  int row = 1;
  const auto rows = job_of(std::ranges::subrange(Cursor{&row, 1}, Cursor{&row, 3})).collect();
  CHECK((rows == std::vector<std::pair<int, int>>{{1, 1}, {2, 2}}));

  const int array[]{4, 5};  // NOLINT(*-c-arrays)
  CHECK(keys_of(job_of(array)) == Numbers{4, 5});
}

TEST_CASE("what is left of a single-pass range after a failure is not taken for all of it",
          "[ranges]") {
  std::istringstream text("1 2 3 4");
  const std::ranges::subrange numbers(std::istream_iterator<int>(text),
                                      std::istream_iterator<int>{});
  const mrjoin::Job job(keyed(
      numbers, [](int number) { return number == 2 ? throw std::range_error("two") : number; }));
  CHECK_THROWS_AS(job.collect(), std::range_error);
  CHECK_THROWS_WITH(job.collect(), Contains("only once"));
}

// Lets a source wait until the output has had its rows.
class Meeting {
 public:
  void arrive() {
    const std::lock_guard lock(mutex_);
    ++arrived_;
    changed_.notify_all();
  }

  void await(int count) {
    std::unique_lock lock(mutex_);
    late_ |= !changed_.wait_for(lock, std::chrono::seconds(20),
                                [&] { return arrived_ >= count || late_; });
  }

  bool all_came(int count) const { return arrived_ == count && !late_; }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  int arrived_ = 0;
  bool late_ = false;
};

TEST_CASE("rows of a slow range flow on before its next element, also after a burst", "[ranges]") {
  Meeting meeting;
  const auto slowly = [&](int number) {
    if (number < 5 || number % 3001 == 0) meeting.await(number);
    return number;
  };
  const auto join =
      left_join(keyed(std::views::iota(0, 9010) | std::views::transform(slowly), std::identity()),
                keyed(Numbers{1}, std::identity()));
  SECTION("to a callback") {
    join.run(mrjoin::Output::callback([&](const auto& /*row*/) { meeting.arrive(); }));
  }
  SECTION("to a loop") {
    for ([[maybe_unused]] const auto& row : join.rows()) meeting.arrive();
  }
  CHECK(meeting.all_came(9010));
}

TEST_CASE("a failure while a slow range waits reaches the caller", "[ranges]") {
  Meeting meeting;
  const auto slowly = [&](int number) {
    if (number == 5000) meeting.await(number);
    return number;
  };
  const auto fail = [&](const auto& row) {
    meeting.arrive();
    if (row.first == 4999) throw std::range_error("from the callback");
  };
  CHECK_THROWS_AS(job_of(std::views::iota(0) | std::views::transform(slowly))
                      .run(mrjoin::Output::callback(fail)),
                  std::range_error);
}

// Gives the pieces that a function makes, and then ends. With `buffered` false it is as std::cin.
class PieceBuffer : public std::streambuf {
 public:
  PieceBuffer(std::function<std::string()> next, bool buffered)
      : next_(std::move(next)), buffered_(buffered) {}

 private:
  int_type underflow() override {
    if (buffered_ || piece_.empty()) piece_ = next_();
    if (buffered_) setg(piece_.data(), piece_.data(), piece_.data() + piece_.size());
    return piece_.empty() ? traits_type::eof() : traits_type::to_int_type(piece_[0]);
  }

  int_type uflow() override {
    if (buffered_) return std::streambuf::uflow();
    const int_type byte = underflow();
    piece_.erase(0, 1);
    return byte;
  }

  std::function<std::string()> next_;
  bool buffered_;
  std::string piece_;
};

auto all_columns(const mrjoin::Delimited& format) {
  return mrjoin::Job(mrjoin::Input(format, test::AllColumns{}));
}

TEST_CASE("rows of a slow stream flow on, and its failure is no end", "[streams]") {
  Meeting meeting;
  int pieces = 0;
  PieceBuffer buffer(
      [&]() -> std::string {
        meeting.await(pieces);
        if (pieces == 3) throw std::range_error("from the stream");
        return pieces++ == 0 ? "k,v\n1,a\n" : "2,\"b\nc\"\n";
      },
      GENERATE(true, false));
  std::istream stream(&buffer);
  const auto arrive =
      mrjoin::Output::callback([&](const test::NumberedRow& /*row*/) { meeting.arrive(); });
  CHECK_THROWS_AS(all_columns(mrjoin::Delimited(stream)).run(arrive), std::range_error);
  CHECK(meeting.all_came(3));
}

TEST_CASE("a stream and a descriptor give the rows of the file, from where they stand",
          "[streams]") {
  const test::Folder folder;
  const std::string text = test::numbered_rows(20'000, 7) + "8,\"no\r\nline end\"";
  const auto expected = test::read_rows(folder.write("plain", text)).rows;
  const std::string path = folder.write("later", "skip" + text);
  std::array<char, 4> skipped{};

  std::ifstream stream(path, std::ios::binary);
  stream.read(skipped.data(), skipped.size());
  const auto from_stream = all_columns(mrjoin::Delimited(stream));
  CHECK_THAT(from_stream.explain(), Contains("std::istream"));
  CHECK((from_stream.collect() == expected));
  CHECK_THROWS_WITH(from_stream.collect(), Contains("only once"));
  CHECK_THROWS_WITH(all_columns(mrjoin::Delimited(stream)).collect(),
                    Contains("read to its end already"));

  const int file = ::open(path.c_str(), O_RDONLY);
  REQUIRE(::read(file, skipped.data(), skipped.size()) == 4);
  CHECK((all_columns(mrjoin::Delimited(file)).collect() == expected));
  CHECK(::close(file) == 0);
  CHECK_THROWS_WITH(all_columns(mrjoin::Delimited(file)).collect(),
                    Contains("file descriptor " + std::to_string(file)));
}

TEST_CASE("lines and SequenceFiles come from streams too", "[streams]") {
  const test::Folder folder;
  const test::Entries entries = test::numbered_entries(3000);
  test::write_entries(entries, mrjoin::Output::file(folder / "seq", mrjoin::SequenceFileFormat{}));
  std::istringstream bytes(folder.read("seq"));
  CHECK((test::read_entries(test::TextFile(bytes)) == entries));

  const auto copy = [](std::string_view line, mrjoin::Context<std::string, std::string>& out) {
    out.write(line, "");
  };
  std::istringstream lines("a\r\nb");
  CHECK((mrjoin::Job(mrjoin::Input(mrjoin::Lines(lines), copy)).collect() ==
         test::Entries{{"a", ""}, {"b", ""}}));
}

TEST_CASE("a stream that cannot give its rows is an error, not an empty input", "[streams]") {
  std::ifstream missing(test::Folder() / "missing");
  CHECK_THROWS_WITH(all_columns(mrjoin::Delimited(missing, {.header = false})).collect(),
                    Contains("could not be opened"));
  std::ifstream folder("/");
  CHECK_THROWS_AS(all_columns(mrjoin::Delimited(folder)).collect(), mrjoin::InputError);
  std::istringstream text("k\n1\n");
  const mrjoin::Input side(mrjoin::Delimited(text), test::AllColumns{});
  CHECK_THROWS_WITH(inner_join(side, side).collect(), Contains("given twice"));
  text = std::istringstream("k,v\n1\n");
  CHECK_THROWS_WITH(all_columns(mrjoin::Delimited(text)).collect(), Contains("std::istream:2:"));
}

}  // namespace range_test
