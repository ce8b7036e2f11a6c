// What has changed between two snapshots of a table, both of which are sorted by its key.

#include <iostream>
#include <mrjoin/join.hpp>
#include <string>

// clang-format off
struct Stock { int id; std::string name; int count; bool operator==(const Stock&) const = default; };
// clang-format on

int main() {
  const auto snapshot = [](const char* path) {
    return keyed(mrjoin::read_as<Stock>(path), &Stock::id);
  };
  const auto changes = full_join(snapshot("examples/data/monday.csv"),
                                 snapshot("examples/data/tuesday.csv"), mrjoin::MergeJoin{})
                           .filter([](const auto& row) { return row.left != row.right; });
  for (const auto& [id, before, after] : changes.rows()) {
    std::cout << id << (!before ? " added" : !after ? " removed" : " changed") << '\n';
  }
}
