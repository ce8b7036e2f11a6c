// Parquet, over Apache Arrow's libparquet. With CMake, link Parquet::parquet_shared.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/formats/columns/item_columns.hpp"
#include "mrjoin/formats/columns/table_columns.hpp"
#include "mrjoin/formats/parquet/reader.hpp"
#include "mrjoin/formats/parquet/writer.hpp"
#include "mrjoin/io/text/signatures.hpp"
#include "mrjoin/table_join.hpp"

namespace mrjoin {

// Parquet as an input. Its mapper gets a `ColumnRow`. `path` is a file, a glob or a directory.
class Parquet {
 public:
  using Item = ColumnRow;

  explicit Parquet(std::string path, ParquetOptions options = {})
      : path_(std::move(path)), options_(std::move(options)) {}

  std::string name() const { return path_; }
  std::unique_ptr<formats::Reader> open(formats::InputContext& context) const {
    auto reader = std::make_unique<detail::ParquetReader>(context, path_, options_);
    if (!context.members().empty()) reader->read_only_for(context.members());
    return reader;
  }

  using Batch = const detail::ColumnBatch;
  template <class Visit>
  [[gnu::always_inline]] static void for_each(Batch& batch, formats::ReadTask& task,
                                              Visit&& visit) {
    detail::ColumnLoop::for_each(batch, task, visit);
  }

 private:
  std::string path_;
  ParquetOptions options_;
};

// Parquet as the format of an output: `Output::file("out.parquet", ParquetFormat{{"id", "name"}})`.
struct ParquetFormat {
  // The names of an item's fields. Default: its members' names, or those of a `TableJoin`.
  std::vector<std::string> columns{};
  // The codec, as libparquet names it: uncompressed, snappy, gzip, zstd, lz4 or brotli.
  std::string compression = "snappy";

  static constexpr bool omits_fields = true;
  static std::string extension() { return ".parquet"; }

  template <class Item>
  detail::ItemColumnWriter writer(const formats::OutputContext& context) const {
    return detail::ItemColumnWriter(detail::schema_of<Item>(columns, context));
  }
  template <class Item>
  detail::ParquetFileWriter file_writer(const formats::OutputContext& context,
                                        formats::FileSink& sink) const {
    return file_writer_of(detail::schema_of<Item>(columns, context), context, sink);
  }

  detail::ParquetFileWriter file_writer_of(detail::ColumnSchema schema,
                                           const formats::OutputContext& context,
                                           formats::FileSink& sink) const {
    return {std::move(schema), compression, context, sink};
  }

  template <std::same_as<ParquetFormat> Self = ParquetFormat>
  auto for_tables(const detail::Target& destination) const {
    return std::make_shared<detail::ColumnTableOutput<Self>>(destination, *this);
  }
};

namespace detail {

class ParquetTable final : public TableSource {
 public:
  ParquetTable(const Table& table, const std::vector<ColumnQuestions>& questions,
               Storage& storage) {
    nulls = NullTexts(table.options.nulls, false);
    formats::InputContext context(storage);
    reader_ = std::make_shared<ParquetReader>(
        context, table.path,
        ParquetOptions{.bad_rows = table.options.bad_rows,
                       .union_columns = table.options.union_columns});
    shape.columns = std::make_shared<const Columns>(renamed(parquet().names().names(), table));
    for (std::size_t column = 0; column < shape.columns->size(); ++column) {
      shape.types.push_back(widest_format(column));
    }
    first_values.resize(shape.columns->size());
    for (const ColumnQuestions& asked : questions) peek(asked, notation_of(table));
  }

  ValueKind type_of(std::size_t column) const override {
    ValueKind kind = ValueKind::text;
    for (const std::string& format : parquet().formats(column)) {
      kind = common_kind(kind, kind_of_format(format));
    }
    return kind;
  }

  bool prints_canonically(std::size_t column) const override {
    const ParquetReader::Formats& all = parquet().formats(column);
    return std::all_of(all.begin(), all.end(), [](const std::string& format) {
      return format.size() == 1 && format.find_first_of("csilCSILbn") == 0;
    });
  }

  PlanPtr plan(const std::string& path, const SideSettings& settings, RecordForm form) override {
    std::vector<bool> wanted(shape.types.size());
    const auto want = [&](std::size_t column) {
      wanted[column] = true;
      if (column_type(shape.types[column]).kind != ColumnType::unreadable) return;
      throw InputError(
          path, 0,
          message("column ", in_quotes(shape.columns->names()[column]),
                  " is nested, or of another type that cannot be read; leave it out with ",
                  Option::drop, " or ", Option::select));
    };
    for (const KeyColumn& column : settings.key_columns) want(column.position);
    ParquetReader::Formats written(shape.types.size());
    for (const Segment& segment : *settings.segments) {
      const bool keeps_types = segment.form == Segment::cells;
      for (const ColumnRange range : segment.ranges) {
        for (std::size_t column = range.first; column < range.first + range.count; ++column) {
          want(column);
          if (keeps_types) written[column] = shape.types[column];
        }
      }
    }
    parquet().read_only(std::move(wanted), std::move(written));
    return plan_table<Parquet>({path, &reader_, false}, settings, form);
  }

 private:
  ParquetReader& parquet() const { return static_cast<ParquetReader&>(*reader_); }

  // Returns a format that holds the column's values in all parts. A part whose type has none in
  // common with the others is refused only once an output needs one.
  std::string widest_format(std::size_t column) const {
    std::string widest = "n";
    for (const std::string& format : parquet().formats(column)) {
      if (std::string common = common_format(widest, format); !common.empty()) {
        widest = std::move(common);
      }
    }
    return widest;
  }

  void peek(ColumnQuestions asked, const Notation& notation) {
    const std::optional<std::size_t> column = key_column(*shape.columns, asked.column);
    if (!column || (type_of(*column) != ValueKind::text && type_of(*column) != ValueKind::number)) {
      return;
    }
    asked.questions.kind &= type_of(*column) == ValueKind::text;
    FirstValuesFinder finder(asked.questions, notation, nulls);
    if (!finder.wants_more()) return;
    parquet().peek(*column, [&](std::string_view text) {
      finder.add(text);
      return finder.wants_more();
    });
    first_values[*column] = finder.found();
  }

  ReaderPtr reader_;
};

}  // namespace detail

// Returns the format to pass to `TableJoin::also_read`.
inline TableFormat parquet_tables() {
  using namespace detail;
  static constexpr TableReading reading{
      parquet_magic,
      [](const Table& table, const std::vector<ColumnQuestions>& questions,
         Storage& storage) -> std::unique_ptr<TableSource> {
        return std::make_unique<ParquetTable>(table, questions, storage);
      }};
  return &reading;
}

}  // namespace mrjoin
