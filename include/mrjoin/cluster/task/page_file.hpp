// What a task does with records that go to no reducer: it stores them, or samples their keys.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "mrjoin/cluster/task/router.hpp"

namespace mrjoin::detail {

// Keeps a key as a sample. When there are too many, it drops every other one and doubles the
// stride.
inline void keep_sample(std::string_view key, std::vector<std::string>& samples,
                        std::uint64_t& stride) {
  constexpr std::size_t most = 256;
  samples.emplace_back(key.substr(0, SortedRun::mark_bytes));
  if (samples.size() < most) return;
  for (std::size_t i = 1; i < most / 2; ++i) samples[i] = std::move(samples[2 * i]);
  samples.resize(most / 2);
  stride *= 2;
}

// Writes the source's records as pages, to the file that the note names.
inline void store_pages(Source& source, bool with_samples, Task& task, TaskPort& port, Note& note) {
  ByteBuffer page;
  std::vector<std::uint64_t>& ends = note.split_ends = {0};
  std::uint64_t split_start = 0;
  const auto write = [&] {
    if (ends.back() - split_start >= port.briefing().split_size) {
      split_start = ends.back();
      ends.push_back(split_start);
    }
    const ByteBuffer front = front_of_page(page.view());
    port.send(Frame::data, front.view(), page.view());
    note.bytes += page.size();
    ends.back() += front.size() + page.size();
    page.clear();
  };
  port.send(Frame::part, note.pages);
  std::uint64_t stride = 1;
  source.read(task, [&](Batch batch) {
    for (const Record& record : batch) {
      if (with_samples && note.records % stride == 0) keep_sample(record.key, note.samples, stride);
      ++note.records;
      stored::append(page, record);
      if (page.size() >= 64 * kib) write();
    }
  });
  if (!page.empty()) write();
}

// Notes the keys that repeat among the source's first records.
inline void sample_keys(Source& source, const Stage& stage, Task& task, Note& note) {
  constexpr std::uint64_t enough = 8192;
  struct Seen {
    std::uint64_t records = 0;
    std::uint64_t bytes = 0;
  };
  std::unordered_map<std::uint64_t, Seen> keys;
  try {
    source.read(task, [&](Batch batch) {
      for (const Record& record : batch) {
        note.bytes += stored::size(record);
        if (record.null) continue;
        Seen& seen = keys[fingerprint_of(record, stage)];
        seen = {seen.records + 1, seen.bytes + stored::size(record)};
      }
      note.records += batch.size();
      if (note.records >= enough) throw Finished{};
    });
  } catch (const Finished&) {        // NOLINT(bugprone-empty-catch)
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    // The sample's split may be cut anywhere. The job itself reports any real fault.
  }
  for (const auto& [fingerprint, seen] : keys) {
    if (seen.records > 1) note.repeated_keys.emplace_back(fingerprint, seen.bytes);
  }
}

}  // namespace mrjoin::detail
