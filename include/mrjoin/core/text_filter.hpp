#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace mrjoin::detail {

// A filter that tells from a text's first byte and size whether it may be in a small set. It takes
// one load, so it can guard a slow test in a loop over rows.
class TextFilter {
 public:
  void add(std::string_view text) {
    if (!text.empty()) sizes_[static_cast<unsigned char>(text[0])] |= 1U << (text.size() % 32);
  }
  void add_all_that_start_with(char first) {
    sizes_[static_cast<unsigned char>(first)] = UINT32_MAX;
  }

  [[gnu::always_inline]] bool may_hold(char first, std::size_t size) const {
    const std::uint32_t sizes = sizes_[static_cast<unsigned char>(first)];
    if (sizes == 0) [[likely]] {
      return false;
    }
    return (sizes >> (size % 32) & 1U) != 0;
  }
  // Empty text always passes.
  [[gnu::always_inline]] bool may_hold(std::string_view text) const {
    return text.empty() || may_hold(text[0], text.size());
  }

 private:
  std::array<std::uint32_t, 256> sizes_{};  // for each first byte, a bit for each size modulo 32
};

}  // namespace mrjoin::detail
