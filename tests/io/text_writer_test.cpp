#include <array>
#include <catch2/catch.hpp>
#include <cstddef>
#include <cstdint>
#include <mrjoin/join.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"
#include "support/random.hpp"

namespace text_writer_test {

std::string as_field(const std::string& value, const std::string& delimiter, bool quotes) {
  const bool ends_early = (value + delimiter).find(delimiter) < value.size();
  if (!quotes || (!ends_early && value.find_first_of("\"\r\n") == std::string::npos)) return value;
  std::string field = "\"";
  for (const char byte : value) field.append(byte == '"' ? 2 : 1, byte);
  return field + '"';
}

std::string random_value(test::Random& random) {
  std::string value(random.below(random.pick<std::size_t>({1, 2, 5, 20, 80, 700})), 'v');
  if (!value.empty() && random.one_in(4)) {
    value[random.below(value.size())] = random.pick({',', ':', '\t', '"', '\n', '1'});
  }
  return value;
}

struct FirstAndRest : mrjoin::Mapper<mrjoin::Row, std::string_view, mrjoin::Fields<2>> {
  static void map(const mrjoin::Row& row, Context& context) {
    context.write(row[1], row.fields<2>(2));
  }
};

TEST_CASE("values and passed-on fields are written as a model writes them", "[output]") {
  const std::string delimiter = GENERATE(",", "\t", "::", "1");
  const bool quotes = GENERATE(true, false);
  CAPTURE(delimiter, quotes);
  test::Random random(7);
  std::string input = "id,a,b,c\n";
  std::string all_fields;
  std::string first_field;
  for (int row = 0; row < 1000; ++row) {
    const std::array values{random_value(random), random_value(random), random_value(random)};
    input += 'x';
    for (const std::string& value : values) {
      input += ',' + as_field(value, ",", true);
      all_fields += as_field(value, delimiter, quotes);
      all_fields += &value == &values.back() ? "\n" : delimiter;
    }
    input += '\n';
    first_field += values[0].empty() && quotes ? "\"\"" : as_field(values[0], delimiter, quotes);
    first_field += '\n';
  }

  const test::Folder folder;
  const mrjoin::Job job(
      mrjoin::Input(mrjoin::Delimited(folder.write("in", input)), FirstAndRest{}));
  const auto output =
      mrjoin::Output::file(folder / "out", {.delimiter = delimiter, .quotes = quotes});
  job.run(output, {.memory = test::least_memory});
  CHECK(folder.read("out") == all_fields);
  job.run(output.formatted([](const auto& item, mrjoin::TextWriter& out) { out(item.first); }));
  CHECK(folder.read("out") == first_field);
}

TEST_CASE("integers of every length are written in full", "[output]") {
  std::vector<std::uint64_t> numbers{0, UINT64_MAX};
  test::Random random(8);
  for (std::uint64_t power = 1; power < UINT64_MAX / 10; power *= 10) {
    numbers.insert(numbers.end(), {power, 10 * power - 1, 10 * power, 10 * power + 1,
                                   power + random.below(9 * power)});
  }
  std::string expected;
  for (const std::uint64_t number : numbers) {
    expected +=
        std::to_string(number) + '\t' + std::to_string(static_cast<std::int64_t>(0 - number));
    expected += '\n';
  }

  const test::Folder folder;
  const auto with_negative = [](const std::uint64_t& number,
                                mrjoin::Context<std::uint64_t, std::int64_t>& context) {
    context.write(number, static_cast<std::int64_t>(0 - number));
  };
  mrjoin::Job(mrjoin::Input(mrjoin::in_memory(numbers), with_negative))
      .run(mrjoin::Output::file(folder / "out"));
  CHECK(folder.read("out") == expected);
}

}  // namespace text_writer_test
