// The loops that have the user's code inlined. They are all that a program must compile for itself.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "mrjoin/core/codec/by_address.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/mapreduce/mapper.hpp"
#include "mrjoin/mapreduce/reducer.hpp"
#include "mrjoin/plan/plan.hpp"

namespace mrjoin::detail {

// Reads a step's records or matches as typed items. A `Decode` turns one into an item.
template <class Decode>
struct DecodeLoop {
  // The item is a local, so the compiler can drop the decoding of parts that nothing uses. It is
  // reused only if it has memory to keep, or is large to clear.
  template <class Visit>
  [[gnu::always_inline]] static void for_each(ItemBatch& batch, Visit&& visit) {
    RecordDecoder decoder;
    [[maybe_unused]] Decode decode;
    for (const auto& each : batch.as<const std::span<const typename Decode::From>>()) {
      decoder.next_record();
      try {
        if constexpr (std::is_trivially_destructible_v<Decode> && sizeof(Decode) <= 512) {
          visit(Decode()(decoder, each));
        } else {
          visit(decode(decoder, each));
        }
      } catch (const BadItem& bad) {
        rethrow_with_key(bad, each.key, each.null);
      }
    }
  }

  [[noreturn]] static void rethrow_with_key(const BadItem& bad, std::string_view key, bool null) {
    if constexpr (requires { Decode::text_of_key(key); }) {
      bad.throw_with(null ? ", a null key" : ", key " + in_quotes(Decode::text_of_key(key)));
    }
    bad.throw_with("");
  }
};

// The loop over the items of an input format, a join or a job.
template <class Source>
struct LoopType : std::type_identity<FormatLoop<Source>> {};
template <class Source>
  requires requires { typename Source::ItemLoop; }
struct LoopType<Source> : std::type_identity<typename Source::ItemLoop> {};

// Prefetches the elements behind a batch's addresses, which are in no order, before it visits the
// items.
template <class Loop, class Carried>
struct PrefetchLoop {
  template <class Visit>
  [[gnu::always_inline]] static void for_each(ItemBatch& batch, Visit&& visit) {
    if constexpr (has_addresses<Carried> && std::is_trivially_destructible_v<Carried>) {
      Loop::for_each(batch, [](const Carried& item) { prefetch_elements(item); });
    }
    Loop::for_each(batch, visit);
  }
};

// Replaces the addresses in the items of `Loop` by the elements that they point to.
template <class Loop, class Carried>
struct ResolveLoop {
  template <class Visit>
  [[gnu::always_inline]] static void for_each(ItemBatch& batch, Visit&& visit) {
    Resolver<Carried> resolve;
    PrefetchLoop<Loop, Carried>::for_each(
        batch, [&](const Carried& item)
                   __attribute__((always_inline)) { visit(std::as_const(resolve(item))); });
  }
};

template <class Loop, class Carried>
using ResolvedLoop = std::conditional_t<has_addresses<Carried>, ResolveLoop<Loop, Carried>, Loop>;

template <class ItemLoop, class User, class Context>
class TypedMapLoop final : public MapLoop {
 public:
  // NOLINTNEXTLINE(*-pass-by-value): a mapper must be copyable, but need not be movable
  TypedMapLoop(const User& mapper, TaskState& state) : mapper_(mapper), context_(state) {}

  void setup() override { call_setup(mapper_, context_); }
  void cleanup() override { call_cleanup(mapper_, context_); }

  void map(ItemBatch& batch) override {
    ItemLoop::for_each(batch, [&](const auto& item) __attribute__((always_inline)) {
      call_map(mapper_, item, context_);
    });
  }

 private:
  User mapper_;
  Context context_;
};

template <class User>
class TypedReduceLoop final : public ReduceLoop {
  using Traits = ReducerTraits<User>;

 public:
  // NOLINTNEXTLINE(*-pass-by-value)
  TypedReduceLoop(const User& reducer, TaskState& state) : reducer_(reducer), context_(state) {}

  void setup() override { call_setup(reducer_, context_); }
  void cleanup() override { call_cleanup(reducer_, context_); }

  void reduce(std::string_view key, bool null, const ValueGroup& group) override {
    decoder_.next_record();
    decoder_.key(key, null, key_);
    typename Traits::Values values(group);
    Traits::call(reducer_, key_, values, context_);
  }

 private:
  User reducer_;
  typename Traits::Context context_;
  typename Traits::Key key_{};
  RecordDecoder decoder_;
};

template <class ItemLoop, class Item, class Out>
class TypedWriteLoop final : public WriteLoop {
 public:
  TypedWriteLoop(const Out& output, const OutputContext& context)
      : writer_(output.template writer<Item>(context)) {}

  std::string header() override {
    if constexpr (requires { writer_.header(); }) return writer_.header();
    return {};
  }
  ByteBuffer& seal() override { return writer_.seal(); }

  void write(ItemBatch& batch, std::size_t piece_size, FunctionRef<void()> send) override {
    ItemLoop::for_each(batch, [&](const Item& item) __attribute__((always_inline)) {
      writer_.append(item);
      if (writer_.size() >= piece_size) [[unlikely]] {
        send();
      }
    });
  }

 private:
  decltype(std::declval<const Out&>().template writer<Item>(std::declval<OutputContext>())) writer_;
};

template <class ItemLoop, class Context, class User>
MapLoopMaker map_loop_maker(const User& mapper) {
  return [mapper](TaskState& state) {
    return unique_as<MapLoop, TypedMapLoop<ItemLoop, User, Context>>(mapper, state);
  };
}

template <class User>
ReduceLoopMaker reduce_loop_maker(const User& reducer) {
  return [reducer](TaskState& state) {
    return unique_as<ReduceLoop, TypedReduceLoop<User>>(reducer, state);
  };
}

// The output must outlive the run.
template <class ItemLoop, class Item, class Out>
WriteLoopMaker write_loop_maker(const Out& output) {
  return [&output](const OutputContext& context) {
    return unique_as<WriteLoop, TypedWriteLoop<ItemLoop, Item, Out>>(output, context);
  };
}

// Returns the target and the write loop that send a step's items to `output`.
template <class Step, class Out>
PlanOutput plan_output(const Out& output) {
  constexpr bool by_address = requires { Out::takes_addresses; };
  using Item = std::conditional_t<by_address, typename Step::Carried, typename Step::Item>;
  using Loop = std::conditional_t<by_address, typename Step::CarriedLoop, typename Step::ItemLoop>;
  return {output.template target<Item>(), write_loop_maker<Loop, Item>(output)};
}

}  // namespace mrjoin::detail
