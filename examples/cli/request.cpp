#include "request.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "options.hpp"
#include "values.hpp"

namespace cli {
namespace {

using mrjoin::UsageError;
using mrjoin::detail::in_quotes;
using mrjoin::detail::message;

// In the order of `Option::names`.
enum class Sides : std::uint8_t { both, left, right };

struct Spelling {
  std::string name;
  const Option* option;
  Sides sides;
};

struct Given {
  bool is(std::string_view name) const { return spelling.option->name == name; }

  Spelling spelling;
  std::string text;
  std::size_t step;
};

// `typed` is a letter after one dash, or a whole name after two.
Spelling find_option(std::string_view typed) {
  for (const OptionGroup& group : option_groups()) {
    for (const Option& option : group.options) {
      if (option.apply == nullptr && option.name != "then") continue;
      std::uint8_t sides = 0;
      for (std::string& name : option.names()) {
        const bool is_letter = option.letter != 0 && typed == std::string{'-', option.letter};
        if (is_letter || typed == "--" + name) return {std::move(name), &option, Sides{sides}};
        ++sides;
      }
    }
  }
  throw UsageError(in_quotes(typed) + " is not an option");
}

struct Arguments {
  std::vector<Given> options;
  std::vector<std::string> inputs;
};

// It follows getopt_long, but takes no abbreviations, which any new option would break.
Arguments scan(std::vector<std::string> words) {
  Arguments found;
  std::size_t step = 0;
  bool are_options_over = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string word = words[i];
    if (are_options_over || word.size() < 2 || word[0] != '-') {
      found.inputs.push_back(word);
      continue;
    }
    are_options_over = word == "--";
    if (are_options_over) continue;
    const bool is_long = word.starts_with("--");
    const std::string typed = word.substr(0, is_long ? word.find('=') : 2);
    const bool has_rest = typed.size() < word.size();
    const std::string rest = word.substr(typed.size() + (is_long && has_rest ? 1 : 0));
    const Spelling spelling = find_option(typed);
    const bool is_flag = spelling.option->value.empty();
    if (is_flag && has_rest && is_long) throw UsageError(in_quotes(typed) + " takes no value");
    if (!is_flag && !has_rest && i + 1 == words.size()) {
      throw UsageError(in_quotes(typed) + " needs a value");
    }
    if (spelling.name == "then") ++step;
    found.options.push_back({spelling, is_flag ? "" : has_rest ? rest : words[++i], step});
    if (is_flag && has_rest) words[i--] = "-" + rest;  // more letters follow, as in -qo FILE
  }
  return found;
}

class Parser {
 public:
  explicit Parser(std::vector<Given> given) : given_(std::move(given)) {}

  Request parse(const std::vector<std::string>& inputs) && {
    for (std::size_t step = 0; step <= (given_.empty() ? 0 : given_.back().step); ++step) {
      add_step(step);
    }
    if (request_.page != nullptr) return std::move(request_);
    if (!request_.lookup_file.empty()) {
      check_lookup(inputs.size());
    } else if (inputs.size() != 2) {
      throw UsageError(
          inputs.size() < 2
              ? "give two inputs, LEFT and RIGHT"
              : message("give two inputs, LEFT and RIGHT, and not ", inputs.size(),
                        ": put a glob in quotes, and join a further table with --then FILE"));
    }
    request_.steps[0].left.path = inputs[0];
    request_.steps[0].right.path = inputs.back();
    for (const Step& step : request_.steps) check(step);
    if (!request_.output_file.empty() && !request_.output_dir.empty()) {
      throw UsageError("give -o or --output-dir, not both");
    }
    if (request_.many_parts &&
        (request_.output_dir.empty() || request_.order != mrjoin::RowOrder::any)) {
      throw UsageError("--many-parts needs --output-dir, and cannot keep an --order");
    }
    if (!request_.partition_columns.empty() && request_.output_dir.empty()) {
      throw UsageError("--partition-by needs --output-dir");
    }
    check_repeats();
    return std::move(request_);
  }

 private:
  void add_step(std::size_t number) {
    Step& step = request_.steps.emplace_back();
    if (number > 0) step.comparison = request_.steps[number - 1].comparison;
    if (std::any_of(given_.begin(), given_.end(), [](auto& each) { return each.is("rejects"); })) {
      step.left.options.bad_rows = step.right.options.bad_rows = mrjoin::BadRows::skip;
    }
    // What is said of one side wins over what is said of both, in whichever order they stand.
    for (const bool is_for_both : {true, false}) {
      for (const Given& each : given_) {
        const bool serves_all =
            each.step == 0 && each.spelling.option->scope == Option::table && is_for_both;
        if ((each.step == number || serves_all) &&
            (each.spelling.sides == Sides::both) == is_for_both) {
          apply(each, step);
        }
      }
    }
    if (step.between) step.between->half_open = step.half_open;
    if (step.overlap) step.overlap->half_open = step.half_open;
    const auto has = [&](std::size_t in_step, std::string_view name) {
      return std::any_of(given_.begin(), given_.end(), [&](const Given& each) {
        return each.step == in_step && each.spelling.name == name;
      });
    };
    if (number > 0 && step.left.key.empty() && step.right.key.empty() && !step.is_cross &&
        !has(number - 1, "right-on")) {
      step.left.key = request_.steps[number - 1].left.key;
      step.right.key = request_.steps[number - 1].right.key;
    }
  }

  void apply(const Given& given, Step& step) {
    const auto& [name, option, sides] = given.spelling;
    if (given.step > 0 && sides == Sides::left && option->scope == Option::table) {
      throw UsageError(message("after --then, the left side is the result so far: put --", name,
                               " before the first --then"));
    }
    try {
      if (given.is("then")) {
        step.right.path = word(given.text);
        return;
      }
      if (sides != Sides::right) option->apply({request_, step, true, given.text});
      if (sides != Sides::left && option->has_sides()) {
        option->apply({request_, step, false, given.text});
      }
    } catch (const BadValue& bad) {
      throw UsageError(
          message("--", name, " takes ", bad.expected, ", not ", in_quotes(given.text)));
    }
  }

  void check(const Step& step) const {
    const std::string which =
        &step == request_.steps.data() ? "" : " after --then " + in_quotes(step.right.path);
    if (step.as_of && (step.as_of->left.empty() || step.as_of->right.empty())) {
      throw UsageError(
          "name the columns of an as-of join with --asof, or with --left-asof and --right-asof" +
          which);
    }
    const bool has_ranges = step.between || step.overlap;
    if (step.half_open && !has_ranges) {
      throw UsageError("--half-open goes with --between or --overlap" + which);
    }
    if (step.between && step.overlap) {
      throw UsageError("give --between or --overlap, not both" + which);
    }
    if (!step.is_cross && !step.as_of && !has_ranges &&
        (step.left.key.empty() || step.right.key.empty())) {
      throw UsageError("name the key columns with --on, or with --left-on and --right-on" + which +
                       (which.empty() ? "" : "; a join with --right-on passes no key on"));
    }
  }

  void check_lookup(std::size_t inputs) const {
    if (inputs != 1) throw UsageError("--make-lookup takes one input");
    if (request_.lookup_file == "-") throw UsageError("--make-lookup needs the name of a file");
    for (const Given& each : given_) {
      for (const std::string_view name :
           {"output", "output-dir", "select", "drop", "validate", "max-rows", "compress",
            "strategy", "report", "explain", "left-unmatched", "right-unmatched"}) {
        if (!each.is(name)) continue;
        throw UsageError(
            message("--", name, " is for a join, and --make-lookup only stores a whole table"));
      }
    }
  }

  void check_repeats() {
    std::map<std::pair<std::string, std::size_t>, std::string> earlier;
    for (const Given& each : given_) {
      const Option& option = *each.spelling.option;
      if (option.value.empty() || option.may_repeat) continue;
      const auto [before, is_new] = earlier.try_emplace(
          {each.spelling.name, option.scope == Option::run ? 0 : each.step}, each.text);
      if (is_new) continue;
      if (option.value.find(',') != std::string_view::npos) {
        throw UsageError(message("--", each.spelling.name,
                                 " is given twice; give its columns once, with commas between"));
      }
      request_.warnings.push_back(message("--", each.spelling.name, " is given twice, so ",
                                          in_quotes(before->second), " is ignored"));
      before->second = each.text;
    }
  }

  std::vector<Given> given_;
  Request request_;
};

}  // namespace

Request parse_request(std::vector<std::string> args) {
  Arguments arguments = scan(std::move(args));
  return Parser(std::move(arguments.options)).parse(arguments.inputs);
}

}  // namespace cli
