#pragma once

#include <bit>

#include "base/attributes.h"
#include "base/integers.h"

#if defined(__SSE2__) || defined(_M_X64)
#define SHALE_HAS_SSE2
#include <emmintrin.h>
#endif

// Searches through text, 16 bytes at a time where there is SSE2. The text must end in
// SourceManager::kTextPadding zero bytes, and every search stops at a zero.
namespace shale::pp {

#ifdef SHALE_HAS_SSE2

// `stops` takes 16 bytes, and returns a mask with a bit for each byte at which the search ends.
template <class Stops>
SHALE_ALWAYS_INLINE inline const char* find_marked(const char* at, Stops stops) {
  for (;; at += sizeof(__m128i)) {
    if (const int marks = stops(_mm_loadu_si128(reinterpret_cast<const __m128i*>(at))))
      return at + std::countr_zero(static_cast<u32>(marks));
  }
}

inline __m128i equal_to(__m128i bytes, char c) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(c)); }

inline __m128i between(__m128i bytes, char before, char after) {
  return _mm_and_si128(_mm_cmpgt_epi8(bytes, _mm_set1_epi8(before)),
                       _mm_cmplt_epi8(bytes, _mm_set1_epi8(after)));
}

template <class... Masks>
__m128i any_of(__m128i first, Masks... rest) {
  ((first = _mm_or_si128(first, rest)), ...);
  return first;
}

template <char... kWanted>
const char* find_any(const char* at) {
  return find_marked(at, [](__m128i bytes) {
    return _mm_movemask_epi8(any_of(equal_to(bytes, '\0'), equal_to(bytes, kWanted)...));
  });
}

inline const char* find_end_of_word(const char* at) {
  return find_marked(at, [](__m128i bytes) {
    const __m128i lower_case = _mm_or_si128(bytes, _mm_set1_epi8(0x20));
    return 0xFFFF ^
           _mm_movemask_epi8(any_of(between(lower_case, 'a' - 1, 'z' + 1),
                                    between(bytes, '0' - 1, '9' + 1), equal_to(bytes, '_')));
  });
}

inline const char* find_end_of_blanks(const char* at) {
  return find_marked(at, [](__m128i bytes) {
    return 0xFFFF ^ _mm_movemask_epi8(any_of(equal_to(bytes, ' '), equal_to(bytes, '\t'),
                                             between(bytes, '\v' - 1, '\f' + 1)));
  });
}

#else

template <char... kWanted>
const char* find_any(const char* at) {
  while (((*at != '\0') && ... && (*at != kWanted))) ++at;
  return at;
}

inline const char* find_end_of_word(const char* at) {
  while (((*at | 0x20) >= 'a' && (*at | 0x20) <= 'z') || (*at >= '0' && *at <= '9') || *at == '_')
    ++at;
  return at;
}

inline const char* find_end_of_blanks(const char* at) {
  while (*at == ' ' || *at == '\t' || *at == '\v' || *at == '\f') ++at;
  return at;
}

#endif

}  // namespace shale::pp
