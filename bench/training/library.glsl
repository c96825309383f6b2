#ifndef LIBRARY_GLSL
#define LIBRARY_GLSL

/* A header as engines have them: most of it is switched off or never called, and what is left
 * goes through layers of macros so that one source serves several languages. */
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require

#define PORTABLE_FLOAT float
#define PORTABLE_FLOAT2 vec2
#define PORTABLE_FLOAT3 vec3
#define PORTABLE_FLOAT4 vec4
#define PORTABLE_UNSIGNED uint
#define PORTABLE_PARAMETER_IN in
#define PORTABLE_PARAMETER_IN_OUT inout
#define JOIN(a, b) a##b
#define BROADCAST(type, value) type(PORTABLE_FLOAT(value))
#define ROUNDED_UP(count, step) (((count) + (step) - 1) / (step))

#if defined(FOR_DIRECT3D) && !defined(FOR_VULKAN)
// Skipped, with what skipped text has in it: "strings", comments / divisions and directives.
#define PORTABLE_FLOAT2 float2
#define LONG_DEFINITION(a, b) \
  ((a) * (b) + (b))
#ifdef FOR_CONSOLE
float2 scaled_down(float2 position, float2 size) {
  float2 result = position / size;
  return saturate(result);
}
#else
float2 scaled_down(float2 position, float2 size) {
  const float2 inverse = rcp(size);
  float2 result = position * inverse;
  result.x = max(result.x, 0.0);
  result.y = max(result.y, 0.0);
  return result;
}
#endif
#elif defined(FOR_METAL) || LIBRARY_VERSION > 3
#error "not in this build"
#endif

// Each family has the same functions for one type.
#define FAMILY(T, U)                                                                            \
  T saturated(T value) { return clamp(value, BROADCAST(T, 0.0), BROADCAST(T, 1.0)); }           \
  T blended(T from, T to, PORTABLE_FLOAT amount) { return mix(from, to, T(amount)); }           \
  T least_of_three(T a, T b, T c) { return min(a, min(b, c)); }                                 \
  T median_of_three(T a, T b, T c) { return max(min(a, b), min(max(a, b), c)); }                \
  T rough_inverse(T value) { return uintBitsToFloat(U(0x7ef07ebbu) - floatBitsToUint(value)); } \
  T rough_root(T value) { return uintBitsToFloat((floatBitsToUint(value) >> U(1u)) + U(0x1fbc4639u)); } \
  T to_display(PORTABLE_PARAMETER_IN T colour) {                                                \
    const T low = colour * 12.92f, high = pow(abs(colour), T(1.0 / 2.4)) * 1.055 - 0.055;       \
    return mix(low, high, step(T(0.0031308), colour));                                          \
  }                                                                                             \
  void accumulate(PORTABLE_PARAMETER_IN_OUT T sum, T value, PORTABLE_FLOAT weight) {            \
    if (weight > 0.0) sum += value * weight;                                                    \
  }
FAMILY(PORTABLE_FLOAT, PORTABLE_UNSIGNED)
FAMILY(PORTABLE_FLOAT2, uvec2)
FAMILY(PORTABLE_FLOAT3, uvec3)
FAMILY(PORTABLE_FLOAT4, uvec4)

/// Packs two halves into a word.
///
/// @param [in] pair The halves.
/// @returns The word, with the first half in its low bits.
PORTABLE_UNSIGNED packed_halves(f16vec2 pair) {
  return packFloat2x16(pair);
}

/// The brightness of a linear colour.
///
/// @param [in] colour The colour, which may be brighter than white.
PORTABLE_FLOAT brightness_of(PORTABLE_FLOAT3 colour) {
  return dot(colour, PORTABLE_FLOAT3(0.2126f, 0.7152f, 0.0722f));
}

/// From red, green and blue to brightness and two differences.
PORTABLE_FLOAT3 to_differences(PORTABLE_FLOAT3 colour) {
  PORTABLE_FLOAT3 result;
  result.x = 0.25f * colour.r + 0.5f * colour.g + 0.25f * colour.b;
  result.y = 0.5f * colour.r - 0.5f * colour.b;
  result.z = -0.25f * colour.r + 0.5f * colour.g - 0.25f * colour.b;
  return result;
}

/// The inverse of to_differences.
f16vec3 from_differences(f16vec3 value) {
  const float16_t base = value.x - value.z;
  return f16vec3(base + value.y, value.x + value.z, base - value.y);
}

/// A windowed sinc, which is zero from two pixels on.
PORTABLE_FLOAT window_weight(PORTABLE_FLOAT distance_squared) {
  distance_squared = min(distance_squared, 4.0f);
  PORTABLE_FLOAT wide = (2.0f / 5.0f) * distance_squared - 1;
  PORTABLE_FLOAT narrow = (1.0f / 4.0f) * distance_squared - 1;
  return ((25.0f / 16.0f) * wide * wide - (25.0f / 16.0f - 1)) * (narrow * narrow);
}

bool is_on_screen(ivec2 position, ivec2 size) {
  return all(greaterThanEqual(position, ivec2(0))) && all(lessThan(position, size));
}

uvec2 tile_position(PORTABLE_UNSIGNED lane) {
  return uvec2(bitfieldExtract(lane, 1, 3), bitfieldInsert(bitfieldExtract(lane, 3, 3), lane, 0, 1));
}

uint divided(uint value, uint multiplier, uint shift) {
  uint high, low;
  umulExtended(value, multiplier, high, low);
  return (high + value) >> shift;
}

#endif
