// Spark, through one `spark-submit` that stays up for all jobs of a run.
#pragma once

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/cluster/engines/engine.hpp"
#include "mrjoin/cluster/engines/spark_script.hpp"
#include "mrjoin/cluster/paths.hpp"
#include "mrjoin/cluster/wire.hpp"

namespace mrjoin::detail {

// The running script, and the pipes to it.
class SparkSession {
 public:
  static Command command(const ClusterSettings& settings, const std::string& folder) {
    return in_utf8(Command{"spark-submit", "--name", "mrjoin"} + settings.engine_options +
                   Command{folder + "/mrjoin.py", folder + "/requests", folder + "/answers"});
  }

  // `folder` is a local one, for its files.
  SparkSession(Environment& environment, const ClusterSettings& settings, const std::string& folder)
      : environment_(environment),
        requests_(open_pipe(folder + "/requests")),
        answers_(open_pipe(folder + "/answers")) {
    File::open(environment, folder + "/mrjoin.py", O_WRONLY | O_CREAT, "the Spark script")
        .write(spark_script);
    process_.emplace(environment, command(settings, folder));
  }
  SparkSession(const SparkSession&) = delete;
  SparkSession& operator=(const SparkSession&) = delete;
  // The end of the requests tells an idle script to stop Spark.
  ~SparkSession() {
    if (busy_) return;
    requests_.reset();
    process_->wait_regardless();
  }

  bool is_busy() const { return busy_; }

  // The answer starts with "done" or "task failed".
  std::vector<std::string> call(const std::vector<std::string>& request) {
    const std::lock_guard lock(mutex_);
    busy_ = true;
    ByteBuffer bytes;
    put_sized(bytes, std::to_string(request.size()));
    for (const std::string& each : request) put_sized(bytes, each);
    for (std::string_view rest = bytes.view(); !rest.empty();
         rest.remove_prefix(std::min<std::size_t>(rest.size(), PIPE_BUF))) {
      await(*requests_, platform::Transfer::write);
      requests_->write(rest.substr(0, PIPE_BUF));
    }
    SizedReader strings(std::make_unique<Answers>(*this));
    std::vector<std::string> answer(std::stoul(std::string(strings.next().value())));
    for (std::string& each : answer) each = strings.next().value();
    busy_ = false;
    if (answer[0] == "failed") throw Error("Spark failed: " + answer[1]);
    return answer;
  }

 private:
  class Answers final : public ByteStream {
   public:
    explicit Answers(SparkSession& session) : session_(session) {}
    std::size_t read(std::span<char> to) override {
      session_.await(session_.answers_, platform::Transfer::read);
      return session_.answers_.read_some(to);
    }

   private:
    SparkSession& session_;
  };

  // With both ends open, it never waits for the script to open its own.
  File open_pipe(const std::string& path) const {
    if (platform::make_named_pipe(path.c_str(), 0600) != 0) throw IoError("create", path, errno);
    return File::open(environment_, path, O_RDWR, path);
  }

  void await(const File& pipe, platform::Transfer transfer) {
    while (!platform::is_ready(pipe.descriptor(), transfer, stop_poll_time)) {
      environment_.check_stop();
      process_->show_new_log();
      if (process_->has_ended()) process_->fail("spark-submit");
    }
  }

  Environment& environment_;
  std::optional<File> requests_;
  File answers_;
  std::optional<Process> process_;
  std::mutex mutex_;
  bool busy_ = false;
};

class Spark final : public Engine {
 public:
  // `folder` is a local one, for its files.
  Spark(Environment& environment, ClusterSettings settings, std::string folder)
      : environment_(environment), settings_(std::move(settings)), folder_(std::move(folder)) {}

  std::optional<std::vector<Entry>> list(const std::string& glob) override {
    const std::vector<std::string> answer = call({"listing", glob});
    if (answer[1] == "missing") return std::nullopt;
    std::vector<Entry> entries;
    for (std::size_t i = 2; i < answer.size(); i += 2) {
      const bool is_directory = answer[i + 1] == "directory";
      entries.push_back({answer[i], is_directory ? 0 : std::stoull(answer[i + 1]), is_directory});
    }
    return entries;
  }

  ByteStreamPtr read(const std::vector<std::string>& files) override {
    return std::make_unique<Files>(*this, files);
  }

  JobResult run(const EngineJob& job) override {
    std::vector<std::string> globs;
    globs.reserve(job.files.size());
    for (const std::string& file : job.files) globs.push_back(literal(file));
    const std::vector<std::string> answer =
        call({"run", job.folder, std::to_string(job.split_size), std::to_string(job.reducers),
              joined(job.task), joined(job.shipped), joined(globs)});
    if (answer[0] != "done") return {.failures = {unpack<Failure>(answer[1])}};
    JobResult result;
    for (std::size_t i = 1; i < answer.size(); ++i) result.notes.push_back(unpack<Note>(answer[i]));
    return result;
  }

  void publish(const std::string& folder, const std::string& output, bool exists) override {
    call({exists ? "move_into" : "publish", folder, output});
  }

  // A job that was cut short has to be stopped first, which takes its session with it.
  void remove(const std::string& folder) override {
    if (session_ && !session_->is_busy()) {
      call({"remove", folder});
      return;
    }
    session_.reset();
    for (const char* pipe : {"/requests", "/answers"}) platform::remove_file(folder_ + pipe);
    Environment unstoppable({.temp_dir = folder_});
    SparkSession(unstoppable, settings_, folder_).call({"remove", folder});
  }

 private:
  class Files final : public ByteStream {
   public:
    Files(Spark& spark, std::vector<std::string> names) : spark_(spark), names_(std::move(names)) {}

    std::size_t read(std::span<char> to) override {
      while (taken_ == block_.size()) {
        if (file_ == names_.size()) return 0;
        // Small at first, since mostly just a header is wanted.
        const std::size_t size = offset_ == 0 ? 64 * kib : 4 * mib;
        block_ =
            spark_.call({"read", names_[file_], std::to_string(offset_), std::to_string(size)})[1];
        taken_ = 0;
        offset_ = block_.size() == size ? offset_ + size : 0;
        if (offset_ == 0) ++file_;
      }
      const std::size_t count = block_.copy(to.data(), to.size(), taken_);
      taken_ += count;
      return count;
    }

   private:
    Spark& spark_;
    std::vector<std::string> names_;
    std::size_t file_ = 0;
    std::uint64_t offset_ = 0;
    std::string block_;
    std::size_t taken_ = 0;
  };

  static std::string joined(const std::vector<std::string>& texts) {
    std::string all;
    for (const std::string& text : texts) (all += text) += '\0';
    return all.substr(0, all.size() - 1);
  }

  // The first call is made by one thread alone.
  std::vector<std::string> call(const std::vector<std::string>& request) {
    if (settings_.dry_run) {
      print_command(SparkSession::command(settings_, folder_));
      throw Finished{};
    }
    if (!session_) session_.emplace(environment_, settings_, folder_);
    return session_->call(request);
  }

  Environment& environment_;
  ClusterSettings settings_;
  std::string folder_;
  std::optional<SparkSession> session_;
};

}  // namespace mrjoin::detail
