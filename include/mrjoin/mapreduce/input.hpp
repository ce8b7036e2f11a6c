#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "mrjoin/engine/runner.hpp"
#include "mrjoin/mapreduce/mapper.hpp"

namespace mrjoin {
namespace detail {

// A job or a join runs its stages when it is opened. A file only has its top read.
template <class Format>
concept HasStages =
    requires(const Format& format, Runner& runner) { Access::open(format, runner); };

template <class Format>
auto open_format(const Format& format, Runner& runner) {
  if constexpr (HasStages<Format>) {
    return Access::open(format, runner);
  } else {
    return Access::open(format, runner.environment());
  }
}

// A reader that is open already, as a format.
template <class ItemType, class ItemReader>
struct Opened {
  using Item = ItemType;

  // It is given away, so that it goes as soon as it has been read.
  std::shared_ptr<ItemReader> open(Environment& /*environment*/) const {
    return std::move(*reader);
  }

  std::shared_ptr<std::shared_ptr<ItemReader>> reader;
};

template <class Item, class ItemReader>
Opened<Item, ItemReader> opened(std::shared_ptr<ItemReader> reader) {
  return {std::make_shared<std::shared_ptr<ItemReader>>(std::move(reader))};
}

template <class User, class Context>
class MapperVisitor {
 public:
  MapperVisitor(const User& prototype, TaskState& state)
      : prototype_(prototype), state_(state), context_(state) {}

  void begin(Origin& origin) {
    state_.origin = &origin;
    call_setup(mapper_.emplace(prototype_), context_);
  }

  template <class Item>
  [[gnu::always_inline]] void operator()(const Item& item) {
    call_map(*mapper_, item, context_);  // NOLINT(*-unchecked-optional-access): `begin` came first
  }

  void flush() { state_.writer.flush(); }
  void borrow_from(std::string_view text) { state_.writer.borrow_from(text); }

  void end() {
    call_cleanup(*mapper_, context_);  // NOLINT(*-unchecked-optional-access)
    flush();
  }

 private:
  const User& prototype_;
  TaskState& state_;
  Context context_;
  std::optional<User> mapper_;
};

template <class ItemReader, class User, class Context>
class MappedSource final : public Source {
 public:
  // NOLINTNEXTLINE(performance-unnecessary-value-param): some mappers can only be copied
  MappedSource(std::shared_ptr<ItemReader> reader, User mapper, const DistributedCache& cache,
               RecordForm form)
      : reader_(std::move(reader)), mapper_(std::move(mapper)), cache_(cache), form_(form) {}

  std::size_t splits() const override { return reader_->splits(); }
  std::uint64_t size_hint() const override { return reader_->size_hint(); }
  bool ordered() const override { return reader_->ordered(); }
  Upstream upstream() const override { return reader_->upstream(); }

  void read(Task& task, const Sink& sink) override {
    TaskState state{task, cache_, {task, sink, form_}};
    MapperVisitor<User, Context> visitor(mapper_, state);
    reader_->read(task, visitor);
  }

 private:
  std::shared_ptr<ItemReader> reader_;
  User mapper_;
  const DistributedCache& cache_;
  RecordForm form_;
};

struct OpenedInput {
  SourcePtr source;
  std::shared_ptr<const SkippedRows> skipped;
};

}  // namespace detail

// Where records come from, and the mapper that gives them keys. `Format` is `Delimited`, `Lines`,
// `SequenceFile`, `in_memory`, a join or a `Job`. It holds copies of both, and reads nothing yet.
template <class Format, class UserMapper>
class Input {
  static_assert(
      requires { typename Format::Item; },
      "mrjoin: this is no input format: for a container, write mrjoin::in_memory(container)");
  using Item = typename Format::Item;
  static constexpr bool is_mapper = detail::MapperOf<UserMapper, Item>;
  static_assert(is_mapper,
                "mrjoin: the mapper cannot take this input's records: write a public `void "
                "map(const Record& record, Context& context)`, where Record is what the input "
                "gives, such as mrjoin::Row for Delimited and std::string_view for Lines; a lambda "
                "must spell out `mrjoin::Context<Key, Value>&`");
  static_assert(std::copy_constructible<UserMapper>,
                "mrjoin: each task copies the mapper: hold what cannot be copied in a "
                "std::shared_ptr, or make it in setup()");
  using Context = std::conditional_t<is_mapper, detail::MapperContext<UserMapper, Item>,
                                     mrjoin::Context<Nothing, Nothing>>;

 public:
  using Key = typename Context::KeyType;
  using Value = typename Context::ValueType;

  // NOLINTNEXTLINE(performance-unnecessary-value-param): some mappers can be moved
  Input(Format format, UserMapper mapper)
      : format_(std::move(format)), mapper_(std::move(mapper)) {}

 private:
  friend struct detail::Access;

  detail::OpenedInput open(Runner& runner, detail::RecordForm form) const {
    auto reader = detail::open_format(format_, runner);
    using Mapped =
        detail::MappedSource<typename decltype(reader)::element_type, UserMapper, Context>;
    auto skipped = reader->skipped();
    return {std::make_shared<Mapped>(std::move(reader), mapper_, runner.cache(), form),
            std::move(skipped)};
  }

  // Runs no stage.
  std::uint64_t size_hint(Runner& runner) const {
    if constexpr (detail::HasStages<Format>) {
      return detail::Access::size_hint(format_, runner);
    } else {
      return detail::open_format(format_, runner)->size_hint();
    }
  }

  Format format_;
  UserMapper mapper_;
};

}  // namespace mrjoin
