// One row of a nested column, as it travels through a join. It keeps Parquet's levels, so a writer
// takes it apart without knowing the shape. There is a section for each leaf:
//
//   section   | size (32) | entry | entry | ...
//   entry     | repetition | definition | the value, if it is defined, as PLAIN has it |
//
// A boolean takes a byte. A row whose root is null has no cell.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/formats/parquet/spec/conversions.hpp"

namespace mrjoin::detail::parquet {

struct CellEntry {
  // Takes an entry from the front of a section.
  CellEntry(std::string_view& section, const Node& leaf)
      : repetition(take_byte(section)), definition(take_byte(section)) {
    if (definition == leaf.definition) {
      value = leaf.has_bytes() ? take_sized(section) : take(section, leaf.width);
    }
  }

  std::uint8_t repetition;
  std::uint8_t definition;
  std::string_view value;
};

// Prints one cell as JSON. A map is an object, whose names are the texts of its keys.
class JsonPrinter {
 public:
  JsonPrinter(const ColumnTree& tree, std::string_view cell, ByteBuffer& to)
      : tree_(tree), to_(to) {
    for (std::size_t leaf = 0; leaf < tree.leaves().size(); ++leaf) {
      sections_.push_back(take_sized(cell));
    }
  }

  void print(const Node& node) {
    if (node.is_repeated()) return print_repeated(node, "[]", [&] { print_content(node); });
    take_if_absent(node) ? to_.append_long("null") : print_content(node);
  }

 private:
  // Below a node that is null or empty, each leaf has one entry.
  bool take_if_absent(const Node& node) {
    std::string_view first = sections_[node.first_leaf];
    if (static_cast<std::uint8_t>(take(first, 2)[1]) >= node.definition) return false;
    for (std::size_t leaf = node.first_leaf; leaf < node.end_leaf; ++leaf) take_entry(leaf);
    return true;
  }

  CellEntry take_entry(std::size_t leaf) { return {sections_[leaf], *tree_.leaves()[leaf]}; }

  void print_repeated(const Node& node, std::string_view brackets, FunctionRef<void()> print_one) {
    const std::string_view& first = sections_[node.first_leaf];
    to_.append_raw(brackets[0]);
    if (!take_if_absent(node)) {
      for (print_one(); first.starts_with(static_cast<char>(node.repetition)); print_one()) {
        to_.append_raw(',');
      }
    }
    to_.append_raw(brackets[1]);
  }

  void print_content(const Node& node) {
    if (node.is_leaf()) return print_leaf(node);
    if (node.is_map()) {
      return print_repeated(*node.entries(), "{}", [&] { print_pair(*node.entries()); });
    }
    if (node.entries() != nullptr) {
      const Node& element = node.list_element();
      return print_repeated(*node.entries(), "[]", [&] {
        element.is_repeated() ? print_content(element) : print(element);
      });
    }
    for (const Node& member : node.children) {
      to_.append_long(message(&member == node.children.data() ? "{" : ",",
                              json_string(member.element.name), ":"));
      print(member);
    }
    to_.append_raw('}');
  }

  void print_pair(const Node& entry) {
    const std::size_t start = to_.size();
    print(entry.children[0]);
    if (const std::string_view key = to_.view().substr(start); !key.starts_with('"')) {
      // Each level of maps as keys doubles the escapes.
      require(key.size() <= 16 * mib, "a map's key is too long for JSON");
      const std::string quoted = json_string(key);
      to_.truncate(start);
      to_.append_long(quoted);
    }
    to_.append_raw(':');
    print(entry.children[1]);
  }

  void print_leaf(const Node& leaf) {
    const CellEntry entry = take_entry(leaf.first_leaf);
    require(entry.definition == leaf.definition, "the levels of a nested column disagree");
    if (leaf.type.kind == ColumnType::null) return to_.append_long("null");
    const SingleValue value(leaf, entry.value);
    ValueText scratch;  // NOLINT(*-member-init): only what is written is read
    const std::string_view text = value.data().text(0, scratch);
    const bool is_bare = leaf.type.kind == ColumnType::boolean ||
                         (leaf.type.kind <= ColumnType::decimal && is_digit(text.back()));
    is_bare ? to_.append_long(text) : to_.append_long(json_string(text));
  }

  const ColumnTree& tree_;
  ByteBuffer& to_;
  std::vector<std::string_view> sections_;  // what is left of each
};

class NestedCells final : public NestedType {
 public:
  // The tree must outlive this object.
  explicit NestedCells(const ColumnTree& tree) : tree_(tree) {}

  void append_json(std::string_view cell, ByteBuffer& to) const override {
    JsonPrinter(tree_, cell, to).print(tree_.root());
  }

  bool for_each_element(std::string_view cell,
                        FunctionRef<bool(const ColumnData&)> visit) const override {
    const Node& root = tree_.root();
    if (root.entries() == nullptr || root.is_map() || !root.list_element().is_leaf()) return false;
    const Node& leaf = root.list_element();
    for (std::string_view section = take_sized(cell); !section.empty();) {
      const CellEntry entry(section, leaf);
      if (entry.definition < root.entries()->definition) break;
      const bool is_null = entry.definition < leaf.definition;
      if (!(is_null ? visit({}) : visit(SingleValue(leaf, entry.value).data()))) return false;
    }
    return true;
  }

 private:
  const ColumnTree& tree_;
};

}  // namespace mrjoin::detail::parquet
