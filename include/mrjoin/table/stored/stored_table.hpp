// A lookup file as a table. A join uses its index if the keys are made as the stored ones were.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/io/files/storage.hpp"
#include "mrjoin/plan/nodes/lookup_file.hpp"
#include "mrjoin/table/input/table_source.hpp"
#include "mrjoin/table/stored/stored_row.hpp"

namespace mrjoin::detail {

// Returns a text that is the same for two sides only if they make the same keys of the same rows.
inline std::string key_type_of(const SideSettings& side, const Table& table) {
  const auto word_if = [](bool is_set, std::string_view word) { return is_set ? word : ""; };
  std::string text =
      message(side.key.ordered, " ordered", word_if(side.key.is_half_open, ", half open"),
              word_if(side.key.nulls_equal, ", nulls equal"));
  for (const KeyColumn& column : side.key_columns) {
    text += message("; column ", column.position, " as ", plural_of(column.kind),
                    word_if(column.role != KeyColumn::equal, ", required"),
                    word_if(column.comparison.trim, ", trimmed"),
                    word_if(column.comparison.ignore_case, ", in any case"),
                    word_if(column.comparison.assume_utc, ", in UTC"),
                    word_if(column.unicode != nullptr, ", normalised"),
                    word_if(column.notation.decimal_comma, ", with a decimal comma"),
                    word_if(!column.notation.time_format.empty(), json_string(table.time_format)));
  }
  for (const std::string& null : side.nulls.named()) text += message("; null ", json_string(null));
  return text;
}

class StoredTable final : public TableSource {
 public:
  StoredTable(Table table, const std::vector<ColumnQuestions>& questions, Storage& storage)
      : table_(std::move(table)) {
    file_ = open_lookup_file(storage.local_path(table_.path), table_.path);
    storage.environment().declare_input(file_->info, table_.path);
    const prepared::Description& stored = file_->description;
    if (stored.columns.empty()) {
      throw InputError(table_.path, 0,
                       "it holds a program's own types, which only a LookupFile can read");
    }
    std::vector<std::string> named = stored.nulls;
    for (const std::string& null : table_.options.nulls) {
      if (std::count(named.begin(), named.end(), null) == 0) named.push_back(null);
    }
    nulls = NullTexts(std::move(named), true);
    shape.columns = std::make_shared<const Columns>(renamed(stored.columns, table_));
    require_notation();
    delimiter = stored.delimiter;
    has_header = stored.has_header;
    first_values.resize(stored.columns.size());
    for (const ColumnQuestions& asked : questions) peek(asked);
  }

  bool is_delimited() const override { return true; }

  PlanPtr plan(const std::string& path, const SideSettings& settings, RecordForm form) override {
    // A column for a later join may make any row a bad one.
    const auto is_later_key = [](const Segment& segment) { return segment.form == Segment::key; };
    if (key_type_of(settings, table_) == file_->description.key_type &&
        std::none_of(settings.segments->begin(), settings.segments->end(), is_later_key)) {
      return lookup_file_node(file_, form, RowValues(*this, settings));
    }
    reader_ = std::make_shared<Scan>(*this);
    return plan_table<Scan>({path, &reader_}, settings, form);
  }

 private:
  // Makes the value that the table's mapper would have written.
  class RowValues {
   public:
    RowValues(const StoredTable& table, const SideSettings& settings)
        : table_(table), settings_(settings), mapper_(settings), row_(table.names(), table.nulls) {}
    RowValues(const RowValues& other) : RowValues(other.table_, other.settings_) {}

    std::string_view operator()(std::string_view stored) {
      value_.clear();
      if (settings_.with_row_id) value_.append(row_id_of(stored.data()));
      row_.load(without_row_id(stored));
      mapper_.append_segments(row_, value_);
      return value_.view();
    }

   private:
    const StoredTable& table_;
    const SideSettings& settings_;
    TableMapper<StoredRow> mapper_;
    StoredRow row_;
    ByteBuffer value_;
  };

  // Reads all rows, in the order of their source.
  class Scan final : public Reader {
   public:
    using Item = StoredRow;
    struct Batch {
      std::string_view records;
      StoredRow& row;
    };

    explicit Scan(const StoredTable& table) : table_(table), image_(table.file_->image) {
      properties_.size = image_.start_of_split(image_.splits());
      properties_.supports_sampling = true;
    }

    std::size_t splits() const override { return image_.splits(); }

    void read(ReadTask& task) override {
      StoredRow row(table_.names(), table_.nulls);
      while (const auto split = task.next_split(splits())) {
        task.begin_file(image_.name(), table_.table_.options.bad_rows);
        Batch batch{image_.split(*split), row};
        task.emit(batch, batch.records);
        task.advance(batch.records.size());
      }
    }

    template <class Visit>
    static void for_each(Batch& batch, ReadTask& task, Visit&& visit) {
      stored::for_each(batch.records, [&](const Record& record) {
        task.set_line(prepared::number_of(record.value) + 1);
        batch.row.load(without_row_id(record.value));
        visit(std::as_const(batch.row));
      });
    }

   private:
    const StoredTable& table_;
    const prepared::Image& image_;
  };

  const std::vector<std::string>& names() const { return shape.columns->names(); }

  // Without its notation, a column could be read as other values than were stored.
  void require_notation() const {
    if (!table_.time_format.empty() || table_.decimal_comma) return;
    const std::vector<std::uint64_t>& notated = file_->description.notated;
    for (const std::string& name : table_.key) {
      const auto column = key_column(*shape.columns, name);
      if (!column || std::count(notated.begin(), notated.end(), *column) == 0) continue;
      throw InputError(table_.path, 0,
                       message("column ", in_quotes(name), " was stored with ", Option::time_format,
                               " or ", Option::decimal_comma, "; give that for this table again"));
    }
  }

  void peek(const ColumnQuestions& asked) {
    const auto column = key_column(*shape.columns, asked.column);
    if (!column) return;
    const prepared::Image& image = file_->image;
    FirstValuesFinder finder(asked.questions, notation_of(table_), nulls);
    StoredRow row(names(), nulls);
    const std::uint64_t end = image.start_of_split(image.splits());
    for (std::uint64_t at = prepared::first_record; at < end && finder.wants_more();) {
      const Record record = image.record(at);
      at += stored::size(record);
      row.load(without_row_id(record.value));
      finder.add(row[*column]);
    }
    first_values[*column] = finder.found();
  }

  Table table_;
  OpenLookupFilePtr file_;
  ReaderPtr reader_;
};

}  // namespace mrjoin::detail
