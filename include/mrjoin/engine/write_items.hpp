// The last step of a run: a reader's items go to an output.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "mrjoin/engine/runner.hpp"
#include "mrjoin/io/origin.hpp"
#include "mrjoin/io/output/piece_queue.hpp"

namespace mrjoin::detail {

template <class ItemEncoder>
class OutputVisitor {
 public:
  OutputVisitor(Task& task, ItemEncoder encoder, PieceQueue& queue, OutputShape shape)
      : task_(task),
        encoder_(std::move(encoder)),
        queue_(queue),
        shape_(shape),
        // A little under the chunk, so that the last item seldom makes the buffer grow.
        piece_size_(task.environment().resources().chunk / 16 * 15) {}

  void begin(Origin& /*origin*/) {}
  void end() {}
  void flush() {}

  template <class Item>
  [[gnu::always_inline]] void operator()(const Item& item) {
    encoder_.append(item);
    if (encoder_.size() >= piece_size_) [[unlikely]] {
      send(false);
    }
  }

  [[gnu::noinline]] void send(bool ends_split) {
    using enum OutputShape::Parts;
    const std::size_t part = shape_.parts == per_split    ? task_.split().value_or(0)
                             : shape_.parts == per_worker ? task_.worker()
                                                          : 0;
    queue_.add(task_, part, encoder_.seal(), ends_split);
  }

 private:
  Task& task_;
  ItemEncoder encoder_;
  PieceQueue& queue_;
  OutputShape shape_;
  std::size_t piece_size_;
};

// Leaves the commit to the caller.
template <class Item, class ItemReader, class Out>
void write_items(Runner& runner, ItemReader& reader, const Out& output, Destination& destination) {
  using enum OutputShape::Parts;
  const OutputShape shape = reader.shape();
  const std::uint64_t nonce = random_bits();
  const std::size_t parts = shape.parts == per_split ? reader.splits()
                            : shape.parts == per_worker
                                ? Workers::count(runner.environment(), reader.splits())
                                : 1;
  destination.begin(output.template encoder<Item>(runner.environment(), nonce).header(), parts,
                    shape.phase);
  const Resources& resources = runner.environment().resources();
  PieceQueue shared_queue(destination, shape.ordered, resources);
  // Then each part has one task, which waits for no other. So a reader with a part for each split
  // may give no items outside of its splits.
  const bool side_by_side = shape.parts != one && destination.separates_parts();
  runner.finish(reader.upstream(), reader.splits(), reader.size_hint(), [&](Task& task) {
    PieceQueue own_queue(destination, false, resources);
    OutputVisitor visitor(task, output.template encoder<Item>(runner.environment(), nonce),
                          side_by_side ? own_queue : shared_queue, shape);
    if (shape.ordered || shape.parts == per_split) task.on_split_end([&] { visitor.send(true); });
    if (destination.is_live()) task.on_flush([&] { visitor.send(false); });
    reader.read(task, visitor);
    visitor.send(false);
  });
  destination.prepare();
}

}  // namespace mrjoin::detail
