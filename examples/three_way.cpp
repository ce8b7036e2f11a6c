// Three inputs joined in one shuffle: each customer's name, number of orders and open tickets.
// Run it from the repository's root.

#include <cstddef>
#include <mrjoin/join.hpp>
#include <string>
#include <tuple>

namespace {

using Fact = mrjoin::Tagged<std::string, mrjoin::Nothing, std::string>;  // name, order, ticket
using Out = mrjoin::Context<int, Fact>;
using Line = std::tuple<std::string, std::size_t, std::string>;

void customer(const mrjoin::Row& row, Out& out) {
  out.write(row.get<int>("id"), Fact::as<0>(row["name"]));
}
void order(const mrjoin::Row& row, Out& out) {
  out.write(row.get<int>("customer"), Fact::as<1>({}));
}
void ticket(const mrjoin::Row& row, Out& out) {
  out.write(row.get<int>("customer"), Fact::as<2>(row["subject"]));
}

void combine(int id, mrjoin::Values<Fact>& facts, mrjoin::Context<int, Line>& out) {
  for (const std::string& name : facts.tagged<0>()) {
    for (const std::string& subject : facts.tagged<2>()) {
      out.write(id, {name, facts.tagged<1>().size(), subject});
    }
  }
}

}  // namespace

int main() {
  using mrjoin::Delimited;
  using mrjoin::Input;
  mrjoin::Job(combine, Input(Delimited("examples/data/customers.csv"), customer),
              Input(Delimited("examples/data/orders.csv"), order),
              Input(Delimited("examples/data/tickets.csv"), ticket))
      .sort_values()
      .run(mrjoin::Output::standard_output());
}
