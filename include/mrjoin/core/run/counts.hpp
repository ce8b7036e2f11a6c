#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace mrjoin::detail {

using Counts = std::map<std::string, std::int64_t, std::less<>>;

// The reference stays valid as long as `counts` does.
[[gnu::noinline]] inline std::int64_t& counter(Counts& counts, std::string_view name) {
  const auto found = counts.find(name);
  return found != counts.end() ? found->second : counts[std::string(name)];
}

}  // namespace mrjoin::detail
