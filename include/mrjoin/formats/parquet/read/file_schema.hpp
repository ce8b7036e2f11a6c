// The columns of a file. Files that have the same share one of these.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/formats/parquet/read/footer.hpp"
#include "mrjoin/io/text/columns.hpp"

namespace mrjoin::detail::parquet {

// A column, or a struct's member that is in no list.
struct FileColumn {
  bool is_nested() const { return !node->is_leaf(); }

  std::shared_ptr<const ColumnTree> tree;
  const Node* node;        // the tree's root, or a member's leaf
  std::size_t first_leaf;  // by its number in the file
  std::string format;
  // What `ColumnTree::saved` gives, or empty if an output should go by the format alone.
  std::string saved_tree{};
};

class FileSchema {
 public:
  // Takes the footer's elements.
  explicit FileSchema(Footer& footer) : has_usual_order(std::move(footer.has_usual_order)) {
    std::span<SchemaElement> rest = std::span(footer.elements).subspan(1);
    std::vector<std::string> own_names;
    std::vector<std::string> paths;
    for (std::size_t i = 0; i < footer.elements[0].children; ++i) {
      const auto tree = std::make_shared<const ColumnTree>(rest);
      own_names.push_back(tree->root().element.name);
      add_column(tree);
      for (const Node* const leaf : tree->leaves()) {
        if (leaf == &tree->root() || leaf->repetition > 0) continue;
        members.push_back({tree, leaf, leaves + leaf->first_leaf, leaf->element.format});
        std::string& path = paths.emplace_back();
        for (const std::string_view name : tree->path_of(*leaf)) (path += name) += '.';
        path.pop_back();
      }
      leaves += tree->leaves().size();
    }
    require(rest.empty(), "its schema has columns that belong nowhere");
    names = Columns(std::move(own_names));
    member_paths = Columns(std::move(paths));
  }

  // Returns a text that is the same only for schemas that are.
  std::string identity() const {
    std::string text(has_usual_order.begin(), has_usual_order.end());
    for (const FileColumn& column : columns) {
      append_binary(text, column.node->element.name);
      append_binary(text, column.tree->saved());
      text += static_cast<char>(column.tree->added_definition());
    }
    return text;
  }

  Columns names;
  std::vector<FileColumn> columns;
  Columns member_paths;
  std::vector<FileColumn> members;
  std::size_t leaves = 0;
  std::vector<bool> has_usual_order;

 private:
  void add_column(const std::shared_ptr<const ColumnTree>& tree) {
    const Node& root = tree->root();
    FileColumn& column = columns.emplace_back(FileColumn{tree, &root, leaves, root.element.format});
    const auto is_unreadable = [](const Node* leaf) {
      return leaf->type.kind == ColumnType::unreadable;
    };
    if (std::any_of(tree->leaves().begin(), tree->leaves().end(), is_unreadable)) {
      column.format = unreadable_format;
    } else if (column.is_nested()) {
      column.format = message(nested_format, column.saved_tree = tree->saved());
    } else if (!root.has_bytes() || root.type.kind != ColumnType::decimal) {
      column.saved_tree = tree->saved();
    }
  }
};

}  // namespace mrjoin::detail::parquet
