// The NonUniform decoration must be on every access that needs it, and on no other. The tests try
// every kind of descriptor array, and every way to index one.
#include "support/sweep.h"

namespace shale::test::sweep {
namespace {

using spirv::Instruction;
using spv::Capability;

// One kind of descriptor. `declaration` declares the array `all`, and `use` accesses an element,
// which is written `$R`.
struct Descriptor {
  const char* declaration;
  const char* use;
  Capability capability;
};

constexpr Descriptor kGlslDescriptors[] = {
    {"uniform sampler2D all[8];", "textureLod($R, vec2(0), 0).x",
     Capability::SampledImageArrayNonUniformIndexing},
    {"uniform texture2D all[8]; layout(binding = 2) uniform sampler s;",
     "textureLod(sampler2D($R, s), vec2(0), 0).x", Capability::SampledImageArrayNonUniformIndexing},
    {"uniform sampler all[8]; layout(binding = 2) uniform texture2D t;",
     "textureLod(sampler2D(t, $R), vec2(0), 0).x", Capability::SampledImageArrayNonUniformIndexing},
    {"uniform sampler2D all[8]; float fetch(sampler2D t) { return texelFetch(t, ivec2(0), 0).x; }",
     "fetch($R)", Capability::SampledImageArrayNonUniformIndexing},
    {"layout(r32f) uniform image2D all[8];", "imageLoad($R, ivec2(0)).x",
     Capability::StorageImageArrayNonUniformIndexing},
    {"layout(r32ui) uniform uimage2D all[8];", "imageAtomicAdd($R, ivec2(0), 1u)",
     Capability::StorageImageArrayNonUniformIndexing},
    {"uniform samplerBuffer all[8];", "texelFetch($R, 0).x",
     Capability::UniformTexelBufferArrayNonUniformIndexing},
    {"layout(r32f) uniform imageBuffer all[8];", "imageLoad($R, 0).x",
     Capability::StorageTexelBufferArrayNonUniformIndexing},
    {"uniform B { vec4 v[2]; } all[8];", "$R.v[1].y",
     Capability::UniformBufferArrayNonUniformIndexing},
    {"buffer B { uint v; } all[8];", "atomicAdd($R.v, 1u)",
     Capability::StorageBufferArrayNonUniformIndexing},
};

// The first word of each declaration is the type of `$R`.
constexpr Descriptor kHlslDescriptors[] = {
    {"Texture2D all[8]; SamplerState s;", "$R.SampleLevel(s, 0, 0).x",
     Capability::SampledImageArrayNonUniformIndexing},
    {"SamplerState all[8]; Texture2D t;", "t.SampleLevel($R, 0, 0).x",
     Capability::SampledImageArrayNonUniformIndexing},
    {"RWTexture2D<float> all[8];", "$R[uint2(0, 0)]",
     Capability::StorageImageArrayNonUniformIndexing},
    {"Buffer<float> all[8];", "$R.Load(0)", Capability::UniformTexelBufferArrayNonUniformIndexing},
    {"RWBuffer<float> all[8];", "$R[0]", Capability::StorageTexelBufferArrayNonUniformIndexing},
    {"ByteAddressBuffer all[8];", "$R.Load(4)", Capability::StorageBufferArrayNonUniformIndexing},
    {"RWStructuredBuffer<float> all[8];", "$R.IncrementCounter()",
     Capability::StorageBufferArrayNonUniformIndexing},
};

// One way to index the array. In its text, `k` differs between lanes and `u` does not. `MARK` is
// nonuniformEXT or NonUniformResourceIndex, and `$T` is the type of an element.
struct Way {
  bool is_marked;
  const char* globals;
  const char* before;
  const char* resource;
};

constexpr Way kSharedWays[] = {
    {true, "", "", "all[MARK(k)]"},
    {true, "", "", "all[MARK(u)]"},
    {true, "", "", "all[MARK(k) * 2 + 1]"},
    {true, "", "", "all[k + MARK(0)]"},
    {true, "", "int i = MARK(k); i += u;", "all[i]"},
    {true, "", "int i = 0; if (u > 1) i = MARK(k);", "all[i]"},
    {true, "", "int i = 2; if (k > 1) i = MARK(1);", "all[i]"},
    {true, "", "int i = 0; for (int j = 0; j < u; ++j) i += MARK(k);", "all[i]"},
    {true, "", "int i = k; for (int j = 0; j < 1; ++j) i += MARK(j);", "all[i]"},
    {true, "", "int ids[2]; ids[0] = MARK(k); ids[1] = 3;", "all[ids[u]]"},
    {true, "", "int ids[2]; ids[0] = 5; ids[1] = 3;", "all[ids[MARK(k)]]"},
    {true, "struct S { int a, b; };", "S x; x.b = MARK(k); S y = x;", "all[y.b]"},
    {true, "int pick(int x) { return MARK(x); }", "", "all[pick(k)]"},
    {true, "int pick(int x) { return MARK(x); }", "", "all[k > 1 ? pick(1) : pick(2)]"},
    {true, "void pick(int x, out int y) { y = MARK(x); }", "int i; pick(k, i);", "all[i]"},
    {true, "STATIC int g; void pick(int x) { g = MARK(x); }", "pick(k);", "all[g]"},
    {false, "", "", "all[k]"},
    {false, "", "int i = 2; if (k > 1) i = 1;", "all[i]"},
    {false, "", "int ids[2]; ids[0] = 5; ids[1] = 3; sum += float(MARK(k));", "all[ids[k]]"},
    {false, "", "", "all[FIRST(MARK(k))]"},
};

constexpr Way kGlslWays[] = {
    {true, "", "", "nonuniformEXT(all[k])"},
    {true, "", "nonuniformEXT int i = k;", "all[i++]"},
    {true, "", "nonuniformEXT int i = k;", "all[++i]"},
    {true, "nonuniformEXT int pick(int x) { return x + 1; }", "", "all[pick(k)]"},
};

constexpr Way kHlslWays[] = {
    {true, "", "$T r = all[MARK(k)];", "r"},
    {true, "", "$T r = all[1]; if (k > 3) r = all[2];", "r"},
    {true, "", "$T r = all[1]; switch (k) { case 4: r = all[2]; break; }", "r"},
    {true, "", "$T r = all[0]; for (int i = 0; i < k; ++i) r = all[i];", "r"},
    {true, "", "$T r[2] = {all[5], all[3]};", "r[k]"},
    {true, "$T pick(int x) { if (x > 3) return all[u]; return all[2]; }", "", "pick(k)"},
    {true, "static $T r; void pick() { r = all[2]; }", "r = all[1]; if (k > 3) pick();", "r"},
    {true, "", "$T r = all[1]; if (WaveIsFirstLane()) r = all[2];", "r"},
    {true, "", "$T r = ResourceDescriptorHeap[MARK(k)];", "r"},
    {false, "", "$T r = all[1]; if (u > 3) r = all[2];", "r"},
    {false, "", "$T r = all[k]; if (u > 3) r = all[k + 1];", "r"},
    {false, "", "$T r = all[0]; for (int i = 0; i < u; ++i) r = all[i];", "r"},
    {false, "", "$T r[2] = {all[5], all[3]};", "r[u]"},
    {false, "$T same($T r) { return r; }", "if (k > 3) discard;", "same(all[k])"},
};

std::string body_of(const Descriptor& descriptor, const Way& way) {
  return formatted("float sum = 0.0; {} sum += float({});", way.before,
                   fill(descriptor.use, "$R", way.resource));
}

std::string glsl_indexer(const Descriptor& descriptor, const Way& way) {
  return formatted(R"(#version 460
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_KHR_shader_subgroup_ballot : require
#define MARK nonuniformEXT
#define FIRST subgroupBroadcastFirst
#define STATIC
layout(location = 0) flat in int k; layout(location = 0) out float result;
layout(push_constant) uniform P {{ int u; }};
layout(binding = 1) {} {}
void main() {{ {} result = sum; }})",
                   descriptor.declaration, way.globals, body_of(descriptor, way));
}

std::string hlsl_indexer(const Descriptor& descriptor, const Way& way) {
  const std::string_view declaration = descriptor.declaration;
  const std::string_view type = declaration.substr(0, declaration.find(' '));
  const std::string text = formatted(R"(#define MARK NonUniformResourceIndex
#define FIRST WaveReadLaneFirst
#define STATIC static
cbuffer C {{ int u; }};
{} {}
float main(nointerpolation int k : K) : SV_Target {{ {} return sum; }})",
                                     declaration, way.globals, body_of(descriptor, way));
  return fill(fill(text, "$T", type), "ResourceDescriptorHeap",
              type == "SamplerState" ? "SamplerDescriptorHeap" : "ResourceDescriptorHeap");
}

// Whether a pointer or a descriptor comes from an array of descriptors, by an index that varies.
bool is_chosen(const Listing& module, u32 id) {
  const Instruction& inst = module[id];
  switch (inst.op) {
    case Op::SampledImage: return is_chosen(module, inst[0]) || is_chosen(module, inst[1]);
    case Op::Load:
    case Op::Image:
    case Op::ImageTexelPointer: return is_chosen(module, inst[0]);
    case Op::AccessChain: {
      using enum spv::StorageClass;
      const spv::StorageClass storage = module.storage_of(id);
      if (storage != UniformConstant && storage != Uniform && storage != StorageBuffer)
        return false;
      const Op pointee = module[module[module[inst[0]].type][1]].op;
      return (pointee == Op::TypeArray || pointee == Op::TypeRuntimeArray) &&
             module[inst[1]].op != Op::Constant;
    }
    default: return false;
  }
}

// Vulkan looks for the decoration on the operand of the access itself.
std::string marks_of_accesses(const Listing& module) {
  std::string marks;
  for (const Instruction& inst : module.all()) {
    const bool is_access =
        inst.op == Op::Load ? module.storage_of(inst[0]) != spv::StorageClass::UniformConstant
                            : inst.op == Op::ImageSampleExplicitLod || inst.op == Op::ImageFetch ||
                                  inst.op == Op::ImageRead || inst.op == Op::AtomicIAdd;
    if (is_access && is_chosen(module, inst[0]))
      marks += module.has(spv::Decoration::NonUniform, inst[0]) ? "marked " : "plain ";
  }
  return marks;
}

void expect_marks(const Descriptor& descriptor, const Way& way, const Words& optimized,
                  const Words& as_written) {
  const char* origins[] = {"optimized", "as written", "from SPIR-V"};
  u32 origin = 0;
  for (const Words& words : {optimized, as_written, optimize(as_written)}) {
    SCOPED_TRACE(origins[origin++]);
    const Listing module(words);
    EXPECT_EQ(marks_of_accesses(module), way.is_marked ? "marked " : "plain ");
    EXPECT_EQ(module.declares(descriptor.capability), way.is_marked);
  }
}

// Tries the first way with every kind of descriptor, and each other way with two kinds. All pairs
// would take long and add little.
template <class Check>
void for_each_pair(std::span<const Descriptor> descriptors, std::span<const Way> ways,
                   Check check) {
  for (size_t i = 0; i < ways.size(); ++i) {
    for (size_t kind = 0; kind < descriptors.size(); ++kind) {
      if (i == 0 || kind == 0 || kind == 1 + i % (descriptors.size() - 1))
        check(descriptors[kind], ways[i]);
    }
  }
}

TEST(NonUniformMarks, ReachTheAccessInGlsl) {
  const auto check = [](const Descriptor& descriptor, const Way& way) {
    const std::string source = glsl_indexer(descriptor, way);
    SCOPED_TRACE(source);
    expect_marks(descriptor, way, build("index.frag", source, "-O --target-env=vulkan1.2"),
                 build("index.frag", source, "-O0 --target-env=vulkan1.2"));
  };
  for_each_pair(kGlslDescriptors, kSharedWays, check);
  for_each_pair(kGlslDescriptors, kGlslWays, check);
}

TEST(NonUniformMarks, ReachTheAccessInHlsl) {
  const auto check = [](const Descriptor& descriptor, const Way& way) {
    const std::string source = hlsl_indexer(descriptor, way);
    const std::string flags = "-spirv -T ps_6_6 -fspv-target-env=vulkan1.2";
    SCOPED_TRACE(source);
    expect_marks(descriptor, way, build("index.hlsl", source, flags),
                 build("index.hlsl", source, flags + " -Od"));
  };
  for_each_pair(kHlslDescriptors, kSharedWays, check);
  for_each_pair(kHlslDescriptors, kHlslWays, check);
}

TEST(NonUniformMarks, GoOnlyToTheCallThatHasOne) {
  const Way way{true, "float fetch(int i) { return textureLod(all[i], vec2(0), 0).x; }",
                "sum = fetch(MARK(k)); sum += fetch(k + 1);", "all[MARK(3)]"};
  const Listing module(build("index.frag", glsl_indexer(kGlslDescriptors[0], way), "-O"));
  EXPECT_EQ(marks_of_accesses(module), "marked plain ");
}

TEST(NonUniformMarks, AreNotNeededByALocalCopyOfBuffers) {
  const Listing module(build("copy.hlsl", R"(struct View { float4 tint; };
ConstantBuffer<View> views[2];
float4 main(nointerpolation uint k : K) : SV_Target {
  View local[2] = {views[0], views[1]};
  return local[k].tint;
})",
                             "-spirv -T ps_6_0"));
  EXPECT_EQ(marks_of_accesses(module), "");
  EXPECT_EQ(module.count(Op::Variable), 4U);
}

TEST(NonUniformMarks, DoNotKeepAnIndexFromBecomingAConstant) {
  const Listing module(build("unroll.hlsl", R"(Texture2D a, b, unused[2];
float4 main() : SV_Target {
  Texture2D both[2] = {a, b};
  float4 sum = 0;
  [unroll] for (int i = 0; i < 2; ++i) sum += both[NonUniformResourceIndex(i)].Load(0);
  return sum;
})",
                             "-spirv -T ps_6_0"));
  EXPECT_EQ(module.count(Op::ImageFetch), 2U);
  EXPECT_FALSE(module.has(spv::Decoration::NonUniform));
}

// Other compilers decorate only some of the steps from the index to the access.
TEST(NonUniformMarks, AreReadFromAnyStep) {
  const std::string text = R"(OpCapability Shader
OpCapability ShaderNonUniform
OpCapability StorageBufferArrayNonUniformIndexing
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %lane %all
OpExecutionMode %main LocalSize 4 1 1
OpDecorate %lane BuiltIn LocalInvocationIndex
OpDecorate %all DescriptorSet 0
OpDecorate %all Binding 0
OpDecorate %B Block
OpMemberDecorate %B 0 Offset 0
OpDecorate $STEP NonUniform
%void = OpTypeVoid
%signature = OpTypeFunction %void
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%four = OpConstant %uint 4
%B = OpTypeStruct %uint
%Bs = OpTypeArray %B %four
%to_input = OpTypePointer Input %uint
%to_Bs = OpTypePointer StorageBuffer %Bs
%to_B = OpTypePointer StorageBuffer %B
%to_uint = OpTypePointer StorageBuffer %uint
%lane = OpVariable %to_input Input
%all = OpVariable %to_Bs StorageBuffer
%main = OpFunction %void None %signature
%start = OpLabel
%index = OpLoad %uint %lane
%block = OpAccessChain %to_B %all %index
%member = OpAccessChain %to_uint %block %zero
%copy = OpCopyObject %to_uint %member
%old = OpAtomicIAdd %uint %copy %one %zero %one
OpReturn
OpFunctionEnd)";
  for (const char* step : {"%index", "%block", "%member", "%copy"}) {
    const Words input = assemble(fill(text, "$STEP", step), "vulkan1.2");
    for (const char* level : {"-O0", "-O"})
      EXPECT_EQ(marks_of_accesses(Listing(optimize(input, level))), "marked ") << step << level;
  }
}

}  // namespace
}  // namespace shale::test::sweep
