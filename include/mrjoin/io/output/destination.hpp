// What every output has in common.
//
// Workers turn items into bytes side by side, each with an encoder of its own, and a destination
// takes the pieces. An output format is a copyable description with
//
//   std::string extension() const;  // of part files, such as ".gz"
//   template <class Item>
//   auto encoder(Environment&, std::uint64_t nonce) const;  // one nonce for all workers
//
// and an encoder has
//
//   std::string header();          // what each file starts with, even one that gets no items
//   void append(const Item&);
//   std::size_t size() const;      // about how many bytes were appended since the last piece
//   ByteBuffer& seal();            // those items as a piece, which the caller leaves empty
//
// Pieces of different encoders must make a valid file in any order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "mrjoin/core/error.hpp"

namespace mrjoin::detail {

// How a result lies in a directory. Other destinations heed only the order.
struct OutputShape {
  enum class Parts : std::uint8_t { one, per_split, per_worker };

  bool ordered = false;
  Parts parts = Parts::one;
  char phase = 'm';  // as in part-m-00000: 'r' after a shuffle
};

inline Error not_empty_error(std::string_view directory, std::string_view content) {
  return Error{message("refusing to write to ", printable(directory),
                       ": the directory is not empty (it holds ", in_quotes(content), ")")};
}

inline std::string part_name(char phase, std::size_t part) {
  std::string number = std::to_string(part);
  number.insert(0, 5 - std::min<std::size_t>(5, number.size()), '0');
  return std::string("part-") + phase + '-' + number;
}

// Destroyed without `commit`, it leaves nothing behind, unless it is a stream.
class Destination {
 public:
  Destination() = default;
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  virtual ~Destination() = default;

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
  // Must precede `commit`. It writes what is held back, and does all else that may fail without
  // showing the output, so that several can appear together.
  virtual void prepare() {}
  virtual void commit() = 0;
};

}  // namespace mrjoin::detail
