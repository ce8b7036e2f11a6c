// An open Parquet file. Each worker has its own.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <arrow/c/bridge.h>
#include <arrow/type.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/parquet_version.h>

#include "mrjoin/formats/parquet/column_decoder.hpp"
#include "mrjoin/formats/parquet/library.hpp"
#include "mrjoin/formats/parquet/page_stream.hpp"
#include "mrjoin/io/text/columns.hpp"

namespace mrjoin::detail {

// Some rows of a row group.
struct RowSpan {
  int row_group;
  std::size_t begin;
  std::size_t end;
};

class ParquetFile {
  template <class Call>
  auto call(Call into_library) {
    return callbacks_.call(into_library, [&](const std::string& cause) {
      return InputError(name_, 0, "it cannot be read as Parquet: " + cause);
    });
  }

 public:
  // Reads the footer, unless `footer` is given.
  ParquetFile(const formats::FileList& files, std::size_t number, std::size_t memory,
              MemoryReservation more, std::shared_ptr<parquet::FileMetaData> footer = nullptr)
      : name_(files.name(number)),
        pool_(memory, std::move(more), callbacks_),
        bytes_(std::make_shared<ListedFile>(files, number, pool_, callbacks_)),
        properties_(&pool_) {
    pool_.file = name_;
    properties_.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties arrays(false);
    arrays.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    arrays.set_arrow_extensions_enabled(true);
    parquet::arrow::FileReaderBuilder builder;
    call([&] { return builder.Open(bytes_, properties_, std::move(footer)); });
    reader_ = call([&] { return builder.memory_pool(&pool_)->properties(arrays)->Build(); });
    std::shared_ptr<arrow::Schema> schema;
    call([&] { return reader_->GetSchema(&schema); });
    call([&] { return arrow::ExportSchema(*schema, &schema_); });
    names_ = Columns(schema->field_names());
  }

  const std::string& name() const { return name_; }
  const Columns& names() const { return names_; }
  // Returns a field's Arrow format string, with two exceptions: INTERVAL would come as plain bytes,
  // and is unreadable instead; and INT96, which Spark writes, is an instant.
  std::string_view format(std::size_t field) const {
    const int leaf = leaf_of(field);
    const parquet::ColumnDescriptor* const column =
        leaf >= 0 ? metadata().schema()->Column(leaf) : nullptr;
    if (column != nullptr && column->logical_type()->is_interval()) return "interval";
    if (column != nullptr && column->physical_type() == parquet::Type::INT96) return "tsu:UTC";
    return format_of(*schema_.children[field]);
  }
  std::shared_ptr<parquet::FileMetaData> footer() const {
    return reader_->parquet_reader()->metadata();
  }
  bool has_truncated_times() const { return has_truncated_times_; }
  const parquet::FileMetaData& metadata() const { return *footer(); }

  // Calls `visit(columns, rows)` for each batch of those flat fields.
  template <class Visit>
  void read(RowSpan span, const std::vector<std::size_t>& fields, Visit visit) {
    const std::size_t window = std::clamp<std::size_t>(
        256 * kib / ColumnDecoder::row_bytes / (fields.size() + 1), 16, ColumnDecoder::most_rows);
    const auto group = call([&] { return metadata().RowGroup(span.row_group); });
    std::vector<ColumnDecoder> decoders;
    decoders.reserve(fields.size());
    for (const std::size_t index : fields) {
      decoders.emplace_back(call([&] { return open_column(*group, leaf_of(index)); }),
                            column_type(format(index)), window);
      call([&] { return decoders.back().skip(span.begin); });
    }
    std::vector<ColumnData> columns(fields.size());
    const auto all_rows = static_cast<std::size_t>(group->num_rows());
    for (std::size_t at = span.begin;;) {
      std::size_t rows = std::min(span.end - at, window);
      for (ColumnDecoder& decoder : decoders) {
        const std::size_t available = call([&] { return decoder.available(); });
        if ((available == 0) != (at == all_rows)) {
          throw InputError(name_, 0,
                           "it is damaged: a row group has other rows than its footer says");
        }
        rows = std::min(rows, available);
        has_truncated_times_ |= decoder.has_truncated_times();
      }
      if (rows == 0) return;
      for (std::size_t i = 0; i < columns.size(); ++i) columns[i] = decoders[i].take(rows);
      visit(columns, rows);
      at += rows;
    }
  }

 private:
  // Returns the index of a field's leaf column, which is negative for a nested field.
  int leaf_of(std::size_t field) const {
    return reader_->manifest().schema_fields[field].column_index;
  }

  std::shared_ptr<parquet::ColumnReader> open_column(const parquet::RowGroupMetaData& group,
                                                     int leaf) {
    const auto chunk = group.ColumnChunk(leaf);
    if (chunk->crypto_metadata()) throw parquet::ParquetException("a column is encrypted");
    const parquet::ColumnDescriptor* const column = group.schema()->Column(leaf);
    const parquet::ApplicationVersion& writer = metadata().writer_version();
    // Arrow before 3.0 marked compressed pages as plain.
    const bool always_compressed =
        writer.VersionLt(parquet::ApplicationVersion::PARQUET_CPP_10353_FIXED_VERSION());
    auto pages =
        parquet::PageReader::Open(std::make_shared<PageStream>(*bytes_, *chunk, writer, pool_),
                                  chunk->num_values(), chunk->compression(), properties_,
#if PARQUET_VERSION_MAJOR >= 25
                                  *column,
#endif
                                  always_compressed);
    return parquet::ColumnReader::Make(column, std::move(pages), &pool_);
  }

  std::string name_;
  Callbacks callbacks_;
  BudgetedPool pool_;
  std::shared_ptr<ListedFile> bytes_;
  parquet::ReaderProperties properties_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  Released<ArrowSchema> schema_;
  Columns names_;
  bool has_truncated_times_ = false;
};

}  // namespace mrjoin::detail
