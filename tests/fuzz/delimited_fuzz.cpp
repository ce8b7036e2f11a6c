// The first three bytes choose the dialect, the split size and the threads. The rest is the text.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "support/reference_reader.hpp"

// The reference knows a repeated header only by its fields. The reader also skips one with stray
// quotes or a byte-order mark, and a rule of dashes on the first line.
bool may_repeat_header_loosely(std::string text, const std::string& header) {
  const bool starts_with_rule = text.find("--") < text.find_first_not_of("-+|:, ");
  const bool has_quotes_or_mark =
      std::erase(text, '"') > 0 || text.find("\xef\xbb\xbf") != text.npos;
  return starts_with_rule ||
         (has_quotes_or_mark && text.find(header.substr(0, header.find('\r'))) != text.npos);
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 3) return 0;
  static const test::Folder folder;
  const mrjoin::DelimitedOptions format = test::dialect(data[0]);
  const std::string text(data + 3, data + size);
  const std::string path = folder.write("a.csv", test::header_for(format) + text);
  if (test::real_reading(path, format, data[1], 1U + data[2] % 2U) !=
          test::ReferenceReader(text, format).read() &&
      !may_repeat_header_loosely(text, test::header_for(format))) {
    std::abort();
  }
  // With no options, it may refuse anything, but only with an error of its own.
  const mrjoin::DelimitedOptions guessed{.columns = test::Strings(data[2] / 2U % 2U, "a"),
                                         .bad_rows = mrjoin::BadRows::pad};
  test::real_reading(folder.write("a.csv", text), guessed, data[1], 1);
  return 0;
}
