#pragma once

#include <array>
#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "mrjoin/core/memory/owned_memory.hpp"
#include "mrjoin/mapreduce/folds/folds.hpp"
#include "mrjoin/mapreduce/job.hpp"
#include "mrjoin/mapreduce/joined.hpp"
#include "mrjoin/mapreduce/verbs/summary_step.hpp"

namespace mrjoin {

namespace detail {

template <class Fold, class Value>
concept FoldOf =
    std::default_initializable<typename Fold::State> && std::copy_constructible<Fold> &&
    requires(Fold& fold, typename Fold::State& state, const typename Fold::State& other,
             const Value& value) {
      fold.add(state, value);
      fold.merge(state, other);
    };

template <class Fold>
using FoldResult = decltype(result_of(std::declval<Fold&>(), std::declval<typename Fold::State>()));

template <class Key, class Carried, class Fold>
class TypedFoldLoop final : public FoldLoop {
  using State = typename Fold::State;
  static constexpr bool owns_memory = !std::is_trivially_destructible_v<State>;

  struct Entry {
    State state{};
    [[no_unique_address]] std::conditional_t<owns_memory, MemoryGauge, Nothing> gauge{};
  };

 public:
  explicit TypedFoldLoop(const Fold& fold) : fold_(fold) {}  // NOLINT(*-pass-by-value)

  StateShape shape() const override {
    return {sizeof(Entry), alignof(Entry), growth_of<Fold>(), gatherers_in<Fold> > 0};
  }
  void construct(void* state) override { new (state) Entry{}; }
  void destroy(void* state) noexcept override { std::destroy_at(static_cast<Entry*>(state)); }

  std::ptrdiff_t fold(Batch batch, void* const* states) override {
    std::ptrdiff_t growth = 0;
    for (const Record& record : batch) {
      auto* const entry = static_cast<Entry*>(*states++);
      if (entry == nullptr) continue;
      decoder_.next_record();
      if ((record.tag & FoldTag::has_state) == 0) {
        decoder_.value(record.value, value_);
        fold_.add(entry->state, convert<Resolved<Carried>>(value_));
      } else {
        decoder_.value(record.value, other_);
        fold_.merge(entry->state, std::as_const(other_));
      }
      if constexpr (owns_memory) growth += entry->gauge.update(entry->state, record.value.size());
    }
    return growth;
  }

  void set_aside([[maybe_unused]] void* state, [[maybe_unused]] Task& task,
                 [[maybe_unused]] std::size_t memory) override {
    if constexpr (gatherers_in<Fold> > 0) {
      fold_.set_aside(static_cast<Entry*>(state)->state, task, memory);
    }
  }

  void write_state(const void* state, ByteBuffer& to) override {
    TopLevelCodec<State>::encode(to, static_cast<const Entry*>(state)->state, Encoding::value);
  }

  void write_result(const Record& key, const void* state, ByteBuffer& to) override {
    try {
      TopLevelCodec<FoldResult<Fold>>::encode(
          to, result_of(fold_, static_cast<const Entry*>(state)->state), Encoding::value);
    } catch (const SumTooLarge&) {
      throw Error(
          message("the sum for ",
                  key.null && key.key.empty() ? "the null key"
                                              : "the key " + in_quotes(key_text<Key>(key.key)),
                  " does not fit 64 bits: write the values as doubles, or in a larger unit"));
    }
  }

 private:
  Fold fold_;
  RecordDecoder decoder_;
  Carried value_{};
  State other_{};
};

// Adds the names of a fold's result, such as sum_amount. `member` is what the fold takes, if known.
template <class Value, class Fold>
void name_results(const Fold& fold, std::string_view member, FieldNames& names) {
  using Typed = decltype(fold_for<Value>(fold));
  if constexpr (is_instance<Fold, Each>) {
    using Fields = std::remove_cvref_t<decltype(as_tuple(std::declval<const Value&>()))>;
    std::array<std::string_view, std::tuple_size_v<Fields>> members{};
    if constexpr (!TupleLike<Value>) members = member_names<Value>();
    for_each_index<members.size()>([&](auto i) {
      name_results<Element<i, Fields>>(std::get<i>(fold.folds), members[i], names);
    });
  } else if constexpr (FoldOf<Typed, Value>) {
    std::string name = "value";
    if constexpr (requires { typename Fold::IsBuiltIn; }) name = fold.name;
    member.empty() ? names.add_part<FoldResult<Typed>>(name)
                   : names.add_member<FoldResult<Typed>>(message(name, "_", member));
  }
}

// `name(names)` adds the names of the key and of the result.
template <class Records, class Fold, class Name>
auto aggregation_of(const Records& input, const Fold& fold, [[maybe_unused]] Name name) {
  auto typed = fold_for<typename Records::Value>(fold);
  using Typed = decltype(typed);
  static_assert(FoldOf<Typed, typename Records::Value>,
                "mrjoin: this is no fold of these values: give it a `State`, `void add(State&, "
                "const Value&)` and `void merge(State&, const State&)`");
  if constexpr (FoldOf<Typed, typename Records::Value>) {
    static_assert(!lacks_codec<typename Typed::State>() && !lacks_codec<FoldResult<Typed>>(),
                  "mrjoin: a fold's State and result need a Codec: give them `auto fields() { "
                  "return std::tie(a, b); }`");
    static_assert(!loses_members<typename Typed::State>() && !loses_members<FoldResult<Typed>>(),
                  "mrjoin: the fields() of this fold's State or result leaves out a member, which "
                  "would be lost: list every member");
    static_assert(!holds_view<typename Typed::State>(),
                  "mrjoin: a view would dangle in a fold's State: declare std::string instead");
    using TypedLoop = TypedFoldLoop<typename Records::Key, CarriedValue<Records>, Typed>;
    const FoldLoopMaker make_loop = [typed] { return unique_as<FoldLoop, TypedLoop>(typed); };
    FieldNames names;
    name(names);
    return SummaryStep<DecodePair<typename Records::Key, FoldResult<Typed>>>(
        [input, make_loop] { return fold_node(records_of(input, {.side = 0}), make_loop); },
        shared<const std::vector<std::string>>(names.take()));
  }
}

}  // namespace detail

// Folds the values of each key into one result. The step's items are pairs of a key and its result,
// in no order. Null keys are grouped as others are.
//
// `fold` is one of `folds`, or an object like this, of which each worker has a copy. It must give
// the same result in any order.
//
//   using State = ...;                          // has a Codec, and starts as State{}
//   void add(State&, const Value&);
//   void merge(State&, const State&);
//   Result finish(const State&);                // optional: by default the result is the state
template <class Format, class UserMapper, class Fold>
auto aggregate(const Input<Format, UserMapper>& input, const Fold& fold) {
  using Records = Input<Format, UserMapper>;
  using Value = typename Records::Value;
  constexpr bool names_member = detail::is_instance<Fold, detail::FoldOfMember>;
  static_assert(!names_member,
                "mrjoin: only group_by takes a fold of a member: for aggregate, have the mapper "
                "write that member");
  if constexpr (!names_member) {
    return detail::aggregation_of(input, fold, [&](detail::FieldNames& names) {
      names.add_part<typename Records::Key>("key");
      detail::name_results<Value>(fold, "", names);
    });
  }
}

}  // namespace mrjoin
