// The steps that store nothing. Each wraps the loop of the step before it.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include "mrjoin/mapreduce/item_view.hpp"
#include "mrjoin/mapreduce/pipeline_step.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin {

// What `in_memory`, `filter`, `transform`, `tee` and `divert` return. After a join, its `run`
// returns that join's report.
template <class MakePlan, class Report = Counters>
class FusedStep
    : public PipelineStep<FusedStep<MakePlan, Report>,
                          typename decltype(std::declval<const MakePlan&>()().loop)::Item, Report> {
  using Base = typename FusedStep::PipelineStep;

 public:
  explicit FusedStep(MakePlan make_plan, detail::StepNames names = {})
      : Base(std::move(names)), make_plan_(std::move(make_plan)) {}

 private:
  friend Base;

  auto plan() const { return make_plan_(); }

  MakePlan make_plan_;
};

namespace detail {

template <class Predicate, class Carried>
[[gnu::always_inline]] inline bool holds_for(Predicate& predicate, const Carried& item) {
  return with_result(predicate, item, [](const auto& result) { return static_cast<bool>(result); });
}

template <class Loop, class Predicate>
struct FilterLoop {
  using Item = typename Loop::Item;

  template <class Visit>
  [[gnu::always_inline]] void for_each(ItemBatch& batch, Visit&& visit) {
    std::uint64_t dropped = 0;
    look_at_each(inner, batch, [&](const Item& item) MRJOIN_INLINED {
      holds_for(keeps, item) ? visit(item) : void(++dropped);
    });
    task_of(batch.task).count("dropped_rows", dropped);
  }

  Loop inner;
  Predicate keeps;
};

template <class Loop, class Function>
struct TransformLoop {
  using Item = ResultOf<Function, typename Loop::Item>;

  template <class Visit>
  [[gnu::always_inline]] void for_each(ItemBatch& batch, Visit&& visit) {
    look_at_each(inner, batch, [&](const typename Loop::Item& item) MRJOIN_INLINED {
      with_result(function, item, [&](const auto& result) MRJOIN_INLINED {
        if constexpr (std::same_as<decltype(result), const Item&>) {
          visit(result);
        } else {
          visit(static_cast<Item>(result));  // such as a tuple of references
        }
      });
    });
  }

  Loop inner;
  Function function;
};

template <class Loop, class Predicate, class Out>
struct DivertLoop {
  using Item = typename Loop::Item;
  using Written = std::conditional_t<TakesAddresses<Out>, Item, Resolved<Item>>;

  template <class Visit>
  [[gnu::always_inline]] void for_each(ItemBatch& batch, Visit&& visit) {
    OutputPort& port = port_of(*output, task_of(batch.task));
    look_at_each(inner, batch, [&](const Item& item) MRJOIN_INLINED {
      if constexpr (!std::same_as<Predicate, Tee>) {
        if (!holds_for(diverts, item)) return void(visit(item));
      }
      TypedWriteLoop<NoItems<Written>, Out>::append(convert<Written>(item), port);
      if constexpr (std::same_as<Predicate, Tee>) visit(item);
    });
  }

  Loop inner;
  Predicate diverts;
  const RunOutput* output;
};

template <class Report, class MakePlan>
FusedStep<MakePlan, Report> fused_step(MakePlan make_plan, StepNames names = {}) {
  return FusedStep<MakePlan, Report>(std::move(make_plan), std::move(names));
}

// Returns whether a verb can use the function, and otherwise stops the compiler with the reason.
template <class Function, class Step>
constexpr bool check_function() {
  constexpr bool takes_item = FunctionOf<Function, typename Step::Carried>;
  static_assert(takes_item,
                "mrjoin: this function cannot take the step's item: give a pointer to a member of "
                "the item, or a function of a const item");
  static_assert(std::copy_constructible<Function>,
                "mrjoin: each worker copies the function: hold what cannot be copied in a "
                "std::shared_ptr");
  return takes_item && std::copy_constructible<Function>;
}

template <class Report, class Step, class Predicate>
auto filter_of(const Step& step, Predicate keeps) {
  if constexpr (check_function<Predicate, Step>()) {
    return fused_step<Report>(
        [step, keeps = std::move(keeps)] {
          auto [nodes, loop] = plan_of(step);
          return Planned{fused_node(std::move(nodes), "filter"),
                         FilterLoop<decltype(loop), Predicate>{std::move(loop), keeps}};
        },
        names_of(step));
  }
}

template <class Report, class Step, class Function>
auto transform_of(const Step& step, Function function) {
  if constexpr (check_function<Function, Step>()) {
    return fused_step<Report>([step, function = std::move(function)] {
      auto [nodes, loop] = plan_of(step);
      return Planned{fused_node(std::move(nodes), "transform"),
                     TransformLoop<decltype(loop), Function>{std::move(loop), function}};
    });
  }
}

template <class Report, class Step, class Predicate, class Out>
auto divert_of(const Step& step, Predicate diverts, Out output) {
  constexpr bool is_tee = std::same_as<Predicate, Tee>;
  static_assert(check_output<Out>());
  if constexpr (!is_tee) check_function<Predicate, Step>();
  return fused_step<Report>(
      [step, diverts = std::move(diverts), kept = shared<const Out>(std::move(output))] {
        auto [nodes, loop] = plan_of(step);
        using Loop = DivertLoop<decltype(loop), Predicate, Out>;
        const auto side = side_output_of(NoItems<typename Loop::Written>(), kept, names_of(step));
        return Planned{side_output_node(std::move(nodes), is_tee ? "tee" : "divert", side),
                       Loop{std::move(loop), diverts, side.get()}};
      },
      names_of(step));
}

}  // namespace detail
}  // namespace mrjoin
