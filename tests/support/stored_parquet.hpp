// Reads all of a Parquet file as text.
#pragma once

#include <cstddef>
#include <mrjoin/formats/parquet.hpp>
#include <string>
#include <vector>

namespace test {

// Returns each row's texts, with bars between. It throws a GuardError beyond `most` rows.
inline std::vector<std::string> parquet_rows(const std::string& path, std::size_t most = 5000) {
  const auto map = [count = std::size_t{0}, most](const mrjoin::ColumnRow& row,
                                                  mrjoin::Context<int, std::string>& out) mutable {
    if (++count > most) throw mrjoin::GuardError("too many rows");
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      (line += column > 0 ? "|" : "") += row[column];
    }
    out.write(0, line);
  };
  std::vector<std::string> lines;
  const mrjoin::Job job(mrjoin::Input(mrjoin::Parquet(path), map));
  for (const auto& row : job.collect({.memory = 64 << 20, .threads = 1})) {
    lines.push_back(row.second);
  }
  return lines;
}

}  // namespace test
