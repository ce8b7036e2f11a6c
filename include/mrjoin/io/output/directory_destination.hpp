// A directory as Hadoop leaves it: part files, and `_SUCCESS` to say that they are complete.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/io/output/staged_directory.hpp"

namespace mrjoin::detail {

template <OnDemand... None>
class DirectoryDestination final : public StagedDirectory<None...> {
  using Base = StagedDirectory<None...>;

 public:
  DirectoryDestination(Environment& environment, std::string path, std::string extension)
      : Base(environment, std::move(path)), extension_(std::move(extension)) {}

  void begin(std::string_view header, std::size_t parts, char phase) override {
    sizes_.resize(parts);
    for (std::size_t part = 0; part < parts; ++part) {
      this->environment_.check_stop();
      this->entries_.push_back(part_name(phase, part) + extension_);
      write(part, header);
    }
  }

  bool separates_parts() const override { return true; }

  // A file is open only while it is written, so that there may be any number of reducers.
  void write(std::size_t part, std::string_view piece) override {
    MRJOIN_ASSERT(part < sizes_.size());
    const File file = this->open(this->entries_[part]);
    file.write_at(sizes_[part], piece);
    sizes_[part] += piece.size();
    file.close();
  }

  void prepare() override {
    for (std::size_t part = 0; this->is_durable() && part < sizes_.size(); ++part) {
      this->finish(this->open(this->entries_[part]));
    }
    Base::prepare();
  }

 private:
  std::string extension_;
  std::vector<std::uint64_t> sizes_;  // of the parts
};

}  // namespace mrjoin::detail
