// Arrow's C stream interface, as an input and as an output. It needs no library.
#pragma once

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "mrjoin/platform/hide_macros.hpp"

#include "mrjoin/formats/columns/arrow_export.hpp"
#include "mrjoin/formats/columns/column_row.hpp"
#include "mrjoin/formats/columns/item_columns.hpp"
#include "mrjoin/join.hpp"

namespace mrjoin {

struct ArrowStreamOptions {
  // Roughly how many bytes the stream will give, so that a join can tell its smaller side.
  std::uint64_t size_hint = unknown_size;
  // What happens to a row that its mapper rejects.
  BadRows bad_rows = BadRows::error;
};

namespace detail {

// A caller's stream, which all copies of an `ArrowStream` own together.
struct TakenStream {
  Released<ArrowArrayStream> stream;
  std::atomic<bool> was_read = false;
};

// Workers take turns to fetch a batch, and each takes slices of it.
class ArrowStreamReader final : public formats::Reader {
 public:
  static constexpr const char* name = "an Arrow stream";

  ArrowStreamReader(std::shared_ptr<TakenStream> taken, ArrowStreamOptions options)
      : taken_(std::move(taken)), stream_(taken_->stream), options_(options) {
    if (taken_->was_read.exchange(true)) throw UsageError("an Arrow stream can be read only once");
    check(stream_.get_schema(&stream_, &schema_));
    if (schema_.format != std::string_view("+s")) {
      throw InputError(name, 0,
                       message("its batches are of the type ", in_quotes(schema_.format),
                               ", and not structs of columns"));
    }
    std::vector<std::string> names;
    for (const ArrowSchema* field : fields()) {
      names.emplace_back(field->name != nullptr ? field->name : "");
    }
    names_ = Columns(std::move(names));
  }

  std::size_t splits() const override { return splits_; }
  std::size_t useful_workers() const override { return SIZE_MAX; }
  std::uint64_t size_hint() const override { return options_.size_hint; }

  const std::vector<std::string>* column_names() const override { return &names_.names(); }

  void read(formats::ReadTask& task) override {
    for (;;) {
      task.end_split();
      std::unique_lock lock(mutex_, std::try_to_lock);
      if (!lock || next_row_ == rows_) task.flush();  // the producer may be slow
      if (!lock) lock.lock();
      while (next_row_ == rows_) {
        task.check_stop();
        if (!fetch()) return;
      }
      const std::shared_ptr<const Fetched> batch = batch_;
      const std::size_t first = std::exchange(next_row_, std::min(next_row_ + slice_rows, rows_));
      const ColumnBatch slice{names_, batch->columns, first, next_row_ - first};
      task.set_line(rows_before_ + first + 1);
      task.next_split(++splits_);
      lock.unlock();
      task.begin_file(name, options_.bad_rows, &names_.names());
      task.emit(slice);
    }
  }

 private:
  static constexpr std::size_t slice_rows = 4096;

  struct Fetched {
    Released<ArrowArray> array;
    std::vector<ColumnData> columns;
  };

  std::span<ArrowSchema* const> fields() const {
    return {schema_.children, static_cast<std::size_t>(schema_.n_children)};
  }

  void check(int error) const {
    if (error == 0) return;
    const char* const cause = stream_.get_last_error(&stream_);
    throw InputError(name, 0, cause != nullptr ? cause : std::generic_category().message(error));
  }

  // A `null_count` of -1 says that the producer has not counted the nulls.
  static bool has_null_rows(const ArrowArray& array) {
    if (array.null_count >= 0 || array.buffers[0] == nullptr) return array.null_count > 0;
    const auto* const validity = static_cast<const std::uint8_t*>(array.buffers[0]);
    for (std::int64_t row = array.offset; row < array.offset + array.length; ++row) {
      if ((validity[row / 8] >> row % 8 & 1) == 0) return true;
    }
    return false;
  }

  // Fetches the next batch. Returns false at the end, and after an earlier failure.
  bool fetch() {
    batch_.reset();
    if (std::exchange(has_ended_, true)) return false;
    const auto batch = std::make_shared<Fetched>();
    ArrowArray& array = batch->array;
    check(stream_.get_next(&stream_, &array));
    if (array.release == nullptr) return false;
    if (array.n_children != schema_.n_children || has_null_rows(array)) {
      throw InputError(
          name, 0, "a batch does not have the columns of the schema, or has rows that are null");
    }
    for (std::size_t i = 0; i < fields().size(); ++i) {
      batch->columns.emplace_back(*fields()[i], *array.children[i], array.offset);
    }
    rows_before_ += std::exchange(rows_, static_cast<std::size_t>(array.length));
    next_row_ = 0;
    batch_ = batch;
    has_ended_ = false;
    return true;
  }

  std::shared_ptr<TakenStream> taken_;
  ArrowArrayStream& stream_;
  ArrowStreamOptions options_;
  Released<ArrowSchema> schema_;
  Columns names_;
  std::atomic<std::size_t> splits_ = 0;
  std::mutex mutex_;
  std::shared_ptr<const Fetched> batch_;
  std::size_t rows_ = 0;  // the rows in `batch_`
  std::size_t next_row_ = 0;
  std::uint64_t rows_before_ = 0;
  bool has_ended_ = false;
};

// An output that writes pieces of columns to any target.
struct ColumnOutput {
  template <class Item>
  Target target() const {
    return destination;
  }
  template <class Item>
  auto writer(const OutputContext& /*context*/) const {
    return ItemColumnWriter(schema);
  }

  const Target& destination;
  const ColumnSchema& schema;
};

// The state of a stream that `to_arrow_stream` has returned.
struct GivenStream {
  // The C interface has error numbers in place of exceptions.
  template <class Step>
  static int guarded(ArrowArrayStream* stream, Step step) noexcept {
    auto& self = *static_cast<GivenStream*>(stream->private_data);
    try {
      step(self);
      return 0;
    } catch (const std::exception& error) {
      self.last_error = error.what();
    } catch (...) {
      self.last_error = "an exception that is no std::exception";
    }
    return EIO;
  }

  void next(ArrowArray& to) {
    if (!run) run = start_pulled_run(options, start);
    if (rest.empty()) rest = run->next();
    to = {};
    if (rest.empty()) return;
    const auto piece = std::make_shared<JoinedPieces>(schema);
    piece->add_from(rest);
    piece->require_utf8(schema);
    JoinedPieces::export_to(piece, to);
  }

  ColumnSchema schema;
  Options options;
  PulledRun::Start start{};
  std::string last_error{};
  std::string_view rest{};
  std::unique_ptr<PulledRun> run{};  // last, so that it is stopped first
};

}  // namespace detail

// An Arrow stream as an input. Its mapper gets a `ColumnRow`. It takes the stream over, and
// releases it when its last copy is destroyed. It can be read once, and any worker may call the
// stream, but never two at once.
class ArrowStream : public detail::bases::ColumnFormat {
 public:
  explicit ArrowStream(ArrowArrayStream* stream, ArrowStreamOptions options = {})
      : options_(options) {
    if (stream == nullptr || stream->release == nullptr) {
      throw UsageError("this Arrow stream has been released");
    }
    static_cast<ArrowArrayStream&>(taken_->stream) = *stream;
    stream->release = nullptr;
  }

  static std::string name() { return detail::ArrowStreamReader::name; }
  static bool is_read_once() { return true; }
  std::unique_ptr<formats::Reader> open(formats::InputContext& /*context*/) const {
    return std::make_unique<detail::ArrowStreamReader>(taken_, options_);
  }

 private:
  std::shared_ptr<detail::TakenStream> taken_ = std::make_shared<detail::TakenStream>();
  ArrowStreamOptions options_;
};

// Returns the items of a step as a stream, which the caller must release. The stream has a
// column for each field, and a copy of the pipeline, which runs as under `rows()` and stops with
// the release.
template <class Pipeline>
ArrowArrayStream to_arrow_stream(const Pipeline& pipeline, std::vector<std::string> columns = {},
                                 Options options = {}) {
  using detail::GivenStream;
  using Item = typename Pipeline::Item;
  if (columns.empty() && names_of(pipeline)) columns = *names_of(pipeline);
  if (columns.empty()) columns = detail::field_names<Item>();
  std::unique_ptr<GivenStream> given(
      new GivenStream{detail::schema_of<Item>(std::move(columns)), std::move(options)});
  given->start = [pipeline, &schema = given->schema](const detail::Target& target, Runner& runner) {
    pipeline.run(detail::ColumnOutput{target, schema}, runner);
  };
  return {[](ArrowArrayStream* stream, ArrowSchema* to) {
            return GivenStream::guarded(
                stream, [to](GivenStream& self) { detail::export_schema(self.schema, *to); });
          },
          [](ArrowArrayStream* stream, ArrowArray* to) {
            return GivenStream::guarded(stream, [to](GivenStream& self) { self.next(*to); });
          },
          [](ArrowArrayStream* stream) {
            return static_cast<GivenStream*>(stream->private_data)->last_error.c_str();
          },
          [](ArrowArrayStream* stream) {
            delete static_cast<GivenStream*>(stream->private_data);
            stream->release = nullptr;
          },
          given.release()};
}

}  // namespace mrjoin

#include "mrjoin/platform/restore_macros.hpp"
