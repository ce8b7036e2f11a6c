// Adapts libparquet's files, memory and errors to ours.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <arrow/result.h>
#include <parquet/exception.h>

#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/io/input/input_format.hpp"
#include "mrjoin/io/output/output_format.hpp"

namespace mrjoin::detail {

// Carries an exception of ours across the library, which has called the code that threw it.
class Callbacks {
 public:
  template <class Step>
  arrow::Status guard(Step step) noexcept {
    try {
      step();
      return arrow::Status::OK();
    } catch (...) {
      failure_ = std::current_exception();
      return arrow::Status::IOError("stopped");
    }
  }

  // Makes a call into the library, which reports errors both as a Status and as exceptions. On an
  // error it throws what `guard` has caught, or else `fail(cause)`.
  template <class Call, class Fail>
  auto call(Call into_library, Fail fail) {
    std::string cause;
    try {
      auto result = into_library();
      if constexpr (std::same_as<decltype(result), arrow::Status>) {
        if (result.ok()) return;
        cause = result.message();
      } else if constexpr (requires { result.status(); }) {
        if (result.ok()) return std::move(result).ValueUnsafe();
        cause = result.status().message();
      } else {
        return result;
      }
    } catch (const parquet::ParquetException& error) {
      cause = error.what();
    }
    if (failure_) std::rethrow_exception(failure_);
    throw fail(printable(cause));
  }

 private:
  std::exception_ptr failure_;
};

// NOLINTBEGIN(readability-identifier-naming): the library's names

// The library's system pool can hold several times what is in use, as glibc seldom gives a freed
// aligned block out again. So this pool aligns plain blocks itself. The byte before each aligned
// address says how many bytes were skipped.
class HeapPool : public arrow::ProxyMemoryPool {
 public:
  HeapPool() : ProxyMemoryPool(arrow::system_memory_pool()) {}

  arrow::Status Allocate(std::int64_t size, std::int64_t alignment, std::uint8_t** out) override {
    if (size < 0 || alignment > 128) return arrow::Status::Invalid("a size is out of range");
    ARROW_RETURN_NOT_OK(take(size));
    const auto step = static_cast<std::size_t>(alignment);
    auto* block = new std::uint8_t[static_cast<std::size_t>(size) + step];
    const std::size_t skipped = step - reinterpret_cast<std::uintptr_t>(block) % step;
    block[skipped - 1] = static_cast<std::uint8_t>(skipped);
    *out = block + skipped;
    return arrow::Status::OK();
  }
  arrow::Status Reallocate(std::int64_t old_size, std::int64_t size, std::int64_t alignment,
                           std::uint8_t** memory) override {
    std::uint8_t* old = *memory;
    ARROW_RETURN_NOT_OK(Allocate(size, alignment, memory));
    std::copy_n(old, std::min(old_size, size), *memory);
    Free(old, old_size, alignment);
    return arrow::Status::OK();
  }
  void Free(std::uint8_t* memory, std::int64_t size, std::int64_t /*alignment*/) override {
    give_back(size);
    delete[] (memory - memory[-1]);
  }

 private:
  virtual arrow::Status take(std::int64_t /*bytes*/) { return arrow::Status::OK(); }
  virtual void give_back(std::int64_t /*bytes*/) {}
};

// Each row group asks for the buffers that the last one has freed, and new pages from the system
// would take a tenth of the time. So this keeps large blocks, up to a limit.
class RecyclingPool : public HeapPool {
 public:
  explicit RecyclingPool(std::size_t most_kept)
      : smallest_(most_kept > 0 ? 32 * kib : INT64_MAX),
        room_(static_cast<std::int64_t>(most_kept)) {}
  ~RecyclingPool() override { free_kept(); }

  arrow::Status Allocate(std::int64_t size, std::int64_t wanted, std::uint8_t** out) override {
    if (size < smallest_ || wanted != alignment) return HeapPool::Allocate(size, wanted, out);
    std::uint8_t* const kept = take_kept(rounded(size));
    if (kept == nullptr) return HeapPool::Allocate(rounded(size), alignment, out);
    *out = kept;
    return arrow::Status::OK();
  }
  void Free(std::uint8_t* memory, std::int64_t size, std::int64_t wanted) override {
    if (size < smallest_ || wanted != alignment) return HeapPool::Free(memory, size, wanted);
    const std::lock_guard lock(mutex_);
    if (rounded(size) > room_) return HeapPool::Free(memory, rounded(size), alignment);
    room_ -= kept_.emplace(rounded(size), memory)->first;
  }

 protected:
  void free_kept() {
    const std::lock_guard lock(mutex_);
    for (const auto& [size, block] : std::exchange(kept_, {})) {
      HeapPool::Free(block, size, alignment);
      room_ += size;
    }
  }

 private:
  static constexpr std::int64_t alignment = arrow::kDefaultBufferAlignment;

  // Rounds a size up, by an eighth at most.
  static std::int64_t rounded(std::int64_t size) {
    const auto step =
        static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(size)) / 8);
    return (size + step - 1) / step * step;
  }

  std::uint8_t* take_kept(std::int64_t size) {
    const std::lock_guard lock(mutex_);
    const auto block = kept_.find(size);
    if (block == kept_.end()) return nullptr;
    room_ += size;
    return kept_.extract(block).mapped();
  }

  std::int64_t smallest_;  // the size of the smallest block that it keeps
  std::mutex mutex_;
  std::multimap<std::int64_t, std::uint8_t*> kept_;  // by size
  std::int64_t room_;
};

// One worker's memory for reading: its own portion of the budget, and then what is free of the
// pool. With a small portion it keeps no freed blocks, as that takes more memory.
class BudgetedPool final : public RecyclingPool {
 public:
  BudgetedPool(std::size_t own, MemoryReservation more, Callbacks& callbacks)
      : RecyclingPool(own >= 32 * mib ? 16 * mib : 0),
        own_(own),
        more_(std::move(more)),
        callbacks_(callbacks) {}

  std::string file;  // the file's name, for the error message

 private:
  void give_back(std::int64_t bytes) override { used_ -= bytes; }
  arrow::Status take(std::int64_t bytes) override {
    const std::size_t have = own_ + more_.bytes();
    if (static_cast<std::size_t>(used_ + bytes) > have) free_kept();
    const auto needed = static_cast<std::size_t>(used_ + bytes);
    if (needed <= have || more_.grow(needed - have)) {
      used_ += bytes;
      return arrow::Status::OK();
    }
    return callbacks_.guard([&] {
      throw BudgetError(message(printable(file), ": a page of each column that is read takes over ",
                                readable_size(have),
                                ", which is all that the budget has for one worker: raise ",
                                Option::memory, ", or write the file with smaller pages"));
    });
  }

  std::size_t own_;
  MemoryReservation more_;
  Callbacks& callbacks_;
  std::int64_t used_ = 0;
};

// One file of a `FileList`, as libparquet reads files.
class ListedFile final : public arrow::io::RandomAccessFile {
 public:
  ListedFile(const formats::FileList& files, std::size_t number, arrow::MemoryPool& pool,
             Callbacks& callbacks)
      : files_(files), number_(number), pool_(pool), callbacks_(callbacks) {}

  arrow::Result<std::int64_t> GetSize() override {
    return static_cast<std::int64_t>(files_.bytes(number_));
  }

  arrow::Result<std::int64_t> Read(std::int64_t size, void* to) override {
    size = std::clamp<std::int64_t>(*GetSize() - position_, 0, size);
    ARROW_RETURN_NOT_OK(callbacks_.guard([&] {
      files_.read(number_, static_cast<std::uint64_t>(position_),
                  {static_cast<char*>(to), static_cast<std::size_t>(size)});
    }));
    position_ += size;
    return size;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t size) override {
    size = std::clamp<std::int64_t>(*GetSize() - position_, 0, size);
    ARROW_ASSIGN_OR_RAISE(std::shared_ptr<arrow::Buffer> buffer,
                          arrow::AllocateBuffer(size, &pool_));
    ARROW_RETURN_NOT_OK(Read(size, buffer->mutable_data()));
    return buffer;
  }

  arrow::Status Seek(std::int64_t position) override {
    position_ = position;
    return arrow::Status::OK();
  }
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  const formats::FileList& files_;
  std::size_t number_;
  arrow::MemoryPool& pool_;
  Callbacks& callbacks_;
  std::int64_t position_ = 0;
};

// A `FileSink`, as libparquet writes files.
class SinkStream final : public arrow::io::OutputStream {
 public:
  SinkStream(formats::FileSink& sink, Callbacks& callbacks) : sink_(&sink), callbacks_(callbacks) {}

  // Discards all that is written from now on.
  void abandon() { sink_ = nullptr; }

  arrow::Status Write(const void* data, std::int64_t size) override {
    position_ += size;
    return callbacks_.guard([&] {
      if (sink_ != nullptr) {
        sink_->write({static_cast<const char*>(data), static_cast<std::size_t>(size)});
      }
    });
  }
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  formats::FileSink* sink_;
  Callbacks& callbacks_;
  std::int64_t position_ = 0;
};

// NOLINTEND(readability-identifier-naming)

}  // namespace mrjoin::detail
