#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "mrjoin/io/range/range.hpp"
#include "mrjoin/mapreduce/verbs/fused_step.hpp"

namespace mrjoin {
namespace detail {

template <class Plain>
struct RangePlan {
  Planned<typename Range<Plain>::Loop> operator()() const {
    return {read_node(describe_format(range)), {}};
  }

  Range<Plain> range;
};

}  // namespace detail

// Returns the elements of any range as a step. It copies a view and keeps a temporary. It refers to
// any other range, which must outlive the run. A range that has random access and knows its size is
// read in parallel.
template <class Argument>
auto in_memory(Argument&& elements) {
  using namespace detail;
  constexpr bool is_readable = ReadableRange<Argument>;
  static_assert(is_readable,
                "mrjoin: in_memory cannot read this: give it a range whose iterator has a "
                "value_type; the range must not be const if reading changes it");
  using Plain = std::remove_cvref_t<Argument>;
  if constexpr (is_readable) {
    std::shared_ptr<const void> kept;
    if constexpr (std::is_lvalue_reference_v<Argument> && !CopiedView<Plain>) {
      kept = {std::shared_ptr<void>(), static_cast<const void*>(std::addressof(elements))};
    } else {
      kept = std::make_shared<Plain>(std::forward<Argument>(elements));
    }
    return FusedStep<RangePlan<Plain>>({Range<Plain>(std::move(kept))});
  }
}

}  // namespace mrjoin
