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

// Unwinds a mapper that has rejected its row. It is not a std::exception, so that user code which
// catches those lets it pass.
struct SkipRow {};

[[noreturn, gnu::noinline]] inline void throw_skip_row() { throw SkipRow{}; }

// Where the current item comes from. By default it has no file or line, as for a join or a range.
class Origin : public Interface {
 public:
  virtual std::string_view file() const { return {}; }
  virtual std::uint64_t line() { return 0; }
  // Returns the current item as its file has it, if that is text.
  virtual std::string_view row_text() const { return {}; }

  virtual std::size_t column(std::string_view name) {
    throw UsageError(message("no column ", in_quotes(name), ": only Delimited input has columns"));
  }

  // Reports that the current item is bad. It throws an InputError, or counts the item if the reader
  // has been told to skip bad items.
  virtual void skip(std::string_view cause) { throw InputError(file(), line(), cause); }

  // Skips the current item for `Context::skip`, which is the user's own decision.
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

  // These are called around each batch.
  virtual void begin_batch() {}
  virtual void end_batch() {}

  // Calls `skip` with a cause that is slow to word: it calls `describe()` only if that is shown.
  template <class Describe>
  void skip_lazily(Describe describe) {
    shows_cause() ? skip(describe()) : skip({});
  }

  // Calls `skip_lazily`, and then unwinds the mapper.
  template <class Describe>
  [[noreturn]] void reject(Describe describe) {
    skip_lazily(describe);
    throw_skip_row();
  }

 protected:
  virtual bool shows_cause() const { return true; }
};

}  // namespace mrjoin::detail
