// Where the workers' pieces of output go.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/messages/error.hpp"

namespace mrjoin::detail {

// Calls a function with each index below a count, on any workers.
using ParallelFor = FunctionRef<void(std::size_t, FunctionRef<void(std::size_t)>)>;

// Destroyed without `commit`, it leaves nothing behind, unless it is a stream.
class Destination : public Interface {
 public:
  // Called once, when the stages before the last have run.
  virtual void begin(std::string_view header, std::size_t /*parts*/, char /*phase*/) {
    write(0, header);
  }
  // Whether what is written shows at once, rather than at the commit.
  virtual bool is_live() const { return false; }
  // Whether each part goes to a place of its own, so that several can be written at once.
  virtual bool separates_parts() const { return false; }
  // Calls for one part never overlap, nor do any others unless it separates parts.
  virtual void write(std::size_t part, std::string_view piece) = 0;
  // Whether it takes the pieces by `write_at`, from any workers at once. Their offsets count from
  // the end of the header, and in the end leave no gap.
  virtual bool takes_offsets() const { return false; }
  virtual void write_at(std::uint64_t /*offset*/, std::string_view /*piece*/) {}
  // No more pieces will come for that part. It is not called for all parts.
  virtual void end_part(std::size_t /*part*/) {}
  // After the last piece, for work that the workers can share.
  virtual void assemble(ParallelFor /*parallel_for*/) {}
  // Must precede `commit`. It writes what is held back, and does all else that may fail without
  // showing the output, so that several can appear together.
  virtual void prepare() {}
  virtual void commit() = 0;
};

}  // namespace mrjoin::detail
