// The range that `rows()` returns.
#pragma once

#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <string_view>
#include <utility>

#include "mrjoin/mapreduce/output.hpp"
#include "mrjoin/plan/pulled_run.hpp"

namespace mrjoin::detail {

// An input range of a pipeline's items. The run starts at the first `begin`, and stops when this is
// destroyed. An item is valid until the iterator's next step, and may be moved from.
template <class Decode, class Report>
class RowStream {
  using Item = typename Decode::Item;

  struct State {
    void advance() {
      item = nullptr;
      if (rest.empty()) rest = run->next();
      has_ended = rest.empty();
      if (!has_ended) item = &decode(rest);
    }

    Options options;
    std::function<Report(const Target&, Runner&)> pipeline;
    Report report{};  // the run's thread sets it
    Decode decode{};
    std::string_view rest{};
    Item* item = nullptr;
    bool has_ended = false;
    std::unique_ptr<PulledRun> run{};  // last, so that it is stopped first
  };

 public:
  class Iterator {
   public:
    using iterator_concept = std::input_iterator_tag;
    using value_type = Item;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    explicit Iterator(State& state) : state_(&state) {}

    Item& operator*() const { return *state_->item; }
    Item* operator->() const { return state_->item; }
    Iterator& operator++() {
      state_->advance();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return state_->item == nullptr; }

   private:
    State* state_ = nullptr;
  };

  RowStream(Options options, std::function<Report(const Target&, Runner&)> pipeline)
      : state_(new State{std::move(options), std::move(pipeline)}) {}

  // A second call continues at the item that the last iteration stopped at.
  Iterator begin() {
    State& state = *state_;
    if (!state.run) {
      state.run = start_pulled_run(state.options, [&state](const Target& target, Runner& runner) {
        state.report = state.pipeline(target, runner);
      });
    }
    if (state.item == nullptr) state.advance();
    return Iterator(state);
  }
  std::default_sentinel_t end() const { return {}; }

  // Returns what `run` would have returned.
  const Report& report() const {
    if (!state_->has_ended) {
      throw UsageError("rows() has no report until its last row has been read");
    }
    return state_->report;
  }

 private:
  std::unique_ptr<State> state_;
};

// An output that writes encoded items to any target.
struct EncodedOutput {
  static constexpr bool takes_addresses = true;

  template <class Carried>
  Target target() const {
    return destination;
  }
  template <class Carried>
  static ItemEncoder writer(const OutputContext& /*context*/) {
    return {};
  }

  const Target& destination;
};

}  // namespace mrjoin::detail
