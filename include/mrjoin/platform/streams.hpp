// What `Descriptor` and `Converter` take and return on every system.
#pragma once

#include <cstdint>

namespace mrjoin::detail::platform {

inline constexpr int standard_input = 0;
inline constexpr int standard_output = 1;
inline constexpr int standard_error = 2;

// How a path is opened as a stream. No mode waits for the other end of a named pipe.
enum class StreamMode : std::uint8_t { read, write, append, both };

enum class Converted : std::uint8_t { done, no_room, cut_character, invalid };

}  // namespace mrjoin::detail::platform
