#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/record.hpp"
#include "mrjoin/core/run/task.hpp"

namespace mrjoin {

template <class Item>
class BasicSource;

namespace detail {

// Where a source's items come from. A runner whose tasks share no memory goes by it to place them,
// and to bring them what they need.
struct Lineage {
  // The files whose splits tasks share out, by the number that their listing has.
  std::optional<std::size_t> listing{};
  // Datasets whose partitions tasks share out.
  std::vector<const BasicSource<Record>*> partitioned{};
  // Datasets of which every task needs all.
  std::vector<const BasicSource<Record>*> broadcast{};
};

}  // namespace detail

// Receives items a batch at a time, which makes the cost of the indirect call vanish.
template <class Item>
using BasicSink = std::function<void(std::span<const Item>)>;

// Items that have yet to be produced. A source is read once, unless it is a `Dataset`.
template <class Item>
class BasicSource : public detail::Interface {
 public:
  // How many pieces can be read independently.
  virtual std::size_t splits() const = 0;
  // A guess at its bytes, or `unknown_size`. A wrong one may cost time, and nothing else.
  virtual std::uint64_t size_hint() const = 0;
  // Whether the order of the splits means something that an output should keep.
  virtual bool ordered() const { return false; }

  // These five are for the engine.

  // A source that does not say can run only where tasks share memory.
  virtual detail::Lineage lineage() const { return {}; }
  // Fewer than the splits, if some of those must wait for others.
  virtual std::size_t useful_workers() const { return splits(); }
  virtual bool is_known_unique() const { return false; }
  // Whether a pass may end after its first few splits, which are of the usual size, and another go
  // on from there.
  virtual bool can_resume() const { return false; }
  // Promises that no item will be stored or sent away, so that one may hold addresses which last
  // only as long as its batch. It comes before `read`.
  virtual void expect_no_storing() {}

  // Every worker calls this at once. It reads the splits that `task.next_split` hands out, so
  // whatever a worker needs for itself can live on this function's stack.
  virtual void read(Task& task, const BasicSink<Item>& sink) = 0;
};

using Sink = BasicSink<Record>;
using Source = BasicSource<Record>;
using SourcePtr = std::shared_ptr<Source>;

// Another source's splits, with something done to each batch. Derive from it, and write `read`.
class SourceFilter : public Source {
 public:
  explicit SourceFilter(SourcePtr input) : input_(std::move(input)) {}

  std::size_t splits() const final { return input_->splits(); }
  std::uint64_t size_hint() const final { return input_->size_hint(); }
  bool ordered() const final { return input_->ordered(); }
  detail::Lineage lineage() const final { return input_->lineage(); }
  std::size_t useful_workers() const final { return input_->useful_workers(); }

 protected:
  Source& input() const { return *input_; }

 private:
  SourcePtr input_;
};

}  // namespace mrjoin
