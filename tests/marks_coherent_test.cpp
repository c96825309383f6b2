// A loop that waits on coherent or volatile memory must read it again in each iteration. The tests
// try every kind of such memory, and every way to reach it.
#include "support/sweep.h"

namespace shale::test::sweep {
namespace {

using spirv::Instruction;

// Shader text that defines `flag()`, which reads the memory. `$Q` stands for the qualifier.
struct Reader {
  const char* text;
  bool needs_qualifier = true;
};

constexpr Reader kGlslReaders[] = {
    {"layout(binding = 1) $Q buffer B { uint f; }; uint flag() { return f; }"},
    {"layout(binding = 1) buffer B { uint other; $Q uint f; }; uint flag() { return f; }"},
    {"struct S { uvec2 v[2]; }; layout(binding = 1) buffer B { $Q S s[]; };"
     "uint flag() { return s[n].v[1].y; }"},
    {"struct S { uint a, b; }; layout(binding = 1) $Q buffer B { S s; };"
     "uint flag() { S copy = s; return copy.b; }"},
    {"layout(binding = 1) $Q buffer B { uint f; } b[4]; uint flag() { return b[n].f; }"},
    {"layout(binding = 1, r32ui) $Q uniform uimage2D i;"
     "uint flag() { return imageLoad(i, ivec2(0)).x; }"},
    {"layout(binding = 1, r32ui) $Q uniform uimage2D i[4];"
     "uint flag() { return imageLoad(i[n], ivec2(0)).x; }"},
    {"layout(binding = 1, r32ui) $Q uniform uimageBuffer i; uint flag() { return imageLoad(i, "
     "0).x; }"},
    {"layout(binding = 1, r32ui) $Q uniform uimage2D i;"
     "uint peek($Q uimage2D p) { return imageLoad(p, ivec2(0)).x; } uint flag() { return peek(i); "
     "}"},
    {"layout(binding = 1, r32ui) uniform uimage2D i;"
     "uint peek($Q uimage2D p) { return imageLoad(p, ivec2(0)).x; }"
     "uint pass(uimage2D p) { return peek(p); } uint flag() { return pass(i); }"},
    {"layout(buffer_reference) $Q buffer R { uint f; }; layout(push_constant) uniform P { R r; };"
     "uint flag() { return r.f; }"},
    {"layout(buffer_reference) buffer R { uint a; $Q uint f; };"
     "layout(push_constant) uniform P { R r; }; uint flag() { R copy = r; return copy.f; }"},
    {"layout(buffer_reference) buffer R { uint f; }; layout(push_constant) uniform P { R r; };"
     "uint peek($Q R p) { return p.f; } uint flag() { return peek(r); }"},
    {"layout(buffer_reference) buffer R { uint f; }; layout(push_constant) uniform P { R r; };"
     "uint flag() { $Q R local = r; return local.f; }"},
    {"shared uint f; uint flag() { return f; }", false},
    {"layout(binding = 1) buffer B { uint f; }; uint flag() { return atomicOr(f, 0u); }", false},
};

constexpr Reader kHlslReaders[] = {
    {"$Q RWStructuredBuffer<uint> b; uint flag() { return b[0]; }"},
    {"$Q RWStructuredBuffer<uint> b; uint flag() { return b.Load(0); }"},
    {"struct S { uint2 v[2]; }; $Q RWStructuredBuffer<S> b; uint flag() { return b[n].v[1].y; }"},
    {"$Q RWByteAddressBuffer b; uint flag() { return b.Load(4); }"},
    {"$Q RWByteAddressBuffer b; uint flag() { return b.Load2(8).y; }"},
    {"struct S { uint a, b; }; $Q RWByteAddressBuffer b; uint flag() { return b.Load<S>(8).b; }"},
    {"$Q RWTexture2D<uint> b; uint flag() { return b[uint2(0, 0)]; }"},
    {"$Q RWTexture2D<uint> b[4]; uint flag() { return b[n].Load(int2(0, 0)); }"},
    {"$Q RWBuffer<uint> b; uint flag() { return b.Load(0); }"},
    {"$Q RWStructuredBuffer<uint> b; uint peek($Q RWStructuredBuffer<uint> p) { return p[0]; }"
     "uint flag() { return peek(b); }"},
    {"$Q RWBuffer<uint> b; uint peek(RWBuffer<uint> p) { return p[0]; }"
     "uint flag() { return peek(b); }"},
    {"RWByteAddressBuffer b; uint peek($Q RWByteAddressBuffer p) { return p.Load(0); }"
     "uint flag() { return peek(b); }"},
    {"$Q RWByteAddressBuffer b; struct S { RWByteAddressBuffer m; uint peek() { return m.Load(0); "
     "} };"
     "uint flag() { S s; s.m = b; return s.peek(); }"},
    {"$Q RWBuffer<uint> b[4];"
     "uint flag() { RWBuffer<uint> p = b[0]; if (n > 3) p = b[1]; return p[0]; }"},
    {"$Q RWStructuredBuffer<uint> b; uint peek(inout uint x) { return x; }"
     "uint flag() { return peek(b[0]); }"},
    {"uint flag() { $Q RWStructuredBuffer<uint> b = ResourceDescriptorHeap[n]; return b[0]; }"},
    {"uint flag() { $Q RWTexture2D<uint> b = ResourceDescriptorHeap[n]; return b[uint2(0, 0)]; }"},
    {"groupshared uint f; uint flag() { return f; }", false},
    {"RWBuffer<uint> b; uint flag() { uint v; InterlockedOr(b[0], 0, v); return v; }", false},
};

// If the read were taken as an ordinary one, the optimizer would remove the first loop, and the
// second loop would reuse the earlier value and never end.
constexpr const char* kWaits[] = {"while (flag() == 0u) {} done = 1u;",
                                  "uint v = flag(); while (v == 0u) v = flag(); done = v;"};

std::string glsl_waiter(const std::string& reader, const std::string& wait, bool memory_model) {
  return std::string("#version 460\n#extension GL_EXT_buffer_reference : require\n") +
         (memory_model ? "#extension GL_KHR_memory_scope_semantics : require\n"
                         "#pragma use_vulkan_memory_model\n"
                       : "") +
         "layout(binding = 0) buffer Done { uint done; };\n#define n gl_WorkGroupID.x\n" + reader +
         "\nvoid main() { " + wait + " }";
}

std::string hlsl_waiter(const std::string& reader, const std::string& wait) {
  return "[[vk::binding(7, 1)]] RWStructuredBuffer<uint> result; cbuffer C { uint n; };\n"
         "#define done result[0]\n" +
         reader + "\n[numthreads(1, 1, 1)] void main() { " + wait + " }";
}

bool reads_memory(const Listing& module, const Instruction& inst) {
  using enum spv::StorageClass;
  if (inst.op != Op::Load) return inst.op == Op::ImageRead || inst.op == Op::AtomicOr;
  const spv::StorageClass storage = module.storage_of(inst[0]);
  return storage == StorageBuffer || storage == PhysicalStorageBuffer || storage == Workgroup;
}

// The first read of a buffer, an image or shared memory in the module's first loop, or null.
const Instruction* read_in_loop(const Listing& module) {
  const auto all = module.all();
  auto first = std::ranges::find(all, Op::LoopMerge, &Instruction::op);
  if (first == all.end()) return nullptr;
  const u32 merge = (*first)[0];
  while (first->op != Op::Label) --first;
  for (; first->result != merge; ++first) {
    if (reads_memory(module, *first)) return &*first;
  }
  return nullptr;
}

// Whether a decoration or a memory operand also tells the driver to repeat the read.
bool is_qualified(const Listing& module, const Instruction& read) {
  const bool is_image = read.op == Op::ImageRead;
  const size_t mask_at = is_image ? 2 : 1;
  const u32 mask = read.operands.size() > mask_at ? read[mask_at] : 0;
  if (module.declares(spv::Capability::VulkanMemoryModel))
    return (mask & (is_image ? raw(spv::ImageOperands::MakeTexelVisible)
                             : raw(spv::MemoryAccess::MakePointerVisible))) != 0;
  return module.has(spv::Decoration::Coherent) ||
         (!is_image && (mask & raw(spv::MemoryAccess::Volatile)) != 0);
}

// Checks the module that was optimized from source, and also the result of optimizing `as_written`.
void expect_wait_stays(const Reader& reader, const Words& optimized, const Words& as_written) {
  for (const Words& words : {optimized, optimize(as_written)}) {
    const Listing module(words);
    const Instruction* read = read_in_loop(module);
    ASSERT_NE(read, nullptr) << (words == optimized ? "from source" : "from SPIR-V");
    EXPECT_TRUE(!reader.needs_qualifier || is_qualified(module, *read));
  }
}

TEST(CoherentMarks, KeepAWaitInGlsl) {
  const auto at = [](const char* level, const std::string& source) {
    return build("wait.comp", source, std::string(level) + " --target-env=vulkan1.2");
  };
  for (const Reader& reader : kGlslReaders) {
    for (const char* qualifier : {"coherent", "volatile"}) {
      for (u32 form = 0; form < 4; ++form) {
        const std::string source =
            glsl_waiter(fill(reader.text, "$Q", qualifier), kWaits[form % 2], form >= 2);
        SCOPED_TRACE(source);
        expect_wait_stays(reader, at("-O", source), at("-O0", source));
      }
    }
    const std::string plain = glsl_waiter(fill(reader.text, "$Q", ""), kWaits[0], false);
    EXPECT_EQ(Listing(at("-O", plain)).count(Op::LoopMerge), reader.needs_qualifier ? 0U : 1U)
        << plain;
  }
}

TEST(CoherentMarks, KeepAWaitInHlsl) {
  const std::string target = "-spirv -T cs_6_6 -fspv-target-env=vulkan1.2 -no-warnings";
  for (const Reader& reader : kHlslReaders) {
    for (u32 form = 0; form < 4; ++form) {
      const std::string source =
          hlsl_waiter(fill(reader.text, "$Q", "globallycoherent"), kWaits[form % 2]);
      const std::string flags = target + (form >= 2 ? " -fspv-use-vulkan-memory-model" : "");
      SCOPED_TRACE(formatted("{}\n{}", flags, source));
      expect_wait_stays(reader, build("wait.hlsl", source, flags),
                        build("wait.hlsl", source, flags + " -Od"));
    }
    // Without its qualifier the loop is removed, even though another resource is coherent.
    const std::string plain =
        hlsl_waiter("globallycoherent RWBuffer<float> near;" + fill(reader.text, "$Q", ""),
                    std::string(kWaits[0]) + "near[0] = 1;");
    EXPECT_EQ(Listing(build("wait.hlsl", plain, target)).count(Op::LoopMerge),
              reader.needs_qualifier ? 0U : 1U)
        << plain;
  }
}

TEST(CoherentMarks, KeepAWaitInTheModulesOfGlslc) {
  // This takes only the readers that access their memory directly, because glslc loses the
  // qualifiers of some parameters.
  const std::span<const Reader> readers = std::span(kGlslReaders).first(8);
  std::vector<std::string> sources;
  for (const Reader& reader : readers) {
    for (u32 form = 0; form < 4; ++form)
      sources.push_back(glsl_waiter(fill(reader.text, "$Q", form == 3 ? "volatile" : "coherent"),
                                    kWaits[form % 2], form >= 2));
  }
  const std::vector<Words> modules = compile_with_glslc(sources);
  for (size_t i = 0; i < sources.size(); ++i)
    EXPECT_NE(read_in_loop(Listing(optimize(modules[i]))), nullptr) << sources[i];
}

TEST(CoherentMarks, OutliveTheParameterThatWasDecorated) {
  const std::string text = R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %flag DescriptorSet 0
OpDecorate %flag Binding 0
$MARK
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%texel = OpTypeVector %uint 4
%zero = OpConstant %uint 0
%image = OpTypeImage %uint 2D 0 0 0 2 R32ui
%pair = OpTypeVector %uint 2
%origin = OpConstantComposite %pair %zero %zero
%to_image = OpTypePointer UniformConstant %image
%of_main = OpTypeFunction %void
%of_peek = OpTypeFunction %uint %to_image
%flag = OpVariable %to_image UniformConstant
%peek = OpFunction %uint None %of_peek
%parameter = OpFunctionParameter %to_image
%body = OpLabel
%loaded = OpLoad %image %parameter
%read = OpImageRead %texel %loaded %origin
%red = OpCompositeExtract %uint %read 0
OpReturnValue %red
OpFunctionEnd
%main = OpFunction %void None %of_main
%start = OpLabel
OpBranch %loop
%loop = OpLabel
%value = OpFunctionCall %uint %peek %flag
%waits = OpIEqual %bool %value %zero
OpLoopMerge %end %again None
OpBranchConditional %waits %again %end
%again = OpLabel
OpBranch %loop
%end = OpLabel
OpReturn
OpFunctionEnd)";
  const auto with = [&](const char* mark) {
    return optimize(assemble(fill(text, "$MARK", mark), "vulkan1.1"));
  };
  const Listing marked(with("OpDecorate %parameter Coherent"));
  EXPECT_NE(read_in_loop(marked), nullptr);
  EXPECT_TRUE(marked.has(spv::Decoration::Coherent));
  EXPECT_EQ(Listing(with("")).count(Op::LoopMerge), 0U);
}

TEST(CoherentMarks, KeepEveryStore) {
  for (const char* writer :
       {"layout(binding = 1) coherent buffer B { uint f; }; void put(uint x) { f = x; }",
        "struct S { uint f; }; layout(binding = 1) buffer B { volatile S s; };"
        "void put(uint x) { s.f = x; }",
        "volatile shared uint f; void put(uint x) { f = x; }",
        "layout(buffer_reference) buffer R { uint f; }; layout(push_constant) uniform P { R r; };"
        "void poke(volatile R p, uint x) { p.f = x; } void put(uint x) { poke(r, x); }"}) {
    const std::string source = glsl_waiter(writer, "put(1u); put(2u);", false);
    EXPECT_EQ(Listing(build("put.comp", source, "-O")).count(Op::Store), 2U) << writer;
    EXPECT_EQ(Listing(optimize(build("put.comp", source, "-O0"))).count(Op::Store), 2U) << writer;
  }
}

TEST(CoherentMarks, LeaveTheOtherMembersOfABlockAlone) {
  const std::string source =
      glsl_waiter("layout(binding = 1) buffer B { coherent uint f; uint g; };",
                  "g = 1u; g = 2u; f = g;", false);
  const Listing module(build("put.comp", source, "-O"));
  EXPECT_EQ(module.count(Op::Store), 2U);
  EXPECT_EQ(module.count(Op::Load), 0U);
}

TEST(VolatileBuiltIns, AreLoadedAgainAfterAShaderCall) {
  const std::string glsl = R"(#version 460
#extension GL_EXT_ray_tracing : require
#extension GL_KHR_shader_subgroup_basic : require
layout(binding = 0) buffer B { uint lanes[]; };
layout(location = 0) callableDataEXT uint data;
void main() {
  uint before = gl_SubgroupInvocationID;
  executeCallableEXT(0, 0);
  lanes[before] = gl_SubgroupInvocationID;
})";
  const std::string hlsl = R"(RWStructuredBuffer<uint> lanes;
struct Data { uint x; };
[shader("raygeneration")] void main() {
  uint before = WaveGetLaneIndex();
  Data data = {0};
  CallShader(0, data);
  lanes[before] = WaveGetLaneIndex();
})";
  const std::string dxc = "-spirv -T lib_6_3 -fspv-target-env=vulkan1.2";
  for (const Words& words :
       {build("a.rgen", glsl, "-O"), optimize(build("a.rgen", glsl, "-O0")),
        build("a.hlsl", hlsl, dxc), optimize(build("a.hlsl", hlsl, dxc + " -Od")),
        optimize(build("a.hlsl", hlsl, dxc + " -fspv-use-vulkan-memory-model"))}) {
    const Listing module(words);
    const u32 lane = module.built_in(spv::BuiltIn::SubgroupLocalInvocationId);
    std::string order;
    for (const Instruction& inst : module.all()) {
      if (inst.op == Op::Load && inst[0] == lane) order += "load ";
      if (inst.op == Op::ExecuteCallableKHR) order += "call ";
    }
    EXPECT_EQ(order, "load call load ");
  }
}

}  // namespace
}  // namespace shale::test::sweep
