// What every output has in common.
//
// Workers turn items into bytes side by side, each with an encoder of its own, and a destination
// takes the pieces. An output is a copyable description with
//
//   template <class Item> Target target() const;
//   template <class Item> auto encoder(const EncoderContext&) const;
//
// and with `takes_addresses` if it wants items as they travel (core/by_address.hpp). An encoder has
//
//   std::string header();          // what each file starts with, even one that gets no items
//   void append(const Item&);
//   std::size_t size() const;      // about how many bytes were appended since the last piece
//   ByteBuffer& seal();            // those items as a piece, which the caller leaves empty
//
// Pieces of different encoders must make a valid file in any order.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "mrjoin/io/output/destination.hpp"

namespace mrjoin::detail {

class Environment;

// The same for all of a run's encoders.
struct EncoderContext {
  Environment& environment;
  Destination& destination;
  std::uint64_t nonce;  // random
};

// A destination that is not open yet.
struct Target {
  enum Kind : std::uint8_t { file, directory, standard_output, container, callback, report };

  Kind kind;
  std::string path{};
  // Opens it in this process. A pointer for each kind, so that a program has only those it uses.
  std::function<std::unique_ptr<Destination>(Environment&, const Target&)> open_here{};
  std::string extension{};  // of part files, such as ".gz"
  bool is_plain_text = false;
};

}  // namespace mrjoin::detail
