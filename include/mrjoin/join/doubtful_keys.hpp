#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <set>
#include <string_view>

#include "mrjoin/core/hash.hpp"
#include "mrjoin/io/input/item_batch.hpp"
#include "mrjoin/join/inexact/rule.hpp"
#include "mrjoin/join/kind.hpp"

namespace mrjoin::detail {

// The keys of one join that have a part spelled NULL. That may be a null or a name, which makes a
// difference only if both sides have the same such key. Any task may call its members.
class DoubtfulKeys {
 public:
  // `layout` is null if whole keys must be equal. Otherwise it must outlive this object.
  explicit DoubtfulKeys(const KeyLayout* layout = nullptr) : layout_(layout) {}

  // Throws if the other side has had that key, before any row can pair with it.
  void add(JoinSide side, std::string_view key, Origin& origin) {
    KeyParts parts{.group = key};
    ByteBuffer scratch;
    if (layout_ != nullptr) {
      side == JoinSide::left ? layout_->split_left(key, parts, scratch)
                             : layout_->split_right(key, parts);
    }
    const std::uint64_t hash = hash_bytes(parts.group);
    const std::lock_guard lock(mutex_);
    is_seen_[side] = true;
    if (hashes_[other(side)].contains(hash)) refuse(origin.file(), origin.line());
    is_complete_ &= hashes_[side].size() < most_kept;
    if (is_complete_) hashes_[side].insert(hash);
  }

  // Notes that a side has such keys without saying which, because it was mapped in another process
  // or an earlier run.
  void add_unknown(JoinSide side) {
    const std::lock_guard lock(mutex_);
    is_seen_[side] = true;
    is_complete_ = false;
  }

  // Call these two only while no task is running.
  bool is_seen(JoinSide side) const { return is_seen_[side]; }
  void require_no_pair() const {
    if (!is_complete_ && is_seen_.left && is_seen_.right) refuse("", 0);
  }

 private:
  static constexpr std::size_t most_kept = 10'000;

  [[noreturn]] static void refuse(std::string_view file, std::uint64_t line) {
    throw InputError(file, line,
                     message("both sides have keys spelled NULL, which would pair; if those are "
                             "nulls, use ",
                             Option::null, " NULL, and if they are names, ", Option::null, " ''"));
  }

  const KeyLayout* layout_;
  std::mutex mutex_;
  Sides<std::set<std::uint64_t>> hashes_;
  Sides<bool> is_seen_{};
  bool is_complete_ = true;  // `hashes_` has all such keys
};

}  // namespace mrjoin::detail
