#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

#include "mrjoin/engine/engine_runner.hpp"
#include "mrjoin/engine/pull_channel.hpp"
#include "mrjoin/plan/pulled_run.hpp"

namespace mrjoin::detail {

template <OnDemand...>
class ChannelRun final : public PulledRun {
 public:
  ChannelRun(Options options, Start start)
      : runner_(std::move(options)),
        channel_(runner_.environment(), [this, start = std::move(start)](PullChannel<>& channel) {
          const auto open = [&](Environment& /*environment*/, const Target& /*target*/) {
            return std::make_unique<Inlet>(channel);
          };
          start({Target::callback, {}, open}, runner_);
        }) {}

  ~ChannelRun() override { runner_.environment().abandon(); }

  std::string_view next() override { return channel_.pull(); }

 private:
  class Inlet final : public Destination {
   public:
    explicit Inlet(PullChannel<>& channel) : channel_(channel) {}

    void write(std::size_t /*part*/, std::string_view piece) override { channel_.push(piece); }
    bool is_live() const override { return true; }
    void commit() override {}

   private:
    PullChannel<>& channel_;
  };

  EngineRunner runner_;
  PullChannel<> channel_;
};

MRJOIN_ON_DEMAND std::unique_ptr<PulledRun> start_pulled_run(Options options,
                                                             PulledRun::Start start) {
  return std::make_unique<ChannelRun<>>(std::move(options), std::move(start));
}

}  // namespace mrjoin::detail
