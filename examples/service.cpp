// A service that enriches requests. It loads its tables once, and then any thread prices orders.

#include <future>
#include <iostream>
#include <mrjoin/join.hpp>
#include <string>
#include <vector>

namespace {

struct Product {
  std::string name;
  int cents = 0;
};

struct Line {
  int product;
  int quantity;
};

struct Request {
  int customer;
  std::vector<Line> lines;
};

void product_by_id(const mrjoin::Row& row, mrjoin::Context<int, Product>& out) {
  out.write(row.get<int>("id"), {row["name"], row.get<int>("cents")});
}

void name_by_id(const mrjoin::Row& row, mrjoin::Context<int, std::string>& out) {
  out.write(row.get<int>("id"), row["name"]);
}

class Shop {
 public:
  explicit Shop(const std::string& folder)
      : products_(mrjoin::Input(mrjoin::Delimited(folder + "/products.csv"), product_by_id)),
        names_(mrjoin::Input(mrjoin::Delimited(folder + "/customers.csv"), name_by_id)) {}

  std::string invoice(const Request& request) const {
    const auto names = names_.find(request.customer);
    std::string text = names.empty() ? "guest" : names[0];
    const auto priced = left_join(mrjoin::keyed(request.lines, &Line::product), products_);
    for (const auto& [id, line, product] : priced.collect()) {
      text += product ? ", " + product->name + " " + std::to_string(line.quantity * product->cents)
                      : ", no product " + std::to_string(id);
    }
    return text;
  }

 private:
  mrjoin::LookupTable<int, Product> products_;
  mrjoin::LookupTable<int, std::string> names_;
};

}  // namespace

int main() {
  const Shop shop("examples/data");
  const std::vector<Request> requests{{1, {{10, 2}, {11, 1}}}, {9, {{12, 3}, {99, 1}}}};
  std::vector<std::future<std::string>> replies;
  replies.reserve(requests.size());
  for (const Request& request : requests) {
    replies.push_back(std::async(std::launch::async, [&] { return shop.invoice(request); }));
  }
  for (auto& reply : replies) std::cout << reply.get() << '\n';
}
