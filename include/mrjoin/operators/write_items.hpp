// The last pass of a run: a reader's items go to a destination.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "mrjoin/engine/engine_runner.hpp"
#include "mrjoin/io/output/piece_queue.hpp"
#include "mrjoin/operators/read_items.hpp"
#include "mrjoin/operators/typed_loops.hpp"

namespace mrjoin::detail {

// The phase that has last moved a step's items, which decides the part files of a directory.
enum class Phase : std::uint8_t {
  map,       // one part-m file if the items are ordered, and otherwise one for each worker
  shuffle,   // likewise, but with part-r files
  reducers,  // a part-r file for each split
};

enum class PartFiles : std::uint8_t { one, per_split, per_worker };

// Encodes one worker's items, and gives the pieces to the queue.
class PieceSender final : public BatchVisitor {
 public:
  PieceSender(Task& task, std::unique_ptr<WriteLoop> writer, PieceQueue& queue, PartFiles parts)
      : task_(task), writer_(std::move(writer)), queue_(queue), parts_(parts) {}

  std::uint64_t rows() const { return rows_; }

  void visit(ItemBatch& batch) override {
    // A piece is a little under a chunk, so that its last item seldom makes the buffer grow.
    const std::size_t piece_size = resources_of(task_).chunk / 16 * 15;
    rows_ += batch.count;
    writer_->write(batch, piece_size, [this] { send(false); });
  }

  void send(bool ends_split) {
    using enum PartFiles;
    const std::size_t part = parts_ == per_split    ? task_.split().value_or(0)
                             : parts_ == per_worker ? task_.worker()
                                                    : 0;
    queue_.add(task_, part, writer_->seal(), ends_split);
  }

 private:
  Task& task_;
  std::unique_ptr<WriteLoop> writer_;
  PieceQueue& queue_;
  PartFiles parts_;
  std::uint64_t rows_ = 0;
};

// Writes all items, and leaves the commit to the caller.
[[gnu::cold]] inline void write_items(EngineRunner& runner, ReaderPtr reader,
                                      const WriteLoopMaker& make_writer, Destination& destination,
                                      const OutputContext& context, Phase phase, bool many_parts) {
  using enum PartFiles;
  Environment& environment = runner.environment();
  const Properties source = properties_of(*reader);
  // `many_parts` overrides only the order of an input. A sorted result stays in one part.
  const bool ordered = source.ordered && (!many_parts || phase != Phase::map);
  const PartFiles part_files = phase == Phase::reducers ? per_split : ordered ? one : per_worker;
  const std::size_t workers = workers_for(environment, source.useful_workers);
  const std::size_t parts = part_files == per_split    ? reader->splits()
                            : part_files == per_worker ? workers
                                                       : 1;
  destination.begin(make_writer(context)->header(), parts, phase == Phase::map ? 'm' : 'r');
  PieceQueue shared_queue(destination, ordered, environment.resources());
  // Side by side, each part has one task, which waits for no other. So a reader with a part for
  // each split must give no items outside of its splits.
  const bool side_by_side = part_files != one && destination.separates_parts();
  runner.run_last_pass(source, [&](Task& task) {
    PieceQueue own_queue(destination, false, environment.resources());
    PieceSender sender(task, make_writer(context), side_by_side ? own_queue : shared_queue,
                       part_files);
    if (ordered || part_files == per_split) {
      output_of(task).end_split = [&] {
        sender.send(true);
        if (side_by_side && part_files == per_split) destination.end_part(*task.split());
      };
    }
    if (destination.is_live()) output_of(task).flush = [&] { sender.send(false); };
    read_items(*reader, "the output", *skipped_by(*reader), task, sender);
    sender.send(false);
    pass_of(task).rows += sender.rows();
    if (side_by_side && part_files == per_worker) destination.end_part(task.worker());
  });
  reader.reset();  // this frees memory that the destination may need
  destination.assemble([&](std::size_t count, FunctionRef<void(std::size_t)> work) {
    runner.parallel_for(count, [&](Task& /*task*/, std::size_t index) { work(index); });
  });
  destination.prepare();
}

}  // namespace mrjoin::detail
