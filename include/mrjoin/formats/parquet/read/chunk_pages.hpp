// The pages of one chunk, in turn.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "mrjoin/formats/parquet/read/file_window.hpp"
#include "mrjoin/formats/parquet/read/page_memory.hpp"
#include "mrjoin/formats/parquet/spec/checksum.hpp"
#include "mrjoin/formats/parquet/spec/codecs.hpp"
#include "mrjoin/formats/parquet/spec/column_tree.hpp"
#include "mrjoin/formats/parquet/spec/hybrid.hpp"

namespace mrjoin::detail::parquet {

inline void require_readable(const Chunk& chunk, FileBytes file) {
  if (chunk.is_encrypted) throw Malformed("a column is encrypted; decrypt it first");
  if (chunk.is_in_other_file) throw Malformed("its columns are in other files; name those");
  require(chunk.start <= file.size() && chunk.size <= file.size() - chunk.start,
          "a column lies outside the file");
}

inline void verify(const PageHeader& header, std::string_view stored) {
  require(!header.checksum || checksum_of(stored) == *header.checksum,
          "a page does not match its checksum");
}

class ChunkPages {
 public:
  // The last page may reach beyond the chunk, since old writers left a header out of its size.
  ChunkPages(FileBytes file, const Chunk& chunk)
      : window_(file, chunk.start, file.size(), read_ahead), end_(chunk.start + chunk.size) {
    require_readable(chunk, file);
    codec_ = codec_of<Malformed>(chunk.codec);
  }

  // Returns the next header, or nothing at the end. A page that was not loaded is skipped.
  std::optional<PageHeader> next() {
    window_.skip(std::exchange(unread_, 0));
    if (window_.offset() >= end_) return std::nullopt;
    const PageHeader header =
        window_.parse([](std::string_view& rest) { return PageHeader::read(ThriftValue(rest)); });
    require(header.size <= window_.remaining(), "a page lies outside the file");
    unread_ = header.size;
    return header;
  }

  // Returns the page whose header was read last, uncompressed and followed by `page_padding`.
  std::string_view load(const PageHeader& header, Buffer& buffer, PageMemory& memory) {
    // Arrow before 3.0 marked compressed pages as plain.
    const bool is_plain =
        codec_.id == CodecId::none || (!header.is_compressed && header.size == header.plain_size);
    char* const stored = is_plain ? memory.at_least(buffer, header.size + read_ahead)
                                  : memory.scratch(header.size + read_ahead);
    window_.read(stored, std::exchange(unread_, 0));
    std::string_view rest(stored, header.size);
    verify(header, rest);
    if (is_plain) return rest;
    const std::string_view levels = take(rest, header.repetition_size + header.definition_size);
    require(levels.size() <= header.plain_size, "a page is smaller than its levels");
    char* const page = memory.at_least(buffer, header.plain_size + page_padding);
    const std::span values(copy_bytes(page, levels), header.plain_size - levels.size());
    require(values.empty() || codec_.decompress(rest, values) == values.size(),
            "a page does not decompress");
    return {page, header.plain_size};
  }

  // Reads all headers, and adds the memory that loading the pages would take to `own`.
  void measure(std::size_t& own, std::size_t& scratch) {
    std::size_t largest = 0;
    while (const std::optional<PageHeader> header = next()) {
      const std::size_t size = PageMemory::padded(header->plain_size + read_ahead);
      if (header->type == PageType::dictionary) {
        own += size + PageMemory::padded(header->levels * sizeof(ByteRange));
      } else {
        largest = std::max(largest, size);
      }
      scratch = std::max(scratch, PageMemory::padded(header->size + read_ahead));
    }
    own += largest;
  }

 private:
  static constexpr std::size_t read_ahead = 512;
  static_assert(read_ahead >= page_padding);

  FileWindow window_;
  std::uint64_t end_;
  PageCodec codec_{};
  std::size_t unread_ = 0;
};

}  // namespace mrjoin::detail::parquet
