// What the driver needs of Hadoop or Spark: their files, and one job at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "mrjoin/cluster/briefing.hpp"
#include "mrjoin/cluster/submit/bridge.hpp"
#include "mrjoin/platform/print.hpp"

namespace mrjoin::detail {

struct EngineJob {
  std::size_t number = 0;  // from 1
  bool runs_here = false;  // its tasks run on the driver's machine
  std::string folder{};    // for its parts
  std::string messages{};  // a folder for what tasks write whether or not they are committed
  std::string briefing{};  // this and the rest are names in the shipment
  std::vector<std::string> shipped{};
};

// `failures` is empty unless the job failed and a task said why.
struct JobResult {
  std::vector<Note> notes{};
  std::vector<Failure> failures{};
};

class Engine {
 public:
  struct Entry {
    std::string name;
    std::uint64_t size;
    bool is_directory;
    bool has_codec;  // the engine has a codec for its extension
  };

  // `shipment` is a local folder.
  Engine(Environment& environment, ClusterSettings settings, std::string shipment)
      : environment_(environment), settings_(std::move(settings)), shipment_(std::move(shipment)) {}

  // Returns the file or folder itself, and then the contents of a folder. Returns nothing if the
  // path does not exist.
  std::vector<Entry> list(const std::string& path) {
    const Words answer = call({"list", path});
    std::vector<Entry> entries;
    for (std::size_t i = 1; i < answer.size(); i += 3) {
      entries.push_back({answer[i], std::stoull(answer[i + 1]), answer[i + 2] == "directory",
                         answer[i + 2] == "packed"});
    }
    return entries;
  }

  // Says that the footers of these files may now be read, in their order.
  void expect(const std::vector<ClusterFile>& files) {
    Words request{"expect", std::to_string(files.size())};
    for (const ClusterFile& file : files) {
      request.insert(request.end(), {file.name, std::to_string(file.size)});
    }
    call(request);
  }

  // Returns up to `size` bytes of a file.
  std::string read(const std::string& path, bool unpack, std::uint64_t offset, std::size_t size) {
    return std::move(
        call({"read", path, unpack ? "1" : "0", std::to_string(offset), std::to_string(size)})[1]);
  }

  // Makes an output folder, and a hidden one in it. Unless it is published in the end, what the run
  // has written there is removed.
  void claim(const std::string& output, const std::string& scratch) {
    if (!settings_.dry_run) call({"claim", output, scratch});
  }
  // Marks all output folders as complete, and keeps them.
  void publish() { call({"publish"}); }

  void create(const std::string& path, const std::string& bytes) { call({"create", path, bytes}); }
  void move(const std::string& from, const std::string& to) { call({"move", from, to}); }

  JobResult run(const EngineJob& job, const Briefing& briefing) {
    if (settings_.dry_run) {
      print(message("# job ", job.number, job.runs_here ? ", on this machine: " : ": ",
                    counted(briefing.job.splits.size(), "map task"), ", ",
                    counted(briefing.job.reducers, "reducer")));
      return {};
    }
    call(submission(job, briefing));
    JobResult result;
    if (const Words end = wait_for(briefing.job.bytes()); end[0] == "failed") {
      result.failures = failures_of(job);
      if (result.failures.empty()) bridge_->fail(end[1]);
      // A fault of one node may have been overcome by a retry, and not be what ended the job.
      Failure& first = result.failures[0];
      if (first.kind == Failure::io && end[1].find(first.text) == std::string::npos) {
        first.text += message(" (in one attempt; the job ended with: ", printable(end[1]), ")");
      }
      return result;
    }
    for (const std::string& file : gather(job.folder + "/mrjoin-notes")) {
      SizedReader notes(std::make_unique<ViewStream>(file));
      while (const auto note = notes.next()) result.notes.push_back(unpack<Note>(*note));
    }
    return result;
  }

  // Returns what failed attempts have reported. A setting can make the engine call their job a
  // success.
  std::vector<Failure> failures_of(const EngineJob& job) {
    std::vector<Failure> failures;
    for (const std::string& file : gather(job.messages + "/failures")) {
      // A file is empty while an attempt still writes it.
      if (!file.empty()) failures.push_back(unpack<Failure>(file));
    }
    return failures;
  }

 private:
  // A closed pipe is no failure, since its reader may have seen enough.
  static void print(const std::string& line) {
    const std::error_code error = platform::print(line + '\n');
    if (error != std::errc::broken_pipe) throw_if(error, "write", "standard output");
  }

  Words call(const Words& request) {
    if (!bridge_) {
      if (settings_.dry_run) print(shell_text(Bridge::command(settings_, shipment_)));
      // A dry run needs no Spark on this machine.
      if (settings_.dry_run && settings_.engine == EngineKind::spark) throw Finished{};
      bridge_.emplace(environment_, settings_, shipment_);
    }
    return bridge_->call(request);
  }

  // Returns the request that submits a job, as Plan.java reads it.
  Words submission(const EngineJob& job, const Briefing& briefing) const {
    Words words{
        "submit", job.runs_here ? "1" : "0", job.folder, job.messages,
        std::to_string(briefing.job.reducers),
        std::to_string((environment_.resources().budget + mib - 1) / mib), shipment_,
        // The shipment's file system may not allow a program to run.
        job.runs_here ? local_file_system().real_path("/proc/self") + "/exe" : briefing.name,
        job.briefing, std::to_string(job.shipped.size())};
    words.insert(words.end(), job.shipped.begin(), job.shipped.end());
    Words inputs;  // which show the file systems that tasks may read
    for (const ClusterInput& input : briefing.inputs) {
      if (!input.files.empty()) inputs.push_back(input.files[0].name);
    }
    words.push_back(std::to_string(inputs.size()));
    words.insert(words.end(), inputs.begin(), inputs.end());
    words.push_back(std::to_string(briefing.job.splits.size()));
    for (const Split& split : briefing.job.splits) {
      const ClusterFile* const file = briefing.file_of(split);
      words.insert(words.end(), {file != nullptr ? file->name : "", std::to_string(split.start),
                                 std::to_string(split.end - split.start),
                                 file != nullptr && file->engine_unpacks ? "1" : "0"});
    }
    return words;
  }

  Words wait_for(std::uint64_t bytes) {
    while (true) {
      Words state = call({"poll"});
      if (state[0] == "failed") return state;
      const bool is_running = state[0] == "running";
      environment_.progress().advance_to(is_running ? bytes * std::stoul(state[1]) / 1000 : bytes);
      if (!is_running) return state;
    }
  }

  Words gather(const std::string& folder) {
    Words files = call({"gather", folder});
    files.erase(files.begin());
    return files;
  }

  Environment& environment_;
  ClusterSettings settings_;
  std::string shipment_;
  std::optional<Bridge> bridge_;
};

}  // namespace mrjoin::detail
