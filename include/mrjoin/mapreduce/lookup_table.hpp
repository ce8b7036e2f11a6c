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
#include "mrjoin/plan/nodes/lookup.hpp"

namespace mrjoin {
namespace detail {

template <class Carried>
class TypedLookupValues final : public LookupValues {
  using Value = Resolved<Carried>;

 public:
  bool has_views() const override { return holds_view<Carried>(); }

  // Estimates a value's heap size as its encoded size.
  std::size_t memory_for(std::string_view encoded) const override {
    return sizeof(Value) + (std::is_trivially_destructible_v<Value> ? 0 : encoded.size());
  }

  std::span<const char> reserve(std::size_t count) override {
    MRJOIN_ASSERT(!values_.has_value());
    return {reinterpret_cast<const char*>(values_.emplace(count).begin()), count * sizeof(Value)};
  }

  const void* add(std::string_view encoded) override {
    Carried carried{};
    decoder_.value(encoded, carried);
    if constexpr (has_addresses<Carried>) {
      return &values_->add(convert<Value>(carried));
    } else {
      return &values_->add(std::move(carried));
    }
  }

 private:
  RecordDecoder decoder_;  // never moved on to a next record, since views may point into it
  std::optional<ItemBlock<Value>> values_;
};

}  // namespace detail

// The hash table of a map-side join, as an object. It is built once, and then read by any number of
// threads, with `find` or as a side of joins. It owns its rows and never changes. Copies share the
// rows.
template <class KeyType, class ValueType>
class LookupTable {
 public:
  using Key = KeyType;
  using Value = ValueType;

  // Reads all of `input`. Throws a BudgetError if the rows do not fit half of the budget.
  template <class Format, class UserMapper>
  explicit LookupTable(const Input<Format, UserMapper>& input, Options options = {})
      : built_(detail::build_lookup(
            [&](detail::RecordForm form) { return records_of(input, form); },
            std::make_unique<
                detail::TypedLookupValues<detail::CarriedValue<Input<Format, UserMapper>>>>(),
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
  std::span<const Value> find(const From& key) const {
    using Plain = detail::WithoutOptional<Key>;
    if constexpr (std::same_as<From, std::nullopt_t>) {
      return {};
    } else if constexpr (detail::Optional<From>) {
      return key ? find(*key) : std::span<const Value>();
    } else if constexpr (detail::Text<Plain>) {
      return find_encoded(key);
    } else if constexpr (std::integral<Plain> && std::integral<From> &&
                         !detail::Widens<From, Plain>) {
      const auto narrowed = static_cast<Plain>(key);
      return std::cmp_equal(+narrowed, +key) ? find(narrowed) : std::span<const Value>();
    } else {
      std::array<char, 256> stack;  // NOLINT(*-member-init): only what is written is read
      detail::ByteBuffer bytes(stack);
      const bool is_null = detail::encode_key<Plain>(bytes, key);
      return is_null ? std::span<const Value>() : find_encoded(bytes.view());
    }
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

  [[gnu::always_inline]] std::span<const Value> find_encoded(std::string_view key) const {
    const detail::FoundValues found = built_->index.find(key);
    return {static_cast<const Value*>(found.first), found.count};
  }

  detail::BuiltLookupPtr built_;
};

template <class Format, class UserMapper>
LookupTable(const Input<Format, UserMapper>&, Options = {})
    -> LookupTable<typename Input<Format, UserMapper>::Key,
                   typename Input<Format, UserMapper>::Value>;

}  // namespace mrjoin
