// What every input format has in common.
//
// A format is a copyable description of where items come from. It has
//
//   using Item = ...;
//   Readable describe() const;  // how the engine opens it; a join or a job gives its plan instead
//   using ItemLoop = ...;       // with `static void for_each(ItemBatch& batch, Visit&& visit)`
//
// The engine reads a batch at a time, and knows nothing of the items. Only the loop does, which is
// a template, so that a mapper is inlined into it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "mrjoin/core/error.hpp"

namespace mrjoin::detail {

class Reader;
class Storage;

using ReaderPtr = std::shared_ptr<Reader>;

// Some items of a reader. Each format derives its own kind, which its loop casts this back to.
struct ItemBatch {
  // Text that stays where it is until the batch's records have been passed on, so that they need
  // no copy of it.
  std::string_view lent{};
};

// An input that is not open yet.
struct Readable {
  std::string name;        // for `explain` and reports, ready to print
  bool in_memory = false;  // of this process, which no other can read
  bool is_stream = false;  // opening it consumes bytes
  std::function<ReaderPtr(Storage&)> open;
};

// "a.csv", or "standard input".
inline std::string name_of_path(const std::string& path) {
  return path == "-" ? "standard input" : printable(path);
}

// Unwinds a mapper that has rejected its row. As no std::exception, it passes users' handlers.
struct SkipRow {};

// Where the current item comes from. Items of a join or a range come from nowhere in particular.
class Origin {
 public:
  Origin() = default;
  Origin(const Origin&) = delete;
  Origin& operator=(const Origin&) = delete;
  virtual ~Origin() = default;

  virtual std::string_view file() const { return {}; }
  virtual std::uint64_t line() { return 0; }

  virtual std::size_t column(std::string_view name) {
    throw UsageError(message("no column ", in_quotes(name), ": only Delimited input has columns"));
  }

  // The current item is bad. Throws an InputError, unless the reader has been told to pass over
  // bad items, and then counts it.
  virtual void skip(std::string_view cause) { throw InputError(file(), line(), cause); }

  // The same, for a cause that takes time to word: `describe()` is called only if it will be shown.
  template <class Describe>
  void skip_lazily(Describe describe) {
    shows_cause() ? skip(describe()) : skip({});
  }

  // As `skip_lazily`, but it also leaves the mapper.
  template <class Describe>
  [[noreturn]] void reject(Describe describe) {
    skip_lazily(describe);
    throw SkipRow{};
  }

 protected:
  virtual bool shows_cause() const { return true; }
};

}  // namespace mrjoin::detail
