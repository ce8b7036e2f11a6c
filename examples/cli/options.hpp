// The command's options. The parser, the help, the manual page and the completions all read this
// one table.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "request.hpp"

namespace cli {

// What one use of an option may change.
struct Use {
  mrjoin::Table& table() const { return is_left ? step.left : step.right; }
  mrjoin::DelimitedOptions& reading() const { return table().options; }

  // Notes a call of a member of `TableJoin`, for when the tables are known.
  template <class Value>
  void call(mrjoin::TableJoin& (mrjoin::TableJoin::*member)(Value), const auto& value) const {
    step.calls.emplace_back(
        [member, kept = Value(value)](mrjoin::TableJoin& join) { (join.*member)(kept); });
  }

  Request& request;
  Step& step;
  bool is_left;
  std::string_view text;
};

struct Option {
  enum Scope : std::uint8_t {
    run,
    join,     // the one that it follows
    columns,  // of each side of that join; it has forms with left- and right-
    table,    // how each side's file is read; it has those forms too
  };

  bool has_sides() const { return scope >= columns; }

  // With its forms for one side, and without dashes.
  std::vector<std::string> names() const {
    const std::string own(name);
    if (!has_sides()) return {own};
    return {own, "left-" + own, "right-" + own};
  }

  std::string_view name;
  std::string_view value;  // for people; empty for a flag. Bars separate fixed choices.
  std::string_view help;
  Scope scope;
  // Null for those that the parser or `mrjoin::cluster::main` takes itself.
  void (*apply)(const Use&);

  char letter = 0;
  bool may_repeat = false;
};

struct OptionGroup {
  std::string_view title;
  std::vector<Option> options;
};

const std::vector<OptionGroup>& option_groups();

}  // namespace cli
