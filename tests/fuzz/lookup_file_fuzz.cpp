// Whatever becomes of a lookup file's bytes, it gives its own rows or an InputError.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "support/files.hpp"
#include "support/stored_prices.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const test::Folder folder;
  try {
    const test::PriceFile file(folder.write("a.lookup", std::string(data, data + size)));
    if (!test::has_the_prices(file)) std::abort();
  } catch (const mrjoin::InputError&) {  // NOLINT(bugprone-empty-catch): a right answer
  }
  return 0;
}
