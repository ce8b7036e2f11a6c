// The steps that turn items into records, and give those back once a node has stored them.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "mrjoin/mapreduce/keyed.hpp"

namespace mrjoin {

// What `aggregate`, `group_by`, `top`, `order_by`, `distinct`, `cached` and `concat` return. A
// `Decode` turns a record into an item.
template <class Decode>
class SummaryStep : public PipelineStep<SummaryStep<Decode>, decltype(Decode::item)> {
  using Base = typename SummaryStep::PipelineStep;

 public:
  SummaryStep(detail::PlanMaker make_nodes, detail::StepNames names)
      : Base(std::move(names)), make_nodes_(std::move(make_nodes)) {}

 private:
  friend Base;

  detail::Planned<detail::DecodeLoop<Decode>> plan() const { return {make_nodes_(), {}}; }

  detail::PlanMaker make_nodes_;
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

// Returns a step of the same items, which `make_node(records)` chooses or orders by their keys.
// Each key goes into a tuple, where even text marks its own end, so that none is a prefix of
// another.
template <class Step, class KeyFunction, class MakeNode>
auto rearranged(const Step& step, KeyFunction key, MakeNode make_node) {
  using Carried = typename Step::Carried;
  if constexpr (check_function<KeyFunction, Step>()) {
    const Input input(step, KeyedMapper<Carried, KeyFunction, Carried, true>{std::move(key)});
    return SummaryStep<DecodeValue<Carried>>(
        [input, make_node] { return make_node(records_of(input, {.side = 0})); }, names_of(step));
  }
}

template <class Step, class KeyFunction>
auto order_of(const Step& step, KeyFunction key) {
  return rearranged(step, std::move(key),
                    [](PlanPtr records) { return sort_node(std::move(records)); });
}

template <class Step, class KeyFunction>
auto distinct_of(const Step& step, KeyFunction key) {
  return rearranged(step, std::move(key),
                    [](PlanPtr records) { return distinct_node(std::move(records)); });
}

template <class Step, class Rank>
auto top_of(const Step& step, std::uint64_t count, Rank rank) {
  return rearranged(step, std::move(rank),
                    [count](PlanPtr records) { return top_node(std::move(records), count); });
}

// Writes each item as a `Written`, with no key.
template <class Carried, class Written>
struct ItemMapper {
  static constexpr bool takes_addresses = true;
  using Context = mrjoin::Context<Nothing, Written>;

  [[gnu::always_inline]] static void map(const Carried& item, Context& context) {
    write_record<Nothing, Written>(writer_of(context), Nothing{}, convert<Written>(item),
                                   Nullness::value);
  }
};

template <class Written, class Step>
PlanPtr records_without_keys(const Step& step) {
  return records_of(Input(step, ItemMapper<typename Step::Carried, Written>{}), {.side = 0});
}

// The file has copies of a container's elements, since it may outlast them.
template <class Step>
auto cached_of(const Step& step) {
  using Item = typename Step::Item;
  return SummaryStep<DecodeValue<Item>>(
      cached_nodes([step] { return records_without_keys<Item>(step); }), names_of(step));
}

}  // namespace detail

// Returns a step with the items of each step in turn. They must have the same `Item`.
template <detail::IsStep First, detail::IsStep... More>
[[nodiscard]] auto concat(const First& first, const More&... more) {
  using namespace detail;
  constexpr bool are_alike = (std::same_as<typename First::Item, typename More::Item> && ...);
  static_assert(are_alike,
                "mrjoin: concat needs steps with the same Item: transform them to one type");
  constexpr bool travel_alike =
      (std::same_as<typename First::Carried, typename More::Carried> && ...);
  using Carried = std::conditional_t<travel_alike, typename First::Carried, typename First::Item>;
  if constexpr (are_alike) {
    return SummaryStep<DecodeValue<Carried>>(
        [first, more...] {
          return concat_node(
              {records_without_keys<Carried>(first), records_without_keys<Carried>(more)...});
        },
        names_of(first));
  }
}

}  // namespace mrjoin
