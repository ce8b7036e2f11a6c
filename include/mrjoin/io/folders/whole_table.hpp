// Checks for signs that the files of a folder are not one whole table.
#pragma once

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/files/folder.hpp"
#include "mrjoin/io/folders/folder_columns.hpp"

namespace mrjoin::detail {

// Hadoop's rule: `_SUCCESS` and `.part-0.crc` are not data. Spark's folder `_name=value` is.
inline bool is_hidden(std::string_view name, bool is_folder) {
  return name.starts_with('.') || (name.starts_with('_') && !(is_folder && gives_column(name)));
}

inline void refuse_if_half_copied(const std::string& path) {
  for (const std::string_view end : {"._COPYING_", ".crdownload", ".filepart", ".inprogress"}) {
    if (!path.ends_with(end)) continue;
    throw InputError(path, 0,
                     "its name says that it is still being copied; wait for the copy to end, or "
                     "remove the file");
  }
}

// Refuses a folder that belongs to a table with a transaction log, or to an unfinished job.
class WholeTableCheck {
 public:
  explicit WholeTableCheck(FileSystem& files) : files_(files) {}

  // Checks a folder and those above it. `path` is what messages call the folder.
  [[gnu::cold]] void check(const std::string& path, std::string real_path) {
    bool is_in_same_job = true;
    for (bool is_parent = false; !is_parent || checked_.insert(real_path).second;
         is_parent = true) {
      const std::string root = real_path.empty() ? "/" : real_path;
      if (const std::string_view kind = kind_of_table(root); !kind.empty()) {
        throw InputError(
            path, 0,
            message(is_parent ? message("it is inside ", printable(root), ", ") : "it is ", kind,
                    ", whose files can hold deleted, replaced or uncommitted rows; "
                    "export the table, or name its current files with a quoted glob"));
      }
      if (is_in_same_job && has(root, "_temporary") && !has(root, "_SUCCESS")) {
        throw InputError(
            path, 0,
            message(is_parent ? printable(root) : "it",
                    " has _temporary and no _SUCCESS, so the job that writes it has not "
                    "finished; to read the parts so far, name them with a quoted glob"));
      }
      const std::size_t slash = real_path.rfind('/');
      if (slash == std::string::npos) return;
      is_in_same_job &= gives_column(std::string_view(real_path).substr(slash + 1));
      real_path.resize(slash);
      if (real_path.ends_with(':') || real_path.ends_with(":/")) return;  // only a scheme is left
    }
  }

 private:
  // Returns the kind of table whose root the folder is, or an empty string if it is not one.
  std::string_view kind_of_table(const std::string& folder) {
    if (has(folder, "_delta_log")) return "a Delta table";
    if (has(folder, ".hoodie")) return "a Hudi table";
    if (has(folder, "_spark_metadata")) return "the output of a Spark stream (_spark_metadata)";
    return has_iceberg_metadata(folder) ? "an Iceberg table" : "";
  }

  bool has(const std::string& folder, std::string_view name) {
    return is_seen([&] { return find_info(files_, path_in(folder, name)).has_value(); });
  }

  // Iceberg's names are like v3.metadata.json and 00003-<uuid>.metadata.json.
  bool has_iceberg_metadata(const std::string& folder) {
    const auto is_version = [](const std::string& name) {
      return name.find(".metadata.json") != std::string::npos &&
             name.find_first_of("0123456789") == (name[0] == 'v' ? 1 : 0);
    };
    return has(folder, "metadata") && is_seen([&] {
             const std::vector<std::string> names =
                 list_folder(files_, path_in(folder, "metadata"));
             return std::any_of(names.begin(), names.end(), is_version);
           });
  }

  // Returns the result of `look`, or false if it fails. The user may not be allowed to look into
  // the folders above the input.
  static bool is_seen(FunctionRef<bool()> look) {
    try {
      return look();
    } catch (const Cancelled&) {
      throw;
    } catch (const Error&) {
      return false;
    }
  }

  FileSystem& files_;
  std::set<std::string> checked_;  // the parent folders that have been checked
};

}  // namespace mrjoin::detail
