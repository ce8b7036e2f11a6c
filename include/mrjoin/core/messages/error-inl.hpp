#pragma once

#include <cstdint>
#include <string_view>
#include <system_error>

#include "mrjoin/config.hpp"
#include "mrjoin/core/messages/error.hpp"

namespace mrjoin {

MRJOIN_INLINE Error::Error(std::string_view text)
    : std::runtime_error(detail::worded(text, false)), with_flags_(detail::worded(text, true)) {}

MRJOIN_INLINE InputError::InputError(std::string_view file, std::uint64_t line,
                                     std::string_view cause)
    : Error(detail::message(detail::printable(file), line == 0 ? "" : detail::message(":", line),
                            file.empty() ? "" : ": ", cause)),
      file_(file),
      line_(line) {}

MRJOIN_INLINE IoError::IoError(std::string_view action, std::string_view file, std::error_code code,
                               std::string_view advice)
    : Error(detail::message("cannot ", action, " ", detail::printable(file), ": ", code.message(),
                            advice)),
      code_(code) {}

}  // namespace mrjoin
