#pragma once

#include <cstddef>
#include <memory>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/text/lines.hpp"
#include "mrjoin/io/text/text_cursor.hpp"

namespace mrjoin {
namespace detail {

template <OnDemand...>
class LinesReader final : public Reader {
 public:
  LinesReader(Storage& storage, const InputLocation& location, const LinesOptions& options)
      : keep_blank_(options.keep_blank),
        bad_rows_(options.bad_rows),
        files_(storage, location, *skipped(),
               {options.encoding,
                [&resources = storage.environment().resources()](
                    Window& window, const TextFile& file, const TextFile* /*first*/) {
                  const TopLines past_mark(window, file.name, resources.record_limit);
                  return Layout{.dialect = {.quotes = false},
                                .columns = Columns::numbered(1),
                                .data_offset = window.offset()};
                }}) {
    properties_ = files_.properties();
  }

  std::size_t splits() const override { return files_.splits(); }
  std::size_t useful_workers() const override { return files_.useful_workers(); }

  void read(ReadTask& task) override {
    LineBatch batch;
    batch.keep_blank = keep_blank_;
    TextCursor(files_, task, batch, bad_rows_).read([&] { task.emit(batch, batch.whole); });
  }

 private:
  bool keep_blank_;
  BadRows bad_rows_;
  TextFiles files_;
};

}  // namespace detail

MRJOIN_ON_DEMAND std::unique_ptr<formats::Reader> Lines::open(
    formats::InputContext& context) const {
  return detail::unique_as<formats::Reader, detail::LinesReader<>>(storage_of(context), location_,
                                                                   options_);
}

}  // namespace mrjoin
