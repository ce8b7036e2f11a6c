#pragma once

#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/sequence_file.hpp"
#include "mrjoin/io/sequence_file/reader.hpp"

namespace mrjoin::detail {

MRJOIN_ON_DEMAND Readable describe_sequence_files(const InputPlace& place, Writable key_type,
                                                  Writable value_type) {
  return place.describe([=](Storage& storage) {
    return shared_as<Reader, SequenceReader<>>(storage, place, key_type, value_type);
  });
}

}  // namespace mrjoin::detail
