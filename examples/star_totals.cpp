// Looks up each order's customer and product, and sums the revenue of each region. Run it from the
// repository's root.

#include <cstdint>
#include <iostream>
#include <mrjoin/join.hpp>
#include <string>
#include <utility>

int main() {
  using mrjoin::Context;
  using mrjoin::Delimited;
  using mrjoin::Input;
  using mrjoin::Row;

  const Input orders(Delimited("examples/data/orders.csv"),
                     [](const Row& row, Context<int, std::pair<int, int>>& out) {
                       out.write(row.get<int>("product"),
                                 {row.get<int>("customer"), row.get<int>("quantity")});
                     });
  const Input prices(Delimited("examples/data/products.csv"),
                     [](const Row& row, Context<int, std::int64_t>& out) {
                       out.write(row.get<int>("id"), row.get<std::int64_t>("cents"));
                     });
  const Input regions(Delimited("examples/data/customers.csv"),
                      [](const Row& row, Context<int, std::string>& out) {
                        out.write(row.get<int>("id"), row["region"]);
                      });

  // A join is the source of the next input, whose mapper picks the next key.
  const Input by_customer(inner_join(orders, prices),
                          [](const auto& row, Context<int, std::int64_t>& out) {
                            const auto& [customer, quantity] = row.left;
                            out.write(customer, quantity * row.right);
                          });
  const Input by_region(inner_join(by_customer, regions),
                        [](const auto& row, Context<std::string, std::int64_t>& out) {
                          out.write(row.right, row.left);
                        });
  const auto totals = mrjoin::aggregate(by_region, mrjoin::folds::sum);
  const auto largest = totals.top(10, [](const auto& total) { return total.second; });
  for (const auto& [region, cents] : largest.rows()) std::cout << region << ' ' << cents << '\n';
}
