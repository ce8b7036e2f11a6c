// An input format is a copyable description of where items come from. It has
//
//   using Item = ...;
//   std::string name() const;                                      // for `explain` and reports
//   std::unique_ptr<formats::Reader> open(formats::InputContext&) const;
//
// Its reader emits `std::span<const Item>`s. A format that makes its items on the fly names what
// the reader emits instead, and has the loop into which a mapper is inlined:
//
//   using Batch = ...;
//   static void for_each(Batch& batch, formats::ReadTask& task, auto&& visit);
//
// With `bool is_read_once() const` it can tell `explain` not to open it, and a cluster to refuse
// it. On a cluster every task opens the format, and must find the same splits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/memory/memory_reservation.hpp"
#include "mrjoin/core/run/source.hpp"
#include "mrjoin/io/files/file_list.hpp"
#include "mrjoin/io/input/bad_rows.hpp"
#include "mrjoin/io/input/item_batch.hpp"
#include "mrjoin/platform/compiler.hpp"
#include "mrjoin/platform/path.hpp"

namespace mrjoin {
namespace detail {

class BatchVisitor;
struct SkippedRows;

std::shared_ptr<SkippedRows> no_skipped_rows();

}  // namespace detail

namespace formats {

// One worker's part in reading an input.
class ReadTask {
 public:
  // `nowhere` is the origin of items that come outside any file.
  ReadTask(Task& task, detail::BatchVisitor& visitor, detail::SkippedRows& skipped,
           detail::Origin& nowhere)
      : task_(task), visitor_(visitor), skipped_(skipped), nowhere_(nowhere) {}
  ReadTask(const ReadTask&) = delete;
  ReadTask& operator=(const ReadTask&) = delete;

  // Ends the current split, and claims the lowest one below `splits` that no worker has had.
  std::optional<std::size_t> next_split(std::size_t splits) { return task_.next_split(splits); }

  // Ends the current split. Call it before waiting for another worker, which may be waiting for
  // this split's output.
  void end_split() { task_.next_split(0); }

  // Says that the items which follow are from this file. Unless it is the current file, it gets a
  // new copy of the mapper. `columns` are for `Context::column`, and must outlive the file.
  MRJOIN_ON_DEMAND void begin_file(std::string_view name, BadRows bad_rows = BadRows::error,
                                   const std::vector<std::string>* columns = nullptr);

  // Ends the current file, if there is one, and runs its mapper's `cleanup`.
  void end_file();

  // Sets the number of the next item, from 1, which messages give as its line.
  void set_line(std::uint64_t line) { line_ = line; }
  std::uint64_t line() const { return line_; }

  // Runs the mapper over a `Batch`, or a vector or a span of items. Records may point into `lent`,
  // and are copied out of it before this returns.
  template <class Batch>
  void emit(Batch&& batch, std::string_view lent = {}) {
    if constexpr (std::ranges::contiguous_range<Batch>) {
      const std::span<const std::ranges::range_value_t<Batch>> items(batch);
      deliver({&items, detail::type_tag<std::remove_const_t<decltype(items)>>, *this, lent});
    } else {
      deliver({&batch, detail::type_tag<std::remove_cvref_t<Batch>>, *this, lent});
    }
  }

  // Reports the current item as bad: it throws an InputError, or under `BadRows::skip` counts it.
  void skip(std::string_view cause) { origin().skip(cause); }
  // Does what `skip` does, from within a mapper, and then unwinds the mapper.
  [[noreturn]] void reject(std::string_view cause) {
    origin().reject([&] { return cause; });
  }

  // Returns how many bytes of the budget this worker may use for reading.
  std::size_t memory() const;
  // Reports that `bytes` more of `size_hint` have been read.
  void advance(std::uint64_t bytes) { task_.advance(bytes); }
  // Call it before waiting for a slow source, so that the rows so far reach the output.
  void flush();
  // Throws if the run has been stopped. `next_split` and `emit` call it too.
  void check_stop() const { task_.check_stop(); }

 private:
  friend Task& task_of(const ReadTask& reading) { return reading.task_; }
  friend detail::Origin& origin_of(ReadTask& reading) { return reading.origin(); }
  // Begins a file that has an origin of its own, which must last until `end_file`.
  friend void begin_origin(ReadTask& reading, detail::Origin& origin) { reading.begin(origin); }

  detail::Origin& origin() { return origin_ != nullptr ? *origin_ : nowhere_; }
  void begin(detail::Origin& origin);
  void deliver(detail::ItemBatch batch);

  Task& task_;
  detail::BatchVisitor& visitor_;
  detail::SkippedRows& skipped_;
  detail::Origin& nowhere_;
  std::unique_ptr<detail::Origin> named_file_;
  detail::Origin* origin_ = nullptr;  // null between files
  std::uint64_t line_ = 0;
};

// An input that is open. All workers share it.
class Reader : public detail::Interface {
 public:
  // Returns how many pieces can be read independently. Their order is that of the input. If their
  // number is not known, it returns those found so far, and `useful_workers` says how many workers
  // may look for more.
  virtual std::size_t splits() const = 0;
  virtual std::size_t useful_workers() const { return splits(); }
  // Estimates the bytes, or returns `unknown_size`. A wrong guess may cost time, and nothing else.
  virtual std::uint64_t size_hint() const { return properties_.size; }

  struct Place {
    std::string file{};
    std::uint64_t offset = 0;
    std::uint64_t size = 0;  // its part of `size_hint`
  };
  // Says where a split is stored, so that a cluster can make tasks of equal size and start them
  // near their data. By default, splits count as equal.
  virtual Place place_of(std::size_t /*split*/) const { return {.size = size_hint() / splits()}; }

  // Returns the names of the columns, if its rows all have the same. `read_as` then checks them
  // before any work is done.
  virtual const std::vector<std::string>* column_names() const { return nullptr; }

  // Every worker calls this at once, and emits the items of the splits that `next_split` gives it.
  virtual void read(ReadTask& task) = 0;

 protected:
  const std::shared_ptr<detail::SkippedRows>& skipped() const { return skipped_; }

  Properties properties_{.ordered = true, .in_input_order = true};

 private:
  // This is as for a `Source`, about the records that the reader's items are mapped to.
  virtual void expect_probing(detail::ProbedTable& /*table*/) {}
  friend void announce_probing(Reader& reader, detail::ProbedTable& table) {
    reader.expect_probing(table);
  }

  [[gnu::cold]] friend Properties properties_of(const Reader& reader) {
    Properties all = reader.properties_;
    all.size = reader.size_hint();
    all.useful_workers = reader.useful_workers();
    return all;
  }
  friend void add_step(Reader& reader, std::string_view name) {
    reader.properties_.lineage.steps.push_back(name);
  }
  // The counts are shared, because a join reports them after the reader is gone.
  friend std::shared_ptr<detail::SkippedRows> skipped_by(const Reader& reader) {
    return reader.skipped_;
  }

  std::shared_ptr<detail::SkippedRows> skipped_ = detail::no_skipped_rows();
};

// What a format's `open` gets from the run. The reader may keep whatever its functions return.
class InputContext {
 public:
  explicit InputContext(detail::Storage& storage, std::span<const std::string> members = {})
      : storage_(storage), members_(members) {}

  // Under `read_as`, returns the names that the struct's members look for, and otherwise none. A
  // column that fits none of them need not be decoded. They last until `open` returns.
  std::span<const std::string> members() const { return members_; }

  // Lists the files of a path, a glob or a directory, which must be regular files. Their splits
  // start at multiples of `unit` bytes.
  MRJOIN_ON_DEMAND std::unique_ptr<const FileList> files(const Path& path,
                                                         std::size_t unit = 1) const;
  // Returns an empty reservation, for memory that all workers share.
  MRJOIN_ON_DEMAND MemoryReservation reservation() const;
  // Adds to the warnings of the report. Any worker may call it, on a copy of this context.
  MRJOIN_ON_DEMAND void warn(const std::string& text) const;

 private:
  friend detail::Storage& storage_of(const InputContext& context) { return context.storage_; }

  detail::Storage& storage_;
  std::span<const std::string> members_;
};

}  // namespace formats

namespace detail {

template <class Format>
concept InputFormat = requires(const Format& format, formats::InputContext& context) {
  typename Format::Item;
  format.open(context);
};

template <class Format>
struct BatchType : std::type_identity<const std::span<const typename Format::Item>> {};
template <class Format>
  requires requires { typename Format::Batch; }
struct BatchType<Format> : std::type_identity<typename Format::Batch> {};

// Throws unless the reader has emitted the type that its format has declared.
void check_emitted(const ItemBatch& items, const TypeTag& declared);

// The one adapter between a format's batches and a mapper.
template <class Format>
struct FormatLoop {
  using Item = typename Format::Item;

  template <class Visit>
  [[gnu::always_inline]] static void for_each(ItemBatch& items, Visit&& visit) {
    using Batch = typename BatchType<Format>::type;
    check_emitted(items, type_tag<std::remove_const_t<Batch>>);
    auto& batch = items.as<Batch>();
    ReadTask& task = items.task;
    const auto visit_one = [&](const auto& item) MRJOIN_INLINED {
      try {
        visit(item);
      } catch (const SkipRow&) {  // NOLINT(bugprone-empty-catch): `reject` has counted it
      }
    };
    if constexpr (requires { typename Format::Batch; }) {
      Format::for_each(batch, task, visit_one);
    } else {
      for (const auto& item : batch) {
        visit_one(item);
        task.set_line(task.line() + 1);
      }
    }
  }
};

// Erases a format's type, for the plan.
template <class Format>
Readable describe_format(const Format& format) {
  Readable readable{.name = printable(format.name()),
                    .open = [format](formats::InputContext& context) -> ReaderPtr {
                      return format.open(context);
                    }};
  if constexpr (requires { format.is_read_once(); }) readable.is_stream = format.is_read_once();
  readable.is_in_memory = requires { Format::is_in_memory; };
  if constexpr (requires { text_keys_of(format); }) readable.text_keys = text_keys_of(format);
  return readable;
}

}  // namespace detail

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/io/input/input_format-inl.hpp"
#endif
