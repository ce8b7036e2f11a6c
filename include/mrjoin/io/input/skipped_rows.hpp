// Counts the rows that a reader passes over.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/core/run/environment.hpp"
#include "mrjoin/io/input/bad_rows.hpp"
#include "mrjoin/io/input/item_batch.hpp"

namespace mrjoin::detail {

// The counts of one input's lines that were skipped or padded. All workers add to them.
struct SkippedRows {
  std::atomic<std::uint64_t> bad = 0;
  std::atomic<std::uint64_t> blank = 0;
  std::atomic<std::uint64_t> headers = 0;  // repeats of the header, and rules below it
  std::atomic<std::uint64_t> warnings = 0;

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

  void add_headers(Environment& environment, std::uint64_t count) {
    if (count == 0) return;
    environment.count("header_rows", count);
    headers += count;
  }

  // Only an input's first few bad rows get a warning.
  bool wants_warning() const { return warnings.load(std::memory_order_relaxed) < most_warnings; }
  bool claim_warning() { return wants_warning() && warnings++ < most_warnings; }
  static constexpr std::uint64_t most_warnings = 3;
};

// An origin whose bad rows may be skipped.
class SkippingOrigin : public Origin {
 public:
  SkippingOrigin(Environment& environment, SkippedRows& skipped, BadRows policy)
      : environment_(environment), skipped_(skipped), policy_(policy) {}

  void skip(std::string_view cause) final {
    if (!in_rows_) Origin::skip(cause);
    if (!may_skip()) fail(std::string(cause));
    count_bad(cause, Fate::skipped);
  }

  void begin_batch() final { in_rows_ = true; }
  void end_batch() final {
    in_rows_ = false;
    skipped_.add_bad(environment_, std::exchange(bad_rows_, 0));
  }

 protected:
  // Returns advice to append to an error in the current row. The call may invalidate the row.
  virtual std::string advice() { return {}; }

  [[noreturn]] void fail(std::string cause) {
    const std::uint64_t number = line();
    cause += advice();
    throw InputError(file(), number, cause);
  }

  // Returns a value that identifies the current row: no other row has the same one.
  virtual std::pair<std::size_t, std::uint64_t> row_position() = 0;

  enum class Fate : std::uint8_t { skipped, padded };

  // A row counts once, however often its mapper says that it is bad.
  void count_bad(std::string_view cause, Fate fate) {
    if (const auto row = row_position(); std::exchange(last_bad_, row) == row) return;
    ++bad_rows_;
    if (fate == Fate::skipped && environment_.rejects() != nullptr) {
      environment_.rejects()->add(file(), line(), row_text(), cause);
    }
    if (!skipped_.claim_warning()) return;
    environment_.warn(message(printable(file()), ":", line(), ": ",
                              fate == Fate::skipped ? "skipped" : "padded", " a bad row: ", cause));
  }

  // Returns false if `count_bad` will not look at its cause.
  bool keeps_cause() const { return skipped_.wants_warning() || environment_.rejects() != nullptr; }

  // Returns false in a mapper's `setup` and `cleanup`.
  bool is_in_rows() const { return in_rows_; }

 private:
  bool may_skip() const { return in_rows_ && policy_ == BadRows::skip; }
  bool shows_cause() const final { return !may_skip() || keeps_cause(); }

  Environment& environment_;
  SkippedRows& skipped_;
  BadRows policy_;
  bool in_rows_ = false;
  std::uint64_t bad_rows_ = 0;
  std::pair<std::size_t, std::uint64_t> last_bad_{SIZE_MAX, 0};
};

}  // namespace mrjoin::detail
