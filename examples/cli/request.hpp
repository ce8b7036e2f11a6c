// What the command line asks for.
#pragma once

#include <functional>
#include <mrjoin/table_join.hpp>
#include <optional>
#include <string>
#include <vector>

namespace cli {

// One join. After --then, its left side is the result so far, and has only a key.
// It has what several options build up together. Any other option is a call.
struct Step {
  mrjoin::Table left;
  mrjoin::Table right;
  bool is_cross = false;
  mrjoin::KeyComparison comparison;
  std::optional<mrjoin::TableAsOf> as_of;
  std::optional<mrjoin::TableBetween> between;
  std::optional<mrjoin::TableOverlap> overlap;
  bool half_open = false;
  std::string left_unmatched;
  std::string right_unmatched;
  std::vector<std::function<void(mrjoin::TableJoin&)>> calls;
};

struct Request {
  std::vector<Step> steps;
  mrjoin::RowOrder order = mrjoin::RowOrder::any;
  mrjoin::Options options;
  mrjoin::TextFormat format;
  std::optional<std::string> compress;
  std::optional<bool> writes_parquet;  // by default, as the output's name says
  mrjoin::Path output_file;
  mrjoin::Path output_dir;
  mrjoin::Path lookup_file;
  std::vector<std::string> partition_columns;
  bool many_parts = false;
  bool explain = false;
  bool diagnose = false;
  bool quiet = false;
  mrjoin::ReportDetail report_detail = mrjoin::ReportDetail::brief;
  // If it is set, the command only prints what that gives.
  std::string (*page)() = nullptr;
  std::vector<std::string> warnings;
};

// Throws mrjoin::UsageError.
Request parse_request(std::vector<std::string> args);

}  // namespace cli
