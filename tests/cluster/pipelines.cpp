// Pipelines that the examples do not have, for any runner.
//
//   pipelines count|ranges|deal|chain|top|lookups|store|stored|verbs|predicate LEFT RIGHT OUTPUT

#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <mrjoin/cluster/main.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>

#include "cli/libraries.hpp"
#include "sort_merge_join.hpp"

namespace {

using mrjoin::Input;
using Text = std::string_view;
using Out = mrjoin::Context<std::optional<Text>, Text>;

Text variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr ? value : "";
}

Text attempt() { return variable("mapreduce_task_attempt_id"); }
bool is_first_attempt() { return attempt().ends_with("_0"); }

void hang_in_first_attempt() {
  if (is_first_attempt()) std::this_thread::sleep_for(std::chrono::hours(1));
}

// Some values are orders: to end the task's first attempt, to make it hang, to fail, to count, and
// to write what no other attempt does.
void by_key(const mrjoin::Row& row, Out& out) {
  if (row["v"] == "die" && is_first_attempt()) std::raise(SIGKILL);
  if (row["v"] == "hang") hang_in_first_attempt();
  if (row["v"] == "throw") throw std::runtime_error("the mapper was told to throw");
  if (row["v"] == "count") ++out.counter("key " + std::string(row["k"]));
  if (row["v"] == "vary") out.write(attempt(), "varies");
  ++out.counter("mapped");
  if (out.line() == 2) std::cout << "what a mapper prints is no part of the output\n" << std::flush;
  out.write(row.get<std::optional<Text>>("k"), row["v"]);
}

const auto by_key_again = [](const auto& row, Out& out) {
  out.write(row.key, row.left.value_or("none"));
};

struct Count : mrjoin::Reducer<std::optional<Text>, Text, std::optional<Text>, std::size_t> {
  void reduce(std::optional<Text> key, Values& values, Context& out) {
    if (key == "hang") hang_in_first_attempt();
    out.write(key, values.size());
    ++keys;
  }
  void cleanup(Context& out) const {
    out.counter("keys") += keys;
    ++out.counter("reducers");
  }
  std::int64_t keys = 0;
};

struct Keep : mrjoin::Reducer<std::optional<Text>, Text, std::optional<Text>, Text> {
  static void reduce(std::optional<Text> key, Values& values, Context& out) {
    for (const Text value : values) out.write(key, value);
  }
};

struct Line {
  std::optional<std::string> k;
  std::string v;
};

mrjoin::Counters run_verbs(const std::string& path, const mrjoin::TextOutput& output,
                           mrjoin::Runner& runner) {
  namespace folds = mrjoin::folds;
  const auto number = [](const Line& line) { return std::stoi(*line.k); };
  return mrjoin::read_as<Line>(path)
      .filter([](const Line& line) { return line.k.has_value(); })
      .distinct(&Line::k)
      .transform(number)
      .group_by([](int n) { return n % 70; }, folds::median, folds::count_distinct)
      .order_by([](const auto& group) { return group.second; })
      .run(output, runner);
}

void build(mrjoin::cluster::Launch& launch) {
  using enum mrjoin::JoinKind;
  const auto& args = launch.args();
  const Input left_side(mrjoin::Delimited(args.at(1)), by_key);
  const Input right_side(mrjoin::Delimited(args.at(2)), by_key);
  const auto output = mrjoin::Output::directory(args.at(3));
  std::vector<mrjoin::Compression> compressions = cli::compressions();
  std::erase(compressions, mrjoin::zlib);  // so that the engine unpacks .deflate and .snappy files
  std::erase(compressions, mrjoin::snappy);
  mrjoin::Runner& runner = launch.runner(
      {.split_size = args[0] == "stored" ? 400'000U : 40'000U, .compressions = compressions});
  mrjoin::Counters counters;
  if (args[0] == "chain") {
    const auto filtered = join(left_semi, left_side, right_side, mrjoin::SemiJoin{});
    const auto merged = join(full, Input(filtered, by_key_again), right_side, SortMergeJoin{});
    counters = mrjoin::Job(Count{}, Input(merged, by_key_again)).reducers(2).run(output, runner);
  } else if (args[0] == "predicate") {
    const auto is_less = [](Text a, Text b) { return a < b; };
    const auto report =
        join(left, left_side, right_side, mrjoin::ReduceSideJoin{}).on(is_less).run(output, runner);
    std::cout << report.left.matched << ' ' << report.right.matches_known << ' ';
    counters = report.counters;
  } else if (args[0] == "lookups") {
    const auto first = join(inner, left_side, right_side);
    const auto second = join(left, Input(first, by_key_again), right_side);
    counters = mrjoin::Job(Input(second, by_key_again)).run(output, runner);
  } else if (args[0] == "store") {
    const mrjoin::SequenceFileFormat format{.compression =
                                                args[2] == "gzip" ? mrjoin::gzip : nullptr};
    counters =
        mrjoin::Job(Input(mrjoin::Lines(args[1]), [](Text line, mrjoin::Context<Text, Text>& out) {
          out.write(line, line);
        })).run(mrjoin::Output::directory(args[3], format), runner);
  } else if (args[0] == "stored") {
    const auto again = [](const auto& item, Out& out) {
      ++out.counter("mapped");
      out.write(item.first, item.second);
    };
    counters =
        mrjoin::Job(Input(mrjoin::SequenceFile<Text, Text>(args[1]), again)).run(output, runner);
  } else if (args[0] == "verbs") {
    counters = run_verbs(args[1], output, runner);
  } else if (args[0] == "top") {
    const auto counts = aggregate(left_side, mrjoin::folds::count);
    counters = counts.top(50, [](const auto& item) { return item.second; }).run(output, runner);
  } else if (args[0] == "ranges") {
    counters =
        mrjoin::Job(Count{}, left_side, right_side).reducers(3).total_order().run(output, runner);
  } else if (args[0] == "deal") {
    const auto in_turn = [turn = std::size_t{0}](const auto& /*key*/, std::size_t count) mutable {
      return turn++ % count;
    };
    counters = mrjoin::Job(Keep{}, left_side).reducers(2).partitioner(in_turn).run(output, runner);
  } else {
    counters = mrjoin::Job(Count{}, left_side, right_side).reducers(2).run(output, runner);
  }
  std::cout << counters["mapped"] << ' ' << counters["keys"] << ' ' << counters["reducers"] << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  // Each variable names a task, like "1 map 3": the job, and then the task.
  const auto is_named = [&](const char* name) {
    return argc == 5 && !variable(name).empty() &&
           (std::string(argv[2]) + " " + argv[3] + " " + argv[4]).ends_with(variable(name));
  };
  if (is_named("LOST")) return 0;  // as an engine that loses a task and calls it a success
  // This task makes the file $GATE, notes its host, and waits until the file is gone.
  if (is_named("HELD") && !std::filesystem::exists(std::string(variable("GATE")) + ".passed")) {
    const std::string gate(variable("GATE"));
    std::ofstream(gate + ".passed") << variable("HOST_NUMBER");
    std::ofstream(gate).close();
    while (std::filesystem::exists(gate)) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }
  return mrjoin::cluster::main(argc, argv, build);
}
