// Checks that a side's keys are unique, before any row is written.
#pragma once

#include <memory>

#include "mrjoin/config.hpp"
#include "mrjoin/join/join_settings.hpp"

namespace mrjoin::detail {

// Null if there is nothing to check.
MRJOIN_ON_DEMAND std::shared_ptr<SideCheck> make_validation(Cardinality cardinality);

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/join/validate-inl.hpp"
#endif
