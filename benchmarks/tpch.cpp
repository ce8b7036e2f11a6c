// TPC-H's queries 3 and 12, which join and then aggregate, as mapper and reducer classes.
//
//   tpch q3|q12 DATA_DIRECTORY OUTPUT

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <mrjoin/join.hpp>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace {

using mrjoin::Delimited;
using mrjoin::Input;
using mrjoin::Mapper;
using mrjoin::Nothing;
using mrjoin::Output;
using mrjoin::Reducer;
using mrjoin::Row;
using Id = std::int64_t;
using Text = std::string_view;

namespace q3 {

constexpr Text day = "1995-03-15";

struct Order {
  Id key = 0;
  std::string date;
  int priority = 0;
  auto fields() { return std::tie(key, date, priority); }
};

struct BuildingCustomer : Mapper<Row, Id, Nothing> {
  static void map(const Row& row, Context& context) {
    if (row["c_mktsegment"] == "BUILDING") context.write(row.get<Id>("c_custkey"), {});
  }
};

struct EarlyOrder : Mapper<Row, Id, Order> {
  static void map(const Row& row, Context& context) {
    if (row["o_orderdate"] >= day) return;
    context.write(row.get<Id>("o_custkey"),
                  {row.get<Id>("o_orderkey"), row.get<std::string>("o_orderdate"),
                   row.get<int>("o_shippriority")});
  }
};

struct ByOrder : Mapper<mrjoin::Joined<Id, Order, Nothing>, Id, Order> {
  static void map(const auto& row, Context& context) { context.write(row.left.key, row.left); }
};

// Few items match, so their price and discount stay text until one has.
struct LateItem : Mapper<Row, Id, mrjoin::Fields<2>> {
  void setup(Context& context) {
    key = context.column("l_orderkey");
    shipped = context.column("l_shipdate");
    price = context.column("l_extendedprice");  // and then l_discount
  }
  void map(const Row& row, Context& context) const {
    if (row[shipped] > day) context.write(row.get<Id>(key), row.fields<2>(price));
  }
  std::size_t key = 0, shipped = 0, price = 0;
};

// In ten-thousandths, which keeps the sum exact.
struct Revenue : Mapper<mrjoin::Joined<Id, mrjoin::Fields<2>, Order>, Order, std::int64_t> {
  static void map(const auto& row, Context& context) {
    const std::string text(row.left.text);
    std::size_t comma = 0;
    const double price = std::stod(text, &comma);
    const double revenue = price * (1 - std::stod(text.substr(comma + 1)));
    context.write(row.right, std::int64_t{std::llround(revenue * 1e4)});
  }
};

struct TopTen : Reducer<Order, std::int64_t, Order, std::int64_t> {
  void reduce(const Order& order, Values& values, Context& /*context*/) {
    std::int64_t sum = 0;
    for (const std::int64_t revenue : values) sum += revenue;
    const auto behind = [&](const auto& each) {
      return each.second != sum ? each.second < sum : each.first.date > order.date;
    };
    best.emplace(std::find_if(best.begin(), best.end(), behind), order, sum);
    if (best.size() > 10) best.pop_back();
  }
  void cleanup(Context& context) {
    for (const auto& [order, sum] : best) context.write(order, sum);
  }
  std::vector<std::pair<Order, std::int64_t>> best;
};

void run(const std::string& data, const std::string& output) {
  const auto orders = left_semi_join(Input(Delimited(data + "/orders.csv"), EarlyOrder{}),
                                     Input(Delimited(data + "/customer.csv"), BuildingCustomer{}));
  const auto items =
      inner_join(Input(Delimited(data + "/lineitem.csv"), LateItem{}), Input(orders, ByOrder{}));
  const auto line = [](const auto& item, mrjoin::TextWriter& out) {
    const auto& [order, sum] = item;
    const std::string fraction = std::to_string(10'000 + sum % 10'000).substr(1);
    out(order.key, std::to_string(sum / 10'000) + "." + fraction, order.date, order.priority);
  };
  const mrjoin::TextFormat csv{",", {"l_orderkey", "revenue", "o_orderdate", "o_shippriority"}};
  mrjoin::Job(TopTen{}, Input(items, Revenue{})).run(Output::file(output, csv).formatted(line));
}

}  // namespace q3

namespace q12 {

struct LateDelivery : Mapper<Row, Id, Text> {
  static void map(const Row& row, Context& context) {
    const Text received = row["l_receiptdate"];
    if (!received.starts_with("1994")) return;
    const Text mode = row["l_shipmode"];
    const Text committed = row["l_commitdate"];
    if ((mode == "MAIL" || mode == "SHIP") && committed < received &&
        row["l_shipdate"] < committed) {
      context.write(row.get<Id>("l_orderkey"), mode);
    }
  }
};

struct IsUrgent : Mapper<Row, Id, bool> {
  static void map(const Row& row, Context& context) {
    const Text priority = row["o_orderpriority"];
    context.write(row.get<Id>("o_orderkey"), priority == "1-URGENT" || priority == "2-HIGH");
  }
};

struct ByMode : Mapper<mrjoin::Joined<Id, bool, Text>, Text, bool> {
  static void map(const auto& row, Context& context) { context.write(row.right, row.left); }
};

struct Count : Reducer<Text, bool, Text, std::pair<std::size_t, std::size_t>> {
  static void reduce(Text mode, Values& values, Context& context) {
    const auto urgent = static_cast<std::size_t>(std::count(values.begin(), values.end(), true));
    context.write(mode, {urgent, values.size() - urgent});
  }
};

void run(const std::string& data, const std::string& output) {
  // Its filter makes the larger file the smaller side.
  const auto items = inner_join(Input(Delimited(data + "/orders.csv"), IsUrgent{}),
                                Input(Delimited(data + "/lineitem.csv"), LateDelivery{}),
                                mrjoin::MapSideJoin(mrjoin::JoinSide::right));
  const mrjoin::TextFormat csv{",", {"l_shipmode", "high_line_count", "low_line_count"}};
  mrjoin::Job(Count{}, Input(items, ByMode{})).run(Output::file(output, csv));
}

}  // namespace q12

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  (Text(argv[1]) == "q3" ? q3::run : q12::run)(argv[2], argv[3]);
}
