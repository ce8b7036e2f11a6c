// What every output has in common.
//
// An output is a location and a format (io/output/output_format.hpp), or a container or a callback.
// It has
//
//   template <class Item> Target target() const;
//   template <class Item> auto writer(const OutputContext&) const;
//
// and `takes_addresses` if it wants items as they travel (core/codec/by_address.hpp).
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "mrjoin/core/run/compression.hpp"
#include "mrjoin/io/output/destination.hpp"
#include "mrjoin/io/output/output_format.hpp"

namespace mrjoin::detail {

// A destination that is not open yet.
struct Target {
  enum Kind : std::uint8_t { file, directory, standard_output, container, callback, report };

  // Puts the format's file writers in front of a destination, if it has any.
  std::unique_ptr<Destination> framed(std::unique_ptr<Destination> files,
                                      const OutputContext& context) const {
    return frame ? frame(std::move(files), context) : std::move(files);
  }

  Kind kind;
  std::string path{};
  // Opens the destination in this process. Each kind sets its own function, so that a program
  // compiles only the kinds that it uses.
  std::function<std::unique_ptr<Destination>(Environment&, const Target&)> open_here{};
  std::string extension{};  // of part files, such as ".gz"
  std::function<std::unique_ptr<Destination>(std::unique_ptr<Destination>, const OutputContext&)>
      frame{};
  bool many_parts = false;  // for a directory: a part for each worker, not one in input order
  // Compresses whole files, where the pieces are too small to be compressed one by one.
  Compression compression{};
};

}  // namespace mrjoin::detail
