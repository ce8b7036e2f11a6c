// Stores a side that has to be read twice, without losing its order.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <utility>

#include "mrjoin/core/run/environment.hpp"
#include "mrjoin/core/run/row_id.hpp"
#include "mrjoin/join/sides/store_side.hpp"

namespace mrjoin::detail {

// Makes one record of each page of records. Its key is a row id, so that sorting restores the
// order, at little cost since pages are few.
template <OnDemand...>
class NumberedPages final : public SourceFilter {
 public:
  using SourceFilter::SourceFilter;

  void read(Task& task, const Sink& sink) override {
    const std::size_t page_size = std::min(resources_of(task).chunk, 4 * kib);
    RowIdWriter ids;
    ByteBuffer page;
    const auto send = [&] {
      std::array<char, longest_row_id> id{};
      const Record record{{id.data(), ids.write(id.data(), split_in_input(task))}, page.view()};
      sink({&record, 1});
      page.clear();
    };
    input().read(task, [&](Batch batch) {
      for (const Record& record : batch) {
        stored::append(page, record);
        if (page.size() >= page_size || &record == &batch.back()) send();
      }
    });
  }
};

// Turns the records of `NumberedPages` back into the original ones.
template <OnDemand...>
class UnpackedPages final : public SourceFilter {
 public:
  // It reports the size that the side had, so that a strategy chooses as if nothing had been
  // stored.
  UnpackedPages(SourcePtr pages, const Properties& side) : SourceFilter(std::move(pages)) {
    properties_.size = side.size;
    properties_.in_input_order = side.in_input_order;
    properties_.is_repeatable = true;
  }

  void read(Task& task, const Sink& sink) override {
    BatchReader records;
    input().read(task, [&](Batch pages) {
      for (const Record& page : pages) records.read(page.value, sink);
    });
  }
};

// Returns the same records, as a source that can be read any number of times.
template <OnDemand...>
SourcePtr keep_side(EngineRunner& runner, SourcePtr side) {
  const Properties known = side->properties();
  if (known.is_repeatable) return side;
  const auto measured = [](DatasetPtr stored) {
    stored->total();  // a runner may put a stage off until then
    return stored;
  };
  if (!known.ordered) return measured(store_side(runner, std::move(side)));
  Stage stage{.partitions = runner.fewest_partitions(known.size), .sorted = true, .by_range = true};
  stage.inputs.push_back(std::make_shared<NumberedPages<>>(std::move(side)));
  return std::make_shared<UnpackedPages<>>(measured(runner.run(std::move(stage))), known);
}

}  // namespace mrjoin::detail
