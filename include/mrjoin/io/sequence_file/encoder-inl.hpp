#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/io/sequence_file/encoder.hpp"

namespace mrjoin::detail {

MRJOIN_INLINE SequenceEncoder::SequenceEncoder(const StoredType& key, const StoredType& value,
                                               Compression compression, bool blocks,
                                               std::uint64_t nonce)
    : key_type_(key.writable),
      value_type_(value.writable),
      header_{.key_class = class_of(key.writable),
              .value_class = class_of(value.writable),
              .key_signature = key.signature,
              .value_signature = value.signature,
              .compression = compression,
              .blocks = blocks && compression != nullptr,
              .sync = std::string(sync_escape).append(marker_size, '\0')} {
  if (compression != nullptr && compression->compress == nullptr) {
    throw UsageError(message("a SequenceFile cannot be compressed with ", compression->name));
  }
  store(&header_.sync[sync_escape.size()], std::array{nonce, rehash(nonce, 1)});
}

MRJOIN_INLINE ByteBuffer& SequenceEncoder::seal() {
  if (in_block_ == 0) return piece_;
  piece_.append(header_.sync);
  put_vint(piece_, std::exchange(in_block_, 0));
  for (ByteBuffer* section : {&key_sizes_, &keys_, &value_sizes_, &values_}) {
    put_text(piece_, pack(*section));
    section->clear();
  }
  return piece_;
}

MRJOIN_INLINE std::string_view SequenceEncoder::pack(const ByteBuffer& bytes) {
  if (header_.compression == nullptr) return bytes.view();
  packed_.clear();
  header_.compression->compress(bytes.view(), packed_);
  return packed_.view();
}

MRJOIN_INLINE void SequenceEncoder::write_record() {
  const std::string_view value = pack(values_);
  if (piece_.empty()) piece_.append(header_.sync);
  put_int32(piece_, keys_.size() + value.size());
  put_int32(piece_, keys_.size());
  piece_.append(keys_.view());
  piece_.append(value);
  keys_.clear();
  values_.clear();
}

}  // namespace mrjoin::detail
