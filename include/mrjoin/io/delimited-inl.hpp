#pragma once

#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/delimited.hpp"
#include "mrjoin/io/text/delimited_reader.hpp"

namespace mrjoin {

MRJOIN_INLINE detail::Readable Delimited::describe() const {
  return place_.describe([self = *this](detail::Storage& storage) {
    return detail::shared_as<detail::Reader, detail::DelimitedReader>(storage, self.place_,
                                                                      self.options_);
  });
}

}  // namespace mrjoin
