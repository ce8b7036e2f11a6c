// Emits the rows of delimited text, and deals with blank and bad ones.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/delimited/align_columns.hpp"
#include "mrjoin/io/delimited/false_rows.hpp"
#include "mrjoin/io/delimited/header.hpp"
#include "mrjoin/io/delimited/more_columns.hpp"
#include "mrjoin/io/delimited/row_loop.hpp"
#include "mrjoin/io/text/quoting.hpp"
#include "mrjoin/io/text/text_cursor.hpp"

namespace mrjoin::detail {

// Not thread-safe: each worker has its own.
class DelimitedCursor final : private RowBatch, public TextCursor {
 public:
  // `all_columns` is null unless the input has others than those of its first file.
  DelimitedCursor(TextFiles& files, ReadTask& task, const DelimitedOptions& options,
                  const Columns* all_columns, bool checks_header)
      : TextCursor(files, task, *this, options.bad_rows),
        options_(options),
        has_more_columns_(all_columns != nullptr),
        columns_(has_more_columns_ ? *all_columns : files.first()->layout->columns),
        row_(columns_, options, *this),
        checks_header_(checks_header) {
    row = &row_;
  }

  void read(ReadTask& task) {
    TextCursor::read([&] {
      prepare_chunk();
      // The mapper's use of a name in the first rows shows that a doubtful header is one.
      const bool is_in_doubt = checks_header_ && !layout().doubt.empty() && rows > 0 &&
                               line() == layout().data_line && layout().header_line > 0;
      row_.quick_names_ = is_in_doubt ? &no_names_ : &columns_;
      task.emit(static_cast<RowBatch&>(*this), whole);
      if (is_in_doubt && !row_.are_names_used_) {
        throw InputError(file(), layout().header_line, layout().doubt);
      }
    });
  }

  std::size_t column(std::string_view name) override {
    row_.are_names_used_ = true;
    if (const auto found = columns_.find(name)) return *found;
    const std::string& doubt = layout().doubt;
    throw InputError(file(), layout().header_line,
                     message(columns_.why_not(name), doubt.empty() ? "" : ". But ", doubt));
  }

  Nullness classify(std::string_view view) override {
    return is_in_rows() ? row_.classify(view) : Nullness::value;
  }
  const TextFilter& null_filter() const override { return row_.nulls_.filter(); }

 private:
  [[gnu::cold]] void on_file(const InputFile& file) override {
    const Layout& own = layout();
    width = own.columns.size();
    trailing_delimiter = own.trailing_delimiter;
    places_ = has_more_columns_ ? place_columns(columns_, own, file) : ColumnPlaces{own.order};
    places_.in_place = places_.fields.empty() ? width : 0;
    while (places_.in_place < places_.fields.size() &&
           places_.fields[places_.in_place] == places_.in_place) {
      ++places_.in_place;
    }
    suspects = {};
    for (const char byte :
         {' ', '\t', '\r', '\n', '"', own.dialect.delimiter[0], own.dialect.comment[0]}) {
      suspects.add_all_that_start_with(byte);
    }
    for (std::string header : own.header_lines) {
      suspects.add(header);
      suspects.add("\xef\xbb\xbf" + header);
      std::erase(header, '"');
      suspects.add(header);
    }
  }

  void prepare_chunk() {
    const Dialect& dialect = layout().dialect;
    const bool is_verbatim =
        dialect.quotes ? !index().has_needless_quotes() : whole.find('"') == whole.npos;
    row_.set_chunk(RowBatch::text, dialect, places_, is_verbatim, index().has_stray_quotes());
    row_.set_field_count(width);
    if (has_long_rows() && is_seldom_quoted(dialect.delimiter) && !dialect.escapes_unquoted &&
        !options_.force_quotes) {
      refuse_swallowed_rows();
    }
  }

  void refuse_swallowed_rows() {
    const std::size_t delimiters = width - (trailing_delimiter ? 0 : 1);
    for (const std::uint32_t* end = ends; end != ends + rows; ++end) {
      std::string_view lines(RowBatch::text + bounds[end[0]], bounds[end[1]] - bounds[end[0]] - 1);
      if (lines.starts_with('\n')) lines.remove_prefix(1);  // of the CRLF before it
      if (!looks_like_several_rows(lines, layout().dialect.delimiter[0], delimiters)) continue;
      row_start = static_cast<std::size_t>(lines.data() - RowBatch::text);
      throw InputError(
          file(), line(),
          message("a quoted field spans lines that look like rows; if quotes are ordinary "
                  "text here, use ",
                  option_and_sided(Option::no_quotes, side()), ", and if it is one field, use ",
                  option_and_sided(Option::quotes, side())));
    }
  }

  SideOption sided(const OptionName& option) const { return {side(), option}; }

  std::size_t admit(const std::uint32_t* row_bounds, std::size_t fields) override {
    const Dialect& dialect = layout().dialect;
    const char* const data = RowBatch::text;
    const std::string_view line_text(data + row_bounds[0], row_bounds[fields] - row_bounds[0] - 1);
    if (dialect.is_comment(line_text)) return 0;
    if (is_blank(line_text, dialect)) {
      ++blank_rows;
      return 0;
    }
    for (const std::string& header : layout().header_lines) {
      if (!repeats_line(line_text, header)) continue;
      skipped().add_headers(environment(), 1);
      return 0;
    }
    if (fields == 1 && index().has_stray_quotes()) {
      const std::string_view text(data, row_bounds[1] + 1);
      const RowScan scan = scan_row(text, row_bounds[0], row_bounds[1], dialect, ignore_field);
      if (scan.status != RowScan::complete) return refuse_quotes(scan.at);
    }
    const bool has_empty_end = fields > 1 && ends_empty(dialect, data, row_bounds + fields);
    if (trailing_delimiter && has_empty_end) --fields;
    if (fields == width || (fields + 1 == width && layout().last_is_unnamed)) return fields;
    return refuse_width(line_text, fields, has_empty_end);
  }

  std::size_t refuse_quotes(std::size_t quote) {
    if (options_.bad_rows != BadRows::skip) row_start = quote;
    skip_lazily([&] { return describe_fault(RowScan::text_after_quote, false, 0, side()); });
    return 0;
  }

  std::size_t refuse_width(std::string_view line_text, std::size_t fields, bool has_empty_end) {
    const bool pad = options_.bad_rows == BadRows::pad && fields < width;
    // To skip this row would lose a column, and others that fill it.
    const bool fills_unnamed =
        fields == width + 1 && trailing_delimiter && !options_.trailing_delimiter && !has_empty_end;
    if (fills_unnamed || (!pad && options_.bad_rows != BadRows::skip)) {
      fail(message(wrong_width(fields), ": ", in_quotes(line_text), remedy(fields, has_empty_end)));
    }
    count_bad(warns() ? wrong_width(fields) : std::string(), pad ? "padded" : "skipped");
    return pad ? fields : 0;
  }

  std::string wrong_width(std::size_t fields) const {
    return message("the row has ", counted(fields, "field"), ", but ",
                   !options_.names.empty()    ? "the columns named are "
                   : options_.header          ? "the header has "
                   : options_.columns.empty() ? "the first row has "
                                              : "the columns named are ",
                   width);
  }

  [[gnu::cold]] std::string remedy(std::size_t fields, bool has_empty_end) {
    const bool is_first = line() == layout().data_line;

    if (fields == width + 1 && has_empty_end && !trailing_delimiter) {
      return message("; if rows end in a delimiter, use ", sided(Option::trailing_delimiter));
    }
    if (fields == width + 1 && trailing_delimiter && !options_.trailing_delimiter) {
      return message(
          "; it fills the header's unnamed last column, which the first rows do not. Name all "
          "columns with ",
          Option::columns,
          side() == InputSide::any ? "" : message(", for this side as ", sided(Option::columns)));
    }
    if (fields == width + 1 && is_first && options_.header) {
      return message("; if rows start with names, as R writes them, name all columns with ",
                     sided(Option::columns));
    }
    return message(" (see ", Option::bad_rows, ")");
  }

  // A footer is a few last lines, among which no row follows.
  [[gnu::cold]] std::string advice() override {
    const Dialect& dialect = layout().dialect;
    const std::string_view rest = last_lines();
    std::size_t lines = 0;
    for (std::size_t at = 0; at < rest.size();) {
      const std::string_view line_text = rest.substr(at, rest.find_first_of("\r\n", at) - at);
      std::size_t fields = 0;
      const RowScan scan = scan_row(rest, at, rest.size(), dialect, [&](std::size_t) { ++fields; });
      if (std::any_of(line_text.begin(), line_text.end(), fills_line)) {
        if (lines++ > 0 && scan.status == RowScan::complete && fields == width) return {};
      }
      at += line_text.size() + 1;
    }
    if (lines == 0 || lines > 20 || line() == layout().data_line) return {};
    return message("; if it starts a footer, use ", sided(Option::skip_footer), " ",
                   lines + options_.skip_footer);
  }

  // Whether the field that ends at the bound `last` is empty.
  static bool ends_empty(const Dialect& dialect, const char* text, const std::uint32_t* last) {
    const std::size_t start = dialect.past_delimiter(text, last[-1] - 1);
    return start == *last - 1 || (start + 2 == *last - 1 && dialect.quotes && text[start] == '"');
  }

  const DelimitedOptions& options_;
  bool has_more_columns_;
  const Columns& columns_;
  ColumnPlaces places_;
  Row row_;
  bool checks_header_;
  Columns no_names_;
};

class DelimitedReader final : public Reader {
 public:
  // Looks at a file's first rows without taking any, and sets `Layout::peeked` to all that it has
  // found so far. Returns whether it wants to see the next file too.
  using Peek = std::function<bool(TopLines&, Layout&, const InputFile&)>;

  [[gnu::cold]] DelimitedReader(Storage& storage, const InputLocation& place,
                                DelimitedOptions options, InputSide side = {}, Peek peek = {})
      : environment_(storage.environment()),
        options_(checked(std::move(options))),
        side_(side),
        peek_(std::move(peek)),
        files_(storage, place, *skipped(),
               {options_.encoding,
                [this](Window& window, const TextFile& file, const TextFile* first) {
                  return inspect(window, file, first);
                },
                options_.skip_footer, side}) {
    properties_ = files_.properties();
    if (files_.first() == nullptr) return;
    peeked_ = files_.first()->layout->peeked;
    const InputFiles& inputs = files_.inputs();
    is_peeking_ = true;
    for (std::size_t file = 0; wants_next_file_ && file < inputs.size(); ++file) {
      if (inputs[file].name() == files_.first()->name || inputs[file].size_hint() == unknown_size) {
        continue;
      }
      peeked_ = files_.peek(file)->peeked;
    }
    is_peeking_ = false;
    all_columns_ = add_other_columns();
  }

  const std::vector<std::uint8_t>& peeked() const { return peeked_; }

  // For a caller that has weighed `Layout::doubt` itself.
  void trust_header() { checks_header_ = false; }

  std::size_t splits() const override { return files_.splits().splits(); }

  // That of the first file with any rows or a header. Null if there is none.
  std::shared_ptr<const Layout> layout() const {
    return files_.first() != nullptr ? files_.first()->layout : nullptr;
  }

  // Null if it has no file with rows or a header.
  std::shared_ptr<const Columns> columns() const {
    if (all_columns_ || files_.first() == nullptr) return all_columns_;
    return {layout(), &layout()->columns};
  }

  void read(ReadTask& task) override {
    if (files_.first() != nullptr) {
      DelimitedCursor(files_, task, options_, all_columns_.get(), checks_header_).read(task);
    }
  }

 private:
  static DelimitedOptions checked(DelimitedOptions options) {
    check_delimiter(options.delimiter);
    if (options.escape_unquoted && (!options.escape || options.escape == '"')) {
      throw UsageError(message(Option::escape_unquoted, " needs ", Option::escape,
                               ", with a byte other than a quote"));
    }
    if (!options.header && !options.names.empty()) options.columns = options.names;
    return options;
  }

  [[gnu::cold]] Layout inspect(Window& window, const TextFile& file, const TextFile* first) {
    // A column that a folder gives is not to be sought in the header.
    std::optional<DelimitedOptions> in_file;
    for (const auto& [name, value] :
         options_.header ? file.input.folder_columns() : FolderColumns()) {
      std::erase_if(
          (in_file ? *in_file : in_file.emplace(options_)).columns,
          [&folder = name](const std::string& each) { return loosely_equal(each, folder); });
    }
    Layout layout =
        HeaderFinder(window, file.name, in_file ? *in_file : options_, environment_, side_)
            .find(first != nullptr ? first->layout.get() : nullptr);
    if (options_.header && layout.columns.size() == 0 && !file.input.is_part) {
      throw InputError(file.name, 0,
                       message("it is empty, where a header was expected (see ",
                               SideOption{side_, options_.skip_footer > 0  ? Option::skip_footer
                                                 : options_.skip_lines > 0 ? Option::skip_lines
                                                                           : Option::no_header},
                               ")"));
    }
    if (options_.header && layout.columns.size() > 0 && first != nullptr &&
        !options_.union_columns) {
      layout.order = align_columns(first->layout->columns, layout.columns, file.name, first->name);
    }
    if (peek_ && (first == nullptr || is_peeking_)) {
      TopLines rows(window, file.name, environment_.resources().record_limit, layout.data_line);
      wants_next_file_ = peek_(rows, layout, file.input);
    }
    return layout;
  }

  // Those of other parts, and then those of folders. Null if there are none.
  [[gnu::cold]] std::shared_ptr<const Columns> add_other_columns() const {
    const TextFile& first = *files_.first();
    const InputFiles& inputs = files_.inputs();
    const bool unites = options_.union_columns && options_.header && inputs.size() > 1;
    std::optional<ColumnUnion> all;
    const auto add = [&](const std::string& name) {
      (all ? *all : all.emplace(first.layout->columns)).add(name);
    };
    for (std::size_t file = 0; unites && file < inputs.size(); ++file) {
      if (inputs[file].name() == first.name) continue;
      const std::shared_ptr<const Layout> layout = files_.peek(file);
      for (const std::string& name : layout->columns.names()) add(name);
    }
    // A cluster's task has at most one of the files, but always knows the first.
    for (const auto& [name, value] : first.input.folder_columns()) add(name);
    for (const InputFile& input : inputs) {
      if (input.size_hint() == 0) continue;
      if (!options_.union_columns) require_same_folder_columns(input, first.input);
      for (const auto& [name, value] : input.folder_columns()) add(name);
    }
    return all ? shared<const Columns>(all->take_names()) : nullptr;
  }

  Environment& environment_;
  DelimitedOptions options_;
  InputSide side_;
  Peek peek_;
  bool is_peeking_ = false;  // at files after the first, while it is being constructed
  bool wants_next_file_ = false;
  bool checks_header_ = true;
  TextFiles files_;
  std::vector<std::uint8_t> peeked_;
  std::shared_ptr<const Columns> all_columns_;
};

}  // namespace mrjoin::detail
