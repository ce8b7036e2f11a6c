// How the plan calls a fold, whose types it does not know.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/record.hpp"
#include "mrjoin/operators/typed_loops.hpp"

namespace mrjoin::detail {

// The bits of a record's tag on its way through an aggregation. A null key is grouped like any
// other there, so the tag carries that flag too.
struct FoldTag {
  static constexpr std::uint8_t has_state = 1;  // the value is a state, and not a mapper's value
  static constexpr std::uint8_t null_key = 2;  // the higher bit, so that a sort keeps keys together
};

// One worker's copy of a fold. The caller provides the memory of each state.
class FoldLoop : public Interface {
 public:
  struct StateShape {
    // How the memory that a state owns on the heap can grow.
    enum Growth : std::uint8_t {
      none,
      steady,  // by about the bytes of what is added
      any,
    };

    std::size_t size;
    std::size_t alignment;
    Growth growth;
    // True if a state holds the values themselves, of which one key may have any number.
    bool gathers = false;
  };

  virtual StateShape shape() const = 0;
  virtual void construct(void* state) = 0;
  virtual void destroy(void* state) noexcept = 0;

  // Adds or merges each record into its state, and skips those whose state pointer is null. Returns
  // by how many bytes the memory that the states own has grown.
  virtual std::ptrdiff_t fold(Batch batch, void* const* states) = 0;

  // Moves the values that a state has gathered to where they can spill, within `memory` bytes. They
  // count for the next `write_result`, so keys must come one at a time.
  virtual void set_aside(void* /*state*/, Task& /*task*/, std::size_t /*memory*/) {}

  virtual void write_state(const void* state, ByteBuffer& to) = 0;
  virtual void write_result(const Record& key, const void* state, ByteBuffer& to) = 0;
};

using FoldLoopMaker = std::function<std::unique_ptr<FoldLoop>()>;

}  // namespace mrjoin::detail
