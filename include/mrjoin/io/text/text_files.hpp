// The files of one text input, and how they are shared out among workers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "mrjoin/io/origin.hpp"
#include "mrjoin/io/remote.hpp"
#include "mrjoin/io/text/open_text.hpp"

namespace mrjoin::detail {

// It keeps the columns of the first file, and of those that are being read, but of no others.
class TextFiles {
 public:
  TextFiles(Environment& environment, const std::string& path, std::string encoding,
            SkippedRows& skipped, Inspect inspect)
      : environment_(environment),
        encoding_(std::move(encoding)),
        skipped_(skipped),
        inspect_(std::move(inspect)) {
    if (Remote* remote = environment.remote()) {
      adopt(remote->open_input(path, encoding_, inspect_));
      return;
    }
    inputs_ = list_input(environment, path);
    for (std::size_t file = 0; file < inputs_.size(); ++file) splits_.add_file(survey(file));
  }

  const Upstream& upstream() const { return upstream_; }
  const SplitMap& splits() const { return splits_; }
  std::uint64_t size_hint() const { return size_hint_; }
  // The first file that has columns, or null.
  const TextFile* first() const { return first_.get(); }

  // The file with its layout. If it has no baton, `window` is made to start at its first row.
  std::shared_ptr<const TextFile> open(std::size_t number, Window& window) {
    std::unique_lock lock(mutex_);
    const auto found = begun_.find(number);
    std::shared_ptr<TextFile> file = found != begun_.end() ? found->second : describe(number);
    if (found != begun_.end()) {
      if (file->window) window = std::move(*file->window);
      return file;
    }
    const bool divided = splits_.splits_of(number) > 1;
    if (!divided) lock.unlock();
    read_top(*file, open_bytes(*file).stream, window);
    begin(*file, divided);
    if (divided) begun_.emplace(number, file);
    return file;
  }

  // Call it when a split has passed its file's baton on.
  void finish(SplitMap::Place place) {
    if (place.split + 1 < splits_.splits_of(place.file)) return;
    const std::lock_guard lock(mutex_);
    begun_.erase(place.file);
  }

 private:
  std::shared_ptr<TextFile> describe(std::size_t number) const {
    return std::make_shared<TextFile>(TextFile{inputs_[number], inputs_[number].name()});
  }

  OpenedText open_bytes(const TextFile& file) const {
    return open_text(environment_, std::make_unique<FileStream>(environment_, file.input),
                     file.name, encoding_);
  }

  void read_top(TextFile& file, ByteStreamPtr stream, Window& window) const {
    window.open(std::move(stream));
    file.layout = std::make_shared<const Layout>(inspect_(window, file, first_.get()));
  }

  // Once for each file, however often its top is read.
  void begin(TextFile& file, bool divided) const {
    const Layout& layout = *file.layout;
    skipped_.add_blank(environment_, layout.blank_lines);
    if (!divided) return;
    file.baton = std::make_unique<Baton>(Baton::Position{layout.data_offset, layout.data_line});
  }

  std::size_t count_splits(const TextFile& file) const {
    const std::uint64_t size = file.input.size();
    const std::size_t split = environment_.resources().split;
    return (size - std::min(size, file.layout->data_offset) + split - 1) / split;
  }

  void adopt(RemoteInput input) {
    if (input.first) first_ = std::make_shared<TextFile>(std::move(*input.first));
    if (input.split) {
      inputs_.push_back(input.split->input);
      if (input.split->layout) {
        TextFile& file = *(begun_[0] = std::make_shared<TextFile>(std::move(*input.split)));
        begin(file, true);
        splits_.add_file(count_splits(file));
      } else {
        splits_.add_file(survey(0));
      }
    }
    upstream_ = std::move(input.upstream);
    size_hint_ = input.size_hint;
  }

  // Returns the number of the file's splits. Small files are left to the workers, so that ten
  // thousand of them are no serial phase.
  std::size_t survey(std::size_t number) {
    constexpr std::uint64_t usual_ratio = 4;
    environment_.check_stop();
    const InputFile& input = inputs_[number];
    const bool large = input.is_regular() && input.size() > environment_.resources().split;
    size_hint_ = add_sizes(size_hint_, input.size());
    if (first_ && !large) return 1;
    const std::shared_ptr<TextFile> file = describe(number);
    OpenedText text = open_bytes(*file);
    if (!text.is_plain && input.is_regular()) {
      size_hint_ = add_sizes(size_hint_, (usual_ratio - 1) * input.size());
    }
    if (first_ && !text.is_plain) return 1;
    auto window = std::make_unique<Window>();
    read_top(*file, std::move(text.stream), *window);
    const bool has_columns = file->layout->columns.size() > 0;
    const std::size_t splits = !has_columns ? 0 : large && text.is_plain ? count_splits(*file) : 1;
    if (first_ && splits > 0) return splits;  // its top is read again when its turn comes
    begin(*file, splits > 1);
    if (splits == 1) file->window = std::move(window);
    if (splits > 0) begun_.emplace(number, file);
    if (!first_ && has_columns) first_ = file;
    return splits;
  }

  Environment& environment_;
  std::string encoding_;
  SkippedRows& skipped_;
  Inspect inspect_;
  InputFiles inputs_;
  std::shared_ptr<const TextFile> first_;
  SplitMap splits_;
  Upstream upstream_;
  std::uint64_t size_hint_ = 0;
  std::mutex mutex_;
  std::map<std::size_t, std::shared_ptr<TextFile>> begun_;  // whose tops have been read
};

}  // namespace mrjoin::detail
