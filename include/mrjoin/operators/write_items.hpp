// The last pass of a run: a reader's items go to a destination.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "mrjoin/engine/stage_steps.hpp"
#include "mrjoin/io/output/piece_queue.hpp"
#include "mrjoin/operators/read_items.hpp"
#include "mrjoin/operators/typed_loops.hpp"

namespace mrjoin::detail {

// One worker's.
class PieceSender final : public BatchVisitor {
 public:
  PieceSender(Task& task, std::unique_ptr<WriteLoop> writer, PieceQueue& queue, OutputShape shape)
      : task_(task), writer_(std::move(writer)), queue_(queue), shape_(shape) {}

  void visit(ItemBatch& batch) override {
    // A little under the chunk, so that the last item seldom makes the buffer grow.
    const std::size_t piece_size = task_.environment().resources().chunk / 16 * 15;
    writer_->write(batch, piece_size, [this] { send(false); });
  }

  void send(bool ends_split) {
    using enum OutputShape::Parts;
    const std::size_t part = shape_.parts == per_split    ? task_.split().value_or(0)
                             : shape_.parts == per_worker ? task_.worker()
                                                          : 0;
    queue_.add(task_, part, writer_->seal(), ends_split);
  }

 private:
  Task& task_;
  std::unique_ptr<WriteLoop> writer_;
  PieceQueue& queue_;
  OutputShape shape_;
};

// Leaves the commit to the caller.
[[gnu::cold]] inline void write_items(Runner& runner, ReaderPtr reader,
                                      const WriteLoopMaker& make_writer, Destination& destination,
                                      const OutputContext& context, bool many_parts) {
  using enum OutputShape::Parts;
  Environment& environment = runner.environment();
  OutputShape shape = reader->shape();
  // A sorted result stays whole, and on a cluster each task has a part already.
  if (many_parts && shape.parts == one && shape.phase == 'm' && runner.shares_memory()) {
    shape = {false, per_worker, 'm'};
  }
  const std::size_t workers = Workers::count(environment, reader->useful_workers());
  const std::size_t parts = shape.parts == per_split    ? reader->splits()
                            : shape.parts == per_worker ? workers
                                                        : 1;
  destination.begin(make_writer(context)->header(), parts, shape.phase);
  PieceQueue shared_queue(destination, shape.ordered, environment.resources());
  // Then each part has one task, which waits for no other. So a reader with a part for each split
  // may give no items outside of its splits.
  const bool side_by_side = shape.parts != one && destination.separates_parts();
  runner.finish(reader->lineage(), workers, reader->size_hint(), [&](Task& task) {
    PieceQueue own_queue(destination, false, environment.resources());
    PieceSender sender(task, make_writer(context), side_by_side ? own_queue : shared_queue, shape);
    if (shape.ordered || shape.parts == per_split) {
      task.on_split_end([&] {
        sender.send(true);
        if (side_by_side && shape.parts == per_split) destination.end_part(*task.split());
      });
    }
    if (destination.is_live()) task.on_flush([&] { sender.send(false); });
    read_items(*reader, "the output", task, sender);
    sender.send(false);
    if (side_by_side && shape.parts == per_worker) destination.end_part(task.worker());
  });
  reader.reset();  // with its tables and stored records, whose memory the destination may need
  destination.assemble([&](std::size_t count, FunctionRef<void(std::size_t)> work) {
    parallel_for(runner, count, [&](Task& /*task*/, std::size_t index) { work(index); });
  });
  destination.prepare();
}

}  // namespace mrjoin::detail
