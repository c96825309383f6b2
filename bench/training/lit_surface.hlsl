#include "engine.hlsli"

struct Draw {
  uint material;
  float time;
};
[[vk::push_constant]] Draw draw;

struct Pixel {
  float4 position : SV_Position;
  float3 world : POSITION;
  float4 sets : TEXCOORD0;
  float3 normal : NORMAL;
  nointerpolation uint instance : INSTANCE;
};

struct Surface {
  float3 place, normal, view;
  half3 albedo;
  half roughness;

  void init() {
    place = normal = view = 0;
    albedo = 1;
    roughness = 0.5;
  }
};

half shadow_of(in Light light, in Surface surface) {
  float4 place = mul(light.to_shadow, float4(surface.place, 1));
  place.xyz /= place.w;
  [branch] if (any(abs(place.xy) > 1)) return 1;
  half lit = 0;
  [loop] for (uint i = 0; i < 8; ++i)
    lit += kDisc[i].z * textures[light.shadow_map].SampleCmpLevelZero(shadow_sampler, mad(kDisc[i].xy, 0.01, place.xy), place.z);
  return lit / 8;
}

void shade(in Light light, in Surface surface, bool has_shadow, inout half3 sum) {
  float3 toward = light.position;
  half strength = 1;
  switch (light.kind()) {
    case LIGHT_KIND_SUN: break;
    case LIGHT_KIND_SPOT: strength = saturate(inverse_lerp(0.7, 0.9, toward.z));
    case LIGHT_KIND_POINT:
      toward -= surface.place;
      if (dot(toward, toward) > squared(light.range)) return;
      strength *= rcp(max(0.0001, dot(toward, toward)));
      break;
  }
  toward = normalize(toward);
  const half facing = saturate(dot(surface.normal, toward));
  if (facing > 0 && has_shadow && light.shadow_map >= 0) strength *= shadow_of(light, surface);
  const half aligned = saturate(dot(surface.normal, normalize(toward + surface.view)));
  const half spread = surface.roughness / (1.0 - squared(aligned) + squared(aligned * surface.roughness));
  sum += unpack_half4(light.colour).rgb * strength * facing * (surface.albedo / PI + squared(spread));
}

float4 main(Pixel input, bool is_front : SV_IsFrontFace) : SV_Target {
  Material material = buffers[camera.material_buffer].Load<Material>(draw.material * sizeof(Material));
  Surface surface;
  surface.init();
  surface.place = input.world;
  surface.normal = normalize(is_front ? input.normal : -input.normal);
  surface.view = normalize(camera.position - input.world);
  half4 colour = material.base_colour();
  [branch] if (material.slots[0].is_valid()) colour *= material.slots[0].sample(linear_sampler, input.sets);
  clip(colour.a - 0.5);
  if (material.slots[1].is_valid())
    surface.normal = mul(material.slots[1].sample(linear_sampler, input.sets).xyz * 2 - 1, basis_around(surface.normal));
  surface.albedo = to_linear((float3)colour.rgb) * noise::layered(input.sets.xy + draw.time);
  surface.roughness = max(material.roughness(), length(fwidth(surface.normal)));
  half3 sum = 0;
  for (uint i = 0; i < camera.light_count; ++i) shade(load_light(i), surface, material.receives_shadow(), sum);
  return float4(sum, colour.a);
}
