#pragma once

#include "mrjoin/config.hpp"
#include "mrjoin/join/inexact/rule.hpp"
#include "mrjoin/join/join_settings.hpp"

namespace mrjoin::detail {

// Adds what is set in the rule to any rule that the settings have.
MRJOIN_ON_DEMAND void add_rule(JoinSettings& settings, const InexactRule& rule);

}  // namespace mrjoin::detail

#ifndef MRJOIN_COMPILED
#include "mrjoin/join/inexact/index_join-inl.hpp"
#endif
