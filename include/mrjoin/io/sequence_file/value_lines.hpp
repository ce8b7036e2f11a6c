#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/io/sequence_file/scanner.hpp"

namespace mrjoin::detail {

// Reads a SequenceFile as text, with each value as a line. That is how Hive stores a table in one.
class ValueLines final : public ByteStream {
 public:
  [[gnu::cold]] ValueLines(ByteStreamPtr stream, const std::string& file,
                           const Environment& environment)
      : scanner_(environment) {
    scanner_.open(std::move(stream), file);
    stored_ = writable_named(scanner_.header().value_class);
    const std::string& signature = scanner_.header().value_signature;
    if (!can_read(Writable::text, stored_) || !signature.empty()) {
      throw InputError(
          file, 0,
          message("its values are ",
                  in_quotes(signature.empty() ? scanner_.header().value_class : signature),
                  ", and only Text and BytesWritable can be read as lines"));
    }
  }

  std::size_t read(std::span<char> to) override {
    if (!in_line_) {
      std::string_view key;
      std::string_view value;
      if (!scanner_.next(key, value)) return 0;
      if (!read_writable(value, stored_, line_)) scanner_.damaged();
    }
    const std::size_t count = line_.copy(to.data(), to.size());
    line_.remove_prefix(count);
    in_line_ = count == to.size();
    if (in_line_) return count;
    to[count] = '\n';
    return count + 1;
  }

 private:
  SequenceScanner scanner_;
  Writable stored_ = Writable::text;
  std::string_view line_;
  bool in_line_ = false;
};

}  // namespace mrjoin::detail
