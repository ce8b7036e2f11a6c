// The join questions of db-benchmark, written with mapper classes. The rows are the command's.
//
//   typed_join q1|q2|q3|q4|q5 LEFT RIGHT OUTPUT [MEMORY_BYTES]

#include <cstddef>
#include <cstdint>
#include <mrjoin/join.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace {

using mrjoin::Fields;
using mrjoin::Row;

// Passes on the whole row.
template <class Key>
struct Fact : mrjoin::Mapper<Row, Key, Fields<7>> {
  explicit Fact(std::size_t column) : key(column) {}
  void map(const Row& row, mrjoin::Context<Key, Fields<7>>& context) const {
    context.write(row.get<Key>(key), row.fields<7>(0));
  }
  std::size_t key;
};

// Passes on the columns before the key, and those after it.
template <class Key, std::size_t Before, std::size_t After>
struct Lookup {
  using Value = std::pair<Fields<Before>, Fields<After>>;
  static void map(const Row& row, mrjoin::Context<Key, Value>& context) {
    context.write(row.get<Key>(Before), {row.fields<Before>(0), row.fields<After>(Before + 1)});
  }
};

template <class Key, std::size_t After>
struct Lookup<Key, 0, After> {
  static void map(const Row& row, mrjoin::Context<Key, Fields<After>>& context) {
    context.write(row.get<Key>(0), row.fields<After>(1));
  }
};

struct Question {
  mrjoin::Delimited left;
  mrjoin::Delimited right;
  std::string output;
  mrjoin::Options options;

  template <class Join>
  void run(const Join& join, const std::vector<std::string>& right_names) const {
    mrjoin::TextFormat csv{",", {"id1", "id2", "id3", "id4", "id5", "id6", "v1"}};
    csv.columns.insert(csv.columns.end(), right_names.begin(), right_names.end());
    const auto without_key = [](const auto& row, mrjoin::TextWriter& out) {
      out(row.left, row.right);
    };
    join.run(mrjoin::Output::file(output, csv).formatted(without_key), options);
  }
};

}  // namespace

int main(int argc, char** argv) {
  using mrjoin::inner_join;
  using mrjoin::Input;
  using Id = std::int32_t;
  using Text = std::string_view;
  if (argc < 5) return 2;
  const Text name = argv[1];
  const Question q{mrjoin::Delimited(argv[2]),
                   mrjoin::Delimited(argv[3]),
                   argv[4],
                   {.memory = argc > 5 ? std::stoul(argv[5]) : 0}};
  const Input by_id2(q.left, Fact<Id>(1));
  const Input medium(q.right, Lookup<Id, 1, 3>{});
  if (name == "q1") {
    q.run(inner_join(Input(q.left, Fact<Id>(0)), Input(q.right, Lookup<Id, 0, 2>{})),
          {"id4_right", "v2"});
  } else if (name == "q2") {
    q.run(inner_join(by_id2, medium), {"id1_right", "id4_right", "id5_right", "v2"});
  } else if (name == "q3") {
    q.run(left_join(by_id2, medium), {"id1_right", "id4_right", "id5_right", "v2"});
  } else if (name == "q4") {
    q.run(inner_join(Input(q.left, Fact<Text>(4)), Input(q.right, Lookup<Text, 3, 1>{})),
          {"id1_right", "id2_right", "id4_right", "v2"});
  } else {
    q.run(inner_join(Input(q.left, Fact<Id>(2)), Input(q.right, Lookup<Id, 2, 4>{})),
          {"id1_right", "id2_right", "id4_right", "id5_right", "id6_right", "v2"});
  }
}
