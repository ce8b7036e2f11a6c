// Hands the rows of delimited text to a visitor, and deals with blank and bad ones.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/io/row.hpp"
#include "mrjoin/io/text/header.hpp"
#include "mrjoin/io/text/text_cursor.hpp"

namespace mrjoin::detail {

class DelimitedReader : public Reader {
 public:
  DelimitedReader(Environment& environment, const std::string& path, DelimitedOptions options)
      : environment_(environment),
        options_(std::move(options)),
        files_(environment, path, options_.encoding, *skipped(),
               [this](Window& window, const TextFile& file, const TextFile* first) {
                 return inspect(window, file, first);
               }) {}

  std::size_t splits() const { return files_.splits().splits(); }
  std::uint64_t size_hint() const { return files_.size_hint(); }
  Upstream upstream() const { return files_.upstream(); }
  // That of the first file with any rows or a header. Null if there is none.
  std::shared_ptr<const Layout> layout() const {
    return files_.first() != nullptr ? files_.first()->layout : nullptr;
  }

  template <class Visitor>
  void read(Task& task, Visitor& visitor) {
    if (layout() == nullptr) return;
    Cursor cursor(*this, task);
    Row row(layout()->columns, options_.nulls, cursor);
    cursor.read(visitor, [&] { deliver(cursor, row, visitor); });
  }

 private:
  static constexpr std::uint64_t most_warnings = 3;

  class Cursor final : public TextCursor {
   public:
    Cursor(DelimitedReader& reader, Task& task)
        : TextCursor(reader.files_, task), reader_(reader) {}

    std::size_t column(std::string_view name) override {
      const Columns& columns = reader_.files_.first()->layout->columns;
      if (const auto found = columns.find(name)) return *found;
      throw InputError(file(), reader_.options_.header ? layout().data_line - 1 : 0,
                       columns.why_not(name));
    }

    void skip(std::string_view cause) override {
      if (!may_skip()) Origin::skip(cause);
      count_bad(cause, "skipped");
    }

    void count_bad(std::string_view cause, std::string_view fate) {
      if (std::exchange(last_bad_, row_place()) == row_place()) return;
      ++bad;
      if (!reader_.warns() || reader_.warnings_++ >= most_warnings) return;
      reader_.environment_.warn(
          message(printable(file()), ":", line(), ": ", fate, " a bad row: ", cause));
    }

    bool in_row = false;
    std::uint64_t bad = 0;  // in this chunk

   private:
    bool may_skip() const { return in_row && reader_.options_.bad_rows == BadRows::skip; }
    bool shows_cause() const override { return !may_skip() || reader_.warns(); }

    DelimitedReader& reader_;
    std::pair<std::size_t, std::uint64_t> last_bad_{SIZE_MAX, 0};
  };

  bool warns() const { return warnings_.load(std::memory_order_relaxed) < most_warnings; }

  Layout inspect(Window& window, const TextFile& file, const TextFile* first) {
    Layout layout = HeaderFinder(window, file.name, options_, environment_)
                        .find(first != nullptr ? first->layout.get() : nullptr);
    if (!options_.header) return layout;
    if (layout.columns.size() == 0) {
      if (file.input.is_part) return layout;
      throw InputError(file.name, 0, "it is empty, where a header was expected (see --no-header)");
    }
    if (first != nullptr) {
      layout.order = align_columns(first->layout->columns, layout.columns, file.name, first->name);
    }
    return layout;
  }

  // The bytes that a blank line or a comment can start with.
  static std::array<bool, 256> suspect_starts(const Dialect& dialect) {
    std::array<bool, 256> suspect{};
    for (const char byte : {' ', '\t', '\r', '\n', '"', dialect.delimiter[0], dialect.comment[0]}) {
      suspect[static_cast<unsigned char>(byte)] = true;
    }
    return suspect;
  }

  template <class Visitor>
  void deliver(Cursor& cursor, Row& row, Visitor& visitor) {
    const Layout& layout = cursor.layout();
    const char* const text = cursor.text();
    const bool has_quotes = layout.dialect.quotes
                                ? cursor.index().has_quotes()
                                : cursor.indexed_text().find('"') != std::string_view::npos;
    row.set_chunk(text, layout, has_quotes, cursor.index().has_stray_quotes());
    const std::array<bool, 256> suspect = suspect_starts(layout.dialect);
    const std::size_t width = row.size();
    const std::size_t plain_width = layout.trailing_delimiter ? 0 : width;
    std::uint64_t blank = 0;
    cursor.in_row = true;
    cursor.for_each_row(
        [&](const std::uint32_t* bounds, std::size_t fields) __attribute__((always_inline)) {
          row.set_row(bounds);
          const bool is_suspect = suspect[static_cast<unsigned char>(text[bounds[0]])];
          if (fields != plain_width || is_suspect) [[unlikely]] {
            const std::string_view line(text + bounds[0], bounds[fields] - bounds[0] - 1);
            if (layout.trailing_delimiter && fields > 1 &&
                ends_empty(layout.dialect, text, bounds + fields)) {
              --fields;
            }
            if ((fields != width || is_suspect) && !admit(cursor, line, fields, blank)) return;
            row.set_field_count(fields);
          }
          try {
            visitor(std::as_const(row));
          } catch (const SkipRow&) {  // NOLINT(bugprone-empty-catch): `reject` has counted it
          }
          if (fields != width) row.set_field_count(width);
        });
    cursor.in_row = false;
    skipped()->add_bad(environment_, std::exchange(cursor.bad, 0));
    skipped()->add_blank(environment_, blank);
  }

  // Whether the field that ends at the bound `last` is empty.
  static bool ends_empty(const Dialect& dialect, const char* text, const std::uint32_t* last) {
    const std::size_t start = dialect.past_delimiter(text, last[-1] - 1);
    return start == *last - 1 || (start + 2 == *last - 1 && dialect.quotes && text[start] == '"');
  }

  // Decides about a row that is not plainly good.
  [[gnu::noinline]] bool admit(Cursor& cursor, std::string_view line, std::size_t fields,
                               std::uint64_t& blank) {
    const Layout& layout = cursor.layout();
    if (layout.dialect.is_comment(line)) return false;
    if (is_blank(line, layout.dialect)) {
      ++blank;
      return false;
    }
    const std::size_t width = layout.columns.size();
    if (fields == width) return true;
    const auto cause = [&] {
      return message("the row has ", counted(fields, "field"), ", but ",
                     options_.header            ? "the header has "
                     : options_.columns.empty() ? "the first row has "
                                                : "the columns named are ",
                     width);
    };
    const bool pad = options_.bad_rows == BadRows::pad && fields < width;
    if (!pad && options_.bad_rows != BadRows::skip) {
      throw InputError(cursor.file(), cursor.line(),
                       message(cause(), ": ", in_quotes(line), " (see --bad-rows)"));
    }
    cursor.count_bad(warns() ? cause() : std::string(), pad ? "padded" : "skipped");
    return pad;
  }

  Environment& environment_;
  DelimitedOptions options_;
  std::atomic<std::uint64_t> warnings_ = 0;
  TextFiles files_;
};

}  // namespace mrjoin::detail
