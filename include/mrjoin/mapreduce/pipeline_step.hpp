// What a join, a `Job` and a `SummaryStep` have in common.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/mapreduce/loops.hpp"
#include "mrjoin/mapreduce/rows.hpp"
#include "mrjoin/plan/steps.hpp"

namespace mrjoin {

namespace detail {

template <class Step, class Rank>
auto top_of(const Step& step, std::uint64_t count, Rank rank);

namespace bases {

// How a step's items travel. `Carried` has addresses where the user's item has elements of a
// container.
template <class Decode, class CarriedItem>
struct StepItems {
  using Carried = CarriedItem;
  using CarriedLoop = DecodeLoop<Decode>;
  using ItemLoop = ResolvedLoop<CarriedLoop, Carried>;
};

}  // namespace bases
}  // namespace detail

// `Step` is the subclass, whose `plan()` builds its nodes. A `Decode` turns one of their records or
// matches into its member `item`. A step can be the format of another `Input`.
template <class Step, class Decode, class Report = Counters>
class PipelineStep : public detail::bases::StepItems<Decode, decltype(Decode::item)> {
 public:
  using Item = detail::Resolved<decltype(Decode::item)>;

  // Returns a step of the `count` items with the largest `rank(item)`, the largest first.
  template <class Rank>
  auto top(std::uint64_t count, Rank rank) const {
    return detail::top_of(self(), count, std::move(rank));
  }

  // Adds a file to the distributed cache. It takes "path#name", or "path", which is then named by
  // its last part.
  Step& add_cache_file(std::string path) {
    cache_.files.push_back(std::move(path));
    return static_cast<Step&>(*this);
  }

  // Tasks get the object with `context.cache().get<T>(name)`.
  template <class T>
  Step& add_cache_object(std::string name, T object) {
    cache_.objects.emplace_back(
        std::move(name),
        detail::CachedObject{&detail::type_tag<T>, std::make_shared<const T>(std::move(object))});
    return static_cast<Step&>(*this);
  }

  template <class Out>
  Report run(const Out& output, Options options = {}) const {
    return run(output, *detail::local_runner(std::move(options)));
  }

  template <class Out>
  Report run(const Out& output, Runner& runner) const {
    Counters counters = detail::run_plan(nodes(), detail::plan_output<Step>(output), runner);
    if constexpr (std::is_same_v<Report, JoinReport>) {
      return detail::last_join_of(std::move(counters));
    } else {
      return counters;
    }
  }

  // Returns all items. It is `run` with `Output::container`, without the report.
  std::vector<Item> collect(Options options = {}) const {
    constexpr bool would_dangle = detail::holds_view<Item>();
    static_assert(!would_dangle,
                  "mrjoin: a view would dangle in what collect() returns: declare std::string "
                  "instead, or use Output::callback");
    std::vector<Item> items;
    if constexpr (!would_dangle) run(Output::container(items), std::move(options));
    return items;
  }

  // Returns a range of the items as they come. The range has a copy of this pipeline, and a
  // `report()`.
  auto rows(Options options = {}) const {
    static_assert(!detail::holds_view<Item>(),
                  "mrjoin: a view would dangle in what rows() gives: declare std::string instead, "
                  "or use Output::callback");
    return detail::RowStream<detail::ItemDecoder<decltype(Decode::item)>, Report>(
        std::move(options), [step = self()](const detail::Target& target, Runner& runner) {
          return step.run(detail::EncodedOutput{target}, runner);
        });
  }

  // Describes each step of the pipeline, and why it would run so. It reads only the headers of the
  // inputs.
  std::string explain(Options options = {}) const {
    return explain(*detail::local_runner(std::move(options)));
  }
  std::string explain(Runner& runner) const { return detail::explain_plan(nodes(), runner); }

 private:
  friend Step;

  PipelineStep() = default;

  friend detail::PlanPtr plan_of(const PipelineStep& step) { return step.nodes(); }

  const Step& self() const { return static_cast<const Step&>(*this); }
  detail::PlanPtr nodes() const { return detail::cache_node(self().plan(), cache_); }

  detail::CacheAdditions cache_;
};

}  // namespace mrjoin
