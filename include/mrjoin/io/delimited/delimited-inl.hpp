#pragma once

#include <memory>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/delimited/delimited.hpp"
#include "mrjoin/io/delimited/delimited_reader.hpp"

namespace mrjoin {

MRJOIN_INLINE std::unique_ptr<formats::Reader> Delimited::open(
    formats::InputContext& context) const {
  return detail::unique_as<formats::Reader, detail::DelimitedReader>(storage_of(context), location_,
                                                                     options_);
}

}  // namespace mrjoin
