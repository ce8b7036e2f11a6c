// TableJoin under random options, against a nested-loop join of the same files.

#include <algorithm>
#include <catch2/catch.hpp>
#include <cctype>
#include <map>
#include <mrjoin/join.hpp>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "support/files.hpp"
#include "support/random.hpp"

namespace model_test {

using mrjoin::JoinKind;
using test::Strings;
using Table = std::vector<Strings>;  // of a, value, b

// A column's text, or under `numeric` its value. Nothing if it is null.
using Part = std::optional<std::pair<double, std::string>>;
using Key = std::vector<Part>;

struct Trial {
  Table left;
  Table right;
  JoinKind kind;
  mrjoin::KeyComparison comparison;
  mrjoin::RowOrder order;
  bool composite;
};

Table any_table(test::Random& random, bool numeric, bool large) {
  const auto key = [&]() -> std::string {
    if (random.one_in(large ? 50 : 6)) return random.pick({"", "NA"});
    std::string text = std::to_string(random.below(large ? 600 : 3));
    text = numeric
               ? random.pick({"", "", "0", "-"}) + text + random.pick({"", "", ".0", "e1", ".5"})
               : text + random.pick({"a", "A", ",\n"});
    return random.one_in(5) ? " " + text : text;
  };
  Table table(large ? 700 : random.below(25));
  for (Strings& row : table) {
    row = {key(),
           random.pick({"v", "\"", "a,b", "x\r\ny", "\xff"}) + std::string(large ? 500 : 0, '.'),
           key()};
  }
  return table;
}

std::string line_of(const Strings& fields, bool quote_all = false) {
  std::string line;
  for (const std::string& field : fields) {
    const bool quoted = quote_all || field.find_first_of(",\"\r\n") != std::string::npos;
    if (quoted) line += '"';
    for (const char byte : field) line.append(byte == '"' ? 2 : 1, byte);
    line += quoted ? "\"," : ",";
  }
  line.back() = '\n';
  return line;
}

Key key_of(const Strings& row, const Trial& trial) {
  Key key;
  for (std::string text : trial.composite ? Strings{row[0], row[2]} : Strings{row[0]}) {
    if (text.empty() || text == "NA") {
      key.emplace_back();
    } else if (trial.comparison.numeric) {
      key.emplace_back(std::in_place, std::stod(text), "");
    } else {
      if (trial.comparison.trim) text.erase(0, text.find_first_not_of(' '));
      if (trial.comparison.ignore_case) std::replace(text.begin(), text.end(), 'A', 'a');
      key.emplace_back(std::in_place, 0, text);
    }
  }
  const bool null = std::count(key.begin(), key.end(), std::nullopt) > 0;
  return null && !trial.comparison.nulls_equal ? Key() : key;
}

std::string nested_loops(const Trial& trial) {
  const JoinKind kind = trial.kind;
  const bool pairs = kind != JoinKind::left_semi && kind != JoinKind::left_anti;
  std::vector<std::pair<Key, std::string>> lines;
  const auto add = [&](const Strings* left, const Strings* right, const char* indicator) {
    Strings fields =
        left != nullptr ? *left : Strings{(*right)[0], "", trial.composite ? (*right)[2] : ""};
    for (std::size_t column = 1; pairs && column < (trial.composite ? 2 : 3); ++column) {
      fields.push_back(right != nullptr ? (*right)[column] : "");
    }
    fields.emplace_back(indicator);
    lines.emplace_back(key_of(left != nullptr ? *left : *right, trial), line_of(fields));
  };
  std::vector<Key> right_keys;
  for (const Strings& right : trial.right) right_keys.push_back(key_of(right, trial));
  std::vector<bool> right_matched(trial.right.size());
  for (const Strings& left : trial.left) {
    const Key key = key_of(left, trial);
    bool matched = false;
    for (std::size_t i = 0; i < trial.right.size() && !key.empty(); ++i) {
      if (key != right_keys[i]) continue;
      matched = right_matched[i] = true;
      if (pairs) add(&left, &trial.right[i], "both");
    }
    if (matched && kind == JoinKind::left_semi) add(&left, nullptr, "both");
    if (!matched &&
        (kind == JoinKind::left || kind == JoinKind::full || kind == JoinKind::left_anti)) {
      add(&left, nullptr, "left_only");
    }
  }
  for (std::size_t i = 0; i < trial.right.size(); ++i) {
    if (!right_matched[i] && (kind == JoinKind::right || kind == JoinKind::full)) {
      add(nullptr, &trial.right[i], "right_only");
    }
  }
  if (trial.order == mrjoin::RowOrder::key) {
    const std::multimap<Key, std::string> by_key(lines.begin(), lines.end());  // which is stable
    lines.assign(by_key.begin(), by_key.end());
  }
  std::string text = !pairs            ? "a,v,b,from\n"
                     : trial.composite ? "a,v,b,v_right,from\n"
                                       : "a,v,b,v_right,b_right,from\n";
  for (const auto& line : lines) text += line.second;
  return text;
}

TEST_CASE("a table join gives a nested-loop join's text under any options", "[table]") {
  const test::Folder folder;
  std::uint64_t spilled = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    test::Random random(seed);
    const bool large = seed % 25 == 0;
    const mrjoin::KeyComparison comparison{random.one_in(2), random.one_in(2), random.one_in(3),
                                           random.one_in(3)};
    const Trial trial{any_table(random, comparison.numeric, large),
                      any_table(random, comparison.numeric, large),
                      static_cast<JoinKind>(seed % 6),
                      comparison,
                      static_cast<mrjoin::RowOrder>(random.below(3)),
                      random.one_in(3)};
    const auto table = [&](const std::string& name, const Table& rows) {
      std::string text = "a,v,b\n";
      for (const Strings& row : rows) text += line_of(row, random.one_in(4));
      return mrjoin::Table{folder.write(name, text),
                           trial.composite ? Strings{"a", "3"} : Strings{"a"},
                           {.nulls = {"NA"}}};
    };
    mrjoin::TableJoin join{table("left", trial.left), table("right", trial.right)};
    join.kind(trial.kind)
        .compare(comparison)
        .order(trial.order)
        .indicator("from")
        .diagnose(random.one_in(5));
    const std::size_t strategy = random.below(4);
    if (strategy == 0 && !large) join.strategy(mrjoin::MapSideJoin{});
    if (strategy == 1) join.strategy(mrjoin::ReduceSideJoin{});
    if (strategy == 2) join.strategy(mrjoin::SemiJoin{});
    const mrjoin::JoinReport report = join.run(mrjoin::Output::file(folder / "out"),
                                               {.memory = test::least_memory,
                                                .threads = 1 + random.below(4),
                                                .split_size = large ? 0 : random.below(60)});
    spilled += report.spilled_bytes;
    const auto comparable = [&](const std::string& text) {
      return trial.order == mrjoin::RowOrder::any ? test::sorted(test::lines_of(text))
                                                  : test::lines_of(text);
    };
    REQUIRE(comparable(folder.read("out")) == comparable(nested_loops(trial)));
    REQUIRE(report.left.rows == trial.left.size());
    REQUIRE(report.right.rows == trial.right.size());
  }
  CHECK(spilled > 0);
}

}  // namespace model_test
