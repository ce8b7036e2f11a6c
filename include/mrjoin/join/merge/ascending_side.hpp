// Reads one side of a merge, and checks its order.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/engine/dataset.hpp"
#include "mrjoin/join/inexact/right_rows.hpp"
#include "mrjoin/join/match_writer.hpp"
#include "mrjoin/join/running_join.hpp"

namespace mrjoin::detail {

// What must ascend in a merge: the whole key, or in an as-of join its position.
class MergeOrder {
 public:
  // The settings must outlive this object.
  explicit MergeOrder(const JoinSettings& settings)
      : settings_(&settings), order_(settings.key_order) {
    if (!settings.inexact || !settings.inexact->rule().as_of) return;
    layout_ = settings.inexact->rule().layout.get();
    order_ = {};
  }

  bool is_by_time() const { return layout_ != nullptr; }
  std::string_view subject() const { return is_by_time() ? "times" : "keys"; }

  // Both sides of a merge have keys of one form.
  [[gnu::always_inline]] void split(std::string_view key, KeyParts& parts) const {
    is_by_time() ? layout_->split_right(key, parts) : parts.set_point(key);
  }

  // Takes the `low` of two keys' parts.
  [[gnu::always_inline]] int compare(std::string_view a, std::string_view b) const {
    if (!order_.compare) return compare_bytes(a, b);
    return equal_bytes(a, b) ? 0 : order_.compare(a, b);
  }

  [[gnu::cold]] std::string disorder(JoinSide side, std::string_view earlier,
                                     std::string_view later) const {
    return message("a merge needs the ", name_of(side), " side in the order of its ", subject(),
                   ", but ", in_quotes(settings_->key_text(side, later)), " comes after ",
                   in_quotes(settings_->key_text(side, earlier)),
                   order_.advice ? order_.advice(earlier, later) : "");
  }

  // Returns true if the side's mapper has been seen to check the order itself. It cannot if the
  // side was stored before the merge began.
  bool is_checked(JoinSide side) const { return (*is_checked_)[side]; }

  // Returns the check for a side's mapper, which can name the file and the line.
  KeyCheck key_check(JoinSide side) const {
    return
        [order = *this, side, last = std::vector<char>(), size = std::size_t{0},
         low_at = std::size_t{0}, has_last = false](std::string_view key, Origin& origin) mutable {
          KeyParts parts;
          order.split(key, parts);
          const std::string_view low = parts.low;
          if (has_last && order.compare({last.data() + low_at, size - low_at}, low) > 0) {
            throw InputError(origin.file(), origin.line(),
                             order.disorder(side, {last.data(), size}, key));
          }
          size = key.size();
          if (last.size() <= size) last.resize(2 * size + 1);
          copy_bytes(last.data(), key);
          low_at = key.size() - low.size();
          if (!std::exchange(has_last, true)) (*order.is_checked_)[side] = true;
        };
  }

 private:
  [[gnu::always_inline]] static int compare_bytes(std::string_view a, std::string_view b) {
    const std::uint64_t first = position_prefix(a);
    const std::uint64_t second = position_prefix(b);
    return first != second ? (first < second ? -1 : 1) : a.compare(b);
  }

  const JoinSettings* settings_;
  KeyOrder order_;
  const KeyLayout* layout_ = nullptr;
  std::shared_ptr<Sides<std::atomic<bool>>> is_checked_ =
      std::make_shared<Sides<std::atomic<bool>>>();
};

// Gives a side's records one at a time, while another thread reads ahead. It settles those with a
// null key itself.
template <OnDemand...>
class AscendingSide {
 public:
  // Records stay valid until their page is turned. Before that, the writer is flushed, and then
  // `before_turn` is called.
  AscendingSide(Source& source, JoinSide side, const MergeOrder& order, Task& task,
                MatchWriter& out, std::function<void()> before_turn = {})
      : side_(side),
        order_(order),
        task_(task),
        out_(out),
        before_turn_(std::move(before_turn)),
        pages_(pull_pages(source, task)) {}

  explicit operator bool() const { return is_valid_; }
  const Record& operator*() const { return record_; }
  const KeyParts& parts() const { return parts_; }
  // Returns true if the record ranks as the one before it does.
  bool repeats() const { return is_valid_ && repeats_; }

  // Call it once for the first record.
  [[gnu::always_inline]] void next() {
    std::string_view last_key = record_.key;
    std::string_view last_low = parts_.low;
    do {
      if (rest_.empty() && !turn_page(last_key, last_low)) return;
      stored::read(rest_.data(), record_);
      rest_.remove_prefix(static_cast<std::size_t>(stored::end_of(record_) - rest_.data()));
      if (record_.null) out_.settle(record_, false);
    } while (record_.null);
    order_.split(record_.key, parts_);
    const bool has_last = std::exchange(is_valid_, true);
    repeats_ = has_last && equal_bytes(last_low, parts_.low);
    if (has_last && !order_.is_checked(side_) && order_.compare(last_low, parts_.low) > 0) {
      throw InputError("", 0, order_.disorder(side_, last_key, record_.key));
    }
  }

  void settle_rest() {
    for (; is_valid_; next()) out_.settle(record_, false);
  }

 private:
  // Moves the two views to a copy. Returns false at the end.
  [[gnu::noinline]] bool turn_page(std::string_view& key, std::string_view& low) {
    out_.flush();
    if (before_turn_) before_turn_();
    key = last_key_ = std::string(key);
    low = key.substr(key.size() - low.size());
    outputs_of(task_).flush_now();
    if (!pages_->room()) return is_valid_ = false;
    rest_ = pages_->next(nullptr);
    return true;
  }

  JoinSide side_;
  const MergeOrder& order_;
  Task& task_;
  MatchWriter& out_;
  std::function<void()> before_turn_;
  std::unique_ptr<PageReader> pages_;
  std::string_view rest_;
  Record record_;
  KeyParts parts_;
  std::string last_key_;
  bool is_valid_ = false;
  bool repeats_ = false;
};

}  // namespace mrjoin::detail
