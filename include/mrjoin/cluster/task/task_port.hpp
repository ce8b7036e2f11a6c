// A task's side of the bridge: what it is given, and where its results go.
#pragma once

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/cluster/briefing.hpp"
#include "mrjoin/cluster/pages.hpp"
#include "mrjoin/cluster/wire.hpp"
#include "mrjoin/platform/processes.hpp"

namespace mrjoin::detail {

// Returns whether some line has an odd number of quotes. It ignores the first and the last line,
// which may not be whole.
inline bool has_odd_quotes(std::string_view text) {
  bool inside = false;
  for (const char byte : text.substr(std::min(text.find('\n'), text.size()))) {
    if (byte == '\n' && inside) return true;
    inside ^= byte == '"';
  }
  return false;
}

class TaskPort {
 public:
  // `number` is that of a split or a reducer.
  TaskPort(const std::string& briefing_file, bool is_map, std::size_t number)
      : is_map_(is_map),
        number_(number),
        out_(environment_, Descriptor::owning(platform::divert_standard_output()),
             "the pipe to the engine"),
        blocks_(std::make_unique<PipeStream>(Pipe(environment_,
                                                  Descriptor::borrowing(platform::standard_input),
                                                  "the pipe from the engine"))) {
    platform::widen_pipe(platform::standard_input);
    platform::widen_pipe(out_.descriptor().number());
    Window bytes;
    bytes.open(open_shipped(briefing_file));
    bytes.fill(SIZE_MAX / 2);
    briefing_ = unpack<Briefing>(bytes.view());
  }

  const Briefing& briefing() const { return briefing_; }
  bool is_map() const { return is_map_; }
  std::size_t number() const { return number_; }

  static ByteStreamPtr open_shipped(const std::string& name) {
    const auto file = std::make_shared<File>(local_file_system(), name, OpenMode::read);
    return std::make_unique<FileStream>(file, 0, file->info().size);
  }

  // Opens a map task's file at the start of its split. The engine reads only as far as the task
  // does.
  ByteStreamPtr open_file() { return std::make_unique<Blocks>(*this); }
  bool began_with_odd_quotes() const { return began_with_odd_quotes_.value_or(false); }

  // Takes a reducer's pages, which come in any order, and puts each dataset's in a file.
  void receive_pages() {
    while (const auto block = next_block()) {
      const auto label = load<std::uint32_t>(block->data());
      const std::string_view bytes = block->substr(sizeof label);
      if (label == passing_note) {
        passing_notes_.emplace_back(bytes);
      } else if (label == sign_of_life) {
        ++signs_of_life_;
      } else {
        received(label)->add(bytes);
      }
    }
  }

  std::shared_ptr<ReceivedPages> received(std::size_t dataset) {
    std::shared_ptr<ReceivedPages>& pages = received_[dataset];
    if (!pages) pages = std::make_shared<ReceivedPages>(environment_);
    return pages;
  }

  std::uint64_t received_bytes() const {
    std::uint64_t bytes = 0;
    for (const auto& [dataset, pages] : received_) bytes += pages->bytes();
    return bytes;
  }

  // Each map task sends each reducer one note or sign of life.
  std::size_t map_tasks_heard() const { return passing_notes_.size() + signs_of_life_; }

  // Sends a block to a reducer, and returns its size.
  std::size_t shuffle(std::size_t reducer, std::uint32_t label, std::string_view bytes) {
    ByteBuffer front;
    front.append_raw(label);
    send(static_cast<Frame>(reducer), front.view(), bytes);
    return front.size() + bytes.size();
  }

  // A task writes one part.
  void open_part(const std::string& name) { send(Frame::part, name); }
  void write_part(std::string_view bytes) { send(Frame::data, bytes); }

  // Writes a page after its size, and returns the number of bytes written.
  std::size_t write_page(std::string_view page) {
    ByteBuffer front;
    put_size(front, page.size());
    send(Frame::data, front.view(), page);
    return front.size() + page.size();
  }

  // Hadoop ends a task that has been silent for ten minutes. Only real progress may prevent that.
  void show_progress(const Progress& progress) {
    const Deadline now = Deadline::clock::now();
    if (now < next_progress_) return;
    next_progress_ = now + std::chrono::milliseconds(500);
    // The one step that is shown works through the received pages. Loading them counts as nothing.
    const auto total = static_cast<float>(progress.total);
    const float done = progress.step > 0 ? static_cast<float>(progress.done) / total : 0;
    ByteBuffer front;
    put_int32(front, std::bit_cast<std::uint32_t>(done));
    send(Frame::alive, front.view());
  }

  void succeed(const Note& note) {
    for (const auto& [name, amount] : note.counters) {
      ByteBuffer front;
      front.append_raw(reverse_bytes(static_cast<std::uint64_t>(amount)));
      send(Frame::counter, front.view(), printable(name));
    }
    if (is_map_ && briefing_.job.reducers > 0) {
      for (std::size_t reducer = 1; reducer < briefing_.job.reducers; ++reducer) {
        shuffle(reducer, sign_of_life, {});
      }
      shuffle(0, passing_note, pack(note));
      return;
    }
    for (const std::string& passing : passing_notes_) send(Frame::note, passing);
    send(Frame::note, pack(note));
  }

  void fail(const Failure& failure) {
    platform::print_error(message("mrjoin: ", failure.text, "\n"));
    send(Frame::failure, pack(failure));
  }

 private:
  class Blocks final : public ByteStream {
   public:
    explicit Blocks(TaskPort& port) : port_(port) {}

    std::size_t read(std::span<char> to) override {
      if (rest_.empty()) rest_ = port_.next_block().value_or("");
      if (!port_.began_with_odd_quotes_) port_.began_with_odd_quotes_ = has_odd_quotes(rest_);
      const std::size_t count = rest_.copy(to.data(), to.size());
      rest_.remove_prefix(count);
      return count;
    }

   private:
    TaskPort& port_;
    std::string_view rest_;  // of the last block
  };

  // Reads a whole block at once, since the bridge reads no frame while it writes a block.
  std::optional<std::string_view> next_block() {
    send(Frame::more, {});
    const std::optional<std::string_view> block = blocks_.next();
    if (blocks_.at_end()) throw Error("the engine has closed its pipe to this task");
    return block;
  }

  void send(Frame kind, std::string_view front, std::string_view rest = {}) {
    frame_.clear();
    put_int32(frame_, static_cast<std::uint32_t>(kind));
    put_size(frame_, front.size() + rest.size());
    frame_.append(front);
    frame_.append(rest);
    out_.write(frame_.view());
  }

  Environment environment_{{.memory = mib}};  // its own, which a failed run does not abandon
  bool is_map_;
  std::size_t number_;
  Pipe out_;  // no longer standard output, so that user code cannot print among the frames
  SizedReader blocks_;
  Briefing briefing_;
  std::optional<bool> began_with_odd_quotes_;
  std::map<std::size_t, std::shared_ptr<ReceivedPages>> received_;  // by dataset
  std::vector<std::string> passing_notes_;
  std::size_t signs_of_life_ = 0;
  Deadline next_progress_;
  ByteBuffer frame_;
};

}  // namespace mrjoin::detail
