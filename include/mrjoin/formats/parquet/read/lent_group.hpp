// A row group whose carried columns the reader does not decode. The rows refer to it, and the
// output's writer copies its chunks or takes their values itself.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "mrjoin/formats/columns/column_row.hpp"
#include "mrjoin/formats/parquet/read/column_decoders.hpp"
#include "mrjoin/formats/parquet/read/part_columns.hpp"

namespace mrjoin::detail::parquet {

struct LentGroup : LentRows, std::enable_shared_from_this<LentGroup> {
  // Returns null if no column can be lent, or if the budget has no room to write them all at once.
  static std::shared_ptr<const LentGroup> of(const OpenGroup& group, const Parts& parts,
                                             const Parts::Group& place, const PartColumns& part,
                                             const std::vector<ColumnUse>& uses,
                                             const ProbedTable& probed, MemoryReservation memory) {
    constexpr std::size_t fewest_rows = 1024;
    constexpr std::size_t other_bytes = 24;  // for a row's number, and for what the join adds to it
    if (group.rows < fewest_rows || group.rows > INT32_MAX) return nullptr;
    if (std::none_of(uses.begin(), uses.end(), std::mem_fn(&ColumnUse::is_carried))) return nullptr;
    auto lent = std::make_shared<LentGroup>(group, std::move(memory));
    for (std::size_t column = 0; column < uses.size(); ++column) {
      const FileColumn* const own = part.own(column);
      const std::uint64_t size = own != nullptr ? most_bytes_of(group.chunks[own->first_leaf]) : 0;
      const bool is_lent = own != nullptr && !own->is_nested() && size < 1024 * mib &&
                           !own->saved_tree.empty() && own->saved_tree == uses[column].carried_tree;
      lent->columns.push_back(is_lent ? own : nullptr);
      lent->is_lent.push_back(is_lent);
      lent->has_all &= is_lent || !uses[column].is_carried;
      lent->bytes += is_lent ? size : 0;
    }
    lent->allowance = lent->bytes + other_bytes * group.rows;
    // The pages exist twice while they are moved into a piece of output.
    if (lent->bytes == 0 || !lent->memory.grow(2 * lent->allowance, lent->memory.available() / 2)) {
      return nullptr;
    }
    lent->are_partners_pinned = probed.pins_values();
    lent->files = parts.files();
    lent->schema = place.schema;
    return lent;
  }

  // Bounds the bytes of a chunk that is written again. Values that share fronts have no bound.
  static std::uint64_t most_bytes_of(const Chunk& chunk) {
    using enum PageEncoding;
    if ((chunk.encodings & bit_of(delta_bytes)) != 0) return UINT64_MAX;
    const bool has_deltas =
        (chunk.encodings & (bit_of(delta_integers) | bit_of(delta_lengths))) != 0;
    return std::max(chunk.size, chunk.plain_size) +
           (has_deltas ? 8 * std::min<std::uint64_t>(chunk.levels, INT32_MAX) : 0);
  }

  LentGroup(OpenGroup own_group, MemoryReservation own_memory)
      : group(std::move(own_group)), memory(std::move(own_memory)) {}

  OpenGroup group;
  MemoryReservation memory;
  std::vector<const FileColumn*> columns;  // for each of the input's; null unless it is lent
  std::size_t bytes = 0;                   // of those, before compression
  std::size_t allowance = 0;               // by how much the writer may exceed its own memory
  bool are_partners_pinned = false;
  // These keep alive what the others point into.
  std::shared_ptr<const formats::FileList> files;
  std::shared_ptr<const FileSchema> schema;
};

}  // namespace mrjoin::detail::parquet
