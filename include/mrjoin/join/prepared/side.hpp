// A lookup file as one side of a join.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "mrjoin/join/hash/map_side_matches.hpp"
#include "mrjoin/join/lasting_records.hpp"
#include "mrjoin/join/prepared/search.hpp"
#include "mrjoin/join/sparse_bits.hpp"

namespace mrjoin::detail::prepared {

// One task's view of the rows, for one run. A row is settled as matched when it is first marked.
template <OnDemand...>
class MarkedRows : public OrderedRows {
 public:
  // If `map_value` is set, it gets each value with its row id. `marks` has two bits for each row.
  MarkedRows(const Image& rows, JoinSide side, ValueMapper map_value, SparseBits<>& marks,
             MatchWriter& out)
      : OrderedRows{rows},
        side_(side),
        map_value_(std::move(map_value)),
        marks_(marks),
        out_(out) {}

  std::uint64_t newly_matched() const { return newly_matched_; }

  // The result is valid until the writer is next flushed.
  [[gnu::always_inline]] Record result(Record row) {
    row.tag = static_cast<std::uint8_t>(side_);
    if (!map_value_) return unnumbered(row);
    row.value = map_value_(row.value);
    return lasting_.keep(row, out_);
  }

  [[gnu::always_inline]] void mark(const Record& row, RowMark bit = RowMark::matched) {
    if (!marks_.set(bit_of(row, bit)) || bit != RowMark::matched) return;
    ++newly_matched_;
    out_.needs_record(side_, true) ? out_.settle(result(row), true) : out_.count(side_, 1, 0);
  }
  bool is_marked(const Record& row, RowMark bit = RowMark::matched) const {
    return marks_.is_set(bit_of(row, bit));
  }

  Record result(std::size_t row) { return result(record(row)); }
  void mark(std::size_t row, RowMark bit) { mark(record(row), bit); }
  bool is_marked(std::size_t row, RowMark bit) const { return is_marked(record(row), bit); }

 private:
  static std::size_t bit_of(const Record& row, RowMark bit) {
    return 2 * number_of(row.value) + (bit == RowMark::matched ? 0 : 1);
  }

  JoinSide side_;
  ValueMapper map_value_;
  SparseBits<>& marks_;
  MatchWriter& out_;
  LastingRecords lasting_;
  std::uint64_t newly_matched_ = 0;
};

// Streams the other side past an index. Unless the join gives the image's unmatched rows, the time
// does not grow with its size.
template <OnDemand... None>
class Matches final : public MapSideMatches {
 public:
  // The image must outlive this object.
  Matches(const Image& image, JoinSide side, ValueMapper map_value, SourcePtr stream,
          RunningJoin& state, const Runner& runner)
      : MapSideMatches(std::move(stream), state.gives_unmatched(side) ? image.splits() : 1, state),
        image_(image),
        side_(side),
        map_value_(std::move(map_value)),
        rule_(state.settings().inexact ? state.settings().inexact->rule() : InexactRule()),
        marks_(2 * image.footer().rows) {
    const bool has_one_partner = !rule_.has_intervals || rule_.keep || !gives_pairs(state.kind());
    properties_.in_input_order = has_one_partner && can_keep_input_order(side);
    if (!runner.shares_memory()) leave_unsettled(side, image.footer().rows);
  }

 private:
  using Rows = MarkedRows<None...>;

  void probe_table(Source& stream, Task& task, MatchWriter& out) override {
    Rows rows(image_, side_, map_value_, marks_, out);
    rule_.has_positions() ? probe_positions(stream, rows, task, out)
                          : probe_keys(stream, rows, task, out);
    matched_ += rows.newly_matched();
  }

  void probe_positions(Source& left, Rows& rows, Task& task, MatchWriter& out) const {
    PartnerSearch<Rows> search(rule_, rows, out);
    ByteBuffer scratch;
    left.read(task, [&](Batch batch) {
      for (const Record& record : batch) {
        KeyParts key;
        if (!record.null) rule_.layout->split_left(record.key, key, scratch);
        can_never_match(record, key, rule_.has_intervals, task)
            ? out.settle(record, false)
            : rows.join(record, key, *rule_.layout, search);
      }
      out.flush();
    });
  }

  void probe_keys(Source& stream, Rows& rows, Task& task, MatchWriter& out) const {
    std::array<std::uint64_t, 32> hashes{};
    stream.read(task, [&](Batch batch) {
      for (; !batch.empty(); batch = batch.subspan(std::min(batch.size(), hashes.size()))) {
        const std::size_t count = std::min(batch.size(), hashes.size());
        for (std::size_t i = 0; i < count; ++i) image_.expect_slot(hashes[i] = hash(batch[i].key));
        for (std::size_t i = 0; i < count; ++i) image_.expect_record(hashes[i]);
        for (std::size_t i = 0; i < count; ++i) {
          const Record& record = batch[i];
          out.settle(record,
                     !record.null && pair(record, image_.find(record.key, hashes[i]), rows, out));
        }
      }
      out.flush();
    });
  }

  // Returns whether the streamed record has a partner.
  [[gnu::always_inline]] bool pair(const Record& streamed, const FoundRows& found, Rows& rows,
                                   MatchWriter& out) const {
    const bool only_marks = !gives_pairs(out.kind()) && !out.has_predicate();
    // Rows are marked in order, so another task will finish what it has begun.
    if (only_marks && !rule_.keep && found.count > 1 && rows.is_marked(image_.record(found, 0))) {
      return true;
    }
    bool matched = false;
    for (std::size_t i = 0; i < found.count && !(matched && rule_.keep); ++i) {
      const Record row =
          image_.record(found, rule_.keep == KeepMatch::last ? found.count - 1 - i : i);
      if (!only_marks) {
        const Record own = rows.result(row);
        if (!(side_ == JoinSide::left ? out.pair(own, streamed) : out.pair(streamed, own))) {
          continue;
        }
      }
      rows.mark(row);
      matched = true;
    }
    return matched;
  }

  void settle_table(std::size_t part, Task& /*task*/, MatchWriter& out) override {
    Rows rows(image_, side_, map_value_, marks_, out);
    const bool settles_each = out.gives_unmatched(side_);
    // Otherwise it only takes samples for the report, in a scan that the matched rows bound.
    std::uint64_t patience = settles_each ? UINT64_MAX : 8192 + 64 * matched_;
    std::uint64_t settled = 0;
    std::uint64_t null_keys = 0;
    const std::uint64_t end = image_.start_of_split(settles_each ? part + 1 : image_.splits());
    for (std::uint64_t at = image_.start_of_split(part);
         at < end && patience-- > 0 && out.needs_record(side_, false);) {
      const Record row = image_.record(at);
      at += stored::size(row);
      if (rows.is_marked(row)) continue;
      out.settle(rows.result(row), false);
      ++settled;
      null_keys += row.null ? 1 : 0;
    }
    const Footer& all = image_.footer();
    if (!settles_each) {
      out.count(side_, 0, all.rows - matched_ - settled, all.null_keys - null_keys);
    }
    out.flush();
  }

  const Image& image_;
  JoinSide side_;
  ValueMapper map_value_;
  InexactRule rule_;
  SparseBits<> marks_;
  std::atomic<std::uint64_t> matched_ = 0;
};

template <OnDemand... None>
class Side final : public IndexedSide {
 public:
  // The image must outlive this object.
  Side(const Image& image, JoinSide side, ValueMapper map_value, Portion portion = {})
      : image_(image), side_(side), map_value_(std::move(map_value)), portion_(std::move(portion)) {
    properties_.size = image.start_of_split(image.splits());
    properties_.ordered = true;
    properties_.in_input_order = portion_.inputs.empty();
    properties_.lineage.inputs = portion_.inputs;
  }

  MatchSourcePtr probe_with(SourcePtr stream, RunningJoin& state,
                            const Runner& runner) const override {
    return std::make_shared<Matches<None...>>(image_, side_, map_value_, std::move(stream), state,
                                              runner);
  }

  std::size_t splits() const override { return portion_.splits_of(image_.splits()); }

  // Gives the rows to a strategy that stores them itself.
  void read(Task& task, const Sink& sink) override {
    portion_.restrict(task, [&] { read_splits(task, sink); });
  }

 private:
  void read_splits(Task& task, const Sink& sink) const {
    const ValueMapper map_value = map_value_;
    BatchReader batches;
    ByteBuffer page;
    while (const auto split = task.next_split(image_.splits())) {
      const std::string_view records = image_.split(*split);
      page.clear();
      stored::for_each(records, [&](Record row) {
        row.value = map_value ? map_value(row.value) : without_row_id(row.value);
        row.tag = static_cast<std::uint8_t>(side_);
        stored::append(page, row);
      });
      batches.read(page.view(), sink);
      task.advance(records.size());
    }
  }

  const Image& image_;
  JoinSide side_;
  ValueMapper map_value_;
  Portion portion_;
};

}  // namespace mrjoin::detail::prepared
