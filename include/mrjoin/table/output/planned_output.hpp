// An output of one run of a table join: its own, or one of unmatched rows.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/operators/output/run_outputs.hpp"
#include "mrjoin/table/output/table_output.hpp"

namespace mrjoin::detail {

// It is opened before any table is, and gets its columns later.
class PlannedTableOutput {
 public:
  explicit PlannedTableOutput(std::shared_ptr<TableOutput> output)
      : output_(std::move(output)), run_output_(std::make_shared<RunOutput>(code_of(*output_))) {}

  const RunOutputPtr& run_output() const { return run_output_; }

  // Adds the segments of the result's columns, which come from the first `count` tables.
  void add_columns(ResultColumns result, std::size_t count, bool has_row_ids, OutputPlan& plan) {
    if (const std::vector<std::string>& names = output_->partition_columns; !names.empty()) {
      folders_ = plan.write(result.take(find_partition_columns(names, result.names())), count);
      plan.for_each_segment(folders_, [](Segment& each) { each.form = Segment::text_cells; });
    }
    columns_ = plan.write(std::move(result), count);
    folders_.has_row_ids = columns_.has_row_ids = has_row_ids;
  }

  // Call it once all outputs have added their columns.
  void make_writer(const std::vector<std::unique_ptr<TableSource>>& tables, OutputPlan& plan,
                   const std::string& fill, bool has_header, bool is_streamed) {
    const bool may_borrow = is_streamed && folders_.steps.empty();
    run_output_->set_loop(
        output_->writer({tables, plan, columns_, folders_, fill, has_header, may_borrow}));
  }

 private:
  static OutputCode code_of(const TableOutput& output) {
    OutputCode code{output.target()};
    if (!output.partition_columns.empty()) {
      code.open = [](EngineRunner& runner, const Target& target, OutputState& state) {
        return open_partitioned(runner, target, state);
      };
    }
    return code;
  }

  std::shared_ptr<TableOutput> output_;
  OutputColumns columns_;
  OutputColumns folders_;
  RunOutputPtr run_output_;
};

}  // namespace mrjoin::detail
