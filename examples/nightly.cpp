// A nightly job. It reads the folder that its argument names, such as examples/data/nightly/, and
// writes four files into the working directory.
#include <cstdint>
#include <iostream>
#include <mrjoin/join.hpp>

using namespace mrjoin;
using Money = FixedDecimal<2>;

// clang-format off
struct Order { std::int64_t id; int customer, product, store; std::string currency; Money amount; };
struct Customer { int id; std::string segment; };
struct Product { int id; std::string category; };
struct Store { int id; std::string region; };
struct Rate { std::string currency; FixedDecimal<4> euros; };
struct Sale { std::int64_t id; int customer; std::string segment, category, region; Money euros; };

int main(int argc, char** argv) {
  const std::string in = argc > 1 ? argv[1] : "";
  auto orders = read_as<Order>(in + "orders.csv", {.bad_rows = BadRows::skip});
  auto a = inner_join(keyed(orders, &Order::customer),
                      keyed(read_as<Customer>(in + "customers.csv"), &Customer::id))
               .unmatched_to(JoinSide::left, Output::file("unmatched.csv"));
  auto b = inner_join(keyed(a, [](auto& row) { return row.left.product; }),
                      keyed(read_as<Product>(in + "products.csv"), &Product::id));
  auto c = inner_join(keyed(b, [](auto& row) { return row.left.left.store; }),
                      keyed(read_as<Store>(in + "stores.csv"), &Store::id));
  auto d = inner_join(keyed(c, [](auto& row) { return row.left.left.left.currency; }),
                      keyed(read_as<Rate>(in + "rates.csv"), &Rate::currency));
  auto sales = d.transform([](auto& row) {
    const auto& [key, first, product] = row.left.left;
    return Sale{first.left.id, first.left.customer, first.right.segment, product.category,
                row.left.right.region, Money::rounded(first.left.amount * row.right.euros)};
  });
  auto totals = sales.tee(Output::file("sales.csv"))
                    .group_by(&Sale::region, folds::sum(&Sale::euros),
                              folds::count_distinct(&Sale::customer), folds::median(&Sale::euros))
                    .order_by([](auto& total) { return total.first; });
  std::cerr << totals.run(Output::file("totals.csv"), {.rejects = "rejects.csv"}).summary();
}
