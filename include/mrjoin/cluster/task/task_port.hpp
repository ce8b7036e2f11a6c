// A task's side of the bridge: what it is given, and where its results go.
#pragma once

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "mrjoin/cluster/bridged_files.hpp"
#include "mrjoin/cluster/briefing.hpp"
#include "mrjoin/cluster/wire.hpp"
#include "mrjoin/platform/posix/processes.hpp"
#include "mrjoin/platform/print.hpp"

namespace mrjoin::detail {

class TaskPort final : public BridgedFiles {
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
  Environment& environment() { return environment_; }

  static ByteStreamPtr open_shipped(const std::string& name) {
    const auto file = std::make_shared<File>(local_file_system(), name, OpenMode::read);
    return std::make_unique<FileStream>(file, 0, file->info().size);
  }

  // Returns a reducer's next block from the shuffle, which is valid until the next call.
  std::optional<std::string_view> next_block() {
    send(Frame::more, {});
    return answer();
  }

  void send(Frame kind, std::string_view front, std::string_view rest = {}) {
    frame_.clear();
    put_int32(frame_, static_cast<std::uint32_t>(kind));
    put_size(frame_, front.size() + rest.size());
    frame_.append(front);
    frame_.append(rest);
    out_.write(frame_.view());
  }

  // Appends to a file among the job's messages, or closes it if there are no bytes.
  void append(std::string_view name, std::string_view bytes) {
    ByteBuffer start;
    put_sized(start, name);
    send(Frame::append, start.view(), bytes);
  }

  // Hadoop ends a task that has been silent for ten minutes. Only real progress may prevent that.
  void show_progress(const Progress& progress) {
    const Deadline now = Deadline::clock::now();
    if (now < next_progress_) return;
    next_progress_ = now + std::chrono::milliseconds(500);
    // Loading a table or the received pages counts as nothing.
    const auto total = static_cast<float>(std::max<std::uint64_t>(progress.total, 1));
    const float done = progress.step > 0 ? static_cast<float>(progress.done) / total : 0;
    ByteBuffer front;
    put_int32(front, std::bit_cast<std::uint32_t>(std::min(done, 1.0F)));
    send(Frame::alive, front.view());
  }

  void show_counters(const Note& note) {
    for (const auto& [name, amount] : note.counters) {
      ByteBuffer front;
      front.append_raw(reverse_bytes(static_cast<std::uint64_t>(amount)));
      send(Frame::counter, front.view(), printable(name));
    }
  }

  void fail(const Failure& failure) {
    platform::print_error(message("mrjoin: ", failure.text, "\n"));
    send(Frame::failure, pack(failure));
  }

 private:
  std::string_view fetch(const std::string& path, bool unpack, std::uint64_t offset,
                         std::size_t size) override {
    ByteBuffer front;
    front.append_raw(reverse_bytes(offset));
    put_size(front, size);
    front.append_raw(unpack);
    send(Frame::read, front.view(), path);
    return answer().value_or("");
  }

  // Reads a whole block at once, since the bridge reads no frame while it writes a block.
  std::optional<std::string_view> answer() {
    const std::optional<std::string_view> block = blocks_.next();
    if (blocks_.at_end()) throw Error("the engine has closed its pipe to this task");
    return block;
  }

  Environment environment_{{.memory = mib}};  // its own, which a failed run does not abandon
  bool is_map_;
  std::size_t number_;
  Pipe out_;  // no longer standard output, so that user code cannot print among the frames
  SizedReader blocks_;
  Briefing briefing_;
  Deadline next_progress_;
  ByteBuffer frame_;
};

}  // namespace mrjoin::detail
