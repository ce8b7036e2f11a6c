#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <concepts>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <typeindex>
#include <utility>

#include "mrjoin/core/environment.hpp"

namespace mrjoin {
namespace detail {

struct CachedObject {
  std::type_index type;
  std::shared_ptr<const void> object;
};

// "path" or "path#name", as the path and the name.
inline std::pair<std::string, std::string> parse_cache_entry(const std::string& entry) {
  constexpr std::size_t none = std::string::npos;
  const std::size_t mark = ::access(entry.c_str(), F_OK) == 0 ? none : entry.rfind('#');
  return {entry.substr(0, mark), entry.substr((mark != none ? mark : entry.rfind('/')) + 1)};
}

// The engine's side of the `DistributedCache`.
class CacheEntries {
 public:
  void add_file(const std::string& name, const std::string& file) {
    const std::lock_guard lock(mutex_);
    if (files_.try_emplace(name, file).first->second != file) clash(name);
  }

  void add_object(const std::string& name, const CachedObject& object) {
    const std::lock_guard lock(mutex_);
    if (objects_.try_emplace(name, object).first->second.object != object.object) clash(name);
  }

 protected:
  struct Loaded {
    std::mutex mutex;
    std::shared_ptr<const void> object;
    std::exception_ptr failure;
  };

  Loaded& loaded(std::string_view name, std::type_index type) const {
    const std::lock_guard lock(mutex_);
    return loaded_[{std::string(name), type}];
  }

  [[noreturn]] static void missing(std::string_view kind, std::string_view name) {
    throw UsageError(message("the cache has no ", kind, " named ", in_quotes(name),
                             ": add it with add_cache_", kind));
  }

  [[noreturn]] static void clash(std::string_view name) {
    throw UsageError(message("two cache entries are named ", in_quotes(name)));
  }

  mutable std::mutex mutex_;
  std::map<std::string, std::string, std::less<>> files_;
  std::map<std::string, CachedObject, std::less<>> objects_;
  mutable std::map<std::pair<std::string, std::type_index>, Loaded> loaded_;
};

}  // namespace detail

// Named files and objects that all tasks share and none changes. A look-up takes a lock, so do it
// in `setup` and keep the reference, which is valid until the run ends.
class DistributedCache : public detail::CacheEntries {
 public:
  // Where a file given to `add_cache_file` can be opened.
  const std::string& path(std::string_view name) const {
    const std::lock_guard lock(mutex_);
    const auto found = files_.find(name);
    if (found == files_.end()) missing("file", name);
    return found->second;
  }

  // An object given to `add_cache_object`.
  template <class T>
  const T& get(std::string_view name) const {
    const std::lock_guard lock(mutex_);
    const auto found = objects_.find(name);
    if (found == objects_.end()) missing("object", name);
    if (found->second.type != typeid(T)) {
      throw UsageError(detail::message("the cached object ", detail::in_quotes(name),
                                       " has another type than the one asked for"));
    }
    return *static_cast<const T*>(found->second.object.get());
  }

  // What `loader(path(name))` returns, or `loader()` if it takes no path. It runs once in each
  // process for each name and type of result, while other tasks that ask wait.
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
    Loaded& entry = loaded(name, typeid(T));
    const std::lock_guard lock(entry.mutex);
    if (!entry.object && !entry.failure) {
      try {
        entry.object = std::shared_ptr<const T>(new T(run()));  // T need not be movable
      } catch (...) {
        entry.failure = std::current_exception();
      }
    }
    if (entry.failure) std::rethrow_exception(entry.failure);
    return *static_cast<const T*>(entry.object.get());
  }
};

}  // namespace mrjoin
