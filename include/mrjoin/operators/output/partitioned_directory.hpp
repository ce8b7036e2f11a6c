// The destination of `partition_by`. It stores the pieces of all folders, sorts them by folder, and
// then writes one file after another. So it has a file open only for each worker.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/engine/record_file.hpp"
#include "mrjoin/io/output/folder_tree.hpp"
#include "mrjoin/operators/output/piece_order.hpp"
#include "mrjoin/operators/output/run_output.hpp"

namespace mrjoin::detail {

template <OnDemand... None>
class PartitionedDirectory final : public Destination {
 public:
  // The arguments must outlive this object.
  PartitionedDirectory(EngineRunner& runner, const Target& target, const OutputState& state)
      : runner_(runner),
        target_(target),
        context_(state),
        tree_(runner.storage().open({target.kind, target.path, open_tree, target.extension},
                                    context_)),
        pieces_(std::make_shared<RecordFile<>>(runner.environment())) {}

  void begin(std::string_view header, std::size_t /*parts*/, char phase) override {
    header_ = header;
    phase_ = phase;
  }

  bool separates_parts() const override { return true; }

  // Fills in each record's `PieceOrder`, so that the sort keeps the order of a folder's pieces.
  void write(std::size_t part, std::string_view records) override {
    const std::lock_guard lock(mutex_);
    numbered_.clear();
    numbered_.append(records);
    const PieceOrder order{reverse_bytes(std::uint64_t{part}), reverse_bytes(pieces_->size())};
    for (const char* at = numbered_.data(); at != numbered_.end();) {
      const Record record = stored::read(at);
      store(const_cast<char*>(record.value.data()), order);
      at = stored::end_of(record);
    }
    pieces_->append(numbered_.view(), runner_.environment());
  }

  void prepare() override {
    numbered_ = {};
    runner_.passes().enter_step(message("partitions of ", printable(target_.path)));
    Stage stage{.sorted = true, .sort_values = true};
    stage.inputs.push_back(std::make_shared<RecordFileSource<>>(std::move(pieces_)));
    const DatasetPtr sorted = runner_.store_here(std::move(stage), run_sorted_stage);
    runner_.parallel_for(sorted->splits(), [&](Task& task, std::size_t partition) {
      for (Cursor pieces(*sorted, partition, task); pieces;) write_folder(pieces, task);
    });
    tree_->prepare();
  }

  void commit() override { tree_->commit(); }
  void prepare_undo() override { tree_->prepare_undo(); }
  void undo() noexcept override { tree_->undo(); }

 private:
  static std::unique_ptr<Destination> open_tree(Environment& environment, const Target& target) {
    return unique_as<Destination, FolderTree<None...>>(environment, target.path, target.extension);
  }

  // Gathers the pieces of one file, which may be single rows, and compresses them.
  class Gatherer final : public Destination {
   public:
    Gatherer(std::unique_ptr<Destination> file, Compression compression, std::size_t chunk)
        : file_(std::move(file)), compression_(compression), chunk_(chunk) {}

    void write(std::size_t /*part*/, std::string_view piece) override {
      waiting_.append(piece);
      if (waiting_.size() >= chunk_) flush();
    }
    void commit() override {
      if (!waiting_.empty()) flush();
      file_->commit();
    }

   private:
    void flush() {
      ByteBuffer packed;
      if (compression_ != nullptr) compression_->compress(waiting_.view(), packed);
      file_->write(0, (compression_ != nullptr ? packed : waiting_).view());
      waiting_.clear();
    }

    std::unique_ptr<Destination> file_;
    Compression compression_;
    std::size_t chunk_;
    ByteBuffer waiting_;
  };

  // Writes the pieces of the cursor's folder, and leaves it at the next one.
  void write_folder(Cursor& pieces, Task& task) const {
    task.check_stop();
    const std::string folder(pieces->key);
    const std::unique_ptr<Destination> file = target_.framed(
        unique_as<Destination, Gatherer>(tree_->open_folder(folder, phase_), target_.compression,
                                         resources_of(task).chunk),
        context_);
    file->begin(header_, 1, phase_);
    for (; pieces && pieces->key == folder; pieces.next()) {
      file->write(0, pieces->value.substr(sizeof(PieceOrder)));
    }
    file->prepare();
    file->commit();
  }

  EngineRunner& runner_;
  const Target& target_;
  OutputContext context_;
  std::unique_ptr<Destination> tree_;
  std::string header_;
  char phase_ = 'm';
  std::mutex mutex_;
  ByteBuffer numbered_;
  std::shared_ptr<RecordFile<>> pieces_;
};

}  // namespace mrjoin::detail
