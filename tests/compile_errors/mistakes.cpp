// Compiles as it is. With a MISTAKE defined it must not, and must say what to write instead.

#include <memory>
#include <mrjoin/join.hpp>
#include <ranges>
#include <string>
#include <tuple>
#include <vector>

namespace {

struct Name {
  std::string text;
#ifdef MISTAKE_OMITTED_MEMBER
  int age;
#endif
#ifndef MISTAKE_NO_CODEC
  auto fields() { return std::tie(text); }
#endif
};

template <class Key>
struct ByKey : mrjoin::Mapper<mrjoin::Row, Key, Name> {
#if defined(MISTAKE_MAP_SIGNATURE)
  void map(const std::string& /*line*/, mrjoin::Context<Key, Name>& /*context*/) {}
#elif defined(MISTAKE_NARROWING)
  void map(const mrjoin::Row& row, mrjoin::Context<Key, Name>& context) {
    context.write(row.size(), {});
  }
#else
  void map(const mrjoin::Row& row, mrjoin::Context<Key, Name>& context) {
    context.write(row.get<Key>(0), {});
  }
#endif
#ifdef MISTAKE_SETUP_SIGNATURE
  void setup() {}
#endif
#ifdef MISTAKE_NOT_COPYABLE
  std::unique_ptr<int> state;
#endif
};

#ifdef MISTAKE_KEY_TYPES
using RightKey = std::string;
#else
using RightKey = int;
#endif

#ifdef MISTAKE_REDUCER_TYPES
using Reduced = std::string;
#else
using Reduced = Name;
#endif

struct Count : mrjoin::Reducer<int, Reduced, int, std::size_t> {
  static void reduce(int key, Values& values, Context& context) {
    context.write(key, values.size());
  }
};

struct Plain {
  int id;
};

void write_pair([[maybe_unused]] std::size_t size,
                mrjoin::Context<std::tuple<int, int>, std::string_view>& context) {
#ifdef MISTAKE_NARROWING_IN_BRACES
  context.write({size, 1}, "");
#else
  context.write({0, 1}, "");
#endif
}

void use_ranges() {
  const std::vector<Plain> plain;
#if defined(MISTAKE_KEY_WITHOUT_CODEC)
  const auto input = mrjoin::keyed(plain, [](const Plain& each) { return each; });
#elif defined(MISTAKE_NO_RANGE)
  const mrjoin::Input input(mrjoin::in_memory(plain.size()), write_pair);
#elif defined(MISTAKE_CONST_RANGE)
  const auto some = std::vector<Plain>() | std::views::filter(&Plain::id);
  const auto input = mrjoin::keyed(some, &Plain::id);
#elif defined(MISTAKE_KEYED_ROWS)
  const auto input = mrjoin::keyed(mrjoin::Delimited("a.csv"), &mrjoin::Row::size);
#elif defined(MISTAKE_GENERATED_WITHOUT_CODEC)
  const auto input =
      mrjoin::keyed(plain | std::views::transform([](Plain each) { return each; }), &Plain::id);
#elif defined(MISTAKE_COLLECTED_VIEWS)
  const mrjoin::Input input(mrjoin::in_memory(std::vector<std::size_t>()), write_pair);
#else
  const auto input = mrjoin::keyed(plain, &Plain::id);
#endif
  mrjoin::Job(input).collect();
}

}  // namespace

int main() {
  use_ranges();
  static_cast<void>(write_pair);
  using mrjoin::Input;
  const mrjoin::Delimited file("a.csv");
  const auto output = mrjoin::Output::callback([](const auto& /*item*/) {});
  inner_join(Input(file, ByKey<int>{}), Input(file, ByKey<RightKey>{})).run(output);
  mrjoin::Job(Count{}, Input(file, ByKey<int>{})).run(output);
}
