// Stores a side that has to be read twice, without losing its order.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "mrjoin/core/run/environment.hpp"
#include "mrjoin/join/sides/store_side.hpp"

namespace mrjoin::detail {

// Makes one record of each page of records. Its key is the page's place in the input, so that
// sorting restores the order, at little cost since pages are few.
template <OnDemand...>
class NumberedPages final : public SourceFilter {
 public:
  using SourceFilter::SourceFilter;

  void read(Task& task, const Sink& sink) override {
    const std::size_t page_size = std::min(task.environment().resources().chunk, 4 * kib);
    std::uint64_t pages = 0;
    ByteBuffer page;
    const auto send = [&] {
      const std::array place{reverse_bytes(std::uint64_t{task.split_in_input()}),
                             reverse_bytes(pages++)};
      const Record record{{reinterpret_cast<const char*>(place.data()), sizeof place}, page.view()};
      sink({&record, 1});
      page.clear();
    };
    input().read(task, [&](Batch batch) {
      for (const Record& record : batch) {
        page.set_end(stored::write(page.room(stored::size(record)), record));
        if (page.size() >= page_size || &record == &batch.back()) send();
      }
    });
  }
};

// It gives the size that the side had, so that a strategy chooses as if nothing had been stored.
template <OnDemand...>
class UnpackedPages final : public Source {
 public:
  UnpackedPages(DatasetPtr pages, std::uint64_t size_hint)
      : pages_(std::move(pages)), size_hint_(size_hint) {}

  std::size_t splits() const override { return pages_->splits(); }
  std::uint64_t size_hint() const override { return size_hint_; }
  bool ordered() const override { return true; }
  Lineage lineage() const override { return pages_->lineage(); }

  void read(Task& task, const Sink& sink) override {
    BatchReader records;
    pages_->read(task, [&](Batch pages) {
      for (const Record& page : pages) records.read(page.value, sink);
    });
  }

 private:
  DatasetPtr pages_;
  std::uint64_t size_hint_;
};

// The result can be read any number of times.
template <OnDemand...>
SourcePtr keep_side(Runner& runner, SourcePtr side) {
  if (std::dynamic_pointer_cast<UnpackedPages<>>(side)) return side;
  const auto measured = [](DatasetPtr stored) {
    stored->total();  // a runner may put a stage off until then
    return stored;
  };
  if (!side->ordered()) return measured(store_side(runner, std::move(side)));
  const std::uint64_t size_hint = side->size_hint();
  Stage stage{.sorted = true, .by_range = true};
  if (!runner.shares_memory()) stage.partitions = runner.fewest_partitions(size_hint);
  stage.inputs.push_back(std::make_shared<NumberedPages<>>(std::move(side)));
  return std::make_shared<UnpackedPages<>>(measured(runner.run(std::move(stage))), size_hint);
}

}  // namespace mrjoin::detail
