// Work on Parquet and JSON Lines. It prints its result, and then the seconds of the work alone.
//
//   formats parquet|json LEFT RIGHT   joins three columns of one with two of the other

#include <chrono>
#include <cstdint>
#include <iostream>
#include <mrjoin/formats/parquet.hpp>
#include <mrjoin/join.hpp>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#ifdef MRJOIN_WITH_JSON
#include <mrjoin/formats/json_lines.hpp>
#endif

namespace {

template <class Work>
void time(Work work) {
  const auto start = std::chrono::steady_clock::now();
  const auto result = work();
  std::cout << result << ' '
            << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()
            << '\n';
}

// The sum of id1 over the pairs in which v1 is above v2.
template <class Format>
std::int64_t sum_of_join(const Format& left, const Format& right) {
  const auto map_left = [](const auto& row,
                           mrjoin::Context<std::int64_t, std::pair<std::int64_t, double>>& out) {
    out.write(row.template get<std::int64_t>("id2"),
              {row.template get<std::int64_t>("id1"), row.template get<double>("v1")});
  };
  const auto map_right = [](const auto& row, mrjoin::Context<std::int64_t, double>& out) {
    out.write(row.template get<std::int64_t>("id2"), row.template get<double>("v2"));
  };
  struct Sum {
    void map(const mrjoin::Joined<std::int64_t, std::pair<std::int64_t, double>, double>& row,
             mrjoin::Context<int, std::int64_t>& /*out*/) {
      sum += row.left.first * (row.left.second > row.right ? 1 : 0);
    }
    void cleanup(mrjoin::Context<int, std::int64_t>& out) const { out.write(0, sum); }

    std::int64_t sum = 0;
  };
  const auto join = inner_join(mrjoin::Input(left, map_left), mrjoin::Input(right, map_right));
  std::int64_t sum = 0;
  for (const auto& share : mrjoin::Job(mrjoin::Input(join, Sum{})).collect()) sum += share.second;
  return sum;
}

void run(const std::string& work, const std::vector<std::string>& paths) {
#ifdef MRJOIN_WITH_JSON
  if (work == "json") {
    return time([&] {
      return sum_of_join(mrjoin::JsonLines(paths.at(0)), mrjoin::JsonLines(paths.at(1)));
    });
  }
#endif
  if (work == "parquet") {
    return time([&] {
      return sum_of_join(mrjoin::Parquet(paths.at(0), {.columns = {"id1", "id2", "v1"}}),
                         mrjoin::Parquet(paths.at(1), {.columns = {"id2", "v2"}}));
    });
  }
  throw std::invalid_argument("this build has no " + work);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4) {
    throw std::invalid_argument("usage: formats parquet|json LEFT RIGHT");
  }
  run(argv[1], {argv + 2, argv + argc});
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
