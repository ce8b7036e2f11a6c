// Pipelines that tempt the engine to outgrow its budget, or to take too long.
//
//   memory_jobs chain FACTS LOOKUP_A LOOKUP_B OUTPUT MEMORY_BYTES
//   memory_jobs group FILE OUTPUT MEMORY_BYTES
//   memory_jobs reducers|ranges FILE REDUCERS OUTPUT MEMORY_BYTES
//   memory_jobs semi|merge LEFT RIGHT OUTPUT MEMORY_BYTES
//   memory_jobs numbers FILE OUTPUT MEMORY_BYTES

#include <cstddef>
#include <mrjoin/join.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "sort_merge_join.hpp"

namespace {

using mrjoin::Delimited;
using mrjoin::Input;
using mrjoin::Row;
using Text = std::string_view;
using Two = std::pair<Text, Text>;

struct ByFirst : mrjoin::Mapper<Row, Text, Text> {
  static void map(const Row& row, Context& context) { context.write(row[0], row[1]); }
};

struct ByA : mrjoin::Mapper<Row, Text, Two> {
  static void map(const Row& row, Context& context) { context.write(row[0], {row[1], row[2]}); }
};

struct ByB : mrjoin::Mapper<mrjoin::Joined<Text, Two, Text>, Text, Two> {
  static void map(const auto& row, Context& context) {
    context.write(row.left.first, {row.left.second, row.right});
  }
};

struct ByNumber : mrjoin::Mapper<Row, int, Text> {
  static void map(const Row& row, Context& context) {
    if (const auto key = row.try_get<int>(0)) {
      context.write(*key, row[1]);
    } else {
      context.skip("no number");
    }
  }
};

struct Count : mrjoin::Reducer<Text, Text, Text, std::size_t> {
  static void reduce(Text key, Values& values, Context& context) {
    context.write(key, static_cast<std::size_t>(std::distance(values.begin(), values.end())));
  }
};

}  // namespace

int main(int argc, char** argv) {
  if (argc < 5) return 2;
  const Text job = argv[1];
  const int operands = argc - 4;
  const auto output = mrjoin::Output::file(argv[argc - 2], mrjoin::TextFormat{});
  const mrjoin::Options options{.memory = std::stoul(argv[argc - 1])};
  const auto by_first = [](const char* path) { return Input(Delimited(path), ByFirst{}); };
  if (job == "chain" && operands == 3) {
    const auto with_a = inner_join(Input(Delimited(argv[2]), ByA{}), by_first(argv[3]));
    inner_join(Input(with_a, ByB{}), by_first(argv[4])).run(output, options);
  } else if (job == "group" && operands == 1) {
    mrjoin::Job(Count{}, by_first(argv[2])).run(output, options);
  } else if ((job == "reducers" || job == "ranges") && operands == 2) {
    mrjoin::Job counts(Count{}, by_first(argv[2]));
    counts.reducers(std::stoul(argv[3]));
    if (job == "ranges") counts.total_order();
    counts.run(output, options);
  } else if (job == "semi" && operands == 2) {
    left_semi_join(by_first(argv[2]), by_first(argv[3]))
        .on([](Text left, Text right) { return !left.empty() && !right.empty(); })
        .run(output, options);
  } else if (job == "merge" && operands == 2) {
    left_semi_join(by_first(argv[2]), by_first(argv[3]), SortMergeJoin{}).run(output, options);
  } else if (job == "numbers" && operands == 1) {
    const Delimited file(argv[2], {.bad_rows = mrjoin::BadRows::skip});
    mrjoin::Job(Input(file, ByNumber{})).run(output, options);
  } else {
    return 2;
  }
}
