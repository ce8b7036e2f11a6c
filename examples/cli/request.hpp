// What the command line asks for.
#pragma once

#include <cstdint>
#include <mrjoin/table_join.hpp>
#include <optional>
#include <string>
#include <vector>

namespace cli {

// What a join passes on to the next.
struct Carried {
  mrjoin::JoinKind kind = mrjoin::JoinKind::inner;
  mrjoin::KeyComparison comparison;
  mrjoin::UnicodeKeys unicode = nullptr;
  mrjoin::Cardinality cardinality = mrjoin::Cardinality::many_to_many;
  std::uint64_t max_rows = UINT64_MAX;
};

// One join. After --then, its left side is the result so far, and has only a key.
struct Step : Carried {
  mrjoin::Table left;
  mrjoin::Table right;
  bool is_cross = false;
  std::vector<std::string> numeric_columns;
  std::optional<mrjoin::TableAsOf> as_of;
  std::optional<mrjoin::TableBetween> between;
  std::optional<mrjoin::KeepMatch> keep;
  std::string prefix;
  bool coalesce = false;
  std::string indicator;
};

struct Request {
  std::vector<Step> steps;
  void (*choose_strategy)(mrjoin::TableJoin&) = nullptr;
  std::vector<std::string> select;
  std::vector<std::string> drop;
  std::optional<std::string> suffix;
  std::string fill;
  mrjoin::RowOrder order = mrjoin::RowOrder::any;
  mrjoin::Options options;
  mrjoin::TextFormat format;
  std::optional<std::string> compress;
  std::optional<bool> writes_parquet;  // by default, as the name of the file says
  std::string output_file;
  std::string output_dir;
  bool many_parts = false;
  std::string report_file;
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
