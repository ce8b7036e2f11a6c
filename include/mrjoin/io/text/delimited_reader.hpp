// Hands the rows of delimited text to a visitor, and deals with blank and bad ones.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/io/text/header.hpp"
#include "mrjoin/io/text/quoting.hpp"
#include "mrjoin/io/text/row_loop.hpp"
#include "mrjoin/io/text/text_cursor.hpp"

namespace mrjoin::detail {

// The first few bad rows of an input get a warning each.
class BadRowWarnings {
 public:
  bool are_wanted() const { return given_.load(std::memory_order_relaxed) < most; }
  // Returns whether the caller may give one.
  bool claim() { return are_wanted() && given_++ < most; }

 private:
  static constexpr std::uint64_t most = 3;

  std::atomic<std::uint64_t> given_ = 0;
};

// One worker's.
class DelimitedCursor final : private RowBatch, public TextCursor {
 public:
  DelimitedCursor(TextFiles& files, Task& task, const DelimitedOptions& options,
                  BadRowWarnings& warnings)
      : TextCursor(files, task, *this),
        options_(options),
        environment_(task.environment()),
        skipped_(files.skipped()),
        warnings_(warnings),
        columns_(files.first()->layout->columns),
        row_(columns_, options.nulls, *this) {
    row = &row_;
  }

  std::size_t column(std::string_view name) override {
    if (const auto found = columns_.find(name)) return *found;
    throw InputError(file(), options_.header ? layout().data_line - 1 : 0, columns_.why_not(name));
  }

  void skip(std::string_view cause) override {
    if (!may_skip()) Origin::skip(cause);
    count_bad(cause, "skipped");
  }

 private:
  void deliver(BatchVisitor& visitor) override {
    const Dialect& dialect = layout().dialect;
    const bool has_quotes = dialect.quotes ? index().has_quotes() : lent.find('"') != lent.npos;
    row_.set_chunk(RowBatch::text, layout(), has_quotes, index().has_stray_quotes());
    trailing_delimiter = layout().trailing_delimiter;
    is_suspect = {};
    for (const char byte : {' ', '\t', '\r', '\n', '"', dialect.delimiter[0], dialect.comment[0]}) {
      is_suspect[static_cast<unsigned char>(byte)] = true;
    }
    in_rows_ = true;
    visitor.visit(*this);
    in_rows_ = false;
    skipped_.add_bad(environment_, std::exchange(bad_rows_, 0));
  }

  std::size_t admit(const std::uint32_t* row_bounds, std::size_t fields) override {
    const Dialect& dialect = layout().dialect;
    const char* const data = RowBatch::text;
    const std::string_view whole(data + row_bounds[0], row_bounds[fields] - row_bounds[0] - 1);
    if (dialect.is_comment(whole)) return 0;
    if (is_blank(whole, dialect)) {
      ++blank_rows;
      return 0;
    }
    if (trailing_delimiter && fields > 1 && ends_empty(dialect, data, row_bounds + fields)) {
      --fields;
    }
    const std::size_t width = columns_.size();
    if (fields == width) return fields;
    const auto cause = [&] {
      return message("the row has ", counted(fields, "field"), ", but ",
                     options_.header            ? "the header has "
                     : options_.columns.empty() ? "the first row has "
                                                : "the columns named are ",
                     width);
    };
    const bool pad = options_.bad_rows == BadRows::pad && fields < width;
    if (!pad && options_.bad_rows != BadRows::skip) {
      throw InputError(file(), line(),
                       message(cause(), ": ", in_quotes(whole), " (see ", Option::bad_rows, ")"));
    }
    count_bad(warnings_.are_wanted() ? cause() : std::string(), pad ? "padded" : "skipped");
    return pad ? fields : 0;
  }

  // Whether the field that ends at the bound `last` is empty.
  static bool ends_empty(const Dialect& dialect, const char* text, const std::uint32_t* last) {
    const std::size_t start = dialect.past_delimiter(text, last[-1] - 1);
    return start == *last - 1 || (start + 2 == *last - 1 && dialect.quotes && text[start] == '"');
  }

  // A row counts once, however often its mapper says that it is bad.
  void count_bad(std::string_view cause, std::string_view fate) {
    if (std::exchange(last_bad_, row_place()) == row_place()) return;
    ++bad_rows_;
    if (!warnings_.claim()) return;
    environment_.warn(message(printable(file()), ":", line(), ": ", fate, " a bad row: ", cause));
  }

  bool may_skip() const { return in_rows_ && options_.bad_rows == BadRows::skip; }
  bool shows_cause() const override { return !may_skip() || warnings_.are_wanted(); }

  const DelimitedOptions& options_;
  Environment& environment_;
  SkippedRows& skipped_;
  BadRowWarnings& warnings_;
  const Columns& columns_;
  Row row_;
  bool in_rows_ = false;  // rather than in a mapper's `setup` or `cleanup`
  std::uint64_t bad_rows_ = 0;
  std::pair<std::size_t, std::uint64_t> last_bad_{SIZE_MAX, 0};
};

class DelimitedReader final : public Reader {
 public:
  DelimitedReader(Storage& storage, const InputPlace& place, DelimitedOptions options)
      : environment_(storage.environment()),
        options_(checked(std::move(options))),
        files_(storage, place, *skipped(),
               {options_.encoding,
                [this](Window& window, const TextFile& file, const TextFile* first) {
                  return inspect(window, file, first);
                }}) {}

  std::size_t splits() const override { return files_.splits().splits(); }
  std::uint64_t size_hint() const override { return files_.size_hint(); }
  Lineage lineage() const override { return files_.lineage(); }

  // That of the first file with any rows or a header. Null if there is none.
  std::shared_ptr<const Layout> layout() const {
    return files_.first() != nullptr ? files_.first()->layout : nullptr;
  }

  void read(Task& task, BatchVisitor& visitor) override {
    if (files_.first() != nullptr) DelimitedCursor(files_, task, options_, warnings_).read(visitor);
  }

 private:
  static DelimitedOptions checked(DelimitedOptions options) {
    check_delimiter(options.delimiter);
    return options;
  }

  Layout inspect(Window& window, const TextFile& file, const TextFile* first) {
    Layout layout = HeaderFinder(window, file.name, options_, environment_)
                        .find(first != nullptr ? first->layout.get() : nullptr);
    if (!options_.header) return layout;
    if (layout.columns.size() == 0) {
      if (file.input.is_part) return layout;
      throw InputError(
          file.name, 0,
          message("it is empty, where a header was expected (see ", Option::no_header, ")"));
    }
    if (first != nullptr) {
      layout.order = align_columns(first->layout->columns, layout.columns, file.name, first->name);
    }
    return layout;
  }

  Environment& environment_;
  DelimitedOptions options_;
  BadRowWarnings warnings_;
  TextFiles files_;
};

}  // namespace mrjoin::detail
