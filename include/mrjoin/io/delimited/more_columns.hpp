// Maps an input's columns to each file's fields, where parts differ or folders add columns.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/core/messages/message.hpp"
#include "mrjoin/io/files/input_files.hpp"
#include "mrjoin/io/text/columns.hpp"
#include "mrjoin/io/text/layout.hpp"
#include "mrjoin/report/report.hpp"

namespace mrjoin::detail {

// Returns, for each of the input's columns, the field of `part` that holds it, or an empty vector
// if both have the same order. Throws if they do not have the same columns.
[[gnu::cold]] inline std::vector<std::uint32_t> align_columns(const Columns& input,
                                                              const Columns& part,
                                                              const std::string& file,
                                                              const std::string& first_file) {
  if (part.names() == input.names()) return {};
  std::vector<std::uint32_t> order;
  std::vector<std::uint32_t> uses(part.size());
  for (const std::string& name : input.names()) {
    const std::optional<std::size_t> field = part.find(name);
    if (!field || uses[*field]++ > 0) break;
    order.push_back(static_cast<std::uint32_t>(*field));
  }
  if (order.size() == input.size() && order.size() == part.size()) return order;
  throw InputError(
      file, 0,
      message("its columns are ", listed(part.names()), ", but those of ", printable(first_file),
              " are ", listed(input.names()), " (see ", Option::union_columns, ")"));
}

// Collects column names in order of first appearance, ignoring case and surrounding spaces.
class ColumnUnion {
 public:
  explicit ColumnUnion(const Columns& first) : names_(first.names()) {
    for (const std::string& name : names_) is_new(name);
  }

  void add(const std::string& name) {
    if (!is_new(name)) return;
    if (names_.size() == max_columns) {
      throw Error(message("the parts have more than ", max_columns, " columns in all"));
    }
    names_.push_back(name);
  }

  std::vector<std::string> take_names() { return std::move(names_); }

 private:
  bool is_new(std::string_view name) { return counter(seen_, loose_form(name))++ == 0; }

  std::vector<std::string> names_;
  Counts seen_;
};

// Returns where a file has each column. Its own column overrides a folder's of the same name.
[[gnu::cold]] inline ColumnMap map_columns(const Columns& all, const Layout& layout,
                                           const InputFile& file) {
  ColumnMap map{std::vector<std::uint32_t>(all.size(), ColumnMap::absent)};
  for (const auto& [name, value] : file.folder_columns()) {
    const std::optional<std::size_t> column = all.find(name);
    if (!column) continue;
    map.fields[*column] = ColumnMap::constant + static_cast<std::uint32_t>(map.constants.size());
    ByteBuffer field;
    if ((layout.dialect.quotes || layout.dialect.escapes_unquoted) && value.starts_with('"')) {
      field.append_long("\"");
      for (const char& byte : value) {
        if (byte == '"' || byte == layout.dialect.escape) field.append_raw(byte);
        field.append_raw(byte);
      }
      field.append_long("\"");
    }
    map.constants.emplace_back() = field.empty() ? value : field.view();
  }
  const std::vector<std::string>& own = layout.columns.names();
  const bool is_prefix =
      own.size() <= all.size() && std::equal(own.begin(), own.end(), all.names().begin());
  for (std::uint32_t field = 0; field < own.size(); ++field) {
    const std::optional<std::size_t> column = is_prefix ? field : all.find(own[field]);
    if (!column || map.fields[*column] < ColumnMap::constant) {
      throw InputError(file.name(), 0,
                       message("more than one column is named ", in_quotes(own[field]),
                               ", so the parts cannot be aligned"));
    }
    map.fields[*column] = field;
  }
  return map;
}

}  // namespace mrjoin::detail
