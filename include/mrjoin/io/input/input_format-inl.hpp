#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/files/listed_files.hpp"
#include "mrjoin/io/input/input_format.hpp"
#include "mrjoin/io/input/skipped_rows.hpp"
#include "mrjoin/io/text/columns.hpp"

namespace mrjoin {
namespace detail {

MRJOIN_INLINE std::shared_ptr<SkippedRows> no_skipped_rows() {
  return detail::shared<SkippedRows>();
}

MRJOIN_INLINE void check_emitted(const ItemBatch& items, const TypeTag& declared) {
  if (!is_same_type(items.type, declared)) {
    throw UsageError("a format's reader has emitted something other than its Batch");
  }
}

// The origin of the items of a file that a format has named with `ReadTask::begin_file`.
template <OnDemand...>
class NamedFile final : public SkippingOrigin {
 public:
  NamedFile(const ReadTask& task, SkippedRows& skipped, std::string_view name, BadRows policy,
            const std::vector<std::string>* columns)
      : SkippingOrigin(environment_of(task_of(task)), skipped, policy),
        task_(task),
        name_(name),
        names_(columns) {}

  std::string_view file() const override { return name_; }
  std::uint64_t line() override { return task_.line(); }

  std::size_t column(std::string_view name) override {
    if (names_ == nullptr) return Origin::column(name);
    if (!columns_) columns_.emplace(*names_);
    if (const auto found = columns_->find(name)) return *found;
    throw InputError(name_, 0, columns_->why_not(name));
  }

 private:
  // Without line numbers, rows cannot be told apart, so every report of a bad row counts.
  std::pair<std::size_t, std::uint64_t> row_position() override {
    return {task_.line() > 0 ? 0 : ++unnumbered_, task_.line()};
  }

  const ReadTask& task_;
  std::string name_;
  const std::vector<std::string>* names_;
  std::optional<Columns> columns_;
  std::size_t unnumbered_ = 0;
};

}  // namespace detail

namespace formats {

MRJOIN_ON_DEMAND void ReadTask::begin_file(std::string_view name, BadRows bad_rows,
                                           const std::vector<std::string>* columns) {
  if (origin_ != nullptr && origin_->file() == name) return;
  end_file();
  named_file_ = std::make_unique<detail::NamedFile<>>(*this, skipped_, name, bad_rows, columns);
  begin(*named_file_);
}

MRJOIN_INLINE void ReadTask::begin(detail::Origin& origin) {
  end_file();
  origin_ = &origin;
  visitor_.begin(origin);
}

MRJOIN_INLINE void ReadTask::end_file() {
  if (origin_ == nullptr) return;
  visitor_.end();
  origin_ = nullptr;
}

MRJOIN_INLINE void ReadTask::deliver(detail::ItemBatch batch) {
  check_stop();
  if (origin_ == nullptr) begin(nowhere_);
  origin_->begin_batch();
  visitor_.visit(batch);
  origin_->end_batch();
}

MRJOIN_INLINE void ReadTask::flush() {
  if (origin_ != nullptr) visitor_.flush();
  outputs_of(task_).flush_now();
}

MRJOIN_INLINE std::size_t ReadTask::memory() const {
  return detail::resources_of(task_).read_memory;
}

MRJOIN_ON_DEMAND std::unique_ptr<const FileList> InputContext::files(const Path& path,
                                                                     std::size_t unit) const {
  return std::make_unique<detail::ListedFiles<>>(storage_, path, unit);
}

MRJOIN_ON_DEMAND MemoryReservation InputContext::reservation() const {
  return MemoryReservation(storage_.environment().budget());
}

MRJOIN_ON_DEMAND void InputContext::warn(const std::string& text) const {
  storage_.environment().warn(text);
}

}  // namespace formats

}  // namespace mrjoin
