// Writes the same rows into a folder as SequenceFiles of every kind, for Hadoop to read.

#include <cstdint>
#include <mrjoin/join.hpp>
#include <numeric>
#include <string>
#include <vector>

#include "cli/libraries.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::string folder = std::string(argv[1]) + '/';
  // One value is larger than the buffers of Hadoop's codecs.
  const auto map = [](int row, mrjoin::Context<std::int64_t, std::string>& out) {
    out.write(-row, std::string(row == 700 ? 600'000 : static_cast<std::size_t>(row % 300), 'v'));
  };
  std::vector<int> rows(3000);
  std::iota(rows.begin(), rows.end(), 0);
  const mrjoin::Job job(mrjoin::Input(mrjoin::in_memory(rows), map));
  job.run(mrjoin::Output::file(folder + "none", mrjoin::SequenceFileFormat{}));
  for (const mrjoin::Compression codec : cli::compressions()) {
    if (codec->compress == nullptr) continue;
    for (const bool per_record : {false, true}) {
      const std::string name = std::string(codec->name) + (per_record ? "-record" : "-block");
      job.run(mrjoin::Output::file(folder + name, mrjoin::SequenceFileFormat{codec, per_record}));
    }
  }
}
