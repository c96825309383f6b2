// Layouts, buffers, references and shared memory. Input word N holds N, so a read shows its offset.
#include <numeric>

#include "support/expectations.h"

namespace shale::test {
namespace {

Words counting() {
  Words words(256);
  std::iota(words.begin(), words.end(), 0);
  return words;
}

void expect_offsets(const std::string& block, const Words& expected) {
  expect_values(
      R"(#extension GL_EXT_scalar_block_layout : require
  struct S { uvec2 v; uint w; };
  )" + block +
          R"( { uint a; uvec3 b; uint c; uint d[2]; S s[2]; mat3 m; layout(row_major) mat2x3 r; uint z; } u;
  void main() { put(u.b.x); put(u.c); put(u.d[1]); put(u.s[1].w); put(u.m[1][2]); put(u.r[1][2]); put(u.z); })",
      counting(), expected);
}

TEST(Layout, Std140) {
  expect_offsets("layout(binding = 2) uniform U", {4, 7, 12, 22, 30, 45, 48});
}
TEST(Layout, Std430) {
  expect_offsets("layout(binding = 0) readonly buffer U", {4, 7, 9, 16, 26, 37, 38});
}
TEST(Layout, Scalar) {
  expect_offsets("layout(binding = 2, scalar) uniform U", {1, 4, 6, 12, 18, 27, 28});
}

TEST(Layout, ExplicitOffsetsAndPushConstants) {
  expect_values(
      R"(layout(push_constant) uniform P { layout(offset = 8) uint a; uint b[2]; layout(align = 32) uint c; } p;
  void main() { put(p.a); put(p.b[1]); put(p.c); })",
      counting(), {2, 4, 8});
}

TEST(Memory, StructsWithBoolsMoveBetweenLayouts) {
  expect_values(R"(struct S { bool flag; uint a[2]; bvec2 pair; };
  layout(binding = 2) uniform U { S first; S many[40]; };
  layout(binding = 1) buffer Out { S copy; S chosen; };
  void main() { copy = first; S local[40] = many; chosen = local[src[1]]; })",
                counting(), {0, 4, 8, 0, 1, 1, 1, 36, 40, 0, 1, 1});
}

TEST(Memory, LoadsSeeStoresThroughAnAlias) {
  expect_values(R"(layout(binding = 0) buffer Alias { uint alias[]; };
  void main() { put(src[3]); alias[3] = 9u; put(src[3]); put(src.length()); })",
                counting(), {3, 9, 4096});
}

TEST(Memory, SwizzledStoreLeavesOtherComponentsAlone) {
  expect_values(R"(layout(local_size_x = 2) in;
  layout(binding = 1) buffer Out { uvec4 v; };
  void main() { if (gl_LocalInvocationIndex == 0u) v.xw = uvec2(1, 4); else v.zy = uvec2(3, 2); })",
                {}, {1, 2, 3, 4});
}

TEST(Memory, WriteonlyMembersTakeCompoundAssignments) {
  expect_values(
      "layout(binding = 1) writeonly buffer Out { uint mask; }; void main() { mask = 1u; mask |= "
      "src[4]; }",
      counting(), {5});
}

TEST(Memory, AReferenceInAUniformBlockMayBeRestrict) {
  expect_values(R"(#extension GL_EXT_buffer_reference : require
  layout(buffer_reference) buffer Pair { uint a, b; };
  layout(binding = 2) uniform U { layout(offset = 16376) restrict Pair pair; };
  void main() { put(pair.b); })",
                {5, 6}, {6});
}

TEST(Memory, BufferReferences) {
  expect_values(R"(#extension GL_EXT_buffer_reference2 : require
  #extension GL_EXT_buffer_reference_uvec2 : require
  layout(buffer_reference, buffer_reference_align = 4) buffer Triple { uint a, b, c; };
  uint middle(Triple t) { return t.b; }
  void main() {
    Triple p = Triple(uvec2(src[4094], src[4095]));
    put(p.c); put(middle(p + 2)); put(p[3].a);
    for (uint i = 0u; i < src[4]; i++) p += 1;
    put(p.a); put(int(p - (p - 3))); p.b = 77u; put(p.b);
  })",
                counting(), {2, 7, 9, 12, 3, 77});
}

TEST(Memory, SharedMemoryAndAtomics) {
  expect_values(R"(layout(local_size_x = 4) in;
  shared uint cells[4];
  shared int lowest;
  void main() {
    uint lane = gl_LocalInvocationIndex;
    cells[lane] = lane * 10u;
    if (lane == 0u) lowest = 0;
    barrier();
    atomicMin(lowest, -int(lane));
    atomicAdd(dst[4], cells[3u - lane]);
    barrier();
    dst[lane] = cells[(lane + 1u) % 4u] - uint(lowest);
    if (lane == 0u) { dst[5] = atomicCompSwap(cells[0], 1u, 5u) + atomicCompSwap(src[2], 2u, 8u); dst[6] = src[2]; }
  })",
                counting(), {13, 23, 33, 3, 60, 2, 8});
}

TEST(Memory, NarrowStorageWithoutNarrowArithmetic) {
  expect_values(R"(#extension GL_EXT_shader_16bit_storage : require
  #extension GL_EXT_shader_8bit_storage : require
  layout(binding = 0) readonly buffer In { int8_t bytes[4]; float16_t halves[2]; };
  layout(binding = 1) buffer Out { uint16_t shorts[2]; float16_t one_and_a_half; };
  void main() { shorts[0] = uint16_t(int(bytes[1]) + 300); shorts[1] = uint16_t(uint(float(halves[1]))); one_and_a_half = float16_t(1.5); })",
                {0xFF00, 0x45000000}, {5 << 16 | 299, 0x3E00});
}

TEST(Memory, SubgroupOperationsKeepTheirLanes) {
  expect_values(R"(#extension GL_KHR_shader_subgroup_arithmetic : require
  #extension GL_KHR_shader_subgroup_shuffle : require
  layout(local_size_x = 4) in;
  void main() {
    uint lane = gl_LocalInvocationIndex, all_lanes = subgroupAdd(lane);
    uint some = lane < 3u ? subgroupAdd(lane) : subgroupAdd(lane) + 10u;
    dst[lane] = all_lanes * 1000u + some * 10u + subgroupShuffleXor(subgroupExclusiveAdd(lane), 1u);
  })",
                {}, {6030, 6030, 6033, 6131});
}

}  // namespace
}  // namespace shale::test
