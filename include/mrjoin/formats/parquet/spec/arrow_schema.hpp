// Parquet has no type for durations, and no names of zones. Arrow's writers put those in an entry
// of the footer, as a message of Arrow's own format. The numbers here are from its Schema.fbs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/formats/parquet/spec/column_tree.hpp"
#include "mrjoin/formats/parquet/spec/flatbuffer.hpp"

namespace mrjoin::detail::parquet {

inline constexpr std::string_view arrow_schema_key = "ARROW:schema";

namespace arrow_ids {

enum Type : std::uint8_t {
  null = 1,
  integer,
  floating,
  binary,
  utf8,
  boolean,
  decimal,
  date,
  time,
  timestamp,
  list = 12,
  structure,
  fixed_binary = 15,
  map = 17,
  duration,
};
enum FieldSlot : std::uint8_t { name, nullable, type_id, type, dictionary, children, metadata };

}  // namespace arrow_ids

// Gives the leaves of a schema the durations and the zones that the entry has for them.
class ArrowSchemaReader {
 public:
  static void apply(std::string_view entry, std::span<SchemaElement> elements) {
    const std::string bytes = from_base64(entry);
    std::string_view rest = bytes;
    take(rest, rest.starts_with("\xff\xff\xff\xff") ? 8 : 4);
    const std::optional<FlatObject> schema = FlatObject::root_of(rest).object(2);
    ArrowSchemaReader reader(elements.size());
    if (schema) reader.collect(schema->object(1), 0);
    std::vector<SchemaElement*> leaves;
    for (SchemaElement& element : elements) {
      if (element.type != Physical::group) leaves.push_back(&element);
    }
    // A tool may have changed the columns, and copied the entry.
    if (leaves.size() != reader.leaves_.size()) return;
    for (std::size_t i = 0; i < leaves.size(); ++i) refine(*leaves[i], reader.leaves_[i]);
  }

 private:
  explicit ArrowSchemaReader(std::size_t elements) : patience_(4 * elements) {}

  void collect(std::optional<FlatObject> fields, std::size_t depth) {
    for (std::size_t i = 0; fields && i < fields->size() && depth < deepest_nesting; ++i) {
      if (patience_ == 0) return leaves_.clear();
      --patience_;
      const std::optional<FlatObject> children = (*fields)[i].object(arrow_ids::children);
      children && children->size() > 0 ? collect(children, depth + 1)
                                       : leaves_.push_back((*fields)[i]);
    }
  }

  static void refine(SchemaElement& leaf, const FlatObject& field) {
    const auto id = field.scalar<std::uint8_t>(arrow_ids::type_id);
    const std::optional<FlatObject> type = field.object(arrow_ids::type);
    if (!type) return;
    if (id == arrow_ids::duration && leaf.format == "l") {
      leaf.format = std::string("tD") + "smun"[type->scalar<std::uint16_t>(0, 1) % 4];
    } else if (id == arrow_ids::timestamp && leaf.type == Physical::int64 &&
               leaf.format.ends_with(":UTC")) {
      const std::optional<FlatObject> zone = type->object(1);
      if (zone && zone->size() > 0 && zone->size() < 256) leaf.format.replace(4, 3, zone->text());
    }
  }

  std::vector<FlatObject> leaves_;
  std::size_t patience_;  // fields can be linked to many times, so a short entry may never end
};

class ArrowSchemaWriter {
 public:
  // Returns an empty string if Parquet's own types say all that there is.
  static std::string entry_for(const std::vector<const Node*>& roots) {
    ArrowSchemaWriter writer;
    constexpr std::uint32_t version_5 = 4;
    const std::size_t header = writer.out_.table(0, {version_5, 1, 0}) + 8;
    const std::size_t fields =
        writer.out_.vector(writer.out_.table(header, {0, 0}) + 4, roots.size());
    for (std::size_t i = 0; i < roots.size(); ++i) writer.add_field(fields + 4 * i, *roots[i]);
    if (!writer.is_needed_) return {};
    const std::string& buffer = writer.out_.finish();
    std::string framed(8, '\xff');
    store(&framed[4], static_cast<std::uint32_t>(buffer.size()));
    return to_base64(framed + buffer);
  }

 private:
  // A repeated node is a list, unless `is_element` says that it stands for one of its values.
  void add_field(std::size_t link, const Node& node, bool is_element = false) {
    const bool is_bare_list = node.is_repeated() && !is_element;
    const bool is_list = is_bare_list || (node.entries() != nullptr && !node.is_map());
    const bool is_uuid = !is_list && node.element.format == uuid_format;
    const std::size_t field =
        out_.table(link, {0, node.element.repetition == Repetition::optional,
                          is_list ? arrow_ids::list : type_of(node), 0, std::nullopt, 0,
                          is_uuid ? std::optional(0U) : std::nullopt});
    const auto slot = [&](arrow_ids::FieldSlot number) { return field + 4 * std::size_t{number}; };
    out_.text(slot(arrow_ids::name), node.element.name);
    is_list || !node.is_leaf() ? void(out_.table(slot(arrow_ids::type), {}))
                               : add_parameters(slot(arrow_ids::type), node);
    const std::size_t children =
        out_.vector(slot(arrow_ids::children), is_list ? 1 : node.children.size());
    if (is_list || node.is_map()) {
      add_field(children,
                is_bare_list ? node
                : is_list    ? node.list_element()
                             : *node.entries(),
                true);
    } else {
      for (std::size_t i = 0; i < node.children.size(); ++i) {
        add_field(children + 4 * i, node.children[i]);
      }
    }
    if (!is_uuid) return;
    const std::size_t pair = out_.table(out_.vector(slot(arrow_ids::metadata), 1), {0, 0});
    out_.text(pair, "ARROW:extension:name");
    out_.text(pair + 4, "arrow.uuid");
  }

  static arrow_ids::Type type_of(const Node& node) {
    if (!node.is_leaf()) return node.is_map() ? arrow_ids::map : arrow_ids::structure;
    switch (node.type.kind) {
      case ColumnType::null:
        return arrow_ids::null;
      case ColumnType::boolean:
        return arrow_ids::boolean;
      case ColumnType::signed_integer:
      case ColumnType::unsigned_integer:
        return arrow_ids::integer;
      case ColumnType::floating:
        return arrow_ids::floating;
      case ColumnType::decimal:
        return arrow_ids::decimal;
      case ColumnType::timestamp:
        return node.type.width == 4 ? arrow_ids::date : arrow_ids::timestamp;
      case ColumnType::time_of_day:
        return arrow_ids::time;
      case ColumnType::duration:
        return arrow_ids::duration;
      case ColumnType::bytes_pointer:
        return node.element.format == "u" ? arrow_ids::utf8 : arrow_ids::binary;
      default:
        return arrow_ids::fixed_binary;
    }
  }

  void add_parameters(std::size_t link, const Node& leaf) {
    const auto word = [](auto number) { return static_cast<std::uint32_t>(number); };
    const auto add = [&](FlatBuilder::Fields fields) { out_.table(link, fields); };
    const ColumnType& type = leaf.type;
    const std::string_view format = leaf.element.format;
    const std::uint32_t bits = word(8 * type.width);
    const std::uint32_t unit = type.unit == 1           ? 3
                               : type.unit == 1000      ? 2
                               : type.unit == 1'000'000 ? 1
                                                        : 0;
    switch (type_of(leaf)) {
      case arrow_ids::integer:
        return add({bits, type.kind == ColumnType::signed_integer});
      case arrow_ids::floating:
        return add({bits / 32});
      case arrow_ids::decimal:
        return add({word(whole_digits(format) + type.unit), word(type.unit), bits});
      case arrow_ids::date:
        return add({0});
      case arrow_ids::time:
        return add({unit, bits});
      case arrow_ids::fixed_binary:
        return add({word(type.width)});
      case arrow_ids::duration:
        is_needed_ = true;
        return add({unit});
      case arrow_ids::timestamp:
        if (!type.is_utc || format == int96_format) return add({unit});
        is_needed_ |= format.substr(4) != "UTC";
        return out_.text(out_.table(link, {unit, 0}) + 4, format.substr(4));
      default:
        return add({});
    }
  }

  FlatBuilder out_;
  bool is_needed_ = false;
};

}  // namespace mrjoin::detail::parquet
