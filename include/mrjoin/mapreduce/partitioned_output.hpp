// The output that `partition_by` returns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/io/output/item_fields.hpp"
#include "mrjoin/mapreduce/output.hpp"
#include "mrjoin/operators/output/folder_pieces.hpp"

namespace mrjoin::detail {

// True for a format whose writers can leave some of an item's fields out.
template <class Format>
concept OmitsFields = requires { requires Format::omits_fields; };

// Finds an item's folder from the fields at some positions.
class FolderOfItem {
 public:
  FolderOfItem(const std::vector<std::string>& names, const std::vector<std::size_t>& positions)
      : level_of_(names.size(), none) {
    for (const std::size_t position : positions) {
      level_of_[position] = levels_.size();
      levels_.push_back({names[position]});
    }
  }

  // The result is valid until the next call.
  template <class Item>
  std::string_view operator()(const Item& item) {
    const std::size_t* level = level_of_.data();
    for_each_field(&item, [&](const auto* field) {
      if (const std::size_t own = *level++; own != none) print(field, levels_[own].value);
    });
    path_.clear();
    for (const Level& each : levels_) append_folder(path_, each.name, each.value);
    return path_;
  }

 private:
  static constexpr std::size_t none = SIZE_MAX;

  struct Level {
    std::string name;
    std::string value{};
  };

  template <class T>
  void print(const T* field, std::string& to) {
    to.clear();
    if (field == nullptr) return;
    line_.bytes.clear();
    append_line(*field, line_);
    to.append(line_.bytes.data(), line_.bytes.size() - 1);
  }

  std::vector<std::size_t> level_of_;  // for each field
  std::vector<Level> levels_;
  LineBuffer line_{",", false};
  std::string path_;
};

// A directory, and the columns that divide it into folders.
template <class Format>
class PartitionedOutput {
 public:
  PartitionedOutput(FileOutput<Format> files, std::vector<std::string> columns)
      : files_(std::move(files)), columns_(std::move(columns)) {
    if constexpr (is_instance<Format, FormattedText>) {
      files_.location.compression = std::exchange(files_.format.text.compression, nullptr);
    }
  }

  template <class Item>
  Target target() const {
    return files_.template target<Item>();
  }

  template <class Item>
  std::unique_ptr<Destination> open(EngineRunner& runner, const Target& target,
                                    OutputState& state) const {
    const std::vector<std::string> names = names_of_fields<Item>(OutputContext(state));
    if constexpr (OmitsFields<Format>) state.omitted.resize(names.size());
    for (const std::size_t position : find_partition_columns(columns_, names)) {
      if constexpr (OmitsFields<Format>) state.omitted[position] = 1;
    }
    return open_partitioned(runner, target, state);
  }

  template <class Item>
  auto writer(const OutputContext& context) const {
    const std::vector<std::string> names = names_of_fields<Item>(context);
    const auto make = [this, &context] { return files_.template writer<Item>(context); };
    return Writer<decltype(make)>{{make, context},
                                  {names, find_partition_columns(columns_, names)},
                                  state_of(context).omitted};
  }

 private:
  friend const FileOutput<Format>& files_of(const PartitionedOutput& output) {
    return output.files_;
  }
  friend const std::vector<std::string>& columns_of(const PartitionedOutput& output) {
    return output.columns_;
  }

  template <class Make>
  struct Writer : FolderPieces<Make> {
    template <class Item>
    void append(const Item& item) {
      if constexpr (OmitsFields<Format>) {
        FolderPieces<Make>::append(folder_of(item), SomeFields<Item>{item, omitted});
      } else {
        FolderPieces<Make>::append(folder_of(item), item);
      }
    }

    FolderOfItem folder_of;
    const OmittedFields& omitted;
  };

  template <class Item>
  std::vector<std::string> names_of_fields(const OutputContext& context) const {
    std::vector<std::string> names;
    if constexpr (OmitsFields<Format> && is_instance<Format, FormattedText>) {
      names = files_.format.text.columns;
    } else if constexpr (OmitsFields<Format>) {
      names = files_.format.columns;
    }
    if (names.empty()) return context.column_names<Item>();
    require_name_for_each(names, text_width<Item>());
    return names;
  }

  FileOutput<Format> files_;
  std::vector<std::string> columns_;
};

}  // namespace mrjoin::detail
