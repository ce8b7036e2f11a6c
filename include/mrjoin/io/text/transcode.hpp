#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/io/files/window.hpp"
#include "mrjoin/platform/converter.hpp"

namespace mrjoin::detail {

// A stream that converts text from a named encoding to UTF-8.
class TranscodedStream final : public ByteStream {
 public:
  TranscodedStream(ByteStreamPtr stream, std::string encoding, std::string file, InputSide side)
      : encoding_(std::move(encoding)), file_(std::move(file)), side_(side), converter_(encoding_) {
    if (!converter_.is_known()) {
      throw UsageError(message(Option::encoding, ": ", in_quotes(encoding_), " is not known here; ",
                               platform::Converter::known_names));
    }
    input_.open(std::move(stream));
  }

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
    std::string_view rest = input_.view();
    std::span room(output_.room(step), step);
    const bool last = rest.empty();
    using enum platform::Converted;
    const platform::Converted result = converter_.convert(rest, room);
    needs_input_ = result != no_room;
    output_.set_end(room.data());
    line_ += static_cast<std::uint64_t>(std::count(output_.data(), output_.end(), '\n'));
    if (result == invalid || (result == cut_character && input_.at_end())) {
      throw InputError(file_, line_,
                       message("this is not valid ", printable(encoding_), " (see ",
                               SideOption{side_, Option::encoding}, ")"));
    }
    input_.drop(input_.size() - rest.size());
    return !last || !output_.empty();
  }

  std::string encoding_;
  std::string file_;
  InputSide side_;
  platform::Converter converter_;
  Window input_;
  ByteBuffer output_;
  std::size_t taken_ = 0;
  bool needs_input_ = true;  // what is left of the input is no whole character
  std::uint64_t line_ = 1;
};

}  // namespace mrjoin::detail
