// Where the workers' pieces of output go.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/messages/error.hpp"

namespace mrjoin::detail {

// Calls a function with each index below a count, on any workers.
using ParallelFor = FunctionRef<void(std::size_t, FunctionRef<void(std::size_t)>)>;

// An open output. Unless it is a stream, it leaves nothing behind if destroyed without `commit`.
class Destination : public Interface {
 public:
  // Starts the output. It is called once, when the stages before the last have run. `phase` is the
  // 'm' or 'r' in the names of part files.
  virtual void begin(std::string_view header, std::size_t /*parts*/, char /*phase*/) {
    write(0, header);
  }
  // Returns true if what is written shows at once, rather than at the commit.
  virtual bool is_live() const { return false; }
  // Returns true if each part goes to a file of its own, so that several can be written at once.
  virtual bool separates_parts() const { return false; }
  // Appends a piece. Calls for one part never overlap, and calls for different parts do so only if
  // `separates_parts()`.
  virtual void write(std::size_t part, std::string_view piece) = 0;
  // Returns true if the pieces should come by `write_at`, from any workers at once. Their offsets
  // count from the end of the header, and in the end leave no gap.
  virtual bool takes_offsets() const { return false; }
  virtual void write_at(std::uint64_t /*offset*/, std::string_view /*piece*/) {}
  // Says that no more pieces will come for that part. Some parts get no such call.
  virtual void end_part(std::size_t /*part*/) {}
  // For a directory that is divided into folders, in place of `begin`: makes a folder, and opens
  // the part in it. `commit` closes that part. Workers may call it at once, each folder only once.
  virtual std::unique_ptr<Destination> open_folder(const std::string& /*folder*/, char /*phase*/) {
    return nullptr;
  }
  // This is called after the last piece, to do any work that the workers can share.
  virtual void assemble(ParallelFor /*parallel_for*/) {}
  // Writes what is held back, and does all else that may fail, without showing the output. It must
  // precede `commit`, so that several outputs can appear together.
  virtual void prepare() {}
  virtual void commit() = 0;
  // If several outputs must appear together, this is called before each `commit`.
  virtual void prepare_undo() {}
  // Takes back as much of `commit` as has been done, after `prepare_undo`.
  virtual void undo() noexcept {}
};

}  // namespace mrjoin::detail
