// Writes values that have a Codec of their own to a SequenceFile, or joins that file with itself.
//
//   own_codec write|read|misread FILE

#include <iostream>
#include <mrjoin/join.hpp>
#include <string>
#include <utility>
#include <vector>

#include "../support/money.hpp"

using Price = std::pair<int, Money>;

struct Copy : mrjoin::Mapper<Price, int, Money> {
  static void map(const Price& price, Context& context) {
    context.write(price.first, Money{price.second.cents * context.cache().get<long>("factor")});
  }
};

int main(int /*argc*/, char** argv) try {
  const std::string action = argv[1];
  if (action == "write") {
    const std::vector<Price> prices{{1, {250}}, {2, {99}}};
    mrjoin::Job(mrjoin::Input(mrjoin::in_memory(prices), Copy{}))
        .add_cache_object("factor", 2L)
        .run(mrjoin::Output::file(argv[2], mrjoin::SequenceFileFormat{}));
  } else if (action == "read") {
    const auto prices = mrjoin::keyed(mrjoin::SequenceFile<int, Money>(argv[2]), &Price::first);
    for (const auto& row : inner_join(prices, prices).collect()) {
      std::cout << row.right.second.cents << '\n';
    }
  } else {
    using Other = std::pair<int, std::pair<Money, int>>;
    mrjoin::Job(
        mrjoin::keyed(mrjoin::SequenceFile<int, Other::second_type>(argv[2]), &Other::first))
        .collect();
  }
} catch (const mrjoin::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
