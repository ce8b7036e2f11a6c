// Takes a SequenceFile apart into serialised keys and values. It trusts no length that it reads.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/files/byte_streams.hpp"
#include "mrjoin/io/sequence_file/header.hpp"

namespace mrjoin::detail {

class SequenceScanner {
 public:
  explicit SequenceScanner(const Environment& environment)
      : environment_(environment), limit_(environment.resources().record_limit) {}

  // Starts at the top of a file.
  void open(ByteStreamPtr stream, std::string file) {
    start(std::move(stream), std::move(file), 0, unknown_size);
    read_header();
  }

  // Starts on the groups of records that begin at offsets in [begin, end). `stream` must be at
  // `begin`. A group begins at a sync, or at the end of the header.
  void open_split(ByteStreamPtr stream, std::string file, const SequenceHeader& header,
                  std::uint64_t begin, std::uint64_t end) {
    start(std::move(stream), std::move(file), begin, end);
    header_ = header;
    if (begin == header.size) return;
    window_.fill(end - begin + sync_size - 1);
    at_ = window_.view().find(header.sync);
    if (at_ == std::string_view::npos) {
      window_.open(nullptr, begin);
      at_ = 0;
    }
  }

  const SequenceHeader& header() const { return header_; }
  const std::string& file() const { return file_; }
  std::uint64_t offset() const { return window_.offset() + at_; }

  // Gets the next key and value, which are valid until the next call. Returns false at the end.
  bool next(std::string_view& key, std::string_view& value) {
    if (!header_.blocks) return next_record(key, value);
    while (left_in_block_ == 0) {
      if (!next_block()) return false;
    }
    --left_in_block_;
    key = require(sections_[1].bytes(sections_[0].vint()));
    value = require(sections_[3].bytes(sections_[2].vint()));
    return true;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(file_, 0, message(cause, " (near byte ", offset(), ")"));
  }
  [[noreturn]] void damaged() const {
    fail("the SequenceFile is damaged: its lengths do not add up");
  }

 private:
  void start(ByteStreamPtr stream, std::string file, std::uint64_t begin, std::uint64_t end) {
    window_.open(std::move(stream), begin);
    file_ = std::move(file);
    end_ = end;
    at_ = 0;
    left_in_block_ = 0;
    sections_ = {};
  }

  template <class T>
  T require(const std::optional<T>& value) const {
    if (!value) damaged();
    return *value;
  }

  // Returns the next `count` bytes, or fewer at the end of the file, without consuming them.
  std::string_view peek(std::size_t count) {
    if (window_.size() - at_ < count) {
      environment_.check_stop();
      window_.drop(std::exchange(at_, 0));
      window_.fill(std::max(count, std::min(environment_.resources().chunk, 32 * kib)));
    }
    return window_.view().substr(at_, count);
  }

  std::string_view take(std::int64_t count) {
    if (count < 0) damaged();
    const auto size = static_cast<std::size_t>(count);
    check_size(size);
    const std::string_view bytes = peek(size);
    if (bytes.size() < size) fail("the SequenceFile is cut short");
    at_ += size;
    return bytes;
  }

  void check_size(std::size_t size) const {
    if (size <= limit_) return;
    fail(message("a record or block is larger than ", readable_size(limit_),
                 ", the limit with this ", Option::memory, "; the SequenceFile may be damaged"));
  }

  std::int64_t take_int32() { return require(WireReader(take(4)).integer<std::int32_t>()); }

  std::int64_t take_vint() {
    const std::string_view bytes = peek(longest_vint);
    WireReader in(bytes);
    const std::optional<std::int64_t> value = in.vint();
    if (!value) fail("the SequenceFile is cut short");
    at_ += bytes.size() - in.rest().size();
    return *value;
  }

  std::string_view take_sized() { return take(take_vint()); }

  [[gnu::cold]] void read_header() {
    if (peek(sequence_file_magic.size()) != sequence_file_magic) {
      throw InputError(file_, 0,
                       window_.size() == 0 ? "it is empty, where a SequenceFile was expected"
                                           : "it is not a SequenceFile of version 6");
    }
    at_ += sequence_file_magic.size();
    header_.key_class = take_sized();
    header_.value_class = take_sized();
    const bool compressed = take(1)[0] != 0;
    header_.blocks = take(1)[0] != 0;
    if (header_.blocks && !compressed) damaged();
    header_.compression = compressed ? compression_of_codec(take_sized()) : nullptr;
    const std::int64_t metadata = take_int32();
    if (metadata < 0) damaged();
    header_.key_signature.clear();
    header_.value_signature.clear();
    for (std::int64_t i = 0; i < metadata; ++i) {
      const std::string name(take_sized());
      const std::string_view text = take_sized();
      if (name == key_entry) header_.key_signature = text;
      if (name == value_entry) header_.value_signature = text;
      if (name == encoding_entry && text != encoding_version) {
        throw InputError(file_, 0,
                         message("a later mrjoin wrote it, in encoding ", in_quotes(text)));
      }
    }
    header_.sync = message(sync_escape, take(marker_size));
    header_.size = offset();
  }

  Compression compression_of_codec(std::string_view name) const {
    for (const auto& [codec, format] : codec_formats) {
      if (name == message(codec_package, codec)) {
        return find_compression(environment_.options(), format, file_);
      }
    }
    throw InputError(file_, 0, message("its codec ", in_quotes(name), " is not supported"));
  }

  // Consumes a sync. Returns false if the records after it belong to the next split.
  bool pass_sync() {
    const bool ours = offset() < end_;
    // It is checked either way, since the next split would not recognise a damaged sync.
    if (take(sync_size) != header_.sync) {
      fail("the SequenceFile is damaged: a sync marker is wrong");
    }
    return ours;
  }

  bool next_record(std::string_view& key, std::string_view& value) {
    while (peek(sync_escape.size()) == sync_escape) {
      if (!pass_sync()) return false;
    }
    if (peek(1).empty()) return false;
    const std::int64_t size = take_int32();
    const std::int64_t key_size = take_int32();
    WireReader record(take(size));
    key = require(record.bytes(key_size));
    value = header_.compression != nullptr ? unpack(record.rest(), unpacked_[0]) : record.rest();
    return true;
  }

  bool next_block() {
    for (const WireReader& section : sections_) {
      if (!section.rest().empty()) damaged();
    }
    if (peek(1).empty() || !pass_sync()) return false;
    left_in_block_ = take_vint();
    if (left_in_block_ < 0) damaged();
    for (std::size_t i = 0; i < sections_.size(); ++i) {
      sections_[i] = WireReader(unpack(take_sized(), unpacked_[i]));
    }
    return true;
  }

  std::string_view unpack(std::string_view packed, Window& to) const {
    to.open(header_.compression->decompress(unique_as<ByteStream, ViewStream>(packed), file_));
    for (std::size_t size = 4 * kib; to.fill(std::min(size, limit_ + 1)); size *= 2) {
      check_size(to.size());
    }
    return to.view();
  }

  const Environment& environment_;
  std::size_t limit_;
  std::string file_;
  SequenceHeader header_;
  Window window_;
  std::size_t at_ = 0;
  std::uint64_t end_ = 0;
  // A block's key lengths, keys, value lengths and values.
  std::array<Window, 4> unpacked_;
  std::array<WireReader, 4> sections_;
  std::int64_t left_in_block_ = 0;
};

}  // namespace mrjoin::detail
