#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/io/folders/folder_columns.hpp"
#include "mrjoin/operators/output/folder_pieces.hpp"
#include "mrjoin/operators/output/partitioned_directory.hpp"

namespace mrjoin::detail {

MRJOIN_ON_DEMAND void append_folder(std::string& path, std::string_view name,
                                    std::string_view value) {
  if (!path.empty()) path += '/';
  append_escaped_for_folder(path, name, name.starts_with('.'));
  path += '=';
  if (value.empty()) return void(path += hive_null);
  // Readers take these two for a null.
  append_escaped_for_folder(path, value, value == hive_null || loosely_equal(value, null_word));
}

MRJOIN_ON_DEMAND std::vector<std::size_t> find_partition_columns(
    const std::vector<std::string>& wanted, const std::vector<std::string>& columns) {
  const Columns all(columns);
  std::vector<std::size_t> positions;
  for (const std::string& name : wanted) {
    const std::optional<std::size_t> found = all.find(name);
    if (!found) throw UsageError(message(Option::partition_by, ": ", all.why_not(name)));
    if (columns[*found].empty() || std::count(positions.begin(), positions.end(), *found) > 0) {
      throw UsageError(message(Option::partition_by, " takes columns that have names, each once"));
    }
    positions.push_back(*found);
  }
  if (positions.size() == columns.size()) {
    throw UsageError(message(Option::partition_by, " leaves no column for the files"));
  }
  return positions;
}

MRJOIN_ON_DEMAND std::unique_ptr<Destination> open_partitioned(EngineRunner& runner,
                                                               const Target& target,
                                                               const OutputState& state) {
  return std::make_unique<PartitionedDirectory<>>(runner, target, state);
}

MRJOIN_ON_DEMAND std::size_t piece_bytes(const OutputContext& context) {
  return state_of(context).resources->chunk;
}

}  // namespace mrjoin::detail
