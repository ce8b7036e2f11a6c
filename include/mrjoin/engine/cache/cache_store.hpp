#pragma once

#include <cstddef>
#include <exception>
#include <forward_list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/engine/cache/cached_object.hpp"
#include "mrjoin/io/files/file.hpp"

namespace mrjoin::detail {

// Splits "path" or "path#name" into the path and the name.
inline std::pair<std::string, std::string> parse_cache_entry(FileSystem& files,
                                                             const std::string& entry) {
  constexpr std::size_t none = std::string::npos;
  const std::size_t mark = try_info(files, entry) ? none : entry.rfind('#');
  return {entry.substr(0, mark), entry.substr((mark != none ? mark : entry.rfind('/')) + 1)};
}

// The contents of one run's `DistributedCache`. Entries are never removed, so references stay
// valid.
class CacheStore {
 public:
  void add_file(const std::string& name, const std::string& file) {
    Entry& entry = find(name, type_tag<FileName>);
    if (entry.file.value_or(file) != file) clash(name);
    if (!entry.file) entry.file = file;
  }

  void add_object(const std::string& name, const CachedObject& object) {
    Entry& entry = find(name, type_tag<ObjectName>);
    if (entry.held.object && entry.held.object != object.object) clash(name);
    entry.held = object;
  }

  // All files and objects are added before any task runs, so `path` and `find_object` read entries
  // without a lock.

  const std::string& path(std::string_view name) {
    const Entry& entry = find(name, type_tag<FileName>);
    if (!entry.file) missing("file", name);
    return *entry.file;
  }

  const void* find_object(std::string_view name, const TypeTag& type) {
    const CachedObject& held = find(name, type_tag<ObjectName>).held;
    if (!held.object) missing("object", name);
    if (is_same_type(*held.type, type)) return held.object.get();
    throw UsageError(
        message("the cached object ", in_quotes(name), " has another type than the one asked for"));
  }

  const void* load_once(std::string_view name, const TypeTag& type,
                        FunctionRef<std::shared_ptr<const void>()> make) {
    Entry& entry = find(name, type);
    const std::lock_guard lock(entry.mutex);
    if (!entry.held.object && !entry.failure) {
      try {
        entry.held.object = make();
      } catch (...) {
        entry.failure = std::current_exception();
      }
    }
    if (entry.failure) std::rethrow_exception(entry.failure);
    return entry.held.object.get();
  }

 private:
  // Files, objects and each type of loader result have separate name spaces.
  struct FileName {};
  struct ObjectName {};

  struct Entry {
    Entry(std::string_view its_name, const TypeTag& its_kind) : name(its_name), kind(its_kind) {}

    std::string name;
    const TypeTag& kind;
    std::mutex mutex;  // held while a loader runs
    std::optional<std::string> file;
    CachedObject held;
    std::exception_ptr failure;
  };

  // Returns the entry, and creates an empty one if there is none.
  Entry& find(std::string_view name, const TypeTag& kind) {
    const std::lock_guard lock(mutex_);
    for (Entry& entry : entries_) {
      if (entry.name == name && is_same_type(entry.kind, kind)) return entry;
    }
    return entries_.emplace_front(name, kind);
  }

  [[noreturn]] static void missing(std::string_view kind, std::string_view name) {
    throw UsageError(message("the cache has no ", kind, " named ", in_quotes(name),
                             ": add it with add_cache_", kind));
  }

  [[noreturn]] static void clash(std::string_view name) {
    throw UsageError(message("two cache entries are named ", in_quotes(name)));
  }

  std::mutex mutex_;
  std::forward_list<Entry> entries_;
};

}  // namespace mrjoin::detail
