#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/io/input/input_format.hpp"
#include "mrjoin/io/input/skipped_rows.hpp"
#include "mrjoin/operators/typed_loops.hpp"

namespace mrjoin::detail {

// The origin of items that come from no file: those of an earlier step, or of a range. It has no
// option for bad rows, so an item is left out only where the mapper itself asks for that.
class StepOrigin final : public Origin {
 public:
  // The arguments must outlive this object. `name` is, for example, "step 1".
  StepOrigin(const std::string& name, Environment& environment, SkippedRows& skipped)
      : name_(name), environment_(environment), skipped_(skipped) {}

  void skip(std::string_view cause) override {
    if (is_in_batch_) throw BadItem(name_, cause);
    throw InputError("", 0, message(name_, ": ", cause));
  }

  void skip_on_request(FunctionRef<std::string()> describe) override {
    if (!is_in_batch_) return skip(describe());
    ++bad_rows_;
    RejectedRows* const rejects = environment_.rejects();
    const bool warns = skipped_.claim_warning();
    if (!warns && rejects == nullptr) return;
    const std::string cause = describe();
    if (rejects != nullptr) rejects->add(name_, 0, {}, cause);
    if (warns) environment_.warn(message(name_, ": skipped a bad row: ", cause));
  }

  void begin_batch() override { is_in_batch_ = true; }
  void end_batch() override {
    is_in_batch_ = false;
    skipped_.add_bad(environment_, std::exchange(bad_rows_, 0));
  }

 private:
  const std::string& name_;
  Environment& environment_;
  SkippedRows& skipped_;
  bool is_in_batch_ = false;
  std::uint64_t bad_rows_ = 0;
};

// Gives one worker's portion of the reader's items to the visitor. `name` is what messages call the
// reader.
inline void read_items(Reader& reader, const std::string& name, SkippedRows& skipped, Task& task,
                       BatchVisitor& visitor) {
  StepOrigin nowhere(name, environment_of(task), skipped);
  ReadTask reading(task, visitor, skipped, nowhere);
  reader.read(reading);
  reading.end_file();
}

}  // namespace mrjoin::detail
