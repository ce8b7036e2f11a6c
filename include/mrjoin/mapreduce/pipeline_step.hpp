// What all steps have in common: a join, a `Job`, `read_as`, `in_memory`, and the result of a verb.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/mapreduce/loops.hpp"
#include "mrjoin/mapreduce/rows.hpp"
#include "mrjoin/plan/steps.hpp"
#include "mrjoin/platform/path.hpp"

namespace mrjoin {

namespace detail {

// The verbs are steps themselves, so they are defined later, under verbs/ and folds/.
template <class Report, class Step, class Predicate>
auto filter_of(const Step& step, Predicate keeps);
template <class Report, class Step, class Function>
auto transform_of(const Step& step, Function function);
template <class Report, class Step, class Predicate, class Out>
auto divert_of(const Step& step, Predicate diverts, Out output);
template <class Step, class KeyFunction>
auto order_of(const Step& step, KeyFunction key);
template <class Step, class KeyFunction>
auto distinct_of(const Step& step, KeyFunction key);
template <class Step, class Rank>
auto top_of(const Step& step, std::uint64_t count, Rank rank);
template <class Step, class KeyFunction, class... Folds>
auto groups_of(const Step& step, KeyFunction key, const Folds&... folds);
template <class Step>
auto cached_of(const Step& step);

// As the predicate of `divert_of`, it sends each item both ways.
struct Tee {};

template <class Out>
constexpr bool check_output() {
  static_assert(!PathLike<const Out&>, "mrjoin: a path is no output: write Output::file(path)");
  return true;
}

namespace bases {

// `Carried` is how a step's items travel: with addresses in place of a container's elements.
template <class CarriedItem>
struct StepItems {
  using Carried = CarriedItem;
};

}  // namespace bases

template <class T>
concept IsStep = std::derived_from<T, bases::StepItems<typename T::Carried>>;

}  // namespace detail

// `Step` is the subclass, whose `plan()` returns its `Planned`. A step only describes its items. It
// can be the format of an `Input`, and each of its verbs returns a new step with a copy of it.
//
// A function that a verb takes may be a pointer to a member. Each worker has its own copy.
template <class Step, class Carried, class Report = Counters>
class PipelineStep : public detail::bases::StepItems<Carried> {
 public:
  using Item = detail::Resolved<Carried>;

  // These four keep the order, and run inside the loops of the steps beside them.

  template <class Predicate>
  [[nodiscard]] auto filter(Predicate keeps) const {
    return detail::filter_of<Report>(self(), std::move(keeps));
  }

  template <class Function>
  [[nodiscard]] auto transform(Function function) const {
    return detail::transform_of<Report>(self(), std::move(function));
  }

  // Gives the same items, and writes them to the output too.
  template <class Out>
  [[nodiscard]] auto tee(Out output) const {
    return detail::divert_of<Report>(self(), detail::Tee{}, std::move(output));
  }

  // Writes the items for which `diverts` is true to the output, and gives the others.
  template <class Predicate, class Out>
  [[nodiscard]] auto divert(Predicate diverts, Out output) const {
    return detail::divert_of<Report>(self(), std::move(diverts), std::move(output));
  }

  // Sorts by `key(item)`. Items with equal keys keep their order.
  template <class KeyFunction>
  [[nodiscard]] auto order_by(KeyFunction key) const {
    return detail::order_of(self(), std::move(key));
  }

  // Gives the first item of each `key(item)`, in the order that they had.
  template <class KeyFunction>
  [[nodiscard]] auto distinct(KeyFunction key) const {
    return detail::distinct_of(self(), std::move(key));
  }

  // Gives the `count` items with the largest `rank(item)`, the largest first.
  template <class Rank>
  [[nodiscard]] auto top(std::uint64_t count, Rank rank) const {
    return detail::top_of(self(), count, std::move(rank));
  }

  // Gives a pair of each `key(item)` and the fold's result, or of a tuple of several folds'.
  template <class KeyFunction, class Fold, class... More>
  [[nodiscard]] auto group_by(KeyFunction key, const Fold& fold, const More&... more) const {
    return detail::groups_of(self(), std::move(key), fold, more...);
  }

  // Gives the same items. The first run that succeeds keeps them in a file with no name, for as
  // long as a copy of the result lives. The result's type depends only on `Item`.
  [[nodiscard]] auto cached() const { return detail::cached_of(self()); }

  // Adds a file to the distributed cache. It takes "path#name", or "path", which is then named by
  // its last part.
  Step& add_cache_file(Path path) {
    detail::add_file(cache_, std::move(path));
    return static_cast<Step&>(*this);
  }

  // Tasks get the object with `context.cache().get<T>(name)`.
  template <class T>
  Step& add_cache_object(std::string name, T object) {
    detail::add_object(cache_, std::move(name), std::move(object));
    return static_cast<Step&>(*this);
  }

  template <class Out>
  Report run(const Out& output, Options options = {}) const {
    return run(output, *detail::local_runner(std::move(options)));
  }

  template <class Out>
  Report run(const Out& output, Runner& runner) const {
    static_assert(detail::check_output<Out>());
    const auto [nodes, loop] = planned();
    Counters counters = detail::run_plan(
        nodes, detail::output_code(detail::loop_for<Out>(loop), output, names_), runner);
    if constexpr (std::is_same_v<Report, JoinReport>) {
      return detail::last_join_of(std::move(counters));
    } else {
      return counters;
    }
  }

  // Returns all items. It is `run` with `Output::container`, without the report.
  std::vector<Item> collect(Options options = {}) const {
    constexpr bool would_dangle = detail::holds_view<Carried>();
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
    static_assert(!detail::holds_view<Carried>(),
                  "mrjoin: a view would dangle in what rows() gives: declare std::string instead, "
                  "or use Output::callback");
    return detail::RowStream<detail::ItemDecoder<Carried>, Report>(
        std::move(options), [step = self()](const detail::Target& target, Runner& runner) {
          return step.run(detail::EncodedOutput{target}, runner);
        });
  }

  // Describes each step of the pipeline, and why it would run so. It reads only the headers of the
  // inputs.
  std::string explain(Options options = {}) const {
    return explain(*detail::local_runner(std::move(options)));
  }
  std::string explain(Runner& runner) const {
    return detail::explain_plan(planned().nodes, runner);
  }

 private:
  friend Step;

  PipelineStep() = default;
  explicit PipelineStep(detail::StepNames names) : names_(std::move(names)) {}

  friend auto plan_of(const PipelineStep& step) { return step.planned(); }
  friend const detail::StepNames& names_of(const PipelineStep& step) { return step.names_; }

  const Step& self() const { return static_cast<const Step&>(*this); }

  auto planned() const {
    auto planned = self().plan();
    planned.nodes = detail::cache_node(std::move(planned.nodes), cache_);
    return planned;
  }

  detail::StepNames names_;
  detail::SharedAdditions cache_;
};

}  // namespace mrjoin
