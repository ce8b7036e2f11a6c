// As-of joins, intervals and `keep` must give a nested loop's rows and counts.

#include <algorithm>
#include <catch2/catch.hpp>
#include <chrono>
#include <cstdint>
#include <limits>
#include <mrjoin/lookup_file.hpp>
#include <optional>
#include <random>
#include <ranges>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "sort_merge_join.hpp"
#include "support/files.hpp"
#include "support/inexact_model.hpp"

namespace inexact_test {

using namespace inexact_model;

// Each of these makes keys that order as the items' numbers do.

struct GroupAndNumber {
  static constexpr bool has_groups = true;
  using Point = std::int64_t;

  static Point point(std::int64_t position) { return position; }

  template <class Last>
  static std::tuple<std::optional<std::string>, Last> key(const Item& item, Last last) {
    if (item.group == none) return {std::nullopt, last};
    return {
        std::string(static_cast<std::size_t>(item.group % 3), '\0') + std::to_string(item.group),
        last};
  }
};

// It has a long common start, zero bytes, and texts that are the start of others.
struct BareText {
  static constexpr bool has_groups = false;
  using Point = std::string;

  static Point point(std::int64_t position) {
    if (position == INT64_MIN) return "";
    std::string text = position > 1000 ? "the same start" : "";
    const auto bits = static_cast<std::uint64_t>(position) ^ std::uint64_t{1} << 63U;
    if (position < 0) return text.append(static_cast<std::size_t>(position + 22), '\0');
    if (position <= 1000) {
      return text + 'a' + static_cast<char>(bits >> 8U) + static_cast<char>(bits);
    }
    for (unsigned shift = 64; shift > 0;) text += static_cast<char>(bits >> (shift -= 8));
    return text;
  }

  template <class Last>
  static Last key(const Item& /*item*/, Last last) {
    return last;
  }
};

template <class Keys, bool IsInterval>
struct Encode {
  static auto key_of(const Item& item) {
    const auto end = [](Position position) {
      return position ? std::optional(Keys::point(*position)) : std::nullopt;
    };
    if constexpr (IsInterval) {
      using Interval = KeyInterval<typename Keys::Point>;
      return Keys::key(item, (item.is_half_open ? Interval::half_open : Interval::closed)(
                                 end(item.low), end(item.high)));
    } else {
      return Keys::key(item, end(item.low));
    }
  }
  using Context = mrjoin::Context<decltype(key_of({})), int>;

  static void map(const Item& item, Context& context) { context.write(key_of(item), item.id); }
};

template <class Keys, bool LeftInterval, bool RightInterval, class Join>
Outcome outcome_of(Join join, const Trial& trial) {
  if (trial.keep) join.keep(*trial.keep);
  if constexpr (!LeftInterval && !RightInterval) {
    if (trial.shape == Shape::as_of) join.as_of({trial.direction, trial.within, trial.is_strict});
  }
  if (trial.has_predicate) join.on(agree);
  Pairs pairs;
  std::size_t wrong_keys = 0;
  const auto take = [&](const auto& row) {
    pairs.emplace_back(row.left.value_or(none), row.right.value_or(none));
    const Item& item = (row.left ? trial.left : trial.right)
                           .at(static_cast<std::size_t>(row.left ? *row.left : *row.right));
    if constexpr (LeftInterval != RightInterval) {
      if (!row.left) return void(wrong_keys += row.key ? 1U : 0U);
    }
    wrong_keys += row.key == Encode<Keys, LeftInterval>::key_of(item) ? 0U : 1U;
  };
  const mrjoin::JoinReport report = join.run(mrjoin::Output::callback(take), trial.options);
  CHECK(wrong_keys == 0);
  CHECK(report.rows_out == pairs.size());
  CHECK((trial.way == Way::prepared) == report.reason.ends_with("has an index"));
  return {
      test::sorted(pairs),
      {report.left.matched, report.left.unmatched, report.right.matched, report.right.unmatched}};
}

// With groups, the prepared side is a file, and otherwise a table.
template <class Keys, class Input>
auto prepared(const Input& input, const mrjoin::Options& options) {
  if constexpr (Keys::has_groups) {
    const test::Folder folder;
    mrjoin::write_lookup_file(input, folder / "right", options);
    return mrjoin::LookupFile<typename Input::Key, int>(folder / "right");
  } else {
    return mrjoin::LookupTable(input);
  }
}

// Checks `find_as_of` or `find_containing` for each left row.
template <class Keys, bool RightInterval>
void check_finds(const auto& right, Trial trial) {
  trial.has_predicate = false;
  trial.keep.reset();
  trial.left.resize(std::min<std::size_t>(trial.left.size(), 200));
  std::size_t wrong = 0;
  for (const Item& left : trial.left) {
    if (!left.low) continue;
    const auto found = [&] {
      if constexpr (RightInterval) {
        return right.find_containing(Keys::key(left, Keys::point(*left.low)));
      } else {
        return right.find_as_of(Keys::key(left, Keys::point(*left.low)),
                                {trial.direction, trial.within, trial.is_strict});
      }
    }();
    wrong += std::ranges::equal(found, partners_of(trial, left)) ? 0U : 1U;
  }
  CHECK(wrong == 0);
}

template <class Keys, bool LeftInterval, bool RightInterval>
Outcome run(const Trial& trial) {
  const mrjoin::Input left(mrjoin::in_memory(trial.left), Encode<Keys, LeftInterval>{});
  const mrjoin::Input right(mrjoin::in_memory(trial.right), Encode<Keys, RightInterval>{});
  if (trial.way == Way::prepared) {
    const auto index = prepared<Keys>(right, trial.options);
    if constexpr (!LeftInterval) {
      if (trial.shape != Shape::equal) check_finds<Keys, RightInterval>(index, trial);
    }
    return outcome_of<Keys, LeftInterval, RightInterval>(mrjoin::join(trial.kind, left, index),
                                                         trial);
  }
  const auto join_by = [&](const auto& strategy) {
    return mrjoin::join(trial.kind, left, right, strategy);
  };
  return outcome_of<Keys, LeftInterval, RightInterval>(
      trial.way == Way::any           ? join_by(mrjoin::AutoJoin{})
      : trial.way == Way::map_side    ? join_by(mrjoin::MapSideJoin{})
      : trial.way == Way::reduce_side ? join_by(mrjoin::ReduceSideJoin{})
      : trial.way == Way::semi        ? join_by(mrjoin::SemiJoin{})
                                      : join_by(mrjoin::MergeJoin{}),
      trial);
}

TEMPLATE_TEST_CASE("Joins on more than equality give a nested loop's rows", "", GroupAndNumber,
                   BareText) {
  const Shape shape = GENERATE(Shape::equal, Shape::as_of, Shape::point_in_interval,
                               Shape::interval_of_points, Shape::overlap);
  for (unsigned seed = 1; seed <= 32; ++seed) {
    CAPTURE(shape, seed);
    const Trial trial = make_trial(shape, seed + 32 * static_cast<unsigned>(shape),
                                   TestType::has_groups, TestType::has_groups);
    const Outcome expected = nested_loop(trial);
    const Outcome found = shape == Shape::overlap              ? run<TestType, true, true>(trial)
                          : shape == Shape::point_in_interval  ? run<TestType, false, true>(trial)
                          : shape == Shape::interval_of_points ? run<TestType, true, false>(trial)
                                                               : run<TestType, false, false>(trial);
    REQUIRE(found.counts == expected.counts);
    REQUIRE((found.pairs == expected.pairs));
  }
}

TEMPLATE_TEST_CASE("A merge gives a nested loop's rows with keep, and as of a time", "",
                   GroupAndNumber, BareText) {
  const Shape shape = GENERATE(Shape::equal, Shape::as_of);
  for (unsigned seed = 1; seed <= 24; ++seed) {
    CAPTURE(shape, seed);
    Trial trial = make_trial(shape, seed, TestType::has_groups, TestType::has_groups);
    trial.way = Way::merge;
    trial.direction = AsOfDirection::backward;
    trial.has_predicate &= shape == Shape::equal;
    for (std::vector<Item>* const items : {&trial.left, &trial.right}) {
      test::sort_stably(items->begin(), items->end(), [&](const Item& a, const Item& b) {
        constexpr auto key_of = Encode<TestType, false>::key_of;
        return shape == Shape::as_of ? a.low < b.low : key_of(a) < key_of(b);
      });
      for (int id = 0; Item & item : *items) item.id = id++;
    }
    const Outcome expected = nested_loop(trial);
    const Outcome found = run<TestType, false, false>(trial);
    REQUIRE(found.counts == expected.counts);
    REQUIRE((found.pairs == expected.pairs));
  }
}

TEST_CASE("An as-of merge runs on inputs that never end") {
  const auto every = [](std::int64_t step) {
    return mrjoin::keyed(std::views::iota(std::int64_t{0}) |
                             std::views::transform([step](std::int64_t n) { return n * step; }),
                         std::identity());
  };
  auto join = inner_join(every(7), every(10), mrjoin::MergeJoin{});
  std::int64_t time = 0;
  for (const auto& row : join.as_of().rows()) {
    if (row.left != time || row.right != time / 10 * 10 || time == 700'000) break;
    time += 7;
  }
  CHECK(time == 700'000);
}

using Spans = std::vector<KeyInterval<int>>;

auto spans_of(const Spans& spans) {
  return mrjoin::Input(mrjoin::in_memory(spans), [](const KeyInterval<int>& span,
                                                    mrjoin::Context<KeyInterval<int>, int>& out) {
    out.write(span, span.low.value_or(0));
  });
}

auto points_of(const std::vector<int>& points) {
  return mrjoin::Input(mrjoin::in_memory(points),
                       [](int point, mrjoin::Context<int, int>& out) { out.write(point, point); });
}

// A search that went through all intervals which start before its point would take minutes.
TEST_CASE("Nested intervals, and one that covers all, cost no more than their rows") {
  constexpr int count = 40'000;
  std::vector<int> points;
  Spans nested;
  Spans covered{KeyInterval<int>::closed(0, std::nullopt)};
  for (int i = 0; i < count; ++i) {
    points.push_back(i * 7919 % count);
    nested.push_back(KeyInterval<int>::closed(i - count, count - i - 1));
    covered.push_back(KeyInterval<int>::half_open(i, i + 1));
  }
  const std::size_t memory = GENERATE(as<std::size_t>{}, test::least_memory, 256U << 20U);
  const auto report_of = [&](const auto& join) {
    return join.run(mrjoin::Output::callback([](const auto& /*row*/) {}),
                    {.memory = memory, .threads = 2});
  };
  const auto join = [&](JoinKind kind, const Spans& spans) {
    return mrjoin::join(kind, points_of(points), spans_of(spans));
  };
  CHECK(report_of(join(JoinKind::inner, covered)).rows_out == 2 * count);
  CHECK(report_of(join(JoinKind::left_semi, nested)).right.matched == count);
  CHECK(report_of(join(JoinKind::inner, nested).keep(KeepMatch::first)).right.matched == 1);
  CHECK(report_of(join(JoinKind::inner, nested).keep(KeepMatch::last)).right.matched == count);
}

TEST_CASE("A reversed interval matches nothing, and is counted") {
  const Spans spans{KeyInterval<int>::closed(5, 1), KeyInterval<int>::half_open(3, 3),
                    KeyInterval<int>::closed(3, 3)};
  const std::vector points{3};
  const auto report = mrjoin::join(JoinKind::inner, points_of(points), spans_of(spans))
                          .run(mrjoin::Output::callback([](const auto& /*row*/) {}));
  CHECK(report.rows_out == 1);
  CHECK(report.counters["reversed_intervals"] == 1);
  CHECK(report.right.unmatched_samples == test::Strings{"3,3,true", "5,1,false"});
}

TEST_CASE("An interval of views meets a string") {
  const std::vector<std::string> words{"cat", "emu"};
  const std::vector<std::pair<std::string, std::string>> volumes{{"a", "d"}};
  const auto join =
      inner_join(mrjoin::keyed(words, std::identity()),
                 mrjoin::keyed(volumes, [](const std::pair<std::string, std::string>& volume) {
                   return KeyInterval<std::string_view>::closed(volume.first, volume.second);
                 }));
  CHECK(join.collect().size() == 1);
  CHECK_THAT(join.explain(), Catch::Contains("partners: those whose intervals meet"));
}

template <class Time>
struct ByTime : mrjoin::Mapper<mrjoin::Row, Time, std::string> {
  static void map(const mrjoin::Row& row, mrjoin::Context<Time, std::string>& context) {
    if constexpr (std::floating_point<Time>) {
      context.write(std::stod(std::string(row["t"])), row["v"]);  // libc++ has no other way to NaN
    } else {
      context.write(row.get<Time>("t"), row["v"]);
    }
  }
};

template <class Time, class Strategy = mrjoin::AutoJoin>
auto join_files(const test::Folder& folder, mrjoin::BadRows bad_rows = {},
                const Strategy& strategy = {}) {
  const auto input = [&](const std::string& name) {
    return mrjoin::Input(mrjoin::Delimited(folder / name, {.bad_rows = bad_rows}), ByTime<Time>{});
  };
  return mrjoin::inner_join(input("a"), input("b"), strategy);
}

template <class Join>
std::string letters_of(const Join& join) {
  std::string letters;
  for (const auto& row : join.collect()) letters += row.left + row.right;
  return letters;
}

TEST_CASE("A huge group is searched rightly, however its positions are spread") {
  const unsigned seed = GENERATE(1U, 2U, 3U);
  std::mt19937_64 random(seed);
  // Many ties, dense and empty stretches, and for one seed both extremes.
  const auto position = [&] {
    const auto bits = static_cast<std::int64_t>(random());
    return seed == 1 ? bits % 300 : bits >> (seed == 2 ? random() % 64 : 30 + random() % 20);
  };
  std::vector<std::int64_t> left(5000);
  std::vector<std::int64_t> right(20'000);
  std::generate(left.begin(), left.end(), position);
  std::generate(right.begin(), right.end(), position);
  const auto itself = [](std::int64_t each) { return each; };
  const auto rows = mrjoin::left_join(mrjoin::keyed(left, itself), mrjoin::keyed(right, itself))
                        .as_of()
                        .collect();
  const std::set<std::int64_t, std::greater<>> descending(right.begin(), right.end());
  CHECK(rows.size() == left.size());
  CHECK(std::all_of(rows.begin(), rows.end(), [&](const auto& row) {
    const auto found = descending.lower_bound(row.left);
    return found == descending.end() ? !row.right : row.right == *found;
  }));
}

TEST_CASE("A tolerance may be in any unit") {
  using namespace std::chrono_literals;
  const test::Folder folder;
  folder.write("a", "t,v\n2024-03-01,a\n2024-03-04,b\n");
  folder.write("b", "t,v\n2024-02-28,x\n2024-03-05,y\n");
  auto join = join_files<std::chrono::year_month_day>(folder);
  CHECK(letters_of(join.as_of({.within = 48h})) == "ax");
  CHECK(letters_of(join.as_of({.within = 172'799'999ms})).empty());
  CHECK(letters_of(join.as_of({.direction = AsOfDirection::nearest})) == "axby");
  CHECK_THROWS_AS(join.as_of({.within = -1s}), mrjoin::UsageError);
}

TEST_CASE("NaN is a bad row, where keys must have an order") {
  const test::Folder folder;
  folder.write("a", "t,v\n-0.0,a\nnan,b\ninf,c\n0.75,d\n");
  folder.write("b", "t,v\n0,x\ninf,y\n");
  CHECK_THROWS_WITH(join_files<double>(folder).as_of().collect(),
                    Catch::Contains("a:3: its key ends in NaN"));
  auto join = join_files<double>(folder, mrjoin::BadRows::skip);
  CHECK(letters_of(join.as_of({.within = 0.5})) == "axcy");
  CHECK_THROWS_AS(join.as_of({.within = std::numeric_limits<double>::quiet_NaN()}),
                  mrjoin::UsageError);
  CHECK(letters_of(join_files<double>(folder).keep(KeepMatch::first)) == "axcy");
}

TEST_CASE("What cannot be joined in that way is refused with the reason") {
  const test::Folder folder;
  const std::vector points{1};
  CHECK_THROWS_WITH(inner_join(points_of(points), spans_of({}), mrjoin::MergeJoin{}).explain(),
                    Catch::Contains("a merge cannot run a join on intervals"));
  CHECK_THROWS_WITH(join_files<double>(folder, {}, SortMergeJoin{}).as_of(),
                    Catch::Contains("knows only equal keys"));
  CHECK_THROWS_WITH(join_files<double>(folder, {}, mrjoin::MapSideJoin(mrjoin::JoinSide::left))
                        .keep(KeepMatch::last),
                    Catch::Contains("only its right side"));
  CHECK_THROWS_WITH(join_files<std::string>(folder).as_of({.within = 1}),
                    Catch::Contains("a number or a time"));
}

}  // namespace inexact_test
