// What a job and a join have in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/core/record_codec.hpp"
#include "mrjoin/engine/local_runner.hpp"
#include "mrjoin/engine/write_items.hpp"

namespace mrjoin::detail {

template <class Derived>
class WithCache {
 public:
  // "path", which is then named by its last part, or "path#name".
  Derived& add_cache_file(std::string path) {
    files_.push_back(std::move(path));
    return static_cast<Derived&>(*this);
  }

  // Tasks get it with `context.cache().get<T>(name)`.
  template <class T>
  Derived& add_cache_object(std::string name, T object) {
    objects_.emplace_back(std::move(name),
                          CachedObject{typeid(T), std::make_shared<const T>(std::move(object))});
    return static_cast<Derived&>(*this);
  }

 private:
  friend Derived;

  WithCache() = default;

  void fill_cache(Runner& runner) const {
    for (const std::string& file : files_) runner.add_cache_file(file);
    for (const auto& [name, object] : objects_) runner.cache().add_object(name, object);
  }

  std::vector<std::string> files_;
  std::vector<std::pair<std::string, CachedObject>> objects_;
};

// Reads a source of records or matches as typed items. A `Decode` turns one into an `item`.
template <class Decode>
class DecodingReader : public Reader {
 public:
  using SourceType = BasicSource<typename Decode::From>;

  DecodingReader(std::shared_ptr<SourceType> source, OutputShape shape)
      : source_(std::move(source)), shape_(shape) {}

  std::size_t splits() const { return source_->splits(); }
  std::uint64_t size_hint() const { return source_->size_hint(); }
  bool ordered() const { return shape_.ordered; }
  Upstream upstream() const { return source_->upstream(); }
  OutputShape shape() const { return shape_; }

  template <class Visitor>
  void read(Task& task, Visitor& visitor) {
    Origin nowhere;
    bool begun = false;
    source_->read(task, [&](std::span<const typename Decode::From> batch) {
      if (!std::exchange(begun, true)) visitor.begin(nowhere);
      visit_each(batch, visitor);
      visitor.flush();
    });
    if (begun) visitor.end();
  }

 private:
  // The item is a local, so the compiler can drop the decoding of parts that nothing uses. It is
  // used again only if it has memory to keep, or is large to clear.
  template <class Visitor>
  [[gnu::always_inline]] static void visit_each(std::span<const typename Decode::From> batch,
                                                Visitor& visitor) {
    RecordDecoder decoder;
    [[maybe_unused]] Decode decode;
    for (const auto& each : batch) {
      decoder.next_record();
      if constexpr (std::is_trivially_destructible_v<Decode> && sizeof(Decode) <= 512) {
        visitor(Decode()(decoder, each));
      } else {
        visitor(decode(decoder, each));
      }
    }
  }

  std::shared_ptr<SourceType> source_;
  OutputShape shape_;
};

}  // namespace mrjoin::detail
