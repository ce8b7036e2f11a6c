// Compiles as it is. With a MISTAKE defined it must not, and must say what to write instead.

#include <memory>
#include <mrjoin/join.hpp>
#include <optional>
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
#ifdef MISTAKE_NO_CODEC
  char code[4];
#else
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

// Its array keeps it from being a plain struct.
struct Opaque {
  int id;
  char code[4];  // NOLINT(*-c-arrays)
};

struct Order {
  int id;
#ifdef MISTAKE_UNREADABLE_MEMBER
  std::vector<int> parts;
#endif
};

#ifdef MISTAKE_ENUM_WITH_GAP
enum class Level : char { low = 1, high = 2 };
#elif defined(MISTAKE_ENUM_WITH_MORE)
enum class Level : char { low, middle, high };
#else
enum class Level : char { low, high };
#endif

}  // namespace

template <>
struct mrjoin::TextForm<Level> : mrjoin::EnumNames<"low", "high"> {};

namespace {

void use_structs() {
  [[maybe_unused]] const std::optional<Level> level = mrjoin::TextForm<Level>::parse("low");
  const auto orders = mrjoin::read_as<Order>("a.csv");
#if defined(MISTAKE_NOT_PLAIN)
  mrjoin::read_as<Opaque>("a.csv");
#elif defined(MISTAKE_FILTER_OF_OTHER_ITEM)
  orders.filter(&Opaque::id);
#elif defined(MISTAKE_SECOND_KEY)
  orders.group_by(&Order::id, &Order::id, mrjoin::folds::count);
#elif defined(MISTAKE_INEXACT_DECIMAL)
  return void(mrjoin::FixedDecimal<2>(1) > 0.5);
#elif defined(MISTAKE_RUN_TO_PATH)
  orders.run("b.csv");
#elif defined(MISTAKE_TEE_TO_PATH)
  orders.tee("b.csv").collect();
#elif defined(MISTAKE_UNLIKE_STEPS)
  concat(orders, orders.transform(&Order::id));
#elif defined(MISTAKE_CALLBACK_WITHOUT_CODEC)
  orders.transform([](const Order&) { return Opaque{}; }).run(mrjoin::Output::callback([](Opaque) {
  }));
#else
  orders.collect();
#endif
}

void write_pair([[maybe_unused]] std::size_t size,
                mrjoin::Context<std::tuple<int, int>, std::string_view>& context) {
#ifdef MISTAKE_NARROWING_IN_BRACES
  context.write({size, 1}, "");
#else
  context.write({0, 1}, "");
#endif
}

void use_ranges() {
  const std::vector<Opaque> opaque;
#if defined(MISTAKE_KEY_WITHOUT_CODEC)
  const auto input = mrjoin::keyed(opaque, [](const Opaque& each) { return each; });
#elif defined(MISTAKE_NO_RANGE)
  const mrjoin::Input input(mrjoin::in_memory(opaque.size()), write_pair);
#elif defined(MISTAKE_CONST_RANGE)
  const auto some = std::vector<Opaque>() | std::views::filter(&Opaque::id);
  const auto input = mrjoin::keyed(some, &Opaque::id);
#elif defined(MISTAKE_KEYED_ROWS)
  const auto input = mrjoin::keyed(mrjoin::Delimited("a.csv"), &mrjoin::Row::size);
#elif defined(MISTAKE_GENERATED_WITHOUT_CODEC)
  const auto input =
      mrjoin::keyed(opaque | std::views::transform([](Opaque each) { return each; }), &Opaque::id);
#elif defined(MISTAKE_COLLECTED_VIEWS)
  const mrjoin::Input input(mrjoin::in_memory(std::vector<std::size_t>()), write_pair);
#else
  const auto input = mrjoin::keyed(opaque, &Opaque::id);
#endif
  mrjoin::Job(input).collect();
}

}  // namespace

int main() {
  use_ranges();
  use_structs();
  static_cast<void>(write_pair);
  using mrjoin::Input;
  const mrjoin::Delimited file("a.csv");
  const auto output = mrjoin::Output::callback([](const auto& /*item*/) {});
  inner_join(Input(file, ByKey<int>{}), Input(file, ByKey<RightKey>{})).run(output);
  mrjoin::Job(Count{}, Input(file, ByKey<int>{})).run(output);
}
