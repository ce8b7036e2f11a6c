// The mrjoin command: a thin shell over TableJoin.

#include <algorithm>
#include <array>
#include <initializer_list>
#include <mrjoin/cluster/main.hpp>
#include <mrjoin/formats/parquet.hpp>
#include <mrjoin/io/output/file_names.hpp>
#include <mrjoin/platform/print.hpp>
#include <mrjoin/platform/streams.hpp>
#include <mrjoin/platform/terminal.hpp>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "libraries.hpp"
#include "progress_bar.hpp"
#include "request.hpp"

namespace platform = mrjoin::detail::platform;

namespace {

// A reader that has seen enough is no failure.
void print(std::string_view text) {
  if (const std::error_code error = platform::print(text);
      error && error != std::errc::broken_pipe) {
    throw mrjoin::IoError("write", "standard output", error);
  }
}

void tell(std::string_view text) { platform::print_error(text); }

// Where one output goes, and in which format.
struct OutputChoice {
  bool writes_parquet() const { return is_parquet.value_or(file.ends_with(".parquet")); }

  // Returns the compression of text, or an empty string for none.
  std::string compression() const {
    return compress.value_or(file.ends_with(".gz") ? "gzip" : file.ends_with(".zst") ? "zstd" : "");
  }

  std::string file;
  std::optional<bool> is_parquet{};  // by default, this and the next follow the file's name
  std::optional<std::string> compress{};
};

OutputChoice own_output(const cli::Request& request) {
  OutputChoice output{request.output_file, request.writes_parquet, request.compress};
  const std::string& folder = request.output_dir;
  if (!output.is_parquet &&
      folder.substr(0, folder.find_last_not_of('/') + 1).ends_with(".parquet")) {
    output.is_parquet = true;
  }
  return output;
}

template <class Format>
auto file_output(const std::string& file, const Format& format) {
  return file.empty() || file == "-" ? mrjoin::Output::standard_output(format)
                                     : mrjoin::Output::file(file, format);
}

// Calls `use` with the output's format. Its text is like `text`.
template <class Use>
auto with_format(const OutputChoice& output, mrjoin::TextFormat text, Use use) {
  if (output.writes_parquet()) {
    return use(mrjoin::ParquetFormat{.compression = output.compress.value_or(cli::usual_codec)});
  }
  if (!output.is_parquet) {
    mrjoin::detail::refuse_name_of_other_format(output.file, "--output-format");
  }
  if (const std::string name = output.compression(); !name.empty()) {
    text.compression = cli::output_compression(name);
  }
  return use(text);
}

// Empty unless an option makes the output something else than its name says.
std::string warning_of_name(const OutputChoice& output) {
  const std::string& file = output.file;
  const std::string compression = output.compression();
  const std::string fitting = output.writes_parquet() ? ".parquet"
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
      output.writes_parquet() ? "Parquet" : "text compressed with " + compression,
      ", unlike what its name says; give -o a name that ends in ", fitting);
}

mrjoin::JoinReport run_watched(const mrjoin::TableJoin& join, const cli::Request& request,
                               mrjoin::cluster::Launch& launch) {
  cli::ProgressBar bar;
  mrjoin::Options options = request.options;
  const bool rows_on_screen = request.output_file.empty() && request.output_dir.empty() &&
                              platform::is_terminal(platform::standard_output);
  if (!request.quiet && platform::is_terminal(platform::standard_error) && !rows_on_screen) {
    options.progress = [&bar](const mrjoin::Progress& progress) { bar.update(progress); };
  }
  return with_format(own_output(request), request.format, [&](const auto& format) {
    mrjoin::Runner& runner = launch.runner(options);
    if (request.output_dir.empty()) {
      return join.run(file_output(request.output_file, format), runner);
    }
    auto directory = mrjoin::Output::directory(request.output_dir, format);
    if (request.many_parts) directory = directory.many_parts();
    if (request.partition_columns.empty()) return join.run(directory, runner);
    return join.run(directory.partition_by(request.partition_columns), runner);
  });
}

mrjoin::TableJoin join_of(const cli::Request& request) {
  mrjoin::TableJoin join(request.steps[0].left, request.steps[0].right);
  for (const cli::Step& step : request.steps) {
    if (&step != request.steps.data()) join.then(step.right, step.left.key);
    join.compare(step.comparison);
    if (step.is_cross) join.cross();
    if (step.as_of) join.as_of(*step.as_of);
    if (step.between) join.between(*step.between);
    if (step.overlap) join.overlap(*step.overlap);
    for (const auto& call : step.calls) call(join);
    const auto write_unmatched = [&](mrjoin::JoinSide side, const std::string& file) {
      if (file.empty()) return;
      with_format({file}, request.format,
                  [&](const auto& format) { join.unmatched_to(side, file_output(file, format)); });
    };
    write_unmatched(mrjoin::JoinSide::left, step.left_unmatched);
    write_unmatched(mrjoin::JoinSide::right, step.right_unmatched);
  }
  join.order(request.order).diagnose(request.diagnose);
  join.also_read(mrjoin::parquet_tables()).also_read(mrjoin::lookup_tables());
  return join;
}

void tell_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) tell("warning: " + warning + "\n");
}

void run(mrjoin::cluster::Launch& launch, const std::stop_token& stop) {
  cli::Request request = cli::parse_request(launch.args());
  if (request.page != nullptr) return print(request.page());
  if (std::string warning = warning_of_name(own_output(request)); !warning.empty()) {
    request.warnings.push_back(std::move(warning));
  }
  tell_warnings(request.warnings);
  request.options.stop = stop;
  request.options.names_flags = true;
  request.options.compressions = cli::compressions();
  const mrjoin::TableJoin join = join_of(request);
  if (!request.lookup_file.empty()) {
    if (!launch.runner(request.options).shares_memory()) {
      throw mrjoin::UsageError("--make-lookup runs only locally");
    }
    const mrjoin::Counters stored = join.make_lookup(request.lookup_file, request.options);
    return request.quiet ? tell_warnings(stored.warnings)
                         : tell(stored.summary(request.report_detail));
  }
  if (request.explain) return print(join.explain(launch.runner(request.options)));

  const mrjoin::JoinReport report = run_watched(join, request, launch);
  if (!request.quiet || request.diagnose) return tell(report.summary(request.report_detail));
  tell_warnings(report.counters.warnings);
}

}  // namespace

int main(int argc, char** argv) {
  const platform::Interruption interruption;
  const platform::CommandStreams streams;
  return mrjoin::cluster::main(argc, argv, [&](mrjoin::cluster::Launch& launch) {
    try {
      run(launch, interruption.token());
    } catch (const mrjoin::UsageError& error) {
      throw mrjoin::UsageError(error.what() + std::string("\nSee mrjoin --help."));
    } catch (const std::bad_alloc&) {
      throw mrjoin::Error("out of memory; lower --memory");
    } catch (const mrjoin::IoError& error) {
      if (error.code() != std::errc::broken_pipe || !launch.runner().shares_memory()) throw;
      platform::end_for_broken_pipe();
    }
  });
}
