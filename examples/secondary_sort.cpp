// Secondary sort: a reducer meets each symbol's quotes and trades in the order of their times. Here
// it only prices the trades, as as_of.cpp does. Run it from the repository's root.

#include <mrjoin/join.hpp>
#include <optional>
#include <string>
#include <tuple>

namespace {

// Values sort by their fields, so a quote comes before a trade of the same time.
struct Event {
  std::string time;
  bool is_trade = false;
  double amount = 0;  // a quote's price, or a trade's shares
};

struct Quotes : mrjoin::Mapper<mrjoin::Row, std::string, Event> {
  static void map(const mrjoin::Row& row, Context& context) {
    context.write(row["symbol"], {row.get<std::string>("time"), false, row.get<double>("price")});
  }
};

struct Trades : mrjoin::Mapper<mrjoin::Row, std::string, Event> {
  static void map(const mrjoin::Row& row, Context& context) {
    context.write(row["symbol"], {row.get<std::string>("time"), true, row.get<double>("shares")});
  }
};

using Priced = std::tuple<std::string, double, std::optional<double>>;

struct LatestQuote : mrjoin::Reducer<std::string, Event, std::string, Priced> {
  static void reduce(const std::string& symbol, Values& events, Context& context) {
    std::optional<double> price;
    for (const Event& event : events) {
      if (event.is_trade) {
        context.write(symbol, {event.time, event.amount, price});
      } else {
        price = event.amount;
      }
    }
  }
};

}  // namespace

int main() {
  mrjoin::Job job(LatestQuote{},
                  mrjoin::Input(mrjoin::Delimited("examples/data/quotes.csv"), Quotes{}),
                  mrjoin::Input(mrjoin::Delimited("examples/data/trades.csv"), Trades{}));
  job.sort_values().run(mrjoin::Output::standard_output(
      {.delimiter = ",", .columns = {"symbol", "time", "shares", "price"}}));
}
