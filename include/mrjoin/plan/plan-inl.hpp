#pragma once

#include <memory>
#include <string>
#include <utility>

#include "mrjoin/config.hpp"
#include "mrjoin/plan/plan.hpp"

namespace mrjoin::detail {

MRJOIN_ON_DEMAND void add_file(SharedAdditions& to, std::string path) {
  CacheAdditions more = to ? *to : CacheAdditions();
  more.files.push_back(std::move(path));
  to = shared<const CacheAdditions>(std::move(more));
}

MRJOIN_ON_DEMAND void add_cached(SharedAdditions& to, std::string name, CachedObject object) {
  CacheAdditions more = to ? *to : CacheAdditions();
  more.objects.emplace_back(std::move(name), std::move(object));
  to = shared<const CacheAdditions>(std::move(more));
}

}  // namespace mrjoin::detail
