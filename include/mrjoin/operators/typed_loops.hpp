// How the plan calls code that knows the user's types. Each of these belongs to one worker, and is
// implemented by a template that has the user's code inlined into a loop.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/engine/cache/distributed_cache.hpp"
#include "mrjoin/engine/value_group.hpp"
#include "mrjoin/io/input/input_format.hpp"
#include "mrjoin/io/output/target.hpp"
#include "mrjoin/operators/record_writer.hpp"

namespace mrjoin::detail {

// A mapper has rejected an item of a step. The loop over those items adds the key to the message.
class BadItem : public InputError {
 public:
  BadItem(std::string_view step, std::string_view cause)
      : InputError("", 0, message(step, ": ", cause)), step_size_(step.size()) {}

  // `key` is, for example, `, key "7"`. It is empty if the items have no keys.
  [[noreturn]] void throw_with(std::string_view key) const {
    const std::string_view text = what();
    throw InputError("", 0, message(text.substr(0, step_size_), key, text.substr(step_size_)));
  }

 private:
  std::size_t step_size_;
};

// The state behind a `Context`.
struct TaskState {
  Task& task;
  DistributedCache cache;
  RecordWriter writer;
  bool records_may_be_stored = true;
};

// A copy of a mapper or a reducer, with its context.
class UserLoop : public Interface {
 public:
  virtual void setup() = 0;
  virtual void cleanup() = 0;
};

class MapLoop : public UserLoop {
 public:
  virtual void map(ItemBatch& batch) = 0;
};

class ReduceLoop : public UserLoop {
 public:
  virtual void reduce(std::string_view key, bool null, const ValueGroup& values) = 0;
};

// Turns items into pieces of output, as an encoder does.
class WriteLoop : public Interface {
 public:
  virtual std::string header() = 0;
  // Calls `send` whenever it holds `piece_size` bytes. Returns the number of items.
  virtual std::size_t write(ItemBatch& batch, std::size_t piece_size, FunctionRef<void()> send) = 0;
  virtual ByteBuffer& seal() = 0;
};

// One worker's way into an output.
class OutputPort : public TaskOutput {
 public:
  // Passes on the piece that the loop holds.
  virtual void send() = 0;

  std::unique_ptr<WriteLoop> loop;
  std::size_t piece_size = 0;
  std::uint64_t rows = 0;
};

// Each maker holds the user's object. Workers call a maker concurrently, and each gets its own copy
// of that object.
using MapLoopMaker = std::function<std::unique_ptr<MapLoop>(TaskState&)>;
using ReduceLoopMaker = std::function<std::unique_ptr<ReduceLoop>(TaskState&)>;
using WriteLoopMaker = std::function<std::unique_ptr<WriteLoop>(const OutputContext&)>;

class EngineRunner;

// An output, with the code that writes a step's items to it.
struct OutputCode {
  Target target;
  WriteLoopMaker make_loop{};
  StepNames names{};
  // If it is set, it opens the destination in place of the target's own functions.
  std::function<std::unique_ptr<Destination>(EngineRunner&, const Target&, OutputState&)> open{};
  std::shared_ptr<const void> owner{};  // of whatever the functions above refer to
};

struct MapperCode {
  MapLoopMaker make_loop{};
  // True if a new copy of the mapper may take over in the middle of a file.
  bool is_stateless = false;
};

}  // namespace mrjoin::detail
