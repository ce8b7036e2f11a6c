// The schema of one column: a leaf, or a tree of structs, lists and maps.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/formats/parquet/spec/logical_types.hpp"

namespace mrjoin::detail::parquet {

inline constexpr std::size_t deepest_nesting = 100;
inline constexpr std::size_t longest_path = 16 * kib;

// A node of the tree, with the highest levels that it can have.
struct Node {
  bool is_leaf() const { return children.empty(); }
  bool is_repeated() const { return element.repetition == Repetition::repeated; }

  // Returns the repeated group of a list or a map, and otherwise null.
  const Node* entries() const {
    return is_collection && children.size() == 1 && children[0].is_repeated() ? children.data()
                                                                              : nullptr;
  }
  bool is_map() const {
    return entries() != nullptr && has_keys && entries()->children.size() == 2;
  }

  // Returns the element of a list. Older writers made the repeated node itself the element.
  const Node& list_element() const {
    const Node& repeated = *entries();
    const bool is_wrapper = repeated.children.size() == 1 && !repeated.children[0].is_repeated() &&
                            repeated.element.name != "array";
    return is_wrapper ? repeated.children[0] : repeated;
  }

  // These two are for a leaf.
  bool has_bytes() const { return element.type == Physical::bytes; }
  std::string_view value_at(const char* values, std::size_t index) const {
    const char* const value = values + index * width;
    return has_bytes() ? load<ByteRange>(value).view() : std::string_view(value, width);
  }

  SchemaElement element;
  std::vector<Node> children{};
  std::uint8_t definition = 0;
  std::uint8_t repetition = 0;
  std::size_t first_leaf = 0;  // the leaves under it, by their numbers in the column
  std::size_t end_leaf = 0;
  bool is_collection = false;
  bool has_keys = false;
  // These are only for a leaf.
  std::size_t width = 0;  // of a decoded value
  ColumnType type{};
};

// Its root is always optional, so that it can stand on the side of a join that may be missing.
class ColumnTree {
 public:
  // Takes the elements of one column from the front of a schema's.
  explicit ColumnTree(std::span<SchemaElement>& elements) {
    require(!elements.empty(), "its schema lacks a column");
    SchemaElement& first = elements[0];
    added_definition_ = first.repetition == Repetition::optional ? 0 : 1;
    if (first.repetition == Repetition::repeated) {
      // A bare repeated field is a list of required elements.
      SchemaElement list{.name = std::exchange(first.name, "element"), .children = 1};
      annotate(list, {LogicalType::list});
      first.repetition = Repetition::required;
      root_ = {.element = std::move(list), .definition = 1, .is_collection = true};
      Node& entries = root_.children.emplace_back(
          Node{{.repetition = Repetition::repeated, .name = "list", .children = 1}, {}, 2, 1});
      entries.children.push_back(build(elements, entries, 2, 0));
      root_.end_leaf = entries.end_leaf = leaf_count_;
    } else {
      first.repetition = Repetition::optional;
      root_ = build(elements, {}, 0, 0);
    }
    for_each_node(root_, [&](const Node& node) {
      if (node.is_leaf()) leaves_.push_back(&node);
    });
  }
  ColumnTree(const ColumnTree&) = delete;
  ColumnTree& operator=(const ColumnTree&) = delete;

  // Calls `visit` with a node and all below it, in the order of a schema.
  static void for_each_node(const Node& node, FunctionRef<void(const Node&)> visit) {
    visit(node);
    for (const Node& child : node.children) for_each_node(child, visit);
  }

  const Node& root() const { return root_; }
  const std::vector<const Node*>& leaves() const { return leaves_; }
  // Returns by how much the definition levels of the file are lower than the tree's.
  std::uint8_t added_definition() const { return added_definition_; }

  // Returns the names from the root to a leaf.
  std::vector<std::string_view> path_of(const Node& leaf) const {
    std::vector<std::string_view> path{root_.element.name};
    for (const Node* node = &root_; node != &leaf; path.emplace_back(node->element.name)) {
      node = &*std::partition_point(
          node->children.begin(), node->children.end(),
          [&](const Node& each) { return each.end_leaf <= leaf.first_leaf; });
    }
    return path;
  }

  // Returns the tree without its name, as bytes that only `load_elements` reads.
  std::string saved() const {
    std::string bytes;
    for_each_node(root_, [&](const Node& node) {
      SchemaElement element = node.element;
      if (&node == &root_) element.name.clear();
      element.write(bytes);
      append_binary(bytes, element.format);
    });
    return bytes;
  }

  static std::vector<SchemaElement> load_elements(std::string_view saved) {
    std::vector<SchemaElement> elements;
    while (!saved.empty()) {
      elements.push_back(SchemaElement::read(ThriftValue(saved)));
      elements.back().format = ThriftValue(saved, Wire::binary).binary();
    }
    return elements;
  }

 private:
  Node build(std::span<SchemaElement>& elements, const Node& parent, std::size_t depth,
             std::size_t path_size) {
    if (depth >= deepest_nesting || path_size > longest_path) {
      throw Malformed(message("a column is nested beyond the limit of ", deepest_nesting,
                              " levels, or of ", readable_size(longest_path), " for their names"));
    }
    require(!elements.empty(), "its schema lacks a column");
    Node node{.element = std::move(elements[0]), .first_leaf = leaf_count_};
    elements = elements.subspan(1);
    const SchemaElement& own = node.element;
    require(own.repetition <= Repetition::repeated, "a column has an unknown repetition");
    node.definition =
        static_cast<std::uint8_t>(parent.definition + (own.repetition != Repetition::required));
    node.repetition = static_cast<std::uint8_t>(parent.repetition + node.is_repeated());
    for (std::size_t child = 0; child < own.children; ++child) {
      node.children.push_back(build(elements, node, depth + 1, path_size + own.name.size()));
    }
    node.is_leaf() ? describe_leaf(node) : describe_group(node);
    node.end_leaf = leaf_count_;
    return node;
  }

  void describe_leaf(Node& leaf) {
    constexpr std::array<std::size_t, 7> widths{1, 4, 8, 12, 4, 8, sizeof(ByteRange)};
    const SchemaElement& own = leaf.element;
    leaf.width = own.type == Physical::fixed_bytes ? static_cast<std::size_t>(own.length)
                                                   : widths.at(static_cast<std::size_t>(own.type));
    leaf.type = column_type(own.format);
    if (leaf.type.kind == ColumnType::bytes) {
      leaf.type = {ColumnType::bytes_pointer, sizeof(ByteRange)};
    }
    ++leaf_count_;
  }

  static void describe_group(Node& group) {
    const LogicalType::Kind kind = logical_type_of(group.element).kind;
    group.has_keys = kind == LogicalType::map;
    group.is_collection = group.has_keys || kind == LogicalType::list;
    // Both names mark the repeated node as the element, but only one survives a renaming.
    std::string& name = group.children[0].element.name;
    if (group.is_collection && name == group.element.name + "_tuple") name = "array";
  }

  Node root_;
  std::vector<const Node*> leaves_;
  std::size_t leaf_count_ = 0;
  std::uint8_t added_definition_;
};

}  // namespace mrjoin::detail::parquet
