// Any bytes give rows or an error. What can be read can also be joined, and reads back the same.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/stored_parquet.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const test::Folder folder;
  static const std::string keys = folder.write("keys", "key\n-1\n");
  const std::string path = folder.write("a", std::string(data, data + size));
  std::vector<std::string> rows;
  try {
    rows = test::parquet_rows(path);
    mrjoin::TableJoin({path, {"1"}}, {keys, {"key"}})
        .kind(mrjoin::JoinKind::left)
        .also_read(mrjoin::parquet_tables())
        .run(mrjoin::Output::file(folder / "out",
                                  mrjoin::ParquetFormat{.compression = "uncompressed"}),
             {.memory = 64 << 20, .threads = 1});
  } catch (const mrjoin::Error&) {
    return 0;
  }
  if (test::sorted(test::parquet_rows(folder / "out")) != test::sorted(rows)) std::abort();
  return 0;
}
