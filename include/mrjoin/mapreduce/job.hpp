#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "mrjoin/mapreduce/input.hpp"
#include "mrjoin/mapreduce/joined.hpp"
#include "mrjoin/mapreduce/verbs/summary_step.hpp"

namespace mrjoin {
namespace detail {

struct NoReducer {};

// The types of a job's output.
template <class UserReducer, class FirstInput, class...>
struct JobTypes {
  using Key = typename ReducerTraits<UserReducer>::Context::KeyType;
  using Carried = typename ReducerTraits<UserReducer>::Context::ValueType;
};
template <class OnlyInput>
struct JobTypes<NoReducer, OnlyInput> {
  using Key = typename OnlyInput::Key;
  using Carried = detail::CarriedValue<OnlyInput>;
};

template <class Key, class Value>
struct DecodePair {
  using From = Record;

  [[gnu::always_inline]] const std::pair<Key, Value>& operator()(RecordDecoder& decoder,
                                                                 const Record& record) {
    decoder.key(record.key, record.null, item.first);
    decoder.value(record.value, item.second);
    return item;
  }

  static std::string text_of_key(std::string_view bytes) { return key_text<Key>(bytes); }

  std::pair<Key, Value> item{};
};

template <class... Parts>
using DecodeJob =
    DecodePair<typename JobTypes<Parts...>::Key, typename JobTypes<Parts...>::Carried>;

template <class UserReducer, class Key, class Value>
concept TakesRecords = std::same_as<UserReducer, NoReducer> ||
                       (SameKey<Key, typename ReducerTraits<UserReducer>::Key> &&
                        SameValue<Value, typename ReducerTraits<UserReducer>::Value>);

}  // namespace detail

// A job maps, shuffles, sorts and reduces: `Job(reducer, input...)`. Without a reducer,
// `Job(input)` only maps, and keeps the order of its input. Its items are pairs of a key and a
// value.
//
// By default the output is one part, sorted by key, as from one reducer. Where the reducer can
// keep nothing between keys (it has no members or a const `reduce`, and no `setup` or `cleanup`),
// all workers share that work.
template <class UserReducer, class... Inputs>
class Job : public PipelineStep<Job<UserReducer, Inputs...>,
                                decltype(detail::DecodeJob<UserReducer, Inputs...>::item)> {
  static constexpr bool map_only = std::same_as<UserReducer, detail::NoReducer>;
  static_assert((detail::TakesRecords<UserReducer, typename Inputs::Key, typename Inputs::Value> &&
                 ...),
                "mrjoin: the reducer takes other types than its mappers write: the first two "
                "arguments of Reducer<...> must be the last two of each Mapper<...>");
  using Decode = detail::DecodeJob<UserReducer, Inputs...>;

 public:
  explicit Job(UserReducer reducer, Inputs... inputs)
      : reducer_(std::move(reducer)), inputs_(std::move(inputs)...) {}

  explicit Job(Inputs... input)
    requires map_only
      : inputs_(std::move(input)...) {}

  // Sets the number of partitions, each with its own reducer and part file. A key's hash chooses
  // among them.
  Job& reducers(std::size_t count)
    requires(!map_only)
  {
    if (count == 0 || count > detail::max_reducers) {
      throw UsageError("a job has from 1 to 100000 reducers; for none, write Job(input)");
    }
    stage_.partitions = count;
    return *this;
  }

  // `choose(key, reducers)` gives a key's partition, from 0, in place of the hash.
  template <class Choose>
  Job& partitioner(Choose choose)
    requires(!map_only)
  {
    using KeyIn = typename detail::ReducerTraits<UserReducer>::Key;
    stage_.partitioner = [choose = std::move(choose), decoder = detail::RecordDecoder(),
                          key = KeyIn{}](const Record& record, std::size_t count) mutable {
      decoder.next_record();
      decoder.key(record.key, record.null, key);
      return static_cast<std::size_t>(choose(std::as_const(key), count));
    };
    return *this;
  }

  // Makes the partitions ranges of keys, so that the parts, one after another, are sorted as a
  // whole.
  Job& total_order()
    requires(!map_only)
  {
    stage_.by_range = true;
    return *this;
  }

  // Asks for a secondary sort: a key's values ascend too, field by field, as keys do.
  Job& sort_values()
    requires(!map_only)
  {
    static_assert(!detail::lacks_codec<typename detail::ReducerTraits<UserReducer>::Value>(),
                  "mrjoin: values sort by their fields: give the type `auto fields() { return "
                  "std::tie(a, b); }`");
    stage_.sort_values = true;
    return *this;
  }

  // Sets a reducer that shrinks the mappers' records before the shuffle, into records of the same
  // types. It may see any subset of a key's values, any number of times.
  template <class Combiner>
  Job& combiner(const Combiner& reducer)
    requires(!map_only)
  {
    using Written = typename detail::ReducerTraits<Combiner>::Context;
    static_assert(
        (detail::TakesRecords<Combiner, typename Inputs::Key, typename Inputs::Value> && ...) &&
            detail::TakesRecords<UserReducer, typename Written::KeyType,
                                 typename Written::ValueType>,
        "mrjoin: a combiner takes and writes the mappers' types: derive it from Reducer<Key, "
        "Value, Key, Value>");
    combiner_ = detail::reduce_loop_maker(reducer);
    return *this;
  }

 private:
  friend typename Job::PipelineStep;

  detail::Planned<detail::DecodeLoop<Decode>> plan() const { return {nodes(), {}}; }

  detail::PlanPtr nodes() const {
    if constexpr (map_only) {
      return detail::map_only_node(records_of(std::get<0>(inputs_), {}));
    } else {
      const detail::ReduceSettings settings{detail::reduce_loop_maker(reducer_),
                                            detail::ReducerTraits<UserReducer>::stateless,
                                            combiner_, stage_};
      const auto plan_all = [&](const auto&... input) {
        return std::vector<detail::PlanPtr>{
            records_for_reducer(input, {.values = settings.values()})...};
      };
      return detail::reduce_node(std::apply(plan_all, inputs_), settings);
    }
  }

  UserReducer reducer_;
  std::tuple<Inputs...> inputs_;
  Stage stage_{.sorted = true};
  detail::ReduceLoopMaker combiner_;
};

template <class Format, class UserMapper>
Job(Input<Format, UserMapper>) -> Job<detail::NoReducer, Input<Format, UserMapper>>;

}  // namespace mrjoin
