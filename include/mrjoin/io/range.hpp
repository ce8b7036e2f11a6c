#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>

#include "mrjoin/core/task.hpp"
#include "mrjoin/io/origin.hpp"
#include "mrjoin/io/remote.hpp"

namespace mrjoin {
namespace detail {

template <class Elements>
class RangeReader : public Reader {
 public:
  RangeReader(std::shared_ptr<const Elements> elements, std::size_t split_bytes)
      : elements_(std::move(elements)),
        count_(
            static_cast<std::size_t>(std::distance(std::begin(*elements_), std::end(*elements_)))),
        per_split_(std::max<std::size_t>(
            1, std::random_access_iterator<Iterator> ? split_bytes / element_size : count_)) {}

  std::size_t splits() const { return (count_ + per_split_ - 1) / per_split_; }
  std::uint64_t size_hint() const { return count_ * element_size; }

  template <class Visitor>
  void read(Task& task, Visitor& visitor) {
    auto split = task.next_split(splits());
    if (!split) return;
    Origin nowhere;
    visitor.begin(nowhere);
    for (; split; split = task.next_split(splits())) {
      const std::size_t first = *split * per_split_;
      const std::size_t count = std::min(per_split_, count_ - first);
      auto element = std::next(std::begin(*elements_), static_cast<std::ptrdiff_t>(first));
      for (std::size_t i = 0; i < count; ++i, ++element) visitor(*element);
      visitor.flush();
      task.advance(count * element_size);
    }
    visitor.end();
  }

 private:
  using Iterator = decltype(std::begin(std::declval<const Elements&>()));
  static constexpr std::size_t element_size = sizeof(std::iter_value_t<Iterator>);

  std::shared_ptr<const Elements> elements_;
  std::size_t count_;
  std::size_t per_split_;
};

template <class Elements>
struct Range {
  using Item = std::iter_value_t<decltype(std::begin(std::declval<const Elements&>()))>;

  auto open(Environment& environment) const {
    require_local(environment, "read a range in memory",
                  "write it to a file, or use add_cache_object");
    return std::make_shared<RangeReader<Elements>>(elements, environment.resources().split);
  }

  std::shared_ptr<const Elements> elements;
};

}  // namespace detail

// The elements of a container or a view, as an input. It keeps a temporary, and refers to anything
// else, which must then outlive the run. Only a range with random access is read in parallel.
template <class Elements>
detail::Range<std::remove_cvref_t<Elements>> in_memory(Elements&& elements) {
  if constexpr (std::is_lvalue_reference_v<Elements>) {
    return {{std::shared_ptr<void>(), &elements}};
  } else {
    return {std::make_shared<const Elements>(std::forward<Elements>(elements))};
  }
}

}  // namespace mrjoin
