// Writes pieces of columns as one Parquet file.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <arrow/array.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <arrow/util/compression.h>
#include <arrow/util/thread_pool.h>
#include <parquet/arrow/writer.h>

#include "mrjoin/formats/columns/column_builder.hpp"
#include "mrjoin/formats/parquet/library.hpp"
#include "mrjoin/report/report.hpp"

namespace mrjoin::detail {

class ParquetFileWriter {
  template <class Call>
  auto call(Call into_library) {
    return callbacks_.call(into_library, [](const std::string& cause) {
      return Error("Parquet cannot be written: " + cause);
    });
  }

 public:
  ParquetFileWriter(ColumnSchema schema, const std::string& compression,
                    const OutputContext& context, formats::FileSink& sink)
      : schema_(std::move(schema)),
        group_limit_(std::min(context.memory() / 2, 32 * mib)),
        pool_(std::min(context.memory() / 8, 64 * mib)),
        stream_(std::make_shared<SinkStream>(sink, callbacks_)) {
    require_unique_names();
    Released<ArrowSchema> exported;
    export_schema(schema_, exported);
    arrow_schema_ = call([&] { return arrow::ImportSchema(&exported); });
    // Each column has a page and a dictionary in the making.
    const auto page = static_cast<std::int64_t>(
        std::clamp(group_limit_ / 4 / (schema_.names.size() + 1), 4 * kib, 256 * kib));
    parquet::WriterProperties::Builder pages;
    pages.memory_pool(&pool_)
        ->data_pagesize(page)
        ->dictionary_pagesize_limit(page)
        ->disable_dictionary();
    pages.compression(call([&] { return arrow::util::Codec::GetCompressionType(compression); }));
    for (std::size_t i = 0; i < schema_.names.size(); ++i) {
      // For numbers, a dictionary doubles the time and seldom saves much.
      if (schema_.formats[i] == "u") pages.enable_dictionary(schema_.names[i]);
    }
    parquet::ArrowWriterProperties::Builder arrays;
    arrays.store_schema();
    if (context.threads() > 1) {
      threads_ = call(
          [&] { return arrow::internal::ThreadPool::Make(static_cast<int>(context.threads())); });
      arrays.set_use_threads(true)->set_executor(threads_.get());
    }
    writer_ = call([&] {
      return parquet::arrow::FileWriter::Open(*arrow_schema_, &pool_, stream_, pages.build(),
                                              arrays.build());
    });
  }
  // The stream is cut off first, or the library would give a failed run's file a footer, with which
  // it looks whole.
  ~ParquetFileWriter() { stream_->abandon(); }

  void add(std::string_view piece) {
    waiting_bytes_ += piece.size();
    waiting_->add_from(piece);
    if (waiting_bytes_ >= group_limit_ / 4) write_waiting();
  }

  void finish() {
    if (waiting_->rows() > 0) write_waiting();
    call([&] { return writer_->Close(); });
  }

 private:
  // Writes the pieces that have gathered. Threads take a column each, and a single piece has too
  // little work to wake them for.
  void write_waiting() {
    if (group_bytes_ >= group_limit_) {
      call([&] { return writer_->NewBufferedRowGroup(); });
      group_bytes_ = 0;
    }
    group_bytes_ += std::exchange(waiting_bytes_, 0);
    waiting_->require_utf8(schema_);
    Released<ArrowArray> array;
    JoinedPieces::export_to(waiting_, array);
    const auto batch = call([&] { return arrow::ImportRecordBatch(&array, arrow_schema_); });

    call([&] { return writer_->WriteRecordBatch(*batch); });
    waiting_->clear();
  }

  void require_unique_names() const {
    Counts seen;
    for (const std::string& name : schema_.names) {
      if (++counter(seen, name) == 1) continue;
      throw Error(message("more than one column is named ", in_quotes(name),
                          ", which other readers of Parquet refuse"));
    }
  }

  ColumnSchema schema_;
  std::size_t group_limit_;
  std::size_t group_bytes_ = 0;
  Callbacks callbacks_;
  RecyclingPool pool_;
  std::shared_ptr<JoinedPieces> waiting_ = std::make_shared<JoinedPieces>(schema_);
  std::size_t waiting_bytes_ = 0;
  std::shared_ptr<SinkStream> stream_;
  std::shared_ptr<arrow::Schema> arrow_schema_;
  std::shared_ptr<arrow::internal::ThreadPool> threads_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
};

}  // namespace mrjoin::detail
