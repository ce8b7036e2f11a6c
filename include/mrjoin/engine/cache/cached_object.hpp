#pragma once

#include <memory>

#include "mrjoin/core/type_id.hpp"

namespace mrjoin::detail {

struct CachedObject {
  const TypeTag* type = nullptr;
  std::shared_ptr<const void> object;
};

}  // namespace mrjoin::detail
