// `TestBench`, which tries a mapper or a reducer by itself. It includes <mrjoin/join.hpp>.
#pragma once

#include <deque>
#include <list>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/platform/hide_macros.hpp"

#include "mrjoin/join.hpp"
#include "mrjoin/platform/path.hpp"

namespace mrjoin {

// Calls a copy of a mapper or a reducer on this thread, with `setup` before and `cleanup` after,
// and returns the pairs that it wrote, in order. Their views last as long as the bench.
class TestBench {
 public:
  // These two work as a step's do.
  TestBench& add_cache_file(Path path) {
    detail::add_file(cache_, std::move(path));
    return *this;
  }
  template <class T>
  TestBench& add_cache_object(std::string name, T object) {
    detail::add_object(cache_, std::move(name), std::move(object));
    return *this;
  }

  // `records` is a range, or an input format.
  template <class UserMapper, class Records>
  auto map(const UserMapper& mapper, const Records& records) {
    if constexpr (!detail::IsFormat<Records>) {
      return map(mapper, in_memory(records));
    } else {
      return written_by(Job(Input(records, mapper)));
    }
  }

  // Gives a mapper of `Row` the rows of that text, such as "id,name\n1,Ada\n".
  template <class UserMapper>
  auto map_rows(const UserMapper& mapper, std::string_view text, DelimitedOptions options = {}) {
    std::istringstream stream{std::string(text)};
    return map(mapper, Delimited(stream, std::move(options)));
  }

  // Gives a reducer one key, with its values in this order. `Tagged` values go by their tags. As in
  // a job, a key with no values is not reduced.
  template <class UserReducer, class Traits = detail::ReducerTraits<UserReducer>>
  auto reduce(const UserReducer& reducer, const typename Traits::Key& key,
              std::vector<typename Traits::Value> values) {
    using Key = typename Traits::Key;
    using Value = typename Traits::Value;
    if constexpr (detail::is_instance<Value, Tagged>) {
      // Clang warns about libstdc++ 12's `stable_sort`.
      std::list<Value> sorted(values.begin(), values.end());
      sorted.sort([](const Value& a, const Value& b) { return a.index() < b.index(); });
      values.assign(sorted.begin(), sorted.end());
    }
    const Input input(in_memory(values), [&key](const Value& value, Context<Key, Value>& out) {
      out.write(key, value);
    });
    // The sort leaves records that are in order as they are.
    return written_by(Job(reducer, input).reducers(1));
  }

  // Returns the counters and the warnings of the last call.
  const Counters& counters() const { return counters_; }

 private:
  struct WholePiece {
    std::string_view& operator()(std::string_view& rest) { return piece = std::exchange(rest, {}); }
    std::string_view piece;
  };

  template <class Step>
  std::vector<typename Step::Item> written_by(const Step& job) {
    using namespace detail;
    std::vector<typename Step::Item> pairs;
    const auto keep = [&](std::string_view piece) {
      ItemDecoder<typename Step::Carried> decode;
      for (piece = pieces_.emplace_back(piece); !piece.empty();) pairs.push_back(decode(piece));
    };
    const Target target = callback_target<WholePiece>(keep);
    const EncodedOutput output{target};
    const auto [nodes, loop] = plan_of(job);
    counters_ = run_plan(cache_node(nodes, cache_), output_code(loop, output, {}),
                         *local_runner({.threads = 1}));
    return pairs;
  }

  detail::SharedAdditions cache_;
  Counters counters_;
  std::deque<std::string> pieces_;  // which views in the pairs point into
};

}  // namespace mrjoin

#include "mrjoin/platform/restore_macros.hpp"
