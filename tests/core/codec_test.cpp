#include <array>
#include <catch2/catch.hpp>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <mrjoin/join.hpp>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "support/files.hpp"
#include "support/random.hpp"

namespace codec_test {
enum class Colour : std::int8_t { red = -1, green, blue };

// Its Codec is specialised, as for a type that its user cannot change.
struct Foreign {
  std::uint16_t number = 0;
  auto operator<=>(const Foreign&) const = default;
};
// Its Codec throws once it has written enough to move the bytes of the batch.
struct Refused {
  bool throws = false;
};
}  // namespace codec_test

template <>
struct mrjoin::Codec<codec_test::Refused> {
  static void encode(Encoder& out, const codec_test::Refused& value) {
    if (!value.throws) return;
    out(std::string(5000, 'x'));
    throw std::runtime_error("refused");
  }
  static void decode(Decoder& /*in*/, codec_test::Refused& /*value*/) {}
};

template <>
struct mrjoin::Codec<codec_test::Foreign> {
  static void encode(Encoder& out, const codec_test::Foreign& value) { out(value.number); }
  static void decode(Decoder& in, codec_test::Foreign& value) { in(value.number); }
};

namespace codec_test {

struct Everything {
  std::string text;
  std::vector<std::string> texts;
  std::int64_t whole = 0;
  double real = 0;
  std::optional<Colour> colour;
  std::pair<bool, Foreign> pair;
  std::array<std::uint8_t, 2> bytes{};
  std::chrono::sys_days day;

  auto fields() { return std::tie(text, texts, whole, real, colour, pair, bytes, day); }
  auto operator<=>(const Everything&) const = default;
};

Everything any_value(test::Random& random) {
  using namespace std::string_literals;
  const auto text = [&] {
    return random.pick({""s, "\0"s, "a"s, "a\0"s, "a\0\xff"s, "\xff"s, std::string(300, 'a')});
  };
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return {text(),
          random.one_in(2) ? std::vector<std::string>() : std::vector{text(), text()},
          random.pick<std::int64_t>({INT64_MIN, -1, 0, INT64_MAX}),
          random.pick({-infinity, -1.5, 0.0, 1e-310, infinity}),
          random.pick<std::optional<Colour>>({Colour::red, Colour::blue, std::nullopt}),
          {random.one_in(2), {random.pick<std::uint16_t>({1, 256})}},
          {0, random.pick<std::uint8_t>({1, 255})},
          std::chrono::sys_days(std::chrono::days(random.pick({-1, 20'000})))};
}

// Keys and values as a reducer meets them. Wrapped in a vector, a key is never null.
template <class T>
std::vector<std::pair<std::vector<T>, std::vector<T>>> groups_of(const std::vector<T>& items) {
  using Key = std::vector<T>;
  const auto map = [](const T& item, mrjoin::Context<Key, T>& out) { out.write(Key{item}, item); };
  const auto reduce = [](const Key& key, mrjoin::Values<T>& values,
                         mrjoin::Context<Key, Key>& out) {
    out.write(key, Key(values.begin(), values.end()));
  };
  std::vector<std::pair<Key, Key>> groups;
  mrjoin::Job(reduce, mrjoin::Input(mrjoin::in_memory(items), map))
      .run(mrjoin::Output::container(groups));
  return groups;
}

TEST_CASE("keys of every type come back whole, and sort as their values do", "[codec]") {
  test::Random random(1);
  std::vector<Everything> items;
  std::map<std::vector<Everything>, std::vector<Everything>> model;
  while (items.size() < 1500) {
    items.push_back(any_value(random));
    model[{items.back()}].push_back(items.back());
  }
  const auto groups = groups_of(items);
  CHECK((groups == decltype(groups)(model.begin(), model.end())));
}

TEST_CASE("a descending key sorts the other way round", "[codec]") {
  using namespace std::string_literals;
  const test::Strings texts{"\xff"s, "ab"s, "a\0"s, "a"s, ""s};
  std::vector<mrjoin::Descending<std::string>> items;
  for (const std::string& text : test::sorted(texts)) items.push_back({text});
  test::Strings keys;
  for (const auto& [key, values] : groups_of(items)) {
    keys.push_back(key.at(0).value);
    CHECK(values.at(0).value == keys.back());
  }
  CHECK(keys == texts);
}

TEST_CASE("a Codec that throws spoils no other record", "[codec]") {
  const auto map = [](const std::string& text, mrjoin::Context<std::string, Refused>& out) {
    out.write(text, Refused{false});
    CHECK_THROWS(out.write(text, Refused{true}));
  };
  std::vector<std::pair<std::string, Refused>> items;
  mrjoin::Job(mrjoin::Input(mrjoin::in_memory(test::Strings{"the record before it"}), map))
      .run(mrjoin::Output::container(items));
  REQUIRE(items.size() == 1);
  CHECK(items[0].first == "the record before it");
}

TEST_CASE("both zeros are one key, as are all NaNs, but values keep their sign", "[codec]") {
  const auto groups = groups_of<double>({std::nan("1"), 0.0, -0.0, -std::nan("2")});
  REQUIRE(groups.size() == 2);
  REQUIRE(groups[0].second.size() == 2);
  CHECK(std::signbit(groups[0].second[0]) != std::signbit(groups[0].second[1]));
  CHECK(std::isnan(groups[1].first[0]));
  CHECK(groups[1].second.size() == 2);
}

}  // namespace codec_test
