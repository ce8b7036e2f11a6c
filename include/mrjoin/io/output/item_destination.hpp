// Outputs that stay in the program. Items cross from the workers encoded, as any others do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/codec.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/task.hpp"
#include "mrjoin/io/output/target.hpp"

namespace mrjoin::detail {

class ItemEncoder {
 public:
  static std::string header() { return {}; }

  template <class Item>
  void append(const Item& item) {
    Encoder(bytes_, Encoding::value)(true, item);  // the flag gives an empty item a size
  }

  std::size_t size() const { return bytes_.size(); }
  ByteBuffer& seal() { return bytes_; }

 private:
  ByteBuffer bytes_;
};

// Holds items back until the run has succeeded.
template <class Container>
struct Collector {
  Container* container;
  std::vector<typename Container::value_type> items{};

  template <class Item>
  void operator()(const Item& item) {
    items.emplace_back(item);
  }

  void commit() {
    for (auto&& item : items) container->insert(container->end(), std::move(item));
  }
};

template <class Item, class Receiver>
class ItemDestination final : public Destination {
 public:
  ItemDestination(const Environment& environment, Receiver receiver)
      : environment_(environment), receiver_(std::move(receiver)) {}

  void write(std::size_t /*part*/, std::string_view piece) override {
    Unescaped unused;
    for (Decoder in(piece, Encoding::value, unused);
         in.position() != piece.data() + piece.size();) {
      check_stop(environment_);
      bool flag = false;
      in(flag, item_);
      receiver_(std::as_const(item_));
    }
  }

  bool is_live() const override { return !is_instance<Receiver, Collector>; }

  void commit() override {
    if constexpr (is_instance<Receiver, Collector>) receiver_.commit();
  }

 private:
  const Environment& environment_;
  Receiver receiver_;
  Item item_{};
};

template <class Callback>
class CallbackOutput {
 public:
  explicit CallbackOutput(Callback callback) : callback_(std::move(callback)) {}

  template <class Item>
  Target target() const {
    return {Target::callback, {}, [this](Environment& environment, const Target& /*target*/) {
              return unique_as<Destination, ItemDestination<Item, Callback>>(environment,
                                                                             callback_);
            }};
  }

  template <class Item>
  static ItemEncoder encoder(Environment& /*environment*/, std::uint64_t /*nonce*/) {
    return {};
  }

 private:
  Callback callback_;
};

template <class Container>
class ContainerOutput {
 public:
  explicit ContainerOutput(Container& container) : container_(&container) {}

  template <class Item>
  Target target() const {
    using Element = typename Container::value_type;
    static_assert(!holds_view<Element>(),
                  "mrjoin: a view would dangle in a container: declare std::string instead, or use "
                  "Output::callback");
    using Receiver = Collector<Container>;
    return {Target::container, {}, [this](Environment& environment, const Target& /*target*/) {
              return unique_as<Destination, ItemDestination<Item, Receiver>>(environment,
                                                                             Receiver{container_});
            }};
  }

  template <class Item>
  static ItemEncoder encoder(Environment& /*environment*/, std::uint64_t /*nonce*/) {
    return {};
  }

 private:
  Container* container_;
};

}  // namespace mrjoin::detail
