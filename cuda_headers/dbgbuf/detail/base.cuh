// Compiler differences and the few type traits that the other parts need. Device code includes no
// system header, because NVRTC has none.
#pragma once

#include "wire.h"

// 1 for targets that have wgmma or setmaxnreg. One call makes ptxas serialise a kernel's wgmma, and
// can fault in a warp that has given up its registers.
#if defined(__CUDA_ARCH_FEAT_SM90_ALL) || defined(__CUDA_ARCH_FEAT_SM100_ALL) ||  \
    defined(__CUDA_ARCH_FEAT_SM101_ALL) || defined(__CUDA_ARCH_FEAT_SM120_ALL) || \
    defined(__CUDA_ARCH_SPECIFIC__) || defined(__CUDA_ARCH_FAMILY_SPECIFIC__)
#define DBGBUF_DETAIL_CALLS_HARM 1
#else
#define DBGBUF_DETAIL_CALLS_HARM 0
#endif

#if defined(__CUDA__) && defined(__clang__)
#define DBGBUF_DETAIL_CLANG_CUDA
#endif

// Inlining is forced, so that the compiler makes no call of its own accord. Debug builds have calls
// anyway, and compile much faster without the inlining.
#if defined(__CUDACC_DEBUG__)
#define DBGBUF_DETAIL_FN __host__ __device__ inline
#define DBGBUF_DETAIL_DEVICE_FN __device__ inline
#elif defined(__CUDACC__)
#define DBGBUF_DETAIL_FN __host__ __device__ __forceinline__
#define DBGBUF_DETAIL_DEVICE_FN __device__ __forceinline__
#else
#define DBGBUF_DETAIL_FN inline
#endif

// Marks a function that only constant expressions call.
#ifdef __CUDACC__
#define DBGBUF_DETAIL_CONSTEXPR __host__ __device__ constexpr
#else
#define DBGBUF_DETAIL_CONSTEXPR constexpr
#endif

// Marks a deduction guide. Before version 22, clang takes an unmarked one to be for the host alone.
#if defined(DBGBUF_DETAIL_CLANG_CUDA) && __clang_major__ < 22
#define DBGBUF_DETAIL_GUIDE __host__ __device__
#else
#define DBGBUF_DETAIL_GUIDE
#endif

#ifdef __CUDA_ARCH__
#define DBGBUF_DETAIL_UNROLL _Pragma("unroll")
#define DBGBUF_DETAIL_NO_UNROLL _Pragma("unroll 1")
#else
#define DBGBUF_DETAIL_UNROLL
#define DBGBUF_DETAIL_NO_UNROLL
#endif

// clang warns of a loop that it is told to unroll and cannot.
#ifdef DBGBUF_DETAIL_CLANG_CUDA
#define DBGBUF_DETAIL_MAY_UNROLL(count) __builtin_constant_p(count)
#else
#define DBGBUF_DETAIL_MAY_UNROLL(count) true
#endif

#define DBGBUF_DETAIL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// One copy of a variable for all that is linked together, even libraries built with hidden
// visibility. It must not be inline: g++ makes those unique symbols, and a library that has one can
// never be unloaded.
#define DBGBUF_DETAIL_SHARED __attribute__((weak, visibility("default")))
// Marks a class that differs from the first release's. A program may link files that were built
// with either, so the two must not share their symbols.
#ifdef __CUDACC_RTC__
#define DBGBUF_DETAIL_CHANGED
#else
#define DBGBUF_DETAIL_CHANGED __attribute__((abi_tag("r2")))
#endif
// One copy for each library or program, which may have its own CUDA runtime and be unloaded.
#ifdef __CUDACC_RTC__
#define DBGBUF_DETAIL_LOCAL
#else
#define DBGBUF_DETAIL_LOCAL __attribute__((visibility("hidden")))
#endif

namespace dbgbuf {
inline namespace v1 {
namespace detail {

template <class A, class B>
constexpr bool is_same = false;
template <class A>
constexpr bool is_same<A, A> = true;

template <bool condition, class T = void>
struct EnableIf {};
template <class T>
struct EnableIf<true, T> {
  using type = T;
};
template <bool condition, class T = void>
using enable_if = typename EnableIf<condition, T>::type;

template <class T>
struct Plain {
  using type = T;
};
template <class T>
struct Plain<const T> : Plain<T> {};
template <class T>
struct Plain<volatile T> : Plain<T> {};
template <class T>
struct Plain<const volatile T> : Plain<T> {};
template <class T>
struct Plain<T&> : Plain<T> {};
template <class T>
struct Plain<T&&> : Plain<T> {};
template <class T>
struct Plain<T* __restrict__> : Plain<T*> {};
template <class T>
struct Plain<T* const __restrict__> : Plain<T*> {};

// T without its reference and qualifiers.
template <class T>
using plain = typename Plain<T>::type;

// A value of type T, for unevaluated operands.
template <class T>
DBGBUF_DETAIL_CONSTEXPR T&& some() noexcept;

template <class To, class From>
DBGBUF_DETAIL_FN To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
#ifdef __CUDA_ARCH__
  memcpy(&to, &from, sizeof to);
#else
  __builtin_memcpy(&to, &from, sizeof to);
#endif
  return to;
}

// Hides where a value comes from. The compiler then cannot work on it ahead of a rare path, and
// hold the result in registers that every call would pay for.
DBGBUF_DETAIL_FN u32 opaque(u32 value) {
#if defined(__CUDA_ARCH__) && !defined(__CUDACC_DEBUG__)
  // Not an empty asm with one operand for both: in OptiX-IR its result is undefined.
  u32 hidden;
  asm volatile("mov.b32 %0, %1;" : "=r"(hidden) : "r"(value));
  return hidden;
#else
  return value;
#endif
}

// Multiplies in one instruction. The compiler would use two if a factor was cut from 64 bits.
DBGBUF_DETAIL_FN u64 multiply(u32 a, u32 b) {
#ifdef __CUDA_ARCH__
  u64 product;
  asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
  return product;
#else
  return u64(a) * b;
#endif
}

struct Division {
  u32 quotient;  // only the low 32 bits
  u32 remainder;
};

// Divides by way of inverse = (2^64 - 1) / divisor, since the GPU's 64-bit division is a call. The
// divisor is at most 2^31.
DBGBUF_DETAIL_FN Division divide(u64 value, u32 divisor, [[maybe_unused]] u64 inverse) {
#ifdef __CUDA_ARCH__
  const u32 quotient = u32(__umul64hi(value, inverse));
  const u32 remainder = u32(value) - quotient * divisor;
  const bool one_too_low = remainder >= divisor;
  return {quotient + one_too_low, one_too_low ? remainder - divisor : remainder};
#else
  return {u32(value / divisor), u32(value % divisor)};
#endif
}

}  // namespace detail
}  // namespace v1
}  // namespace dbgbuf
