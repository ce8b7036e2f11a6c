// The columns of an input, as a worker gets them from one file.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/formats/columns/common_type.hpp"
#include "mrjoin/formats/parquet/read/parts.hpp"

namespace mrjoin::detail::parquet {

// What a run does with one column of an input.
struct ColumnUse {
  bool is_decoded = true;        // even where it is lent
  bool is_carried = false;       // a Parquet output has it, and can borrow it
  std::string carried_tree{};    // what that output has for it, as `ColumnTree::saved` gives it
  std::string written_format{};  // the type that its values are converted to, unless it is empty
};

class PartColumns {
 public:
  // The parts and the uses must outlive this object.
  PartColumns(const Parts& parts, const std::vector<ColumnUse>& uses, const Parts::Group& group)
      : parts_(parts),
        uses_(uses),
        file_(group.file),
        name_(parts.files()->name(file_)),
        folders_(parts.files()->folder_columns(file_)),
        own_(parts.size()),
        data_(parts.size()) {
    parts.require_no_more_columns(group);
    for (std::size_t column = 0; column < parts.size(); ++column) {
      const bool is_used = uses[column].is_decoded || uses[column].is_carried;
      const auto is_its_folder = [&](const auto& each) {
        return loosely_equal(each.first, parts.name_of(column));
      };
      if (const FileColumn* const own = parts.find(*group.schema, column)) {
        if (is_used) use(column, *own);
      } else if (const auto folder = std::find_if(folders_.begin(), folders_.end(), is_its_folder);
                 folder != folders_.end()) {
        require_type(column, "u");
        if (!folder->second.empty()) data_[column] = ColumnData(folder->second);
      } else {
        parts.require_optional(group, column);
      }
    }
  }

  std::size_t file() const { return file_; }
  const std::string& name() const { return name_; }
  // Returns the file's column that must be decoded to give this one, or null.
  const FileColumn* own(std::size_t column) const { return own_[column]; }

  // Returns all columns of a batch, given those that were decoded.
  std::span<const ColumnData> batch_of(std::span<const std::size_t> columns,
                                       std::span<const ColumnData> decoded, std::size_t rows) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const auto widener = wideners_.find(columns[i]);
      const std::optional<ColumnData> data =
          widener == wideners_.end() ? decoded[i] : widener->second.convert(decoded[i], rows);
      if (!data) {
        throw InputError(name_, 0,
                         message("a time in its column ", in_quotes(parts_.name_of(columns[i])),
                                 " is too far from 1970 for the finer unit that the output needs; "
                                 "write text instead"));
      }
      data_[columns[i]] = *data;
    }
    return data_;
  }

 private:
  void use(std::size_t column, const FileColumn& own) {
    if (own.format == "n") return;
    require_type(column, own.format);
    if (own.format == unreadable_format) return void(data_[column] = ColumnData::unreadable());
    own_[column] = &own;
    const std::string& written = uses_[column].written_format;
    if (!written.empty() && !are_written_alike(own.format, written)) {
      wideners_.emplace(column, written);
    }
  }

  void require_type(std::size_t column, std::string_view own_format) const {
    const std::string& format = uses_[column].written_format;
    if (format.empty() || are_written_alike(common_format(format, own_format), format)) return;
    const std::string own_name = name_of_format(own_format);
    throw InputError(name_, 0,
                     message("its column ", in_quotes(parts_.name_of(column)), " has ", own_name,
                             " where another part has ",
                             own_name == name_of_format(format) ? "others" : name_of_format(format),
                             ", and no type of the output holds both; write text instead"));
  }

  const Parts& parts_;
  const std::vector<ColumnUse>& uses_;
  std::size_t file_;
  std::string name_;
  FolderColumns folders_;
  std::vector<const FileColumn*> own_;
  std::vector<ColumnData> data_;
  std::map<std::size_t, ColumnWidener> wideners_;
};

}  // namespace mrjoin::detail::parquet
