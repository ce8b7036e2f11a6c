// Parquet as a table of a join.
#pragma once

#include <bit>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/formats/parquet/read/reader.hpp"
#include "mrjoin/table/input/table_source.hpp"

namespace mrjoin::detail::parquet {

class ParquetTable final : public TableSource {
 public:
  ParquetTable(const Table& table, const std::vector<ColumnQuestions>& questions,
               Storage& storage) {
    nulls = NullTexts(table.options.nulls, false);
    formats::InputContext context(storage);
    const auto every_member = [](const std::string& /*path*/) { return true; };
    reader_ = std::make_shared<GroupReader>(
        context,
        Parts(context, table.path, {.union_columns = table.options.union_columns}, every_member,
              false),
        table.options.bad_rows);
    const std::vector<std::string>& all = reader().parts().names().names();
    const auto members = all.begin() + static_cast<std::ptrdiff_t>(reader().parts().own_columns());
    std::vector<std::string> names = renamed({all.begin(), members}, table);
    names.insert(names.end(), members, all.end());
    shape.hidden = static_cast<std::size_t>(all.end() - members);
    shape.columns = std::make_shared<const Columns>(std::move(names));
    for (std::size_t column = 0; column < all.size(); ++column) describe(column);
    const Findings found = storage.once([&] {
      Findings bytes{std::string(all.size(), std::bit_cast<char>(FirstValues()))};
      for (const ColumnQuestions& asked : questions) peek(asked, notation_of(table), bytes[0]);
      return bytes;
    });
    for (const char byte : found[0]) first_values.push_back(std::bit_cast<FirstValues>(byte));
  }

  ValueKind type_of(std::size_t column) const override { return kinds_[column]; }
  bool prints_canonically(std::size_t column) const override { return are_canonical_[column]; }
  bool can_lend() const override { return nulls.named().empty(); }

  PlanPtr plan(const std::string& path, const SideSettings& settings, RecordForm form) override {
    std::vector<ColumnUse>& uses = reader().uses();
    for (ColumnUse& use : uses) use.is_decoded = false;
    const auto use_of = [&](std::size_t column) -> ColumnUse& {
      if (shape.types[column] != unreadable_format) return uses[column];
      throw InputError(path, 0,
                       message("column ", in_quotes(shape.columns->names()[column]),
                               " has a type that cannot be read; leave it out with ", Option::drop,
                               " or ", Option::select));
    };
    for (const KeyColumn& column : settings.key_columns) use_of(column.position).is_decoded = true;
    for (const Segment& segment : *settings.segments) {
      const bool may_be_lent = segment.form == Segment::unlent_cells;
      for (const ColumnRange range : segment.ranges) {
        for (std::size_t column = range.first; column < range.first + range.count; ++column) {
          ColumnUse& use = use_of(column);
          (may_be_lent ? use.is_carried : use.is_decoded) = true;
          if (may_be_lent) use.carried_tree = shape.origins[column];
          if (may_be_lent || segment.form == Segment::cells) {
            use.written_format = shape.types[column];
          }
        }
      }
    }
    if (has_plain_key(settings)) {
      reader().skip_groups_by({settings.key_columns[0].position, settings.key});
    }
    return plan_table<bases::ColumnFormat>({path, &reader_}, settings, form);
  }

 private:
  GroupReader& reader() const { return static_cast<GroupReader&>(*reader_); }

  // Finds a format that holds the column's values in all parts, or text if it is a folder's. A part
  // whose type has none in common with the others is refused only once an output needs one.
  void describe(std::size_t column) {
    const std::vector<const FileColumn*> variants = reader().parts().variants_of(column);
    std::string widest = variants.empty() ? "u" : "n";
    std::optional<std::string> origin;
    ValueKind kind = ValueKind::text;
    bool is_canonical = !variants.empty();
    for (const FileColumn* const own : variants) {
      if (std::string common = common_format(widest, own->format); !common.empty()) {
        widest = std::move(common);
      }
      if (own->format != "n") {
        origin = origin.value_or(own->saved_tree) == own->saved_tree ? own->saved_tree : "";
      }
      kind = common_kind(kind, kind_of_format(own->format));
      is_canonical &= own->format.size() == 1 && own->format.find_first_of("csilCSILbn") == 0;
    }
    shape.types.push_back(std::move(widest));
    shape.origins.push_back(origin.value_or(""));
    kinds_.push_back(kind);
    are_canonical_.push_back(is_canonical);
  }

  // Returns true if the key is one column, and orders as that column's statistics do.
  bool has_plain_key(const SideSettings& settings) const {
    if (settings.key_columns.size() != 1 || settings.key.ordered > 0 || settings.key.nulls_equal ||
        !nulls.named().empty()) {
      return false;
    }
    const KeyColumn& key = settings.key_columns[0];
    return key.kind == ValueKind::text ? key.is_plain() : key.notation.time_format.empty();
  }

  // `found` has the byte of each column's `FirstValues`.
  void peek(ColumnQuestions asked, const Notation& notation, std::string& found) const {
    const std::optional<std::size_t> column = key_column(*shape.columns, asked.column);
    if (!column || (type_of(*column) != ValueKind::text && type_of(*column) != ValueKind::number)) {
      return;
    }
    asked.questions.kind &= type_of(*column) == ValueKind::text;
    FirstValuesFinder finder(asked.questions, notation, nulls);
    if (!finder.wants_more()) return;
    reader().peek(*column, [&](std::string_view text) {
      finder.add(text);
      return finder.wants_more();
    });
    found[*column] = std::bit_cast<char>(finder.found());
  }

  ReaderPtr reader_;
  std::vector<ValueKind> kinds_;
  std::vector<bool> are_canonical_;
};

}  // namespace mrjoin::detail::parquet
