// The last pass of a run: a reader's items go to an output.
#pragma once

#include <cstddef>
#include <cstdint>

#include "mrjoin/operators/output/run_output.hpp"
#include "mrjoin/operators/read_items.hpp"

namespace mrjoin::detail {

// The phase that has last moved a step's items, which decides the part files of a directory.
enum class Phase : std::uint8_t {
  map,       // one part-m file if the items are ordered, and otherwise one for each worker
  shuffle,   // likewise, but with part-r files
  reducers,  // a part-r file for each split
};

inline char letter_of(Phase phase) { return phase == Phase::map ? 'm' : 'r'; }

// Writes the batches that one worker reads.
struct OutputVisitor final : BatchVisitor {
  OutputVisitor(Task& task, RunOutput& output) : sender(task, output) {}
  void visit(ItemBatch& batch) override { sender.write(batch); }

  PieceSender sender;
};

[[gnu::cold]] inline void write_items(EngineRunner& runner, Reader& reader, SkippedRows& skipped,
                                      Phase phase, RunOutput& output) {
  using enum PartFiles;
  const Properties source = properties_of(reader);
  // `many_parts` overrides only the order of an input. A sorted result stays in one part.
  const bool ordered = source.ordered && (!output.target().many_parts || phase != Phase::map);
  const PartFiles files = phase == Phase::reducers ? per_split : ordered ? one : per_worker;
  const std::size_t workers = workers_for(runner.environment(), source.useful_workers);
  const std::size_t parts = files == per_split ? reader.splits() : files == one ? 1 : workers;
  output.begin({ordered, files, parts, letter_of(phase)});
  runner.run_last_pass(source, [&](Task& task) {
    OutputVisitor visitor(task, output);
    read_items(reader, "the output", skipped, task, visitor);
    visitor.sender.finish();
    pass_of(task).rows += visitor.sender.rows;
  });
  output.end_pass();
}

}  // namespace mrjoin::detail
