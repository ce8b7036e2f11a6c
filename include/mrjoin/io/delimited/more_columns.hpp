// An input's columns that are not those of its first file: of other parts, and of folders.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/io/files/input_files.hpp"
#include "mrjoin/io/text/layout.hpp"
#include "mrjoin/report/report.hpp"

namespace mrjoin::detail {

// Names in the order of their first appearance. Case and spaces around them make no difference.
class ColumnUnion {
 public:
  explicit ColumnUnion(const Columns& first) : names_(first.names()) {
    for (const std::string& name : names_) is_new(name);
  }

  // Equal for names that count as one.
  static std::string loose(std::string_view name) {
    std::string text(trim(name));
    for (char& byte : text) byte = lower(byte);
    return text;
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
  bool is_new(std::string_view name) { return counter(seen_, loose(name))++ == 0; }

  std::vector<std::string> names_;
  Counts seen_;
};

// A file's own column comes before a folder's of the same name.
[[gnu::cold]] inline ColumnPlaces place_columns(const Columns& all, const Layout& layout,
                                                const InputFile& file) {
  ColumnPlaces places{std::vector<std::uint32_t>(all.size(), ColumnPlaces::absent)};
  for (const auto& [name, value] : file.folder_columns()) {
    const std::optional<std::size_t> column = all.find(name);
    if (!column) continue;
    places.fields[*column] =
        ColumnPlaces::constant + static_cast<std::uint32_t>(places.constants.size());
    ByteBuffer field;
    if ((layout.dialect.quotes || layout.dialect.escapes_unquoted) && value.starts_with('"')) {
      field.append_long("\"");
      for (const char& byte : value) {
        if (byte == '"' || byte == layout.dialect.escape) field.append_raw(byte);
        field.append_raw(byte);
      }
      field.append_long("\"");
    }
    places.constants.emplace_back() = field.empty() ? value : field.view();
  }
  const std::vector<std::string>& own = layout.columns.names();
  const bool is_prefix =
      own.size() <= all.size() && std::equal(own.begin(), own.end(), all.names().begin());
  for (std::uint32_t field = 0; field < own.size(); ++field) {
    const std::optional<std::size_t> column = is_prefix ? field : all.find(own[field]);
    if (!column || places.fields[*column] < ColumnPlaces::constant) {
      throw InputError(file.name(), 0,
                       message("more than one column is named ", in_quotes(own[field]),
                               ", so the parts cannot be aligned"));
    }
    places.fields[*column] = field;
  }
  return places;
}

}  // namespace mrjoin::detail
