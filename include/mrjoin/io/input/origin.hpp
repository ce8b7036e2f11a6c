#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/core/messages/escape.hpp"
#include "mrjoin/core/messages/message.hpp"
#include "mrjoin/core/text_filter.hpp"
#include "mrjoin/io/input/nulls.hpp"

namespace mrjoin::detail {

// The names and values of the `name=value` folders that a file is in.
using FolderColumns = std::vector<std::pair<std::string, std::string>>;

// Unwinds a mapper that has rejected its row. As no std::exception, it passes users' handlers.
struct SkipRow {};

// Where the current item comes from. Items of a join or a range come from nowhere in particular.
class Origin : public Interface {
 public:
  virtual std::string_view file() const { return {}; }
  virtual std::uint64_t line() { return 0; }

  virtual std::size_t column(std::string_view name) {
    throw UsageError(message("no column ", in_quotes(name), ": only Delimited input has columns"));
  }

  // The current item is bad. Throws an InputError, unless the reader has been told to pass over
  // bad items, and then counts it.
  virtual void skip(std::string_view cause) { throw InputError(file(), line(), cause); }

  // For `Context::skip`, which is the user's own decision.
  virtual void skip_on_request(FunctionRef<std::string()> describe) { skip_lazily(describe); }

  // Says whether the view is that of a null field of the current item. A view with no address
  // stands for an empty string in an optional. Only views that pass `null_filter` need to be asked
  // about.
  virtual Nullness classify(std::string_view view) {
    return view.data() == null_view.data() ? Nullness::null : Nullness::value;
  }
  virtual const TextFilter& null_filter() const {
    static constexpr TextFilter only_empty;
    return only_empty;
  }

  virtual FolderColumns folder_columns() const { return {}; }

  // These come around each batch.
  virtual void begin_batch() {}
  virtual void end_batch() {}

  // As `skip`, for a cause that takes time to word: `describe()` is called only if it will be
  // shown.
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
