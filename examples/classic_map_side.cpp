// Hadoop's map-side join: every mapper has the small table, from the distributed cache.
//
//   classic_map_side data/big.txt data/small.txt OUTPUT_DIRECTORY

#include <functional>
#include <map>
#include <mrjoin/cluster/main.hpp>
#include <string>
#include <string_view>

namespace {

using Table = std::multimap<std::string, std::string, std::less<>>;  // a key may repeat

mrjoin::Delimited bar_delimited(const std::string& path) {
  return mrjoin::Delimited(path, {.delimiter = "|", .header = false});
}

// s1|k|s2
Table read_small(const std::string& path) {
  const auto by_key = [](const mrjoin::Row& row, mrjoin::Context<std::string, std::string>& out) {
    out.write(row[1], row.get<std::string>(0) + '#' + row.get<std::string>(2));
  };
  Table table;
  mrjoin::Job(mrjoin::Input(bar_delimited(path), by_key)).run(mrjoin::Output::container(table));
  return table;
}

// k|b1|b2
struct JoinMapper : mrjoin::Mapper<mrjoin::Row, std::string, std::string> {
  void setup(Context& context) { small = &context.cache().load("small", read_small); }

  void map(const mrjoin::Row& row, Context& context) const {
    const std::string big = row.get<std::string>(1) + '#' + row.get<std::string>(2) + '#';
    for (auto [match, end] = small->equal_range(row[0]); match != end; ++match) {
      context.write(row[0], big + match->second);
    }
  }

  const Table* small = nullptr;
};

}  // namespace

int main(int argc, char** argv) {
  return mrjoin::cluster::main(argc, argv, [](mrjoin::cluster::Launch& launch) {
    const auto& args = launch.args();
    if (args.size() != 3) throw mrjoin::UsageError("give BIG SMALL OUTPUT_DIRECTORY");
    mrjoin::Job job(mrjoin::Input(bar_delimited(args[0]), JoinMapper{}));
    job.add_cache_file(args[1] + "#small");
    job.run(mrjoin::Output::directory(args[2]), launch.runner());
  });
}
