// Makes users' bytes safe to show in a message or a JSON report.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "mrjoin/config.hpp"

namespace mrjoin::detail {

inline bool is_control(char byte) { return static_cast<unsigned char>(byte) < ' '; }

bool is_utf8(std::string_view text);

std::string hex(char byte);

// Escapes what a terminal would not show faithfully, so that texts which differ look different.
std::string printable(std::string_view text);

// Returns at most `size` bytes from the front of `text`, without cutting a character in two.
std::string_view front_of(std::string_view text, std::size_t size);

// Formats a value for a message: in quotes, so that its spaces show, and cut short if it is long.
std::string in_quotes(std::string_view text);

// Returns the text as a JSON string. JSON cannot hold invalid UTF-8, so such a byte becomes the
// four characters \xNN.
std::string json_string(std::string_view text);

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/core/messages/escape-inl.hpp"
#endif
