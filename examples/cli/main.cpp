// The mrjoin command: a thin shell over TableJoin.

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <exception>
#include <mrjoin/join.hpp>
#include <new>
#include <string>
#include <string_view>
#include <system_error>

#include "compressions.hpp"
#include "request.hpp"
#include "terminal.hpp"
#include "usage.hpp"

namespace {

enum ExitStatus : int { done = 0, failed = 1, wrong_usage = 2 };

void print(std::string_view text, std::FILE* to) { std::fwrite(text.data(), 1, text.size(), to); }

mrjoin::TextOutput output_of(const cli::Request& request) {
  const std::string& file = request.output_file;
  const std::string compression = request.compress.value_or(file.ends_with(".gz")    ? "gzip"
                                                            : file.ends_with(".zst") ? "zstd"
                                                                                     : "");
  mrjoin::TextFormat format = request.format;
  if (!compression.empty()) {
    format.compression =
        mrjoin::detail::find_compression(request.options, compression, "the output");
  }
  if (!request.output_dir.empty()) return mrjoin::Output::directory(request.output_dir, format);
  if (file.empty() || file == "-") return mrjoin::Output::standard_output(format);
  return mrjoin::Output::file(file, format);
}

mrjoin::JoinReport run_watched(const mrjoin::TableJoin& join, const cli::Request& request) {
  const cli::Interruption interruption;
  cli::ProgressBar bar;
  mrjoin::Options options = request.options;
  options.stop = interruption.token();
  const bool rows_on_screen =
      request.output_file.empty() && request.output_dir.empty() && ::isatty(STDOUT_FILENO) != 0;
  if (!request.quiet && ::isatty(STDERR_FILENO) != 0 && !rows_on_screen) {
    options.progress = [&bar](const mrjoin::Progress& progress) { bar.update(progress); };
  }
  return join.run(output_of(request), options);
}

void run(cli::Request request) {
  if (request.help) return print(cli::usage, stdout);
  request.options.compressions = cli::compressions();
  mrjoin::TableJoin join(request.left, request.right);
  join.compare(request.comparison).diagnose(request.diagnose);
  for (const auto& apply : request.settings) apply(join);
  if (request.explain) return print(join.explain(request.options), stdout);

  const mrjoin::JoinReport report = run_watched(join, request);
  if (!request.quiet || request.diagnose) return print(report.summary(), stderr);
  for (const std::string& warning : report.counters.warnings) {
    print("warning: " + warning + "\n", stderr);
  }
}

int fail(ExitStatus status, const char* cause) {
  std::fprintf(stderr, "mrjoin: %s\n%s", cause,
               status == wrong_usage ? "See mrjoin --help.\n" : "");
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  // Both would end the process at once. As failed writes, they let the run clean up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    run(cli::parse_request(argc, argv));
    return done;
  } catch (const mrjoin::UsageError& error) {
    return fail(wrong_usage, error.what());
  } catch (const mrjoin::IoError& error) {
    if (error.code() != std::errc::broken_pipe) return fail(failed, error.what());
    // The reader has seen enough, as head has. End as other filters do, without a word.
    std::signal(SIGPIPE, SIG_DFL);
    std::raise(SIGPIPE);
    return failed;
  } catch (const std::bad_alloc&) {
    return fail(failed, "out of memory; lower --memory");
  } catch (const std::exception& error) {
    return fail(failed, error.what());
  }
}
