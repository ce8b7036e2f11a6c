// The file of `Options::rejects`.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/io/output/file_destination.hpp"
#include "mrjoin/io/output/file_names.hpp"
#include "mrjoin/io/text/quoting.hpp"
#include "mrjoin/operators/output/run_output.hpp"

namespace mrjoin::detail {

// The run's bad rows come here for as long as this object lives.
class RejectsFile final : public RejectedRows {
 public:
  [[gnu::cold]] explicit RejectsFile(Environment& environment)
      : environment_(environment),
        output_(shared<RunOutput>(OutputCode{file_at(environment.options().rejects)})) {
    const std::string& path = output_->target().path;
    if (names_other_format(path) || names_compression(path) || delimiter_named_by(path) == "\t") {
      throw UsageError(
          message(Option::rejects, " writes plain CSV, unlike what ", printable(path), " says"));
    }
    environment.send_rejects_to(this);
  }
  ~RejectsFile() override { environment_.send_rejects_to(nullptr); }

  const std::shared_ptr<RunOutput>& output() const { return output_; }

  [[gnu::cold]] void add(std::string_view file, std::uint64_t line, std::string_view text,
                         std::string_view cause) override {
    const std::string number = line > 0 ? message(line) : "";
    const std::string why = worded(cause, environment_.options().names_flags);
    const std::lock_guard lock(mutex_);
    for (const std::string_view field :
         {file, std::string_view(number), text, std::string_view(why)}) {
      append_field(waiting_, field, ",");
      waiting_.append_raw(',');
    }
    waiting_.end()[-1] = '\n';
    output_->add_rows(1);
    if (waiting_.size() >= 16 * kib || output_->destination().is_live()) flush();
  }

  // Call it once more after the last row.
  void flush() {
    if (!std::exchange(has_begun_, true)) {
      output_->destination().begin("file,line,text,cause\n", 1, 'm');
    }
    if (!waiting_.empty()) output_->destination().write(0, waiting_.view());
    waiting_.clear();
  }

 private:
  Environment& environment_;
  std::shared_ptr<RunOutput> output_;
  std::mutex mutex_;
  ByteBuffer waiting_;
  bool has_begun_ = false;
};

}  // namespace mrjoin::detail
