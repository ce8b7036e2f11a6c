// The left side streams past an index of the right one in memory, and keeps its order.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "mrjoin/join/hash/map_side_matches.hpp"
#include "mrjoin/join/inexact/index_builder.hpp"
#include "mrjoin/join/inexact/numbered_rows.hpp"

namespace mrjoin::detail {

template <OnDemand...>
class CachedIndexMatches final : public MapSideMatches {
 public:
  // The rule must outlive this object. Where tasks share no memory, each has the whole right side
  // partitioned by whole keys, so the index has only one shard.
  CachedIndexMatches(SourcePtr left, DatasetPtr right, MemoryReservation reservation,
                     const InexactRule& rule, RunningJoin& state, const EngineRunner& runner)
      : MapSideMatches(std::move(left), right->splits(), state),
        right_(std::move(right)),
        reservation_(std::move(reservation)),
        rule_(rule),
        index_(*right_, rule, broadcast(*right_, JoinSide::right, runner)) {
    properties_.useful_workers = std::max(properties_.useful_workers,
                                          IndexBuilder<>::useful_workers(right_->total().records));
    // Several partners would come in the order of their positions.
    const bool has_one_partner = rule.as_of || rule.keep || !gives_pairs(state.kind());
    properties_.in_input_order = has_one_partner && can_keep_input_order(JoinSide::right);
  }

 private:
  using Index = MemoryIndex<>;

  // The state of the search for one left row.
  struct Probe {
    KeyParts key;
    bool can_match = false;
    std::uint64_t hash = 0;
    std::uint64_t prefix = 0;
    const Index::Group* group = nullptr;
    const std::uint32_t* bucket = nullptr;
    RowRange near;
    std::size_t boundary = 0;
    ByteBuffer scratch;

    RowRange rows() const { return {group->begin, std::size_t{group->begin} + group->size}; }
  };

  void build_table(Task& task) override { builder_.build(task); }

  void probe_table(Source& left, Task& task, MatchWriter& out) override {
    PartnerSearch<const Index> search(rule_, index_, out);
    std::array<Probe, 64> probes;  // few enough that what they load stays in the L1 cache
    left.read(task, [&](Batch batch) {
      for (std::size_t at = 0; at < batch.size(); at += probes.size()) {
        const Batch some = batch.subspan(at, std::min(probes.size(), batch.size() - at));
        locate(some, std::span(probes).first(some.size()), search, task);
        for (std::size_t i = 0; i < some.size(); ++i) {
          const Probe& probe = probes[i];
          probe.group == nullptr ? out.settle(some[i], false)
                                 : search.join(some[i], probe.key, probe.rows(), probe.boundary);
        }
      }
      out.flush();
    });
  }

  // Each step is taken for all rows before the next, so that their cache misses overlap.
  void locate(Batch batch, std::span<Probe> probes, PartnerSearch<const Index>& search,
              Task& task) const {
    bool has_groups = false;
    for (const Record* left = batch.data(); Probe & probe : probes) {
      probe.key = {};
      if (!left->null) rule_.layout->split_left(left->key, probe.key, probe.scratch);
      probe.can_match = !can_never_match(*left++, probe.key, rule_.has_intervals, task);
      probe.prefix = high_prefix(probe.key);
      has_groups |= !probe.key.group.empty();
    }
    const Index::Group* only_group = nullptr;
    if (has_groups) {
      for (Probe& probe : probes) index_.expect_slot(probe.hash = hash_bytes(probe.key.group));
      for (const Probe& probe : probes) index_.expect_group(probe.hash);
    } else {
      only_group = index_.find_group({}, hash_bytes({}));
    }
    for (Probe& probe : probes) {
      probe.group = !probe.can_match ? nullptr
                    : has_groups     ? index_.find_group(probe.key.group, probe.hash)
                                     : only_group;
      if (probe.group != nullptr) probe.bucket = index_.find_bucket(*probe.group, probe.prefix);
    }
    for (Probe& probe : probes) {
      if (probe.group != nullptr) probe.near = index_.rows_near(*probe.group, probe.bucket);
    }
    const std::size_t back = rule_.as_of == AsOfDirection::forward ? 0 : 1;
    for (Probe& probe : probes) {
      if (probe.group == nullptr) continue;
      probe.boundary =
          search.boundary(probe.key, probe.rows(), index_.without_lower(probe.near, probe.prefix));
    }
    for (const Probe& probe : probes) {
      if (probe.group != nullptr &&
          probe.boundary - back - probe.group->begin < probe.group->size) {
        index_.expect_row(probe.boundary - back);
      }
    }
    for (const Probe& probe : probes.first(index_.has_overlaps() ? probes.size() : 0)) {
      if (probe.group == nullptr || probe.boundary == probe.group->begin) continue;
      index_.expect_earlier_rows({probe.group->begin, probe.boundary}, probe.key);
    }
  }

  void settle_table(std::size_t part, Task& task, MatchWriter& out) override {
    settle_right_rows(index_, index_.rows_of(part), out);
    settle_never_matching(*right_, part, task, out);
  }

  DatasetPtr right_;
  MemoryReservation reservation_;
  const InexactRule& rule_;
  Index index_;
  IndexBuilder<> builder_{index_};
};

}  // namespace mrjoin::detail
