// What the engine knows of an input: how to open it, and batches of items that it cannot look into.
// io/input/input_format.hpp has what a format provides.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/type_id.hpp"
#include "mrjoin/io/folders/folder_columns.hpp"
#include "mrjoin/io/input/nulls.hpp"
#include "mrjoin/io/input/origin.hpp"

namespace mrjoin::formats {

class Reader;
class ReadTask;

}  // namespace mrjoin::formats

namespace mrjoin::detail {

class Storage;

using formats::Reader;
using formats::ReadTask;
using ReaderPtr = std::shared_ptr<Reader>;

// Some items of a reader, as an object that only the format's loop can read.
struct ItemBatch {
  template <class Batch>
  Batch& as() const {
    return *static_cast<Batch*>(const_cast<void*>(items));
  }

  const void* items;
  const TypeTag& type;
  ReadTask& task;
  // Text that stays where it is until the batch's records have been passed on, so that they need
  // no copy of it.
  std::string_view lent;
  std::size_t count = 0;  // known only for a span of items
};

// An input that is not open yet.
struct Readable {
  std::string name;        // for `explain` and reports, ready to print
  bool is_local = true;    // no other process can read it
  bool is_stream = false;  // opening it consumes bytes
  std::function<ReaderPtr(Storage&)> open;
};

// What one worker does with a reader's items.
class BatchVisitor : public Interface {
 public:
  // These two come around each file that the worker meets.
  virtual void begin(Origin& /*origin*/) {}
  virtual void end() {}
  virtual void visit(ItemBatch& batch) = 0;
  // Passes on what it holds of the current batch.
  virtual void flush() {}
};

}  // namespace mrjoin::detail
