// One worker's writer. It encodes whole row groups. Where its turn ends after only a few rows, it
// passes those on as they are, and the writer of the file gathers them into a row group.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "mrjoin/formats/parquet/write/group_encoder.hpp"
#include "mrjoin/io/output/output_format.hpp"

namespace mrjoin::detail::parquet {

// `Rows` is a `ColumnPieces`, which is made of the schema and the further arguments. A subclass may
// defer some columns: it leaves them out of the rows, and supplies them when a row group ends.
template <class Rows>
class PieceWriter : public Interface {
 public:
  PieceWriter(std::shared_ptr<const ColumnSchema> schema, const std::string& compression,
              const OutputContext& context, const auto&... more)
      : rows_(*schema, more...),
        schema_(std::move(schema)),
        codec_(codec_named(compression)),
        limit_(group_limit(context.memory() / context.threads(), *schema_)) {}

  template <class Item>
  [[gnu::always_inline]] void append(const Item& item) {
    rows_.append(item);
    end_row(0);
  }

  std::size_t size() const { return held_ + rows_.size() + deferred_bytes_; }
  std::size_t piece_size() const { return piece_size_; }

  ByteBuffer& seal() {
    end_group();
    held_ = 0;
    piece_size_ = limit_ + allowance_;
    return piece_;
  }

 protected:
  std::size_t limit() const { return limit_; }

  [[gnu::always_inline]] void end_row(std::size_t deferred_bytes) {
    deferred_bytes_ += deferred_bytes;
    if (rows_.size() >= encode_at_) [[unlikely]] {
      encode_rows();
    }
  }

  // Ends the row group. The next ones may be larger by `allowance` bytes, and have any number of
  // rows unless that is 0.
  void start_group(std::size_t allowance) {
    end_group();
    allowance_ = allowance;
    piece_size_ = limit_ + allowance;
  }

  Rows rows_;

 private:
  virtual bool is_deferred(std::size_t /*column*/) const { return false; }
  // Puts the deferred columns into the rows. Returns false if they deserve a row group.
  virtual bool add_deferred_to_rows(std::size_t /*most_bytes*/) { return true; }
  // This is the `has_written` of `GroupEncoder::finish`, for a deferred column.
  virtual bool write_deferred(std::size_t /*column*/, GroupEncoder& /*encoder*/,
                              ByteBuffer& /*piece*/) {
    return false;
  }
  virtual void clear_deferred() {}

  std::size_t few_bytes() const { return std::min(limit_ / 2, mib); }

  [[gnu::noinline]] void encode_rows() {
    if (!encoder_) encoder_ = std::make_unique<GroupEncoder>(*schema_, codec_, limit_);
    const std::span<ColumnBuilder> columns = rows_.columns();
    for (std::size_t column = 0; column < columns.size(); ++column) {
      if (!is_deferred(column)) encoder_->add(column, columns[column].parts(), rows_.rows());
    }
    encoded_rows_ += rows_.rows();
    rows_.clear();
    encode_at_ = std::min(few_bytes(), 256 * kib);  // so that the rows are still in the cache
    held_ = piece_.size() + encoder_->memory();
    if (encoded_rows_ >= most_group_rows && allowance_ == 0) piece_size_ = 0;
  }

  void end_group() {
    if (encoded_rows_ + rows_.rows() == 0) return;
    if (encoded_rows_ == 0 && rows_.size() + deferred_bytes_ < few_bytes() &&
        add_deferred_to_rows(4 * few_bytes())) {
      piece_.append_raw(PiecePart::few_rows);
      rows_.move_to(piece_);
    } else {
      encode_rows();
      piece_.room(held_ - piece_.size() + deferred_bytes_);
      encoder_->finish(std::exchange(encoded_rows_, 0), piece_, [&](std::size_t column) {
        return is_deferred(column) && write_deferred(column, *encoder_, piece_);
      });
    }
    clear_deferred();
    deferred_bytes_ = 0;
    held_ = piece_.size();
    encode_at_ = few_bytes();
  }

  std::shared_ptr<const ColumnSchema> schema_;
  PageCodec codec_;
  std::size_t limit_;
  std::size_t allowance_ = 0;
  std::size_t piece_size_ = limit_;
  std::size_t encode_at_ = few_bytes();
  std::unique_ptr<GroupEncoder> encoder_;  // null until it is needed
  std::uint64_t encoded_rows_ = 0;
  std::size_t deferred_bytes_ = 0;
  ByteBuffer piece_;
  std::size_t held_ = 0;  // by the piece and the encoder
};

}  // namespace mrjoin::detail::parquet
