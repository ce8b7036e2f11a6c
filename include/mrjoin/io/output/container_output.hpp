// The output that inserts items into a container. Workers keep the items unencoded, and the
// container gets them once the run has succeeded.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "mrjoin/core/codec/by_address.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/output/item_block.hpp"
#include "mrjoin/io/output/target.hpp"

namespace mrjoin::detail {

// Holds the workers' blocks of items. A piece of output is only a list of slices of those blocks,
// so putting pieces in order moves no item.
template <class Held>
class ItemStore : public Destination {
 public:
  struct Block : ItemBlock<Held> {
    using ItemBlock<Held>::ItemBlock;
    std::size_t taken = 0;
  };

  struct Slice {
    Block* block;
    std::span<Held> items;
  };

  Block& new_block(std::size_t capacity) {
    auto block = std::make_unique<Block>(capacity);
    const std::lock_guard lock(mutex_);
    return *blocks_.emplace_back(std::move(block));
  }

  void write(std::size_t /*part*/, std::string_view piece) final { slices_.append(piece); }

 protected:
  std::span<const Slice> slices() const {
    return {reinterpret_cast<const Slice*>(slices_.data()), slices_.size() / sizeof(Slice)};
  }

  std::size_t count() const {
    std::size_t sum = 0;
    for (const Slice& each : slices()) sum += each.items.size();
    return sum;
  }

  // A block is freed once all of it has been taken, so that the result is not in memory twice.
  static void mark_taken(const Slice& slice) {
    Block& block = *slice.block;
    block.taken += slice.items.size();
    if (block.begin() + block.taken == block.end()) block.clear();
  }

  // Calls `take(items)` for each slice in turn.
  template <class Take>
  void drain(Take take) {
    for (const Slice& each : slices()) {
      take(each.items);
      mark_taken(each);
    }
  }

  // Appends to a vector that has room, by calling `assign(items, to)` for each slice. Only one
  // thread can lengthen a vector, but the first touch of its pages and the copying cost more, and
  // workers can share those. It grows in waves that fit the cache. Each frees its blocks, so that
  // the next can reuse their memory.
  template <class Item, class Assign>
  void assign_in_parallel(std::vector<Item>& made, ParallelFor parallel_for, Assign assign) {
    constexpr std::size_t wave_items = 8 * mib / sizeof(Item);
    std::vector<std::size_t> starts;
    for (auto rest = slices(); !rest.empty(); rest = rest.subspan(starts.size())) {
      starts.clear();
      std::size_t end = made.size();
      while (starts.size() < rest.size() && end - made.size() <= wave_items) {
        starts.push_back(std::exchange(end, end + rest[starts.size()].items.size()));
      }
      touch_in_parallel(made.data() + made.size(), (end - made.size()) * sizeof(Item),
                        parallel_for);
      made.resize(end);
      parallel_for(starts.size(),
                   [&](std::size_t i) { assign(rest[i].items, made.data() + starts[i]); });
      for (const Slice& slice : rest.first(starts.size())) mark_taken(slice);
    }
  }

  static constexpr std::size_t least_to_share = 8 * mib;

 private:
  static void touch_in_parallel(void* first, std::size_t bytes, ParallelFor parallel_for) {
    constexpr std::size_t step = 2 * mib;
    parallel_for((bytes - 1) / step + 1, [&](std::size_t i) {
      touch_pages(static_cast<char*>(first) + i * step, std::min(step, bytes - i * step));
    });
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<Block>> blocks_;
  ByteBuffer slices_;
};

// Adds one worker's items to an `ItemStore`.
template <class Held>
class ItemStoreWriter {
 public:
  explicit ItemStoreWriter(ItemStore<Held>& item_store) : item_store_(item_store) {}

  // Returns the bytes of the items since the last `seal`, which keeps slices short enough to divide
  // among workers. Call it only after `append`.
  std::size_t size() const {
    MRJOIN_ASSERT(block_ != nullptr);
    return static_cast<std::size_t>(block_->end() - unsent_) * sizeof(Held);
  }

  template <class Carried>
  [[gnu::always_inline]] void append(const Carried& item) {
    if (block_ == nullptr || block_->is_full()) [[unlikely]] {
      start_block();
    }
    if constexpr (std::is_same_v<Held, Carried>) {
      block_->add(item);
    } else {
      block_->add(convert<Resolved<Carried>>(item));
    }
  }

  ByteBuffer& seal() {
    if (block_ != nullptr && unsent_ != block_->end()) {
      piece_.append_raw(typename ItemStore<Held>::Slice{block_, {unsent_, block_->end()}});
      unsent_ = block_->end();
    }
    return piece_;
  }

 private:
  [[gnu::noinline]] void start_block() {
    seal();
    block_bytes_ = std::min(4 * block_bytes_, 4 * mib);
    block_ = &item_store_.new_block(block_bytes_ / sizeof(Held) + 1);
    unsent_ = block_->begin();
  }

  ItemStore<Held>& item_store_;
  std::size_t block_bytes_ = kib;
  typename ItemStore<Held>::Block* block_ = nullptr;
  Held* unsent_ = nullptr;
  ByteBuffer piece_;
};

template <class Container>
void make_room(Container& container, std::size_t more) {
  if constexpr (Vector<Container>) {
    if (container.capacity() - container.size() >= more) return;
    container.reserve(container.size() + std::max(more, container.size()));
    prepare_to_fill(container.data() + container.size(), more * sizeof(container[0]));
  }
}

template <class Container>
void move_to_end(std::span<typename Container::value_type> items, Container& container) {
  for (auto& item : items) {
    if constexpr (Vector<Container>) {
      container.push_back(std::move(item));  // which needs no assignment
    } else {
      container.insert(container.end(), std::move(item));
    }
  }
}

// The destination of items that the workers have already made into the container's elements.
template <class Container>
class ElementDestination final : public ItemStore<typename Container::value_type> {
 public:
  explicit ElementDestination(Container& container) : container_(container) {}

  // A large result for a new vector is put together beforehand, by all workers.
  void assemble([[maybe_unused]] ParallelFor parallel_for) override {
    if constexpr (can_assign) {
      if (container_.capacity() > 0 || this->count() * sizeof(Element) < this->least_to_share) {
        return;
      }
      make_room(made_, this->count());
      this->assign_in_parallel(made_, parallel_for, [](std::span<Element> items, Element* to) {
        std::move(items.begin(), items.end(), to);
      });
    }
  }

  void commit() override {
    if constexpr (can_assign) {
      if (!made_.empty() && container_.empty()) return made_.swap(container_);
    }
    make_room(container_, this->count());
    if constexpr (can_assign) {
      if (!made_.empty()) return move_to_end(made_, container_);
    }
    this->drain([&](auto items) { move_to_end(items, container_); });
  }

 private:
  using Element = typename Container::value_type;
  static constexpr bool can_assign =
      std::same_as<Container, std::vector<Element>> && !std::same_as<Element, bool> &&
      std::is_trivially_copyable_v<Element> && std::is_default_constructible_v<Element> &&
      std::is_move_assignable_v<Element>;

  Container& container_;
  std::conditional_t<can_assign, std::vector<Element>, Nothing> made_;
};

// The destination of items that the workers have kept as addresses. The elements are made outside
// the container, since a copy may throw, and the addresses may point into it.
template <class Container, class Carried>
class ResolvingDestination final : public ItemStore<Carried> {
  using Element = typename Container::value_type;
  using Item = Resolved<Carried>;

 public:
  explicit ResolvingDestination(Container& container) : container_(container) {}

  void assemble(ParallelFor parallel_for) override {
    if constexpr (std::is_same_v<Container, std::vector<Element>>) {
      if (container_.empty()) made_.swap(container_);  // to reuse its capacity
    }
    const std::size_t count = this->count();
    make_room(made_, count);
    if constexpr (std::is_same_v<Element, Item> && has_default<Carried>() &&
                  std::is_copy_assignable_v<Item>) {
      if (count * sizeof(Item) >= this->least_to_share) {
        return this->assign_in_parallel(
            made_, parallel_for, [](std::span<const Carried> items, Item* to) {
              for_each_prefetched(items,
                                  [&](const Carried& item) { assign_resolved(*to++, item); });
            });
      }
    }
    this->drain([&](std::span<const Carried> items) {
      for_each_prefetched(items, [&](const Carried& item) {
        const auto resolve = [&]() -> Item { return convert<Item>(item); };
        if constexpr (std::is_same_v<Element, Item>) {
          made_.emplace_back(MadeInPlace{resolve});
        } else {
          made_.emplace_back(resolve());
        }
      });
    });
  }

  void commit() override {
    if constexpr (std::is_same_v<Container, std::vector<Element>>) {
      if (container_.empty()) return made_.swap(container_);
    }
    make_room(container_, made_.size());
    move_to_end(made_, container_);
  }

 private:
  template <class Visit>
  static void for_each_prefetched(std::span<const Carried> items, Visit visit) {
    for (std::size_t i = 0; i < items.size(); ++i) {
      prefetch_elements(items[std::min(i + 16, items.size() - 1)]);
      visit(items[i]);
    }
  }

  Container& container_;
  std::vector<Element> made_;
};

template <class Container>
class ContainerOutput {
  using Element = typename Container::value_type;
  // An item with a view is resolved at once, since the view would not last until the commit.
  template <class Carried>
  static constexpr bool keeps_addresses() {
    if constexpr (has_addresses<Carried>) return !holds_view<Carried>();
    return false;
  }
  // A copy of a container's element has that element's views, which do not point into a record.
  template <class Carried>
  static constexpr bool would_dangle() {
    if constexpr (std::same_as<Element, Resolved<Carried>>) {
      return holds_view<Carried>();
    } else {
      return holds_view<Element>();
    }
  }
  template <class Carried>
  using Held = std::conditional_t<keeps_addresses<Carried>(), Carried, Element>;

 public:
  static constexpr bool takes_addresses = true;
  template <class Item>
  static constexpr bool takes = std::constructible_from<Element, const Item&>;

  explicit ContainerOutput(Container& container) : container_(&container) {}

  template <class Carried>
  Target target() const {
    static_assert(!would_dangle<Carried>(),
                  "mrjoin: a view would dangle in a container: declare std::string instead, or use "
                  "Output::callback");
    return {Target::container, {}, [this](Environment& /*environment*/, const Target& /*target*/) {
              using Kind = std::conditional_t<keeps_addresses<Carried>(),
                                              ResolvingDestination<Container, Carried>,
                                              ElementDestination<Container>>;
              return unique_as<Destination, Kind>(*container_);
            }};
  }

  template <class Carried>
  static auto writer(const OutputContext& context) {
    return ItemStoreWriter<Held<Carried>>(
        static_cast<ItemStore<Held<Carried>>&>(*state_of(context).destination));
  }

 private:
  Container* container_;
};

}  // namespace mrjoin::detail
