// Reads one worker's splits of a text input, a chunk of whole rows at a time.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/input/input_format.hpp"
#include "mrjoin/io/scanner/row_index.hpp"
#include "mrjoin/io/text/text_chunk.hpp"
#include "mrjoin/io/text/text_files.hpp"
#include "mrjoin/io/text/top_lines.hpp"

namespace mrjoin::detail {

class TextCursor : public SkippingOrigin {
 public:
  // `chunk` is the format's own batch, which this cursor fills.
  TextCursor(TextFiles& files, ReadTask& reading, TextChunk& chunk, BadRows bad_rows)
      : SkippingOrigin(environment_of(task_of(reading)), files.skipped(), bad_rows),
        files_(files),
        reading_(reading),
        task_(task_of(reading)),
        resources_(resources_of(task_)),
        chunk_(chunk) {}

  // Calls `emit` whenever it has filled the chunk.
  [[gnu::cold]] void read(FunctionRef<void()> emit) {
    while (const auto claimed = files_.next_split(task_)) {
      const SplitMap::Position position = *claimed;
      if (position.file != file_number_) {
        reading_.end_file();
        open(position.file);
        if (layout_->columns.size() == 0) continue;
        on_file(file_->input);
        begin_origin(reading_, *this);
      }
      for (bool more = true; more;) {
        more = file_->is_read_by_offset ? index_split(position.split)
               : file_->relay           ? index_in_turn(position)
                                        : index_stream();
        chunk_.whole = indexed_text();
        chunk_.text = text();
        chunk_.bounds = index_.bounds();
        chunk_.ends = index_.ends();
        chunk_.rows = index_.rows();
        chunk_.has_cr = index_.has_cr();
        emit();
        files_.skipped().add_blank(environment_of(task_), std::exchange(chunk_.blank_rows, 0));
        finish_chunk();
      }
      files_.finish(position);
    }
    reading_.end_file();
  }

  const char* text() const { return window_.view().data(); }
  const RowIndex& index() const { return index_; }
  const Layout& layout() const { return *layout_; }
  std::string_view indexed_text() const {
    return window_.view().substr(chunk_start_, index_.next() - chunk_start_);
  }

  std::string_view file() const override { return file_->name; }
  FolderColumns folder_columns() const override { return file_->input.folder_columns(); }

  // Lines are counted only on demand, from where the last call stopped.
  std::uint64_t line() override {
    if (chunk_.row_start > counted_to_) {
      line_ += count_lines({text() + counted_to_, chunk_.row_start - counted_to_});
      counted_to_ = chunk_.row_start;
    }
    return line_;
  }

  std::string_view row_text() const override {
    const std::uint32_t* const end = std::partition_point(
        chunk_.ends + 1, chunk_.ends + chunk_.rows,
        [&](std::uint32_t bound) { return chunk_.bounds[bound] <= chunk_.row_start; });
    return {text() + chunk_.row_start, text() + chunk_.bounds[*end] - 1};
  }

 protected:
  virtual void on_file(const InputFile& /*file*/) {}

  InputSide side() const { return files_.side(); }
  SkippedRows& skipped() const { return files_.skipped(); }
  Environment& environment() const { return environment_of(task_); }
  // Returns true if a row of the chunk spans several lines.
  bool has_long_rows() const {
    return index_.has_quoted_line_ends() && next_line_ - line_ > index_.rows();
  }

  // Returns the file's text from the current row on, or an empty string if that is long or not
  // available. It invalidates the chunk, so call it only to report an error.
  std::string_view last_lines() {
    constexpr std::size_t most = 2 * kib;
    if (is_passed_on_) return {};
    window_.fill_by(chunk_.row_start + most, Deadline::clock::now() + 10 * patience);
    window_.end_last_line();
    const std::string_view rest = window_.view().substr(chunk_.row_start);
    return window_.at_end() && rest.size() < most ? rest : std::string_view();
  }

  std::pair<std::size_t, std::uint64_t> row_position() final {
    return {file_number_, window_.offset() + chunk_.row_start};
  }

 private:
  // The longest that rows from a pipe wait for more to come.
  static constexpr std::chrono::milliseconds patience{20};
  static constexpr std::size_t no_guess = SIZE_MAX;

  [[gnu::cold]] void open(std::size_t number) {
    open_file_.reset();
    file_.reset();
    file_ = files_.open(file_number_ = number, window_);
    layout_ = file_->layout.get();
    if (file_->is_read_by_offset) {
      open_file_ = shared<File>(file_->input.open(environment_of(task_)));
    }
    start_chunk(0, layout_->data_line);
    next_line_ = line_;
    consumed_ = 0;
  }

  void start_chunk(std::size_t start, std::uint64_t line) {
    chunk_start_ = counted_to_ = chunk_.row_start = start;
    line_ = line;
  }

  std::size_t overhang() const {
    return std::clamp(resources_.split / 64, block_size, RowIndex::most_overhang);
  }

  // Indexes the stream's next chunk. Returns true if another follows.
  [[gnu::cold]] bool index_stream() {
    task_.check_stop();
    // After a huge row the window may hold many chunks, which move only once half are consumed.
    const std::size_t chunk = resources_.split + overhang();
    if (window_.size() < consumed_ + std::max(chunk, consumed_)) {
      window_.drop(std::exchange(consumed_, 0));
    }
    const std::size_t wanted = consumed_ + chunk;
    const Deadline now = Deadline::clock::now();
    const bool stalled = !window_.fill_by(wanted, now + patience);
    if (!file_->input.is_regular() && (stalled || now >= next_flush_)) {
      outputs_of(task_).flush_now();
      next_flush_ = now + patience;
    }
    window_.fill(consumed_ + 1, wanted);
    window_.end_last_line();
    index_.start(consumed_);
    start_chunk(consumed_, next_line_);
    complete_index(consumed_ + resources_.split);
    consumed_ = index_.next();
    return consumed_ < window_.size() || !window_.at_end();
  }

  // Indexes a chunk of a stream that workers take turns to read, and returns true if this split has
  // another. A split is usually one chunk. But the last split reads all that is left, and one that
  // has read far ahead for a huge row goes on too, so that little is copied for the next worker.
  [[gnu::cold]] bool index_in_turn(SplitMap::Position position) {
    if (turn_ == nullptr) {
      turn_ = file_->relay->take(position.split, task_);
      if (turn_ == nullptr) return index_nothing(line_);
      std::swap(window_, turn_->stream);
      consumed_ = 0;
      next_line_ = turn_->line;
    }
    const bool more = index_stream();
    is_passed_on_ = false;
    const bool is_last = files_.is_last(position);
    if (more && (is_last || window_.size() - consumed_ > 2 * resources_.split)) return true;
    if (more) turn_->stream.take_over(window_, consumed_);
    is_passed_on_ = more;
    std::exchange(turn_, nullptr)->line = next_line_;
    if (!fault_) file_->relay->pass(!more);
    return false;
  }

  bool index_nothing(std::uint64_t line) {
    index_.start(0);
    start_chunk(0, line);
    return false;
  }

  // Indexes the rows that start inside a split of a plain file. Returns false: they are one chunk.
  [[gnu::cold]] bool index_split(std::size_t split) {
    const std::uint64_t begin = layout_->data_offset + split * file_->split_size;
    const std::uint64_t offset = begin - (split == 0 ? 0 : 1);  // the byte before may end a line
    const std::size_t stop = begin + file_->split_size - offset;
    window_.open(unique_as<ByteStream, FileStream>(open_file_, offset, file_->input.size()),
                 offset);
    window_.fill(stop + overhang());
    window_.end_last_line();

    SplitRelay& relay = *file_->relay;
    const std::size_t end = std::min(stop, window_.size());
    const std::size_t guess = relay.is_turn_of(split) ? no_guess : index_on_a_guess(stop);
    // An index that stopped early, at a faulty or unfinished row, goes on once the start is sure.
    if (guess != no_guess && index_.next() >= end && confirm(split, guess)) return false;
    SplitRelay::Start& start = *relay.take(split, task_);
    const std::size_t first = start.offset - offset;
    if (first >= end) {
      index_nothing(start.line);
    } else {
      if (guess != first) index_.start(first);
      start_chunk(first, start.line);
      complete_index(stop);
      start.offset = offset + index_.next();
      start.line = next_line_;
    }
    if (!fault_) relay.pass();
    return false;
  }

  // Indexes the split from the first line that parses as a row of the right width. Returns that
  // line's start, or `no_guess`.
  [[gnu::cold]] std::size_t index_on_a_guess(std::size_t stop) {
    constexpr int most_tries = 16;
    const Dialect& dialect = layout_->dialect;
    const std::string_view view = window_.view();
    const std::size_t limit = scan_limit(window_, dialect);
    const std::size_t width = layout_->columns.size() + (layout_->trailing_delimiter ? 1 : 0);
    std::size_t start = 0;
    for (int tries = 0; tries < most_tries; ++tries) {
      const std::size_t line_end = view.find_first_of("\r\n", start);
      if (line_end >= std::min(stop, limit)) break;
      start = past_line_end(view.data(), line_end);
      std::size_t fields = 0;
      const RowScan scan = scan_row(view, start, limit, dialect, [&](std::size_t) { ++fields; });
      if (scan.status != RowScan::complete || fields != width) continue;
      index_.start(start);
      index_.extend(view, stop, limit, dialect);
      return start;
    }
    return no_guess;
  }

  // If the split does start at `first`, makes the indexed rows the chunk and returns true.
  bool confirm(std::size_t split, std::size_t first) {
    chunk_start_ = first;
    const SplitRelay::Guess guess{window_.offset() + first, window_.offset() + index_.next(),
                                  indexed_lines()};
    const std::optional<std::uint64_t> line = file_->relay->confirm(split, guess, task_);
    if (!line) return false;
    start_chunk(first, *line);
    next_line_ = *line + guess.lines;
    return true;
  }

  [[gnu::noinline]] void complete_index(std::size_t stop) {
    const Dialect& dialect = layout_->dialect;
    RowScan scan{};
    do {
      scan = index_.extend(window_.view(), stop, scan_limit(window_, dialect), dialect);
      // A stream leaves an unfinished row to its next chunk, so that no others wait for it.
      if (scan.needs_more() && !file_->is_read_by_offset && index_.rows() > 0) {
        scan.status = RowScan::complete;
      }
    } while (scan.needs_more() && read_further(window_, index_.next(), resources_.record_limit));
    if (scan.status != RowScan::complete) fault_ = scan;
    next_line_ = line_ + indexed_lines();
  }

  std::uint64_t indexed_lines() const {
    return index_.has_quoted_line_ends() ? count_lines(indexed_text()) : index_.rows();
  }

  // A fault is thrown only now, so that an error in an earlier row comes first.
  void finish_chunk() {
    if (fault_) {
      chunk_.row_start = fault_->at;
      fail(describe_fault(fault_->status, window_.at_end(), resources_.record_limit, side()));
    }
    task_.advance(index_.next() - chunk_start_);
  }

  TextFiles& files_;
  ReadTask& reading_;
  Task& task_;
  const Resources& resources_;
  TextChunk& chunk_;

  std::size_t file_number_ = SIZE_MAX;
  std::shared_ptr<const TextFile> file_;
  const Layout* layout_ = nullptr;  // that of `file_`
  std::shared_ptr<const File> open_file_;
  Window window_;
  RowIndex index_;
  std::optional<RowScan> fault_;
  Deadline next_flush_{};
  // True if another worker has taken the window's stream, which therefore seems to have ended.
  bool is_passed_on_ = false;
  SplitRelay::Start* turn_ = nullptr;  // set while it holds a stream that others wait for

  // Positions in the window.
  std::size_t chunk_start_ = 0;
  std::size_t counted_to_ = 0;
  std::size_t consumed_ = 0;
  std::uint64_t line_ = 0;       // the line number at `counted_to_`
  std::uint64_t next_line_ = 0;  // the line number after the chunk
};

}  // namespace mrjoin::detail
