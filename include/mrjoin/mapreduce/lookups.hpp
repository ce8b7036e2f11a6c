// What a `LookupTable` and a `LookupFile` have in common.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "mrjoin/join/prepared/search.hpp"
#include "mrjoin/mapreduce/context.hpp"
#include "mrjoin/mapreduce/typed_key_layout.hpp"

namespace mrjoin {

// The values that a lookup has found, in the order of its input. It is valid as long as the table
// or the file, or a copy of that. A table gives references. A file gives values, which it decodes
// each time, and whose views point into it.
template <class Carried>
class Found {
 public:
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using iterator_concept = std::forward_iterator_tag;
    using value_type = detail::Resolved<Carried>;
    using difference_type = std::ptrdiff_t;

    decltype(auto) operator*() const { return (*found)[index]; }
    Iterator& operator++() { return ++index, *this; }
    Iterator operator++(int) { return {found, index++}; }
    bool operator==(const Iterator&) const = default;

    const Found* found = nullptr;
    std::size_t index = 0;
  };

  Found() = default;
  Found(const detail::prepared::Image& image, detail::prepared::FoundRows rows)
      : image_(&image), rows_(std::move(rows)) {}

  std::size_t size() const { return rows_.count; }
  bool empty() const { return rows_.count == 0; }
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size()}; }

  [[gnu::always_inline]] decltype(auto) operator[](std::size_t index) const {
    MRJOIN_ASSERT(index < size());
    Carried value{};
    detail::RecordDecoder().value(detail::without_row_id(image_->record(rows_, index).value),
                                  value);
    if constexpr (detail::has_addresses<Carried>) {
      return *value.element;
    } else {
      return Carried(std::move(value));
    }
  }

 private:
  const detail::prepared::Image* image_ = nullptr;
  detail::prepared::FoundRows rows_;
};

namespace detail {

// Returns `find(bytes)` for the key as a `Key` is encoded, or an empty result if no `Key` equals
// it.
template <class Key, class From, class Find>
[[gnu::always_inline]] inline auto find_encoded(const From& key, Find find) -> decltype(find({})) {
  using Plain = WithoutOptional<Key>;
  if constexpr (std::same_as<From, std::nullopt_t>) {
    return {};
  } else if constexpr (Optional<From>) {
    if (!key) return {};
    return find_encoded<Key>(*key, find);
  } else if constexpr (Text<Plain>) {
    return find(key);
  } else if constexpr (std::integral<Plain> && std::integral<From> && !Widens<From, Plain>) {
    const auto narrowed = static_cast<Plain>(key);
    if (!std::cmp_equal(+narrowed, +key)) return {};
    return find_encoded<Key>(narrowed, find);
  } else {
    std::array<char, 256> stack;  // NOLINT(*-member-init): only what is written is read
    ByteBuffer bytes(stack);
    if (encode_key<Plain>(bytes, key)) return {};
    return find(bytes.view());
  }
}

template <class Group, class Position>
struct PointKeyType;
template <class... Fields, class Position>
struct PointKeyType<std::tuple<Fields...>, Position>
    : std::conditional<sizeof...(Fields) == 0, Position, std::tuple<Fields..., Position>> {};

namespace bases {

// `Subclass` has `image_for(rule)`, which returns the index by position.
template <class Subclass, class Key, class Carried>
class OrderedLookups {
  using Plain = WithoutOptional<Key>;
  using Shape = KeyShape<Plain>;
  using Point = typename PointKeyType<typename Shape::Group, typename Shape::Position>::type;
  using AsOfLayout = TypedKeyLayout<Plain, Plain>;

 public:
  // Returns the value that an as-of join would give the key, or none.
  template <class From = Braced<Plain>>
  Found<Carried> find_as_of(const From& key,
                            const typename AsOfLayout::Options& options = {}) const {
    static_assert(!Shape::is_interval,
                  "mrjoin: find_as_of needs keys that end in a point: for a KeyInterval, call "
                  "find_containing");
    return search<Plain>(key, AsOfLayout::rule_for(options), AsOfLayout::tolerance_of(options));
  }

  // Returns the values of the intervals that hold the point. It is a tuple if the key has fields
  // before its interval.
  template <class From = Braced<Point>>
  Found<Carried> find_containing(const From& point) const {
    static_assert(Shape::is_interval,
                  "mrjoin: find_containing needs keys that end in a KeyInterval");
    return search<Point>(point, {.has_intervals = true}, 0);
  }

 private:
  friend Subclass;
  OrderedLookups() = default;

  template <class Sought, class From>
  [[gnu::always_inline]] Found<Carried> search(const From& key, InexactRule rule,
                                               long double tolerance) const {
    if constexpr (std::integral<Sought> && std::integral<From>) {
      if (!std::cmp_equal(+static_cast<Sought>(key), +key)) {
        throw UsageError(
            message("a lookup of ", std::to_string(key), " does not fit the type of the keys"));
      }
    }
    return find_encoded<Sought>(key, [&](std::string_view bytes) -> Found<Carried> {
      const TypedKeyLayout<Sought, Plain> layout(tolerance);
      rule.layout = {std::shared_ptr<void>(), &layout};
      if constexpr (std::floating_point<typename Shape::Position>) {
        if (KeyShape<Sought>::has_nan(bytes)) return {};
      }
      KeyParts parts;
      ByteBuffer scratch;
      layout.split_left(bytes, parts, scratch);
      const prepared::Image& image = static_cast<const Subclass&>(*this).image_for(rule);
      return {image, prepared::find_partners(image, rule, parts)};
    });
  }
};

}  // namespace bases
}  // namespace detail
}  // namespace mrjoin
