// The engine, for a program that defines MRJOIN_COMPILED. One of its source files includes this
// first, or the compiler is given it as a source file. The CMake target mrjoin::compiled does that.
#ifndef MRJOIN_IMPLEMENTATION_HPP
#define MRJOIN_IMPLEMENTATION_HPP

#ifndef MRJOIN_COMPILED
#ifdef MRJOIN_INLINE
#error "mrjoin: define MRJOIN_COMPILED for every source file, or include this header first"
#endif
#define MRJOIN_COMPILED
#endif

#include "mrjoin/platform/hide_macros.hpp"

// A build can also compile these three side by side, with MRJOIN_COMPILED defined.
#include "mrjoin/implementation/clusters.hpp"
#include "mrjoin/implementation/joins.hpp"
#include "mrjoin/implementation/tables.hpp"

#include "mrjoin/platform/restore_macros.hpp"

#endif
