// A table join by the strategy of sort_merge_join.hpp. Run it from the repository's root.

#include <iostream>
#include <mrjoin/table_join.hpp>

#include "sort_merge_join.hpp"

int main() {
  const mrjoin::JoinReport report =
      mrjoin::TableJoin({.path = "examples/data/employee.csv", .key = {"dept_no"}},
                        {.path = "examples/data/dept.csv", .key = {"dept_no"}})
          .kind(mrjoin::JoinKind::left)
          .strategy(SortMergeJoin{})
          .order(mrjoin::RowOrder::left)
          .run(mrjoin::Output::standard_output());
  std::cerr << report.summary();
}
