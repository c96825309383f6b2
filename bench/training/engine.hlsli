#ifndef ENGINE_HLSLI
#define ENGINE_HLSLI

// A header that every shader of an engine includes, and of which each uses little.
#ifdef __cplusplus
#include <cstdint>
using uint = uint32_t;
#define CONSTANTS(name, type, slot) static const int name##_slot = slot;
#else
#define alignas(bytes)
#define CONSTANTS(name, type, slot) ConstantBuffer<type> name : register(b##slot)
#endif

#define PI 3.14159265358979323846
#define squared(x) ((x) * (x))

enum LIGHT_KIND { LIGHT_KIND_SUN, LIGHT_KIND_POINT, LIGHT_KIND_SPOT, LIGHT_KIND_COUNT };
enum MATERIAL_OPTION {
  MATERIAL_OPTION_VERTEX_COLOURS = 1 << 0,
  MATERIAL_OPTION_TWO_SIDED = 1 << 1,
  MATERIAL_OPTION_RECEIVES_SHADOW = 1 << 2,
};
static const uint TILE_SIZE = 16;
static const uint BUCKET_COUNT = TILE_SIZE * 16 / 32;

// Points on a disc, with their weights.
static const float3 kDisc[] = {
    float3(0.176777f, 0.000000f, 0.97f),   float3(-0.225773f, 0.206826f, 0.91f),
    float3(0.034558f, -0.393771f, 0.84f),  float3(0.284571f, 0.371173f, 0.78f),
    float3(-0.522223f, -0.092374f, 0.72f), float3(0.494695f, -0.314685f, 0.66f),
    float3(-0.165466f, 0.615525f, 0.59f),  float3(-0.315562f, -0.607594f, 0.53f),
};
static const float2x2 kTurns[2] = {{1, 0, 0, 1}, {0, -1, 1, 0}};

[[vk::binding(0, 1)]] Texture2D textures[];
[[vk::binding(0, 2)]] ByteAddressBuffer buffers[];
SamplerState linear_sampler : register(s8);
SamplerComparisonState shadow_sampler : register(s9);

inline half2 unpack_half2(in uint value) {
  half2 result;
  result.x = (half)f16tof32(value);
  result.y = (half)f16tof32(value >> 16u);
  return result;
}
inline half4 unpack_half4(in uint2 value) { return half4(unpack_half2(value.x), unpack_half2(value.y)); }
inline uint pack_unorm4(in float4 value) {
  uint result = 0;
  result |= (uint)(saturate(value.r) * 255.0) << 0u;
  result |= (uint)(saturate(value.g) * 255.0) << 8u;
  result |= (uint)(saturate(value.b) * 255.0) << 16u;
  return result | (uint)(value.a * 255.0) << 24u;
}

template <typename T>
T inverse_lerp(T low, T high, T value) { return all(low == high) ? (T)0 : (value - low) / (high - low); }

#define FAMILY(T)                                                                           \
  T smoother(T x) { return x * x * x * (x * (x * 6 - 15) + 10); }                           \
  T wrapped(T x, T period) { return x - period * floor(x / period); }                       \
  T to_linear(T x) { return select(x < 0.04045, x / 12.92, pow(abs(x + 0.055) / 1.055, 2.4)); } \
  T hashed(T x) { T s = sin(x * 12.9898f) * 43758.5453f; return lerp(frac(s), -abs(s), step(s, 0)); } \
  void grow(inout T least, inout T most, in T x) { least = min(least, x); most = max(most, x); }
FAMILY(float)
FAMILY(float2)
FAMILY(float3)
FAMILY(float4)

struct alignas(16) TextureSlot {
  int descriptor;
  uint set_and_bias;

  inline bool is_valid() { return descriptor >= 0; }
  inline half bias() { return (half)f16tof32(set_and_bias >> 16u); }
  half4 sample(in SamplerState by, in float4 sets) {
    Texture2D image = textures[NonUniformResourceIndex(descriptor)];
    float2 coordinates = (set_and_bias & 1) == 0 ? sets.xy : sets.zw;
    return image.SampleBias(by, coordinates, bias());
  }
};

struct alignas(16) Material {
  uint2 colour;
  uint2 roughness_and_metal;
  uint options;
  TextureSlot slots[3];

  inline half4 base_colour() { return unpack_half4(colour); }
  inline half roughness() { return unpack_half4(roughness_and_metal).x; }
  inline bool receives_shadow() { return options & MATERIAL_OPTION_RECEIVES_SHADOW; }
};

struct alignas(16) Light {
  float3 position;
  uint kind_and_flags;
  uint2 colour;
  float range;
  int shadow_map;
  float4x4 to_shadow;

  inline uint kind() { return kind_and_flags & 0xFF; }
};

struct Camera {
  float4x4 view_projection;
  float4 planes[6];
  float3 position;
  int light_buffer;
  uint2 resolution;
  uint light_count;
  int material_buffer;

  bool sees(float3 centre, float radius) {
    [unroll] for (uint i = 0; i < 6; ++i) {
      if (dot(planes[i], float4(centre, 1)) < -radius) return false;
    }
    return true;
  }
};
CONSTANTS(camera, Camera, 0);

inline Light load_light(uint index) { return buffers[camera.light_buffer].Load<Light>(index * sizeof(Light)); }

namespace noise {
float value_at(float2 place) {
  const float2 cell = floor(place), within = smoother(frac(place));
  const float4 corners = hashed(dot(cell, float2(1, 57)) + float4(0, 1, 57, 58));
  return lerp(lerp(corners.x, corners.y, within.x), lerp(corners.z, corners.w, within.x), within.y);
}
float layered(float2 place, int layers = 4) {
  float sum = 0, weight = 0.5f;
  for (int i = 0; i < layers; i++) {
    sum += weight * value_at(place);
    place = mul(kTurns[i & 1], place) * 2.0;
    weight *= 0.5;
  }
  return sum;
}
}

// The implicit truncation draws a warning.
float2 on_ground(float3 place) { return place; }

float3x3 basis_around(float3 normal) {
  const float3 helper = abs(normal.x) > 0.99 ? float3(0, 0, 1) : float3(1, 0, 0);
  const float3 tangent = normalize(cross(normal, helper));
  return float3x3(tangent, cross(normal, tangent), normal);
}

#endif
