#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "mrjoin/core/record.hpp"
#include "mrjoin/core/task.hpp"

namespace mrjoin {

// Receives items a batch at a time, which makes the cost of the indirect call vanish.
template <class Item>
using BasicSink = std::function<void(std::span<const Item>)>;

// Items that have yet to be produced. A source is read once, unless it is a `Dataset`.
template <class Item>
class BasicSource {
 public:
  BasicSource() = default;
  BasicSource(const BasicSource&) = delete;
  BasicSource& operator=(const BasicSource&) = delete;
  virtual ~BasicSource() = default;

  // How many pieces can be read independently.
  virtual std::size_t splits() const = 0;

  // A guess at its bytes, or `unknown_size`. A wrong one may cost time, and nothing else.
  virtual std::uint64_t size_hint() const = 0;

  // Whether the order of the splits means something that an output should keep.
  virtual bool ordered() const { return false; }

  // Every worker calls this at once. It reads the splits that `task.next_split` hands out, so
  // whatever a worker needs for itself can live on this function's stack.
  virtual void read(Task& task, const BasicSink<Item>& sink) = 0;
};

using Sink = BasicSink<Record>;
using Source = BasicSource<Record>;
using SourcePtr = std::shared_ptr<Source>;

}  // namespace mrjoin
