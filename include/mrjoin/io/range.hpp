#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/io/format.hpp"

namespace mrjoin {
namespace detail {

template <class Elements>
using IteratorOf = decltype(std::begin(std::declval<const Elements&>()));

// A hand-written iterator often says that it is a forward one, and lacks some of the concept.
template <class Iterator>
concept MultiPass = std::forward_iterator<Iterator> ||
                    std::is_base_of_v<std::forward_iterator_tag,
                                      typename std::iterator_traits<Iterator>::iterator_category>;

// A range without its type.
struct RangeShape {
  std::shared_ptr<const void> elements;
  std::size_t element_size;
  // Null for a single-pass range, which counting would use up.
  std::size_t (*count)(const void* elements);
  bool has_random_access;
};

MRJOIN_ON_DEMAND Readable describe_range(RangeShape range);

struct RangeBatch : ItemBatch {
  const void* elements = nullptr;
  std::size_t first = 0;
  std::size_t count = 0;  // for a single-pass range, the loop sets it
};

template <class Elements>
class Range {
  using Iterator = IteratorOf<Elements>;

 public:
  using Item = std::iter_value_t<Iterator>;

  explicit Range(std::shared_ptr<const Elements> elements)
      : readable_(describe_range({std::move(elements), sizeof(Item), counter(),
                                  std::random_access_iterator<Iterator>})) {}

  const Readable& describe() const { return readable_; }

  struct ItemLoop {
    template <class Visit>
    [[gnu::always_inline]] static void for_each(ItemBatch& items, Visit&& visit) {
      auto& batch = static_cast<RangeBatch&>(items);
      const auto& elements = *static_cast<const Elements*>(batch.elements);
      auto element = std::begin(elements);
      if constexpr (MultiPass<Iterator>) {
        // Any other range is one split.
        if constexpr (std::random_access_iterator<Iterator>) {
          element += static_cast<std::iter_difference_t<Iterator>>(batch.first);
        }
        for (std::size_t left = batch.count; left > 0; --left, ++element) visit(*element);
      } else {
        for (const auto end = std::end(elements); element != end; ++element, ++batch.count) {
          visit(*element);
        }
      }
    }
  };

 private:
  static decltype(RangeShape::count) counter() {
    if constexpr (MultiPass<Iterator>) {
      return [](const void* erased) {
        const auto& elements = *static_cast<const Elements*>(erased);
        if constexpr (std::forward_iterator<Iterator>) {
          return static_cast<std::size_t>(
              std::ranges::distance(std::begin(elements), std::end(elements)));
        } else {
          return static_cast<std::size_t>(std::distance(std::begin(elements), std::end(elements)));
        }
      };
    } else {
      return nullptr;
    }
  }

  Readable readable_;
};

}  // namespace detail

// The elements of a container or a view, as an input. It keeps a temporary, and refers to anything
// else, which must then outlive the run. Only a range with random access is read in parallel.
template <class Elements>
detail::Range<std::remove_cvref_t<Elements>> in_memory(Elements&& elements) {
  using Range = detail::Range<std::remove_cvref_t<Elements>>;
  if constexpr (std::is_lvalue_reference_v<Elements>) {
    return Range({std::shared_ptr<void>(), &elements});
  } else {
    return Range(std::make_shared<const Elements>(std::forward<Elements>(elements)));
  }
}

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/io/range-inl.hpp"
#endif
