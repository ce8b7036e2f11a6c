// A decoder for each encoding of values, except for dictionary indices.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/formats/parquet/read/delta_reader.hpp"
#include "mrjoin/formats/parquet/read/page_memory.hpp"
#include "mrjoin/formats/parquet/spec/column_tree.hpp"
#include "mrjoin/formats/parquet/spec/hybrid.hpp"

namespace mrjoin::detail::parquet {

// Where a decoder puts values that it cannot leave in their page. All of it outlives the decoder.
struct DecodingRoom {
  template <class T>
  std::span<T> values(std::size_t count) const {
    return {reinterpret_cast<T*>(memory.at_least(own_values, count * sizeof(T))), count};
  }

  const Node& leaf;
  PageMemory& memory;
  Buffer& own_values;
  Buffer& own_bytes;
};

// It decodes one page.
class ValueDecoder : public Interface {
 public:
  ValueDecoder(std::string_view bytes, const DecodingRoom& room) : rest_(bytes), room_(room) {}

  // Returns the next values, which are valid until the next call.
  virtual const char* read(std::size_t count) = 0;

 protected:
  std::string_view rest_;
  DecodingRoom room_;
};

class PlainDecoder final : public ValueDecoder {
 public:
  using ValueDecoder::ValueDecoder;

  const char* read(std::size_t count) override {
    if (room_.leaf.element.type == Physical::boolean) return read_bits(count);
    if (!room_.leaf.has_bytes()) return take(rest_, count * room_.leaf.width).data();
    if (count > rest_.size() / 4) cut_short();
    std::string_view rest = rest_;
    for (ByteRange& range : room_.values<ByteRange>(count)) {
      const std::string_view value = take_sized(rest);
      room_.memory.check_value(value.size());
      range.size = static_cast<std::uint32_t>(value.size());
      range.data = value.data();
    }
    rest_ = rest;
    return room_.own_values.data();
  }

 private:
  const char* read_bits(std::size_t count) {
    if (bit_ + count > 8 * rest_.size()) cut_short();
    for (std::uint8_t& flag : room_.values<std::uint8_t>(count)) {
      flag = load<std::uint8_t>(&rest_[bit_ / 8]) >> bit_ % 8 & 1U;
      ++bit_;
    }
    return room_.own_values.data();
  }

  std::size_t bit_ = 0;
};

class BooleanRunDecoder final : public ValueDecoder {
 public:
  using ValueDecoder::ValueDecoder;

  const char* read(std::size_t count) override {
    const std::span<std::uint8_t> flags = room_.values<std::uint8_t>(count);
    runs_.read(flags.data(), count);
    for (std::uint8_t& flag : flags) flag &= 1U;
    return room_.own_values.data();
  }

 private:
  HybridDecoder runs_{take_sized(rest_), 1};
};

class DeltaIntegerDecoder final : public ValueDecoder {
 public:
  using ValueDecoder::ValueDecoder;

  const char* read(std::size_t count) override {
    room_.leaf.width == 4 ? fill<std::uint32_t>(count) : fill<std::uint64_t>(count);
    return room_.own_values.data();
  }

 private:
  template <class Number>
  void fill(std::size_t count) {
    DeltaReader numbers = numbers_;  // a copy can stay in registers
    for (Number& number : room_.values<Number>(count)) number = static_cast<Number>(numbers.next());
    numbers_ = numbers;
  }

  DeltaReader numbers_{rest_};
};

// All sizes come first, and then all bytes.
class DeltaLengthDecoder final : public ValueDecoder {
 public:
  using ValueDecoder::ValueDecoder;

  const char* read(std::size_t count) override {
    for (ByteRange& range : room_.values<ByteRange>(count)) {
      range.size = static_cast<std::uint32_t>(sizes_.next());
      room_.memory.check_value(range.size);
      range.data = take(bytes_, range.size).data();
    }
    return room_.own_values.data();
  }

 private:
  DeltaReader sizes_{rest_};
  std::string_view bytes_ = sizes_.after();
};

// Each value is a front of the one before, and a suffix.
class DeltaBytesDecoder final : public ValueDecoder {
 public:
  using ValueDecoder::ValueDecoder;

  // Returns the size of the longest of a page's first `count` values.
  static std::size_t longest_in(std::string_view bytes, std::size_t count) {
    DeltaReader prefixes(bytes);
    DeltaReader suffixes(prefixes.after());
    std::size_t longest = 0;
    for (; count > 0 && !prefixes.is_done(); --count) {
      longest = std::max<std::size_t>(
          longest, static_cast<std::uint32_t>(prefixes.next() + suffixes.next()));
    }
    return longest;
  }

  const char* read(std::size_t count) override {
    suffixes_.read(count);
    const std::span<ByteRange> ranges = room_.values<ByteRange>(count);
    shared_.resize(count);
    std::size_t total = 0;
    for (std::size_t i = 0, before = last_.size(); i < count; ++i) {
      shared_[i] = static_cast<std::uint32_t>(prefixes_.next());
      require(shared_[i] <= before, "a value repeats more than the one before it has");
      total += before = std::size_t{shared_[i]} + ranges[i].size;
      room_.memory.check_value(before);
      require(room_.leaf.has_bytes() || before == room_.leaf.width, "a value has the wrong width");
    }
    char* end = room_.memory.at_least(room_.own_bytes, total);
    std::string_view before = last_;
    for (std::size_t i = 0; i < count; ++i) {
      char* const start = end;
      end = copy_bytes(copy_bytes(start, before.substr(0, shared_[i])), ranges[i].view());
      before = {start, end};
      ranges[i] = {static_cast<std::uint32_t>(before.size()), start};
    }
    last_ = before;
    return (room_.leaf.has_bytes() ? room_.own_values : room_.own_bytes).data();
  }

 private:
  DeltaReader prefixes_{rest_};
  DeltaLengthDecoder suffixes_{prefixes_.after(), room_};
  std::vector<std::uint32_t> shared_;
  std::string last_;
};

// All first bytes come first, then all second bytes, and so on.
class ByteStreamDecoder final : public ValueDecoder {
 public:
  using ValueDecoder::ValueDecoder;

  const char* read(std::size_t count) override {
    const std::size_t width = room_.leaf.width;
    const std::size_t total = rest_.size() / width;
    require(rest_.size() % width == 0 && count <= total - taken_,
            "a page lacks some of its values");
    char* const values = room_.values<char>(count * width).data();
    for (std::size_t byte = 0; byte < width; ++byte) {
      const char* const stream = &rest_[byte * total + taken_];
      for (std::size_t i = 0; i < count; ++i) values[i * width + byte] = stream[i];
    }
    taken_ += count;
    return values;
  }

 private:
  std::size_t taken_ = 0;
};

inline std::unique_ptr<ValueDecoder> decoder_for(PageEncoding encoding, std::string_view bytes,
                                                 const DecodingRoom& room) {
  using enum PageEncoding;
  const Physical type = room.leaf.element.type;
  if (encoding == plain) return std::make_unique<PlainDecoder>(bytes, room);
  if (encoding == rle && type == Physical::boolean) {
    return std::make_unique<BooleanRunDecoder>(bytes, room);
  }
  if (encoding == delta_integers && (type == Physical::int32 || type == Physical::int64)) {
    return std::make_unique<DeltaIntegerDecoder>(bytes, room);
  }
  if (encoding == delta_lengths && type == Physical::bytes) {
    return std::make_unique<DeltaLengthDecoder>(bytes, room);
  }
  if (encoding == delta_bytes && type >= Physical::bytes) {
    return std::make_unique<DeltaBytesDecoder>(bytes, room);
  }
  if (encoding == byte_streams && type != Physical::boolean && type != Physical::bytes) {
    return std::make_unique<ByteStreamDecoder>(bytes, room);
  }
  throw Malformed(message("a page has the encoding ", static_cast<std::size_t>(encoding),
                          encoding == alp ? " (ALP)" : "",
                          ", which mrjoin cannot read for its type"));
}

}  // namespace mrjoin::detail::parquet
