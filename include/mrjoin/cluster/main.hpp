// One program for this machine, for Hadoop and for Spark. On a cluster it is also its own task.
#pragma once

#include "mrjoin/platform/hide_macros.hpp"

#include "mrjoin/cluster/launch.hpp"

namespace mrjoin::cluster {

// Calls `build`, which makes one job or join and runs it on `launch.runner()`. It prints what that
// throws, and returns the exit status: 0 done, 1 failed, 2 wrong usage. It takes these flags:
//
//   --runner local|hadoop|spark
//   --engine-option WORD   one more argument for the engine's commands
//   --reducers N           for a join; a Job has its own `reducers`
//   --whole-files          one task for each file, which suits quoted line breaks
//   --dry-run              print the commands that would submit the work
//
// On a cluster `build` runs again in every task, as far as its call of `run`. So up to there it may
// depend on nothing but `launch.args()`, and should do nothing but build.
int main(int argc, char** argv, const detail::Build& build);

}  // namespace mrjoin::cluster

#ifndef MRJOIN_COMPILED
#include "mrjoin/cluster/main-inl.hpp"
#endif

#include "mrjoin/platform/restore_macros.hpp"
