#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <tuple>
#include <utility>

#include "mrjoin/mapreduce/input.hpp"
#include "mrjoin/mapreduce/pipeline.hpp"
#include "mrjoin/mapreduce/reduce_task.hpp"

namespace mrjoin {
namespace detail {

struct NoReducer {};

// The types of a job's output.
template <class UserReducer, class FirstInput, class...>
struct JobTypes {
  using Key = typename ReducerTraits<UserReducer>::Context::KeyType;
  using Value = typename ReducerTraits<UserReducer>::Context::ValueType;
};
template <class OnlyInput>
struct JobTypes<NoReducer, OnlyInput> {
  using Key = typename OnlyInput::Key;
  using Value = typename OnlyInput::Value;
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

  std::pair<Key, Value> item{};
};

template <class UserReducer, class Key, class Value>
concept TakesRecords = std::same_as<UserReducer, NoReducer> ||
                       (SameKey<Key, typename ReducerTraits<UserReducer>::Key> &&
                        SameValue<Value, typename ReducerTraits<UserReducer>::Value>);

}  // namespace detail

// Map, shuffle, sort and reduce: `Job(reducer, input...)`. Without a reducer, `Job(input)` only
// maps, and keeps the order of its input. Its items are pairs of a key and a value, and it can be
// the format of another `Input`.
//
// By default the output is one part, sorted by key, as from one reducer. Where the reducer can
// keep nothing between keys (it has no members or a const `reduce`, and no `setup` or `cleanup`),
// all workers share that work.
template <class UserReducer, class... Inputs>
class Job : public detail::WithCache<Job<UserReducer, Inputs...>> {
  static constexpr bool map_only = std::same_as<UserReducer, detail::NoReducer>;
  static_assert((detail::TakesRecords<UserReducer, typename Inputs::Key, typename Inputs::Value> &&
                 ...),
                "mrjoin: the reducer takes other types than its mappers write: the first two "
                "arguments of Reducer<...> must be the last two of each Mapper<...>");
  using Key = typename detail::JobTypes<UserReducer, Inputs...>::Key;
  using Value = typename detail::JobTypes<UserReducer, Inputs...>::Value;

 public:
  using Item = std::pair<Key, Value>;

  explicit Job(UserReducer reducer, Inputs... inputs)
      : reducer_(std::move(reducer)), inputs_(std::move(inputs)...) {}

  explicit Job(Inputs... input)
    requires map_only
      : inputs_(std::move(input)...) {}

  // So many partitions, each with its own reducer and part file. A key's hash chooses among them.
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

  // Partitions are ranges of keys, so that the parts, one after another, are sorted as a whole.
  Job& total_order()
    requires(!map_only)
  {
    stage_.by_range = true;
    return *this;
  }

  // Secondary sort: a key's values ascend too, field by field, as keys do.
  Job& sort_values()
    requires(!map_only)
  {
    stage_.sort_values = true;
    return *this;
  }

  // A reducer that shrinks the mappers' records before the shuffle, into records of the same types.
  // It sees any share of a key's values, any number of times.
  template <class Combiner>
  Job& combiner(Combiner reducer)
    requires(!map_only)
  {
    using Written = typename detail::ReducerTraits<Combiner>::Context;
    static_assert(
        (detail::TakesRecords<Combiner, typename Inputs::Key, typename Inputs::Value> && ...) &&
            detail::TakesRecords<UserReducer, typename Written::KeyType,
                                 typename Written::ValueType>,
        "mrjoin: a combiner takes and writes the mappers' types: derive it from Reducer<Key, "
        "Value, Key, Value>");
    combine_ = [reducer = std::move(reducer)](SourcePtr input, Runner& runner,
                                              detail::Encoding values) -> SourcePtr {
      return std::make_shared<detail::CombinedSource<Combiner>>(std::move(input), reducer,
                                                                runner.cache(), values);
    };
    return *this;
  }

  template <class Out>
  Counters run(const Out& output, Options options = {}) const {
    detail::LocalRunner runner(std::move(options));
    return run(output, runner);
  }

  template <class Out>
  Counters run(const Out& output, Runner& runner) const {
    const auto destination = output.template open<Item>(runner.environment());
    detail::write_items<Item>(runner, *open(runner), output, *destination);
    destination->commit();
    return runner.environment().counters();
  }

 private:
  friend struct detail::Access;

  using ItemReader = detail::DecodingReader<detail::DecodePair<Key, Value>>;

  std::shared_ptr<ItemReader> open(Runner& runner) const {
    using Parts = detail::OutputShape::Parts;
    this->fill_cache(runner);
    if constexpr (map_only) {
      SourcePtr source =
          detail::Access::open(std::get<0>(inputs_), runner, detail::RecordForm{}).source;
      const bool ordered = source->ordered();
      return std::make_shared<ItemReader>(
          std::move(source),
          detail::OutputShape{ordered, ordered ? Parts::one : Parts::per_worker, 'm'});
    } else {
      return std::make_shared<ItemReader>(
          reduce(runner),
          detail::OutputShape{true, stage_.partitions > 0 ? Parts::per_split : Parts::one, 'r'});
    }
  }

  std::uint64_t size_hint(Runner& runner) const {
    std::uint64_t bytes = 0;
    std::apply(
        [&](const auto&... input) {
          ((bytes = detail::add_sizes(bytes, detail::Access::size_hint(input, runner))), ...);
        },
        inputs_);
    return bytes;
  }

  SourcePtr reduce(Runner& runner) const {
    const auto values = stage_.sort_values ? detail::Encoding::ordered : detail::Encoding::value;
    Stage stage = stage_;
    if (stage.partitions == 0) {
      if (stage.partitioner) throw UsageError("a partitioner needs reducers(n) to choose among");
      stage.by_range = true;
      if (!detail::ReducerTraits<UserReducer>::stateless) stage.partitions = 1;
    }
    const auto add = [&](const auto& input) {
      SourcePtr source =
          detail::Access::open(input, runner, detail::RecordForm{.values = values}).source;
      stage.inputs.push_back(combine_ ? combine_(std::move(source), runner, values)
                                      : std::move(source));
    };
    std::apply([&](const auto&... input) { (add(input), ...); }, inputs_);
    return std::make_shared<detail::ReducedSource<UserReducer>>(runner.run(std::move(stage)),
                                                                reducer_, runner.cache(), values);
  }

  UserReducer reducer_;
  std::tuple<Inputs...> inputs_;
  Stage stage_{.sorted = true};
  std::function<SourcePtr(SourcePtr, Runner&, detail::Encoding)> combine_;
};

template <class Format, class UserMapper>
Job(Input<Format, UserMapper>) -> Job<detail::NoReducer, Input<Format, UserMapper>>;

}  // namespace mrjoin
