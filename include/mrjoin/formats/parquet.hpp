// Parquet. With CMake, link mrjoin::parquet, which brings the codecs that are installed. Otherwise
// define the MRJOIN_WITH_ macro of each, and link its library.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mrjoin/platform/hide_macros.hpp"

#include "mrjoin/formats/columns/item_columns.hpp"
#include "mrjoin/formats/parquet/table_input.hpp"
#include "mrjoin/formats/parquet/table_output.hpp"
#include "mrjoin/io/text/signatures.hpp"
#include "mrjoin/platform/path.hpp"
#include "mrjoin/table_join.hpp"

namespace mrjoin {

// Parquet as an input. Its mapper gets a `ColumnRow`. `path` is a file, a glob or a directory.
class Parquet : public detail::bases::ColumnFormat {
 public:
  explicit Parquet(Path path, ParquetOptions options = {})
      : path_(std::move(path)), options_(std::move(options)) {}

  std::string name() const { return path_; }

  std::unique_ptr<formats::Reader> open(formats::InputContext& context) const {
    using namespace detail::parquet;
    const bool takes_all = context.members().empty();
    const auto is_member = [&](const std::string& name) {
      return detail::any_fits(context.members(), name);
    };
    auto reader = std::make_unique<GroupReader>(
        context, Parts(context, path_, options_, is_member, takes_all), options_.bad_rows);
    for (std::size_t column = 0; !takes_all && column < reader->parts().size(); ++column) {
      reader->uses()[column].is_decoded = is_member(reader->parts().name_of(column));
    }
    return reader;
  }

 private:
  Path path_;
  ParquetOptions options_;
};

// Parquet as the format of an output: `Output::file("out.parquet", ParquetFormat{{"id", "name"}})`.
struct ParquetFormat {
  // The names of an item's fields. Default: its members' names, or those of a `TableJoin`.
  std::vector<std::string> columns{};
  // The codec: uncompressed, snappy, gzip, zstd, lz4 or brotli.
  std::string compression = "snappy";

  static constexpr bool omits_fields = true;
  static std::string extension() { return ".parquet"; }

  template <class Item>
  detail::parquet::PieceWriter<detail::ItemColumnWriter> writer(
      const formats::OutputContext& context) const {
    return {std::make_shared<const detail::ColumnSchema>(detail::schema_of<Item>(columns, context)),
            compression, context};
  }
  template <class Item>
  detail::parquet::FileWriter file_writer(const formats::OutputContext& context,
                                          formats::FileSink& sink) const {
    return {detail::schema_of<Item>(columns, context), compression, context, sink};
  }

  auto for_tables(const detail::Target& destination) const {
    return std::make_shared<detail::parquet::ParquetOutput>(destination, columns, compression);
  }
};

// Returns the format to pass to `TableJoin::also_read`.
inline TableFormat parquet_tables() {
  using namespace detail;
  static constexpr TableReading reading{
      parquet_magic,
      [](const Table& table, const std::vector<ColumnQuestions>& questions,
         Storage& storage) -> std::unique_ptr<TableSource> {
        return std::make_unique<parquet::ParquetTable>(table, questions, storage);
      }};
  return &reading;
}

}  // namespace mrjoin

#include "mrjoin/platform/restore_macros.hpp"
