// Prints the median microseconds of a join of two ten-row tables in memory, with default options.

#include <algorithm>
#include <chrono>
#include <iostream>
#include <mrjoin/join.hpp>
#include <string>
#include <utility>
#include <vector>

int main() {
  using Entry = std::pair<int, std::string>;
  using Clock = std::chrono::steady_clock;
  std::vector<Entry> table;
  while (table.size() < 10) table.emplace_back(table.size(), std::to_string(table.size()));
  const mrjoin::Input side(mrjoin::in_memory(table),
                           [](const Entry& entry, mrjoin::Context<int, std::string>& context) {
                             context.write(entry.first, entry.second);
                           });

  std::vector<double> times(1001);
  for (double& time : times) {
    const Clock::time_point start = Clock::now();
    std::vector<mrjoin::Joined<int, std::string, std::string>> rows;
    inner_join(side, side).run(mrjoin::Output::container(rows));
    time = std::chrono::duration<double, std::micro>(Clock::now() - start).count();
    if (rows.size() != table.size()) return 1;
  }
  std::sort(times.begin(), times.end());
  std::cout << times[times.size() / 2] << '\n';
}
