// Reads structs, filters and joins them, and writes others: paid_sales ORDERS CUSTOMERS OUTPUT.
#include <cstdint>
#include <mrjoin/join.hpp>
#include <string>

// clang-format off
enum class Status : char { open, paid, refunded };
template <> struct mrjoin::TextForm<Status> : mrjoin::EnumNames<"open", "paid", "refunded"> {};

struct Order { std::int64_t id; int customer; Status status; mrjoin::FixedDecimal<2> amount; };
struct Customer { int id; std::string segment; };
struct Sale { std::int64_t id; std::string segment; mrjoin::FixedDecimal<2> amount; };
// clang-format on

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  auto paid = mrjoin::read_as<Order>(argv[1]).filter(
      [](const Order& order) { return order.status == Status::paid; });
  auto customers = mrjoin::read_as<Customer>(argv[2]);
  inner_join(keyed(paid, &Order::customer), keyed(customers, &Customer::id))
      .transform(
          [](const auto& row) { return Sale{row.left.id, row.right.segment, row.left.amount}; })
      .run(mrjoin::Output::file(argv[3]));
}
