// A call site's descriptor, built at compile time.
#pragma once

#include "memory.cuh"

// g++ loses __func__ in a template's generic lambdas, and NVRTC has nothing else.
#ifdef __CUDACC_RTC__
#define DBGBUF_DETAIL_FUNCTION __func__
#else
#define DBGBUF_DETAIL_FUNCTION __builtin_FUNCTION()
#endif

// Declares `DbgbufSource`, the text of the enclosing call site. The function's name is read out
// here, since inside the struct it would be the member's.
#define DBGBUF_DETAIL_SOURCE(form, record, names, format)                          \
  [[maybe_unused]] constexpr const char* dbgbuf_function = DBGBUF_DETAIL_FUNCTION; \
  struct DbgbufText {                                                              \
    static DBGBUF_DETAIL_CONSTEXPR ::dbgbuf::detail::SiteText text() {             \
      return {form, record, names, format, dbgbuf_function, __LINE__, __FILE__};   \
    }                                                                              \
  };                                                                               \
  using DbgbufSource = ::dbgbuf::detail::InThisFile<DbgbufText>

namespace dbgbuf {
inline namespace v1 {
namespace detail {

namespace {

// Gives internal linkage to every template that is instantiated for a site. In an inline function,
// a site has the same name in all files, but not always the same text: a header can be reached by
// two paths. The linker would keep one file's descriptor and give it to the other's calls.
template <class Text>
struct InThisFile : Text {};

}  // namespace

struct SiteText {
  u32 form;
  const char* record;
  const char* names;
  const char* format;
  const char* function;
  u32 line;
  const char* file;
};

// Text is written to a sink: anything with put(char). This one hashes and counts it.
struct Hasher {
  u64 state = kHashStart;
  u32 size = 0;

  DBGBUF_DETAIL_CONSTEXPR void put(char c) {
    state = (state ^ u8(c)) * kHashPrime;
    size++;
  }
  DBGBUF_DETAIL_CONSTEXPR u64 hash() const { return (state ^ state >> 32) * kHashFinish; }
};

// This sink keeps the text, as little-endian words.
template <u32 bytes>
struct PackedText {
  u64 words[(bytes + 7) / 8] = {};
  u32 size = 0;

  DBGBUF_DETAIL_CONSTEXPR void put(char c) {
    words[size / 8] |= u64(u8(c)) << size % 8 * 8;
    size++;
  }
};

template <class Sink>
DBGBUF_DETAIL_CONSTEXPR void put_text(Sink& sink, const char* text) {
  DBGBUF_DETAIL_NO_UNROLL
  while (*text) sink.put(*text++);
}

template <class Sink>
DBGBUF_DETAIL_CONSTEXPR void put_number(Sink& sink, u32 number) {
  u32 unit = 1;
  while (number / unit >= 10) unit *= 10;
  for (; unit; unit /= 10) sink.put(char('0' + number / unit % 10));
}

// Writes a descriptor. Types::describe(sink) writes the fields' types.
template <class Types, class Sink>
DBGBUF_DETAIL_CONSTEXPR Sink describe(Sink sink, const SiteText& text) {
  sink.put(char(text.form));
  sink.put(0);
  put_text(sink, text.record);
  sink.put(0);
  put_text(sink, text.names);
  sink.put(0);
  Types::describe(sink);
  sink.put(0);
  put_text(sink, text.format);
  sink.put(0);
  u32 length = 0;
  DBGBUF_DETAIL_NO_UNROLL
  while (length < kMaxFunctionBytes && text.function[length]) sink.put(text.function[length++]);
  put_text(sink, text.function[length] ? "..." : "");
  sink.put(0);
  put_number(sink, text.line);
  sink.put(0);
  put_text(sink, text.file);
  return sink;
}

DBGBUF_DETAIL_CONSTEXPR u64 hash_text(const char* text) {
  Hasher hasher;
  put_text(hasher, text);
  return hasher.hash();
}

DBGBUF_DETAIL_CONSTEXPR bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
DBGBUF_DETAIL_CONSTEXPR bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }

// Whether a letter inside a name starts a word, as I does in PrimIDs and C in UVCoord.
DBGBUF_DETAIL_CONSTEXPR bool starts_word(const char* at) {
  if (!is_upper(*at) || at[-1] == '_') return false;
  const bool plural = at[1] == 's' && !is_lower(at[2]);
  return is_lower(at[-1]) || (is_lower(at[1]) && !plural);
}

// The hash of a record's name in snake_case, by which it is selected. It mirrors names.Snake in Go.
DBGBUF_DETAIL_CONSTEXPR u64 hash_record(const char* name) {
  Hasher hasher;
  for (const char* at = name; *at; at++) {
    if (at != name && starts_word(at)) hasher.put('_');
    hasher.put(is_upper(*at) ? char(*at - 'A' + 'a') : *at);
  }
  return hasher.hash();
}

// The hash of "basename:line".
DBGBUF_DETAIL_CONSTEXPR u64 hash_line(const char* file, u32 line) {
  Hasher hasher;
  for (; *file; file++) {
    hasher.put(*file);
    if (*file == '/' || *file == '\\') hasher = Hasher();
  }
  hasher.put(':');
  put_number(hasher, line);
  return hasher.hash();
}

// What a shared function needs to know of a site. Its descriptor follows it in memory.
struct SiteSummary {
  u64 id, record_hash, line_hash, size;
};

// A site that is read from global memory. Every site has these members:
//
//   varies     whether lanes that make a call together can have different sites;
//   continues  whether its records are the rest of an earlier one, and so always selected;
//   kTag       a constant that keeps the compiler from merging its calls with another site's;
//   passed()   the site as the write path takes it.
struct StoredSite {
  static constexpr bool varies = true, continues = false;
  static constexpr u64 kTag = 0;
  const SiteSummary* summary;

  // After a load that names no address space, ptxas would test whether the warp has diverged.
  DBGBUF_DETAIL_FN u64 id() const { return load_setting(&summary->id); }
  DBGBUF_DETAIL_FN u32 size() const { return u32(summary->size); }
  DBGBUF_DETAIL_FN u64 record_hash() const { return summary->record_hash; }
  DBGBUF_DETAIL_FN u64 line_hash() const { return summary->line_hash; }

  // Bytes 8*i to 8*i+7 of the descriptor.
  DBGBUF_DETAIL_FN u64 word(u32 i) const { return reinterpret_cast<const u64*>(summary + 1)[i]; }
};

// A site that is known at compile time.
template <class Source, class Types>
struct StaticSite {
  static constexpr Hasher kHashed = describe<Types>(Hasher(), Source::text());
  static constexpr u64 kTag = kHashed.hash();
  static constexpr u32 kSize = kHashed.size;
  static constexpr u64 kRecordHash = hash_record(Source::text().record);
  static constexpr u64 kLineHash = hash_line(Source::text().file, Source::text().line);
  static constexpr bool varies = false, continues = false;
  static_assert(kSize <= kMaxDescriptorBytes, "dbgbuf: this call's text is over 1 MiB");

  DBGBUF_DETAIL_FN u64 id() const { return kTag; }
  DBGBUF_DETAIL_FN u32 size() const { return kSize; }
  DBGBUF_DETAIL_FN u64 record_hash() const { return kRecordHash; }
  DBGBUF_DETAIL_FN u64 line_hash() const { return kLineHash; }
  DBGBUF_DETAIL_FN u64 word(u32 i) const { return stored().text.words[i]; }

  template <class Target>
  DBGBUF_DETAIL_FN auto passed() const {
    if constexpr (Target::makes_calls) {
      return StoredSite{&stored().summary};
    } else {
      return *this;
    }
  }

 private:
  struct Stored {
    SiteSummary summary;
    PackedText<kSize> text;
  };

  static DBGBUF_DETAIL_FN const Stored& stored() {
    // clang would put a constant in constant memory, of which a module has only 64 KiB.
#if defined(__CUDA_ARCH__) && defined(DBGBUF_DETAIL_CLANG_CUDA)
    static
#else
    static constexpr
#endif
        Stored site{{kTag, kRecordHash, kLineHash, kSize},
                    describe<Types>(PackedText<kSize>(), Source::text())};
    return site;
  }
};

}  // namespace detail
}  // namespace v1
}  // namespace dbgbuf
