// What running a stage takes, whether or not it sorts.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/run/environment.hpp"
#include "mrjoin/engine/workers.hpp"

namespace mrjoin::detail {

// Gives each batch of each input to `add(writer, task, batch)`. A worker has one writer, which
// `make` gives it when it has something to write.
template <class Writer, class Make, class Add>
[[gnu::cold]] std::vector<std::unique_ptr<Writer>> fill_writers(Runner& runner, Stage& stage,
                                                                Make make, Add add) {
  std::vector<std::unique_ptr<Writer>> writers;
  for (SourcePtr& input : stage.inputs) {
    const std::size_t workers = Workers::count(runner.environment(), input->useful_workers());
    writers.resize(std::max(writers.size(), workers));
    runner.execute(workers, input->size_hint(), [&](Task& task) {
      std::unique_ptr<Writer>& writer = writers[task.worker()];
      input->read(task, [&](Batch batch) {
        if (!writer) writer = make();
        add(*writer, task, batch);
      });
    });
    input.reset();  // with whatever tables and spill files it holds
  }
  std::erase(writers, nullptr);
  return writers;
}

// Calls `work(task, index)` for each index below `count`, on any workers.
inline void parallel_for(Runner& runner, std::size_t count,
                         FunctionRef<void(Task&, std::size_t)> work) {
  runner.execute(count, 0, [&](Task& task) {
    while (const auto index = task.next_split(count)) work(task, *index);
  });
}

}  // namespace mrjoin::detail
