// Hadoop Streaming, through the user's `mapred` and `hadoop` commands.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/cluster/engines/engine.hpp"
#include "mrjoin/cluster/paths.hpp"
#include "mrjoin/cluster/wire.hpp"

namespace mrjoin::detail {

class Hadoop final : public Engine {
 public:
  Hadoop(Environment& environment, ClusterSettings settings)
      : environment_(environment), settings_(std::move(settings)) {}

  std::optional<std::vector<Entry>> list(const std::string& glob) override {
    const std::optional<std::vector<std::string>> lines = lines_of({"-ls", "--", glob});
    if (!lines) return std::nullopt;
    std::vector<Entry> entries;
    for (const std::string& line : *lines) {
      if (!line.starts_with("Found ")) entries.push_back(parse_entry(line));
    }
    return entries;
  }

  ByteStreamPtr read(const std::vector<std::string>& files) override {
    Command words{"-cat", "--"};
    for (const std::string& file : files) words.push_back(literal(file));
    return std::make_unique<Printed>(environment_, file_command(words));
  }

  JobResult run(const EngineJob& job) override {
    if (std::any_of(job.folder.begin(), job.folder.end(), is_control)) {
      throw UsageError("Hadoop cannot work in a directory whose name holds a control byte");
    }
    const Command command = streaming_command(job);
    if (settings_.dry_run) {
      print_command(command);
      return {};
    }
    Process client(environment_, command);
    JobResult result;
    if (wait_or_kill(client)) {
      // Hadoop prints a frame as its key, a tab and its value.
      const auto frames = lines_of({"-cat", "--", printed_frames(job.folder)});
      for (const std::string& line : frames.value_or(std::vector<std::string>{})) {
        result.notes.push_back(unpack<Note>(from_hex(line.substr(line.find('\t') + 1))));
      }
      return result;
    }
    result.failures = failures_of(job);
    if (result.failures.empty()) client.fail("the Hadoop job");
    return result;
  }

  std::vector<Failure> failures_of(const EngineJob& job) override {
    std::vector<Failure> failures;
    if (const auto lines = lines_of({"-cat", "--", literal(job.folder) + "-failure-*"})) {
      for (const std::string& line : *lines) failures.push_back(unpack<Failure>(from_hex(line)));
    }
    return failures;
  }

  void publish(const std::string& folder, const std::string& output, bool exists) override {
    require({"-rm", "-skipTrash", "--", printed_frames(folder)});
    const std::string source = literal(folder);
    const Command sources =
        exists ? Command{source + "/part-*", source + "/_SUCCESS"} : Command{source};
    require(Command{"-mv", "--"} + sources + Command{literal(output)});
  }

  void remove(const std::string& folder) override {
    Process(environment_, file_command({"-rm", "-r", "-f", "-skipTrash", "--", literal(folder)}))
        .wait_regardless();
  }

 private:
  // What a command prints.
  class Printed final : public ByteStream {
   public:
    Printed(Environment& environment, const Command& command)
        : process_(environment, command, Process::Pipe::output) {}

    std::size_t read(std::span<char> to) override {
      const std::size_t count = process_.pipe().read_some(to);
      if (count == 0 && !process_.wait()) process_.fail("hadoop fs -cat");
      return count;
    }

   private:
    Process process_;
  };

  // Streaming names these files part-00000, and tasks name their own part-m-00000.
  static std::string printed_frames(const std::string& folder) {
    return literal(folder) + "/part-[0-9]*";
  }

  Command file_command(const Command& words) const {
    return in_utf8(Command{"hadoop", "fs"} + settings_.engine_options + words);
  }

  void require(const Command& words) const {
    Process process(environment_, file_command(words));
    if (!process.wait()) process.fail("hadoop fs " + words[0]);
  }

  // Nothing if there is no such file.
  std::optional<std::vector<std::string>> lines_of(const Command& words) const {
    Process process(environment_, file_command(words), Process::Pipe::output);
    std::stringstream text;
    std::string block(64 * kib, '\0');
    while (const std::size_t count = process.pipe().read_some(block)) {
      text << std::string_view(block.data(), count);
    }
    if (!process.wait()) {
      // As in "ls: `name': No such file or directory". Without the grave, it is the command that is
      // missing.
      const std::string log = process.log();
      if (log.find(words[0].substr(1) + ": `") != std::string::npos &&
          log.find("': No such file or directory") != std::string::npos) {
        return std::nullopt;
      }
      process.fail("hadoop fs " + words[0]);
    }
    std::vector<std::string> lines;
    for (std::string line; std::getline(text, line);) lines.push_back(line);
    return lines;
  }

  // "-rw-r--r--   3 owner group   1366 2024-01-31 12:00 name", where a group may have spaces.
  static Entry parse_entry(const std::string& line) {
    constexpr std::string_view time = " 0000-00-00 00:00 ";
    const auto fits = [](char byte, char form) {
      return form == '0' ? byte >= '0' && byte <= '9' : byte == form;
    };
    const auto found = std::search(line.begin(), line.end(), time.begin(), time.end(), fits);
    if (found == line.end()) {
      throw Error("cannot read this line from hadoop fs -ls: " + in_quotes(line));
    }
    const auto at = static_cast<std::size_t>(found - line.begin());
    return {line.substr(at + time.size()), std::stoull(line.substr(line.rfind(' ', at - 1))),
            line[0] == 'd'};
  }

  // A comma would end the path, and job.xml cannot hold a control byte.
  static std::string input_argument(std::string glob) {
    int depth = 0;
    for (std::size_t at = 0; at < glob.size(); ++at) {
      const bool escaped = glob[at] == '\\';
      char& byte = glob[escaped ? std::min(++at, glob.size() - 1) : at];
      if (escaped && (byte == '{' || byte == '}' || byte == ',')) {
        glob.erase(at--, 1);
        glob[at] = '?';
      } else if (is_control(byte) || (byte == ',' && depth == 0)) {
        byte = '?';
      } else {
        depth += (byte == '{' ? 1 : 0) - (byte == '}' ? 1 : 0);
      }
    }
    return glob;
  }

  static std::string file_uri(std::string_view path) {
    std::string uri = "file://";
    for (const char byte : path) {
      const bool plain = std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '/' ||
                         byte == '-' || byte == '.' || byte == '_';
      uri += plain ? std::string(1, byte) : message("%", hex(byte));
    }
    return uri;
  }

  Command streaming_command(const EngineJob& job) const {
    Command command =
        Command{"mapred", "streaming", "-Dmapreduce.job.name=mrjoin"} + settings_.engine_options;
    command =
        command +
        Command{
            // A split's bytes, as they are: only a line feed ends a line, and no line is too long.
            "-Dtextinputformat.record.delimiter=\n",
            "-Dmapreduce.input.linerecordreader.line.maxlength=2147483647",
            "-Dstream.map.input=text", "-Dstream.map.input.ignoreKey=true",
            // Asked for very many splits, it makes them of the least size.
            "-Dmapreduce.job.maps=1000000",
            message("-Dmapreduce.input.fileinputformat.split.minsize=", job.split_size),
            "-Dstream.map.output=rawbytes", "-Dstream.reduce.input=rawbytes",
            "-Dstream.reduce.output=rawbytes", "-Dstream.non.zero.exit.is.failure=true",
            "-Dmapreduce.output.fileoutputformat.compress=false",
            "-Dmapreduce.fileoutputcommitter.marksuccessfuljobs=true",
            "-Dmapreduce.map.env.LC_ALL=C.UTF-8", "-Dmapreduce.reduce.env.LC_ALL=C.UTF-8", "-files",
            ""};
    for (const std::string& file : job.shipped) {
      command.back() += message(command.back().empty() ? "" : ",", file_uri(file));
    }
    for (const std::string& glob : job.globs) {
      command = command + Command{"-input", input_argument(glob)};
    }
    // Streaming splits these at spaces. They hold none of the user's text, which is in the plan.
    const std::string task = shell_text(job.task);
    return in_utf8(command + Command{"-output", job.folder, "-mapper", task + " map", "-reducer",
                                     job.reducers > 0 ? task + " reduce" : "NONE",
                                     "-numReduceTasks", std::to_string(job.reducers)});
  }

  // A job would outlive its client.
  bool wait_or_kill(Process& client) const {
    try {
      return client.wait(true);
    } catch (const Cancelled&) {
      constexpr std::string_view mark = "Submitting tokens for job: ";
      const std::string log = client.log();
      if (const std::size_t at = log.find(mark); at != std::string::npos) {
        std::string job;
        std::istringstream(log.substr(at + mark.size())) >> job;
        Process(environment_,
                Command{"mapred", "job"} + settings_.engine_options + Command{"-kill", job})
            .wait_regardless();
      }
      throw;
    }
  }

  Environment& environment_;
  ClusterSettings settings_;
};

}  // namespace mrjoin::detail
