// The two ways to compile mrjoin.
//
// By default a header ends by including its `-inl` twin, which defines the functions that are not
// called for each record. With MRJOIN_COMPILED it does not, and one source file of the program
// includes <mrjoin/implementation.hpp> instead.
#pragma once

#include <cassert>
#include <version>

#include "mrjoin/platform/compiler.hpp"
#include "mrjoin/version.hpp"

#ifndef __cpp_exceptions
#error \
    "mrjoin reports errors as exceptions: compile the files that include it without -fno-exceptions"
// The missing file ends the compilation, so that hundreds of other errors do not follow.
#include "mrjoin needs exceptions"
#endif

// NOLINTBEGIN(*-macro-*)

// Marks a definition in a twin. A virtual function has it on its declaration too, or every source
// file would compile all of that class, used or not.
#ifdef MRJOIN_COMPILED
#define MRJOIN_INLINE
#else
#define MRJOIN_INLINE inline
#endif

// Replaces MRJOIN_INLINE for a function that many programs never call. It goes on both the
// declaration and the definition.
#ifdef MRJOIN_COMPILED
#define MRJOIN_ON_DEMAND
#else
#define MRJOIN_ON_DEMAND template <detail::OnDemand...>
#endif

// Checks a precondition in builds that are not optimised, such as the tests'.
#ifdef MRJOIN_OPTIMIZED
#define MRJOIN_ASSERT(condition) static_cast<void>(sizeof(condition))
#else
#define MRJOIN_ASSERT(condition) assert(condition)
#endif

// An engine that is compiled apart must agree with its callers on whether `Options` has `stop`.
#ifndef MRJOIN_COMPILED
#define MRJOIN_MODE header_only
#elif defined(__cpp_lib_jthread)
#define MRJOIN_MODE compiled
#else
#define MRJOIN_MODE compiled_without_stop_token
#endif

#define MRJOIN_PASTE(mode, major, minor, patch) built_##mode##_##major##_##minor##_##patch
#define MRJOIN_EXPAND(...) MRJOIN_PASTE(__VA_ARGS__)
#define MRJOIN_BUILD \
  MRJOIN_EXPAND(MRJOIN_MODE, MRJOIN_VERSION_MAJOR, MRJOIN_VERSION_MINOR, MRJOIN_VERSION_PATCH)

// NOLINTEND(*-macro-*)

namespace mrjoin::detail {

// `template <OnDemand...>` marks a part that many programs never use. It takes no arguments, and is
// a template only so that they do not compile it. They would otherwise instantiate all that it
// uses, and GCC optimises the virtual functions even of a class that is never constructed.
enum class OnDemand : char {};

// Bases of public classes are in this namespace. It has no functions, so argument-dependent lookup
// in a user's code finds none of `detail`.
namespace bases {

// The base of a class that has virtual functions and is never copied.
class Interface {
 public:
  Interface() = default;
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;
  virtual ~Interface() = default;
};

}  // namespace bases

using bases::Interface;

#ifdef MRJOIN_DEFINE_ONCE
// Makes the link fail if a program mixes modes or versions. The linker keeps one copy of this
// function for each mode and version that it meets, and a second copy defines the label again.
[[gnu::used, gnu::visibility("hidden")]] inline void MRJOIN_BUILD() {
  MRJOIN_DEFINE_ONCE(mrjoin_modes_or_versions_are_mixed);
}
#endif

}  // namespace mrjoin::detail
