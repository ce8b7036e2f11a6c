#pragma once

#include <string>

#include "mrjoin/table/table_join.hpp"
#include "mrjoin/table/table_run.hpp"

namespace mrjoin::detail {

MRJOIN_ON_DEMAND JoinReport run_table_join(const TableSettings& settings, TableOutput& output,
                                           Runner& runner) {
  return TableRun<>::run(settings, output, runner);
}

MRJOIN_ON_DEMAND JoinReport run_table_join(const TableSettings& settings, const TextOutput& output,
                                           Runner& runner) {
  TextTableOutput<> text(output);
  return TableRun<>::run(settings, text, runner);
}

MRJOIN_ON_DEMAND std::string explain_table_join(const TableSettings& settings, Runner& runner) {
  return TableRun<>::explain(settings, runner);
}

}  // namespace mrjoin::detail
