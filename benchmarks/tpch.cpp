// TPC-H's queries 3, 5, 10 and 12, with structs and verbs.
//
//   tpch q3|q5|q10|q12[-parquet] DATA_DIRECTORY OUTPUT

#include <chrono>
#include <cstdint>
#include <mrjoin/formats/parquet.hpp>
#include <mrjoin/join.hpp>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace {

using namespace mrjoin;  // NOLINT(*-using-namespace)
using namespace std::chrono_literals;
using Date = std::chrono::sys_days;
using Money = FixedDecimal<2>;
using Revenue = FixedDecimal<4>;

template <class Format>
struct Files {
  template <class T>
  auto read(const std::string& table) const {
    return read_as<T>(Format(data + '/' + table + extension));
  }
  auto csv(std::vector<std::string> columns) const {
    return Output::file(output, TextFormat{",", std::move(columns)});
  }

  std::string data;
  std::string extension;
  std::string output;
};

Revenue revenue_of(const auto& item) { return item.l_extendedprice * (Money(1) - item.l_discount); }

// clang-format off
struct Nation { int n_nationkey, n_regionkey; std::string n_name; };

namespace q3 {
struct Customer { int c_custkey; std::string c_mktsegment; };
struct Order { int o_orderkey, o_custkey; Date o_orderdate; int o_shippriority; };
struct Item { int l_orderkey; Money l_extendedprice, l_discount; Date l_shipdate; };
}
namespace q5 {
struct Region { int r_regionkey; std::string r_name; };
struct Customer { int c_custkey, c_nationkey; };
struct Supplier { int s_suppkey, s_nationkey; };
struct Order { int o_orderkey, o_custkey; Date o_orderdate; };
struct Item { int l_orderkey, l_suppkey; Money l_extendedprice, l_discount; };
struct Placed { int id, nation; std::string name; };
struct Sale { int supplier, nation; std::string name; Revenue revenue; };
}
namespace q10 {
struct Customer { int c_custkey, c_nationkey; std::string c_name; Money c_acctbal; std::string c_address, c_phone, c_comment; };
struct Order { int o_orderkey, o_custkey; Date o_orderdate; };
struct Item { int l_orderkey; Money l_extendedprice, l_discount; std::string l_returnflag; };
}
namespace q12 {
struct Order { int o_orderkey; std::string o_orderpriority; };
struct Item { int l_orderkey; Date l_shipdate, l_commitdate, l_receiptdate; std::string l_shipmode; };
}
// clang-format on

void shipping_priority(const auto& files) {
  using namespace q3;  // NOLINT(*-using-namespace)
  static constexpr Date day = 1995y / 3 / 15;
  const auto building =
      files.template read<Customer>("customer").filter([](const Customer& customer) {
        return customer.c_mktsegment == "BUILDING";
      });
  const auto early = files.template read<Order>("orders").filter(
      [](const Order& order) { return order.o_orderdate < day; });
  const auto late = files.template read<Item>("lineitem").filter([](const Item& item) {
    return item.l_shipdate > day;
  });
  const auto orders =
      left_semi_join(keyed(early, &Order::o_custkey), keyed(building, &Customer::c_custkey))
          .transform([](const auto& row) { return row.left; });
  inner_join(keyed(late, &Item::l_orderkey), keyed(orders, &Order::o_orderkey))
      .group_by([](const auto& row) { return row.right; },
                folds::sum([](const auto& row) { return revenue_of(row.left); }))
      .top(10,
           [](const auto& group) {
             return std::tuple(group.second, Descending{group.first.o_orderdate});
           })
      .transform([](const auto& group) {
        const auto& [order, revenue] = group;
        return std::tuple(order.o_orderkey, revenue, order.o_orderdate, order.o_shippriority);
      })
      .run(files.csv({"l_orderkey", "revenue", "o_orderdate", "o_shippriority"}));
}

void local_supplier_volume(const auto& files) {
  using namespace q5;  // NOLINT(*-using-namespace)
  const auto asia = files.template read<Region>("region").filter(
      [](const Region& region) { return region.r_name == "ASIA"; });
  const auto orders = files.template read<Order>("orders").filter([](const Order& order) {
    return order.o_orderdate >= Date(1994y / 1 / 1) && order.o_orderdate < Date(1995y / 1 / 1);
  });
  const auto nations =
      left_semi_join(keyed(files.template read<Nation>("nation"), &Nation::n_regionkey),
                     keyed(asia, &Region::r_regionkey))
          .transform([](const auto& row) { return row.left; });
  const auto buyers =
      inner_join(keyed(files.template read<Customer>("customer"), &Customer::c_nationkey),
                 keyed(nations, &Nation::n_nationkey))
          .transform([](const auto& row) {
            return Placed{row.left.c_custkey, row.key, row.right.n_name};
          });
  const auto bought = inner_join(keyed(orders, &Order::o_custkey), keyed(buyers, &Placed::id))
                          .transform([](const auto& row) {
                            return Placed{row.left.o_orderkey, row.right.nation, row.right.name};
                          });
  const auto sales =
      inner_join(keyed(files.template read<Item>("lineitem"), &Item::l_orderkey),
                 keyed(bought, &Placed::id))
          .transform([](const auto& row) {
            return Sale{row.left.l_suppkey, row.right.nation, row.right.name, revenue_of(row.left)};
          });
  left_semi_join(
      keyed(sales, [](const Sale& sale) { return Supplier{sale.supplier, sale.nation}; }),
      keyed(files.template read<Supplier>("supplier"),
            [](const Supplier& supplier) { return supplier; }))
      .transform([](const auto& row) { return row.left; })
      .group_by(&Sale::name, folds::sum(&Sale::revenue))
      .order_by([](const auto& group) { return Descending{group.second}; })
      .run(files.csv({"n_name", "revenue"}));
}

void returned_items(const auto& files) {
  using namespace q10;  // NOLINT(*-using-namespace)
  const auto orders = files.template read<Order>("orders").filter([](const Order& order) {
    return order.o_orderdate >= Date(1993y / 10 / 1) && order.o_orderdate < Date(1994y / 1 / 1);
  });
  const auto returned = files.template read<Item>("lineitem").filter([](const Item& item) {
    return item.l_returnflag == "R";
  });
  const auto lost =
      inner_join(keyed(returned, &Item::l_orderkey), keyed(orders, &Order::o_orderkey))
          .group_by([](const auto& row) { return row.right.o_custkey; },
                    folds::sum([](const auto& row) { return revenue_of(row.left); }));
  const auto known =
      inner_join(keyed(files.template read<Customer>("customer"), &Customer::c_custkey),
                 keyed(lost, [](const auto& group) { return group.first; }));
  inner_join(keyed(known, [](const auto& row) { return row.left.c_nationkey; }),
             keyed(files.template read<Nation>("nation"), &Nation::n_nationkey))
      .top(20, [](const auto& row) { return row.left.right.second; })
      .transform([](const auto& row) {
        const Customer& customer = row.left.left;
        return std::tuple(customer.c_custkey, customer.c_name, row.left.right.second,
                          customer.c_acctbal, row.right.n_name, customer.c_address,
                          customer.c_phone, customer.c_comment);
      })
      .run(files.csv({"c_custkey", "c_name", "revenue", "c_acctbal", "n_name", "c_address",
                      "c_phone", "c_comment"}));
}

void shipping_modes(const auto& files) {
  using namespace q12;  // NOLINT(*-using-namespace)
  const auto late = files.template read<Item>("lineitem").filter([](const Item& item) {
    return (item.l_shipmode == "MAIL" || item.l_shipmode == "SHIP") &&
           item.l_commitdate < item.l_receiptdate && item.l_shipdate < item.l_commitdate &&
           item.l_receiptdate >= Date(1994y / 1 / 1) && item.l_receiptdate < Date(1995y / 1 / 1);
  });
  const auto is_high = [](const auto& row) {
    return row.left.o_orderpriority == "1-URGENT" || row.left.o_orderpriority == "2-HIGH";
  };
  inner_join(keyed(files.template read<Order>("orders"), &Order::o_orderkey),
             keyed(late, &Item::l_orderkey))
      .group_by([](const auto& row) { return row.right.l_shipmode; }, folds::sum(is_high),
                folds::sum([is_high](const auto& row) { return !is_high(row); }))
      .run(files.csv({"l_shipmode", "high_line_count", "low_line_count"}));
}

bool run(std::string_view query, const auto& files) {
  if (query == "q3") return shipping_priority(files), true;
  if (query == "q5") return local_supplier_volume(files), true;
  if (query == "q10") return returned_items(files), true;
  if (query == "q12") return shipping_modes(files), true;
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const std::string_view name = argv[1];
  const std::string_view query = name.substr(0, name.find('-'));
  const bool is_known = name.ends_with("-parquet")
                            ? run(query, Files<Parquet>{argv[2], ".parquet", argv[3]})
                            : run(query, Files<Delimited>{argv[2], ".csv", argv[3]});
  return is_known ? 0 : 2;
}
