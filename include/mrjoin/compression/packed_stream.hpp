// The base class of the decompressing streams, which buffers their compressed input.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/io/files/window.hpp"

namespace mrjoin::detail {

class PackedStream : public ByteStream {
 public:
  bool ready_by(Deadline deadline) override {
    return at_ < input_.size() || input_.ready_by(deadline);
  }

 protected:
  PackedStream(ByteStreamPtr packed, std::string file, std::string_view format)
      : file_(std::move(file)), format_(format) {
    input_.open(std::move(packed));
  }

  // Returns the unconsumed compressed bytes: at least `count`, unless the input ends first.
  std::string_view input(std::size_t count = 1) {
    if (input_.size() - at_ < count) {
      input_.drop(std::exchange(at_, 0));
      input_.fill(count, std::max(count, 32 * kib));
    }
    return input_.view().substr(at_);
  }
  void consume(std::size_t count) {
    MRJOIN_ASSERT(count <= input_.size() - at_);
    at_ += count;
  }

  // Skips the zeros that pad a file to a block size, as gzip does. Returns false at the end.
  bool skip_padding() {
    while (input().starts_with('\0')) consume(1);
    return !input().empty();
  }

  [[noreturn]] void cut_short() const { fail("is cut short"); }
  [[noreturn]] void damaged(std::string_view cause) const { fail(message("is damaged: ", cause)); }

 private:
  [[noreturn]] void fail(std::string_view how) const {
    throw InputError(file_, 0, message("its ", format_, " data ", how));
  }

  std::string file_;
  std::string_view format_;
  Window input_;
  std::size_t at_ = 0;
};

template <class Stream>
ByteStreamPtr open_packed(ByteStreamPtr packed, const std::string& file) {
  return std::make_unique<Stream>(std::move(packed), file);
}

}  // namespace mrjoin::detail
