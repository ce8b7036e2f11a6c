// Joins two vectors of intervals that overlap. It prints a checksum of the pairs, and then the
// seconds of the join alone. `overlap_peers.py` makes the same intervals.
//
//   overlaps READS FEATURES

#include <chrono>
#include <cstdint>
#include <iostream>
#include <mrjoin/join.hpp>
#include <string>
#include <vector>

namespace {

struct Stretch {
  std::int32_t id;
  std::int32_t start;
  std::int32_t end;
};

std::vector<Stretch> stretches(std::int32_t count, std::uint64_t seed, std::uint64_t longest) {
  std::vector<Stretch> all;
  for (std::int32_t row = 0; row < count; ++row) {
    std::uint64_t bits = (static_cast<std::uint64_t>(row) + seed) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 32U) * 0x9e3779b97f4a7c15;
    const auto start = static_cast<std::int32_t>((bits >> 32U) % 250'000'000);
    all.push_back({row, start, start + static_cast<std::int32_t>((bits >> 8U) % longest)});
  }
  return all;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::vector<Stretch> reads = stretches(std::stoi(argv[1]), 0, 300);
  const std::vector<Stretch> features = stretches(std::stoi(argv[2]), 1'000'000'000, 3000);
  const auto span_of = [](const Stretch& stretch) {
    return mrjoin::KeyInterval<std::int32_t>::closed(stretch.start, stretch.end);
  };
  const auto start = std::chrono::steady_clock::now();
  const auto pairs =
      inner_join(mrjoin::keyed(reads, span_of), mrjoin::keyed(features, span_of))
          .transform([](const auto& row) { return std::pair(row.left.id, row.right.id); })
          .collect({.threads = 2});
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  std::int64_t sum = 0;
  for (const auto& [read, feature] : pairs) sum += read ^ feature;
  std::cout << sum << ' ' << seconds.count() << '\n';
}
