// Joins orders to customers and then to products, and sums by region, with no file in between.
// Run it from the repository's root.

#include <cstdint>
#include <mrjoin/join.hpp>
#include <numeric>
#include <string>
#include <utility>

namespace {

using mrjoin::Context;
using mrjoin::Row;
using Cents = std::int64_t;

struct Order {
  int product = 0;
  int quantity = 0;
};

void order_by_customer(const Row& row, Context<int, Order>& out) {
  out.write(row.get<int>("customer"), {row.get<int>("product"), row.get<int>("quantity")});
}

void customer_region(const Row& row, Context<int, std::string>& out) {
  out.write(row.get<int>("id"), row["region"]);
}

void product_price(const Row& row, Context<int, Cents>& out) {
  out.write(row.get<int>("id"), row.get<Cents>("cents"));
}

struct Sum : mrjoin::Reducer<std::string, Cents, std::string, Cents> {
  static void reduce(const std::string& region, Values& amounts, Context& out) {
    out.write(region, std::accumulate(amounts.begin(), amounts.end(), Cents{0}));
  }
};

}  // namespace

int main() {
  using mrjoin::Delimited;
  using mrjoin::Input;

  const auto with_region =
      inner_join(Input(Delimited("examples/data/orders.csv"), order_by_customer),
                 Input(Delimited("examples/data/customers.csv"), customer_region));

  const auto by_product = [](const auto& row, Context<int, std::pair<std::string, int>>& out) {
    out.write(row.left.product, {row.right, row.left.quantity});
  };
  const auto with_price = inner_join(Input(with_region, by_product),
                                     Input(Delimited("examples/data/products.csv"), product_price));

  const auto by_region = [](const auto& row, Context<std::string, Cents>& out) {
    const auto& [region, quantity] = row.left;
    out.write(region, quantity * row.right);
  };
  mrjoin::Job(Sum{}, Input(with_price, by_region))
      .combiner(Sum{})
      .run(mrjoin::Output::standard_output());
}
