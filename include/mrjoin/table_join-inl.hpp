#pragma once

#include <string>

#include "mrjoin/table/table_run.hpp"
#include "mrjoin/table_join.hpp"

namespace mrjoin::detail {

MRJOIN_INLINE JoinReport run_table_join(const TableSettings& settings, TableOutput& output,
                                        Runner& runner) {
  return engine_of(runner).environment().wording_errors(
      [&] { return TableRun::run(settings, output, engine_of(runner)); });
}

MRJOIN_INLINE JoinReport run_table_join(const TableSettings& settings, const TextOutput& output,
                                        Runner& runner) {
  TextTableOutput text(output);
  return run_table_join(settings, text, runner);
}

MRJOIN_INLINE std::string explain_table_join(const TableSettings& settings, Runner& runner) {
  return engine_of(runner).environment().wording_errors(
      [&] { return TableRun::explain(settings, engine_of(runner)); });
}

}  // namespace mrjoin::detail
