// A task's side of its engine: what it is given, and where its results go.
#pragma once

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/cluster/page_lines.hpp"
#include "mrjoin/cluster/paths.hpp"
#include "mrjoin/cluster/process.hpp"
#include "mrjoin/cluster/wire.hpp"

namespace mrjoin::detail {

// Hadoop ends a task that has been silent for ten minutes.
class Heartbeat {
 public:
  Heartbeat()
      : beating_(platform::in_background([stopped = stop_.get_future()] {
          while (stopped.wait_for(std::chrono::seconds(30)) == std::future_status::timeout) {
            platform::print_error("reporter:status:running\n");
          }
        })) {}
  Heartbeat(const Heartbeat&) = delete;
  Heartbeat& operator=(const Heartbeat&) = delete;
  ~Heartbeat() { stop_.set_value(); }

 private:
  std::promise<void> stop_;
  std::future<void> beating_;
};

// Bytes from the engine, on the local disk, where the readers of a local run can have them.
class Spool {
 public:
  explicit Spool(Environment& environment)
      : file_(std::make_shared<File>(create_spill_file(environment))) {}

  void append(std::string_view bytes) {
    file_->write_at(size_, bytes);
    size_ += bytes.size();
  }

  void truncate(std::uint64_t size) {
    if (platform::truncate(file_->descriptor(), size) != 0) {
      throw IoError("write", file_->name(), errno);
    }
    size_ = size;
  }

  std::uint64_t size() const { return size_; }
  std::string path() const {
    return message("/proc/self/fd/", static_cast<unsigned>(file_->descriptor()));
  }
  ByteStreamPtr read() const { return std::make_unique<FileStream>(file_, 0, size_); }

 private:
  std::shared_ptr<File> file_;
  std::uint64_t size_ = 0;
};

class TaskPort {
 public:
  TaskPort(const std::string& briefing_file, bool is_map)
      : is_map_(is_map),
        out_(environment_, platform::divert_standard_output(), "the pipe to the engine") {
    Window bytes;
    bytes.open(open_shipped(briefing_file));
    bytes.fill(SIZE_MAX / 2);
    briefing_ = unpack<Briefing>(bytes.view());
  }

  const Briefing& briefing() const { return briefing_; }
  bool is_map() const { return is_map_; }
  // Under the names that Hadoop Streaming gives them.
  static std::string file() { return setting("mapreduce_map_input_file"); }
  static std::uint64_t start() { return std::stoull(setting("mapreduce_map_input_start")); }
  static std::size_t number() { return std::stoul(setting("mapreduce_task_partition")); }

  ByteStreamPtr open_shipped(const std::string& name) {
    return std::make_unique<FileStream>(environment_, describe_input(environment_, {name}));
  }

  // Takes all that the engine has for this task.
  void receive() {
    auto in = std::make_unique<FileStream>(
        std::make_shared<File>(environment_, STDIN_FILENO, "the pipe from the engine", false), 0,
        unknown_size);
    if (!is_map_) return receive_frames(SizedReader(std::move(in)));
    std::string block(256 * kib, '\0');
    while (const std::size_t count = in->read(block)) split().append({block.data(), count});
  }

  // A map task's input, and a reducer's share of a dataset.
  Spool& split() { return pages(0); }
  Spool& pages(std::size_t dataset) {
    return spools_.try_emplace(dataset, environment_).first->second;
  }

  // Each map task sends each reducer one note or wake-up.
  std::size_t map_tasks_heard() const { return passing_notes_.size() + wake_ups_; }

  // Returns the bytes that it sent.
  std::size_t shuffle(std::size_t reducer, std::uint32_t label, std::string_view bytes) {
    value_.clear();
    value_.append_raw(label);
    value_.append(bytes);
    send(reducer_key(reducer, briefing_.job.reducers), value_.view());
    return value_.size();
  }

  // A task writes one part, of whole lines.
  void open_part(const std::string& name) {
    if (briefing_.engine == EngineKind::spark) return send(frame_key::part, name);
    part_.emplace(environment_, put_command(setting("mapreduce_task_output_dir") + "/" + name),
                  Process::Pipe::input);
  }

  void write_part(std::string_view bytes) {
    if (bytes.empty()) return;
    if (!part_) return send(frame_key::data, bytes);
    try {
      part_->pipe().write(bytes);
    } catch (const IoError&) {
      close_part();  // which knows more than that the pipe is broken
      throw;
    }
  }

  void succeed(const Note& note) {
    close_part();
    if (briefing_.engine == EngineKind::hadoop) show_counters(note);
    if (is_map_ && briefing_.job.reducers > 0) {
      for (std::size_t reducer = 1; reducer < briefing_.job.reducers; ++reducer) {
        shuffle(reducer, wake_up, {});
      }
      shuffle(0, passing_note, pack(note));
      return;
    }
    for (const std::string& passing : passing_notes_) send(frame_key::note, passing);
    send(frame_key::note, pack(note));
  }

  void fail(const Failure& failure) {
    platform::print_error(message("mrjoin: ", failure.text, "\n"));
    part_.reset();
    if (briefing_.engine == EngineKind::spark) return send(frame_key::fail, pack(failure));
    // Beside the job's folder, whose content Hadoop drops.
    const std::string work = setting("mapreduce_task_output_dir");
    const std::string folder =
        work.substr(0, work.rfind("/_temporary/", work.rfind("/_temporary/") - 1));
    part_.emplace(environment_, put_command(message(folder, "-failure-", random_bits())),
                  Process::Pipe::input);
    write_part(to_hex(pack(failure)) + '\n');
    close_part();
  }

 private:
  static std::string setting(const char* name) {
    const char* value = platform::environment_variable(name);
    if (value == nullptr) throw Error(message("the engine did not give this task ", name));
    return value;
  }

  // Streaming would change some bytes of the output, so it goes through the Java that every task
  // has. In the attempt's own directory, a file is committed only if the attempt is.
  static Command put_command(const std::string& path) {
    const Command java{setting("JAVA_HOME") + "/bin/java", "-Xmx256m", "-XX:+UseSerialGC",
                       "org.apache.hadoop.fs.FsShell"};
    const Command settings = platform::exists("job.xml") ? Command{"-conf", "job.xml"} : Command{};
    return in_utf8(java + settings + Command{"-put", "-d", "-", literal(path)});
  }

  // Hadoop fails a job that has over 120 counters, and takes a comma for the end of a name.
  static void show_counters(const Note& note) {
    constexpr std::size_t most = 40;
    for (std::size_t i = 0; i < note.counters.size() && i < most; ++i) {
      std::string name = printable(note.counters[i].first);
      std::replace(name.begin(), name.end(), ',', ' ');
      platform::print_error(message("reporter:counter:mrjoin,", name, ",",
                                    std::to_string(note.counters[i].second), "\n"));
    }
  }

  void receive_frames(SizedReader frames) {
    const std::string own_key = reducer_key(number(), briefing_.job.reducers);
    while (const auto key = frames.next()) {
      if (*key != own_key) {
        throw Error(
            "the engine gave this reducer another one's records: it must use its default "
            "partitioner");
      }
      const std::string_view value = frames.next().value();
      const auto label = load<std::uint32_t>(value.data());
      if (label == passing_note) {
        passing_notes_.emplace_back(value.substr(sizeof label));
      } else if (label == wake_up) {
        ++wake_ups_;
      } else {
        pages(label).append(value.substr(sizeof label));
      }
    }
  }

  void send(std::string_view key, std::string_view value) {
    frame_.clear();
    put_sized(frame_, key);
    put_sized(frame_, value);
    out_.write(frame_.view());
  }

  void close_part() {
    if (part_ && !part_->wait()) part_->fail("writing a part file");
  }

  Environment environment_{{.memory = mib}};  // its own, which a failed run does not abandon
  bool is_map_;
  File out_;  // not standard output any more, or what user code prints would get among the frames
  Heartbeat heartbeat_;
  Briefing briefing_;
  std::map<std::size_t, Spool> spools_;
  std::vector<std::string> passing_notes_;
  std::size_t wake_ups_ = 0;
  std::optional<Process> part_;
  ByteBuffer value_;
  ByteBuffer frame_;
};

}  // namespace mrjoin::detail
