// Work on structs in memory, by mrjoin and by hand. It prints a checksum of the rows, and then the
// seconds of the work alone, for each of RUNS. `in_program.py` makes the same tables for Polars.
//
//   in_program WORK ENGINE ORDERS CUSTOMERS RUNS

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <mrjoin/join.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#if __has_include(<boost/unordered/unordered_flat_map.hpp>)
#include <boost/unordered/unordered_flat_map.hpp>
#define HAS_BOOST
#endif

namespace {

using mrjoin::keyed;
using Clock = std::chrono::steady_clock;

struct Order {
  std::int64_t id;
  std::int32_t customer;
  std::int32_t quantity;
  double price;
};

struct Customer {
  std::int32_t id;
  std::int32_t region;
  double credit;
};

using Sale = mrjoin::Joined<std::int32_t, Order, Customer>;

// The columns of Polars' result.
struct FlatSale {
  std::int64_t id;
  std::int32_t customer;
  std::int32_t quantity;
  double price;
  std::int32_t region;
  double credit;
};

const mrjoin::Options two_threads{.threads = 2};

struct Tables {
  // Ids are scattered, and each order has one customer, at random.
  Tables(std::uint32_t order_count, std::uint32_t customer_count) {
    const auto id_of = [](std::uint32_t row) {
      return static_cast<std::int32_t>(row * 2654435761U);
    };
    for (std::uint32_t row = 0; row < customer_count; ++row) {
      customers.push_back({id_of(row), static_cast<std::int32_t>(row % 100), row * 0.5});
    }
    for (std::uint32_t row = 0; row < order_count; ++row) {
      std::uint64_t bits = row * 0x9e3779b97f4a7c15;
      bits = (bits ^ bits >> 32U) * 0x9e3779b97f4a7c15 >> 32U;
      orders.push_back({row, id_of(static_cast<std::uint32_t>(bits % customer_count)),
                        static_cast<std::int32_t>(row % 10), row * 0.25});
    }
  }

  auto join() const {
    return inner_join(keyed(orders, &Order::customer), keyed(customers, &Customer::id));
  }

  std::vector<Order> orders;
  std::vector<Customer> customers;
};

std::int64_t checksum(const Order& order, const Customer& customer) {
  return order.id * customer.region;
}

std::int64_t checksum(const std::vector<Sale>& sales) {
  std::int64_t sum = 0;
  for (const Sale& sale : sales) sum += checksum(sale.left, sale.right);
  return sum;
}
std::int64_t checksum(const std::vector<FlatSale>& sales) {
  std::int64_t sum = 0;
  for (const FlatSale& sale : sales) sum += sale.id * sale.region;
  return sum;
}
std::int64_t checksum(std::int64_t sum) { return sum; }

// The median of so many runs. Checking and freeing a result are no part of the work.
template <class Work>
void time(Work work, std::size_t runs = 1) {
  std::vector<double> seconds(runs);
  std::int64_t sum = 0;
  for (double& each : seconds) {
    const Clock::time_point start = Clock::now();
    const auto result = work();
    each = std::chrono::duration<double>(Clock::now() - start).count();
    sum += checksum(result);
  }
  std::sort(seconds.begin(), seconds.end());
  std::cout << sum << ' ' << seconds[runs / 2] << '\n';
}

template <class Map>
Map map_of(const std::vector<Customer>& customers) {
  Map map;
  map.reserve(customers.size());
  for (const Customer& customer : customers) map.emplace(customer.id, customer);
  return map;
}

template <class Map>
std::vector<Sale> join_by_hand(const std::vector<Order>& orders, const Map& map) {
  std::vector<Sale> sales;
  sales.reserve(orders.size());
  for (const Order& order : orders) {
    const auto found = map.find(order.customer);
    if (found != map.end()) sales.push_back({order.customer, order, found->second});
  }
  return sales;
}

// Calls `serve` with another ten orders each time.
template <class Serve>
void time_requests(const Tables& tables, Serve serve) {
  std::vector<std::vector<Order>> requests;
  for (auto at = tables.orders.begin(); tables.orders.end() - at >= 10 && requests.size() < 10'000;
       at += 10) {
    requests.emplace_back(at, at + 10);
  }
  std::size_t next = 0;
  time([&] { return serve(requests[next++]); }, requests.size());
}

template <class Map>
void by_hand(std::string_view work, const Tables& tables) {
  if (work == "join") {
    return time([&] { return join_by_hand(tables.orders, map_of<Map>(tables.customers)); });
  }
  const Map map = map_of<Map>(tables.customers);
  if (work == "request") {
    return time_requests(tables, [&](const auto& orders) { return join_by_hand(orders, map); });
  }
  time([&] {
    std::int64_t sum = 0;
    for (const Order& order : tables.orders) {
      if (const auto found = map.find(order.customer); found != map.end()) {
        sum += checksum(order, found->second);
      }
    }
    return sum;
  });
}

void with_table(std::string_view work, const Tables& tables) {
  const mrjoin::LookupTable table(keyed(tables.customers, &Customer::id));
  if (work == "request") {
    return time_requests(tables, [&](const auto& orders) {
      return inner_join(keyed(orders, &Order::customer), table).collect();
    });
  }
  time([&] {
    std::int64_t sum = 0;
    for (const Order& order : tables.orders) {
      for (const Customer& customer : table.find(order.customer)) sum += checksum(order, customer);
    }
    return sum;
  });
}

void run(std::string_view work, std::string_view engine, const Tables& tables) {
  std::int64_t sum = 0;
  const auto add = [&sum](const Sale& sale) { sum += checksum(sale.left, sale.right); };
  if (engine == "unordered_map") {
    by_hand<std::unordered_map<std::int32_t, Customer>>(work, tables);
#ifdef HAS_BOOST
  } else if (engine == "unordered_flat_map") {
    by_hand<boost::unordered_flat_map<std::int32_t, Customer>>(work, tables);
#endif
  } else if (engine == "LookupTable") {
    with_table(work, tables);
  } else if (engine == "collect") {
    time([&] { return tables.join().collect(two_threads); });
  } else if (engine == "transform") {
    const auto flatten = [](const auto& row) {
      const auto& [id, customer, quantity, price] = row.left;
      return FlatSale{id, customer, quantity, price, row.right.region, row.right.credit};
    };
    time([&] { return tables.join().transform(flatten).collect(two_threads); });
  } else if (engine == "callback") {
    time([&] {
      tables.join().run(mrjoin::Output::callback(add), two_threads);
      return sum;
    });
  } else if (engine == "rows") {
    time([&] {
      for (const Sale& sale : tables.join().rows(two_threads)) add(sale);
      return sum;
    });
  } else {
    throw std::invalid_argument("this build has no " + std::string(engine));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 6) {
    throw std::invalid_argument("usage: in_program join|find|request ENGINE ORDERS CUSTOMERS RUNS");
  }
  const auto count = [&](int at) { return static_cast<std::uint32_t>(std::stoul(argv[at])); };
  const Tables tables(count(3), count(4));
  for (std::uint32_t runs = count(5); runs > 0; --runs) run(argv[1], argv[2], tables);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
