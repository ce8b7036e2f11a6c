// The few pipelines that most tests share, which keeps their build short.
#pragma once

#include <atomic>
#include <cstdint>
#include <mrjoin/table_join.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/files.hpp"
#include "support/spy_file_system.hpp"

namespace test {

// The line that a row starts on, and its fields.
using NumberedRow = std::pair<std::uint64_t, Strings>;

struct AllColumns : mrjoin::Mapper<mrjoin::Row, std::uint64_t, Strings> {
  static void map(const mrjoin::Row& row, Context& context) {
    std::vector<std::string_view> fields(row.size());
    for (std::size_t i = 0; i < row.size(); ++i) fields[i] = row[i];
    context.write(context.line(), fields);
  }
};

struct ReadResult {
  std::vector<NumberedRow> rows;
  mrjoin::Counters counters;

  // Each row's fields with bars between.
  Strings texts() const {
    Strings all;
    for (const NumberedRow& row : rows) {
      std::string& text = all.emplace_back();
      for (const std::string& field : row.second) text += field + '|';
      text.pop_back();
    }
    return all;
  }
};

inline ReadResult read_rows(const std::string& path, const mrjoin::DelimitedOptions& format = {},
                            const mrjoin::Options& options = {}) {
  ReadResult result;
  result.counters = mrjoin::Job(mrjoin::Input(mrjoin::Delimited(path, format), AllColumns{}))
                        .run(mrjoin::Output::container(result.rows), options);
  return result;
}

using TextFile = mrjoin::SequenceFile<std::string, std::string>;
using Entries = std::vector<std::pair<std::string, std::string>>;

struct CopyEntry {
  template <class Entry>
  void operator()(const Entry& entry, mrjoin::Context<std::string, std::string>& context) const {
    if constexpr (std::is_integral_v<decltype(entry.first)>) {
      context.write(std::to_string(entry.first), entry.second);
    } else {
      context.write(entry.first, entry.second);
    }
  }
};

template <class Format>
Entries read_entries(const Format& format, const mrjoin::Options& options = {}) {
  Entries entries;
  mrjoin::Job(mrjoin::Input(format, CopyEntry{})).run(mrjoin::Output::container(entries), options);
  return entries;
}

template <class Out>
void write_entries(const Entries& entries, const Out& output, const mrjoin::Options& options = {}) {
  mrjoin::Job(mrjoin::Input(mrjoin::in_memory(entries), CopyEntry{})).run(output, options);
}

inline Entries numbered_entries(int count) {
  Entries entries;
  for (int i = 0; i < count; ++i) {
    entries.emplace_back(std::to_string(i), std::string(static_cast<std::size_t>(i % 200), 'v'));
  }
  return entries;
}

// What Hadoop read from a file under data/.
inline Entries hadoop_entries(const std::string& name) {
  Entries entries;
  for (const std::string& line : lines_of(read_file(MRJOIN_SOURCE_DIR "/tests/data/" + name))) {
    entries.emplace_back(line.substr(0, line.find('\t')), line.substr(line.find('\t') + 1));
  }
  return entries;
}

inline mrjoin::TableJoin join_on_k(const std::string& left, const std::string& right) {
  return {{.path = left, .key = {"k"}}, {.path = right, .key = {"k"}}};
}

// Counts the bytes that reads ask for.
struct MeteredSystem : SpyFileSystem {
  MeteredSystem()
      : SpyFileSystem(watching("read", [this](const FileCall& call) {
          bytes += static_cast<std::int64_t>(call.size);
        })) {}
  std::atomic<std::int64_t> bytes = 0;
};

}  // namespace test
