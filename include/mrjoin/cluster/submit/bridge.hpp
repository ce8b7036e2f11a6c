// The one JVM of a run, and the pipes to it. Bridge.java is the other side.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/cluster/flags.hpp"
#include "mrjoin/cluster/submit/jar.hpp"
#include "mrjoin/cluster/submit/process.hpp"
#include "mrjoin/cluster/wire.hpp"
#include "mrjoin/platform/paths.hpp"
#include "mrjoin/platform/print.hpp"

namespace mrjoin::detail {

using Words = std::vector<std::string>;

// The destructor ends the JVM, which stops a running job and removes unfinished output.
class Bridge {
 public:
  // Returns the command that starts the JVM. `folder` is a local folder for its files.
  static Command command(const ClusterSettings& settings, const std::string& folder) {
    const std::string jar = folder + "/mrjoin.jar";
    if (settings.engine == EngineKind::hadoop) {
      return with_jvm_options("HADOOP_CLIENT_OPTS") +
             Command{"hadoop", "jar", jar, "mrjoin.HadoopEngine", folder + "/answers"} +
             settings.engine_options;
    }
    return with_jvm_options("SPARK_SUBMIT_OPTS") +
           Command{"spark-submit", "--name", "mrjoin", "--deploy-mode", "client"} +
           settings.engine_options +
           Command{"--class", "mrjoin.SparkEngine", jar, folder + "/answers"};
  }

  Bridge(Environment& environment, const ClusterSettings& settings, const std::string& folder)
      : environment_(environment),
        name_(settings.engine == EngineKind::hadoop ? "Hadoop" : "Spark"),
        is_log_kept_(!settings.engine_log.empty()),
        log_(Pipe::open(environment, is_log_kept_ ? settings.engine_log : folder + "/log",
                        StreamMode::append)),
        answers_(prepare(folder)),
        process_(environment, command(settings, folder), log_) {}
  Bridge(const Bridge&) = delete;
  Bridge& operator=(const Bridge&) = delete;
  ~Bridge() { answers_.reset(); }  // or the JVM might wait for room in that pipe

  // Sends a request, and returns the answer, whose first word is its status.
  Words call(const Words& request) {
    ByteBuffer bytes;
    put_sized(bytes, std::to_string(request.size()));
    for (const std::string& word : request) put_sized(bytes, word);
    // A pipe that is ready takes this much without waiting.
    constexpr std::size_t piece = 512;
    for (std::size_t at = 0; at < bytes.size(); at += piece) {
      await(process_.input(), &Descriptor::can_write);
      process_.input().write(bytes.view().substr(at, piece));
    }
    SizedReader words(std::make_unique<Answers>(*this));
    Words answer(std::stoul(std::string(words.next().value())));
    for (std::string& word : answer) word = words.next().value();
    if (answer[0] == "error") fail(answer[1]);
    return answer;
  }

  // Reports a fault of the engine's, as opposed to one that the program has found in a task.
  [[noreturn]] void fail(std::string_view cause) {
    environment_.check_stop();  // a terminal's Ctrl-C reaches the JVM too
    if (is_log_kept_) {
      throw Error(
          message(name_, " failed: ", printable(cause), " (see ", printable(log_.name()), ")"));
    }
    const File log(local_file_system(), log_.name(), OpenMode::read);
    std::string block(64 * kib, '\0');
    for (std::size_t at = 0, count = 0; (count = log.read_at(at, block)) > 0; at += count) {
      platform::print_error({block.data(), count});
    }
    throw Error(message(name_, " failed: ", printable(cause)));
  }

 private:
  class Answers final : public ByteStream {
   public:
    explicit Answers(Bridge& bridge) : bridge_(bridge) {}
    std::size_t read(std::span<char> to) override {
      bridge_.await(*bridge_.answers_, &Descriptor::can_read);
      return bridge_.answers_->read(to);
    }

   private:
    Bridge& bridge_;
  };

  // In the POSIX locale, a JVM turns the letters of a name that are not ASCII into '?'. A JVM that
  // only submits starts sooner without its optimising compiler, which the user's options can
  // restore.
  static Command with_jvm_options(const char* variable) {
    const std::string own = platform::environment_variable(variable);
    return {"env", "LC_ALL=C.UTF-8",
            message(variable, "=-XX:TieredStopAtLevel=1", own.empty() ? "" : " ", own)};
  }

  // Answers have a named pipe, since a JVM and its launcher print to standard output. With both
  // ends open, this never waits for the JVM to open its own.
  std::unique_ptr<Pipe> prepare(const std::string& folder) const {
    const std::string jar = folder + "/mrjoin.jar";
    File(local_file_system(), jar, OpenMode::write).write_at(0, bridge_jar());
    const std::string pipe = folder + "/answers";
    throw_if(platform::make_named_pipe(pipe), "create", pipe);
    return std::make_unique<Pipe>(Pipe::open(environment_, pipe, StreamMode::both));
  }

  void await(const Pipe& pipe, bool (Descriptor::*is_ready)(std::chrono::milliseconds) const) {
    environment_.check_stop();
    while (!(pipe.descriptor().*is_ready)(stop_poll_time)) {
      environment_.check_stop();
      if (process_.has_ended()) fail("its command ended early, and its log should say why");
    }
  }

  Environment& environment_;
  std::string_view name_;
  bool is_log_kept_;  // in a file that the user has named
  Pipe log_;
  std::unique_ptr<Pipe> answers_;
  Process process_;
};

}  // namespace mrjoin::detail
