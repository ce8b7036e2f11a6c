// Joins vectors of plain structs, with no file and no mapper.

#include <iostream>
#include <mrjoin/join.hpp>
#include <string>
#include <vector>

int main() {
  using mrjoin::keyed;
  // clang-format off
  struct Book { std::string title; int author; };
  struct Author { int id; std::string name; std::string country; };
  std::vector<Book> books{{"Emma", 1}, {"Beowulf", 0}, {"Persuasion", 1}};
  std::vector<Author> authors{{1, "Austen", "GB"}};
  auto rows = inner_join(keyed(books, &Book::author), keyed(authors, &Author::id)).collect();
  // clang-format on
  for (const auto& [id, book, author] : rows) {
    std::cout << book.title << ": " << author.name << '\n';
  }

  struct Country {
    std::string code;
    std::string name;
  };
  const std::vector<Country> countries{{"GB", "Britain"}};
  auto written = inner_join(keyed(books, &Book::author), keyed(authors, &Author::id));
  auto by_country = keyed(written, [](const auto& row) { return row.right.country; });
  for (const auto& row : left_join(by_country, keyed(countries, &Country::code)).rows()) {
    std::cout << row.left.left.title << ": " << (row.right ? row.right->name : "?") << '\n';
  }
}
