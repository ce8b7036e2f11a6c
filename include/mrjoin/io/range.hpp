#pragma once

#include <algorithm>
#include <atomic>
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
using IteratorOf = decltype(std::begin(std::declval<const Elements&>()));

// How many elements a range gave when it was last read. All copies of one format share it.
using LastCount = std::atomic<std::size_t>;

template <class Elements>
class RangeReader : public Reader {
 public:
  RangeReader(std::shared_ptr<const Elements> elements, std::shared_ptr<LastCount> last_count,
              std::size_t split_bytes)
      : elements_(std::move(elements)), last_count_(std::move(last_count)) {
    if constexpr (std::forward_iterator<Iterator>) {
      count_ = static_cast<std::size_t>(
          std::ranges::distance(std::begin(*elements_), std::end(*elements_)));
      per_split_ = std::max<std::size_t>(
          1, std::random_access_iterator<Iterator> ? split_bytes / element_size : count_);
    }
  }

  std::size_t splits() const { return (count_ + per_split_ - 1) / per_split_; }
  std::uint64_t size_hint() const {
    return std::forward_iterator<Iterator> ? count_ * element_size : unknown_size;
  }

  template <class Visitor>
  void read(Task& task, Visitor& visitor) {
    auto split = task.next_split(splits());
    if (!split) return;
    Origin nowhere;
    visitor.begin(nowhere);
    for (; split; split = task.next_split(splits())) {
      const std::size_t count = visit(*split, visitor);
      visitor.flush();
      task.advance(count * element_size);
    }
    visitor.end();
  }

 private:
  using Iterator = IteratorOf<Elements>;
  static constexpr std::size_t element_size = sizeof(std::iter_value_t<Iterator>);

  // Returns how many elements the split has.
  template <class Visitor>
  std::size_t visit(std::size_t split, Visitor& visitor) const {
    auto element = std::begin(*elements_);
    if constexpr (std::forward_iterator<Iterator>) {
      const std::size_t first = split * per_split_;
      const std::size_t count = std::min(per_split_, count_ - first);
      std::ranges::advance(element, static_cast<std::iter_difference_t<Iterator>>(first));
      for (std::size_t i = 0; i < count; ++i, ++element) visitor(*element);
      return count;
    } else {
      std::size_t count = 0;
      for (const auto end = std::end(*elements_); element != end; ++element, ++count) {
        visitor(*element);
      }
      // Some such ranges do start over, and their type does not say which.
      if (count >= *last_count_) return *last_count_ = count;
      throw UsageError(message("this range can be read only once: it gave ",
                               counted(*last_count_, "element"), " before, and ", count,
                               " now; copy it into a container"));
    }
  }

  std::shared_ptr<const Elements> elements_;
  std::shared_ptr<LastCount> last_count_;
  // Counting a single-pass range would use it up, so it is one split.
  std::size_t count_ = 1;
  std::size_t per_split_ = 1;
};

template <class Elements>
struct Range {
  using Item = std::iter_value_t<IteratorOf<Elements>>;

  auto open(Environment& environment) const {
    require_local(environment, "read a range in memory",
                  "write it to a file, or use add_cache_object");
    return std::make_shared<RangeReader<Elements>>(elements, last_count,
                                                   environment.resources().split);
  }

  std::shared_ptr<const Elements> elements;
  std::shared_ptr<LastCount> last_count = std::make_shared<LastCount>();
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
