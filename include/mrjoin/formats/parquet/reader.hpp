// Reads Parquet files, and divides their row groups among workers.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/formats/columns/column_row.hpp"
#include "mrjoin/formats/columns/common_type.hpp"
#include "mrjoin/formats/parquet/file.hpp"
#include "mrjoin/io/delimited/more_columns.hpp"

namespace mrjoin {

struct ParquetOptions {
  // Only these columns are decoded, and a row has them in this order. Default: all.
  std::vector<std::string> columns{};
  // What happens to a row that its mapper rejects.
  BadRows bad_rows = BadRows::error;
  // If true, parts may have different columns, which are null where a part lacks them.
  bool union_columns{};
};

namespace detail {

class ParquetReader final : public formats::Reader {
 public:
  using Formats = std::vector<std::string>;

  // Reads every footer, but keeps only the formats and how many row groups each file has.
  ParquetReader(formats::InputContext& context, const std::string& path, ParquetOptions options)
      : context_(context), options_(std::move(options)), files_(context.files(path)) {
    std::optional<ColumnUnion> all;
    std::uint64_t rows = 0;
    for (std::size_t number = 0; number < files_->size(); ++number) {
      if (files_->bytes(number) == 0 && files_->size() > 1) {
        groups_.add_file(0);
        continue;
      }
      const ParquetFile file(*files_, number, mib, context.reservation());
      groups_.add_file(static_cast<std::size_t>(file.metadata().num_row_groups()));
      rows += static_cast<std::uint64_t>(file.metadata().num_rows());
      for (int group = 0; group < file.metadata().num_row_groups(); ++group) {
        size_hint_ +=
            static_cast<std::uint64_t>(file.metadata().RowGroup(group)->total_byte_size());
      }
      if (!all) {
        first_name_ = file.name();
        all.emplace(file.names());
      }
      for (const std::string& name :
           options_.union_columns ? file.names().names() : std::vector<std::string>()) {
        all->add(name);
      }
      for (std::size_t i = 0; i < file.names().size(); ++i) {
        const std::string& name = file.names().names()[i];
        for (Formats* known : {&formats_[name], &loose_formats_[loose_form(name)]}) {
          if (std::count(known->begin(), known->end(), file.format(i)) == 0) {
            known->emplace_back(file.format(i));
          }
        }
      }
    }
    if (all) choose_columns(*all);
    divide_last_groups(rows);
  }

  const Columns& names() const { return names_; }

  // Returns the distinct formats that the parts have for a column. A folder's column is text.
  const Formats& formats(std::size_t column) const {
    static const Formats text{"u"};
    const std::string& name = names_.names()[column];
    const auto exact = formats_.find(name);
    if (exact == formats_.end()) return text;
    return all_names_.has_variants_of(name) ? exact->second : loose_formats_.at(loose_form(name));
  }

  // Decodes only the `wanted` columns; the others are null. Each is converted to its type in
  // `as_formats`, unless that is empty.
  void read_only(std::vector<bool> wanted, Formats as_formats) {
    wanted_ = std::move(wanted);
    as_formats_ = std::move(as_formats);
  }

  // Decodes only the columns that may be those members'.
  void read_only_for(std::span<const std::string> members) {
    for (std::size_t column = 0; column < names_.size(); ++column) {
      wanted_[column] = any_fits(members, names_.names()[column]);
    }
  }

  const std::vector<std::string>* column_names() const override {
    return names_.size() > 0 ? &names_.names() : nullptr;
  }

  // Gives the texts of a column's first values to `add`, for as long as that returns true. It looks
  // only at the start of each row group.
  void peek(std::size_t column, FunctionRef<bool(std::string_view)> add) const {
    constexpr std::size_t most_rows = 1000;
    bool wants_more = true;
    for (std::size_t split = 0; wants_more && split < groups_.splits(); ++split) {
      const auto [number, row_group] = groups_.locate(split);
      ParquetFile file(*files_, number, mib, context_.reservation());
      const std::optional<std::size_t> field = file.names().find(names_.names()[column]);
      for (const auto& [name, value] : field ? FolderColumns() : files_->folder_columns(number)) {
        if (loosely_equal(name, names_.names()[column])) wants_more = add(value);
      }
      if (!field || column_type(file.format(*field)).kind <= ColumnType::null) continue;
      const auto group = static_cast<int>(row_group);
      const auto rows = static_cast<std::size_t>(file.metadata().RowGroup(group)->num_rows());
      file.read({group, 0, std::min(rows, most_rows)}, {*field},
                [&](std::span<const ColumnData> data, std::size_t count) {
                  ValueText scratch;
                  for (std::size_t row = 0; wants_more && row < count; ++row) {
                    const std::size_t at = data[0].locate(row);
                    if (at != ColumnData::no_value) wants_more = add(data[0].text(at, scratch));
                  }
                });
    }
  }

  std::size_t splits() const override {
    return whole_groups_ + (groups_.splits() - whole_groups_) * pieces_;
  }
  std::uint64_t size_hint() const override { return size_hint_; }

  void read(formats::ReadTask& task) override {
    std::optional<Part> part;
    while (const auto split = task.next_split(splits())) {
      const auto [number, row_group, piece, pieces] = locate(*split);
      if (!part || part->number != number) {
        const std::lock_guard lock(footer_mutex_);
        map_columns(part.emplace(*this, number, task.memory()));
        footer_number_ = number;
        footer_ = part->file.footer();
      }
      task.begin_file(part->file.name(), options_.bad_rows, &names_.names());
      const parquet::FileMetaData& metadata = part->file.metadata();
      for (; part->groups_counted < static_cast<int>(row_group); ++part->groups_counted) {
        part->rows_before +=
            static_cast<std::uint64_t>(metadata.RowGroup(part->groups_counted)->num_rows());
      }
      const auto group = metadata.RowGroup(part->groups_counted);
      const auto all_rows = static_cast<std::size_t>(group->num_rows());
      const RowSpan span{part->groups_counted, all_rows * piece / pieces,
                         all_rows * (piece + 1) / pieces};
      task.set_line(part->rows_before + span.begin + 1);
      const auto emit = [&](std::span<const ColumnData> decoded, std::size_t rows) {
        for (std::size_t i = 0; i < decoded.size(); ++i) part->data[part->columns[i]] = decoded[i];
        widen(*part, rows);
        task.emit(ColumnBatch{names_, part->data, 0, rows});
      };
      part->file.read(span, part->fields, emit);
      if (part->file.has_truncated_times() && !has_warned_.exchange(true)) {
        context_.warn(
            message(printable(part->file.name()),
                    " has INT96 times, of which digits finer than a microsecond are dropped"));
      }
      task.advance(static_cast<std::uint64_t>(group->total_byte_size()) / pieces);
    }
  }

 private:
  // The file that a worker is reading.
  struct Part {
    Part(const ParquetReader& reader, std::size_t file_number, std::size_t memory)
        : number(file_number),
          file(*reader.files_, number, memory, reader.context_.reservation(),
               reader.footer_number_ == number ? reader.footer_.lock() : nullptr),
          folders(reader.files_->folder_columns(number)),
          data(reader.names_.size()) {}

    std::size_t number;
    ParquetFile file;
    FolderColumns folders;
    std::vector<ColumnData> data;      // for each of the input's columns
    std::vector<std::size_t> fields;   // the file's fields that are decoded
    std::vector<std::size_t> columns;  // for each of `fields`, which of the input's columns it is
    std::map<std::size_t, ColumnWidener> wideners;  // by the input's column
    int groups_counted = 0;
    std::uint64_t rows_before = 0;
  };

  // A split is the piece number `piece` of a row group that is divided into `pieces` equal ones.
  struct Split {
    std::size_t file;
    std::size_t row_group;
    std::size_t piece;
    std::size_t pieces;
  };

  Split locate(std::size_t split) const {
    const std::size_t past_whole = split - std::min(split, whole_groups_);
    const auto [file, row_group] = groups_.locate(split - past_whole + past_whole / pieces_);
    return {file, row_group, past_whole % pieces_, split < whole_groups_ ? 1 : pieces_};
  }

  // Divides row groups, so that workers end together and a file of one row group has work for
  // several. Only the last few are divided, since each piece must unpack the pages before it.
  void divide_last_groups(std::uint64_t rows) {
    constexpr std::size_t last_splits = 8;
    constexpr std::size_t least_rows = 50'000;
    const std::size_t groups = groups_.splits();
    const std::size_t divided = std::min(groups, last_splits / 2);
    whole_groups_ = groups - divided;
    if (groups > 0) {
      pieces_ = std::clamp<std::size_t>(rows / groups / least_rows, 1, last_splits / divided);
    }
  }

  void choose_columns(ColumnUnion& all) {
    for (std::size_t number = 0; number < files_->size(); ++number) {
      for (const auto& [name, value] : files_->folder_columns(number)) all.add(name);
    }
    all_names_ = Columns(all.take_names());
    std::vector<std::string> chosen;
    for (const std::string& name : options_.columns) {
      const std::optional<std::size_t> column = all_names_.find(name);
      if (!column) throw InputError(first_name_, 0, all_names_.why_not(name));
      if (std::count(chosen.begin(), chosen.end(), all_names_.names()[*column]) > 0) {
        throw UsageError(message("the column ", in_quotes(name), " is asked for twice"));
      }
      chosen.push_back(all_names_.names()[*column]);
    }
    names_ = chosen.empty() ? all_names_ : Columns(std::move(chosen));
    wanted_.assign(names_.size(), true);
    as_formats_.resize(names_.size());
  }

  void map_columns(Part& part) const {
    const Columns& own = part.file.names();
    const auto refuse = [&] {
      throw InputError(
          part.file.name(), 0,
          message("its columns are ", listed(own.names()), ", but those of the input are ",
                  listed(all_names_.names()), " (see ", Option::union_columns, ")"));
    };
    for (const std::string& name : own.names()) {
      if (!all_names_.mentions(name) && options_.columns.empty()) refuse();
    }
    for (std::size_t column = 0; column < names_.size(); ++column) {
      const std::string& name = names_.names()[column];
      const bool is_unmoved =
          options_.columns.empty() && column < own.size() && own.names()[column] == name;
      const auto folder =
          std::find_if(part.folders.begin(), part.folders.end(),
                       [&](const auto& each) { return loosely_equal(each.first, name); });
      if (const std::optional<std::size_t> field = is_unmoved ? column : own.find(name)) {
        if (wanted_[column]) map_field(part, column, *field);
      } else if (folder != part.folders.end()) {
        require_type(part, column, "u");
        if (!folder->second.empty()) part.data[column] = ColumnData(folder->second);
      } else if (!options_.union_columns) {
        refuse();
      }
    }
  }

  void map_field(Part& part, std::size_t column, std::size_t field) const {
    const std::string_view own_format = part.file.format(field);
    if (own_format != "n") require_type(part, column, own_format);
    if (column_type(own_format).kind == ColumnType::unreadable) {
      part.data[column] = ColumnData::unreadable();
    } else if (own_format != "n") {
      part.fields.push_back(field);
      part.columns.push_back(column);
      if (!as_formats_[column].empty() && !are_written_alike(own_format, as_formats_[column])) {
        part.wideners.emplace(column, as_formats_[column]);
      }
    }
  }

  void require_type(const Part& part, std::size_t column, std::string_view own_format) const {
    const std::string& format = as_formats_[column];
    if (format.empty() || are_written_alike(common_format(format, own_format), format)) return;
    throw InputError(
        part.file.name(), 0,
        message("its column ", in_quotes(names_.names()[column]), " has ",
                name_of_format(own_format), " where another part has ", name_of_format(format),
                ", and no type of the output holds both; write text instead"));
  }

  void widen(Part& part, std::size_t rows) const {
    for (auto& [column, widener] : part.wideners) {
      const std::optional<ColumnData> wider = widener.convert(part.data[column], rows);
      if (!wider) {
        throw InputError(part.file.name(), 0,
                         message("a time in its column ", in_quotes(names_.names()[column]),
                                 " is too far from 1970 for the finer unit that the output needs; "
                                 "write text instead"));
      }
      part.data[column] = *wider;
    }
  }

  formats::InputContext context_;
  ParquetOptions options_;
  std::unique_ptr<const formats::FileList> files_;
  SplitMap groups_;
  std::size_t whole_groups_ = 0;  // the count of leading row groups that are one split each
  std::size_t pieces_ = 1;        // the count of splits in each of the others
  std::uint64_t size_hint_ = 0;
  std::string first_name_;
  // The formats that the parts have for each column, by its exact and by its loose name.
  std::map<std::string, Formats> formats_;
  std::map<std::string, Formats> loose_formats_;
  // The last footer that a worker has parsed, which the others then reuse.
  std::mutex footer_mutex_;
  std::size_t footer_number_ = 0;
  std::weak_ptr<parquet::FileMetaData> footer_;
  std::atomic<bool> has_warned_ = false;
  Columns all_names_;
  Columns names_;
  std::vector<bool> wanted_;
  Formats as_formats_;
};

}  // namespace detail

}  // namespace mrjoin
