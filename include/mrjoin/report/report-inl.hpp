#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/messages/message.hpp"
#include "mrjoin/report/report.hpp"

namespace mrjoin {
namespace detail {

inline std::string summarize(std::string_view name, const SideReport& side) {
  std::string text = message(name, counted(side.rows, "row"));
  if (side.matches_known) {
    text += message(": ", side.matched, " matched, ", side.unmatched, " unmatched");
  }
  if (side.null_keys > 0) text += message(" (", counted(side.null_keys, "null key"), ")");
  if (side.bad_rows > 0) text += message(", ", side.bad_rows, " bad");
  if (side.blank_rows > 0) text += message(", ", side.blank_rows, " blank");
  if (side.header_rows > 0) text += message(", ", counted(side.header_rows, "header line"));
  if (!side.unmatched_samples.empty()) {
    text += message("; unmatched keys include ", listed(side.unmatched_samples));
  }
  return text + '\n';
}

inline std::string summarize(const KeyDiagnosis& gain) {
  std::string text =
      message(gain.step > 0 ? message("step ", gain.step, ": ") : "", "with ", gain.options, ", ");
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
                 side.blank_rows, R"(, "header_rows": )", side.header_rows,
                 R"(, "unmatched_samples": )", json_strings(side.unmatched_samples), "}");
}

inline std::string diagnosis_json(const KeyDiagnosis& gain) {
  return message(R"({"options": )", json_string(gain.options), R"(, "left_rows": )", gain.left_rows,
                 R"(, "right_rows": )", gain.right_rows, R"(, "examples": )",
                 json_strings(gain.examples),
                 gain.step > 0 ? message(R"(, "step": )", gain.step) : "", "}");
}

inline std::string summarize(const std::vector<UpstreamJoin>& upstream, const Counters& counters) {
  std::string text;
  for (const UpstreamJoin& join : upstream) {
    text += message("upstream, ", join.description, "\n  ", counted(join.rows_out, "row"), " out (",
                    printable(join.strategy), ")\n", summarize("  left:  ", join.left),
                    summarize("  right: ", join.right));
  }
  for (const OutputReport& output : counters.outputs) {
    text += message("also written: ", counted(output.rows, "row"), " to ", printable(output.name),
                    "\n");
  }
  for (const std::string& warning : counters.warnings) text += message("warning: ", warning, "\n");
  return text;
}

MRJOIN_INLINE std::string name_of(const PassReport& pass) {
  std::string name;
  for (const std::string& step : pass.steps) name += message(name.empty() ? "" : " -> ", step);
  return name;
}

// Formats seconds with six decimals, rounded down. The decimal point does not depend on the locale.
inline std::string seconds_text(double seconds) {
  const auto microseconds = static_cast<std::uint64_t>(seconds * 1e6);
  return message(microseconds / 1'000'000, ".",
                 message(1'000'000 + microseconds % 1'000'000).substr(1));
}

inline std::string summarize(const std::vector<PassReport>& passes, ReportDetail wanted) {
  std::string text;
  for (std::size_t i = 0; wanted == ReportDetail::passes && i < passes.size(); ++i) {
    const PassReport& pass = passes[i];
    text += message("pass ", i + 1, ": ", name_of(pass), "\n  ", counted(pass.rows, "row"), " in ",
                    seconds_text(pass.seconds), " s, ", readable_size(pass.peak_memory), " held, ",
                    readable_size(pass.spilled_bytes), " spilled\n");
  }
  return text;
}

inline std::string pass_json(const PassReport& pass) {
  return message(R"({"steps": )", json_strings(pass.steps), R"(, "rows": )", pass.rows,
                 R"(, "seconds": )", seconds_text(pass.seconds), R"(, "peak_memory": )",
                 pass.peak_memory, R"(, "spilled_bytes": )", pass.spilled_bytes, "}");
}

inline std::string output_json(const OutputReport& output) {
  return message(R"({"name": )", json_string(output.name), R"(, "rows": )", output.rows, "}");
}

// Builds a JSON object with one member on each line.
class JsonObject {
 public:
  explicit JsonObject(std::string_view indent = "") : indent_(indent) {}

  JsonObject& add(std::string_view name, MessagePart value) {
    members_ += message(members_.empty() ? "" : ",", "\n  ", indent_, "\"", name, "\": ", value);
    return *this;
  }
  std::string text() const { return message("{", members_, "\n", indent_, "}"); }

 private:
  std::string_view indent_;
  std::string members_;
};

inline std::string counts_json(const Counts& counts) {
  const auto member = [](const Counts::value_type& entry) {
    return message(json_string(entry.first), ": ", std::to_string(entry.second));
  };
  return message("{", json_list(counts, member), "}");
}

inline std::string upstream_json(const std::vector<UpstreamJoin>& upstream) {
  const auto element = [](const UpstreamJoin& join) {
    return JsonObject("  ")
        .add("description", json_string(join.description))
        .add("strategy", json_string(join.strategy))
        .add("reason", json_string(join.reason))
        .add("rows_out", join.rows_out)
        .add("left", side_json(join.left))
        .add("right", side_json(join.right))
        .text();
  };
  return message("[", json_list(upstream, element), "]");
}

}  // namespace detail

MRJOIN_INLINE std::int64_t Counters::operator[](std::string_view name) const {
  const auto found = values.find(name);
  return found == values.end() ? 0 : found->second;
}

MRJOIN_INLINE std::string Counters::summary(ReportDetail wanted) const {
  using namespace detail;
  std::string text = message(counted(rows_written, "row"), " written\n");
  for (const auto& [name, amount] : values) {
    text += message(printable(name), ": ", std::to_string(amount), "\n");
  }
  return text + summarize(upstream, *this) + summarize(passes, wanted);
}

MRJOIN_INLINE std::string Counters::json() const {
  using namespace detail;
  JsonObject object;
  object.add("rows_written", rows_written)
      .add("warnings", json_strings(warnings))
      .add("counters", counts_json(values))
      .add("upstream", upstream_json(upstream))
      .add("passes", message("[", json_list(passes, pass_json), "]"))
      .add("outputs", message("[", json_list(outputs, output_json), "]"));
  return object.text() + '\n';
}

MRJOIN_INLINE std::string JoinReport::summary(ReportDetail wanted) const {
  using namespace detail;
  std::string text = message(counted(rows_out, "row"), " out (", printable(strategy));
  if (spilled_bytes > 0) text += message(", ", readable_size(spilled_bytes), " spilled");
  text += message(")\n", summarize("left:  ", left), summarize("right: ", right));
  if (counters.rows_written != rows_out) {
    text += message("after the join, ", counted(counters.rows_written, "row"), " written\n");
  }
  text += summarize(upstream, counters);
  for (const KeyDiagnosis& gain : diagnosis) text += summarize(gain);
  return text + summarize(counters.passes, wanted);
}

MRJOIN_INLINE std::string JoinReport::json() const {
  using namespace detail;
  JsonObject object;
  object.add("strategy", json_string(strategy))
      .add("reason", json_string(reason))
      .add("rows_out", rows_out)
      .add("rows_written", counters.rows_written)
      .add("shuffled_records", shuffled_records)
      .add("spilled_bytes", spilled_bytes)
      .add("left", side_json(left))
      .add("right", side_json(right))
      .add("warnings", json_strings(counters.warnings))
      .add("diagnosis", message("[", json_list(diagnosis, diagnosis_json), "]"))
      .add("counters", counts_json(counters.values))
      .add("description", json_string(description))
      .add("upstream", upstream_json(upstream))
      .add("passes", message("[", json_list(counters.passes, pass_json), "]"))
      .add("outputs", message("[", json_list(counters.outputs, output_json), "]"));
  return object.text() + '\n';
}

}  // namespace mrjoin
