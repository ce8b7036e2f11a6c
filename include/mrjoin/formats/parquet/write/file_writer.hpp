// Lays the pieces of all workers end to end as one file, and writes its footer.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/engine/record_log.hpp"
#include "mrjoin/formats/parquet/read/footer.hpp"
#include "mrjoin/formats/parquet/write/group_encoder.hpp"
#include "mrjoin/io/output/output_format.hpp"

namespace mrjoin::detail::parquet {

class FileWriter {
 public:
  FileWriter(ColumnSchema schema, const std::string& compression, const OutputContext& context,
             formats::FileSink& sink)
      : schema_(std::move(schema)),
        sink_(sink),
        limit_(group_limit(context.memory(), schema_)),
        encoder_(schema_, codec_named(compression), limit_),
        metadata_(*state_of(context).environment, 256 * kib) {
    require_utf8_names(schema_);
    Counts seen;
    for (const std::string& name : schema_.names) {
      if (++counter(seen, name) == 1) continue;
      throw Error(message("more than one column is named ", in_quotes(name),
                          ", which other readers of Parquet refuse"));
    }
    write(magic);
  }
  FileWriter(const FileWriter&) = delete;
  FileWriter& operator=(const FileWriter&) = delete;

  void add(std::string_view piece) {
    while (!piece.empty()) {
      if (PiecePart{take_byte(piece)} == PiecePart::few_rows) {
        encode_rows(piece);
      } else {
        end_own_group();
        write_group(piece);
      }
    }
  }

  void finish() {
    end_own_group();
    const std::uint64_t start = size_;
    std::string bytes;
    ThriftWriter footer(bytes);
    footer.i32(1, 2);
    append_schema(footer);
    footer.i64(3, rows_);
    footer.list(4, Wire::structure, groups_);
    write(std::exchange(bytes, {}));
    metadata_.seal();
    RecordLog::Window window;
    for (std::uint64_t at = 0; at < metadata_.size();) write(metadata_.read_entry(at, window));
    append_ending(footer);
    const std::uint64_t size = size_ + bytes.size() - start;
    if (size > largest_footer) {
      throw BudgetError(message("the footer of a Parquet output would exceed ",
                                readable_size(largest_footer), ": raise ", Option::memory,
                                ", which makes its row groups larger"));
    }
    write(bytes.append(reinterpret_cast<const char*>(&size), 4).append(magic));
  }

 private:
  static constexpr std::string_view magic = "PAR1";

  template <class T>
  static T take_raw(std::string_view& piece) {
    return load<T>(take(piece, sizeof(T)).data());
  }

  void write(std::string_view bytes) {
    sink_.write(bytes);
    size_ += bytes.size();
  }

  void encode_rows(std::string_view& piece) {
    const auto rows = take_raw<std::size_t>(piece);
    for (std::size_t column = 0; column < schema_.names.size(); ++column) {
      encoder_.add(column, ColumnParts::take(piece), rows);
    }
    own_rows_ += rows;
    if (own_rows_ >= most_group_rows || encoder_.memory() >= limit_) end_own_group();
  }

  void end_own_group() {
    if (own_rows_ == 0) return;
    own_piece_.clear();
    encoder_.finish(std::exchange(own_rows_, 0), own_piece_,
                    [](std::size_t /*column*/) { return false; });
    std::string_view group = own_piece_.view().substr(sizeof(PiecePart));
    write_group(group);
  }

  std::size_t leaves() const {
    std::size_t count = 0;
    for (const ColumnTree& tree : encoder_.trees()) count += tree.leaves().size();
    return count;
  }

  void write_group(std::string_view& piece) {
    const auto rows = take_raw<std::uint64_t>(piece);
    const std::uint64_t start = size_;
    std::uint64_t plain_size = 0;
    std::string bytes;
    ThriftWriter::write(bytes, [&](ThriftWriter& group) {
      group.list(1, Wire::structure, leaves());
      for (const ColumnTree& tree : encoder_.trees()) {
        for (const Node* const leaf : tree.leaves()) {
          plain_size += write_chunk(piece, tree, *leaf, bytes);
        }
      }
      group.i64(2, plain_size);
      group.i64(3, rows);
      group.i64(5, start);
      group.i64(6, size_ - start);
    });
    metadata_.append_entry(bytes);
    rows_ += rows;
    ++groups_;
  }

  // Writes the pages, appends the chunk's metadata, and returns its size before compression.
  std::uint64_t write_chunk(std::string_view& piece, const ColumnTree& tree, const Node& leaf,
                            std::string& metadata) {
    const auto summary = take_raw<ChunkSummary>(piece);
    const std::string_view statistics = take(piece, summary.statistics_size);
    const auto describe = [&](ThriftWriter& out) {
      out.i32(1, leaf.element.type);
      out.list(2, Wire::i32, static_cast<std::size_t>(std::popcount(summary.encodings)));
      for (std::uint64_t bits = summary.encodings; bits != 0; bits &= bits - 1) {
        append_zigzag(metadata, std::countr_zero(bits));
      }
      const std::vector<std::string_view> path = tree.path_of(leaf);
      out.list(3, Wire::binary, path.size());
      for (const std::string_view name : path) append_binary(metadata, name);
      out.i32(4, encoder_.codec());
      out.i64(5, summary.levels);
      out.i64(6, summary.plain_size);
      out.i64(7, summary.size);
      out.i64(9, size_ + summary.dictionary_size);
      if (summary.dictionary_size > 0) out.i64(11, size_);
      out.raw(12, Wire::structure) += statistics;
    };
    ThriftWriter::write(metadata, [&](ThriftWriter& chunk) {
      chunk.i64(2, 0);
      chunk.structure(3, describe);
    });
    write(take(piece, summary.size));
    return summary.plain_size;
  }

  void append_schema(ThriftWriter& footer) const {
    std::string elements;
    std::size_t count = 1;
    SchemaElement{
        .repetition = Repetition::required, .name = "schema", .children = schema_.names.size()}
        .write(elements);
    for (const ColumnTree& tree : encoder_.trees()) {
      ColumnTree::for_each_node(tree.root(), [&](const Node& node) {
        node.element.write(elements);
        ++count;
      });
    }
    footer.list(2, Wire::structure, count) += elements;
  }

  void append_ending(ThriftWriter& footer) const {
    std::vector<const Node*> roots;
    for (const ColumnTree& tree : encoder_.trees()) roots.push_back(&tree.root());
    if (const std::string entry = ArrowSchemaWriter::entry_for(roots); !entry.empty()) {
      ThriftWriter::write(footer.list(5, Wire::structure, 1), [&](ThriftWriter& pair) {
        pair.binary(1, arrow_schema_key);
        pair.binary(2, entry);
      });
    }
    footer.binary(
        6, message("mrjoin version ", std::size_t{MRJOIN_VERSION_MAJOR}, ".",
                   std::size_t{MRJOIN_VERSION_MINOR}, ".", std::size_t{MRJOIN_VERSION_PATCH}));
    std::string& orders = footer.list(7, Wire::structure, leaves());
    for (std::size_t left = leaves(); left > 0; --left) orders += usual_order;
    footer.end();
  }

  ColumnSchema schema_;
  formats::FileSink& sink_;
  std::size_t limit_;
  GroupEncoder encoder_;  // for the rows that came a few at a time
  std::uint64_t own_rows_ = 0;
  ByteBuffer own_piece_;
  RecordLog metadata_;  // of each row group, since all of it need not fit the budget
  std::uint64_t size_ = 0;
  std::uint64_t rows_ = 0;
  std::size_t groups_ = 0;
};

}  // namespace mrjoin::detail::parquet
