// The extensions of GCC and Clang that mrjoin uses, other than attributes in the standard's syntax
// and the vector instructions of block_masks.hpp.
#pragma once

#include <concepts>
#include <cstdint>

// NOLINTBEGIN(*-macro-*)

// Follows the parameters of a lambda, where `[[gnu::always_inline]]` cannot stand before C++23.
#define MRJOIN_INLINED __attribute__((always_inline))
#define MRJOIN_NOT_INLINED __attribute__((noinline))
#define MRJOIN_COLD __attribute__((noinline, cold))

#define MRJOIN_PRAGMA(text) _Pragma(#text)
#define MRJOIN_UNROLL(times) MRJOIN_PRAGMA(GCC unroll times)

// The name of the enclosing function, with its template arguments.
#define MRJOIN_FUNCTION_NAME __PRETTY_FUNCTION__

#ifdef __OPTIMIZE__
#define MRJOIN_OPTIMIZED
#endif

// Defines a label, so that the link fails if two functions that do so are kept.
#ifdef __ELF__
#define MRJOIN_DEFINE_ONCE(label) asm(".globl " #label "\n.hidden " #label "\n" #label ":")
#endif

// NOLINTEND(*-macro-*)

namespace mrjoin::detail {

using Int128 = __int128_t;
using UInt128 = __uint128_t;

[[noreturn, gnu::always_inline]] inline void unreachable() { __builtin_unreachable(); }

// These store the result, and return true if it does not fit.

template <class A, class B, class Result>
[[gnu::always_inline]] constexpr bool add_overflows(A a, B b, Result& sum) {
  return __builtin_add_overflow(a, b, &sum);
}

template <class A, class B, class Result>
[[gnu::always_inline]] constexpr bool subtract_overflows(A a, B b, Result& difference) {
  return __builtin_sub_overflow(a, b, &difference);
}

template <class A, class B, class Result>
[[gnu::always_inline]] constexpr bool multiply_overflows(A a, B b, Result& product) {
  return __builtin_mul_overflow(a, b, &product);
}

// These three save every program from parsing <cmath>.

[[gnu::always_inline]] constexpr bool is_nan(std::floating_point auto number) {
  return __builtin_isnan(number) != 0;
}

[[gnu::always_inline]] constexpr bool is_finite(std::floating_point auto number) {
  return __builtin_isfinite(number) != 0;
}

[[gnu::always_inline]] inline bool has_minus_sign(std::floating_point auto number) {
  return __builtin_signbit(number) != 0;
}

template <std::unsigned_integral T>
T reverse_bytes(T value) {
  return static_cast<T>(__builtin_bswap64(value) >> (64 - 8 * sizeof(T)));
}

// Makes the optimiser forget what it knows of a pointer.
template <class T>
[[gnu::always_inline]] inline void hide_from_optimizer(T*& pointer) {
  asm("" : "+r"(pointer));
}

// Prefetches into the L2 cache. AMD's processors drop a prefetch into L1 while about 24 are
// pending, which is fewer than a batch asks for.
[[gnu::always_inline]] inline void prefetch(const void* address) {
  __builtin_prefetch(address, 0, 2);
}

[[gnu::always_inline]] inline void prefetch_into_l1(const void* address) {
  __builtin_prefetch(address);
}

// Prefetches a line and takes it from other cores, which x86's built-in does only with `-march`.
[[gnu::always_inline]] inline void prefetch_to_write(const void* address) {
#if defined(__x86_64__)
  asm("prefetchw (%0)" : : "r"(address));
#else
  __builtin_prefetch(address, 1);
#endif
}

}  // namespace mrjoin::detail
