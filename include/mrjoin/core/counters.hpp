#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace mrjoin {

// What a run counted, in the engine and in user code, and what it has to warn of.
struct Counters {
  std::map<std::string, std::int64_t, std::less<>> values{};
  std::vector<std::string> warnings{};

  // 0 if nothing was counted under that name.
  std::int64_t operator[](std::string_view name) const {
    const auto found = values.find(name);
    return found == values.end() ? 0 : found->second;
  }
};

namespace detail {

// The reference stays valid as long as `counters` does.
inline std::int64_t& counter(Counters& counters, std::string_view name) {
  const auto found = counters.values.find(name);
  return found != counters.values.end() ? found->second : counters.values[std::string(name)];
}

}  // namespace detail
}  // namespace mrjoin
