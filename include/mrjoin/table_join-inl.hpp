#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/table/stored/store_table.hpp"
#include "mrjoin/table/table_run.hpp"
#include "mrjoin/table_join.hpp"

namespace mrjoin::detail {

MRJOIN_INLINE JoinReport run_table_join(const TableSettings& settings,
                                        std::shared_ptr<TableOutput> output, Runner& runner) {
  return engine_of(runner).environment().wording_errors(
      [&] { return TableRun::run(settings, std::move(output), engine_of(runner)); });
}

MRJOIN_INLINE std::shared_ptr<TableOutput> table_output(const TextOutput& output) {
  return std::make_shared<TextTableOutput>(output);
}

MRJOIN_INLINE std::shared_ptr<TableOutput> partitioned(std::shared_ptr<TableOutput> files,
                                                       const std::vector<std::string>& columns) {
  files->partition_columns = columns;
  return files;
}

MRJOIN_ON_DEMAND Counters store_table(const TableSettings& settings, const std::string& path,
                                      Runner& runner) {
  return engine_of(runner).environment().wording_errors(
      [&] { return TableStore::run(settings, path, engine_of(runner)); });
}

MRJOIN_ON_DEMAND TableFormat lookup_format() {
  static constexpr TableReading reading{
      lookup_magic,
      [](const Table& table, const std::vector<ColumnQuestions>& questions,
         Storage& storage) -> std::unique_ptr<TableSource> {
        return std::make_unique<StoredTable>(table, questions, storage);
      }};
  return &reading;
}

MRJOIN_INLINE std::string explain_table_join(const TableSettings& settings, Runner& runner) {
  return engine_of(runner).environment().wording_errors(
      [&] { return TableRun::explain(settings, engine_of(runner)); });
}

}  // namespace mrjoin::detail
