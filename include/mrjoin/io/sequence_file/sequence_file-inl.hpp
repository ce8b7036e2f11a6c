#pragma once

#include <memory>
#include <utility>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/sequence_file/reader.hpp"
#include "mrjoin/io/sequence_file/sequence_file.hpp"

namespace mrjoin::detail {

MRJOIN_ON_DEMAND std::unique_ptr<Reader> open_sequence_files(Storage& storage,
                                                             const InputLocation& location,
                                                             StoredType key, StoredType value) {
  return unique_as<Reader, SequenceReader<>>(storage, location, std::move(key), std::move(value));
}

}  // namespace mrjoin::detail
