#pragma once

#include <string>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/sequence_file.hpp"
#include "mrjoin/io/sequence_file/reader.hpp"

namespace mrjoin::detail {

MRJOIN_ON_DEMAND Readable describe_sequence_files(const std::string& path, Writable key_type,
                                                  Writable value_type) {
  return {.name = name_of_path(path), .open = [=](Storage& storage) {
            return shared_as<Reader, SequenceReader<>>(storage, path, key_type, value_type);
          }};
}

}  // namespace mrjoin::detail
