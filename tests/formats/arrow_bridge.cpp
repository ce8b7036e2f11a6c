// Pipelines behind a C interface, so that Python can give them real producers and consumers.

#include <chrono>
#include <cstdint>
#include <mrjoin/formats/arrow.hpp>
#include <mrjoin/formats/parquet.hpp>
#include <optional>
#include <ranges>
#include <string>

#include "support/sales.hpp"

namespace {

using mrjoin::Input;
using mrjoin::Job;

enum class Colour : std::uint8_t { red, green };

struct Sample {
  std::int8_t small = 0;
  std::optional<std::uint64_t> large;
  float x = 0;
  bool flag = false;
  Colour colour = Colour::red;
  std::optional<std::string> text;
  std::chrono::sys_days day;
  std::chrono::sys_time<std::chrono::milliseconds> time;
  std::chrono::minutes length{};
};

const std::vector<std::string> sample_columns{"n",      "small", "large", "x",    "flag",
                                              "colour", "text",  "day",   "time", "length"};

void make_sample(int n, mrjoin::Context<int, Sample>& out) {
  using namespace std::chrono;
  Sample sample{static_cast<std::int8_t>(n % 100 - 50),
                UINT64_MAX - static_cast<std::uint64_t>(n),
                static_cast<float>(n) / 2,
                n % 2 == 1,
                Colour::green,
                std::string(static_cast<std::size_t>(n % 20), 't'),
                sys_days(days(n - 5)),
                sys_time<milliseconds>(milliseconds(n - 5)),
                minutes(n)};
  if (n % 3 == 0) sample.large.reset();
  if (n % 7 == 0) sample.text.reset();
  out.write(n, sample);
}

// Reads what the above writes, by the types that it had.
void read_sample(const mrjoin::ColumnRow& row, mrjoin::Context<int, Sample>& out) {
  Sample sample;
  sample.small = row.get<std::int8_t>("small");
  sample.large = row.get<std::optional<std::uint64_t>>("large");
  sample.x = row.get<float>(out.column("X"));
  sample.flag = row.get<bool>("flag");
  sample.colour = Colour{row.get<std::uint8_t>("colour")};
  sample.text = row.get<std::optional<std::string>>("text");
  sample.day = row.get<std::chrono::sys_days>("day");
  sample.time = row.get<decltype(sample.time)>("time");
  sample.length = row.get<std::chrono::minutes>("length");
  out.write(row.get<int>("n"), sample);
}

void first_as_text(const mrjoin::ColumnRow& row,
                   mrjoin::Context<std::uint64_t, std::optional<std::string_view>>& out) {
  out.write(out.line(), row.get<std::optional<std::string_view>>(0));
}

const mrjoin::Options options{.threads = 3};

}  // namespace

extern "C" {

// With no end if `count` is negative.
void samples(int count, ArrowArrayStream* out) {
  const auto numbers =
      std::views::iota(0) | std::views::take_while([count](int n) { return n != count; });
  *out =
      to_arrow_stream(Job(Input(mrjoin::in_memory(numbers), make_sample)), sample_columns, options);
}

void samples_again(ArrowArrayStream* in, bool skip, ArrowArrayStream* out) {
  const mrjoin::ArrowStream format(
      in, {.bad_rows = skip ? mrjoin::BadRows::skip : mrjoin::BadRows::error});
  *out = to_arrow_stream(Job(Input(format, read_sample)), sample_columns, options);
}

// The stream is the left side, and the right has the lines from 1 to `lines`.
void texts(ArrowArrayStream* in, std::uint64_t lines, ArrowArrayStream* out) {
  const auto join =
      full_join(Input(mrjoin::ArrowStream(in), first_as_text),
                mrjoin::keyed(std::views::iota(std::uint64_t{1}, lines + 1), std::identity()));
  *out = to_arrow_stream(join, {"line", "text", "right"}, options);
}

void write_samples(int count, const char* path) {
  Job(Input(mrjoin::in_memory(std::views::iota(0, count)), make_sample))
      .run(mrjoin::Output::file(path, mrjoin::ParquetFormat{sample_columns, "zstd"}), options);
}

void sales_again(ArrowArrayStream* in, ArrowArrayStream* out) {
  *out = to_arrow_stream(mrjoin::read_as<test::Sale>(mrjoin::ArrowStream(in)), {}, options);
}

void copy_sales(const char* from, const char* to) {
  mrjoin::read_as<test::Sale>(mrjoin::Parquet(from))
      .run(mrjoin::Output::file(to, mrjoin::ParquetFormat{}), options);
}

void read_samples(const char* path, ArrowArrayStream* out) {
  const std::vector<std::string> reversed(sample_columns.rbegin(), sample_columns.rend());
  *out = to_arrow_stream(Job(Input(mrjoin::Parquet(path, {.columns = reversed}), read_sample)),
                         sample_columns, options);
}
}
