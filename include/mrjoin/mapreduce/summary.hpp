// What `aggregate` and `top` return.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <utility>

#include "mrjoin/mapreduce/input.hpp"
#include "mrjoin/mapreduce/item_view.hpp"
#include "mrjoin/mapreduce/keyed.hpp"
#include "mrjoin/mapreduce/pipeline_step.hpp"

namespace mrjoin {

// An aggregation, or the top items of another step.
template <class Decode>
class SummaryStep : public PipelineStep<SummaryStep<Decode>, Decode> {
 public:
  explicit SummaryStep(std::function<detail::PlanPtr()> plan) : plan_(std::move(plan)) {}

 private:
  friend PipelineStep<SummaryStep, Decode>;

  detail::PlanPtr plan() const { return plan_(); }

  std::function<detail::PlanPtr()> plan_;
};

namespace detail {

template <class Carried>
struct DecodeValue {
  using From = Record;

  [[gnu::always_inline]] const Carried& operator()(RecordDecoder& decoder, const Record& record) {
    decoder.value(record.value, item);
    return item;
  }

  Carried item{};
};

template <class Step, class Rank>
auto top_of(const Step& step, std::uint64_t count, Rank rank) {
  using Carried = typename Step::Carried;
  static_assert(std::invocable<Rank&, const typename Step::Item&>,
                "mrjoin: top ranks by a pointer to a member of the item, or by a function that "
                "takes a const item");
  // The rank goes into a tuple, where even text marks its own end, so that no key is a prefix of
  // another.
  const Input input(carried_items(step),
                    KeyedMapper<Carried, Rank, Carried, true>{std::move(rank)});
  return SummaryStep<DecodeValue<Carried>>(
      [input, count] { return top_node(records_of(input, {.side = 0}), count); });
}

}  // namespace detail
}  // namespace mrjoin
