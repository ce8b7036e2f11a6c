// The pipelines section's programs that are no example:
//
//   pipelines tuned ORDERS CUSTOMERS OUTPUT    examples/paid_sales.cpp, with mapper classes
//   pipelines sort ORDERS MEBIBYTES OUTPUT     order_by; with 0, in the default budget

#include <cstddef>
#include <mrjoin/join.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace {

using Money = mrjoin::FixedDecimal<2>;

// It filters before it parses, and copies no string.
struct PaidOrders : mrjoin::Mapper<mrjoin::Row, int, std::pair<long, Money>> {
  static void map(const mrjoin::Row& row, Context& context) {
    if (row["status"] != "paid") return;
    context.write(row.get<int>("customer"), {row.get<long>("id"), row.get<Money>("amount")});
  }
};

struct Segments : mrjoin::Mapper<mrjoin::Row, int, std::string_view> {
  static void map(const mrjoin::Row& row, Context& context) {
    context.write(row.get<int>("id"), row["segment"]);
  }
};

void join_with_mappers(const char* orders, const char* customers, const char* output) {
  using mrjoin::Delimited;
  using mrjoin::Input;
  inner_join(Input(Delimited(orders), PaidOrders{}), Input(Delimited(customers), Segments{}))
      .run(mrjoin::Output::file(output, {.columns = {"id", "segment", "amount"}})
               .formatted([](const auto& row, mrjoin::TextWriter& out) {
                 out(row.left.first, row.right, row.left.second);
               }));
}

struct Order {
  long id;
  int customer;
  int product;
  int store;
  std::string currency;
  std::string status;
  Money amount;
};

void sort(const char* orders, std::size_t memory, const char* output) {
  mrjoin::read_as<Order>(orders)
      .order_by(&Order::amount)
      .run(mrjoin::Output::file(output), {.memory = memory});
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  if (std::string_view(argv[1]) == "tuned") {
    join_with_mappers(argv[2], argv[3], argv[4]);
  } else {
    sort(argv[2], std::stoul(argv[3]) << 20U, argv[4]);
  }
}
