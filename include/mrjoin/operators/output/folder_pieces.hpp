// One worker's writer for `partition_by`. It has a writer of the format for each folder that it has
// met lately. Its own piece is a stored record for each of those:
//
//   key     the folder, such as region=north/year=2031
//   value   | PieceOrder | a piece of the format |
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/record.hpp"
#include "mrjoin/operators/output/piece_order.hpp"
#include "mrjoin/operators/typed_loops.hpp"

namespace mrjoin::detail {

// Appends `name=value` to a path, escaped as Hive does. An empty value stands for a null.
MRJOIN_ON_DEMAND void append_folder(std::string& path, std::string_view name,
                                    std::string_view value);

// Returns the position of each of the `wanted` names among the columns.
MRJOIN_ON_DEMAND std::vector<std::size_t> find_partition_columns(
    const std::vector<std::string>& wanted, const std::vector<std::string>& columns);

MRJOIN_ON_DEMAND std::unique_ptr<Destination> open_partitioned(EngineRunner& runner,
                                                               const Target& target,
                                                               const OutputState& state);

// Returns how many bytes of output a worker may hold.
MRJOIN_ON_DEMAND std::size_t piece_bytes(const OutputContext& context);

// `make()` returns a new writer of the format.
template <class Make>
class FolderPieces {
  using Writer = std::invoke_result_t<const Make&>;

 public:
  FolderPieces(Make make, const OutputContext& context)
      : make_(std::move(make)),
        slots_(std::bit_floor(std::clamp<std::size_t>(piece_bytes(context) / 128, 32, 2048))) {}

  std::string header() {
    if constexpr (requires(Writer& writer) { writer.header(); }) return make_().header();
    return {};
  }

  template <class Item>
  void append(std::string_view folder, const Item& item) {
    Writer& writer = writer_for(folder);
    const std::size_t before = writer.size();
    writer.append(item);
    size_ += writer.size() - before;
  }

  // Once half of the slots are taken, it asks to be sealed.
  std::size_t size() const { return 2 * used_ < slots_.size() ? size_ : SIZE_MAX; }

  ByteBuffer& seal() {
    for (std::size_t i = 0; i < used_; ++i) {
      Folder& folder = *folders_[i];
      const std::size_t size = folder.writer.size();
      ByteBuffer& piece = folder.writer.seal();
      value_.clear();
      value_.append_raw(PieceOrder{});
      value_.append(piece.view());
      stored::append(records_, {folder.name, value_.view()});
      piece.clear();
      // Only a writer with small buffers is used again, or all would grow large in turn.
      if (size > 256) folders_[i].reset();
    }
    if (used_ > 0) std::fill(slots_.begin(), slots_.end(), nullptr);
    used_ = size_ = 0;
    return records_;
  }

 private:
  struct Folder {
    explicit Folder(const Make& make) : writer(make()) {}

    std::string name;
    Writer writer;
  };

  Writer& writer_for(std::string_view name) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = hash_bytes(name) & mask;
    while (slots_[at] != nullptr && slots_[at]->name != name) at = (at + 1) & mask;
    if (slots_[at] == nullptr) {
      if (used_ == folders_.size()) folders_.emplace_back();
      if (!folders_[used_]) folders_[used_] = std::make_unique<Folder>(make_);
      slots_[at] = folders_[used_++].get();
      slots_[at]->name = name;
      size_ += name.size();
    }
    return slots_[at]->writer;
  }

  Make make_;
  std::vector<Folder*> slots_;  // a hash table of the first `used_` folders
  std::vector<std::unique_ptr<Folder>> folders_;
  std::size_t used_ = 0;
  std::size_t size_ = 0;
  ByteBuffer value_;
  ByteBuffer records_;
};

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/operators/output/folder_pieces-inl.hpp"
#endif
