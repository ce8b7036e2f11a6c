// The files of one input, and the columns that they have together.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/formats/parquet/read/file_schema.hpp"
#include "mrjoin/io/delimited/more_columns.hpp"
#include "mrjoin/io/files/storage.hpp"
#include "mrjoin/io/input/input_format.hpp"

namespace mrjoin {

struct ParquetOptions {
  // Only these columns are decoded, and a row has them in this order. Default: all.
  std::vector<std::string> columns{};
  // What happens to a row that its mapper rejects.
  BadRows bad_rows = BadRows::error;
  // If true, parts may have different columns, which are null where a part lacks them.
  bool union_columns{};
};

namespace detail::parquet {

// A column's position counts first those of `names`, and then those of `hidden`.
class Parts {
 public:
  struct Group : RowGroup {
    std::size_t file;
    std::shared_ptr<const FileSchema> schema;
  };

  // Unless the options list the columns, `shows(path)` says which members of structs are columns of
  // their own. Others can be found by name only if `hides_others`.
  Parts(const formats::InputContext& context, const std::string& path,
        const ParquetOptions& options, FunctionRef<bool(const std::string&)> shows,
        bool hides_others)
      : files_(context.files(path)),
        is_union_(options.union_columns),
        has_all_(options.columns.empty()) {
    const Findings found = storage_of(context).once([this] { return read_footers(); });
    const auto file_with = [&](std::size_t schema) {
      return load<std::size_t>(&found[0][schema * sizeof(std::size_t)]);
    };
    if (!found[0].empty()) first_name_ = files_->name(file_with(0));
    // Only a cluster's task lacks the schemas here.
    while (schemas_.size() < found[0].size() / sizeof(std::size_t)) {
      const std::size_t file = file_with(schemas_.size());
      naming_file(files_->name(file), [&] {
        Footer footer({files_.get(), file});
        schemas_.push_back(std::make_shared<const FileSchema>(footer));
      });
    }
    for (std::size_t at = 0; at < found[1].size(); at += sizeof(FoundGroup)) {
      const auto [group, file, schema] = load<FoundGroup>(&found[1][at]);
      groups_.push_back({group, file, schemas_[schema]});
    }
    if (!schemas_.empty()) choose_columns(options.columns, shows, hides_others);
  }

  const std::shared_ptr<const formats::FileList>& files() const { return files_; }
  FileBytes file_of(const Group& group) const { return {files_.get(), group.file}; }
  const std::vector<Group>& groups() const { return groups_; }

  const Columns& names() const { return names_; }
  const Columns& hidden() const { return hidden_; }
  std::size_t size() const { return names_.size() + hidden_.size(); }
  // Returns how many columns the input has, without any members.
  std::size_t own_columns() const { return all_names_.size(); }
  const std::string& name_of(std::size_t column) const {
    return column < names_.size() ? names_.names()[column]
                                  : hidden_.names()[column - names_.size()];
  }

  // Returns what a file has for a column, or null.
  const FileColumn* find(const FileSchema& schema, std::size_t column) const {
    const std::string& name = name_of(column);
    const bool is_unmoved =
        has_all_ && column < schema.names.size() && schema.names.names()[column] == name;
    if (const auto own = is_unmoved ? column : schema.names.find(name)) {
      // Of `x` and `X`, a part that has just one has not the other.
      const bool is_other = all_names_.has_variants_of(name) && schema.names.names()[*own] != name;
      return is_other ? nullptr : &schema.columns[*own];
    }
    const std::optional<std::size_t> member = schema.member_paths.find(name);
    return member ? &schema.members[*member] : nullptr;
  }

  // Returns what the parts have for a column, once for each schema that has it.
  std::vector<const FileColumn*> variants_of(std::size_t column) const {
    std::vector<const FileColumn*> all;
    for (const auto& schema : schemas_) {
      if (const FileColumn* const own = find(*schema, column)) all.push_back(own);
    }
    return all;
  }

  // Throws if a file has a column that the input does not.
  void require_no_more_columns(const Group& group) const {
    for (const std::string& name : group.schema->names.names()) {
      if (has_all_ && !all_names_.mentions(name)) refuse(group);
    }
  }

  // Throws unless the file may lack the column. A member is null where a part's struct lacks it.
  void require_optional(const Group& group, std::size_t column) const {
    if (!is_union_ && all_names_.mentions(name_of(column))) refuse(group);
  }

 private:
  struct FoundGroup {
    RowGroup group;
    std::size_t file;
    std::size_t schema;
  };

  // Fills `schemas_`, and returns two arrays: of the first file with each schema, and of every
  // `FoundGroup`. With those, a cluster's task need not read every footer again.
  Findings read_footers() {
    Findings found(2);
    const auto append = [](std::string& to, const auto& value) {
      to.append(reinterpret_cast<const char*>(&value), sizeof value);
    };
    std::map<std::string, std::size_t> known;
    for (std::size_t file = 0; file < files_->size(); ++file) {
      if (files_->bytes(file) == 0 && files_->size() > 1) continue;
      naming_file(files_->name(file), [&] {
        Footer footer({files_.get(), file});
        auto own = std::make_shared<const FileSchema>(footer);
        const auto [entry, is_new] = known.try_emplace(own->identity(), known.size());
        if (is_new) {
          schemas_.push_back(std::move(own));
          append(found[0], file);
        }
        for (const RowGroup& group : footer.groups) {
          append(found[1], FoundGroup{group, file, entry->second});
        }
      });
    }
    return found;
  }

  [[noreturn]] void refuse(const Group& group) const {
    throw InputError(files_->name(group.file), 0,
                     message("its columns are ", listed(group.schema->names.names()),
                             ", but those of the input are ", listed(all_names_.names()), " (see ",
                             Option::union_columns, ")"));
  }

  void choose_columns(const std::vector<std::string>& wanted,
                      FunctionRef<bool(const std::string&)> shows, bool hides_others) {
    ColumnUnion all(schemas_[0]->names);
    ColumnUnion paths(schemas_[0]->member_paths);
    for (const auto& schema : schemas_) {
      for (std::size_t i = 0; is_union_ && i < schema->names.size(); ++i) {
        all.add(schema->names.names()[i]);
      }
      for (const std::string& path : schema->member_paths.names()) paths.add(path);
    }
    for (std::size_t number = 0; number < files_->size(); ++number) {
      for (const auto& [name, value] : files_->folder_columns(number)) all.add(name);
    }
    all_names_ = Columns(all.take_names());
    std::vector<std::string> shown = all_names_.names();
    std::vector<std::string> others;
    for (std::string& path : paths.take_names()) {
      if (all_names_.mentions(path)) continue;
      (!has_all_ || shows(path) ? shown : others).push_back(std::move(path));
    }
    names_ = Columns(std::move(shown));
    if (hides_others) hidden_ = Columns(std::move(others));
    if (!has_all_) names_ = Columns(exact_names(wanted));
  }

  std::vector<std::string> exact_names(const std::vector<std::string>& wanted) const {
    std::vector<std::string> chosen;
    std::vector<bool> is_chosen(names_.size());
    for (const std::string& name : wanted) {
      const std::optional<std::size_t> column = names_.find(name);
      if (!column) throw InputError(first_name_, 0, names_.why_not(name));
      if (is_chosen[*column]) {
        throw UsageError(message("the column ", in_quotes(name), " is asked for twice"));
      }
      is_chosen[*column] = true;
      chosen.push_back(names_.names()[*column]);
    }
    return chosen;
  }

  std::shared_ptr<const formats::FileList> files_;
  bool is_union_;
  bool has_all_;
  std::string first_name_;
  std::vector<std::shared_ptr<const FileSchema>> schemas_;  // each distinct one
  std::vector<Group> groups_;
  Columns all_names_;
  Columns names_;
  Columns hidden_;
};

}  // namespace detail::parquet
}  // namespace mrjoin
