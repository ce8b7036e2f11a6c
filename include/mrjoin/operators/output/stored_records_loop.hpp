#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "mrjoin/operators/typed_loops.hpp"

namespace mrjoin::detail {

// Writes a step's records as they are stored, for a destination of the library's own.
template <OnDemand...>
class StoredRecordsLoop final : public WriteLoop {
 public:
  static std::unique_ptr<WriteLoop> make(const OutputContext& /*context*/) {
    return std::make_unique<StoredRecordsLoop>();
  }

  std::string header() override { return {}; }
  ByteBuffer& seal() override { return bytes_; }

  std::size_t write(ItemBatch& batch, std::size_t piece_size, FunctionRef<void()> send) override {
    const Batch records = batch.as<const Batch>();
    for (const Record& record : records) {
      stored::append(bytes_, record);
      if (bytes_.size() >= piece_size) send();
    }
    return records.size();
  }

 private:
  ByteBuffer bytes_;
};

}  // namespace mrjoin::detail
