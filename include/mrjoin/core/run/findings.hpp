// What the processes of a run on a cluster tell each other, beside records.
#pragma once

#include <string>
#include <vector>

#include "mrjoin/config.hpp"

namespace mrjoin::detail {

// Bytes that only the code which made them can read. A runner passes them on unread.
using Findings = std::vector<std::string>;

// A part of a run that each task has for itself, and whose results the driver puts together.
class TaskResults : public Interface {
 public:
  // Completes this task's work, and returns what the driver must know of it.
  virtual Findings conclude_task() = 0;
  // Takes in what one task has returned.
  virtual void add_task(const Findings& findings) = 0;
};

}  // namespace mrjoin::detail
