#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/cluster/flags.hpp"
#include "mrjoin/cluster/main.hpp"
#include "mrjoin/cluster/roles.hpp"
#include "mrjoin/engine/engine_runner.hpp"
#include "mrjoin/platform/paths.hpp"
#include "mrjoin/platform/print.hpp"
#include "mrjoin/platform/terminal.hpp"

namespace mrjoin {
namespace detail {

inline void run_as_driver(std::vector<std::string> args, const Build& build) {
  const ClusterSettings settings = take_cluster_flags(args);
  cluster::Launch launch(args, [&](Options options) -> std::unique_ptr<Runner> {
    if (settings.engine == EngineKind::local) {
      return std::make_unique<EngineRunner>(std::move(options));
    }
    return make_driver(options, settings, args);
  });
  build(launch);
}

}  // namespace detail

namespace cluster {

MRJOIN_INLINE int main(int argc, char** argv, const detail::Build& build) {
  std::vector<std::string> args = detail::platform::arguments_of(argc, argv);
  const std::string program = detail::last_name_in(Path(args.at(0)));
  args.erase(args.begin());
  const auto fail = [&](int status, std::string_view cause) {
    detail::platform::print_error(detail::message(program, ": ", cause, "\n"));
    return status;
  };
  try {
    if (args.size() == 4 && args[0] == detail::task_flag) {
      return detail::run_as_task(args[1], args[2] == "map", std::stoul(args[3]), build);
    }
    detail::run_as_driver(std::move(args), build);
    return 0;
  } catch (const detail::Finished&) {
    return 0;
  } catch (const UsageError& error) {
    return fail(2, error.what());
  } catch (const std::bad_alloc&) {
    return fail(1, detail::message("out of memory; lower ", detail::Option::memory.in_library));
  } catch (const std::exception& error) {
    return fail(1, error.what());
  }
}

}  // namespace cluster

}  // namespace mrjoin
