#include <array>
#include <catch2/catch.hpp>
#include <chrono>
#include <ctime>
#include <iomanip>
#include <mrjoin/join.hpp>
#include <optional>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

#include "support/pipelines.hpp"
#include "support/random.hpp"

namespace time_text_test {

using namespace std::chrono;
using namespace std::chrono_literals;
using Catch::Contains;
using test::Strings;
using Millis = sys_time<milliseconds>;
using Nanos = sys_time<nanoseconds>;

// One column for each.
using Times = std::tuple<sys_seconds, Millis, Nanos, sys_days, local_seconds, year_month_day,
                         minutes, nanoseconds>;

Strings texts_of(const std::vector<Times>& times) {
  const test::Folder folder;
  const auto nothing = [](const Times& /*times*/) { return mrjoin::Nothing{}; };
  mrjoin::Job(mrjoin::keyed(times, nothing))
      .run(mrjoin::Output::file(folder / "out", mrjoin::TextFormat{.delimiter = " "}));
  return test::lines_of(folder.read("out"));
}

// Each line has the columns of `Times`, of which those that are "-" keep their default.
std::vector<Times> times_of(const Strings& lines, const std::string& delimiter = " ") {
  std::stringstream text;
  for (const std::string& line : lines) text << line << '\n';
  const auto map = [](const mrjoin::Row& row, mrjoin::Context<mrjoin::Nothing, Times>& out) {
    std::size_t column = 0;
    const auto read = [&]<class T>(T& time) {
      time = row.get<std::optional<T>>(column++).value_or(T());
    };
    Times times;
    std::apply([&](auto&... time) { (read(time), ...); }, times);
    out.write({}, times);
  };
  const mrjoin::Delimited format(text, {.delimiter = delimiter, .header = false, .nulls = {"-"}});
  std::vector<Times> all;
  for (const auto& row : mrjoin::Job(mrjoin::Input(format, map)).collect()) {
    all.push_back(row.second);
  }
  return all;
}

template <std::size_t Column>
auto read_one(const std::string& text) {
  std::string line;
  for (std::size_t i = 0; i < std::tuple_size_v<Times>; ++i) {
    line += (i == 0 ? "" : "|") + (i == Column ? text : "-");
  }
  return std::get<Column>(times_of({line}, "|").at(0));
}

TEST_CASE("times are written as ISO 8601", "[times]") {
  constexpr sys_days day = 2024y / 2 / 29;
  const Times times{day + 8h + 5s, Millis(-1ms), day + 12ns, day, local_days(2024y / 1 / 2) + 3min,
                    33y / 4 / 5,   1560min,      -90'500ms};
  CHECK(
      texts_of({times}) ==
      Strings{
          "2024-02-29T08:00:05Z 1969-12-31T23:59:59.999Z 2024-02-29T00:00:00.000000012Z 2024-02-29 "
          "2024-01-02T00:03:00 0033-04-05 P1DT2H -PT1M30.500000000S"});
}

TEST_CASE("any time reads back, and agrees with the C library", "[times]") {
  test::Random random(1);
  const auto any = [&](std::int64_t most) {
    const auto size = static_cast<std::size_t>(most);
    return static_cast<std::int64_t>(random.below(2 * size) - size);
  };
  std::vector<Times> all{
      {sys_seconds::max(), Millis::max(), Nanos::max(), sys_days(), local_seconds::max(),
       year::max() / 12 / 31, minutes(INT32_MAX), nanoseconds::max()},
      {sys_seconds::min(), Millis::min(), Nanos::min(), sys_days(), local_seconds::min(),
       year::min() / 1 / 1, 0min, nanoseconds::min()}};
  while (all.size() < 500) {
    all.emplace_back(seconds(any(30'000'000'000)), milliseconds(any(INT64_MAX)),
                     nanoseconds(any(INT64_MAX)), days(any(2'000'000'000)), seconds(any(INT64_MAX)),
                     sys_days(days(any(10'000'000))), minutes(any(3000)),
                     nanoseconds(any(INT64_MAX) >> random.below(64)));
  }
  const Strings lines = texts_of(all);
  CHECK((times_of(lines) == all));
  for (std::size_t i = 2; i < all.size(); ++i) {
    const std::time_t time = std::get<0>(all[i]).time_since_epoch().count();
    const std::tm* const parts = std::gmtime(&time);  // NOLINT(concurrency-mt-unsafe)
    if (parts == nullptr && (time < 0 || time > 32'000'000'000)) continue;  // as on Windows
    std::array<char, 32> text{};
    REQUIRE(std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%SZ", parts) > 0);
    REQUIRE_THAT(lines[i], Catch::StartsWith(text.data()));
  }
}

TEST_CASE("every date is read as the calendar has it, and no other", "[times]") {
  struct Dated {
    sys_days day;
  };
  std::stringstream text;
  text << "day\n";
  std::vector<sys_days> expected;
  for (const int number : {0, 1, 4, 1600, 1899, 1900, 1969, 1970, 2000, 2023, 2024, 2100, 9999}) {
    for (unsigned at = 0; at < 14 * 33; ++at) {
      const year_month_day date{year(number), month(at / 33), day(at % 33)};
      text << std::setfill('0') << std::setw(4) << number << '-' << std::setw(2) << at / 33 << '-'
           << std::setw(2) << at % 33 << '\n';
      if (date.ok()) expected.emplace_back(date);
    }
  }
  const mrjoin::Delimited dates(text, {.bad_rows = mrjoin::BadRows::skip});
  CHECK((mrjoin::read_as<Dated>(dates).transform(&Dated::day).collect() == expected));
}

TEST_CASE("times are read as people and databases write them", "[times]") {
  const std::string text =
      GENERATE("2024-01-31T08:30:00Z", "2024-01-31 08:30", " 2024-01-31t08:30:00.000z ",
               "20240131T083000Z", "2024-01-31T10:00:00+01:30", "2024-01-30 23:30:00-09",
               "2024-01-31 09:30:00 +0100", "2024-01-31 08:30:00,0000000000 UTC");
  CAPTURE(text);
  CHECK((read_one<0>(text) == sys_days(2024y / 1 / 31) + 8h + 30min));
}

TEST_CASE("dates and durations are read in their other forms", "[times]") {
  CHECK((read_one<0>("2024-01-31") == sys_days(2024y / 1 / 31)));
  CHECK((read_one<5>("2024-01-31 00:00:00") == 2024y / 1 / 31));
  CHECK((read_one<6>("-90") == -90min));
  CHECK((read_one<6>("P1WT120S") == weeks(1) + 2min));
}

TEST_CASE("a time that is none, or that the type cannot hold, is a bad row", "[times]") {
  for (const std::string text :
       {"2023-02-29", "2024-13-01", "31/01/2024", "24-01-31", "2024-0131", "1706689800",
        "2024-01-31T", "2024-01-31T24:01", "2024-01-31T08:60", "2024-01-31T08:30:00.5",
        "2024-01-31T08:30:00.", "2024-01-31T08:30+", "2024-01-31T13:30 PM",
        "99999999999999999-01-01", "999999999999999-01-01"}) {
    CAPTURE(text);
    CHECK_THROWS_WITH(read_one<0>(text),
                      Contains(":1:") && Contains("a time such as 2024-01-31T13:30:15Z"));
  }
  CHECK_THROWS_AS(read_one<2>("2263-01-01"), mrjoin::InputError);
  CHECK_THROWS_WITH(read_one<3>("2024-01-31T00:01"), Contains("a date such as"));
  CHECK_THROWS_AS(read_one<4>("2024-01-31T08:30Z"), mrjoin::InputError);
  CHECK_THROWS_AS(read_one<5>("40000-01-01"), mrjoin::InputError);
  for (const std::string text : {"P", "PT", "P1M", "PT30S", "PT1M1H", "1.5"}) {
    CAPTURE(text);
    CHECK_THROWS_WITH(read_one<6>(text), Contains("a duration such as"));
  }
}

}  // namespace time_text_test
