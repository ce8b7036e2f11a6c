#pragma once

#include <cstdint>

namespace mrjoin {

// What becomes of a row that has the wrong number of fields, or that its mapper rejects.
enum class BadRows : std::uint8_t {
  error,  // the run fails
  skip,   // it is counted, warned of and left out
  pad,    // a short row is counted, warned of and filled with empty fields; any other is an error
};

}  // namespace mrjoin
