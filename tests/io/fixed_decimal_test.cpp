#include <catch2/catch.hpp>
#include <cstdint>
#include <limits>
#include <mrjoin/join.hpp>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "support/sales.hpp"

namespace fixed_decimal_test {

using mrjoin::FixedDecimal;
using test::Cents;

struct Amount {
  Cents amount;
};

// Reads through a file, so that both the quick and the exact parser have their turn.
std::optional<std::int64_t> units_of(const std::string& text) {
  std::istringstream stream("amount,other\n" + text + ",x\n");
  const auto read =
      mrjoin::read_as<Amount>(mrjoin::Delimited(stream, {.bad_rows = mrjoin::BadRows::skip}))
          .collect();
  return read.empty() ? std::nullopt : std::optional(read[0].amount.units());
}

std::string text_of(auto number) {
  std::ostringstream out;
  out << number;
  return out.str();
}

TEST_CASE("a FixedDecimal reads every spelling that it holds exactly, and no other") {
  using Case = std::pair<const char*, std::optional<std::int64_t>>;
  for (const auto& [text, units] : std::vector<Case>{{"19.99", 1999},
                                                     {"-0.5", -50},
                                                     {"7", 700},
                                                     {"7.", 700},
                                                     {".25", 25},
                                                     {" +3.10 ", 310},
                                                     {"1.2300000000000", 123},
                                                     {"1.5e3", 150'000},
                                                     {"1250E-3", 125},
                                                     {"0e9999", 0},
                                                     {"92233720368547758.07", INT64_MAX},
                                                     {"-92233720368547758.08", INT64_MIN},
                                                     {"92233720368547758.08", {}},
                                                     {"1.234", {}},
                                                     {"1e-3", {}},
                                                     {"1e30", {}},
                                                     {"", {}},
                                                     {".", {}},
                                                     {"-", {}},
                                                     {"1.2.3", {}},
                                                     {"--1", {}},
                                                     {"1e", {}},
                                                     {"nan", {}},
                                                     {"$5", {}}}) {
    CAPTURE(text);
    CHECK(units_of(text) == units);
  }
}

TEST_CASE("a FixedDecimal reads back what it prints") {
  test::Random random(3);
  for (int digits = 0; digits < 63; ++digits) {
    const auto units = static_cast<std::int64_t>(random.below(std::size_t{2} << digits));
    for (const std::int64_t each : {units, -units}) {
      CHECK(units_of(text_of(Cents::from_units(each))) == each);
    }
  }
  CHECK(text_of(Cents::from_units(-5)) == "-0.05");
  CHECK(text_of(FixedDecimal<0>(INT64_MIN)) == "-9223372036854775808");
  CHECK(text_of(FixedDecimal<18>::from_units(INT64_MIN)) == "-9.223372036854775808");
}

TEST_CASE("the arithmetic of a FixedDecimal is exact, or an error") {
  const Cents dime = Cents::from_units(10);
  CHECK(dime + dime + dime == Cents::from_units(30));
  CHECK(3 * dime - 1 == -Cents::from_units(70));
  CHECK(dime > 0);
  CHECK(dime == FixedDecimal<1>::from_units(1));
  CHECK(text_of(dime * FixedDecimal<3>::from_units(1195)) == "0.11950");
  CHECK(Cents::rounded(FixedDecimal<3>::from_units(-1005)) == Cents::from_units(-101));
  CHECK(Cents::rounded(FixedDecimal<3>::from_units(1004)) == 1);
  CHECK(Cents::rounded(0.1 + 0.2) == Cents::from_units(30));
  for (int thousandths = -3000; thousandths <= 3000; ++thousandths) {
    REQUIRE(Cents::rounded(thousandths / 1000.0) ==
            Cents::rounded(FixedDecimal<3>::from_units(thousandths)));
  }
  CHECK(Cents::rounded(5e-324) == 0);
  CHECK_THROWS_AS(Cents::rounded(std::numeric_limits<double>::quiet_NaN()), mrjoin::Error);
  CHECK(static_cast<double>(dime) == 0.1);
  const Cents most = Cents::from_units(INT64_MAX);
  CHECK_THROWS_AS(most + dime, mrjoin::Error);
  CHECK_THROWS_AS(-most - dime, mrjoin::Error);
  CHECK_THROWS_AS(most * 2, mrjoin::Error);
  CHECK_THROWS_AS(Cents(UINT64_MAX), mrjoin::Error);
  CHECK_THROWS_AS(Cents::rounded(1e17), mrjoin::Error);
}

}  // namespace fixed_decimal_test
