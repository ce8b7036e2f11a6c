// gzip over Intel's ISA-L, which unpacks about three times as fast as zlib. Link with -lisal.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <isa-l/igzip_lib.h>

#include "mrjoin/platform/hide_macros.hpp"

#include "mrjoin/compression/packed_stream.hpp"

namespace mrjoin {
namespace detail {

inline constexpr std::size_t isal_most = 1024 * mib;  // its counts have 32 bits

inline std::uint8_t* isal_bytes(const char* bytes) {
  return reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes));
}

inline void isal_compress(std::string_view bytes, ByteBuffer& to) {
  const auto stream = std::make_unique<isal_zstream>();
  const Buffer work(ISAL_DEF_LVL1_DEFAULT);
  do {
    const std::string_view member = bytes.substr(0, isal_most);
    const std::size_t bound = member.size() + member.size() / 8 + kib;
    isal_deflate_stateless_init(stream.get());
    stream->gzip_flag = IGZIP_GZIP;
    stream->level = 1;
    stream->level_buf = isal_bytes(work.data());
    stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
    stream->end_of_stream = 1;
    stream->next_in = isal_bytes(member.data());
    stream->avail_in = static_cast<std::uint32_t>(member.size());
    stream->next_out = isal_bytes(to.room(bound));
    stream->avail_out = static_cast<std::uint32_t>(bound);
    if (isal_deflate_stateless(stream.get()) != COMP_OK) throw Error("ISA-L could not compress");
    to.set_end(reinterpret_cast<char*>(stream->next_out));
    bytes.remove_prefix(member.size());
  } while (!bytes.empty());
}

class IsalStream final : public PackedStream {
 public:
  IsalStream(ByteStreamPtr packed, std::string file)
      : PackedStream(std::move(packed), std::move(file), "gzip") {
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    start_member();
  }

  bool ready_by(Deadline deadline) override {
    return may_hold_more_ || PackedStream::ready_by(deadline);
  }

  std::size_t read(std::span<char> to) override {
    to = to.first(std::min(to.size(), isal_most));
    state_.next_out = isal_bytes(to.data());
    state_.avail_out = static_cast<std::uint32_t>(to.size());
    while (state_.avail_out == to.size()) {
      if (state_.block_state == ISAL_BLOCK_FINISH) {
        if (!skip_padding()) break;
        start_member();
      }
      // Output that ISA-L holds already must not wait for more input.
      const bool was_full = may_hold_more_;
      const std::string_view offered = input(was_full ? 0 : 1);
      state_.next_in = isal_bytes(offered.data());
      state_.avail_in = static_cast<std::uint32_t>(offered.size());
      const int result = isal_inflate(&state_);
      consume(offered.size() - state_.avail_in);
      if (result == ISAL_INCORRECT_CHECKSUM) damaged("incorrect data check");
      if (result != ISAL_DECOMP_OK) damaged("it cannot be unpacked");
      const bool is_finished = state_.block_state == ISAL_BLOCK_FINISH;
      may_hold_more_ = state_.avail_out == 0 && !is_finished;
      if (offered.empty() && !was_full && !is_finished && state_.avail_out == to.size()) {
        cut_short();
      }
    }
    return to.size() - state_.avail_out;
  }

 private:
  // Reads the header separately, since ISA-L 2.30 loses its position in one that comes in pieces.
  void start_member() {
    for (std::size_t wanted = 1;;) {
      const std::string_view offered = input(wanted);
      if (offered.size() < wanted) cut_short();
      isal_gzip_header header{};
      isal_gzip_header_init(&header);
      isal_inflate_reset(&state_);
      state_.next_in = isal_bytes(offered.data());
      state_.avail_in = static_cast<std::uint32_t>(offered.size());
      const int result = isal_read_gzip_header(&state_, &header);
      if (result == ISAL_DECOMP_OK) return consume(offered.size() - state_.avail_in);
      if (result != ISAL_END_INPUT || offered.size() > mib) damaged("incorrect header check");
      wanted = offered.size() + 1;
    }
  }

  inflate_state state_{};
  bool may_hold_more_ = false;
};

inline constexpr CompressionFormat isal_format{"gzip", isal_compress, open_packed<IsalStream>};

}  // namespace detail

// A replacement for `gzip`. It compresses less, and takes far less time.
inline constexpr Compression isal_gzip = &detail::isal_format;

}  // namespace mrjoin

#include "mrjoin/platform/restore_macros.hpp"
