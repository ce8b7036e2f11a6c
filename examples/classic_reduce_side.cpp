// Hadoop's reduce-side join: mappers tag their records, and the reducer pairs the tags.
//
//   classic_reduce_side data/big.txt data/small.seq OUTPUT_DIRECTORY

#include <iostream>
#include <mrjoin/cluster/main.hpp>

#include "classic_tagged.hpp"

int main(int argc, char** argv) {
  return mrjoin::cluster::main(argc, argv, [](mrjoin::cluster::Launch& launch) {
    using namespace classic;
    const auto& args = launch.args();
    if (args.size() != 3) throw mrjoin::UsageError("give BIG SMALL OUTPUT_DIRECTORY");
    const mrjoin::Job job(Pair{}, mrjoin::Input(big_file(args[0]), BigMapper{}),
                          mrjoin::Input(SmallFile(args[1]), SmallMapper{}));
    const mrjoin::Counters counters = job.run(mrjoin::Output::directory(args[2]), launch.runner());
    std::cout << "shuffled " << counters["shuffled_records"] << '\n';
  });
}
