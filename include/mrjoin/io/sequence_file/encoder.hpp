// Encodes keys and values as pieces of a SequenceFile. Each piece starts with a sync.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "mrjoin/core/codec/by_address.hpp"
#include "mrjoin/core/hash.hpp"
#include "mrjoin/io/sequence_file/header.hpp"

namespace mrjoin::detail {

class SequenceEncoder {
 public:
  SequenceEncoder(const StoredType& key, const StoredType& value, Compression compression,
                  bool blocks, std::uint64_t nonce);

  std::string header() const { return encode_header(header_); }

  // Appends a job's pair or a join's row. The value of a join's row is both its sides.
  template <class Item>
  void append(const Item& item) {
    const auto parts = parts_of(item);
    const std::size_t keys_before = keys_.size();
    const std::size_t values_before = values_.size();
    write_writable(keys_, key_type_, std::get<0>(parts));
    if constexpr (is_instance<Item, std::pair>) {
      write_writable(values_, value_type_, item.second);
    } else {
      write_writable(values_, value_type_, std::tie(item.left, item.right));
    }
    if (keys_.size() + values_.size() > INT32_MAX) {
      throw Error("a record is larger than 2 GiB, which a SequenceFile cannot hold");
    }
    if (header_.blocks) {
      put_vint(key_sizes_, keys_.size() - keys_before);
      put_vint(value_sizes_, values_.size() - values_before);
      ++in_block_;
    } else {
      write_record();
    }
  }

  std::size_t size() const {
    return piece_.size() + key_sizes_.size() + keys_.size() + value_sizes_.size() + values_.size();
  }

  ByteBuffer& seal();

 private:
  std::string_view pack(const ByteBuffer& bytes);

  void write_record();

  Writable key_type_;
  Writable value_type_;
  SequenceHeader header_;
  ByteBuffer key_sizes_;
  ByteBuffer keys_;
  ByteBuffer value_sizes_;
  ByteBuffer values_;
  ByteBuffer packed_;
  ByteBuffer piece_;
  std::size_t in_block_ = 0;
};

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/io/sequence_file/encoder-inl.hpp"
#endif
