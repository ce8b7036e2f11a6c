#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/io/output/item_block.hpp"
#include "mrjoin/mapreduce/input.hpp"
#include "mrjoin/mapreduce/lookups.hpp"
#include "mrjoin/plan/nodes/lookup.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin {
namespace detail {

template <class Key>
concept NumberKey = std::integral<Key> && sizeof(Key) >= 4 && sizeof(Key) <= 8;

template <class Key, class Carried>
class TypedLookupValues final : public LookupValues {
  using Value = Resolved<Carried>;

 public:
  bool has_number_keys() const override { return NumberKey<WithoutOptional<Key>>; }
  bool has_views() const override { return holds_view<Carried>(); }

  // Estimates a value's heap size as its encoded size.
  std::size_t memory_for(std::string_view encoded) const override {
    return sizeof(Value) + (std::is_trivially_destructible_v<Value> ? 0 : encoded.size());
  }

  std::span<const char> reserve(std::size_t count) override {
    MRJOIN_ASSERT(!memory_.has_value());
    return {reinterpret_cast<const char*>(memory_.emplace(count).begin()), count * sizeof(Value)};
  }

  std::unique_ptr<Part> part_from(std::size_t first) override {
    return std::make_unique<TypedPart>(memory_->begin() + first);
  }

 private:
  class TypedPart final : public Part {
   public:
    explicit TypedPart(Value* first) : begin_(first), end_(first) {}
    ~TypedPart() override { std::destroy(begin_, end_); }

    const void* add(std::string_view encoded) override {
      Carried carried{};
      decoder_.value(encoded, carried);
      if constexpr (has_addresses<Carried>) {
        std::construct_at(end_, convert<Value>(carried));
      } else {
        std::construct_at(end_, std::move(carried));
      }
      return end_++;
    }

   private:
    RecordDecoder decoder_;  // never moved on to a next record, since views may point into it
    Value* begin_;
    Value* end_;
  };

  std::optional<ItemBlock<Value>> memory_;  // counts as empty, since the parts own its values
};

}  // namespace detail

// The hash table of a map-side join, as an object. It is built once, and then read by any number of
// threads, with `find` or as a side of joins. It owns its rows and never changes. Copies share the
// rows.
template <class KeyType, class ValueType>
class LookupTable : public detail::bases::OrderedLookups<LookupTable<KeyType, ValueType>, KeyType,
                                                         detail::Address<ValueType>> {
 public:
  using Key = KeyType;
  using Value = ValueType;

  // Reads all of `input`. Throws a BudgetError if the rows do not fit half of the budget.
  template <class Format, class UserMapper>
  explicit LookupTable(const Input<Format, UserMapper>& input, Options options = {})
      : built_(detail::build_lookup(
            [&](detail::RecordForm form) { return records_of(input, form); },
            std::make_unique<
                detail::TypedLookupValues<Key, detail::CarriedValue<Input<Format, UserMapper>>>>(),
            std::move(options))) {
    using Given = Input<Format, UserMapper>;
    static_assert(std::same_as<detail::Owning<Key>, detail::Owning<typename Given::Key>> &&
                      std::same_as<Value, typename Given::Value>,
                  "mrjoin: a LookupTable<Key, Value> needs an input of that key and that value");
  }

  // Returns the values of a key, in the order of the input. They last as long as this object or a
  // copy of it. A view serves for a string, braces for a tuple, and any integer for another. A null
  // key has no values.
  template <class From = detail::Braced<detail::WithoutOptional<Key>>>
  [[gnu::always_inline]] std::span<const Value> find(const From& key) const {
    using Number = detail::WithoutOptional<Key>;
    if constexpr (detail::NumberKey<Number> && std::integral<From>) {
      const detail::NumberSlots& numbers = built_->index.numbers();
      if (!numbers.empty() && std::cmp_equal(+static_cast<Number>(key), +key)) [[likely]] {
        const auto* const value = static_cast<const Value*>(numbers.find(static_cast<Number>(key)));
        return {value, value != nullptr ? 1U : 0U};
      }
    }
    return find_by_bytes(key);
  }

  // Returns the number of rows, including those with a null key.
  std::size_t size() const { return built_->index.rows(); }
  // Returns the counters of the run that built it, such as the bad rows of its input.
  const Counters& counters() const { return built_->counters; }

 private:
  friend detail::PlanPtr records_of(const LookupTable& table, detail::RecordForm form) {
    return detail::lookup_node(table.built_, form);
  }
  friend struct detail::CarriedBy<LookupTable>;
  using Carried = detail::Address<Value>;

  friend typename LookupTable::OrderedLookups;
  const detail::prepared::Image& image_for(const detail::InexactRule& rule) const {
    return built_->ordered.for_rule(rule);
  }

  template <class From>
  std::span<const Value> find_by_bytes(const From& key) const {
    return detail::find_encoded<Key>(key, [this](std::string_view bytes) MRJOIN_INLINED {
      const detail::FoundValues found = built_->index.find(bytes);
      return std::span(static_cast<const Value*>(found.first), found.count);
    });
  }

  detail::BuiltLookupPtr built_;
};

template <class Format, class UserMapper>
LookupTable(const Input<Format, UserMapper>&, Options = {})
    -> LookupTable<typename Input<Format, UserMapper>::Key,
                   typename Input<Format, UserMapper>::Value>;

}  // namespace mrjoin
