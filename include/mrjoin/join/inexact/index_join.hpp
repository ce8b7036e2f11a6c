#pragma once

#include "mrjoin/config.hpp"
#include "mrjoin/join/inexact/rule.hpp"
#include "mrjoin/join/join_settings.hpp"

namespace mrjoin::detail {

// Merges the members that are set in `rule` into any rule that the settings have already.
MRJOIN_ON_DEMAND void add_rule(JoinSettings& settings, const InexactRule& rule);

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/join/inexact/index_join-inl.hpp"
#endif
