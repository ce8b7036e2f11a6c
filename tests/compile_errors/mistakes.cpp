// Compiles as it is. With a MISTAKE defined it must not, and must say what to write instead.

#include <memory>
#include <mrjoin/join.hpp>
#include <string>

namespace {

struct Name {
  std::string text;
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

}  // namespace

int main() {
  using mrjoin::Input;
  const mrjoin::Delimited file("a.csv");
  const auto output = mrjoin::Output::callback([](const auto& /*item*/) {});
  inner_join(Input(file, ByKey<int>{}), Input(file, ByKey<RightKey>{})).run(output);
  mrjoin::Job(Count{}, Input(file, ByKey<int>{})).run(output);
}
