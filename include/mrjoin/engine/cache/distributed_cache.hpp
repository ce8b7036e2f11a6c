#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <string_view>

#include "mrjoin/config.hpp"
#include "mrjoin/core/handles.hpp"
#include "mrjoin/core/type_id.hpp"

namespace mrjoin {
namespace detail {

class CacheStore;

}  // namespace detail

// Named files and objects that all tasks share and none changes. A look-up takes a lock, so do it
// in `setup` and keep the reference, which is valid until the run ends.
class DistributedCache {
 public:
  explicit DistributedCache(detail::CacheStore& store) : store_(store) {}

  // Returns the path at which a file given to `add_cache_file` can be opened.
  const std::string& path(std::string_view name) const;

  // Returns an object given to `add_cache_object`.
  template <class T>
  const T& get(std::string_view name) const {
    return *static_cast<const T*>(find_object(name, detail::type_tag<T>));
  }

  // Returns the result of `loader(path(name))`, or of `loader()` if it takes no path. The loader
  // runs once in each process for each name and type of result, while other tasks that ask wait.
  template <class Loader>
  const auto& load(std::string_view name, Loader&& loader) const {
    const auto run = [&] {
      if constexpr (std::invocable<Loader, const std::string&>) {
        return loader(path(name));
      } else {
        return loader();
      }
    };
    using T = decltype(run());
    return *static_cast<const T*>(load_once(name, detail::type_tag<T>, [&] {
      return std::shared_ptr<const void>(new const T(run()));  // T need not be movable
    }));
  }

 private:
  const void* find_object(std::string_view name, const detail::TypeTag& type) const;
  const void* load_once(std::string_view name, const detail::TypeTag& type,
                        detail::FunctionRef<std::shared_ptr<const void>()> make) const;

  detail::CacheStore& store_;
};

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/engine/cache/distributed_cache-inl.hpp"
#endif
