#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include "mrjoin/mapreduce/pipeline_step.hpp"

namespace mrjoin {
namespace detail {

// Does for an input format what a step's own `plan_of` does.
template <InputFormat Format>
Planned<FormatLoop<Format>> plan_of(const Format& format) {
  return {read_node(describe_format(format)), {}};
}

template <class Source>
struct CarriedItemType : std::type_identity<typename Source::Item> {};
template <IsStep Source>
struct CarriedItemType<Source> : std::type_identity<typename Source::Carried> {};

// The type that the items of a format or a step travel as.
template <class Source>
using CarriedItem = typename CarriedItemType<Source>::type;

}  // namespace detail

// Where records come from, and the mapper that gives them keys. `Format` is `Delimited`, `Lines`,
// `SequenceFile`, any other input format, or a step such as a join. It holds copies of both,
// and reads nothing yet.
template <class Format, class UserMapper>
class Input {
  static_assert(
      requires { typename Format::Item; },
      "mrjoin: this is no input format: for a container, write mrjoin::in_memory(container)");
  using Item = std::conditional_t<detail::TakesAddresses<UserMapper>, detail::CarriedItem<Format>,
                                  typename Format::Item>;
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
    using detail::plan_of;
    const auto [nodes, loop] = plan_of(format_);
    return detail::mapper_node(
        nodes,
        {detail::map_loop_maker<MapperContext>(detail::loop_for<Mapper>(loop), mapper),
         detail::StatelessMapper<Mapper, MapperContext>},
        form);
  }

  Format format_;
  UserMapper mapper_;
};

}  // namespace mrjoin
