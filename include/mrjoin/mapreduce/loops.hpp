// The loops that have the user's code inlined. They are all that a program must compile for itself.
//
// An item loop is a copyable object, of which each worker has its own. It has
//
//   using Item = ...;                                   // as it travels, with any addresses
//   void for_each(ItemBatch& batch, auto&& visit);
//
// One may wrap another, which is how `filter` and `transform` are inlined into their neighbours.
#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "mrjoin/core/codec/by_address.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/output/callback_output.hpp"
#include "mrjoin/mapreduce/mapper.hpp"
#include "mrjoin/mapreduce/reducer.hpp"
#include "mrjoin/plan/steps.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

// Reads a step's records or matches as typed items. A `Decode` turns one into an item.
template <class Decode>
struct DecodeLoop {
  using Item = std::remove_cvref_t<
      std::invoke_result_t<Decode&, RecordDecoder&, const typename Decode::From&>>;

  // Prefetches the elements behind a batch's addresses, which are in no order.
  [[gnu::always_inline]] static void prefetch(ItemBatch& batch) {
    if constexpr (has_addresses<Item> && std::is_trivially_destructible_v<Item>) {
      for_each(batch, [](const Item& item) { prefetch_elements(item); });
    }
  }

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

// Runs a loop for a visitor that looks at the elements behind any addresses.
template <class Loop, class Visit>
[[gnu::always_inline]] inline void look_at_each(Loop& loop, ItemBatch& batch, Visit&& visit) {
  if constexpr (requires { loop.prefetch(batch); }) loop.prefetch(batch);
  loop.for_each(batch, visit);
}

// Replaces the addresses in the items of `Loop` by the elements that they point to.
template <class Loop>
struct ResolveLoop {
  using Carried = typename Loop::Item;
  using Item = Resolved<Carried>;

  template <class Visit>
  [[gnu::always_inline]] void for_each(ItemBatch& batch, Visit&& visit) {
    std::conditional_t<is_instance<Carried, Address>, Nothing, Resolver<Carried>> resolve;
    look_at_each(inner, batch, [&](const Carried& item) MRJOIN_INLINED {
      if constexpr (is_instance<Carried, Address>) {
        visit(*item.element);
      } else {
        visit(std::as_const(resolve(item)));
      }
    });
  }

  [[no_unique_address]] Loop inner;
};

// True for a mapper or an output that wants items as they travel.
template <class Consumer>
concept TakesAddresses = requires { Consumer::takes_addresses; };

// Returns the loop that gives the items in the form that `Consumer` wants.
template <class Consumer, class Loop>
auto loop_for(Loop loop) {
  if constexpr (TakesAddresses<Consumer> || !has_addresses<typename Loop::Item>) {
    return loop;
  } else if constexpr (requires { typename Loop::ElementLoop; }) {
    return typename Loop::ElementLoop{};
  } else {
    return ResolveLoop<Loop>{std::move(loop)};
  }
}

// The loop of an output that gets its items by `append` alone.
template <class Written>
struct NoItems {
  using Item = Written;
  static void for_each(ItemBatch& /*batch*/, auto&& /*visit*/) {}
};

template <class Loop, class User, class Context>
class TypedMapLoop final : public MapLoop {
 public:
  // NOLINTNEXTLINE(*-pass-by-value): a mapper must be copyable, but need not be movable
  TypedMapLoop(const Loop& loop, const User& mapper, TaskState& state)
      : loop_(loop), mapper_(mapper), context_(state) {}

  void setup() override { call_setup(mapper_, context_); }
  void cleanup() override { call_cleanup(mapper_, context_); }

  void map(ItemBatch& batch) override {
    look_at_each(loop_, batch,
                 [&](const auto& item) MRJOIN_INLINED { call_map(mapper_, item, context_); });
  }

 private:
  Loop loop_;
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

template <class Loop, class Out>
class TypedWriteLoop final : public WriteLoop {
  using Item = typename Loop::Item;

 public:
  // NOLINTNEXTLINE(*-pass-by-value)
  TypedWriteLoop(const Loop& loop, const Out& output, const OutputContext& context)
      : loop_(loop), writer_(output.template writer<Item>(context)) {}

  std::string header() override {
    if constexpr (requires { writer_.header(); }) return writer_.header();
    return {};
  }
  ByteBuffer& seal() override { return writer_.seal(); }

  std::size_t write(ItemBatch& batch, std::size_t piece_size, FunctionRef<void()> send) override {
    std::size_t count = 0;
    loop_.for_each(batch, [&](const Item& item) MRJOIN_INLINED {
      ++count;
      writer_.append(item);
      if (is_full(writer_, piece_size)) [[unlikely]] {
        send();
      }
    });
    return count;
  }

  // Writes one item through a port that has a loop of this type.
  static void append(const Item& item, OutputPort& port) {
    auto& writer = static_cast<TypedWriteLoop&>(*port.loop).writer_;
    ++port.rows;
    writer.append(item);
    if (is_full(writer, port.piece_size)) port.send();
  }

 private:
  [[gnu::always_inline]] static bool is_full(auto& writer, std::size_t usual_size) {
    if constexpr (requires { writer.piece_size(); }) return writer.size() >= writer.piece_size();
    return writer.size() >= usual_size;
  }

  Loop loop_;
  decltype(std::declval<const Out&>().template writer<Item>(std::declval<OutputContext>())) writer_;
};

template <class Context, class Loop, class User>
MapLoopMaker map_loop_maker(const Loop& loop, const User& mapper) {
  return [loop, mapper](TaskState& state) {
    return unique_as<MapLoop, TypedMapLoop<Loop, User, Context>>(loop, mapper, state);
  };
}

template <class User>
ReduceLoopMaker reduce_loop_maker(const User& reducer) {
  return [reducer](TaskState& state) {
    return unique_as<ReduceLoop, TypedReduceLoop<User>>(reducer, state);
  };
}

// The output must outlive the run.
template <class Loop, class Out>
WriteLoopMaker write_loop_maker(const Loop& loop, const Out& output) {
  return [loop, &output](const OutputContext& context) {
    return unique_as<WriteLoop, TypedWriteLoop<Loop, Out>>(loop, output, context);
  };
}

// Returns the code that sends the loop's items to `output`, which must outlive the run.
template <class Loop, class Out>
OutputCode output_code(const Loop& loop, const Out& output, const StepNames& names) {
  using Item = typename Loop::Item;
  // Items that are decoded from records have passed `Context::write`, which checks the same.
  if constexpr (std::same_as<decltype(output.template writer<Item>(std::declval<OutputContext>())),
                             ItemEncoder> &&
                !is_instance<Loop, DecodeLoop>) {
    static_assert(!lacks_codec<Item>() && !loses_members<Item>(),
                  "mrjoin: a callback and rows() need items with a Codec that has all their "
                  "members: make them plain structs, or use collect()");
  }
  OutputCode code{output.template target<Item>(), write_loop_maker(loop, output), names};
  if constexpr (requires { &Out::template open<Item>; }) {
    code.open = [&output](EngineRunner& runner, const Target& target, OutputState& state) {
      return output.template open<Item>(runner, target, state);
    };
  }
  return code;
}

// Returns an output for a node to write, which keeps the user's alive.
template <class Loop, class Out>
std::shared_ptr<RunOutput> side_output_of(const Loop& loop,
                                          const std::shared_ptr<const Out>& output,
                                          const StepNames& names) {
  OutputCode code = output_code(loop, *output, names);
  code.owner = output;
  return side_output(std::move(code));
}

}  // namespace mrjoin::detail
