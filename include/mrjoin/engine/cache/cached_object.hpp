#pragma once

#include <memory>
#include <typeindex>

namespace mrjoin::detail {

struct CachedObject {
  std::type_index type;
  std::shared_ptr<const void> object;
};

}  // namespace mrjoin::detail
