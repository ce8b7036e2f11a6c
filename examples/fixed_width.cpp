// Writes binary records to the file that it is given, and then joins them with a vector.

#include "fixed_width.hpp"

#include <iostream>
#include <string>
#include <vector>

namespace {

struct Reading {
  int sensor;
  float celsius;
};

struct Sensor {
  int id;
  std::string place;
};

}  // namespace

int main(int argc, char** argv) {
  using mrjoin::keyed;
  if (argc != 2) return 2;
  const std::vector<Reading> readings{{1, 20.5F}, {2, -3}, {1, 21}};
  mrjoin::Job(keyed(readings, &Reading::sensor))
      .run(mrjoin::Output::file(argv[1], FixedWidthFormat{}));

  const std::vector<Sensor> sensors{{1, "hall"}};
  const auto placed =
      inner_join(keyed(FixedWidth<Reading>{argv[1]}, &Reading::sensor), keyed(sensors, &Sensor::id),
                 mrjoin::MapSideJoin(mrjoin::JoinSide::right));
  for (const auto& [id, reading, sensor] : placed.rows()) {
    std::cout << sensor.place << ' ' << reading.celsius << '\n';
  }
}
