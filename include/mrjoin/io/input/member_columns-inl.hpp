#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/io/input/member_columns.hpp"
#include "mrjoin/io/text/columns.hpp"

namespace mrjoin::detail {

MRJOIN_ON_DEMAND void MemberColumns::find_in(const std::vector<std::string>& columns,
                                             std::span<std::size_t> positions) {
  const std::lock_guard lock(mutex_);
  if (positions_.empty() || columns != columns_) {
    std::vector<std::size_t> all;
    for (const std::string& name : names_) {
      const FittingNames found = find_fitting(name, columns.size(), [&](std::size_t column) {
        return std::string_view(columns[column]);
      });
      if (found.count != 1) throw InputError(input_, 0, found.why_not(name, columns));
      all.push_back(found.position);
    }
    positions_ = std::move(all);
    columns_ = columns;
  }
  std::copy_n(positions_.begin(), positions.size(), positions.begin());
}

MRJOIN_ON_DEMAND void MemberColumns::note_found(std::uint64_t members,
                                                FunctionRef<std::vector<std::string>()> columns) {
  const std::lock_guard lock(mutex_);
  found_ |= members;
  if (!example_) example_ = columns();
}

// Where each row has its own columns, it checks that every member was in some row.
template <OnDemand...>
class AllMembersFound final : public InputCheck {
 public:
  explicit AllMembersFound(std::shared_ptr<MemberColumns> members) : members_(std::move(members)) {}

  void verify() const override {
    const MemberColumns& own = *members_;
    for (std::size_t member = 0; own.example_ && member < own.names_.size(); ++member) {
      if ((own.found_ >> member & 1U) != 0) continue;
      throw InputError(own.input_, 0, FittingNames().why_not(own.names_[member], *own.example_));
    }
  }

  // The findings are the columns of one row, and then the bits of the members.
  Findings conclude_task() override {
    if (!members_->example_) return {};
    Findings all = *members_->example_;
    all.push_back(message(members_->found_));
    return all;
  }

  void add_task(const Findings& all) override {
    if (all.empty()) return;
    members_->note_found(std::stoull(all.back()),
                         [&] { return Findings(all.begin(), all.end() - 1); });
  }

 private:
  std::shared_ptr<MemberColumns> members_;
};

MRJOIN_ON_DEMAND MemberColumns& add_members(Readable& input,
                                            const std::vector<std::string>& names) {
  const auto members = shared<MemberColumns>(input.name, names);
  input.open = [members, open = std::move(input.open)](formats::InputContext& plain) {
    formats::InputContext context(storage_of(plain), members->names());
    ReaderPtr reader = open(context);
    if (reader->column_names() != nullptr) members->find_in(*reader->column_names(), {});
    return reader;
  };
  input.check = std::make_shared<AllMembersFound<>>(members);
  return *members;
}

MRJOIN_ON_DEMAND std::shared_ptr<const std::vector<std::string>> shared_names(
    std::span<const std::string_view> names) {
  return shared<const std::vector<std::string>>(names.begin(), names.end());
}

}  // namespace mrjoin::detail
