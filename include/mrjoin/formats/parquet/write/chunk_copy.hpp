#pragma once

#include <cstddef>
#include <string_view>

#include "mrjoin/formats/parquet/read/chunk_pages.hpp"
#include "mrjoin/formats/parquet/write/piece.hpp"

namespace mrjoin::detail::parquet {

// Appends a chunk to a piece as it is, and verifies its checksums. Returns false, and appends
// nothing, if it has one of the faults of old writers that only decoding mends.
inline bool copy_chunk(FileBytes file, const Chunk& chunk, const Statistics& statistics,
                       ByteBuffer& piece) {
  require_readable(chunk, file);
  const std::size_t start = piece.size();
  ChunkSummary summary;
  summary.append_to(piece, statistics);
  char* const pages = piece.room(chunk.size);
  file.files->read(file.number, chunk.start, {pages, chunk.size});
  bool is_regular = true;
  try {
    for (std::string_view rest(pages, chunk.size); is_regular && !rest.empty();) {
      const std::size_t before = rest.size();
      const PageHeader header = PageHeader::read(ThriftValue(rest));
      const std::size_t header_size = before - rest.size();
      verify(header, take(rest, header.size));
      is_regular = header.has_data() ? header.is_compressed || header.size == header.plain_size
                                     : header.type == PageType::dictionary && summary.size == 0;
      summary.add_page(header, header_size);
    }
  } catch (const CutShort&) {
    is_regular = false;
  }
  if (!is_regular || summary.levels != chunk.levels) return piece.truncate(start), false;
  store(piece.data() + start, summary);
  piece.set_end(pages + chunk.size);
  return true;
}

}  // namespace mrjoin::detail::parquet
