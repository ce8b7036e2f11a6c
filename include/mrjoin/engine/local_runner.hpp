// Runs stages on this process's threads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <system_error>
#include <utility>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/engine/cache/cache_store.hpp"
#include "mrjoin/engine/paged_dataset.hpp"
#include "mrjoin/engine/stage_steps.hpp"
#include "mrjoin/engine/workers.hpp"
#include "mrjoin/io/files/storage.hpp"

namespace mrjoin::detail {

class LocalRunner : public Runner {
 public:
  explicit LocalRunner(Options options)
      : environment_(std::move(options)), storage_(environment_) {}

  DatasetPtr store(Stage stage, RunSorted sort) override {
    check(stage);
    Budget& budget = environment_.budget();
    budget.expect(size_hint_of(stage));
    const std::size_t partitions = hashed_partitions(stage);
    DatasetPtr stored =
        stage.sorted ? sort(*this, stage, partitions) : run_unsorted(stage, partitions);
    budget.expect(stored->size_hint());  // a mapper may write far more than it reads
    return stored;
  }

  bool shares_memory() const override { return true; }
  MemoryReservation reservation() final { return MemoryReservation(environment_.budget()); }
  Environment& environment() final { return environment_; }
  Storage& storage() override { return storage_; }
  CacheStore& cache() final { return cache_; }

  void add_cache_file(const std::string& entry) override {
    const auto [file, name] = parse_cache_entry(environment_.files(), entry);
    std::error_code error;
    const FileInfo info = environment_.files().info(file, error);
    throw_if(error, "open", file);
    environment_.declare_input(info, file);
    cache_.add_file(name, file);
  }

  void execute(std::size_t splits, std::uint64_t bytes, Work work) final {
    Workers(environment_, bytes > 0 ? ++passes_shown_ : passes_shown_, bytes).run(splits, work);
  }

 protected:
  const Resources& resources() const { return environment_.resources(); }

  std::size_t hashed_partitions(const Stage& stage) const {
    if (stage.partitions > 0) return stage.partitions;
    const std::uint64_t bytes = size_hint_of(stage);
    return std::max(partitions_for(bytes, resources()), fewest_partitions(bytes));
  }

 private:
  static std::uint64_t size_hint_of(const Stage& stage) {
    std::uint64_t bytes = 0;
    for (const SourcePtr& input : stage.inputs) bytes = add_sizes(bytes, input->size_hint());
    return bytes;
  }

  DatasetPtr run_unsorted(Stage& stage, std::size_t partitions) {
    auto writers = fill_writers<PageWriter>(
        *this, stage,
        [&] {
          return std::make_unique<PageWriter>(environment(), partitions, resources().write_memory);
        },
        [](PageWriter& writer, Task& task, Batch batch) { writer.add_by_hash(task, batch); });
    parallel_for(*this, writers.size(),
                 [&](Task& task, std::size_t i) { writers[i]->finish(task); });
    return shared_as<Dataset, PagedDataset>(partitions, std::move(writers));
  }

  Environment environment_;
  Storage storage_;
  CacheStore cache_;
  std::size_t passes_shown_ = 0;
};

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/engine/local_runner-inl.hpp"
#endif
