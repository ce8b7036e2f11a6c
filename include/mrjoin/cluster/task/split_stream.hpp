// The records of one split, out of the bytes of its file from the split's start on.
//
//   file    ····|·······|·······|·······|····      | is a marker, such as a line feed
//   split           [start         end)
//   stream              ·······|·······|           from the first marker at or after `start`,
//                                                  to the first at or after `end`
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "mrjoin/cluster/briefing.hpp"
#include "mrjoin/io/files/window.hpp"

namespace mrjoin::detail {

class SplitStream final : public ByteStream {
 public:
  // `file` must outlive the stream.
  SplitStream(ByteStreamPtr from_start, const ClusterFile& file, const Split& split)
      : file_(file), end_(file.engine_unpacks ? unknown_size : split.end) {
    window_.open(std::move(from_start), split.start);
    if (split.start == 0 || file.cut.marker.empty()) return;
    while (!is_at_marker_ && window_.offset() < end_) take_up_to_marker(split.start);
    is_at_marker_ = !is_at_marker_ || window_.offset() + taken_ - file.cut.lead >= end_;
    ready_ = file.cut.header;
  }

  std::size_t read(std::span<char> to) override {
    while (ready_.empty() && !is_at_marker_) ready_ = take_up_to_marker(end_);
    const std::size_t count = ready_.copy(to.data(), to.size());
    ready_.remove_prefix(count);
    return count;
  }

 private:
  // Returns some more bytes, up to the first marker at or after `from`. The end of the file counts
  // as a marker.
  std::string_view take_up_to_marker(std::uint64_t from) {
    const std::string_view marker = file_.cut.marker;
    window_.drop(taken_);
    const bool has_more = window_.fill(marker.size() + 1, window_.offset() < end_ ? mib : 64 * kib);
    const std::string_view bytes = window_.view();
    const std::size_t found = bytes.find(marker, from - std::min(from, window_.offset()));
    is_at_marker_ = found != std::string_view::npos || !has_more;
    if (found != std::string_view::npos) {
      taken_ = found + file_.cut.lead;
    } else if (has_more) {
      taken_ = bytes.size() - marker.size();  // a marker may start in the rest
    } else {
      taken_ = bytes.size();
    }
    return bytes.substr(0, taken_);
  }

  const ClusterFile& file_;
  std::uint64_t end_;
  Window window_;
  std::size_t taken_ = 0;  // from the front of the window
  std::string_view ready_;
  bool is_at_marker_ = false;
};

}  // namespace mrjoin::detail
