#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <utility>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/join/hash/map_side_matches.hpp"
#include "mrjoin/join/sides/store_side.hpp"
#include "mrjoin/join/strategies/map_side_join.hpp"

namespace mrjoin {
namespace detail {

// Fails as soon as a side is too large to cache, rather than when all of it has been read.
template <OnDemand...>
class CacheLimit final : public SourceFilter {
 public:
  CacheLimit(SourcePtr input, JoinSide side) : SourceFilter(std::move(input)), side_(side) {}

  void read(Task& task, const Sink& sink) override {
    const Resources& resources = resources_of(task);
    input().read(task, [&](Batch batch) {
      std::uint64_t bytes = 0;
      for (const Record& record : batch) bytes += stored::size(record);
      const std::uint64_t table =
          (bytes_ += bytes) + JoinTable::index_bytes(records_ += batch.size());
      if (table > resources.shared) environment_of(task).budget().ask_machine();
      if (table > resources.shared) refuse_to_cache(side_, resources);
      sink(batch);
    });
  }

 private:
  JoinSide side_;
  std::atomic<std::uint64_t> bytes_ = 0;
  std::atomic<std::uint64_t> records_ = 0;
};

inline JoinSide side_to_cache(Caching caching, std::uint64_t left_bytes, std::uint64_t right_bytes,
                              const RunningJoin& join, EngineRunner& runner) {
  const JoinSide side = caching.side.value_or(smaller_side(left_bytes, right_bytes));
  require_cacheable(side, join, runner);
  return side;
}

}  // namespace detail

[[gnu::cold]] MRJOIN_INLINE MatchSourcePtr
MapSideJoin::hash_join(detail::Sides<SourcePtr> sides, detail::RunningJoin& state,
                       detail::EngineRunner& runner) const {
  using namespace detail;
  const JoinSide side =
      side_to_cache(caching_, sides.left->size_hint(), sides.right->size_hint(), state, runner);
  DatasetPtr stored =
      store_side(runner, shared_as<Source, CacheLimit<>>(std::move(sides[side]), side));
  MemoryReservation table = runner.reservation();
  if (!table.grow(cached_table_bytes(*stored))) {
    refuse_to_cache(side, runner.resources());
  }
  state.describe("map-side", message("as asked, with the ", name_of(side), " side in memory"));
  return shared_as<MatchSource, StoredSideMatches>(std::move(stored), side, std::move(table),
                                                   std::move(sides[other(side)]), state, runner);
}

[[gnu::cold]] MRJOIN_INLINE std::string MapSideJoin::explain_hash_join(
    const detail::Sides<Properties>& sides, const detail::RunningJoin& state,
    detail::EngineRunner& runner) const {
  using namespace detail;
  return message("map-side, as asked: the ",
                 name_of(side_to_cache(caching_, sides.left.size, sides.right.size, state, runner)),
                 " side becomes a table in memory, and the other streams past it");
}

}  // namespace mrjoin
