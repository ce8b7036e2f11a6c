// The files of one text input, and how they are shared out among workers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/io/remote.hpp"
#include "mrjoin/io/text/open_text.hpp"

namespace mrjoin::detail {

class TextFiles {
 public:
  TextFiles(Environment& environment, const std::string& path, std::string encoding,
            Inspect inspect)
      : environment_(environment), encoding_(std::move(encoding)), inspect_(std::move(inspect)) {
    if (Remote* remote = environment.remote()) {
      adopt(remote->open_input(path, encoding_, inspect_));
      return;
    }
    std::vector<InputFile> inputs = list_input(environment, path);
    files_.reserve(inputs.size());
    for (InputFile& input : inputs) {
      environment.check_stop();
      std::string name = input.name();
      add(files_.emplace_back(TextFile{std::move(input), std::move(name)}));
    }
  }

  const Upstream& upstream() const { return upstream_; }
  const SplitMap& splits() const { return splits_; }
  std::uint64_t size_hint() const { return size_hint_; }
  TextFile& operator[](std::size_t file) { return files_[file]; }
  // The first file that has columns, or null.
  const TextFile* first() const { return first_; }

  // Makes `window` start at the first row of a file that is one split.
  std::shared_ptr<const Layout> open_stream(TextFile& file, Window& window) const {
    if (file.window) {
      window = std::move(*file.window);
      return file.layout;
    }
    window.open(open(file).stream);
    return std::make_shared<const Layout>(inspect_(window, file, first_));
  }

 private:
  OpenedText open(const TextFile& file) const {
    return open_text(environment_, std::make_unique<FileStream>(environment_, file.input),
                     file.name, encoding_);
  }

  // Returns the number of splits.
  std::size_t divide(TextFile& file) const {
    const std::uint64_t size = file.input.size();
    const std::size_t split = environment_.resources().split;
    const Layout& layout = *file.layout;
    file.window.reset();
    file.baton = std::make_unique<Baton>(Baton::Position{layout.data_offset, layout.data_line});
    return (size - std::min(size, layout.data_offset) + split - 1) / split;
  }

  void adopt(RemoteInput input) {
    files_.reserve(2);
    if (input.first) {
      first_ = &files_.emplace_back(std::move(*input.first));
      splits_.add_file(0);
    }
    if (input.split) {
      TextFile& file = files_.emplace_back(std::move(*input.split));
      file.layout ? splits_.add_file(divide(file)) : add(file);
    }
    upstream_ = std::move(input.upstream);
    size_hint_ = input.size_hint;
  }

  // Small files are left to the workers, so that ten thousand of them are no serial phase.
  void add(TextFile& file) {
    constexpr std::uint64_t usual_ratio = 4;
    const std::uint64_t size = file.input.size();
    const std::size_t split = environment_.resources().split;
    std::size_t splits = 1;
    bool packed = false;
    if (first_ == nullptr || (file.input.is_regular() && size > split)) {
      OpenedText text = open(file);
      packed = !text.is_plain && file.input.is_regular();
      const bool splittable = text.is_plain && file.input.is_regular() && size > split;
      if (splittable || first_ == nullptr) inspect_now(file, std::move(text.stream));
      if (file.layout && file.layout->columns.size() == 0) {
        file.window.reset();
        splits = 0;
      } else if (splittable) {
        splits = divide(file);
      }
    }
    splits_.add_file(splits);
    size_hint_ = add_sizes(size_hint_, packed ? size * usual_ratio : size);
  }

  void inspect_now(TextFile& file, ByteStreamPtr stream) {
    file.window = std::make_unique<Window>();
    file.window->open(std::move(stream));
    file.layout = std::make_shared<const Layout>(inspect_(*file.window, file, first_));
    if (first_ == nullptr && file.layout->columns.size() > 0) first_ = &file;
  }

  Environment& environment_;
  std::string encoding_;
  Inspect inspect_;
  std::vector<TextFile> files_;
  const TextFile* first_ = nullptr;
  SplitMap splits_;
  Upstream upstream_;
  std::uint64_t size_hint_ = 0;
};

}  // namespace mrjoin::detail
