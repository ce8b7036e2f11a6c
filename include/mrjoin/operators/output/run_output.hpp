// One output of one run, from its opening to the moment before its commit.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "mrjoin/engine/engine_runner.hpp"
#include "mrjoin/io/output/piece_queue.hpp"
#include "mrjoin/operators/typed_loops.hpp"

namespace mrjoin::detail {

enum class PartFiles : std::uint8_t { one, per_split, per_worker };

// How the items of a pass are divided among an output's parts.
struct PartPlan {
  bool ordered = false;
  PartFiles files = PartFiles::one;
  std::size_t count = 1;
  char phase = 'm';  // in the names of part files
};

inline std::string name_of(const Target& target) {
  return target.kind == Target::standard_output ? "standard output"
         : target.kind == Target::container     ? "a container"
         : target.kind == Target::callback      ? "a callback"
                                                : target.path;
}

class RunOutput {
 public:
  explicit RunOutput(OutputCode code)
      : code_(std::move(code)), state_{.names = std::move(code_.names)} {}
  RunOutput(const RunOutput&) = delete;
  RunOutput& operator=(const RunOutput&) = delete;

  const Target& target() const { return code_.target; }
  Destination& destination() const { return *destination_; }
  bool is_open() const { return destination_ != nullptr; }
  bool has_begun() const { return has_begun_; }
  std::uint64_t rows() const { return rows_; }
  void add_rows(std::uint64_t rows) { rows_ += rows; }

  // This is for an output that must be opened before its columns are known.
  void set_loop(WriteLoopMaker make_loop) { code_.make_loop = std::move(make_loop); }

  [[gnu::cold]] void open(EngineRunner& runner) {
    state_.nonce = runner.storage().nonce();
    state_.environment = &runner.environment();
    state_.resources = &runner.resources();
    destination_ = code_.open ? code_.open(runner, target(), state_)
                              : runner.storage().open(target(), context_);
    state_.destination = destination_.get();
  }

  // Makes the output's buffers as small as those of these resources, which must outlive it.
  void limit_to(const Resources& resources) { state_.resources = &resources; }

  // Call it once, before the pass that writes the output.
  [[gnu::cold]] void begin(PartPlan parts) {
    parts_ = parts;
    has_begun_ = true;
    destination_->begin(code_.make_loop(context_)->header(), parts.count, parts.phase);
    queue_.emplace(*destination_, parts.ordered, *state_.resources);
  }

  // Frees the buffers that the pass has used.
  void end_pass() { queue_.reset(); }

  // Does all that may fail, but leaves the commit to the caller.
  [[gnu::cold]] void finish(EngineRunner& runner) {
    end_pass();
    destination_->assemble([&](std::size_t count, FunctionRef<void(std::size_t)> work) {
      runner.parallel_for(count, [&](Task& /*task*/, std::size_t index) { work(index); });
    });
    destination_->prepare();
  }

 private:
  friend class PieceSender;

  OutputCode code_;
  OutputState state_;
  OutputContext context_{state_};
  std::unique_ptr<Destination> destination_;
  PartPlan parts_;
  bool has_begun_ = false;
  std::optional<PieceQueue> queue_;
  std::atomic<std::uint64_t> rows_ = 0;
};

// Encodes one worker's items, and gives the pieces to the output. It gets the task's signals for as
// long as it lives.
class PieceSender final : public OutputPort {
 public:
  PieceSender(Task& task, RunOutput& output)
      : task_(task),
        output_(output),
        first_split_(first_split_of(task)),
        // Side by side, each part has one task, which waits for no other. So a reader with a part
        // for each split must give no items outside of its splits.
        is_side_by_side_(output.parts_.files != PartFiles::one &&
                         output.destination().separates_parts()),
        own_queue_(output.destination(), false, *output.state_.resources),
        listed_(outputs_of(task).first, *this) {
    loop = output.code_.make_loop(output.context_);
    // A piece is a little under a chunk, so that its last item seldom makes the buffer grow.
    piece_size = output.state_.resources->chunk / 16 * 15;
    is_live = output.destination().is_live();
  }

  const RunOutput& output() const { return output_; }

  void write(ItemBatch& batch) {
    rows += loop->write(batch, piece_size, [this] { send(); });
  }

  void send() override { queue(false); }

  // Call it after the last item.
  void finish() {
    send();
    output_.add_rows(rows);
    if (is_side_by_side_ && files() == PartFiles::per_worker) {
      output_.destination().end_part(part());
    }
  }

 private:
  void flush() override { send(); }

  void end_split() override {
    if (!output_.parts_.ordered && files() != PartFiles::per_split) return;
    queue(true);
    if (is_side_by_side_ && files() == PartFiles::per_split) output_.destination().end_part(part());
  }

  PartFiles files() const { return output_.parts_.files; }

  // Returns the task's split, as the source that this sender reads has numbered it.
  std::optional<std::size_t> split() const {
    if (!task_.split()) return std::nullopt;
    return *task_.split() + first_split_of(task_) - first_split_;
  }

  std::size_t part() const {
    return files() == PartFiles::per_split    ? split().value_or(0)
           : files() == PartFiles::per_worker ? task_.worker()
                                              : 0;
  }

  void queue(bool ends_split) {
    (is_side_by_side_ ? own_queue_ : *output_.queue_)
        .add(task_, split(), part(), loop->seal(), ends_split);
  }

  Task& task_;
  RunOutput& output_;
  std::size_t first_split_;
  bool is_side_by_side_;
  PieceQueue own_queue_;
  Listed<TaskOutput> listed_;
};

}  // namespace mrjoin::detail
