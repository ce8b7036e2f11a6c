// Finds the column of each member of a struct.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/io/input/input_format.hpp"

namespace mrjoin::detail {

// The names that a struct's members look for in one input, during one run. Workers share it.
class MemberColumns {
 public:
  MemberColumns(std::string input, std::vector<std::string> names)
      : input_(std::move(input)), names_(std::move(names)) {}

  const std::vector<std::string>& names() const { return names_; }

  // Finds each member's position among the columns. Throws if one has none, or several.
  MRJOIN_ON_DEMAND void find_in(const std::vector<std::string>& columns,
                                std::span<std::size_t> positions);

  // Where each row has its own columns, it notes which members a worker has found, as a bit for
  // each. `columns` are those of one row.
  MRJOIN_ON_DEMAND void note_found(std::uint64_t members,
                                   FunctionRef<std::vector<std::string>()> columns);

 private:
  template <OnDemand...>
  friend class AllMembersFound;

  std::string input_;
  std::vector<std::string> names_;
  std::mutex mutex_;
  // The last search and its result. The next batch nearly always repeats it.
  std::vector<std::string> columns_;
  std::vector<std::size_t> positions_;
  std::uint64_t found_ = 0;
  std::optional<std::vector<std::string>> example_;
};

// Makes the input give the members' names to its format, and check them. It owns the result.
MRJOIN_ON_DEMAND MemberColumns& add_members(Readable& input, const std::vector<std::string>& names);

MRJOIN_ON_DEMAND std::shared_ptr<const std::vector<std::string>> shared_names(
    std::span<const std::string_view> names);

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/io/input/member_columns-inl.hpp"
#endif
