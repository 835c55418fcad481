// Loads, stores and relaxed atomics on a buffer's memory, for the device and the host.
//
// The device versions are PTX, which names the global address space and keeps the compiler from
// wrapping each atomic in its own warp aggregation.
#pragma once

#include "base.cuh"

namespace dbgbuf {
inline namespace v1 {
namespace detail {

// Four words that one instruction moves.
struct Quad {
  u32 x, y, z, w;
};

// Reads a value that does not change while a kernel runs. It is read again for each use: a cache
// hit is cheaper than a register, which the kernel around the call would have to give up. The load
// is .ca because ptxas would merge .nc loads, and keep their result.
template <class T>
DBGBUF_DETAIL_FN T load_setting(const T* from) {
#ifdef __CUDA_ARCH__
  T value;
  if constexpr (sizeof(T) == 4) {
    asm volatile("ld.global.ca.b32 %0, [%1];" : "=r"(value) : "l"(from));
  } else {
    asm volatile("ld.global.ca.b64 %0, [%1];" : "=l"(value) : "l"(from));
  }
  return value;
#else
  return *from;
#endif
}

DBGBUF_DETAIL_FN Quad load_settings(const void* from) {
  Quad q;
#ifdef __CUDA_ARCH__
  asm volatile("ld.global.ca.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(q.x), "=r"(q.y), "=r"(q.z), "=r"(q.w)
               : "l"(from));
#else
  __builtin_memcpy(&q, from, sizeof q);
#endif
  return q;
}

// Reads a value that others change. The result may be out of date: it comes from the nearest cache.
template <class T>
DBGBUF_DETAIL_FN T load_cached(const T* from) {
#ifdef __CUDA_ARCH__
  return load_setting(from);
#else
  return __atomic_load_n(from, __ATOMIC_ACQUIRE);
#endif
}

DBGBUF_DETAIL_FN u32 load_fresh(const u32* from) {
#ifdef __CUDA_ARCH__
  u32 value;
  asm volatile("ld.volatile.global.u32 %0, [%1];" : "=r"(value) : "l"(from));
  return value;
#else
  return __atomic_load_n(from, __ATOMIC_RELAXED);
#endif
}

DBGBUF_DETAIL_FN void store(u32* to, u32 value) {
#ifdef __CUDA_ARCH__
  asm volatile("st.global.u32 [%0], %1;" ::"l"(to), "r"(value));
#else
  __atomic_store_n(to, value, __ATOMIC_RELAXED);
#endif
}

DBGBUF_DETAIL_FN void store(u64* to, u64 value) {
#ifdef __CUDA_ARCH__
  asm volatile("st.global.u64 [%0], %1;" ::"l"(to), "l"(value));
#else
  __atomic_store_n(to, value, __ATOMIC_RELAXED);
#endif
}

DBGBUF_DETAIL_FN void store(u32* to, Quad q) {
#ifdef __CUDA_ARCH__
  asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(q.x), "r"(q.y), "r"(q.z),
               "r"(q.w));
#else
  store(to, q.x);
  store(to + 1, q.y);
  store(to + 2, q.z);
  store(to + 3, q.w);
#endif
}

// Stores where other threads do too, or where they read: they see all of the value or none of it.
template <class T>
DBGBUF_DETAIL_FN void store_shared(T* to, T value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 4) {
    asm volatile("st.volatile.global.b32 [%0], %1;" ::"l"(to), "r"(value));
  } else {
    asm volatile("st.volatile.global.b64 [%0], %1;" ::"l"(to), "l"(value));
  }
#else
  store(to, value);
#endif
}

// Stores after this thread's earlier stores have reached the host.
DBGBUF_DETAIL_FN void store_last(u64* to, u64 value) {
#ifdef __CUDA_ARCH__
  __threadfence_system();
  store_shared(to, value);
#else
  __atomic_store_n(to, value, __ATOMIC_RELEASE);
#endif
}

DBGBUF_DETAIL_FN u32 fetch_add(u32* to, u32 amount) {
#ifdef __CUDA_ARCH__
  u32 old;
  asm volatile("atom.global.add.u32 %0, [%1], %2;" : "=r"(old) : "l"(to), "r"(amount));
  return old;
#else
  return __atomic_fetch_add(to, amount, __ATOMIC_RELAXED);
#endif
}

DBGBUF_DETAIL_FN u64 fetch_add(u64* to, u64 amount) {
#ifdef __CUDA_ARCH__
  u64 old;
  asm volatile("atom.global.add.u64 %0, [%1], %2;" : "=l"(old) : "l"(to), "l"(amount));
  return old;
#else
  return __atomic_fetch_add(to, amount, __ATOMIC_RELAXED);
#endif
}

// Adds without waiting for an answer.
DBGBUF_DETAIL_FN void add(u64* to, u64 amount) {
#ifdef __CUDA_ARCH__
  asm volatile("red.global.add.u64 [%0], %1;" ::"l"(to), "l"(amount));
#else
  fetch_add(to, amount);
#endif
}

DBGBUF_DETAIL_FN u32 fetch_max(u32* to, u32 value) {
  u32 old = 0;
#ifdef __CUDA_ARCH__
  asm volatile("atom.global.max.u32 %0, [%1], %2;" : "=r"(old) : "l"(to), "r"(value));
#else
  while (old < value &&
         !__atomic_compare_exchange_n(to, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
  return old;
}

// Stores value if *to is zero, and returns what was there.
DBGBUF_DETAIL_FN u64 claim(u64* to, u64 value) {
  u64 old = 0;
#ifdef __CUDA_ARCH__
  asm volatile("atom.global.cas.b64 %0, [%1], 0, %2;" : "=l"(old) : "l"(to), "l"(value));
#else
  __atomic_compare_exchange_n(to, &old, value, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE);
#endif
  return old;
}

// Two parts of a Config, each of which one instruction loads.
struct Shards {
  u64 first;
  u32 bytes, mask;
};
struct Stamps {
  u32 salt, flags, mark, epoch;
};

// A buffer's control area.
struct Control {
  Config* config;

  DBGBUF_DETAIL_FN Shards shards() const {
    const Quad q = load_settings(&config->shards);
    return {u64(q.y) << 32 | q.x, q.z, q.w};
  }
  DBGBUF_DETAIL_FN Stamps stamps() const {
    const Quad q = load_settings(&config->salt);
    return {q.x, q.y, q.z, q.w};
  }

  DBGBUF_DETAIL_FN u32 flags() const { return load_setting(&config->flags); }
  DBGBUF_DETAIL_FN bool is_ring() const { return flags() & kFlagKeepLast; }
  DBGBUF_DETAIL_FN u32 shard_bytes() const { return load_setting(&config->shard_bytes); }
  DBGBUF_DETAIL_FN u32 shard_mask() const { return load_setting(&config->shard_mask); }
  DBGBUF_DETAIL_FN Selection* selection() const { return at<Selection>(kSelectionOffset); }
  DBGBUF_DETAIL_FN Cursor* cursor(u32 i) const {
    return at<Cursor>(kCursorsOffset + i * kCursorStride);
  }
  DBGBUF_DETAIL_FN u32 cell_mask() const { return load_setting(&config->cell_mask); }
  DBGBUF_DETAIL_FN u64* key(u32 cell) const { return table<u64>(0, cell); }
  DBGBUF_DETAIL_FN u64* lost(u32 cell) const { return table<u64>(8, cell); }
  DBGBUF_DETAIL_FN u64* written(u32 cell) const { return table<u64>(16, cell); }
  DBGBUF_DETAIL_FN u32* admitted(u32 cell) const { return table<u32>(24, cell); }
  DBGBUF_DETAIL_FN u32* spared(u32 cell) const { return table<u32>(28, cell); }
  DBGBUF_DETAIL_FN u64* tally_owner(u32 cell) const {
    return at<u64>(kTallyOwnersOffset) + cell % kTallies;
  }
  DBGBUF_DETAIL_FN u64* tally_count(u32 cell, u32 row) const {
    char* tallies = reinterpret_cast<char*>(cursor(row)) + kTalliesOffset;
    return reinterpret_cast<u64*>(tallies) + cell % kTallies;
  }

  DBGBUF_DETAIL_FN Cell* cell(u32 i) const {
    return reinterpret_cast<Cell*>(load_setting(&config->cells)) + i;
  }

 private:
  template <class T>
  DBGBUF_DETAIL_FN T* at(u32 offset) const {
    return reinterpret_cast<T*>(reinterpret_cast<char*>(config) + offset);
  }

  // The site table is five arrays, one after another. This gives a cell's entry in one of them;
  // `before` is the size of an entry of each earlier array, summed.
  template <class T>
  DBGBUF_DETAIL_FN T* table(u32 before, u32 cell) const {
    return at<T>(kKeysOffset + (before ? before * (cell_mask() + 1) : 0) + cell * u32(sizeof(T)));
  }
};

}  // namespace detail
}  // namespace v1
}  // namespace dbgbuf
