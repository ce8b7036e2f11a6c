#include <catch2/catch.hpp>
#include <mrjoin/test_bench.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace test_bench_test {

struct Adults : mrjoin::Mapper<mrjoin::Row, int, std::string_view> {
  void setup(Context& context) { least = context.cache().get<int>("least"); }
  void map(const mrjoin::Row& row, Context& context) const {
    if (row.get<int>("age") < least) return void(++context.counter("minors"));
    context.write(row.get<int>("age"), row["name"]);
  }
  static void cleanup(Context& context) { context.write(0, "end"); }

  int least = 0;
};

TEST_CASE("a mapper can be tried on text or on a range") {
  mrjoin::TestBench bench;
  bench.add_cache_object("least", 18);
  const auto written = bench.map_rows(Adults{}, "name,age\nAda,36\nTim,9\nBo,18\n");
  CHECK(bench.counters()["minors"] == 1);
  CHECK_THROWS_WITH(bench.map_rows(Adults{}, "name,age\nAda,x\n"), Catch::Contains(":2: column"));
  CHECK(written == decltype(written){{36, "Ada"}, {18, "Bo"}, {0, "end"}});

  const auto halve = [](int number, mrjoin::Context<int, int>& out) {
    out.write(number / 2, number);
  };
  CHECK(bench.map(halve, std::vector{5, 2}) == std::vector<std::pair<int, int>>{{2, 5}, {1, 2}});
}

TEST_CASE("a reducer gets its values in the order given, within each tag") {
  using Value = mrjoin::Tagged<int, int>;
  const auto list = [](const std::string& key, mrjoin::Values<Value>& values,
                       mrjoin::Context<std::string, int>& out) {
    for (const int value : values.tagged<1>()) out.write(key, value);
  };
  std::vector<Value> values;
  std::vector<std::pair<std::string, int>> expected;
  for (int i = 500; i > 0; --i) {
    values.insert(values.end(), {Value::as<1>(i), Value::as<0>(-i)});
    expected.emplace_back("k", i);
  }
  CHECK(mrjoin::TestBench().reduce(list, "k", values) == expected);
}

}  // namespace test_bench_test
