// A join that spills, and yet touches no disk.

#include <iostream>
#include <mrjoin/table_join.hpp>
#include <string>

#include "memory_file_system.hpp"

int main() {
  MemoryFileSystem files;
  std::string& numbers = files.content("numbers.csv") = "n,square\n";
  for (long n = 0; n < 50'000; ++n) {
    numbers += std::to_string(n) + ',' + std::to_string(n * n) + '\n';
  }

  const mrjoin::JoinReport report =
      mrjoin::TableJoin({.path = "numbers.csv", .key = {"square"}},
                        {.path = "numbers.csv", .key = {"n"}})
          .order(mrjoin::RowOrder::left)
          .run(mrjoin::Output::file("powers.csv"), {.memory = 1 << 20, .file_system = &files});
  std::cout << files.content("powers.csv");
  std::cerr << report.summary(mrjoin::ReportDetail::passes);
}
