// The interface between the operators of a pipeline.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/properties.hpp"
#include "mrjoin/core/run/record.hpp"
#include "mrjoin/core/run/task.hpp"

namespace mrjoin {

// Receives items a batch at a time, which makes the cost of the indirect call vanish.
template <class Item>
using BasicSink = std::function<void(std::span<const Item>)>;

namespace detail {

// The side of a map-side join that another is streamed past.
class ProbedTable : public Interface {
 public:
  // Calls `visit` with each key that is not null, and returns true. It returns false instead if
  // there are more than `most`, or if the join needs the streamed rows that have no partner.
  virtual bool for_each_key(std::size_t most, FunctionRef<void(std::string_view)> visit) const = 0;
  // Counts streamed rows that were not read, since they have none of those keys.
  virtual void count_unmatched(std::uint64_t rows, std::uint64_t null_keys) = 0;
  // Returns true if each of its values keeps one address throughout the pass, and so is known by
  // it.
  virtual bool pins_values() const = 0;
};

}  // namespace detail

// A source of items that have yet to be produced. It is read once, unless it `is_repeatable`.
template <class Item>
class BasicSource : public detail::Interface {
 public:
  // Returns how many pieces can be read independently.
  virtual std::size_t splits() const = 0;

  // A source of your own can override these two, which `Properties` explains.
  virtual std::uint64_t size_hint() const { return properties_.size; }
  virtual bool ordered() const { return properties_.ordered; }

  [[gnu::cold, gnu::noinline]] Properties properties() const {
    Properties all = properties_;
    all.size = size_hint();
    all.ordered = ordered();
    if (all.useful_workers == 0) all.useful_workers = splits();
    if (all.holder != this) {
      all.hash_partitions = 0;
      all.has_index = false;
    }
    return all;
  }

  // Every worker calls this at once. It reads the splits that `task.next_split` hands out, so
  // whatever a worker needs for itself can live on this function's stack.
  virtual void read(Task& task, const BasicSink<Item>& sink) = 0;

 protected:
  Properties properties_;

 private:
  // Tells the source, before `read`, that its items only probe that table, which outlives the pass.
  // As none is stored or sent away, an item may hold addresses that last only as long as its batch.
  virtual void expect_probing(detail::ProbedTable& /*table*/) {}
  friend void announce_probing(BasicSource& source, detail::ProbedTable& table) {
    source.expect_probing(table);
  }

  friend void add_step(BasicSource& source, std::string_view name) {
    source.properties_.lineage.steps.push_back(name);
  }
};

using Sink = BasicSink<Record>;
using Source = BasicSource<Record>;
using SourcePtr = std::shared_ptr<Source>;

namespace detail::bases {

template <class From, class To>
class BasicSourceFilter : public BasicSource<To> {
 public:
  explicit BasicSourceFilter(std::shared_ptr<BasicSource<From>> input) : input_(std::move(input)) {
    this->properties_ = input_->properties().after_mapping();
  }

  std::size_t splits() const override { return input_->splits(); }

 protected:
  BasicSource<From>& input() const { return *input_; }

 private:
  std::shared_ptr<BasicSource<From>> input_;
};

}  // namespace detail::bases

// A source that transforms each batch of another source. Derive from it, and write `read`.
class SourceFilter : public detail::bases::BasicSourceFilter<Record, Record> {
 public:
  using BasicSourceFilter::BasicSourceFilter;
};

}  // namespace mrjoin
