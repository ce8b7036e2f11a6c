// A directory of `name=value` folders, with one part in each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/io/output/staged_directory.hpp"

namespace mrjoin::detail {

template <OnDemand... None>
class FolderTree final : public StagedDirectory<None...> {
 public:
  FolderTree(Environment& environment, std::string path, std::string extension)
      : StagedDirectory<None...>(environment, std::move(path)), extension_(std::move(extension)) {}

  void write(std::size_t /*part*/, std::string_view /*piece*/) override { MRJOIN_ASSERT(false); }

  std::unique_ptr<Destination> open_folder(const std::string& folder, char phase) override {
    for (auto end = folder.find('/'); end != folder.npos; end = folder.find('/', end + 1)) {
      this->make_folder(folder.substr(0, end), true);
    }
    this->make_folder(folder, false);
    this->environment_.count("partitions", 1);
    return unique_as<Destination, Part>(*this, folder, part_name(phase, 0) + extension_);
  }

  void prepare() override {
    this->entries_ = this->list();
    StagedDirectory<None...>::prepare();
  }

 private:
  class Part final : public Destination {
   public:
    Part(const FolderTree& tree, const std::string& folder, const std::string& name)
        : tree_(tree), folder_(folder), file_(tree.open(path_in(folder, name))) {}

    void write(std::size_t /*part*/, std::string_view piece) override {
      file_.write_at(std::exchange(size_, size_ + piece.size()), piece);
    }

    void commit() override {
      tree_.finish(file_);
      for (auto end = folder_.size(); end != folder_.npos; end = folder_.rfind('/', end - 1)) {
        tree_.sync_folder(folder_.substr(0, end));
      }
    }

   private:
    const FolderTree& tree_;
    std::string folder_;
    File file_;
    std::uint64_t size_ = 0;
  };

  std::string extension_;
};

}  // namespace mrjoin::detail
