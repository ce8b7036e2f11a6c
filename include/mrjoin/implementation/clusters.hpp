// The part of <mrjoin/implementation.hpp> that is for `cluster::main`.

#include "mrjoin/cluster/main-inl.hpp"
