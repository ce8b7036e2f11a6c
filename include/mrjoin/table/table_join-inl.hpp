#pragma once

#include <string>

#include "mrjoin/table/table_join.hpp"
#include "mrjoin/table/table_run.hpp"

namespace mrjoin::detail {

template <class Out>
JoinReport run_table_join(const TableSettings& settings, const Out& output, Runner& runner) {
  return TableRun<Out>::run(settings, output, runner);
}

template <class Out>
std::string explain_table_join(const TableSettings& settings, Runner& runner) {
  return TableRun<Out>::explain(settings, runner);
}

#ifdef MRJOIN_COMPILED
template JoinReport run_table_join(const TableSettings&, const TextOutput&, Runner&);
template std::string explain_table_join<TextOutput>(const TableSettings&, Runner&);
#endif

}  // namespace mrjoin::detail
