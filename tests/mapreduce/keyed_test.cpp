#include <algorithm>
#include <atomic>
#include <catch2/catch.hpp>
#include <deque>
#include <list>
#include <map>
#include <mrjoin/join.hpp>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "support/pipelines.hpp"
#include "support/random.hpp"

namespace keyed_test {

using Catch::Contains;
using mrjoin::keyed;
using mrjoin::Output;
using test::sorted;
using test::Strings;

// Neither has `fields()`.
struct Order {
  int id = 0;
  std::optional<int> customer;
  std::string product;
  auto operator<=>(const Order&) const = default;
};

struct Customer {
  int id = 0;
  std::string name;
  auto operator<=>(const Customer&) const = default;
};

using Sale = mrjoin::Joined<std::optional<int>, std::optional<Order>, std::optional<Customer>>;

auto join_all(const std::vector<Order>& orders, const std::vector<Customer>& customers) {
  return full_join(keyed(orders, &Order::customer), keyed(customers, &Customer::id));
}

std::vector<Sale> model(const std::vector<Order>& orders, const std::vector<Customer>& customers) {
  std::multimap<int, std::size_t> by_id;
  for (std::size_t i = 0; i < customers.size(); ++i) by_id.emplace(customers[i].id, i);
  std::vector<bool> matched(customers.size());
  std::vector<Sale> sales;
  for (const Order& order : orders) {
    auto [at, end] = by_id.equal_range(order.customer.value_or(-1));
    if (at == end) sales.push_back({order.customer, order, {}});
    for (; at != end; ++at) {
      sales.push_back({order.customer, order, customers[at->second]});
      matched[at->second] = true;
    }
  }
  for (std::size_t i = 0; i < customers.size(); ++i) {
    if (!matched[i]) sales.push_back({customers[i].id, {}, customers[i]});
  }
  return sorted(sales);
}

TEST_CASE("plain structs give the model's rows, in every output and also through the disk",
          "[keyed]") {
  const auto [count, memory] =
      GENERATE(table<int, std::size_t>({{0, 0}, {40, 0}, {12'000, test::least_memory}}));
  test::Random random(1);
  std::vector<Order> orders;
  std::vector<Customer> customers;
  const auto any_id = [&, keys = count] {
    return static_cast<int>(random.below(static_cast<std::size_t>(keys)));
  };
  for (int i = 0; i < count; ++i) {
    orders.push_back({i, random.one_in(9) ? std::nullopt : std::optional(any_id()),
                      std::string(random.below(40), 'p')});
    customers.push_back({any_id(), std::to_string(i)});
  }
  const std::vector<Sale> expected = model(orders, customers);
  const mrjoin::Options options{.memory = memory, .threads = 3};
  const auto join = join_all(orders, customers);
  CHECK((sorted(join.collect(options)) == expected));

  std::vector<Sale> sales;
  const auto report =
      join.run(Output::callback([&](const Sale& sale) { sales.push_back(sale); }), options);
  CHECK((sorted(std::exchange(sales, {})) == expected));
  CHECK((report.spilled_bytes > 0) == (memory != 0));

  for (Sale& sale : join.rows(options)) sales.push_back(std::move(sale));
  CHECK((sorted(sales) == expected));

  std::deque<Sale> more(1);
  join.run(Output::container(more), options);
  CHECK((sorted(std::vector(more.begin() + 1, more.end())) == expected));
}

TEST_CASE("a large result keeps the order of its stream", "[keyed]") {
  std::vector<Order> orders(60'000);
  for (int i = 0; Order & order : orders) order = {i, i % 2, "p"}, ++i;
  const std::vector<Customer> customers{{0, "even"}, {1, "odd"}};
  const auto sales = join_all(orders, customers).collect({.threads = 3});
  CHECK(std::ranges::equal(sales, orders, [&](const Sale& sale, const Order& order) {
    return sale.left == order && sale.right == customers.at(static_cast<std::size_t>(order.id % 2));
  }));
}

// It can be neither made by default, nor assigned, nor moved.
struct Counted {
  Counted(int number, int& counter) : id(number), copies(counter) {}
  Counted(const Counted& other) : id(other.id), copies(other.copies) {
    if (++copies == 1000) throw std::runtime_error("no more copies");
  }
  Counted& operator=(const Counted&) = delete;
  ~Counted() = default;

  const int id;
  int& copies;
};

TEST_CASE("an element is copied only into the result, however long the chain", "[keyed]") {
  int copies = 0;
  std::list<Counted> all;
  for (int id = 0; id < 4; ++id) all.emplace_back(id, copies);
  const auto by_id = keyed(all, &Counted::id);
  auto next = left_join(keyed(all, [](const Counted& each) { return each.id + 1; }), by_id);
  next.on([](const Counted& /*left*/, const Counted& right) { return right.id != 2; });
  const auto by_next = keyed(next, [](const auto& row) { return row.right ? row.right->id : -1; });
  auto chain = inner_join(by_next, by_id);
  chain.on([](const auto& left, const auto& right) { return (*left.right).id == right.id; });
  const auto rows = chain.collect();
  std::vector<std::tuple<int, int, int>> ids;
  ids.reserve(rows.size());
  for (const auto& row : rows) ids.emplace_back(row.left.left.id, row.left.right->id, row.right.id);
  CHECK((sorted(ids) == std::vector<std::tuple<int, int, int>>{{0, 1, 1}, {2, 3, 3}}));
  CHECK(copies == 6);

  copies = 996;
  std::vector<decltype(chain)::Item> none;
  CHECK_THROWS_WITH(chain.run(Output::container(none)), "no more copies");
  CHECK(none.empty());
}

TEST_CASE("a join's item reaches a key function, a mapper and a formatter", "[keyed]") {
  const auto sales = join_all({}, {});
  STATIC_REQUIRE(std::is_same_v<decltype(sales)::Item, Sale>);
  // Both containers are temporaries.
  const auto kept =
      full_join(keyed(std::vector<Order>{{7, 1, "tea"}, {8, {}, "jam"}}, &Order::customer),
                keyed(std::vector<Customer>{{1, "Ann"}}, &Customer::id));
  const auto name_of = [](const Sale& sale) {
    return sale.right ? std::string_view(sale.right->name) : "?";
  };
  const auto keys_by = [&](auto key) {
    Strings keys;
    for (const auto& row : mrjoin::Job(keyed(kept, key)).collect()) keys.push_back(row.first);
    return sorted(keys);
  };
  CHECK(keys_by(name_of) == Strings{"?", "Ann"});
  CHECK(keys_by([&](const auto& view) { return name_of(view); }) == Strings{"?", "Ann"});
  CHECK(keys_by([](const auto& view) { return view.right.value_or(Customer{0, "?"}).name; }) ==
        Strings{"?", "Ann"});
  CHECK(keys_by([](const auto& view) {
          const auto& [id, order, customer] = view;
          return customer == std::nullopt ? std::string_view(order.value().product)
                                          : customer->name;
        }) == Strings{"Ann", "jam"});

  const auto map = [&](const Sale& sale, mrjoin::Context<std::string, std::string>& out) {
    out.write(name_of(sale), sale.left->product);
  };
  CHECK((sorted(mrjoin::Job(mrjoin::Input(kept, map)).collect()) ==
         test::Entries{{"?", "jam"}, {"Ann", "tea"}}));

  const test::Folder folder;
  kept.run(Output::file(folder / "out").formatted([&](const Sale& sale, mrjoin::TextWriter& out) {
    out(sale.left->id, name_of(sale));
  }));
  CHECK(sorted(test::lines_of(folder.read("out"))) == Strings{"7\tAnn", "8\t?"});
}

TEST_CASE("a reducer gets whole elements, with a Codec or without", "[keyed]") {
  const std::vector<Order> orders{{1, 1, "tea"}, {2, 2, "jam"}, {4, 1, "tea"}, {8, 3, "tea"}};
  const std::vector<Customer> customers{{1, "Ann"}, {2, "Bob"}};
  const auto sum_ids = [](const std::string& key, mrjoin::Values<Sale>& sales,
                          mrjoin::Context<std::string, int>& out) {
    int sum = 0;
    for (const Sale& sale : sales) sum += sale.right ? sale.left->id : 0;
    out.write(key, sum);
  };
  using Sum = std::pair<std::string, int>;
  const auto by_product =
      keyed(join_all(orders, customers), [](const auto& sale) { return sale.left->product; });
  const mrjoin::Job sums(sum_ids, by_product);
  CHECK((sums.collect() == std::vector<Sum>{{"jam", 2}, {"tea", 5}}));

  const auto least = [](int /*key*/, mrjoin::Values<Sum>& values,
                        mrjoin::Context<std::string, int>& out) {
    out.write(values.begin()->first, values.begin()->second);
  };
  const std::vector<Sum> more{{"oil", 5}, {"ale", 5}};
  mrjoin::Job first(least, keyed(sums, &Sum::second), keyed(more, &Sum::second));
  CHECK((first.sort_values().collect() == std::vector<Sum>{{"jam", 2}, {"ale", 5}}));
}

TEST_CASE("a key of references or views becomes one that owns its parts", "[keyed]") {
  const std::map<int, Customer> customers{{1, {1, "Ann"}}};
  const auto rows =
      mrjoin::Job(keyed(customers | std::views::values, [](const Customer& each) {
        return std::tuple_cat(std::tie(each.id), std::tuple(std::string_view(each.name), "x"));
      })).collect();
  CHECK((rows.at(0).first == std::tuple<int, std::string, std::string>(1, "Ann", "x")));
  STATIC_REQUIRE(
      std::is_same_v<decltype(rows.at(0).first), std::tuple<int, std::string, std::string>>);
}

TEST_CASE("a key in an array of char ends with the array", "[keyed]") {
  struct Place {
    char code[2];  // NOLINT(*-c-arrays)
    char rest;
  };
  const auto rows =
      mrjoin::Job(keyed(std::vector<Place>{{{'G', 'B'}, 'x'}, {"D", 'x'}}, &Place::code)).collect();
  CHECK(rows.at(0).first == "GB");
  CHECK(rows.at(1).first == "D");
}

TEST_CASE("a reducer takes the elements of a map", "[keyed]") {
  using Element = std::pair<std::string, Customer>;
  const std::map<std::string, Customer> customers{{"a", {1, "Ann"}}};
  const auto reduce = [](int /*key*/, mrjoin::Values<Element>& values,
                         mrjoin::Context<std::string, std::string>& out) {
    for (const auto& [code, customer] : values) out.write(code, customer.name);
  };
  const auto by_id = keyed(customers, [](const auto& element) { return element.second.id; });
  CHECK((mrjoin::Job(reduce, by_id).collect() == test::Entries{{"a", "Ann"}}));
}

TEST_CASE("a format whose items own their text can be keyed", "[keyed]") {
  const test::Folder folder;
  const test::Entries entries{{"a", "x"}, {"b", "y"}};
  test::write_entries(entries, Output::file(folder / "seq", mrjoin::SequenceFileFormat{}));
  using Entry = test::Entries::value_type;
  const auto rows = mrjoin::Job(keyed(test::TextFile(folder / "seq"), &Entry::second)).collect();
  CHECK((rows == std::vector<std::pair<std::string, Entry>>{{"x", entries[0]}, {"y", entries[1]}}));
}

// As std::regex_iterator does, it says that it is a forward one and holds its own value.
struct StashingIterator {
  using iterator_category = std::forward_iterator_tag;
  using value_type = int;
  using difference_type = std::ptrdiff_t;

  const int& operator*() const { return value; }
  StashingIterator& operator++() { return ++value, *this; }
  StashingIterator operator++(int) { return {value++}; }
  bool operator==(const StashingIterator&) const = default;

  int value = 0;
};

TEST_CASE("elements that live in their iterator are refused, not misread", "[keyed]") {
  const std::ranges::subrange numbers(StashingIterator{0}, StashingIterator{3});
  CHECK_THROWS_WITH(mrjoin::Job(keyed(numbers, std::identity())).collect(),
                    Contains("live in its iterator"));
}

}  // namespace keyed_test
