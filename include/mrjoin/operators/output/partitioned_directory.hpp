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
#include "mrjoin/io/output/staged_directory.hpp"
#include "mrjoin/operators/output/folder_pieces.hpp"
#include "mrjoin/operators/output/run_output.hpp"

namespace mrjoin::detail {

template <OnDemand... None>
class PartitionedDirectory final : public StagedDirectory<None...> {
 public:
  // The arguments must outlive this object.
  PartitionedDirectory(EngineRunner& runner, const Target& target, const OutputState& state)
      : StagedDirectory<None...>(runner.environment(), target.path),
        runner_(runner),
        target_(target),
        context_(state),
        pieces_(std::make_shared<RecordFile<>>(runner.environment())) {}

  void begin(std::string_view header, std::size_t /*parts*/, char phase) override {
    header_ = header;
    file_name_ = part_name(phase, 0) + target_.extension;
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
    pieces_->append(numbered_.view(), this->environment_);
  }

  void prepare() override {
    numbered_ = {};
    runner_.passes().enter_step(message("partitions of ", printable(target_.path)));
    Stage stage{.sorted = true, .sort_values = true};
    stage.inputs.push_back(std::make_shared<RecordFileSource<>>(std::move(pieces_)));
    const DatasetPtr sorted = runner_.run(std::move(stage));
    runner_.parallel_for(sorted->splits(), [&](Task& task, std::size_t partition) {
      for (Cursor pieces(*sorted, partition, task); pieces;) write_folder(pieces, task);
    });
    this->entries_ = this->list();
    StagedDirectory<None...>::prepare();
  }

 private:
  // One folder's file. It gathers the pieces, which may be single rows.
  class PartFile final : public Destination {
   public:
    PartFile(const PartitionedDirectory& directory, const std::string& path, std::size_t chunk)
        : directory_(directory), file_(directory.open(path)), chunk_(chunk) {}

    void write(std::size_t /*part*/, std::string_view piece) override {
      waiting_.append(piece);
      if (waiting_.size() >= chunk_) flush();
    }
    void commit() override {
      if (!waiting_.empty()) flush();
      directory_.finish(file_);
    }

   private:
    void flush() {
      ByteBuffer packed;
      const Compression compression = directory_.target_.compression;
      if (compression != nullptr) compression->compress(waiting_.view(), packed);
      const std::string_view bytes = (compression != nullptr ? packed : waiting_).view();
      file_.write_at(std::exchange(size_, size_ + bytes.size()), bytes);
      waiting_.clear();
    }

    const PartitionedDirectory& directory_;
    File file_;
    std::size_t chunk_;
    std::uint64_t size_ = 0;
    ByteBuffer waiting_;
  };

  // Writes the pieces of the cursor's folder, and leaves it at the next one.
  void write_folder(Cursor& pieces, Task& task) const {
    task.check_stop();
    const std::string folder(pieces->key);
    for (auto end = folder.find('/'); end != folder.npos; end = folder.find('/', end + 1)) {
      this->make_folder(folder.substr(0, end), true);
    }
    // Where names ignore case, two values may meet here. That must fail, or one would be lost.
    this->make_folder(folder, false);
    auto file = unique_as<Destination, PartFile>(*this, path_in(folder, file_name_),
                                                 resources_of(task).chunk);
    if (target_.frame) file = target_.frame(std::move(file), context_);
    file->begin(header_, 1, 'm');
    for (; pieces && pieces->key == folder; pieces.next()) {
      file->write(0, pieces->value.substr(sizeof(PieceOrder)));
    }
    file->prepare();
    file->commit();
    for (std::size_t end = folder.size(); end != folder.npos; end = folder.rfind('/', end - 1)) {
      this->sync_folder(folder.substr(0, end));
    }
    task.count("partitions");
  }

  EngineRunner& runner_;
  const Target& target_;
  OutputContext context_;
  std::string header_;
  std::string file_name_;
  std::mutex mutex_;
  ByteBuffer numbered_;
  std::shared_ptr<RecordFile<>> pieces_;
};

}  // namespace mrjoin::detail
