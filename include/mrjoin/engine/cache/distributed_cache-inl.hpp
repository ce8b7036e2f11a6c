#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/engine/cache/cache_store.hpp"
#include "mrjoin/engine/cache/distributed_cache.hpp"

namespace mrjoin {

MRJOIN_INLINE const std::string& DistributedCache::path(std::string_view name) const {
  return store_.path(name);
}

MRJOIN_INLINE const void* DistributedCache::find_object(std::string_view name,
                                                        const detail::TypeTag& type) const {
  return store_.find_object(name, type);
}

MRJOIN_INLINE const void* DistributedCache::load_once(
    std::string_view name, const detail::TypeTag& type,
    detail::FunctionRef<std::shared_ptr<const void>()> make) const {
  return store_.load_once(name, type, make);
}

}  // namespace mrjoin
