#pragma once

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "mrjoin/io/byte_streams.hpp"

#ifndef __GLIBC__
#include <iconv.h>
#endif

namespace mrjoin::detail {

#ifdef __GLIBC__
// The C library's own. <iconv.h> may be GNU libiconv's, which would make every program need
// -liconv.
using iconv_t = void*;
iconv_t iconv_open(const char* to, const char* from) __asm__("iconv_open");
std::size_t iconv(iconv_t, char**, std::size_t*, char**, std::size_t*) __asm__("iconv");
int iconv_close(iconv_t) __asm__("iconv_close");
#endif

// Text in a named encoding, as UTF-8.
class TranscodedStream final : public ByteStream {
 public:
  TranscodedStream(ByteStreamPtr stream, std::string encoding, std::string file)
      : encoding_(std::move(encoding)),
        file_(std::move(file)),
        converter_(iconv_open("UTF-8", encoding_.c_str())) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
      throw UsageError(message("--encoding: ", in_quotes(encoding_),
                               " is not known here; `iconv -l` lists the names that are"));
    }
    input_.open(std::move(stream));
  }
  ~TranscodedStream() override { iconv_close(converter_); }

  bool ready_by(Deadline deadline) override {
    return taken_ < output_.size() || !needs_input_ || input_.ready_by(deadline);
  }

  std::size_t read(std::span<char> to) override {
    while (taken_ == output_.size()) {
      if (!convert_more()) return 0;
    }
    const std::size_t count = output_.view().copy(to.data(), to.size(), taken_);
    taken_ += count;
    return count;
  }

 private:
  bool convert_more() {
    constexpr std::size_t step = 16 * kib;
    if (needs_input_) input_.fill(input_.size() + 1, input_.size() + step);
    output_.clear();
    taken_ = 0;
    char* from = const_cast<char*>(input_.view().data());
    char* end = output_.room(step);
    std::size_t from_left = input_.size();
    std::size_t room_left = step;
    // With no input left, it gives up a letter that it held back in case an accent followed.
    const bool last = from_left == 0;
    const bool stopped = iconv(converter_, last ? nullptr : &from, &from_left, &end, &room_left) ==
                         static_cast<std::size_t>(-1);
    const bool invalid = stopped && (errno == EILSEQ || (errno == EINVAL && input_.at_end()));
    needs_input_ = !stopped || errno != E2BIG;
    output_.set_end(end);
    line_ += static_cast<std::uint64_t>(std::count(output_.data(), end, '\n'));
    if (invalid) {
      throw InputError(file_, line_,
                       message("this is not valid ", printable(encoding_), " (see --encoding)"));
    }
    input_.drop(input_.size() - from_left);
    return !last || !output_.empty();
  }

  std::string encoding_;
  std::string file_;
  iconv_t converter_;
  Window input_;
  ByteBuffer output_;
  std::size_t taken_ = 0;
  bool needs_input_ = true;  // what is left of it is no whole character
  std::uint64_t line_ = 1;
};

}  // namespace mrjoin::detail
