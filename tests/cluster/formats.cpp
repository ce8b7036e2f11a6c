// Pipelines over other formats than text, and with several outputs, for any runner.
//
//   formats sales|misspelt|store FOLDER OUTPUT

#include <cstddef>
#include <cstdint>
#include <iostream>
#include <memory>
#include <mrjoin/cluster/main.hpp>
#include <mrjoin/formats/json_lines.hpp>
#include <mrjoin/formats/parquet.hpp>
#include <mrjoin/lookup_file.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "fixed_width.hpp"

namespace {

struct Sale {
  std::int64_t k;
  std::int64_t amount;
};

struct NamedSale {
  std::int64_t k;
  std::int64_t amount;
  std::string name;
  int digit;
};

struct Misspelt {
  std::optional<std::int64_t> amuont;
};

// A format whose reader wraps that of another.
struct WrappedLines : mrjoin::Lines {
  struct Reader : mrjoin::formats::Reader {
    std::size_t splits() const override { return lines->splits(); }
    void read(mrjoin::formats::ReadTask& task) override { lines->read(task); }

    std::unique_ptr<mrjoin::formats::Reader> lines;
  };

  using Lines::Lines;
  std::unique_ptr<Reader> open(mrjoin::formats::InputContext& context) const {
    auto reader = std::make_unique<Reader>();
    reader->lines = Lines::open(context);
    return reader;
  }
};

mrjoin::Counters run_sales(const std::string& in, const std::string& out, mrjoin::Runner& runner) {
  using namespace mrjoin;
  const auto values_of = [](const auto& input) {
    return Job(input).transform([](const auto& pair) { return pair.second; });
  };
  using Out = Context<int, Sale>;
  const auto raw = values_of(
      Input(FixedWidth<Sale>{in + "/raw"}, [](const Sale& sale, Out& to) { to.write(0, sale); }));
  const auto lines =
      values_of(Input(WrappedLines(in + "/lines"), [](std::string_view line, Out& to) {
        to.write(0, Sale{std::stol(std::string(line)), 1});
      }));
  const auto sorted = read_as<Sale>(JsonLines(in + "/json")).order_by(&Sale::amount).cached();
  const auto sales = concat(read_as<Sale>(Parquet(in + "/parquet")), sorted, raw, lines, sorted)
                         .tee(Output::directory(out + "-all", JsonLinesFormat{}))
                         .divert([](const Sale& sale) { return sale.amount < 0; },
                                 Output::directory(out + "-none", ParquetFormat{}));
  const LookupFile<std::int64_t, std::string> names(runner.local_path(in + "/names"));
  return inner_join(keyed(sales, &Sale::k), names)
      .transform([](const auto& row) {
        return NamedSale{row.key, row.left.amount, row.right, static_cast<int>(row.key % 3)};
      })
      .tee(Output::file(out + ".csv"))
      .run(Output::directory(out, ParquetFormat{}).partition_by({"digit"}), runner)
      .counters;
}

void build(mrjoin::cluster::Launch& launch) {
  using namespace mrjoin;
  const auto& args = launch.args();
  Runner& runner = launch.runner({.split_size = 40'000});
  if (args.at(0) == "store") {
    const auto by_key = [](const Row& row, Context<std::int64_t, std::string>& to) {
      to.write(row.get<std::int64_t>("k"), row.get<std::string>("name"));
    };
    write_lookup_file(Input(Delimited(args.at(1)), by_key), args.at(2));
  } else if (args[0] == "misspelt") {
    read_as<Misspelt>(JsonLines(args.at(1) + "/json")).run(Output::directory(args.at(2)), runner);
  } else {
    const Counters counters = run_sales(args.at(1), args.at(2), runner);
    for (const auto& output : counters.outputs) std::cout << output.rows << ' ';
    std::cout << counters.rows_written << ' ' << counters["partitions"] << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) { return mrjoin::cluster::main(argc, argv, build); }
