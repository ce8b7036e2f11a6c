// The bytes of one column of a row group, as libparquet takes them: a page at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <parquet/metadata.h>

#include "mrjoin/formats/parquet/library.hpp"

namespace mrjoin::detail {

// NOLINTBEGIN(readability-identifier-naming): the library's names

// This replaces the library's own buffered stream, which does not drop what has been read while any
// is left. That one thus grows with each page, up to the whole column, and copies itself each time.
class PageStream final : public arrow::io::InputStream {
 public:
  // The file and the pool must outlive this object.
  PageStream(ListedFile& file, const parquet::ColumnChunkMetaData& column,
             const parquet::ApplicationVersion& writer, arrow::MemoryPool& pool)
      : file_(file), pool_(pool), next_(column.data_page_offset()) {
    if (const std::int64_t dictionary = column.dictionary_page_offset(); dictionary > 0) {
      next_ = std::min(next_, dictionary);
    }
    const std::int64_t file_size = *file.GetSize();
    const std::int64_t size = column.total_compressed_size();
    if (next_ < 0 || size < 0 || size > file_size - next_) {
      throw parquet::ParquetException("a column lies outside the file");
    }
    // Up to 1.2.8, parquet-mr left the dictionary's header out of the size.
    const bool is_short =
        writer.VersionLt(parquet::ApplicationVersion::PARQUET_816_FIXED_VERSION());
    end_ = std::min(next_ + size + (is_short ? 100 : 0), file_size);
  }

  arrow::Result<std::string_view> Peek(std::int64_t size) override {
    ARROW_RETURN_NOT_OK(fill(size, read_ahead));
    return std::string_view(*ahead_).substr(0, static_cast<std::size_t>(size));
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t size) override {
    ARROW_RETURN_NOT_OK(fill(size, 0));
    size = std::min(size, ahead_->size());
    auto page = arrow::SliceBuffer(ahead_, 0, size);
    // An empty slice would keep the page alive.
    ahead_ = size < ahead_->size() ? arrow::SliceBuffer(ahead_, size) : nothing();
    return page;
  }

  arrow::Result<std::int64_t> Read(std::int64_t size, void* to) override {
    ARROW_ASSIGN_OR_RAISE(const auto bytes, Read(size));
    std::copy_n(bytes->data(), bytes->size(), static_cast<std::uint8_t*>(to));
    return bytes->size();
  }

  arrow::Result<std::int64_t> Tell() const override { return next_ - ahead_->size(); }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  // The bytes that are read beyond a page header, so that one read serves several small pages.
  static constexpr std::int64_t read_ahead = 16 * kib;

  static std::shared_ptr<arrow::Buffer> nothing() { return std::make_shared<arrow::Buffer>(""); }

  // If fewer than `size` bytes are left, moves them to a new buffer and reads on to `size + more`.
  arrow::Status fill(std::int64_t size, std::int64_t more) {
    if (size <= ahead_->size() || next_ == end_) return arrow::Status::OK();
    const std::int64_t count = std::min(size + more - ahead_->size(), end_ - next_);
    ARROW_ASSIGN_OR_RAISE(auto bytes, arrow::AllocateBuffer(ahead_->size() + count, &pool_));
    std::uint8_t* const rest = std::copy_n(ahead_->data(), ahead_->size(), bytes->mutable_data());
    ARROW_RETURN_NOT_OK(file_.ReadAt(next_, count, rest));
    next_ += count;
    ahead_ = std::move(bytes);
    return arrow::Status::OK();
  }

  ListedFile& file_;
  arrow::MemoryPool& pool_;
  std::int64_t next_;  // the file offset after `ahead_`
  std::int64_t end_;
  std::shared_ptr<arrow::Buffer> ahead_ = nothing();
};

// NOLINTEND(readability-identifier-naming)

}  // namespace mrjoin::detail
