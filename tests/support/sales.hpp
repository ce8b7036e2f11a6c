// Plain structs, and rows of them, for the tests of whole pipelines.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <mrjoin/join.hpp>
#include <optional>
#include <string>
#include <vector>

#include "support/random.hpp"

namespace test {

enum class Status : std::uint8_t { open, paid };

}  // namespace test

template <>
struct mrjoin::TextForm<test::Status> : mrjoin::EnumNames<"open", "paid"> {};

namespace test {

using Cents = mrjoin::FixedDecimal<2>;

struct Sale {
  std::int64_t id;
  std::string region;
  Status status;
  Cents amount;
  std::optional<std::string> note;

  auto operator<=>(const Sale&) const = default;
};

using Sales = std::vector<Sale>;

struct Region {
  std::string name;
  int rank;

  auto operator<=>(const Region&) const = default;
};

// The ids ascend from 0.
inline Sales random_sales(std::size_t count, std::size_t regions, unsigned seed = 1) {
  Random random(seed);
  Sales sales;
  for (std::int64_t id = 0; sales.size() < count; ++id) {
    sales.push_back({id, "r" + std::to_string(random.below(regions)),
                     random.pick({Status::open, Status::paid}),
                     Cents::from_units(static_cast<std::int64_t>(random.below(200'000)) - 50'000),
                     random.pick<std::optional<std::string>>({std::nullopt, "", "a, \"b\"\nc"})});
  }
  return sales;
}

// Writes the sales as CSV, and returns the step that reads them.
inline auto through_file(const Sales& sales, const std::string& path) {
  mrjoin::in_memory(sales).run(mrjoin::Output::file(path));
  return mrjoin::read_as<Sale>(path);
}

}  // namespace test
