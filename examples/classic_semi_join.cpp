// Hadoop's semi join: with the small side's keys in the cache, the big side's mapper keeps rows
// that cannot match out of the shuffle. `mrjoin::SemiJoin` does the same with no code.
//
//   classic_semi_join data/big.txt data/small.seq OUTPUT_DIRECTORY

#include <functional>
#include <iostream>
#include <mrjoin/cluster/main.hpp>
#include <set>
#include <string>

#include "classic_tagged.hpp"

namespace {

using namespace classic;
using Keys = std::set<std::string, std::less<>>;

Keys read_keys(const std::string& path) {
  Keys keys;
  mrjoin::Job(mrjoin::Input(SmallFile(path), SmallMapper{}))
      .run(mrjoin::Output::callback([&](const auto& item) { keys.insert(item.first); }));
  return keys;
}

struct FilteringMapper : BigMapper {
  void setup(Context& context) { keys = &context.cache().load("small", read_keys); }

  void map(const mrjoin::Row& row, Context& context) const {
    if (keys->contains(row[0])) {
      BigMapper::map(row, context);
    } else {
      ++context.counter("dropped");
    }
  }

  const Keys* keys = nullptr;
};

}  // namespace

int main(int argc, char** argv) {
  return mrjoin::cluster::main(argc, argv, [](mrjoin::cluster::Launch& launch) {
    const auto& args = launch.args();
    if (args.size() != 3) throw mrjoin::UsageError("give BIG SMALL OUTPUT_DIRECTORY");
    mrjoin::Job job(Pair{}, mrjoin::Input(big_file(args[0]), FilteringMapper{}),
                    mrjoin::Input(SmallFile(args[1]), SmallMapper{}));
    job.add_cache_file(args[1] + "#small");
    const mrjoin::Counters counters = job.run(mrjoin::Output::directory(args[2]), launch.runner());
    std::cout << "shuffled " << counters["shuffled_records"] << ", dropped " << counters["dropped"]
              << '\n';
  });
}
