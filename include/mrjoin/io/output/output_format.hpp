// An output format is a copyable description of how items become bytes. Workers do that side by
// side, each with a writer of its own, and their pieces are then put in order. A format has
//
//   template <class Item> auto writer(const formats::OutputContext&) const;
//   std::string extension() const;   // optional: of part files, such as ".bin"
//
// and a writer has
//
//   void append(const Item&);
//   std::size_t size() const;        // about how many bytes it holds
//   formats::Piece& seal();          // those items as a piece, which the caller leaves empty
//   std::size_t piece_size() const;  // optional: the size at which it wants to be sealed
//   std::string header();            // optional: what each file starts with, even an empty one
//
// If pieces do not make a file by being laid end to end, the format also has
//
//   template <class Item>
//   auto file_writer(const formats::OutputContext&, formats::FileSink&) const;
//
// whose result, one for each file, has `void add(std::string_view piece)` and `void finish()`. It
// can write an index or a footer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/io/output/field_names.hpp"
#include "mrjoin/io/output/item_fields.hpp"

namespace mrjoin {
namespace detail {

class Destination;
class Environment;
struct Resources;

// The state behind an `OutputContext`.
struct OutputState {
  StepNames names{};
  OmittedFields omitted{};  // empty unless the output is partitioned
  std::uint64_t nonce = 0;
  Environment* environment = nullptr;
  const Resources* resources = nullptr;  // the part of the run's that this output may use
  Destination* destination = nullptr;
};

}  // namespace detail

namespace formats {

// A growing byte string, with `append(std::string_view)`, `size()` and `view()`.
using Piece = detail::ByteBuffer;

// What an output's writers get from the run. They all get the same one, which outlives them.
class OutputContext {
 public:
  explicit OutputContext(const detail::OutputState& state) : state_(state) {}

  // Returns a name for each field of an item, or none if their number varies.
  template <class Item>
  std::vector<std::string> column_names() const {
    return state_.names ? *state_.names : detail::field_names<Item>();
  }

  // Returns a random number, such as for a marker that no data holds.
  std::uint64_t nonce() const { return state_.nonce; }
  // These return the threads that a file writer may keep busy, and the budget bytes it may take.
  MRJOIN_ON_DEMAND std::size_t threads() const;
  MRJOIN_ON_DEMAND std::size_t memory() const;
  // Adds to the warnings of the report.
  MRJOIN_ON_DEMAND void warn(const std::string& text) const;

 private:
  friend const detail::OutputState& state_of(const OutputContext& context) {
    return context.state_;
  }

  const detail::OutputState& state_;
};

// Appends bytes to one output file. It outlives its file writer.
class FileSink : public detail::Interface {
 public:
  virtual void write(std::string_view bytes) = 0;
};

}  // namespace formats

namespace detail {

using formats::OutputContext;

}  // namespace detail

}  // namespace mrjoin
