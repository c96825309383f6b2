// Renames identifiers that would clash with a keyword or a library name of MSL or HLSL. SPIRV-Cross
// knows all of GLSL's reserved names, but only some of MSL's and HLSL's.
#include <set>

#include "bridge/spirv_cross/compiling.h"

namespace shale::cross {
namespace {

// Each list starts and ends with a space.
constexpr std::string_view kCppKeywords =
    " alignas alignof and and_eq asm auto bitand bitor catch char16_t char32_t class compl "
    "const_cast constexpr decltype delete dynamic_cast enum explicit export extern friend goto "
    "inline mutable namespace new noexcept not_eq nullptr operator or or_eq private protected "
    "public register reinterpret_cast signed sizeof static static_assert static_cast template this "
    "thread_local throw try typedef typeid typename typeof union unsigned using virtual wchar_t "
    "xor xor_eq NULL ";

constexpr std::string_view kMslKeywords =
    " constant device fragment kernel object_data ray_data thread threadgroup "
    "threadgroup_imageblock vertex visible size_t ptrdiff_t ";

// The types, namespaces and functions that the written code may name.
constexpr std::string_view kMslLibrary =
    " access acceleration_structure array as_type atan2 atomic atomic_int atomic_uint "
    "atomic_compare_exchange_weak_explicit atomic_exchange_explicit atomic_fetch_add_explicit "
    "atomic_fetch_and_explicit atomic_fetch_max_explicit atomic_fetch_min_explicit "
    "atomic_fetch_or_explicit atomic_fetch_sub_explicit atomic_fetch_xor_explicit "
    "atomic_load_explicit atomic_store_explicit clamp clz component ctz depth2d depth2d_array "
    "depth2d_ms depth2d_ms_array depthcube depthcube_array determinant dfdx dfdy discard_fragment "
    "extract_bits fast fmax fmin fmod get_sample_position insert_bits instancing interpolant "
    "interpolation intersection_params isunordered matrix mem_flags memory_order_relaxed metal "
    "mulhi popcount powr quad_shuffle quad_shuffle_down quad_shuffle_up quad_shuffle_xor ray "
    "raytracing reverse_bits rint rsqrt sampler saturate select simdgroup_barrier texture1d "
    "texture1d_array texture2d texture2d_array texture2d_ms texture2d_ms_array texture3d "
    "texture_buffer texturecube texturecube_array threadgroup_barrier vec ";

constexpr std::string_view kHlslKeywords =
    " center globallycoherent primitives reordercoherent ConstantBuffer RayDesc RayQuery "
    "RaytracingAccelerationStructure TextureBuffer ";

constexpr std::string_view kHlslLibrary =
    " asdouble asfloat asfloat16 asint asint16 asuint asuint16 atan2 clamp clip countbits ddx "
    "ddx_coarse ddx_fine ddy ddy_coarse ddy_fine determinant f16tof32 f32tof16 firstbithigh "
    "firstbitlow fmod frac lerp mad mul reversebits rsqrt saturate select stage_input stage_output "
    "comp_main frag_main mesh_main vert_main AllMemoryBarrier AllMemoryBarrierWithGroupSync "
    "DeviceMemoryBarrier DeviceMemoryBarrierWithGroupSync GroupMemoryBarrier "
    "GroupMemoryBarrierWithGroupSync InterlockedAdd InterlockedAnd InterlockedCompareExchange "
    "InterlockedExchange InterlockedMax InterlockedMin InterlockedOr InterlockedXor IsHelperLane "
    "NonUniformResourceIndex QuadReadAcrossDiagonal QuadReadAcrossX QuadReadAcrossY QuadReadLaneAt "
    "RAY_FLAG_NONE SetMeshOutputCounts WaveActiveAllEqual WaveActiveAllTrue WaveActiveAnyTrue "
    "WaveActiveBallot WaveActiveBitAnd WaveActiveBitOr WaveActiveBitXor WaveActiveMax "
    "WaveActiveMin "
    "WaveActiveProduct WaveActiveSum WaveGetLaneCount WaveGetLaneIndex WaveIsFirstLane "
    "WavePrefixProduct WavePrefixSum WaveReadLaneAt WaveReadLaneFirst ";

constexpr std::string_view kScalarTypes =
    " bool char uchar short ushort int uint long ulong half float double bfloat dword min10float "
    "min16float min12int min16int min16uint int8_t uint8_t int16_t uint16_t int32_t uint32_t "
    "int64_t uint64_t float16_t float32_t float64_t ";

bool is_in(std::string_view list, std::string_view name) {
  return list.find(formatted(" {} ", name)) != std::string_view::npos;
}

// Such as float, half3, packed_int4 or float4x4.
bool is_numeric_type(std::string_view name) {
  const auto take_last = [&](std::string_view characters) {
    const bool found = !name.empty() && characters.find(name.back()) != std::string_view::npos;
    if (found) name.remove_suffix(1);
    return found;
  };
  if (name.starts_with("packed_")) name.remove_prefix(name.find('_') + 1);
  if (take_last("1234") && take_last("x")) take_last("1234");
  return is_in(kScalarTypes, name);
}

// In HLSL, SPIRV-Cross declares each member of a constant buffer as a global called BLOCK_MEMBER.
// This renames anything else that has such a name.
void avoid_flattened_members(spirv_cross::ParsedIR& ir) {
  std::set<std::string> flattened;
  ir.for_each_typed_id<spirv_cross::SPIRVariable>([&](u32 id, const auto& variable) {
    if (variable.storage != ::spv::StorageClassUniform &&
        variable.storage != ::spv::StorageClassPushConstant)
      return;
    const auto& type = spirv_cross::variant_get<spirv_cross::SPIRType>(ir.ids[variable.basetype]);
    for (u32 i = 0; i < type.member_types.size(); ++i) {
      std::string name = ir.get_name(id) + '_' + ir.get_member_name(type.self, i);
      spirv_cross::ParsedIR::sanitize_underscores(name);
      flattened.insert(name);
    }
  });
  for (auto& [id, meta] : ir.meta) {
    while (flattened.contains(meta.decoration.alias)) meta.decoration.alias += '0';
  }
}

}  // namespace

void rename_reserved(spirv_cross::ParsedIR& ir, Target target) {
  const bool is_msl = target == Target::Msl;
  const auto is_keyword = [&](const std::string& name) {
    return is_in(kCppKeywords, name) || is_in(is_msl ? kMslKeywords : kHlslKeywords, name) ||
           is_numeric_type(name);
  };
  for (auto& [id, meta] : ir.meta) {
    std::string& name = meta.decoration.alias;
    if (!name.empty() && (is_keyword(name) || is_in(is_msl ? kMslLibrary : kHlslLibrary, name) ||
                          (is_msl && name.starts_with("simd_"))))
      name += '_';
    for (spirv_cross::Meta::Decoration& member : meta.members) {
      if (!member.alias.empty() && is_keyword(member.alias)) member.alias += '_';
    }
  }
  if (!is_msl) avoid_flattened_members(ir);
}

}  // namespace shale::cross
