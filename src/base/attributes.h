#pragma once

// Hints to the C++ compiler, in each compiler's spelling. None changes what the code means.
#if defined(__GNUC__) || defined(__clang__)
#define SHALE_ALWAYS_INLINE [[gnu::always_inline]]
#define SHALE_NOINLINE [[gnu::noinline]]
#define SHALE_COLD [[gnu::cold]]
#define SHALE_FLATTEN [[gnu::flatten]]
// Write this one between a lambda's parameters and its body.
#define SHALE_INLINE_LAMBDA __attribute__((always_inline))
#else
#define SHALE_ALWAYS_INLINE
#define SHALE_NOINLINE __declspec(noinline)
#define SHALE_COLD
#define SHALE_FLATTEN
#define SHALE_INLINE_LAMBDA
#endif
