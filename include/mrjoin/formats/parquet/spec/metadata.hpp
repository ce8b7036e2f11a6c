// The structs of parquet.thrift, in apache/parquet-format, as far as mrjoin reads them. The numbers
// in the switches are the ids of their fields.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/formats/parquet/spec/thrift.hpp"

namespace mrjoin::detail::parquet {

enum class Physical : std::uint8_t {
  boolean,
  int32,
  int64,
  int96,
  float32,
  float64,
  bytes,
  fixed_bytes,
  group,
};

enum class Repetition : std::uint8_t { required, optional, repeated };

enum class PageEncoding : std::uint8_t {
  plain = 0,
  plain_dictionary = 2,
  rle = 3,
  bit_packed = 4,
  delta_integers = 5,
  delta_lengths = 6,
  delta_bytes = 7,
  dictionary = 8,
  byte_streams = 9,
  alp = 10,
};

inline std::uint64_t bit_of(PageEncoding encoding) {
  return std::uint64_t{1} << static_cast<unsigned>(encoding) % 64;
}

enum class CodecId : std::uint8_t { none, snappy, gzip, lzo, brotli, hadoop_lz4, zstd, lz4 };

enum class PageType : std::uint8_t { data, index, dictionary, data_v2 };

// A node of the schema. Its field id is left out, since those of two tables would clash in a join.
struct SchemaElement {
  static constexpr int none = -1;

  static SchemaElement read(const ThriftValue& value) {
    SchemaElement element;
    value.for_each_field([&](const ThriftValue& field) {
      switch (field.id()) {
        case 1:
          return void(element.type = field.as<Physical>());
        case 2:
          return void(element.length = field.integer());
        case 3:
          return void(element.repetition = field.as<Repetition>());
        case 4:
          return void(element.name = field.binary());
        case 5:
          return void(element.children = field.size());
        case 6:
          return void(element.converted = static_cast<int>(field.size()));
        case 7:
          return void(element.scale = field.integer());
        case 8:
          return void(element.precision = field.integer());
        case 10:
          require(field.wire() == Wire::structure, "a logical type is no struct");
          return void(element.logical = field.skip());
        default:
          return;
      }
    });
    if (element.children > 0) element.type = Physical::group;
    if (element.type != Physical::fixed_bytes) element.length = 0;
    return element;
  }

  void write(std::string& to) const {
    ThriftWriter::write(to, [&](ThriftWriter& out) {
      if (type != Physical::group) out.i32(1, type);
      if (type == Physical::fixed_bytes) out.i32(2, length);
      out.i32(3, repetition);
      out.binary(4, name);
      if (type == Physical::group) out.i32(5, children);
      if (converted != none) out.i32(6, converted);
      if (precision > 0) out.i32(7, scale);
      if (precision > 0) out.i32(8, precision);
      if (!logical.empty()) out.raw(10, Wire::structure) += logical;
    });
  }

  Physical type = Physical::group;
  std::int64_t length = 0;
  Repetition repetition = Repetition::optional;
  std::string name{};
  std::size_t children = 0;
  int converted = none;  // the older way to give a logical type
  std::int64_t scale = 0;
  std::int64_t precision = 0;
  std::string logical{};  // unparsed, so that one which is unknown can be written again
  std::string format{};   // what a leaf's values are, as Arrow's format string; it is not stored
};

// The bounds are plain values, without any size before them.
struct Statistics {
  static Statistics read(const ThriftValue& value) {
    Statistics read;
    value.for_each_field([&](const ThriftValue& field) {
      switch (field.id()) {
        case 3:
          return void(read.nulls = field.integer());
        case 5:
          return void(read.max = field.binary());
        case 6:
          return void(read.min = field.binary());
        case 7:
          return void(read.is_max_exact = field.flag());
        case 8:
          return void(read.is_min_exact = field.flag());
        case 9:
          return void(read.nans = field.integer());
        default:
          return;
      }
    });
    return read;
  }

  void write(std::string& to) const {
    ThriftWriter::write(to, [&](ThriftWriter& out) {
      if (nulls >= 0) out.i64(3, static_cast<std::uint64_t>(nulls));
      if (min && max) {
        out.binary(5, *max);
        out.binary(6, *min);
        out.flag(7, is_max_exact);
        out.flag(8, is_min_exact);
      }
      if (nans >= 0) out.i64(9, static_cast<std::uint64_t>(nans));
    });
  }

  std::int64_t nulls = -1;  // a negative count is unknown
  std::int64_t nans = -1;
  std::optional<std::string> min{};
  std::optional<std::string> max{};
  bool is_min_exact = false;
  bool is_max_exact = false;
};

// The pages of one leaf in one row group.
struct Chunk {
  static Chunk read(const ThriftValue& value) {
    Chunk chunk;
    const auto read_metadata = [&](const ThriftValue& field) {
      switch (field.id()) {
        case 1:
          return void(chunk.type = field.as<Physical>());
        case 2:
          return field.for_each_element(
              [&](const ThriftValue& each) { chunk.encodings |= bit_of(each.as<PageEncoding>()); });
        case 4:
          return void(chunk.codec = field.as<CodecId>());
        case 5:
          return void(chunk.levels = field.size());
        case 6:
          return void(chunk.plain_size = field.size());
        case 7:
          return void(chunk.size = field.size());
        case 9:
        case 11:
          // Some writers give 0 for a page that the chunk does not have.
          if (const std::uint64_t offset = field.size()) {
            chunk.start = std::min(chunk.start, offset);
          }
          return;
        case 12:
          return void(chunk.statistics = Statistics::read(field));
        default:
          return;
      }
    };
    value.for_each_field([&](const ThriftValue& field) {
      if (field.id() == 1) chunk.is_in_other_file = !field.binary().empty();
      if (field.id() == 3) field.for_each_field(read_metadata);
      chunk.is_encrypted |= field.id() == 8;
    });
    return chunk;
  }

  Physical type = Physical::group;
  std::uint64_t encodings = 0;  // a bit for each
  CodecId codec = CodecId::none;
  std::uint64_t levels = 0;  // its values and its nulls
  std::uint64_t start = UINT64_MAX;
  std::uint64_t size = 0;
  std::uint64_t plain_size = 0;  // before compression
  Statistics statistics{};
  bool is_in_other_file = false;
  bool is_encrypted = false;
};

struct PageHeader {
  static PageHeader read(const ThriftValue& value) {
    PageHeader page;
    const auto read_data_v1 = [&](const ThriftValue& field) {
      if (field.id() == 1) page.levels = field.size();
      if (field.id() == 2) page.encoding = field.as<PageEncoding>();
      if (field.id() == 3) page.definition_encoding = field.as<PageEncoding>();
      if (field.id() == 4) page.repetition_encoding = field.as<PageEncoding>();
    };
    const auto read_dictionary = [&](const ThriftValue& field) {
      if (field.id() <= 2) read_data_v1(field);
    };
    const auto read_data_v2 = [&](const ThriftValue& field) {
      if (field.id() == 1) page.levels = field.size();
      if (field.id() == 4) page.encoding = field.as<PageEncoding>();
      if (field.id() == 5) page.definition_size = field.size();
      if (field.id() == 6) page.repetition_size = field.size();
      if (field.id() == 7) page.is_compressed = field.flag();
    };
    value.for_each_field([&](const ThriftValue& field) {
      switch (field.id()) {
        case 1:
          return void(page.type = field.as<PageType>());
        case 2:
          return void(page.plain_size = field.size());
        case 3:
          return void(page.size = field.size());
        case 4:
          return void(page.checksum = static_cast<std::uint32_t>(field.integer()));
        case 5:
          return field.for_each_field(read_data_v1);
        case 7:
          return field.for_each_field(read_dictionary);
        case 8:
          return field.for_each_field(read_data_v2);
        default:
          return;
      }
    });
    require(std::max({page.size, page.plain_size, page.levels, page.definition_size,
                      page.repetition_size}) <= INT32_MAX,
            "a size is out of range");
    return page;
  }

  // Writes the header of a dictionary, or of data in the first version.
  void write(std::string& to) const {
    ThriftWriter::write(to, [&](ThriftWriter& out) {
      out.i32(1, type);
      out.i32(2, plain_size);
      out.i32(3, size);
      out.i32(4, static_cast<std::int32_t>(*checksum));
      out.structure(type == PageType::data ? 5 : 7, [&](ThriftWriter& inner) {
        inner.i32(1, levels);
        inner.i32(2, encoding);
        if (type != PageType::data) return;
        inner.i32(3, definition_encoding);
        inner.i32(4, repetition_encoding);
      });
    });
  }

  bool is_coded() const {
    return encoding == PageEncoding::dictionary || encoding == PageEncoding::plain_dictionary;
  }
  bool has_data() const { return type == PageType::data || type == PageType::data_v2; }

  PageType type = PageType::index;
  std::size_t plain_size = 0;
  std::size_t size = 0;
  std::optional<std::uint32_t> checksum{};
  std::size_t levels = 0;  // or a dictionary's values
  PageEncoding encoding = PageEncoding::plain;
  PageEncoding definition_encoding = PageEncoding::rle;
  PageEncoding repetition_encoding = PageEncoding::rle;
  // These are only for the second version, whose levels are never compressed.
  std::size_t definition_size = 0;
  std::size_t repetition_size = 0;
  bool is_compressed = true;
};

}  // namespace mrjoin::detail::parquet
