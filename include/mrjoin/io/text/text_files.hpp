// The files of one text input, and how they are divided among workers.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/files/storage.hpp"
#include "mrjoin/io/input/input_format.hpp"
#include "mrjoin/io/input/skipped_rows.hpp"
#include "mrjoin/io/text/open_text.hpp"

namespace mrjoin::detail {

// It keeps the columns of the first file, and of those that are being read, but of no others.
class TextFiles {
 public:
  TextFiles(Storage& storage, const InputLocation& location, SkippedRows& skipped, TopReader top)
      : storage_(storage),
        environment_(storage.environment()),
        skipped_(skipped),
        top_(std::move(top)) {
    Listing listing = storage.find(location, &top_);
    inputs_ = std::move(listing.files);
    all_inputs_ = std::move(listing.all_files);
    first_ = std::move(listing.first);
    for (std::size_t file = 0; file < inputs_.size(); ++file) {
      splits_.add_file(listing.layout ? begin_piece(file, listing) : survey(file));
    }
    properties_ = listing.properties(size_hint_);
    properties_.supports_sampling =
        first_ && first_->is_read_by_offset && splits_.splits_of(0) >= 32;
  }

  const Properties& properties() const { return properties_; }
  InputSide side() const { return top_.side; }
  SkippedRows& skipped() const { return skipped_; }
  // For a pipe, these are the splits that workers have claimed so far.
  std::size_t splits() const { return is_open_ended_ ? claimed_.load() : splits_.splits(); }
  std::size_t useful_workers() const { return is_open_ended_ ? SIZE_MAX : splits(); }
  // Returns the first file that has columns, or null.
  const TextFile* first() const { return first_.get(); }

  // Returns the files of the whole input. Only `Storage::once` can count on that.
  const InputFiles& all_inputs() const { return all_inputs_.empty() ? inputs_ : all_inputs_; }

  // Reads the top of one of `all_inputs` that is not the first, only to look at it.
  std::shared_ptr<const Layout> peek(const InputFile& input) const {
    if (input.size_hint() == unknown_size) {
      throw UsageError(message(printable(input.name()), " can be read only once, but ",
                               Option::union_columns, " reads its top twice"));
    }
    const auto file = shared<TextFile>(TextFile{input, input.name()});
    Window window;
    read_top(*file, open_bytes(*file).stream, window);
    return file->layout;
  }

  // Returns the file with its layout. If it has no relay, `window` is opened at its first row.
  [[gnu::cold]] std::shared_ptr<const TextFile> open(std::size_t number, Window& window) {
    std::unique_lock lock(mutex_);
    for (const auto& [begun_number, file] : begun_) {
      if (begun_number == number) return file;
    }
    std::shared_ptr<TextFile> file = describe(number);
    const bool divided = splits_.splits_of(number) > 1;
    if (!divided) lock.unlock();
    read_top(*file, open_bytes(*file).stream, window);
    begin(*file, divided);
    if (divided) begun_.push_back({number, file});
    return file;
  }

  // Ends the task's split, and claims another.
  std::optional<SplitMap::Position> next_split(Task& task) {
    if (!is_open_ended_) {
      const auto split = task.next_split(splits());
      return split ? std::optional(splits_.locate(*split)) : std::nullopt;
    }
    task.next_split(0);
    outputs_of(task).flush_now();  // the pipe may be slow
    const std::lock_guard lock(mutex_);
    if (first_->relay->has_ended()) return std::nullopt;
    return SplitMap::Position{0, task.next_split(++claimed_).value()};
  }

  bool is_last(SplitMap::Position position) const {
    return !is_open_ended_ && position.split + 1 == splits_.splits_of(position.file);
  }

  // Call this after each split. Each of several files is forgotten after its last split.
  void finish(SplitMap::Position position) {
    if (!is_last(position) || inputs_.size() == 1) return;
    const std::lock_guard lock(mutex_);
    std::erase_if(begun_, [&](const BegunFile& each) { return each.number == position.file; });
  }

 private:
  // A file whose top has been read, and whose last split has not.
  struct BegunFile {
    std::size_t number;
    std::shared_ptr<TextFile> file;
  };

  std::shared_ptr<TextFile> describe(std::size_t number) const {
    return shared<TextFile>(TextFile{inputs_[number], inputs_[number].name()});
  }

  OpenedText open_bytes(const TextFile& file) const {
    return open_text(environment_, storage_.read(file.input), file.name, top_);
  }

  void read_top(TextFile& file, ByteStreamPtr stream, Window& window) const {
    window.open(std::move(stream));
    file.layout = shared<const Layout>(top_.inspect(window, file, first_.get()));
  }

  // Counts the lines skipped above the data, and gives a divided file its relay. Call it once for
  // each file, however often its top is read.
  void begin(TextFile& file, bool divided) const {
    const Layout& layout = *file.layout;
    skipped_.add_blank(environment_, layout.blank_lines);
    skipped_.add_headers(environment_, layout.has_rule ? 1 : 0);
    if (!divided) return;
    file.relay = std::make_unique<SplitRelay>(layout);
    file.is_read_by_offset = true;
    file.split_size = split_size_of(file);
  }

  // A file that is the whole input is cut finely enough for all workers, even if it is small.
  std::size_t split_size_of(const TextFile& file) const {
    const Resources& resources = environment_.resources();
    if (inputs_.size() > 1) return resources.split;
    return std::min<std::uint64_t>(
        resources.split,
        std::max(file.input.size() / (4 * resources.workers), std::uint64_t{32 * kib}));
  }

  std::size_t count_splits(const TextFile& file) const {
    const std::uint64_t size = file.input.size();
    const std::size_t split = split_size_of(file);
    return (size - std::min(size, file.layout->data_offset) + split - 1) / split;
  }

  // Begins a piece of a larger file, which starts with a row. Returns the number of its splits.
  std::size_t begin_piece(std::size_t number, const Listing& listing) {
    begun_.push_back({number, describe(number)});
    TextFile& file = *begun_.back().file;
    file.layout = listing.layout;
    Window window;
    window.open(listing.is_bare_text ? storage_.read(file.input) : open_bytes(file).stream);
    return begin_stream(file, std::move(window));
  }

  // Returns the number of the file's splits. Small files are left to the workers, so that ten
  // thousand of them are no serial phase.
  [[gnu::cold]] std::size_t survey(std::size_t number) {
    constexpr std::uint64_t usual_ratio = 4;
    environment_.check_stop();
    const InputFile& input = inputs_[number];
    const std::size_t most_in_one =
        std::min(environment_.resources().split, inputs_.size() > 1 ? SIZE_MAX : 128 * kib);
    const bool large = input.is_regular() && input.size() > most_in_one;
    size_hint_ = add_sizes(size_hint_, input.size_hint());
    if (first_ && !large) return 1;
    const std::shared_ptr<TextFile> file = describe(number);
    OpenedText text = open_bytes(*file);
    if (!text.is_plain && input.is_regular()) {
      size_hint_ = add_sizes(size_hint_, (usual_ratio - 1) * input.size());
    }
    if (first_ && !text.is_plain) return 1;
    Window window;
    read_top(*file, std::move(text.stream), window);
    const bool has_columns = file->layout->columns.size() > 0;
    const std::size_t splits = !has_columns ? 0 : large && text.is_plain ? count_splits(*file) : 1;
    if (first_ && splits > 0) return splits;  // its top is read again when its turn comes
    begin(*file, splits > 1);
    if (splits > 0) begun_.push_back({number, file});
    if (!first_ && has_columns) first_ = file;
    is_open_ended_ = splits == 1 && is_shared_pipe(input, window);
    return splits == 1 ? begin_stream(*file, std::move(window)) : splits;
  }

  // A device or a std::istream keeps one worker, since a read of it could not be interrupted if
  // another worker failed.
  bool is_shared_pipe(const InputFile& input, const Window& window) const {
    return inputs_.size() == 1 && input.size_hint() == unknown_size &&
           environment_.resources().workers > 1 && input.info.kind != FileInfo::device &&
           !window.at_end();
  }

  // Begins a file that is read as a stream, and returns the number of its splits. Its unpacked size
  // is not known, so the number is generous, and splits past its end are empty.
  std::size_t begin_stream(TextFile& file, Window window) const {
    constexpr std::uint64_t high_ratio = 32;
    const Resources& resources = environment_.resources();
    const std::uint64_t size = file.input.size_hint();
    file.relay = std::make_unique<SplitRelay>(*file.layout, std::move(window));
    if (inputs_.size() > 1 || resources.workers == 1 || size == unknown_size ||
        size <= resources.split) {
      return 1;
    }
    return size / resources.split * (file.input.archive ? 2 : high_ratio);
  }

  Storage& storage_;
  Environment& environment_;
  SkippedRows& skipped_;
  TopReader top_;
  InputFiles inputs_;
  InputFiles all_inputs_;  // empty unless other processes read some
  std::shared_ptr<const TextFile> first_;
  SplitMap splits_;
  Properties properties_;
  std::uint64_t size_hint_ = 0;
  bool is_open_ended_ = false;  // the number of splits is known only once all have been read
  std::atomic<std::size_t> claimed_ = 0;
  std::mutex mutex_;
  std::vector<BegunFile> begun_;  // at most one for each worker, and the first
};

}  // namespace mrjoin::detail
