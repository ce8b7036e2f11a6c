// What the driver tells its tasks, and what they tell it.
//
// Every process builds the same pipeline, so each numbers the same inputs, datasets and passes in
// the same order. A pass is one reading of a source: of an input of a stage, or for the output.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "mrjoin/cluster/launch.hpp"
#include "mrjoin/core/codec/codec.hpp"
#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/core/run/findings.hpp"
#include "mrjoin/engine/join_tally.hpp"
#include "mrjoin/io/files/input_files.hpp"
#include "mrjoin/io/text/layout.hpp"

namespace mrjoin {

template <>
struct Codec<detail::Layout> {
  static void encode(Encoder& out, const detail::Layout& layout) {
    const detail::Dialect& dialect = layout.dialect;
    out(dialect.delimiter, dialect.quotes, dialect.skip_space, dialect.escape, dialect.comment,
        layout.columns.names(), layout.trailing_delimiter, layout.order, layout.peeked,
        dialect.escapes_unquoted, layout.last_is_unnamed, layout.header_lines, layout.doubt);
  }

  // The result describes a split that starts with a row, and not with the file's header.
  static void decode(Decoder& in, detail::Layout& layout) {
    detail::Dialect& dialect = layout.dialect;
    std::vector<std::string> names;
    in(dialect.delimiter, dialect.quotes, dialect.skip_space, dialect.escape, dialect.comment,
       names, layout.trailing_delimiter, layout.order, layout.peeked, dialect.escapes_unquoted,
       layout.last_is_unnamed, layout.header_lines, layout.doubt);
    layout.columns = detail::Columns(std::move(names));
  }
};

// One function serves both directions, since an `Encoder` and a `Decoder` take the same parts.
template <>
struct Codec<detail::JoinTally> {
  static void encode(Encoder& out, const detail::JoinTally& tally) { transfer(out, tally); }
  static void decode(Decoder& in, detail::JoinTally& tally) { transfer(in, tally); }

  static void transfer(auto& parts, auto& tally) {
    parts(tally.rows_out);
    for (auto* const side : {&tally.left, &tally.right}) {
      parts(side->matched, side->unmatched, side->null_keys, side->filtered, side->bad_rows,
            side->blank_rows, side->header_rows, side->has_doubtful_keys, side->matches_known,
            side->sample_count);
      for (auto& sample : side->samples) parts(sample.bytes, sample.text, sample.is_whole);
    }
  }
};

namespace detail {

// Returns a value as bytes for another process of the same program, which alone can unpack them.
template <class T>
std::string pack(const T& value) {
  ByteBuffer bytes;
  Encoder(bytes, Encoding::value)(value);
  return std::string(bytes.view());
}

template <class T>
T unpack(std::string_view bytes) {
  T value{};
  Unescaped unused;
  Decoder(bytes, Encoding::value, unused)(value);
  return value;
}

// Where a file may be cut into splits: `lead` bytes into any `marker`. With no marker, it is cut
// only where the driver knows that a record starts.
struct Cut {
  std::string marker{};
  std::size_t lead = 0;
  std::string header{};  // the bytes that a reader needs before any split

  auto fields() { return std::tie(marker, lead, header); }
};

// A file on the engine's file system.
struct ClusterFile {
  std::string name{};
  std::uint64_t size = 0;
  bool is_part = false;
  bool engine_unpacks = false;
  FolderColumns folder_columns{};
  Cut cut{};
  std::optional<Layout> layout{};  // set for text that may be cut

  InputFile described() const {
    return {.path = name,
            .is_part = is_part,
            .info = {.size = size},
            .folders = std::make_shared<const FolderColumns>(folder_columns)};
  }

  auto fields() {
    return std::tie(name, size, is_part, engine_unpacks, folder_columns, cut, layout);
  }
};

// The work of one map task: some bytes of a file, or some of the splits that a format has planned.
// For those, the file and the bytes only say where they lie, and how much work they are.
struct Split {
  std::size_t feed = 0;
  std::optional<std::size_t> file{};  // among those of its feed
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::size_t first_planned = 0;
  std::size_t end_planned = 0;

  auto fields() { return std::tie(feed, file, start, end, first_planned, end_planned); }
};

// What the driver has found out about one input.
struct ClusterInput {
  std::string path{};
  std::vector<ClusterFile> files{};
  std::uint64_t size_hint = 0;
  std::vector<Split> splits{};  // empty if each job cuts the files for itself
  std::size_t first_file = 0;   // the first file that has columns
  std::optional<Layout> first_layout{};

  InputFiles described() const {
    InputFiles all;
    for (const ClusterFile& file : files) all.push_back(file.described());
    return all;
  }

  auto fields() { return std::tie(path, files, size_hint, splits, first_file, first_layout); }
};

// What the driver has found out about a dataset, if it had to.
struct DatasetFacts {
  std::uint64_t records = 0;
  std::uint64_t bytes = 0;
  std::vector<std::string> splitters{};  // the first key of each range but the first

  auto fields() { return std::tie(records, bytes, splitters); }
};

// A pass that map tasks do, over an input or over the pages that an earlier job has stored of it.
struct Feed {
  std::size_t pass = 0;
  std::optional<std::size_t> input{};
  std::vector<ClusterFile> stored{};
  std::size_t first_split = 0;  // of its pass, which may have several feeds

  auto fields() { return std::tie(pass, input, stored, first_split); }
};

// A key whose records in one dataset are dealt to several reducers, from its own on. Those reducers
// each get a copy of its records in the job's other dataset.
struct HotKey {
  std::uint64_t fingerprint = 0;
  std::size_t spread_dataset = 0;
  std::size_t reducers = 0;

  auto fields() { return std::tie(fingerprint, spread_dataset, reducers); }
};

// One job of the engine's. If it has no reducers, its feeds are of its last pass, unless it only
// takes a sample of their keys.
struct JobPlan {
  std::vector<Feed> feeds{};
  std::vector<Split> splits{};
  std::size_t last_pass = 0;
  std::size_t reducers = 0;
  std::vector<HotKey> hot_keys{};
  bool is_sample = false;

  std::uint64_t bytes() const {
    std::uint64_t sum = 0;
    for (const Split& split : splits) sum += split.end - split.start;
    return sum;
  }

  auto fields() { return std::tie(feeds, splits, last_pass, reducers, hot_keys, is_sample); }
};

// All that a task is told. The driver ships one for each job.
struct Briefing {
  std::vector<std::string> args{};
  std::uint64_t split_size = 0;
  std::size_t reducers = 0;  // as the user asked, or 0
  std::string name{};        // of the run; the files that are shipped with it start so
  std::vector<ClusterInput> inputs{};
  std::vector<DatasetFacts> datasets{};
  std::vector<std::pair<std::string, std::string>> cache_files{};  // the entry, and its name
  std::vector<Findings> findings{};  // of each call of `Storage::once`
  JobPlan job{};

  std::string shipped(std::string_view kind, std::size_t number) const {
    return message(name, "-", kind, "-", number);
  }

  // Returns null if the split has none.
  const ClusterFile* file_of(const Split& split) const {
    const Feed& feed = job.feeds[split.feed];
    if (!split.file) return nullptr;
    return &(feed.input ? inputs[*feed.input].files : feed.stored)[*split.file];
  }

  const std::string& name_of(const Split& split) const {
    return split.file ? file_of(split)->name : inputs[job.feeds[split.feed].input.value()].path;
  }

  auto fields() {
    return std::tie(args, split_size, reducers, name, inputs, datasets, cache_files, findings, job);
  }
};

// A file that a task has written for one of the run's outputs.
struct WrittenFile {
  std::size_t output = 0;
  std::string name{};  // within the output
  // Where it waits among the job's messages. This is empty if it is committed with the task.
  std::string stored{};

  auto fields() { return std::tie(output, name, stored); }
};

// The result of a task. It travels as the task's output does, so a failed attempt's never counts.
struct Note {
  std::size_t pass = 0;
  bool is_map = false;
  std::size_t task = 0;             // the number of its split, or of the reducer
  std::size_t map_tasks_heard = 0;  // how many map tasks' output reached this reducer
  std::uint64_t map_digests = 0;    // the sum of the digests of all that those tasks wrote
  std::vector<WrittenFile> files{};
  std::string pages{};                      // the name of its file of pages, if it has one
  std::vector<std::uint64_t> split_ends{};  // in that file; the last is its size
  std::uint64_t records = 0;
  std::uint64_t bytes = 0;
  std::uint64_t peak_memory = 0;
  std::vector<std::string> samples{};  // keys, evenly spaced among the records
  std::vector<std::pair<std::uint64_t, std::uint64_t>> repeated_keys{};  // fingerprints, and bytes
  std::vector<std::pair<std::string, std::int64_t>> counters{};
  std::vector<std::string> warnings{};
  std::vector<JoinTally> joins{};
  std::vector<Findings> results{};  // of each `TaskResults`

  auto fields() {
    return std::tie(pass, is_map, task, map_tasks_heard, map_digests, files, pages, split_ends,
                    records, bytes, peak_memory, samples, repeated_keys, counters, warnings, joins,
                    results);
  }
};

// Why a task failed.
struct Failure {
  enum Kind : std::uint8_t { general, input, usage, budget, guard, io };

  Kind kind = general;
  std::string text{};
  bool may_be_cut = false;  // the cause may be a quoted field that was cut in two

  // Returns the kind of the exception that is being handled.
  static Kind current_kind() {
    try {
      throw;
    } catch (const InputError&) {
      return input;
    } catch (const IoError&) {
      return io;
    } catch (const UsageError&) {
      return usage;
    } catch (const BudgetError&) {
      return budget;
    } catch (const GuardError&) {
      return guard;
    } catch (...) {
      return general;
    }
  }

  [[noreturn]] void raise() const {
    if (kind == input) throw InputError("", 0, text);
    if (kind == usage) throw UsageError(text);
    if (kind == budget) throw BudgetError(text);
    if (kind == guard) throw GuardError(text);
    throw Error(text);
  }

  auto fields() { return std::tie(kind, text, may_be_cut); }
};

}  // namespace detail
}  // namespace mrjoin
