#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include "mrjoin/mapreduce/loops.hpp"
#include "mrjoin/plan/steps.hpp"

namespace mrjoin {
namespace detail {

// Builds the plan's nodes for an input format, a join or a job.
template <class Source>
PlanPtr node_of(const Source& source) {
  if constexpr (InputFormat<Source>) {
    return read_node(describe_format(source));
  } else {
    return plan_of(source);
  }
}

}  // namespace detail

// Where records come from, and the mapper that gives them keys. `Format` is `Delimited`, `Lines`,
// `SequenceFile`, `in_memory`, any other input format, a join or a `Job`. It holds copies of both,
// and reads nothing yet.
template <class Format, class UserMapper>
class Input {
  static_assert(
      requires { typename Format::Item; },
      "mrjoin: this is no input format: for a container, write mrjoin::in_memory(container)");
  using Item = typename Format::Item;
  static constexpr bool is_mapper = detail::MapperOf<UserMapper, Item>;
  static_assert(is_mapper,
                "mrjoin: the mapper cannot take this input's records: write a public `void "
                "map(const Record& record, Context& context)`, where Record is what the input "
                "gives, such as mrjoin::Row for Delimited and std::string_view for Lines; a lambda "
                "must spell out `mrjoin::Context<Key, Value>&`");
  static_assert(std::copy_constructible<UserMapper>,
                "mrjoin: each task copies the mapper: hold what cannot be copied in a "
                "std::shared_ptr, or make it in setup()");
  using Context = std::conditional_t<is_mapper, detail::MapperContext<UserMapper, Item>,
                                     mrjoin::Context<Nothing, Nothing>>;

 public:
  using Key = typename Context::KeyType;
  using Value = detail::Resolved<typename Context::ValueType>;

  // NOLINTNEXTLINE(performance-unnecessary-value-param): some mappers can be moved
  Input(Format format, UserMapper mapper)
      : format_(std::move(format)), mapper_(std::move(mapper)) {}

 private:
  // These two build the nodes that give the input's records.
  friend detail::PlanPtr records_of(const Input& input, detail::RecordForm form) {
    return input.mapped<Context>(input.mapper_, form);
  }
  friend detail::PlanPtr records_for_reducer(const Input& input, detail::RecordForm form) {
    return input.mapped_for_reducer(form);
  }
  friend struct detail::CarriedBy<Input>;
  using Carried = typename Context::ValueType;

  detail::PlanPtr mapped_for_reducer(detail::RecordForm form) const {
    if constexpr (detail::has_addresses<Carried>) {
      using Written = std::conditional_t<detail::NeedsWholeElement<Value>,
                                         detail::WholeElement<Carried>, detail::ForReducer<Value>>;
      return mapped<mrjoin::Context<Key, Written>>(mapper_.template writing<Written>(), form);
    } else {
      return mapped<Context>(mapper_, form);
    }
  }

  template <class MapperContext, class Mapper>
  detail::PlanPtr mapped(const Mapper& mapper, detail::RecordForm form) const {
    return detail::mapper_node(
        detail::node_of(format_),
        {detail::map_loop_maker<typename detail::LoopType<Format>::type, MapperContext>(mapper),
         detail::StatelessMapper<Mapper, MapperContext>},
        form);
  }

  Format format_;
  UserMapper mapper_;
};

}  // namespace mrjoin
