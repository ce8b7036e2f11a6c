#pragma once

#include <cstddef>
#include <cstdint>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/lines.hpp"
#include "mrjoin/io/text/text_cursor.hpp"

namespace mrjoin {
namespace detail {

template <OnDemand...>
class LinesReader final : public Reader {
 public:
  LinesReader(Storage& storage, const InputPlace& place, const LinesOptions& options)
      : keep_blank_(options.keep_blank),
        files_(storage, place, *skipped(),
               {options.encoding,
                [&resources = storage.environment().resources()](
                    Window& window, const TextFile& file, const TextFile* /*first*/) {
                  const TopLines past_mark(window, file.name, resources.record_limit);
                  return Layout{.dialect = {.quotes = false},
                                .columns = Columns::numbered(1),
                                .data_offset = window.offset()};
                }}) {}

  std::size_t splits() const override { return files_.splits().splits(); }
  std::uint64_t size_hint() const override { return files_.size_hint(); }
  Lineage lineage() const override { return files_.lineage(); }

  void read(Task& task, BatchVisitor& visitor) override {
    LineBatch batch;
    batch.keep_blank = keep_blank_;
    TextCursor(files_, task, batch).read(visitor);
  }

 private:
  bool keep_blank_;
  TextFiles files_;
};

}  // namespace detail

MRJOIN_ON_DEMAND detail::Readable Lines::describe() const {
  return place_.describe([self = *this](detail::Storage& storage) {
    return detail::shared_as<detail::Reader, detail::LinesReader<>>(storage, self.place_,
                                                                    self.options_);
  });
}

}  // namespace mrjoin
