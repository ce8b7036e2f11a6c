// The output that passes items to a callback as they come. They travel from the workers encoded,
// since their views would not outlive a batch.
#pragma once

#include <concepts>
#include <cstddef>
#include <string_view>
#include <utility>

#include "mrjoin/core/codec/by_address.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/run/task.hpp"
#include "mrjoin/io/output/target.hpp"

namespace mrjoin::detail {

// One worker's writer of items for a callback.
class ItemEncoder {
 public:
  template <class Item>
  void append(const Item& item) {
    prefetch_elements(item);  // in parallel, for the one thread that will copy them
    // The flag gives an empty item a size. A missing Codec has been reported already.
    if constexpr (!lacks_codec<Item>()) Encoder(bytes_, Encoding::value)(true, item);
  }

  std::size_t size() const { return bytes_.size(); }
  ByteBuffer& seal() { return bytes_; }

 private:
  ByteBuffer bytes_;
};

// Reads what an `ItemEncoder` wrote.
template <class Carried>
class ItemDecoder {
 public:
  using Item = Resolved<Carried>;

  // Decodes and removes the item at the front of `piece`. It is valid until the next call.
  [[gnu::always_inline]] Item& operator()(std::string_view& piece) {
    if constexpr (has_addresses<Carried>) {
      if (prefetched_ == 0) prefetch_next_items(piece);
      --prefetched_;
      take(piece);
      return resolve_(carried_);
    } else {
      take(piece);
      return carried_;
    }
  }

 private:
  [[gnu::always_inline]] void take(std::string_view& piece) {
    Decoder in(piece, Encoding::value, unused_);
    bool flag = false;
    in(flag, carried_);
    piece.remove_prefix(static_cast<std::size_t>(position_of(in) - piece.data()));
  }

  // The worker has prefetched these elements too, but its core may not share a cache with this one.
  void prefetch_next_items(std::string_view piece) {
    constexpr int most = 32;
    for (; prefetched_ < most && !piece.empty(); ++prefetched_) {
      take(piece);
      prefetch_elements(carried_);
    }
  }

  int prefetched_ = 0;  // the number of prefetched items at the front of the piece
  Unescaped unused_;
  Carried carried_{};
  Resolver<Carried> resolve_;
};

template <class Decode, class Callback>
class CallbackDestination final : public Destination {
 public:
  CallbackDestination(const Environment& environment, Callback callback)
      : environment_(environment), callback_(std::move(callback)) {}

  void write(std::size_t /*part*/, std::string_view piece) override {
    while (!piece.empty()) {
      check_stop(environment_);
      callback_(std::as_const(decode_(piece)));
    }
  }

  bool is_live() const override { return true; }
  void commit() override {}

 private:
  const Environment& environment_;
  Callback callback_;
  Decode decode_;
};

// The callback must outlive the target. The run calls a copy of it.
template <class Decode, class Callback>
Target callback_target(const Callback& callback) {
  return {Target::callback, {}, [&callback](Environment& environment, const Target& /*target*/) {
            return unique_as<Destination, CallbackDestination<Decode, Callback>>(environment,
                                                                                 callback);
          }};
}

template <class Callback>
class CallbackOutput {
 public:
  static constexpr bool takes_addresses = true;
  template <class Item>
  static constexpr bool takes = std::invocable<Callback&, const Item&>;

  explicit CallbackOutput(Callback callback) : callback_(std::move(callback)) {}

  template <class Carried>
  Target target() const {
    return callback_target<ItemDecoder<Carried>>(callback_);
  }

  template <class Carried>
  static ItemEncoder writer(const OutputContext& /*context*/) {
    return {};
  }

 private:
  Callback callback_;
};

}  // namespace mrjoin::detail
