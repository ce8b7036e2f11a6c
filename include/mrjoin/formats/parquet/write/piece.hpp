// What a worker sends to the writer of a file. A piece is any number of these two:
//
//   a few rows     | 0 | as formats/columns/column_builder.hpp draws them |
//   a row group    | 1 | rows | for each leaf: ChunkSummary | statistics | pages |
//
// Pieces are private to one run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "mrjoin/core/memory/buffer.hpp"
#include "mrjoin/formats/parquet/spec/metadata.hpp"

namespace mrjoin::detail::parquet {

enum class PiecePart : std::uint8_t { few_rows, row_group };

struct ChunkSummary {
  void add_page(const PageHeader& header, std::size_t header_size) {
    size += header_size + header.size;
    plain_size += header_size + header.plain_size;
    encodings |= bit_of(header.encoding) | bit_of(header.definition_encoding);
    header.has_data() ? levels += header.levels : dictionary_size = size;
  }

  // Appends this and the statistics, which the pages must follow.
  void append_to(ByteBuffer& piece, const Statistics& statistics) {
    std::string bytes;
    statistics.write(bytes);
    statistics_size = bytes.size();
    piece.append_raw(*this);
    piece.append_long(bytes);
  }

  std::uint64_t levels = 0;
  std::uint64_t size = 0;
  std::uint64_t plain_size = 0;
  std::uint64_t dictionary_size = 0;  // of the first page, if that is a dictionary
  std::uint64_t encodings = 0;        // a bit for each
  std::uint64_t statistics_size = 0;
};

}  // namespace mrjoin::detail::parquet
