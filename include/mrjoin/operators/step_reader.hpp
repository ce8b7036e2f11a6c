#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "mrjoin/core/run/source.hpp"
#include "mrjoin/io/input/input_format.hpp"

namespace mrjoin::detail {

// Makes a step's records or matches the items of the next mapper, or of the output.
template <class Element>
class StepReader final : public Reader {
 public:
  explicit StepReader(std::shared_ptr<BasicSource<Element>> source) : source_(std::move(source)) {
    properties_ = source_->properties();
  }

  std::size_t splits() const override { return source_->splits(); }
  std::size_t useful_workers() const override { return properties_.useful_workers; }

  void read(ReadTask& task) override {
    source_->read(task_of(task), [&](std::span<const Element> elements) { task.emit(elements); });
  }

 private:
  std::shared_ptr<BasicSource<Element>> source_;
};

}  // namespace mrjoin::detail
