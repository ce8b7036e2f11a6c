// What a strategy can learn of its sides, and what a run says of its passes.

#include <algorithm>
#include <catch2/catch.hpp>
#include <memory>
#include <mrjoin/table_join.hpp>
#include <string>
#include <utility>
#include <vector>

#include "memory_file_system.hpp"
#include "support/pipelines.hpp"

namespace plan_test {

using Catch::Contains;
using mrjoin::Output;
using test::Strings;
using Pairs = std::vector<std::pair<int, int>>;

auto by_first(const Pairs& pairs) { return mrjoin::keyed(pairs, &Pairs::value_type::first); }

// Notes the properties of the right side and of a sorted copy, and hands over.
struct Inspector : mrjoin::JoinStrategy {
  explicit Inspector(std::vector<mrjoin::Properties>& to) : seen(&to) {}

  mrjoin::MatchSourcePtr join(mrjoin::SourcePtr left, mrjoin::SourcePtr right,
                              mrjoin::JoinState& state, mrjoin::Runner& runner) const override {
    seen->push_back(right->properties());
    const mrjoin::DatasetPtr sorted = runner.run({.inputs = {std::move(left)}, .sorted = true});
    seen->push_back(sorted->properties());
    return mrjoin::AutoJoin().join(sorted, std::move(right), state, runner);
  }
  bool supports_inexact() const override { return true; }

  std::vector<mrjoin::Properties>* seen;
};

TEST_CASE("a strategy reads the properties of its sides", "[plan]") {
  const Pairs left{{2, 0}, {1, 0}, {5, 0}};
  const bool repeats = GENERATE(false, true);
  const Pairs right{{1, 10}, {2, 20}, {repeats ? 2 : 3, 30}};
  std::vector<mrjoin::Properties> seen;
  const mrjoin::LookupTable table(by_first(right));
  std::vector<decltype(inner_join(by_first(left), table))::Item> rows;
  const auto report =
      inner_join(by_first(left), table, Inspector(seen)).run(Output::container(rows));

  CHECK(rows.size() == (repeats ? 3 : 2));
  CHECK_THAT(report.reason, Contains("the right side has an index"));
  CHECK(seen.at(0).has_index);
  CHECK(seen[0].unique_keys == !repeats);
  CHECK_FALSE(seen[0].sorted);
  CHECK((seen.at(1).sorted && seen[1].is_repeatable && !seen[1].has_index));
}

// Drops odd keys, and claims all that its input does.
struct EvenKeys : mrjoin::SourceFilter {
  explicit EvenKeys(mrjoin::SourcePtr all) : SourceFilter(std::move(all)) {
    properties_ = input().properties();
  }

  void read(mrjoin::Task& task, const mrjoin::Sink& sink) override {
    input().read(task, [&](mrjoin::Batch batch) {
      for (const mrjoin::Record& record : batch) {
        if (record.key.back() % 2 == 0) sink({&record, 1});
      }
    });
  }
};

struct OnEvenKeys : mrjoin::JoinStrategy {
  mrjoin::MatchSourcePtr join(mrjoin::SourcePtr left, mrjoin::SourcePtr right,
                              mrjoin::JoinState& state, mrjoin::Runner& runner) const override {
    const auto stored = runner.run({.inputs = {std::move(left)}});
    return mrjoin::AutoJoin().join(std::make_shared<EvenKeys>(stored),
                                   std::make_shared<EvenKeys>(std::move(right)), state, runner);
  }
};

TEST_CASE("a filter that copies its input's properties is not taken for that input", "[plan]") {
  const Pairs rows{{1, 0}, {2, 0}, {3, 0}, {4, 0}};
  CHECK(inner_join(by_first(rows), mrjoin::LookupTable(by_first(rows)), OnEvenKeys{})
            .collect()
            .size() == 2);
}

TEST_CASE("a strategy that hands over still runs an inexact join", "[plan]") {
  const Pairs left{{4, 0}};
  const Pairs right{{1, 10}, {3, 30}, {5, 50}};
  std::vector<mrjoin::Properties> seen;
  const auto rows = inner_join(by_first(left), by_first(right), Inspector(seen)).as_of().collect();
  CHECK(seen.size() == 2);
  REQUIRE(rows.size() == 1);
  CHECK(rows[0].right.second == 30);
}

// Pairs the first row of each side, then the second, and so on.
struct Zip : mrjoin::JoinStrategy {
  struct Rows : mrjoin::MatchSource {
    Rows(mrjoin::SourcePtr a, mrjoin::SourcePtr b, mrjoin::JoinState& join)
        : left(std::move(a)), right(std::move(b)), state(join) {}

    std::size_t splits() const override { return 1; }
    void read(mrjoin::Task& task, const mrjoin::MatchSink& sink) override {
      mrjoin::JoinWriter out(state, task, sink);
      while (task.next_split(1)) {
        for (mrjoin::Cursor a(*left, task), b(*right, task); a && b; a.next(), b.next()) {
          const bool matched = a->key == b->key && out.pair(*a, *b);
          out.settle(*a, matched);
          out.settle(*b, matched);
          out.flush();
        }
      }
      out.finish();
    }

    mrjoin::SourcePtr left;
    mrjoin::SourcePtr right;
    mrjoin::JoinState& state;
  };

  mrjoin::MatchSourcePtr join(mrjoin::SourcePtr left, mrjoin::SourcePtr right,
                              mrjoin::JoinState& state, mrjoin::Runner& /*runner*/) const override {
    return std::make_shared<Rows>(std::move(left), std::move(right), state);
  }
};

TEST_CASE("a cursor pulls a whole source in order", "[plan]") {
  const test::Folder folder;
  const std::string rows = test::numbered_rows(5000, 5000, 50);
  const std::string ending = GENERATE("", "a,row,that,is,bad\n");
  mrjoin::TableJoin join =
      test::join_on_k(folder.write("left", rows + ending), folder.write("right", rows));
  join.kind(mrjoin::JoinKind::left_semi).strategy(Zip{});
  const auto run = [&] {
    return join.run(Output::file(folder / "out"), {.memory = test::least_memory});
  };
  if (ending.empty()) {
    CHECK(run().left.matched == 5000);
    CHECK((folder.read("out") == rows));
  } else {
    CHECK_THROWS_WITH(run(), Contains("left:5002"));
  }
}

TEST_CASE("a report has each pass, and progress names it and never goes back", "[plan]") {
  const test::Folder folder;
  const std::string left = folder.write("left", test::numbered_rows(6000, 3000, 100));
  const std::string right = folder.write("right", test::numbered_rows(3000, 3000, 100));
  mrjoin::TableJoin join = test::join_on_k(left, right);
  join.strategy(mrjoin::ReduceSideJoin{})
      .validate(mrjoin::Cardinality::many_to_one)
      .order(mrjoin::RowOrder::key);
  std::vector<std::pair<std::size_t, std::uint64_t>> shown;
  Strings names;
  std::size_t ended_passes = 0;
  const auto watch = [&](const mrjoin::Progress& progress) {
    shown.emplace_back(progress.step, progress.done);
    names.emplace_back(progress.name);
    ended_passes += progress.done == progress.total ? 1 : 0;
  };
  const mrjoin::JoinReport report =
      join.run(Output::file(folder / "out"),
               {.memory = test::least_memory, .threads = 2, .progress = watch});

  const std::vector<mrjoin::PassReport>& passes = report.counters.passes;
  const auto pass_of = [&](const Strings& steps) {
    const auto found = std::find_if(passes.begin(), passes.end(),
                                    [&](const auto& pass) { return pass.steps == steps; });
    REQUIRE(found != passes.end());
    return *found;
  };
  CHECK(pass_of({right, "validation"}).seconds > 0);
  CHECK(pass_of({left, report.description}).rows == 6000);
  CHECK(pass_of({left, report.description}).spilled_bytes > 0);
  CHECK(pass_of({report.description, "sort"}).rows == 6000);
  CHECK(passes.back().rows == report.rows_out);
  std::uint64_t spilled = 0;
  for (const mrjoin::PassReport& pass : passes) {
    spilled += pass.spilled_bytes;
    CHECK(pass.peak_memory <= test::least_memory / 2);
  }
  CHECK(spilled == report.spilled_bytes);
  CHECK(passes.front().peak_memory > 0);

  CHECK(ended_passes >= shown.back().first);
  CHECK(std::is_sorted(shown.begin(), shown.end()));
  CHECK(std::count(names.begin(), names.end(), left + " -> " + report.description) > 0);
  CHECK_THAT(report.summary(), !Contains("pass 1"));
  CHECK_THAT(report.summary(mrjoin::ReportDetail::passes), Contains("pass 1: " + right));
  CHECK_THAT(report.json(), Contains(R"("passes": [{"steps": [")" + right));
}

TEST_CASE("rows that are in order already are not sorted", "[plan]") {
  const test::Folder folder;
  const std::string input = folder.write("in", test::numbered_rows(100, 10));
  mrjoin::TableJoin join = test::join_on_k(input, input);
  join.order(mrjoin::RowOrder::left);
  CHECK(join.run(Output::file(folder / "streamed")).counters["sorted_runs"] == 0);
  CHECK(join.strategy(mrjoin::ReduceSideJoin{})
            .run(Output::file(folder / "sorted"))
            .counters["sorted_runs"] > 0);
  CHECK((folder.read("streamed") == folder.read("sorted")));
}

TEST_CASE("errors and warnings name the library's options, or the command's flags", "[plan]") {
  const test::Folder folder;
  const bool flags = GENERATE(false, true);
  const auto report = test::join_on_k(folder.write("a", "k\n1 \n"), folder.write("b", "k\n1\n"))
                          .run(Output::file(folder / "out"), {.names_flags = flags});
  CHECK_THAT(report.counters.warnings.at(0),
             Contains(flags ? "; --trim ignores" : "; KeyComparison::trim ignores"));

  const std::string large = folder.write("--memory", test::numbered_rows(9000, 9000, 100));
  CHECK_THROWS_WITH(
      test::join_on_k(large, large)
          .strategy(mrjoin::MapSideJoin{})
          .run(Output::file(folder / "out"), {.memory = test::least_memory, .names_flags = flags}),
      Contains(flags ? "raise --memory, or use --strategy"
                     : "raise Options::memory, or use ReduceSideJoin"));
  CHECK_THROWS_WITH(
      test::join_on_k(large, folder.write("c", "k,v\n\"1,2\n"))
          .run(Output::file(folder / "out"), {.names_flags = flags}),
      Contains(flags ? "use --right-no-quotes" : "use the right table's quotes = false"));
}

TEST_CASE("a join that spills runs on files in memory, with the same rows", "[plan]") {
  const test::Folder folder;
  const std::string rows = test::numbered_rows(4000, 2000, 200);
  const std::string input = folder.write("in", rows);
  test::join_on_k(input, input).order(mrjoin::RowOrder::left).run(Output::file(folder / "out"));

  MemoryFileSystem files;
  files.content("/no such folder/in") = rows;
  mrjoin::TableJoin join = test::join_on_k("/no such folder/in", "/no such folder/in");
  const mrjoin::Options options{
      .memory = test::least_memory, .temp_dir = "/no such folder", .file_system = &files};
  CHECK(join.order(mrjoin::RowOrder::left).run(Output::file("out"), options).spilled_bytes > 0);
  CHECK((files.content("out") == folder.read("out")));
  CHECK_THROWS_WITH(join.run(Output::file("/no such folder/in"), options),
                    Contains("it is the input"));
  CHECK_THROWS_WITH(join.run(Output::directory("parts"), options), Contains("cannot create parts"));
}

TEST_CASE("a file system gets plain paths, and a write that moves nothing is an error", "[plan]") {
  const test::Folder folder;
  folder.write("in/a.csv", "k\n1\n");
  struct Stuck : test::SpyFileSystem {
    Stuck()
        : SpyFileSystem([](test::FileCall& call) {
            if (call.name == "write") call.size = 0;
            return std::error_code();
          }) {}
    std::vector<std::string> list(const std::string& path, std::error_code& error) override {
      return SpyFileSystem::list(listed = path, error);
    }
    std::string listed;
  } files;
  CHECK_THROWS_AS(test::join_on_k(folder / "in/*.csv", folder / "in/a.csv")
                      .run(Output::file(folder / "out"), {.file_system = &files}),
                  mrjoin::IoError);
  CHECK(files.listed == folder / "in");
  CHECK(folder.names() == Strings{"in"});
}

}  // namespace plan_test
