// What a mapper gets for the nulls and the numbers of each format that has its own.

#include <catch2/catch.hpp>
#include <cmath>
#include <cstdint>
#include <functional>
#include <mrjoin/formats/arrow.hpp>
#include <mrjoin/formats/parquet.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "support/files.hpp"

#ifdef MRJOIN_WITH_JSON
#include <mrjoin/formats/json_lines.hpp>
#endif

namespace format_nulls_test {

using Catch::Contains;
using mrjoin::BadRows;
using mrjoin::Context;
using mrjoin::Input;
using mrjoin::Job;
using test::Strings;

using MaybeString = std::optional<std::string>;
using Record = std::tuple<int, MaybeString, double>;

const Strings columns{"n", "k", "x"};
const std::vector<Record> records{
    {0, "", 0.5}, {1, std::nullopt, 1e300}, {2, "NULL", HUGE_VAL}, {3, "\\N", -2}};

auto job_of(const std::vector<Record>& all) {
  return Job(mrjoin::keyed(all, [](const Record& /*record*/) { return mrjoin::Nothing{}; }));
}

// Each makes a new input that holds `records`.
struct FromArrow {
  auto input(BadRows bad_rows = BadRows::error) const {
    ArrowArrayStream stream = to_arrow_stream(job_of(records), columns);
    return mrjoin::ArrowStream(&stream, {.bad_rows = bad_rows});
  }
};

template <class Reader, class Format>
struct FromFile {
  FromFile() { job_of(records).run(mrjoin::Output::file(folder / "a", Format{columns})); }
  auto input(BadRows bad_rows = BadRows::error) const {
    return Reader(folder / "a", {.bad_rows = bad_rows});
  }

  test::Folder folder;
};

#ifdef MRJOIN_WITH_JSON
using FromJsonLines = FromFile<mrjoin::JsonLines, mrjoin::JsonLinesFormat>;
#else
using FromJsonLines = FromArrow;
#endif
using FromParquet = FromFile<mrjoin::Parquet, mrjoin::ParquetFormat>;

template <class Format>
using Read = std::function<std::string(const typename Format::Item&)>;

// What `read` makes of each row.
template <class Format>
Strings texts_of(const Format& format, const Read<Format>& read,
                 const mrjoin::Options& options = {}) {
  const auto map = [&](const typename Format::Item& row, Context<int, std::string>& out) {
    out.write(0, read(row));
  };
  Strings texts;
  for (const auto& row : Job(Input(format, map)).collect(options)) texts.push_back(row.second);
  return texts;
}

TEMPLATE_TEST_CASE("a null is not an empty string", "[formats]", FromArrow, FromJsonLines,
                   FromParquet) {
  const TestType from;
  using Row = typename decltype(from.input())::Item;

  SECTION("each accessor tells them apart") {
    CHECK(texts_of(from.input(), [](const Row& row) {
            return row.template get<MaybeString>("k").value_or("none");
          }) == Strings{"", "none", "NULL", "\\N"});
    CHECK(texts_of(from.input(), [](const Row& row) {
            return row.template try_get<std::string>("k").value_or("none");
          }) == Strings{"", "none", "NULL", "\\N"});
    CHECK(texts_of(from.input(), [](const Row& row) {
            return std::to_string(row.is_null("k")) + std::to_string(row.is_null(1));
          }) == Strings{"00", "11", "00", "00"});
    CHECK(texts_of(from.input(), [](const Row& row) { return std::string(row.text(0, 2, ",")); }) ==
          Strings{R"(0,"")", "1,", "2,NULL", "3,\\N"});
  }
  SECTION("a null is no string, and the run tells of the row that it skips") {
    const auto as_string = [](const Row& row) { return row.template get<std::string>("k"); };
    CHECK_THROWS_WITH(texts_of(from.input(), as_string),
                      Contains(":2:") && Contains("null") && Contains("std::optional"));
    Strings warnings;
    const auto on_warning = [&](const std::string& text) { warnings.push_back(text); };
    CHECK(texts_of(from.input(BadRows::skip), as_string, {.on_warning = on_warning}) ==
          Strings{"", "NULL", "\\N"});
    REQUIRE(warnings.size() == 1);
    CHECK_THAT(warnings[0], Contains(":2:"));
  }
  SECTION("a number that is too large for a float is no float") {
    CHECK(texts_of(from.input(), [](const Row& row) {
            const std::optional<float> x = row.template try_get<float>("x");
            return x ? std::to_string(*x) : "none";
          }) == Strings{"0.500000", "none", "inf", "-2.000000"});
  }
}

TEMPLATE_TEST_CASE("the view of a null is a null key, and a copy of it is a string", "[formats]",
                   FromArrow, FromJsonLines, FromParquet) {
  const TestType from;
  using Row = typename decltype(from.input())::Item;
  using Pairs = std::vector<std::pair<int, int>>;
  const auto pairs_of = [&](auto map) {
    Pairs pairs;
    for (const auto& row :
         inner_join(Input(from.input(), map), Input(from.input(), map)).collect()) {
      pairs.emplace_back(row.left, row.right);
    }
    return test::sorted(pairs);
  };

  const bool copies = GENERATE(false, true);
  const Pairs expected = copies ? Pairs{{0, 0}, {0, 1}, {1, 0}, {1, 1}, {2, 2}, {3, 3}}
                                : Pairs{{0, 0}, {2, 2}, {3, 3}};
  using Key = std::pair<int, std::string>;
  CHECK((pairs_of([copies](const Row& row, Context<std::string, int>& out) {
           const std::string copy(row["k"]);
           out.write(copies ? copy : row["k"], row.template get<int>("n"));
         }) == expected));
  CHECK((pairs_of([copies](const Row& row, Context<Key, int>& out) {
           const std::string copy(row["k"]);
           out.write({7, copies ? copy : row["k"]}, row.template get<int>("n"));
         }) == expected));
}

TEST_CASE("an Arrow batch that has not counted its null rows is searched for them", "[arrow]") {
  static decltype(ArrowArrayStream::get_next) get_next;
  static std::uint8_t validity;
  static const void* buffer = &validity;
  const auto read_with = [](std::uint8_t bits) {
    validity = bits;
    ArrowArrayStream stream = to_arrow_stream(job_of(records), columns, {.threads = 1});
    get_next = std::exchange(stream.get_next, [](ArrowArrayStream* self, ArrowArray* batch) {
      const int error = get_next(self, batch);
      batch->null_count = -1;
      batch->buffers = &buffer;
      for (std::int64_t i = 0; i < batch->n_children; ++i) batch->children[i]->null_count = -1;
      return error;
    });
    return texts_of(mrjoin::ArrowStream(&stream), [](const mrjoin::ColumnRow& row) {
      return row.get<MaybeString>("k").value_or("none");
    });
  };
  CHECK(read_with(0b1111) == Strings{"", "none", "NULL", "\\N"});
  CHECK_THROWS_WITH(read_with(0b0111), Contains("rows that are null"));
}

TEST_CASE("an Arrow stream of ours holds only UTF-8", "[arrow]") {
  const auto through_stream = [](const std::string& first, const std::string& second) {
    const std::vector<Record> two{{0, first, 0}, {1, second, 0}};
    ArrowArrayStream stream = to_arrow_stream(job_of(two), columns);
    return texts_of(mrjoin::ArrowStream(&stream),
                    [](const mrjoin::ColumnRow& row) { return row.get<std::string>("k"); });
  };
  CHECK(through_stream("\xc3\xa9", "") == Strings{"\xc3\xa9", ""});
  CHECK_THROWS_WITH(through_stream("a", "caf\xe9"), Contains("\"k\" holds text that is not UTF-8"));
  CHECK_THROWS_WITH(through_stream("\xc3", "\xa9"), Contains("not UTF-8"));
}

TEST_CASE("an Arrow stream of ours passes its run's warnings on", "[arrow]") {
  const auto map = [](const mrjoin::ColumnRow& row, Context<int, std::string>& out) {
    out.write(0, row.get<std::string>("k"));
  };
  Strings warnings;
  ArrowArrayStream stream =
      to_arrow_stream(Job(Input(FromArrow().input(BadRows::skip), map)), {"n", "k"},
                      {.on_warning = [&](const std::string& text) { warnings.push_back(text); }});
  CHECK(texts_of(mrjoin::ArrowStream(&stream), [](const mrjoin::ColumnRow& row) {
          return row.get<std::string>("k");
        }).size() == 3);
  REQUIRE(warnings.size() == 1);
  CHECK_THAT(warnings[0], Contains("holds a null"));
}

}  // namespace format_nulls_test
