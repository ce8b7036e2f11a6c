// What every input format has in common.
//
// A format is a copyable description with an `Item` type and `open(Environment&)`, which gives a
// shared pointer to a reader. A reader derives from `Reader` and adds
//
//   template <class Visitor> void read(Task& task, Visitor& visitor);
//
// which every worker calls at once. It calls `visitor.begin(origin)` and `visitor.end()` around
// each file that the worker meets, `visitor(item)` for each item, and `visitor.flush()` before it
// asks for the next split. With `visitor.borrow_from(text)` it promises that some text stays until
// then. The visitor is a template argument so that a mapper is inlined.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "mrjoin/core/environment.hpp"
#include "mrjoin/core/source.hpp"

namespace mrjoin::detail {

// Formats, inputs, jobs and joins keep `open` and `size_hint` private, and have this as a friend.
struct Access {
  template <class Part, class... Arguments>
  static auto open(const Part& part, Arguments&&... arguments)
      -> decltype(part.open(arguments...)) {
    return part.open(arguments...);
  }

  template <class Part, class AnyRunner>
  static std::uint64_t size_hint(const Part& part, AnyRunner& runner) {
    return part.size_hint(runner);
  }

  template <class AnyJoin>
  static auto& settings(AnyJoin& join) {
    return join.settings_;
  }
};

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

// Lines that gave the mapper nothing, or not what the file had.
struct SkippedRows {
  std::atomic<std::uint64_t> bad = 0;
  std::atomic<std::uint64_t> blank = 0;

  void add_bad(Environment& environment, std::uint64_t count) {
    if (count == 0) return;
    environment.count("bad_rows", count);
    bad += count;
  }

  void add_blank(Environment& environment, std::uint64_t count) {
    if (count == 0) return;
    environment.count("blank_rows", count);
    blank += count;
  }
};

// A reader hides these with its own where they differ, and adds `splits()` and `size_hint()`.
// All mean what they do in `BasicSource`.
class Reader {
 public:
  static bool ordered() { return true; }
  static Upstream upstream() { return {}; }
  // Shared, because a join reports it after the reader is gone.
  const std::shared_ptr<SkippedRows>& skipped() const { return skipped_; }

 private:
  std::shared_ptr<SkippedRows> skipped_ = std::make_shared<SkippedRows>();
};

}  // namespace mrjoin::detail
