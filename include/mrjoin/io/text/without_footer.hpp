#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/io/files/window.hpp"
#include "mrjoin/io/scanner/dialect.hpp"

namespace mrjoin::detail {

// Returns true if a byte keeps its line from being blank. The delimiter is not known yet, so the
// usual ones all count as blank.
inline bool fills_line(char byte) {
  return std::string_view(" \t,;|\r\n\x1a").find(byte) == std::string_view::npos;
}

// A stream of text that ends before its last `lines` lines that are not blank.
class WithoutFooter final : public ByteStream {
 public:
  WithoutFooter(ByteStreamPtr text, std::size_t lines, std::string file, std::size_t most_held)
      : lines_(lines), file_(std::move(file)), most_held_(most_held) {
    held_.open(std::move(text));
  }

  bool ready_by(Deadline deadline) override { return taken_ < sure_ || held_.ready_by(deadline); }

  [[gnu::cold]] std::size_t read(std::span<char> to) override {
    while (taken_ == sure_) {
      if (held_.at_end()) return 0;
      held_.drop(std::exchange(taken_, 0));
      const std::size_t size = held_.size();
      if (size > most_held_) {
        throw InputError(
            file_, 0,
            message(counted(lines_, "line"), " for ", Option::skip_footer, " take over ",
                    readable_size(most_held_), " (see ", Option::memory, ")"));
      }
      // The window doubles, so that a long footer is not scanned again for every few bytes.
      held_.fill(size < 4 * kib ? size + 1 : 2 * size, 2 * size + 64 * kib);
      sure_ = footer_start();
    }
    const std::size_t count =
        held_.view().copy(to.data(), std::min(to.size(), sure_ - taken_), taken_);
    taken_ += count;
    return count;
  }

 private:
  // Returns where the footer would start if the text ended here. More text can only move that on.
  std::size_t footer_start() const {
    const std::string_view text = held_.view();
    std::size_t at = text.size();
    for (std::size_t lines = lines_; lines > 0 && at > 0; --lines) {
      while (at > 0 && !fills_line(text[at - 1])) --at;
      while (at > 0 && !is_line_end(text[at - 1])) --at;
    }
    return at;
  }

  std::size_t lines_;
  std::string file_;
  std::size_t most_held_;
  Window held_;
  std::size_t sure_ = 0;  // the count of held bytes that are no part of the footer
  std::size_t taken_ = 0;
};

}  // namespace mrjoin::detail
