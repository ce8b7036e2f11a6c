// A run on a thread of its own, whose output the program takes at its own pace.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/core/run/options.hpp"
#include "mrjoin/engine/runner.hpp"
#include "mrjoin/io/output/target.hpp"

namespace mrjoin::detail {

// The destructor stops the run, and waits for it to end.
class PulledRun : public Interface {
 public:
  // Runs a pipeline into that target.
  using Start = std::function<void(const Target&, Runner&)>;

  // Returns whole pieces of output, which are valid until the next call, or an empty view once
  // `Start` has returned. If `Start` has thrown, this rethrows after the pieces that came before.
  virtual std::string_view next() = 0;
};

MRJOIN_ON_DEMAND std::unique_ptr<PulledRun> start_pulled_run(Options options,
                                                             PulledRun::Start start);

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/plan/pulled_run-inl.hpp"
#endif
