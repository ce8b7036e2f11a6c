// A service that answers from a lookup file, and takes up a new one while it does.

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <mrjoin/lookup_file.hpp>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace {

// clang-format off
struct Price { std::string item; int day; int cents; };
using Key = std::pair<std::string, int>;
using Prices = mrjoin::LookupFile<Key, Price>;
// clang-format on

void publish(const std::vector<Price>& prices, const std::string& path) {
  const auto key_of = [](const Price& price) { return Key(price.item, price.day); };
  mrjoin::write_lookup_file(mrjoin::keyed(prices, key_of), path);
}

class Shop {
 public:
  explicit Shop(const std::string& path) : prices_(path) {}

  void reload(const std::string& path) {
    Prices fresh(path);  // if this throws, the earlier file stays in use
    const std::lock_guard lock(mutex_);
    std::swap(prices_, fresh);
  }

  std::optional<int> cents(const std::string& item, int day) const {
    const Prices prices = current();
    for (const Price& price : prices.find_as_of({item, day})) return price.cents;
    return std::nullopt;
  }

 private:
  Prices current() const {
    const std::lock_guard lock(mutex_);
    return prices_;
  }

  mutable std::mutex mutex_;
  Prices prices_;
};

}  // namespace

int main() {
  std::string folder = std::filesystem::temp_directory_path() / "prices-XXXXXX";
  if (::mkdtemp(folder.data()) == nullptr) return 1;
  const std::string path = folder + "/prices.lookup";

  publish({{"bolt", 1, 10}, {"bolt", 20, 12}}, path);
  Shop shop(path);
  publish({{"bolt", 1, 10}, {"bolt", 20, 12}, {"bolt", 25, 15}}, path);
  std::cout << "before the reload: " << shop.cents("bolt", 30).value_or(0) << '\n';
  shop.reload(path);
  std::cout << "after it: " << shop.cents("bolt", 30).value_or(0) << '\n';
  std::filesystem::remove_all(folder);
}
