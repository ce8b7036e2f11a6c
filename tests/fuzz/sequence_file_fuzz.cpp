// Any bytes give rows or an InputError, read whole, in splits, and as text.

#include <cstddef>
#include <cstdint>
#include <mrjoin/join.hpp>
#include <string>

#include "cli/libraries.hpp"
#include "support/pipelines.hpp"

namespace {

template <class Read>
void attempt(Read read) {
  try {
    read();
  } catch (const mrjoin::InputError&) {  // NOLINT(bugprone-empty-catch): a right answer
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const test::Folder folder;
  const std::string path = folder.write("a.seq", std::string(data, data + size));
  const mrjoin::Options options{.memory = test::least_memory,
                                .threads = 1,
                                .split_size = size % 2 * (50 + size / 5),
                                .compressions = cli::compressions()};
  attempt(
      [&] { test::read_entries(mrjoin::SequenceFile<std::int64_t, std::string>(path), options); });
  attempt([&] { test::read_entries(test::TextFile(path), options); });
  attempt([&] {
    test::read_rows(path, {.delimiter = "|", .header = false, .bad_rows = mrjoin::BadRows::skip},
                    options);
  });
  return 0;
}
