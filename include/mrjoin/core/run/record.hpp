// The unit that the engine moves, and how it lies in memory and on disk.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "mrjoin/core/bytes.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/hash.hpp"
#include "mrjoin/core/memory/buffer.hpp"

namespace mrjoin {

// An encoded key and value. Keys are equal if their bytes are, and sort as their bytes do.
struct Record {
  std::string_view key;
  std::string_view value;
  std::uint64_t hash = 0;  // of the key
  std::uint8_t tag = 0;    // the side of a join (0 is left), or the alternative of a `Tagged`
  bool null = false;       // a null key matches nothing in a join
};

// A batch, and the bytes that it points to, are valid only during the call that receives it.
using Batch = std::span<const Record>;

namespace detail {

// A batch is large enough to hide memory latency behind prefetches, and small enough for the cache.
inline constexpr std::size_t batch_size = 256;
inline constexpr std::size_t max_tags = 128;

// A stored record, in memory and on disk:
//
//   bits 0        8            24    31     32
//   short | key size | value size | tag | null | key | value |
//   long  |   255    |   unused   | tag | null | key size (64) | value size (64) | key | value |
//
// The hash is left out: computing it again costs less than writing and reading eight more bytes.
// Lookup files have such records too, so the layout cannot change.
namespace stored {

inline constexpr std::size_t short_header = 4;
inline constexpr std::size_t long_header = 20;
inline constexpr std::uint32_t long_marker = 255;

inline bool is_short(const Record& record) {
  return record.key.size() < long_marker && record.value.size() <= 0xffff;
}

inline std::size_t size(const Record& record) {
  return (is_short(record) ? short_header : long_header) + record.key.size() + record.value.size();
}

// Returns the end of what it has written.
[[gnu::always_inline]] inline char* write(char* to, const Record& record) {
  const std::string_view key = record.key;
  const std::string_view value = record.value;
  const std::uint32_t flags = std::uint32_t{record.tag} << 24U | std::uint32_t{record.null} << 31U;
  if (is_short(record)) [[likely]] {
    store(to, flags | static_cast<std::uint32_t>(key.size() | value.size() << 8U));
    to += short_header;
  } else {
    store(to, flags | long_marker);
    store(to + 4, key.size());
    store(to + 12, value.size());
    to += long_header;
  }
  return copy_bytes(copy_bytes(to, key), value);
}

[[gnu::always_inline]] inline void append(ByteBuffer& to, const Record& record) {
  to.set_end(write(to.room(size(record)), record));
}

struct Header {
  std::size_t size;
  std::size_t key_size;
  std::size_t value_size;
  std::uint8_t flags;

  std::size_t record_size() const { return size + key_size + value_size; }
};

[[gnu::always_inline]] inline Header header(const char* from) {
  const auto bits = load<std::uint32_t>(from);
  const auto flags = static_cast<std::uint8_t>(bits >> 24U);
  if ((bits & 0xffU) == long_marker) [[unlikely]] {
    return {long_header, load<std::size_t>(from + 4), load<std::size_t>(from + 12), flags};
  }
  return {short_header, bits & 0xffU, bits >> 8U & 0xffffU, flags};
}

// Reads the stored record at `from`, and leaves the hash unset.
//
// Here and on all hot paths, a struct in memory is filled member by member. GCC builds a temporary
// with narrow stores and copies it with wide loads, which stalls for longer than all other work.
[[gnu::always_inline]] inline void read(const char* from, Record& to) {
  const Header fields = header(from);
  to.key = {from + fields.size, fields.key_size};
  to.value = {from + fields.size + fields.key_size, fields.value_size};
  to.tag = static_cast<std::uint8_t>(fields.flags & 0x7fU);
  to.null = fields.flags >= 0x80;
}

[[gnu::always_inline]] inline Record read(const char* from) {
  Record record;
  read(from, record);
  return record;
}

// These return the bounds of the stored bytes of a record that came from `read`.
inline const char* start_of(const Record& record) {
  return record.key.data() - (is_short(record) ? short_header : long_header);
}

inline const char* end_of(const Record& record) {
  return record.value.data() + record.value.size();
}

// Calls `visit` with each of some stored records, whose hashes are unset.
template <class Visit>
[[gnu::always_inline]] inline void for_each(std::string_view records, Visit visit) {
  for (const char* at = records.data(); at != records.data() + records.size();) {
    const Record record = read(at);
    at = end_of(record);
    visit(record);
  }
}

}  // namespace stored

// Turns stored records back into batches.
class BatchReader {
 public:
  [[gnu::noinline]] void read(std::string_view bytes, FunctionRef<void(Batch)> consume) {
    const char* at = bytes.data();
    const char* const end = at + bytes.size();
    while (at < end) {
      std::size_t count = 0;
      for (; count < batch_size && at < end; ++count) {
        prefetch(at + 16 * cache_line);  // each header locates the next, so misses would queue up
        Record& record = records_[count];
        const stored::Header header = stored::header(at);
        stored::read(at, record);
        // Loading the sizes back from the record, not the header, would lengthen that chain.
        record.hash = hash_bytes({at + header.size, header.key_size});
        at += header.record_size();
      }
      consume(Batch(records_.data(), count));
    }
  }

 private:
  std::array<Record, batch_size> records_;
};

}  // namespace detail
}  // namespace mrjoin
