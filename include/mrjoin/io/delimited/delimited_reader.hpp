// Opens an input of delimited text: finds each file's header, and the columns of the whole input.
#pragma once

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
#include "mrjoin/io/delimited/delimited_cursor.hpp"
#include "mrjoin/io/delimited/header.hpp"
#include "mrjoin/io/delimited/more_columns.hpp"
#include "mrjoin/io/text/quoting.hpp"

namespace mrjoin::detail {

class DelimitedReader final : public Reader {
 public:
  // A callback that looks at a file's first rows without consuming any, and sets `Layout::peeked`
  // to all that it has found so far. It returns true if it wants to see the next file too.
  using Peek = std::function<bool(TopLines&, Layout&, const InputFile&)>;

  [[gnu::cold]] DelimitedReader(const formats::InputContext& context, const InputLocation& location,
                                DelimitedOptions options, InputSide side = {}, Peek peek = {})
      : environment_(storage_of(context).environment()),
        members_(context.members().begin(), context.members().end()),
        options_(checked(std::move(options), members_)),
        side_(side),
        peek_(std::move(peek)),
        files_(storage_of(context), location, *skipped(),
               {options_.encoding,
                [this](Window& window, const TextFile& file, const TextFile* first) {
                  return inspect(window, file, first);
                },
                options_.skip_footer, side}) {
    properties_ = files_.properties();
    if (files_.first() == nullptr) return;
    Findings found = storage_of(context).once([this] {
      std::string peeked = peek_at_parts();
      Findings all = names_with_other_columns();
      all.push_back(std::move(peeked));
      return all;
    });
    peeked_.assign(found.back().begin(), found.back().end());
    found.pop_back();
    if (!found.empty()) all_columns_ = shared<const Columns>(std::move(found));
  }

  const std::vector<std::uint8_t>& peeked() const { return peeked_; }

  // Turns off the check of `Layout::doubt`, for a caller that does it itself.
  void trust_header() { checks_header_ = false; }

  std::size_t splits() const override { return files_.splits(); }
  std::size_t useful_workers() const override { return files_.useful_workers(); }

  // Returns the layout of the first file that has rows or a header, or null if no file has.
  std::shared_ptr<const Layout> layout() const {
    return files_.first() != nullptr ? files_.first()->layout : nullptr;
  }

  // Returns the input's columns, or null if no file has rows or a header.
  std::shared_ptr<const Columns> columns() const {
    if (all_columns_ || files_.first() == nullptr) return all_columns_;
    return {layout(), &layout()->columns};
  }

  const std::vector<std::string>* column_names() const override {
    return columns() && columns()->size() > 0 ? &columns()->names() : nullptr;
  }

  void read(ReadTask& task) override {
    if (files_.first() != nullptr) {
      DelimitedCursor(files_, task, options_, all_columns_.get(), checks_header_).read(task);
    }
  }

 private:
  static DelimitedOptions checked(DelimitedOptions options,
                                  const std::vector<std::string>& members) {
    check_delimiter(options.delimiter);
    if (options.escape_unquoted && (!options.escape || options.escape == '"')) {
      throw UsageError(message(Option::escape_unquoted, " needs ", Option::escape,
                               ", with a byte other than a quote"));
    }
    if (!options.header && !options.names.empty()) options.columns = options.names;
    if (!options.header && options.columns.empty()) options.columns = members;
    return options;
  }

  [[gnu::cold]] Layout inspect(Window& window, const TextFile& file, const TextFile* first) {
    // A column that a folder's name gives must not be looked for in the header.
    std::optional<DelimitedOptions> in_file;
    std::vector<std::string> members = members_;
    for (const auto& [name, value] :
         options_.header ? file.input.folder_columns() : FolderColumns()) {
      std::erase_if(
          (in_file ? *in_file : in_file.emplace(options_)).columns,
          [&folder = name](const std::string& each) { return loosely_equal(each, folder); });
      std::erase_if(members,
                    [&folder = name](const std::string& each) { return fits(each, folder); });
    }
    Layout layout =
        HeaderFinder(window, file.name, in_file ? *in_file : options_, environment_, side_)
            .find(first != nullptr ? first->layout.get() : nullptr, members);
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

  // Shows `peek_` further files for as long as it asks, and returns what it has found.
  [[gnu::cold]] std::string peek_at_parts() {
    std::vector<std::uint8_t> peeked = files_.first()->layout->peeked;
    is_peeking_ = true;
    for (const InputFile& input : files_.all_inputs()) {
      if (!wants_next_file_) break;
      if (input.name() == files_.first()->name || input.size_hint() == unknown_size) continue;
      peeked = files_.peek(input)->peeked;
    }
    is_peeking_ = false;
    return {peeked.begin(), peeked.end()};
  }

  // Returns the first file's columns, followed by those that only other parts have, and then those
  // of folders. Returns none if the first file's are all that the input has.
  [[gnu::cold]] std::vector<std::string> names_with_other_columns() const {
    const TextFile& first = *files_.first();
    const InputFiles& inputs = files_.all_inputs();
    const bool unites = options_.union_columns && options_.header && inputs.size() > 1;
    std::optional<ColumnUnion> all;
    const auto add = [&](const std::string& name) {
      (all ? *all : all.emplace(first.layout->columns)).add(name);
    };
    for (const InputFile& input : inputs) {
      if (!unites || input.name() == first.name) continue;
      const std::shared_ptr<const Layout> layout = files_.peek(input);
      for (const std::string& name : layout->columns.names()) add(name);
    }
    for (const auto& [name, value] : first.input.folder_columns()) add(name);
    for (const InputFile& input : inputs) {
      if (input.size_hint() == 0) continue;
      if (!options_.union_columns) require_same_folder_columns(input, first.input);
      for (const auto& [name, value] : input.folder_columns()) add(name);
    }
    return all ? all->take_names() : std::vector<std::string>();
  }

  Environment& environment_;
  std::vector<std::string> members_;
  DelimitedOptions options_;
  InputSide side_;
  Peek peek_;
  bool is_peeking_ = false;  // true while the constructor peeks at files after the first
  bool wants_next_file_ = false;
  bool checks_header_ = true;
  TextFiles files_;
  std::vector<std::uint8_t> peeked_;
  std::shared_ptr<const Columns> all_columns_;
};

}  // namespace mrjoin::detail
