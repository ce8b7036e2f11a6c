// What the engine knows of an input: how to open it, and batches of items that it cannot look into.
// io/input/input_format.hpp has what a format provides.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/findings.hpp"
#include "mrjoin/core/type_id.hpp"
#include "mrjoin/io/input/origin.hpp"

namespace mrjoin::formats {

class InputContext;
class Reader;
class ReadTask;

}  // namespace mrjoin::formats

namespace mrjoin::detail {

class Storage;

using formats::Reader;
using formats::ReadTask;
using ReaderPtr = std::shared_ptr<Reader>;

// A type-erased batch of a reader's items, which only the format's loop can read.
struct ItemBatch {
  template <class Batch>
  Batch& as() const {
    return *static_cast<Batch*>(const_cast<void*>(items));
  }

  const void* items;
  const TypeTag& type;
  ReadTask& task;
  // This text lasts until the batch's records have been passed on, so they need no copy of it.
  std::string_view lent;
};

// Sees a mapper's keys as they are written, while their file and line are known, and throws for one
// that is wrong. Each task has its own copy.
using KeyCheck = std::function<void(std::string_view key, Origin& origin)>;

// A check that needs all of an input to have been read.
class InputCheck : public TaskResults {
 public:
  // It is called after the run's last pass, and may throw.
  virtual void verify() const = 0;
};

// An input that is not open yet.
struct Readable {
  std::string name;  // for `explain` and reports, ready to print
  bool is_in_memory = false;
  bool is_stream = false;  // opening it consumes bytes
  std::function<ReaderPtr(formats::InputContext&)> open;
  TextKeys text_keys{};
  std::shared_ptr<InputCheck> check{};  // may be null
};

// Receives the items that one worker reads.
class BatchVisitor : public Interface {
 public:
  // `begin` and `end` are called around each file that the worker meets.
  virtual void begin(Origin& /*origin*/) {}
  virtual void end() {}
  virtual void visit(ItemBatch& batch) = 0;
  // Passes on whatever output of the current batch is still buffered.
  virtual void flush() {}
};

}  // namespace mrjoin::detail
