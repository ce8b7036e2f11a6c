// Opens a file as text, undoing the compression, container or encoding that its first bytes show.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/files/byte_streams.hpp"
#include "mrjoin/io/sequence_file/value_lines.hpp"
#include "mrjoin/io/text/signatures.hpp"
#include "mrjoin/io/text/text_file.hpp"
#include "mrjoin/io/text/transcode.hpp"
#include "mrjoin/io/text/without_footer.hpp"

namespace mrjoin::detail {

struct OpenedText {
  ByteStreamPtr stream;
  bool is_plain;  // the text is the file's own bytes
};

[[gnu::cold]] inline OpenedText open_text(Environment& environment, ByteStreamPtr file,
                                          const std::string& name, const TopReader& top) {
  const auto peek = [](ByteStreamPtr stream) {
    return std::make_unique<PeekedStream>(std::move(stream), longest_magic);
  };
  auto bytes = peek(std::move(file));
  const std::string_view compression = compression_of(bytes->first_bytes(), name);
  if (!compression.empty()) {
    const Compression format = find_compression(environment.options(), compression, name);
    bytes = peek(format->decompress(std::move(bytes), name));
  }
  const std::string_view first_bytes = bytes->first_bytes();
  refuse_other_formats(first_bytes, !compression.empty(), name);
  const bool has_utf16_mark =
      first_bytes.starts_with("\xff\xfe") || first_bytes.starts_with("\xfe\xff");
  const std::string encoding = top.encoding.empty() && has_utf16_mark ? "UTF-16" : top.encoding;
  const bool sequence_file = first_bytes.starts_with(sequence_file_magic);
  ByteStreamPtr text = std::move(bytes);
  if (sequence_file) text = unique_as<ByteStream, ValueLines>(std::move(text), name, environment);
  if (!encoding.empty()) {
    text = unique_as<ByteStream, TranscodedStream>(std::move(text), encoding, name, top.side);
  }
  if (top.footer_lines > 0) {
    text = unique_as<ByteStream, WithoutFooter>(std::move(text), top.footer_lines, name,
                                                2 * environment.resources().record_limit);
  }
  return {std::move(text),
          compression.empty() && !sequence_file && encoding.empty() && top.footer_lines == 0};
}

}  // namespace mrjoin::detail
