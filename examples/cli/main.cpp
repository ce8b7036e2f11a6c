// The mrjoin command: a thin shell over TableJoin.

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <initializer_list>
#include <mrjoin/cluster/main.hpp>
#include <mrjoin/io/output/file_names.hpp>
#include <stop_token>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "libraries.hpp"
#include "request.hpp"
#include "terminal.hpp"

namespace {

// A reader that has seen enough is no failure.
void print(std::string_view text) {
  if ((std::fwrite(text.data(), 1, text.size(), stdout) < text.size() ||
       std::fflush(stdout) != 0) &&
      errno != EPIPE) {
    throw mrjoin::IoError("write", "standard output", static_cast<std::errc>(errno));
  }
}

void tell(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

template <class Format>
auto output_of(const cli::Request& request, const Format& format) {
  const std::string& file = request.output_file;
  if (!request.output_dir.empty()) {
    const auto directory = mrjoin::Output::directory(request.output_dir, format);
    return request.many_parts ? directory.many_parts() : directory;
  }
  if (file.empty() || file == "-") return mrjoin::Output::standard_output(format);
  return mrjoin::Output::file(file, format);
}

bool writes_parquet(const cli::Request& request) {
  return request.writes_parquet.value_or(request.output_file.ends_with(".parquet"));
}

// Of text. Empty for none.
std::string compression_of(const cli::Request& request) {
  const std::string& file = request.output_file;
  return request.compress.value_or(file.ends_with(".gz")    ? "gzip"
                                   : file.ends_with(".zst") ? "zstd"
                                                            : "");
}

// Empty unless an option makes the output something else than its name says.
std::string warning_of_name(const cli::Request& request) {
  const std::string& file = request.output_file;
  const std::string compression = compression_of(request);
  const std::string fitting = writes_parquet(request) ? ".parquet"
                              : compression == "gzip" ? ".gz"
                              : compression == "zstd" ? ".zst"
                                                      : "";
  const auto is_named = [&](std::string_view end) { return file.ends_with(end); };
  const std::array ends{".csv", ".tsv", ".txt", ".gz", ".zst"};
  if (fitting.empty() || is_named(fitting) || std::none_of(ends.begin(), ends.end(), is_named)) {
    return {};
  }
  return mrjoin::detail::message(
      mrjoin::detail::printable(file), " will hold ",
      writes_parquet(request) ? "Parquet" : "text compressed with " + compression,
      ", unlike what its name says; give -o a name that ends in ", fitting);
}

mrjoin::JoinReport write_text(const mrjoin::TableJoin& join, const cli::Request& request,
                              mrjoin::Runner& runner) {
  if (!request.writes_parquet) {
    mrjoin::detail::refuse_name_of_other_format(request.output_file, "--output-format");
  }
  mrjoin::TextFormat format = request.format;
  if (const std::string name = compression_of(request); !name.empty()) {
    format.compression = cli::output_compression(name);
  }
  return join.run(output_of(request, format), runner);
}

mrjoin::JoinReport write_parquet([[maybe_unused]] const mrjoin::TableJoin& join,
                                 [[maybe_unused]] const cli::Request& request,
                                 [[maybe_unused]] mrjoin::Runner& runner) {
#ifdef MRJOIN_WITH_PARQUET
  return join.run(
      output_of(request, mrjoin::ParquetFormat{.compression = request.compress.value_or("snappy")}),
      runner);
#else
  throw mrjoin::Error(
      "this program was built without Parquet: install libparquet and build again, or write text "
      "with --output-format text");
#endif
}

mrjoin::JoinReport run_watched(const mrjoin::TableJoin& join, const cli::Request& request,
                               mrjoin::cluster::Launch& launch) {
  cli::ProgressBar bar;
  mrjoin::Options options = request.options;
  const bool rows_on_screen =
      request.output_file.empty() && request.output_dir.empty() && ::isatty(STDOUT_FILENO) != 0;
  if (!request.quiet && ::isatty(STDERR_FILENO) != 0 && !rows_on_screen) {
    options.progress = [&bar](const mrjoin::Progress& progress) { bar.update(progress); };
  }
  return (writes_parquet(request) ? write_parquet : write_text)(join, request,
                                                                launch.runner(options));
}

mrjoin::TableJoin join_of(const cli::Request& request) {
  mrjoin::TableJoin join(request.steps[0].left, request.steps[0].right);
  for (const cli::Step& step : request.steps) {
    if (&step != request.steps.data()) join.then(step.right, step.left.key);
    join.compare(step.comparison);
    if (step.is_cross) join.cross();
    if (step.as_of) join.as_of(*step.as_of);
    if (step.between) join.between(*step.between);
    for (const auto& call : step.calls) call(join);
  }
  join.order(request.order).diagnose(request.diagnose).also_read(cli::other_table_format());
  return join;
}

void run(mrjoin::cluster::Launch& launch, const std::stop_token& stop) {
  cli::Request request = cli::parse_request(launch.args());
  if (request.page != nullptr) return print(request.page());
  if (std::string warning = warning_of_name(request); !warning.empty()) {
    request.warnings.push_back(std::move(warning));
  }
  for (const std::string& warning : request.warnings) tell("warning: " + warning + "\n");
  request.options.stop = stop;
  request.options.names_flags = true;
  request.options.compressions = cli::compressions();
  const mrjoin::TableJoin join = join_of(request);
  if (request.explain) return print(join.explain(launch.runner(request.options)));

  const mrjoin::JoinReport report = run_watched(join, request, launch);
  if (!request.quiet || request.diagnose) return tell(report.summary(request.report_detail));
  for (const std::string& warning : report.counters.warnings) {
    tell("warning: " + warning + "\n");
  }
}

}  // namespace

int main(int argc, char** argv) {
  // Both would end the process at once. As failed writes, they let the run clean up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const cli::Interruption interruption;
  return mrjoin::cluster::main(argc, argv, [&](mrjoin::cluster::Launch& launch) {
    try {
      run(launch, interruption.token());
    } catch (const mrjoin::UsageError& error) {
      throw mrjoin::UsageError(error.what() + std::string("\nSee mrjoin --help."));
    } catch (const std::bad_alloc&) {
      throw mrjoin::Error("out of memory; lower --memory");
    } catch (const mrjoin::IoError& error) {
      if (error.code() != std::errc::broken_pipe || !launch.runner().shares_memory()) throw;
      // The reader has seen enough, as head has. End as other filters do, without a word.
      std::signal(SIGPIPE, SIG_DFL);
      std::raise(SIGPIPE);
    }
  });
}
