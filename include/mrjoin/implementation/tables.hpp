// The part of <mrjoin/implementation.hpp> that is for `TableJoin`.

#include "mrjoin/table_join-inl.hpp"
