#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/core/counters.hpp"
#include "mrjoin/core/message.hpp"

namespace mrjoin {

// What became of one side's rows. A row is a record that its mapper wrote.
struct SideReport {
  std::uint64_t rows = 0;       // matched + unmatched
  std::uint64_t matched = 0;    // that found at least one partner
  std::uint64_t unmatched = 0;  // null keys included
  std::uint64_t null_keys = 0;
  std::uint64_t bad_rows = 0;    // skipped, or padded; only padded ones are among `rows`
  std::uint64_t blank_rows = 0;  // lines that held nothing
  // Up to three keys that are not null. One over 1,000 bytes is cut there, and ends in "...".
  std::vector<std::string> unmatched_samples{};
  // False for the cached side of a map-side join on a cluster, where it would take another pass to
  // find `matched`, `unmatched` and `null_keys`. They are then 0, and null in the JSON.
  bool matches_known = true;
};

// What one way of comparing keys would gain, from `TableJoin::diagnose`.
struct KeyDiagnosis {
  std::string options{};        // such as "--trim"
  std::uint64_t left_rows = 0;  // that would find a partner, and now have none
  std::uint64_t right_rows = 0;
  std::vector<std::string> examples{};  // of a left and a right key that would match
};

struct JoinReport {
  std::string strategy{};  // that ran: "map-side", "reduce-side", "semi-join", or a user's name
  std::string reason{};
  std::uint64_t rows_out = 0;
  std::uint64_t shuffled_records = 0;  // this and the next count the whole run
  std::uint64_t spilled_bytes = 0;
  SideReport left{};
  SideReport right{};
  std::vector<KeyDiagnosis> diagnosis{};
  Counters counters{};

  // A few lines for a person.
  std::string summary() const;
  // Valid JSON whatever bytes the keys hold: one that is not UTF-8 is spelled \xNN.
  std::string json() const;
};

namespace detail {

inline std::string summarize(std::string_view name, const SideReport& side) {
  std::string text = message(name, counted(side.rows, "row"));
  if (side.matches_known) {
    text += message(": ", side.matched, " matched, ", side.unmatched, " unmatched");
  }
  if (side.null_keys > 0) text += message(" (", counted(side.null_keys, "null key"), ")");
  if (side.bad_rows > 0) text += message(", ", side.bad_rows, " bad");
  if (side.blank_rows > 0) text += message(", ", side.blank_rows, " blank");
  if (!side.unmatched_samples.empty()) {
    text += message("; unmatched keys include ", listed(side.unmatched_samples));
  }
  return text + '\n';
}

inline std::string summarize(const KeyDiagnosis& gain) {
  std::string text = message("with ", gain.options, ", ");
  if (gain.left_rows + gain.right_rows == 0) return text + "no more rows would match\n";
  text +=
      message(gain.left_rows, " more left and ", gain.right_rows, " more right rows would match");
  for (const std::string& example : gain.examples) {
    text += message(&example == gain.examples.data() ? ", such as " : "; ", example);
  }
  return text + '\n';
}

template <class Items, class ToJson>
std::string json_list(const Items& items, ToJson to_json) {
  std::string text;
  for (const auto& item : items) text += message(text.empty() ? "" : ", ", to_json(item));
  return text;
}

inline std::string json_strings(const std::vector<std::string>& texts) {
  return message("[", json_list(texts, json_string), "]");
}

inline std::string side_json(const SideReport& side) {
  const auto known = [&](std::uint64_t count) {
    return side.matches_known ? message(count) : "null";
  };
  return message(R"({"rows": )", side.rows, R"(, "matched": )", known(side.matched),
                 R"(, "unmatched": )", known(side.unmatched), R"(, "null_keys": )",
                 known(side.null_keys), R"(, "bad_rows": )", side.bad_rows, R"(, "blank_rows": )",
                 side.blank_rows, R"(, "unmatched_samples": )",
                 json_strings(side.unmatched_samples), "}");
}

inline std::string diagnosis_json(const KeyDiagnosis& gain) {
  return message(R"({"options": )", json_string(gain.options), R"(, "left_rows": )", gain.left_rows,
                 R"(, "right_rows": )", gain.right_rows, R"(, "examples": )",
                 json_strings(gain.examples), "}");
}

}  // namespace detail

inline std::string JoinReport::summary() const {
  using namespace detail;
  std::string text = message(counted(rows_out, "row"), " out (", printable(strategy));
  if (spilled_bytes > 0) text += message(", ", readable_size(spilled_bytes), " spilled");
  text += message(")\n", summarize("left:  ", left), summarize("right: ", right));
  for (const std::string& warning : counters.warnings) text += message("warning: ", warning, "\n");
  for (const KeyDiagnosis& gain : diagnosis) text += summarize(gain);
  return text;
}

inline std::string JoinReport::json() const {
  using namespace detail;
  const auto counter_json = [](const auto& entry) {
    return message(json_string(entry.first), ": ", std::to_string(entry.second));
  };
  std::string text;
  const auto add = [&](std::string_view name, const auto&... value) {
    text += message(text.empty() ? "{\n  \"" : ",\n  \"", name, "\": ", value...);
  };
  add("strategy", json_string(strategy));
  add("reason", json_string(reason));
  add("rows_out", rows_out);
  add("shuffled_records", shuffled_records);
  add("spilled_bytes", spilled_bytes);
  add("left", side_json(left));
  add("right", side_json(right));
  add("warnings", json_strings(counters.warnings));
  add("diagnosis", "[", json_list(diagnosis, diagnosis_json), "]");
  add("counters", "{", json_list(counters.values, counter_json), "}");
  return text + "\n}\n";
}

}  // namespace mrjoin
