#include <catch2/catch.hpp>
#include <mrjoin/join.hpp>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace context_test {

struct Names : std::vector<std::string> {};

}  // namespace context_test

template <>
struct mrjoin::Codec<context_test::Names> : mrjoin::Codec<std::vector<std::string>> {};

namespace context_test {

struct Book {
  std::string title;
  std::optional<std::string> series;
  std::int64_t pages = 0;
  auto fields() { return std::tie(title, series, pages); }
  bool operator==(const Book&) const = default;
};

// Its fields are not in the order of its members.
struct Name {
  std::string first;
  std::string last;
  auto fields() { return std::tie(last, first); }
  bool operator==(const Name&) const = default;
};

TEST_CASE("braces take views for a struct's strings, in the order of its members", "[context]") {
  const auto map = [](std::string_view text, mrjoin::Context<Name, Book>& out) {
    out.write({text, "b"}, {text, text.substr(1), 1});
    out.write(Name{"a", "b"}, {text, std::nullopt, 2});
    out.write({"a", text}, {.title = "t", .series = {}, .pages = 3});
    out.write({"a", "b"}, {"t", std::optional(text), 4});
  };
  const std::string text(40, 'x');
  const std::vector<std::pair<Name, Book>> expected{{{text, "b"}, {text, text.substr(1), 1}},
                                                    {{"a", "b"}, {text, {}, 2}},
                                                    {{"a", text}, {"t", {}, 3}},
                                                    {{"a", "b"}, {"t", text, 4}}};
  CHECK((mrjoin::Job(mrjoin::Input(mrjoin::in_memory(std::vector{text}), map)).collect() ==
         expected));
}

// It writes itself, above its own `fields()`.
struct Note {
  static void write(std::string_view text, mrjoin::Context<Book, Note>& out) {
    out.write({text, text.empty() ? std::nullopt : std::optional(text), 0},
              Note{std::string(text)});
  }

  std::string text;
  auto fields() { return std::tie(text); }
};

TEST_CASE("a key of views is null if a part of it is", "[context]") {
  const mrjoin::Input side(mrjoin::in_memory(std::vector<std::string>{"", "a"}), Note::write);
  const auto rows = inner_join(side, side).collect();
  REQUIRE(rows.size() == 1);
  CHECK(rows[0].left.text == "a");
}

// Writes the sum of what it has seen at its end, which belongs to no split.
struct Total {
  void map(int number, mrjoin::Context<int, Names>& out) {
    out.write(number, Names{});
    sum += number;
  }
  void cleanup(mrjoin::Context<int, Names>& out) const { out.write(-sum, Names{{"sum"}}); }

  int sum = 0;
};

TEST_CASE("what cleanup writes reaches a container, in whatever order it comes", "[context]") {
  const mrjoin::Job job(mrjoin::Input(mrjoin::in_memory(std::vector(3000, 1)), Total{}));
  for (int round = 0; round < 20; ++round) {
    int ones = 0;
    int sums = 0;
    for (const auto& [number, names] : job.collect({.threads = 8, .split_size = 100})) {
      (names.empty() ? ones : sums) += number;
    }
    REQUIRE(ones == 3000);
    REQUIRE(sums == -3000);
  }
}

TEST_CASE("Descending compares as it sorts", "[context]") {
  using Key = std::tuple<int, mrjoin::Descending<std::string>>;
  const std::vector<Key> keys{{1, {"a"}}, {2, {"b"}}, {1, {"ab"}}, {1, {""}}};
  const auto reduce = [](const Key& key, mrjoin::Values<Key>& /*values*/,
                         mrjoin::Context<Key, mrjoin::Nothing>& out) { out.write(key, {}); };
  const auto rows = mrjoin::Job(reduce, mrjoin::keyed(keys, std::identity())).collect();
  CHECK((rows.at(0).first == keys[2]));
  CHECK((rows.at(0).first != keys[0]));
  CHECK(std::is_sorted(rows.begin(), rows.end()));
  CHECK((rows.at(0) < rows.at(1)));
}

// It relies on support/eager_allocator.cpp to bring a buffer back to its old address.
TEST_CASE("a value that grows its batch's buffer several times spoils no record", "[context]") {
  const auto words_of = [](int number) {
    const int count = number * number % 23 * number;
    return std::vector<std::string>(static_cast<std::size_t>(count),
                                    std::to_string(number) + " is the number");
  };
  const auto spell = [words_of](int number, mrjoin::Context<int, std::vector<std::string>>& out) {
    out.write(number, words_of(number));
  };
  for (int first = 0; first < 30; ++first) {
    std::vector<int> numbers(40);
    std::iota(numbers.begin(), numbers.end(), first);
    const auto rows = mrjoin::Job(mrjoin::Input(mrjoin::in_memory(numbers), spell)).collect();
    REQUIRE(rows.size() == numbers.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      REQUIRE((rows[i] == std::pair(numbers[i], words_of(numbers[i]))));
    }
  }
}

}  // namespace context_test
