#pragma once

// <ranges> is slow to compile. <algorithm> and <iterator> have all that is needed of it.
#include <algorithm>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/core/codec/by_address.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/input/input_format.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

// `std::begin` takes hand-written iterators that lack some of the concepts.
template <class Elements>
concept HasPlainBegin = requires(const Elements& elements) {
  *std::begin(elements);
  std::begin(elements) != std::end(elements);
  typename std::iter_value_t<decltype(std::begin(elements))>;
};

template <class Elements>
concept ReadableAsConst = HasPlainBegin<Elements> || std::ranges::input_range<const Elements>;

template <class Elements>
concept CopiedView = std::ranges::enable_view<Elements> && std::copy_constructible<Elements>;

template <class Argument, class Elements = std::remove_cvref_t<Argument>>
concept ReadableRange =
    ReadableAsConst<Elements> ||
    (std::ranges::input_range<Elements> &&
     (CopiedView<Elements> || !std::is_const_v<std::remove_reference_t<Argument>>));

template <class Elements>
auto begin_of(Elements& elements) {
  if constexpr (HasPlainBegin<Elements>) {
    return std::begin(elements);
  } else {
    return std::ranges::begin(elements);
  }
}

template <class Elements>
auto end_of(Elements& elements) {
  if constexpr (HasPlainBegin<Elements>) {
    return std::end(elements);
  } else {
    return std::ranges::end(elements);
  }
}

// A hand-written iterator often says that it is a forward one, and lacks some of the concept.
template <class Iterator>
concept MultiPass = std::forward_iterator<Iterator> ||
                    std::is_base_of_v<std::forward_iterator_tag,
                                      typename std::iterator_traits<Iterator>::iterator_category>;

// An iterator that declares no category may pass for a forward iterator by its functions alone.
template <class Iterator>
concept DeclaresCategory = std::is_pointer_v<Iterator> || requires {
  typename Iterator::iterator_category;
} || requires { typename Iterator::iterator_concept; };

// Returns the bytes of a range, or of the range that it is a view of. Returns `unknown_size` if
// finding out would take reading it.
template <class Elements>
std::uint64_t guess_size(const Elements& elements) {
  if constexpr (std::ranges::sized_range<const Elements>) {
    constexpr std::size_t each = sizeof(std::ranges::range_value_t<const Elements>);
    const auto count = static_cast<std::uint64_t>(std::ranges::size(elements));
    return count < unknown_size / each ? count * each : unknown_size;
  } else if constexpr (requires {
                         { elements.base() } -> std::ranges::range;
                       }) {
    return guess_size(elements.base());
  } else {
    return unknown_size;
  }
}

// Returns an id for what a single-pass range takes its elements from, or 0 if that is not known. A
// view that can be copied, such as that of a stream, is identified by the pointer that it starts
// with.
template <class Elements>
std::uintptr_t source_of(const Elements& elements) {
  if constexpr (requires {
                  { elements.base() } -> std::ranges::range;
                }) {
    return source_of(elements.base());
  } else if constexpr (std::ranges::forward_range<Elements>) {  // NOLINT(*-branch-clone)
    return 0;
  } else if constexpr (!CopiedView<Elements>) {
    return reinterpret_cast<std::uintptr_t>(std::addressof(elements));
  } else if constexpr (sizeof(Elements) >= sizeof(void*)) {
    return load<std::uintptr_t>(reinterpret_cast<const char*>(std::addressof(elements)));
  } else {
    return 0;
  }
}

// A range as one run has opened it.
struct OpenRange {
  std::shared_ptr<const void> elements;
  std::optional<std::size_t> count;  // empty if counting could use the range up, or never end
  std::uint64_t size_hint;
  std::uintptr_t source = 0;  // from `source_of`
};

// A type-erased range.
struct RangeShape {
  enum Passes : std::uint8_t { many, one, perhaps_one };

  std::shared_ptr<const void> elements;
  OpenRange (*open)(const std::shared_ptr<const void>& elements);
  std::size_t element_size;
  Passes passes;
  bool has_random_access;
};

// What all runs over one range share.
struct RangeHistory {
  std::mutex beginning;
  std::atomic<bool> is_used = false;
  std::atomic<std::size_t> last_count = 0;
};

// The shape and the history must outlive the reader.
MRJOIN_ON_DEMAND std::unique_ptr<Reader> open_range(const RangeShape& shape, RangeHistory& history,
                                                    formats::InputContext& context);

// An observer that is told whenever a range that may be slow is asked for its next element.
class RangeWatch : public Interface {
 public:
  virtual void before_waiting() = 0;
  virtual void after_waiting() = 0;
};

struct RangeBatch {
  const void* elements = nullptr;
  std::mutex* beginning = nullptr;  // `begin` may change a view that several runs share
  RangeWatch* watch = nullptr;      // null if the range is read in several splits
  std::size_t first = 0;
  std::size_t count = 0;  // where it is not known, the loop sets it
};

// The input format behind `in_memory`.
template <class Plain>
class Range {
  using Elements = std::conditional_t<ReadableAsConst<Plain>, const Plain, Plain>;
  using Iterator = decltype(begin_of(std::declval<Elements&>()));
  using End = decltype(end_of(std::declval<Elements&>()));

  // True if the elements stay in memory where the iterator finds them.
  static constexpr bool is_stored =
      MultiPass<Iterator> && DeclaresCategory<Iterator> &&
      std::is_lvalue_reference_v<std::iter_reference_t<Iterator>> &&
      std::same_as<std::remove_cvref_t<std::iter_reference_t<Iterator>>,
                   std::iter_value_t<Iterator>>;
  static constexpr bool is_container = is_stored && std::is_const_v<Elements> &&
                                       !std::ranges::enable_view<Plain> &&
                                       std::same_as<Iterator, End>;
  static constexpr bool is_counted =
      is_container || (MultiPass<Iterator> && std::sized_sentinel_for<End, Iterator>) ||
      (MultiPass<Iterator> && std::ranges::sized_range<Elements>);
  static constexpr bool is_divisible =
      is_counted && std::random_access_iterator<Iterator> && std::is_const_v<Elements>;
  static constexpr bool may_be_slow = !is_container && !std::contiguous_iterator<Iterator>;

 public:
  using Item = std::iter_value_t<Iterator>;

  explicit Range(std::shared_ptr<const void> elements)
      : shape_{std::move(elements), measure, sizeof(Item),
               MultiPass<Iterator>         ? RangeShape::many
               : std::is_const_v<Elements> ? RangeShape::perhaps_one
                                           : RangeShape::one,
               is_divisible} {}

  static constexpr bool is_in_memory = true;
  static std::string name() { return "a range in memory"; }
  std::unique_ptr<Reader> open(formats::InputContext& context) const {
    return open_range(shape_, *history_, context);
  }

  using Batch = RangeBatch;

  template <class Visit>
  [[gnu::always_inline]] static void for_each(Batch& batch, ReadTask& /*task*/, Visit&& visit) {
    Elements& elements = elements_at(batch.elements);
    RangeWatch* const watch = batch.watch;
    auto element = begin_in(elements, batch);
    const std::size_t count = batch.count;
    std::size_t done = 0;
    for (; is_counted ? done < count : element != end_of(elements); ++element, ++done) {
      auto&& item = *element;
      if (may_be_slow && watch != nullptr) watch->after_waiting();
      visit(item);
      if (may_be_slow && watch != nullptr) watch->before_waiting();
    }
    if (may_be_slow && watch != nullptr) watch->after_waiting();
    batch.count = done;
  }

  // The loop that gives the elements' addresses instead of the elements.
  struct AddressLoop {
    using Item = Address<Range::Item>;
    using ElementLoop = FormatLoop<Range>;

    template <class Visit>
    [[gnu::always_inline]] static void for_each(ItemBatch& batch, Visit&& visit) {
      if constexpr (!std::random_access_iterator<Iterator>) {
        check_addresses(batch.as<RangeBatch>());
      }
      ElementLoop::for_each(batch, [&](const Range::Item& item)
                                       MRJOIN_INLINED { visit(Item{std::addressof(item)}); });
    }
  };

  using Loop = std::conditional_t<is_stored, AddressLoop, FormatLoop<Range>>;

 private:
  static Elements& elements_at(const void* erased) {
    return *static_cast<Plain*>(const_cast<void*>(erased));
  }

  // Throws if the iterator refers to a value inside itself, as std::regex_iterator does.
  static void check_addresses(const RangeBatch& batch) {
    Elements& elements = elements_at(batch.elements);
    const auto first = begin_in(elements, batch);
    if (!(first != end_of(elements)) ||
        std::addressof(*first) == std::addressof(*Iterator(first))) {
      return;
    }
    throw UsageError(
        "this range's elements live in its iterator, so keyed cannot refer to them: copy it into a "
        "container");
  }

  static Iterator begin_in(Elements& elements, const RangeBatch& batch) {
    if constexpr (is_divisible) {
      return begin_of(elements) + static_cast<std::iter_difference_t<Iterator>>(batch.first);
    } else if constexpr (std::is_const_v<Elements>) {
      return begin_of(elements);
    } else {
      const std::lock_guard lock(*batch.beginning);
      return begin_of(elements);
    }
  }

  static OpenRange measure(const std::shared_ptr<const void>& erased) {
    const Plain& given = *static_cast<const Plain*>(erased.get());
    OpenRange range{erased, std::nullopt, guess_size(given)};
    if constexpr (!MultiPass<Iterator>) range.source = source_of(given);
    // A filtered view remembers where it began, which may have changed since the last run.
    if constexpr (!std::is_const_v<Elements> && CopiedView<Plain>) {
      range.elements = std::make_shared<Plain>(given);
    }
    if constexpr (is_counted) {
      Elements& elements = elements_at(range.elements.get());
      if constexpr (std::ranges::forward_range<Elements>) {
        range.count = static_cast<std::size_t>(std::ranges::distance(elements));
      } else {
        range.count = static_cast<std::size_t>(std::distance(begin_of(elements), end_of(elements)));
      }
    }
    return range;
  }

  RangeShape shape_;
  std::shared_ptr<RangeHistory> history_ = shared<RangeHistory>();
};

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/io/range/range-inl.hpp"
#endif
