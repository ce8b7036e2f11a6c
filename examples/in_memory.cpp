// Joins two vectors of structs, with no file anywhere: the way to unit-test a mapper.

#include <iostream>
#include <mrjoin/join.hpp>
#include <string>
#include <tuple>
#include <vector>

namespace {

struct Book {
  std::string title;
  int author = 0;
  auto fields() { return std::tie(title, author); }
};

struct Author {
  int id = 0;
  std::string name;
};

}  // namespace

int main() {
  const std::vector<Book> books{{"Emma", 1}, {"Beowulf", 0}, {"Persuasion", 1}};
  const std::vector<Author> authors{{1, "Austen"}};

  const auto by_author = [](const Book& book, mrjoin::Context<int, Book>& out) {
    out.write(book.author, book);
  };
  const auto by_id = [](const Author& author, mrjoin::Context<int, std::string>& out) {
    out.write(author.id, author.name);
  };
  const auto join = left_join(mrjoin::Input(mrjoin::in_memory(books), by_author),
                              mrjoin::Input(mrjoin::in_memory(authors), by_id));
  std::vector<decltype(join)::Item> rows;
  join.run(mrjoin::Output::container(rows));
  for (const auto& [id, book, name] : rows) {
    std::cout << book.title << ": " << name.value_or("unknown") << '\n';
  }
}
