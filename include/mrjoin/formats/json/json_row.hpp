#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "mrjoin/formats/json/json_value.hpp"
#include "mrjoin/io/input/input_format.hpp"
#include "mrjoin/io/input/nulls.hpp"
#include "mrjoin/io/input/row_accessors.hpp"

namespace mrjoin {

// One line's object, with the accessors of `Row`. It and every view that it gives are valid until
// `map` returns.
//
// A column is a member's name, or else a path such as "user.tags.0". A name matches exactly, or
// else ignoring case. A position counts the object's own members, and then the columns of its
// folders. A column that is missing is null. The text of an object or an array is its JSON.
class JsonRow : public detail::bases::RowAccessors<JsonRow> {
 public:
  std::size_t size() const { return members_.size(); }
  std::vector<std::string> names() const {
    std::vector<std::string> all;
    all.reserve(size());
    for (const detail::JsonMember& member : members_) all.emplace_back(member.name);
    return all;
  }

  std::string_view text(std::size_t first, std::size_t count, std::string_view delimiter) const {
    return detail::delimited_text(*this, first, count, delimiter, scratch_.next());
  }

 private:
  friend class JsonLines;
  friend RowAccessors;

  // A value's JSON, and how the mapper has asked for it.
  struct Cell {
    std::string_view json;
    detail::MessagePart column;
    bool is_missing = false;  // set only by `find_member`
  };

  static constexpr std::string_view null = "null";

  explicit JsonRow(formats::ReadTask& task)
      : task_(task), folders_(origin_of(task).folder_columns()) {
    for (auto& [name, value] : folders_) {
      value = value.empty() ? std::string(null) : detail::json_string(value);
      value.reserve(value.size() + simdjson::SIMDJSON_PADDING);
    }
  }

  // Splits a line into its members. Returns false for a bad line. The line's buffer has the padding
  // that simdjson needs.
  bool parse(std::string_view line) {
    static_assert(simdjson::SIMDJSON_PADDING <= 64);
    scratch_.clear();
    members_.clear();
    const auto add = [&](const detail::JsonMember& member) {
      // A long list gets its room at once, since growing would leave copies of it in memory.
      constexpr std::size_t many = 4096;
      constexpr std::size_t least_member_bytes = 5;
      if (members_.size() == many) members_.reserve(line.size() / least_member_bytes);
      members_.push_back(member);
    };
    const simdjson::error_code error =
        line[0] == '[' ? simdjson::INCORRECT_TYPE : line_parser_.split(line, add);
    if (error != simdjson::SUCCESS) {
      origin_of(task_).skip_lazily([&] {
        const bool is_other_json = error == simdjson::INCORRECT_TYPE;
        return detail::message(detail::in_quotes(line), " is no JSON object",
                               is_other_json ? "" : ": ",
                               is_other_json ? "" : simdjson::error_message(error));
      });
      return false;
    }
    for (const auto& [name, json] : folders_) {
      const auto is_own = [&folder = name](const auto& member) {
        return detail::loosely_equal(member.name, folder);
      };
      if (std::none_of(members_.begin(), members_.end(), is_own)) members_.push_back({name, json});
    }
    return true;
  }

  Cell find(std::size_t position) const {
    return {position < size() ? members_[position].json : null, position};
  }

  [[gnu::always_inline]] Cell find(std::string_view path) const {
    for (const detail::JsonMember& member : members_) {
      if (detail::equal_bytes(path, member.name)) return {member.json, path};
    }
    return {search_line(path).value_or(null), path};
  }

  // Finds the column of a struct's member. `position` is where the line before had it.
  friend Cell find_member(const JsonRow& row, std::string_view name, std::size_t& position) {
    if (position < row.size() && detail::equal_bytes(name, row.members_[position].name)) {
      return {row.members_[position].json, name};
    }
    return row.search_member(name, position);
  }

  Cell search_member(std::string_view name, std::size_t& position) const {
    const detail::FittingNames found =
        detail::find_fitting(name, size(), [&](std::size_t i) { return members_[i].name; });
    if (found.count > 1) task_.reject(found.why_not(name, names()));
    if (found.count == 1) return {members_[position = found.position].json, name};
    const std::optional<std::string_view> nested =
        name.find('.') != name.npos ? search_line(name) : std::nullopt;
    return {nested.value_or(null), name, !nested};
  }

  // A name may hold dots itself, so each member whose name starts the path is a candidate.
  struct Candidate {
    std::string_view json;
    std::size_t name_size;
    bool is_exact;
  };
  using Candidates = std::vector<Candidate>;

  static void consider(const detail::JsonMember& member, std::string_view path, Candidates& to) {
    const std::size_t size = member.name.size();
    if (size > path.size() || (size < path.size() && path[size] != '.')) return;
    if (!detail::loosely_equal(member.name, path.substr(0, size))) return;
    to.push_back({member.json, size, path.starts_with(member.name)});
  }

  [[gnu::noinline]] std::optional<std::string_view> search_line(std::string_view path) const {
    Candidates candidates;
    for (const detail::JsonMember& member : members_) consider(member, path, candidates);
    return choose(candidates, path);
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as the path
  std::optional<std::string_view> choose(Candidates& candidates, std::string_view path) const {
    std::stable_sort(candidates.begin(), candidates.end(),
                     [](const Candidate& a, const Candidate& b) {
                       return std::tie(a.is_exact, a.name_size) > std::tie(b.is_exact, b.name_size);
                     });
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const auto& [json, name_size, is_exact] = candidates[i];
      if (!is_exact && i + 1 < candidates.size() && candidates[i + 1].name_size == name_size) {
        task_.reject("more than one field is named " +
                     detail::in_quotes(path.substr(0, name_size)) + ", but for case");
      }
      if (name_size == path.size()) return json;
      if (const auto found = search_in(json, path.substr(name_size + 1))) return found;
    }
    return std::nullopt;
  }

  // NOLINTNEXTLINE(misc-no-recursion)
  std::optional<std::string_view> search_in(std::string_view json, std::string_view path) const {
    if (!detail::is_json_container(json)) return std::nullopt;
    // The members are not kept, since a list of them can be 16 times as large as their text.
    const auto split = [&](auto visit) {
      if (value_parser_.split(json, visit) != simdjson::SUCCESS) refuse(json);
    };
    if (json[0] == '{') {
      Candidates candidates;
      split([&](const detail::JsonMember& member) { consider(member, path, candidates); });
      return choose(candidates, path);
    }
    const std::size_t dot = path.find('.');
    std::size_t index = 0;
    if (!detail::parse_exactly(path.substr(0, dot), index)) return std::nullopt;
    std::optional<std::string_view> found;
    split([&, at = std::size_t{0}](const detail::JsonMember& element) mutable {
      if (at++ == index) found = element.json;
    });
    return !found || dot == path.npos ? found : search_in(*found, path.substr(dot + 1));
  }

  [[noreturn]] void refuse(std::string_view json) const {
    task_.reject(detail::in_quotes(json) + " is not valid JSON");
  }

  static bool holds_null(const Cell& cell) { return cell.json == null; }

  std::string_view text_of(const Cell& cell) const {
    const std::string_view json = cell.json;
    if (json == null) return detail::null_view;
    const std::optional<std::string_view> text = value_parser_.text_of(json, scratch_);
    if (!text) refuse(json);
    return *text;
  }

  template <class T>
  [[gnu::always_inline]] bool convert(const Cell& cell, T& value) const {
    if constexpr (std::is_arithmetic_v<T> && !std::same_as<T, bool>) {
      if (detail::parse_quickly(cell.json, value)) return true;
    }
    return convert_any(cell, value);
  }

  // A string is read as `Row::get` reads text.
  template <class T>
  bool convert_any(const Cell& cell, T& value) const {
    using Plain = detail::WithoutOptional<T>;
    if (cell.json == null || (!detail::Text<Plain> && cell.json == R"("")")) {
      return detail::Optional<T>;
    }
    const bool needs_plain_number = std::integral<Plain> && detail::is_json_number(cell.json);
    Plain result{};
    if (!detail::convert_text(
            needs_plain_number ? value_parser_.plain_number(cell.json, scratch_) : text_of(cell),
            result)) {
      return false;
    }
    value = std::move(result);
    return true;
  }

  std::string why_not(const Cell& cell, std::string (*wanted)()) const {
    if (cell.is_missing) {
      return detail::FittingNames().why_not(detail::message(cell.column), names());
    }
    const bool is_null = holds_null(cell);
    return detail::message("the field ", detail::in_quotes(detail::message(cell.column)),
                           is_null
                               ? " is null or missing, and not "
                               : " holds " + detail::in_quotes(text_of(cell)) + ", which is not ",
                           wanted(), is_null ? detail::how_to_read_nulls : "");
  }

  detail::Origin& origin() const { return origin_of(task_); }
  static char own_delimiter() { return ','; }

  formats::ReadTask& task_;
  detail::FolderColumns folders_;  // their values are converted to JSON
  detail::JsonParser line_parser_;
  std::vector<detail::JsonMember> members_;
  mutable detail::JsonParser value_parser_;
  mutable detail::RowScratch scratch_;
};

}  // namespace mrjoin
