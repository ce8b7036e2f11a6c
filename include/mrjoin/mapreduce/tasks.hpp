// The loops that have the user's code inlined. They are all that a program must compile for itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "mrjoin/core/by_address.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/mapreduce/mapper.hpp"
#include "mrjoin/mapreduce/reducer.hpp"
#include "mrjoin/plan/plan.hpp"

namespace mrjoin::detail {

// Reads a step's records or matches as typed items. A `Decode` turns one into an item.
template <class Decode>
struct DecodeLoop {
  // The item is a local, so the compiler can drop the decoding of parts that nothing uses. It is
  // used again only if it has memory to keep, or is large to clear.
  template <class Visit>
  [[gnu::always_inline]] static void for_each(ItemBatch& batch, Visit&& visit) {
    RecordDecoder decoder;
    [[maybe_unused]] Decode decode;
    for (const auto& each : static_cast<StepBatch<typename Decode::From>&>(batch).elements) {
      decoder.next_record();
      if constexpr (std::is_trivially_destructible_v<Decode> && sizeof(Decode) <= 512) {
        visit(Decode()(decoder, each));
      } else {
        visit(decode(decoder, each));
      }
    }
  }
};

// For a consumer that reads the elements behind a step's addresses, which are in no order.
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

// Gives the items that those of `Loop` stand for.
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
class TypedMapTask final : public MapTask {
 public:
  // NOLINTNEXTLINE(*-pass-by-value): a mapper must be copyable, but need not be movable
  TypedMapTask(const User& mapper, TaskState& state) : mapper_(mapper), context_(state) {}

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
class TypedReduceTask final : public ReduceTask {
  using Traits = ReducerTraits<User>;

 public:
  // NOLINTNEXTLINE(*-pass-by-value)
  TypedReduceTask(const User& reducer, TaskState& state) : reducer_(reducer), context_(state) {}

  void setup() override { call_setup(reducer_, context_); }
  void cleanup() override { call_cleanup(reducer_, context_); }

  void reduce(std::string_view key, bool null, const Tape& tape) override {
    decoder_.next_record();
    decoder_.key(key, null, key_);
    typename Traits::Values values(tape);
    Traits::call(reducer_, key_, values, context_);
  }

 private:
  User reducer_;
  typename Traits::Context context_;
  typename Traits::Key key_{};
  RecordDecoder decoder_;
};

template <class ItemLoop, class Item, class Out>
class TypedWriteTask final : public WriteTask {
 public:
  TypedWriteTask(const Out& output, const EncoderContext& context)
      : encoder_(output.template encoder<Item>(context)) {}

  std::string header() override { return encoder_.header(); }
  ByteBuffer& seal() override { return encoder_.seal(); }

  void write(ItemBatch& batch, std::size_t piece_size, FunctionRef<void()> send) override {
    ItemLoop::for_each(batch, [&](const Item& item) __attribute__((always_inline)) {
      encoder_.append(item);
      if (encoder_.size() >= piece_size) [[unlikely]] {
        send();
      }
    });
  }

 private:
  decltype(std::declval<const Out&>().template encoder<Item>(
      std::declval<EncoderContext>())) encoder_;
};

template <class ItemLoop, class Context, class User>
MapTaskMaker map_tasks(const User& mapper) {
  return [mapper](TaskState& state) {
    return unique_as<MapTask, TypedMapTask<ItemLoop, User, Context>>(mapper, state);
  };
}

template <class User>
ReduceTaskMaker reduce_tasks(const User& reducer) {
  return [reducer](TaskState& state) {
    return unique_as<ReduceTask, TypedReduceTask<User>>(reducer, state);
  };
}

// The output must outlive the run.
template <class ItemLoop, class Item, class Out>
WriteTaskMaker write_tasks(const Out& output) {
  return [&output](const EncoderContext& context) {
    return unique_as<WriteTask, TypedWriteTask<ItemLoop, Item, Out>>(output, context);
  };
}

// For a join or a job.
template <class Step, class Out>
PlanOutput plan_output(const Out& output) {
  constexpr bool by_address = requires { Out::takes_addresses; };
  using Item = std::conditional_t<by_address, typename Step::Carried, typename Step::Item>;
  using Loop = std::conditional_t<by_address, typename Step::CarriedLoop, typename Step::ItemLoop>;
  return {output.template target<Item>(), write_tasks<Loop, Item>(output)};
}

}  // namespace mrjoin::detail
