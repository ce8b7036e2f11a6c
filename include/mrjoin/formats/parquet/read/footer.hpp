// Reads a footer a part at a time. Of each row group it keeps only where to find it again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "mrjoin/formats/parquet/read/file_window.hpp"
#include "mrjoin/formats/parquet/spec/arrow_schema.hpp"
#include "mrjoin/io/scanner/dialect.hpp"

namespace mrjoin::detail::parquet {

inline constexpr std::size_t largest_footer = 1024 * mib;

// The first member of the union ColumnOrder, which is an empty struct.
inline constexpr std::string_view usual_order("\x1c\0\0", 3);

struct RowGroup {
  // Reads the group's metadata again, and returns a chunk for each leaf.
  std::vector<Chunk> chunks(FileBytes file, std::size_t leaves) const {
    Buffer bytes(metadata_size);
    file.files->read(file.number, metadata_offset, {bytes.data(), metadata_size});
    std::string_view rest(bytes.data(), metadata_size);
    std::vector<Chunk> all;
    ThriftValue(rest).for_each_field([&](const ThriftValue& field) {
      if (field.id() != 1) return;
      field.for_each_element([&](const ThriftValue& chunk) {
        require(all.size() < leaves, "a row group has more columns than the schema");
        all.push_back(Chunk::read(chunk));
      });
    });
    require(all.size() == leaves, "a row group has fewer columns than the schema");
    return all;
  }

  std::uint64_t metadata_offset = 0;
  std::size_t metadata_size = 0;
  std::uint64_t rows = 0;
  std::uint64_t plain_size = 0;
  std::uint64_t rows_before = 0;  // in its file
  std::uint64_t offset = 0;       // of its first page, or 0 if the writer has not said
};

class Footer {
 public:
  explicit Footer(FileBytes file) {
    FileWindow window = window_of(file);
    std::uint64_t rows_said = UINT64_MAX;
    bool lists_groups = false;
    for (std::int64_t id = 0;;) {
      Wire wire{};
      std::tie(id, wire) = window.parse([&](std::string_view& rest) {
        const ThriftValue field = ThriftValue::field_after(id, rest);
        return std::pair(field.id(), field.wire());
      });
      if (wire == Wire::stop) break;
      lists_groups |= id == 4;
      if (id == 2 || id == 4 || id == 5 || id == 7) {
        auto [count, inner] =
            parse(window, wire, [](const ThriftValue& list) { return list.list_header(); });
        for (; count > 0; --count) read_element(window, id, inner);
      } else {
        parse(window, wire, [&](const ThriftValue& field) {
          return id == 3 ? rows_said = field.size() : field.skip().size();
        });
      }
    }
    require(lists_groups, "its footer has no list of row groups");
    // Some writers leave the count at 0.
    require(rows_said == rows_ || rows_said == 0,
            "its row groups have other rows than its footer says");
    describe_leaves();
  }

  std::vector<SchemaElement> elements;  // the first is the root
  std::vector<RowGroup> groups;         // without those that have no rows
  // For each leaf, whether the bounds of its statistics are in the usual order of its type.
  std::vector<bool> has_usual_order;

 private:
  static FileWindow window_of(FileBytes file) {
    std::string end(8, '\0');
    if (file.size() >= 12) file.files->read(file.number, file.size() - 8, end);
    if (end.ends_with("PARE")) throw Malformed("it is an encrypted Parquet file; decrypt it first");
    if (!end.ends_with("PAR1")) {
      throw Malformed("it has no footer, so it is cut short or of another format");
    }
    const std::size_t size = load<std::uint32_t>(end.data());
    require(size <= file.size() - 12, "its footer is larger than the file");
    if (size > largest_footer) {
      throw Malformed(message("its footer exceeds the limit of ", readable_size(largest_footer)));
    }
    return {file, file.size() - 8 - size, file.size() - 8, 96 * kib};
  }

  template <class Read>
  static auto parse(FileWindow& window, Wire wire, Read read)
      -> decltype(read(std::declval<ThriftValue>())) {
    return window.parse([&](std::string_view& rest) { return read(ThriftValue(rest, wire)); });
  }

  // Reads an element of the list in the field with that id.
  void read_element(FileWindow& window, std::int64_t id, Wire wire) {
    if (id == 2) {
      elements.push_back(parse(window, wire, SchemaElement::read));
      leaves_ += elements.back().children == 0 ? 1U : 0U;
      if (leaves_ <= max_columns && elements.size() <= 4 * max_columns) return;
      throw Malformed(message("it has more than ", max_columns, " columns, which is the limit"));
    }
    if (id == 4) return read_group(window, wire);
    if (id == 7) {
      has_usual_order.push_back(parse(
          window, wire, [](const ThriftValue& order) { return order.skip() == usual_order; }));
      return;
    }
    const auto [key, value] = parse(window, wire, [](const ThriftValue& entry) {
      std::pair<std::string_view, std::string_view> pair;
      entry.for_each_field([&](const ThriftValue& field) {
        if (field.id() <= 2) (field.id() == 1 ? pair.first : pair.second) = field.binary();
      });
      return pair;
    });
    if (key == arrow_schema_key) arrow_schema_ = value;
  }

  void read_group(FileWindow& window, Wire wire) {
    RowGroup group{.metadata_offset = window.offset(), .rows_before = rows_};
    parse(window, wire, [&](const ThriftValue& value) {
      value.for_each_field([&](const ThriftValue& field) {
        if (field.id() == 2) group.plain_size = field.size();
        if (field.id() == 3) group.rows = field.size();
        if (field.id() == 5) group.offset = static_cast<std::uint64_t>(field.integer());
      });
      return true;
    });
    group.metadata_size = window.offset() - group.metadata_offset;
    require(group.rows < std::uint64_t{1} << 40U, "a row group claims an absurd number of rows");
    rows_ += group.rows;
    if (group.rows > 0) groups.push_back(group);
  }

  void describe_leaves() {
    require(!elements.empty(), "it has no schema");
    elements[0].type = Physical::group;
    for (SchemaElement& each : std::span(elements).subspan(1)) {
      if (each.children > 0) continue;
      require(each.type < Physical::group, "a column has neither a type nor members");
      require(each.type != Physical::fixed_bytes || (each.length > 0 && each.length <= INT32_MAX),
              "a column of a fixed width has none");
      each.format = format_of_leaf(each);
    }
    if (!arrow_schema_.empty()) ArrowSchemaReader::apply(arrow_schema_, elements);
    has_usual_order.resize(leaves_);
  }

  std::uint64_t rows_ = 0;
  std::size_t leaves_ = 0;
  std::string arrow_schema_;
};

}  // namespace mrjoin::detail::parquet
