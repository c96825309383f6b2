#include "engine.hlsli"

Texture2D<float> depths : register(t1);
RWStructuredBuffer<uint> tiles : register(u2);
RWTexture2D<unorm float4> overlay : register(u3);
cbuffer Settings : register(b4) {
  float4x4 to_world;
  float2 inverse_size;
}

groupshared uint nearest, buckets[BUCKET_COUNT];

[numthreads(TILE_SIZE, TILE_SIZE, 1)]
void main(uint3 pixel : SV_DispatchThreadID, uint3 group : SV_GroupID, uint lane : SV_GroupIndex) {
  if (lane < BUCKET_COUNT) buckets[lane] = 0;
  if (lane == 0) nearest = 0xffffffff;
  GroupMemoryBarrierWithGroupSync();
  float least = 1, most = 0;
  [unroll] for (int y = -1; y <= 1; ++y) {
    [unroll] for (int x = -1; x <= 1; ++x)
      grow(least, most, depths[clamp(int2(pixel.xy) + int2(x, y), 0, camera.resolution - 1)]);
  }
  const float in_wave = WaveActiveMin(least);
  if (WaveIsFirstLane()) InterlockedMin(nearest, asuint(in_wave));
  GroupMemoryBarrierWithGroupSync();
  const float4 place = mul(to_world, float4((pixel.xy + 0.5f) * inverse_size, asfloat(nearest), 1));
  for (uint i = lane; i < camera.light_count; i += TILE_SIZE * TILE_SIZE) {
    Light light = load_light(i);
    if (!camera.sees(light.position, light.range)) continue;
    if (distance(place.xyz / place.w, light.position) < light.range + most)
      InterlockedOr(buckets[i / 32], 1u << (i % 32));
  }
  GroupMemoryBarrierWithGroupSync();
  uint count = 0, bits = buckets[lane % BUCKET_COUNT];
  while (bits != 0) {
    bits ^= 1u << firstbitlow(bits);
    count++;
  }
  tiles[(group.y * camera.resolution.x + group.x) * BUCKET_COUNT + lane] = pack_unorm4(count.xxxx);
  overlay[pixel.xy] = float4(wrapped(count.xxx / 8.0, 1.0.xxx), 1);
}
