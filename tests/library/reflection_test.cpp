// The typed reflection, through the public headers alone.
#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <shale/reflection.hpp>
#include <stdexcept>
#include <tuple>

namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Flags = std::vector<std::string>;

template <class T>
const T& named(shale::Items<T> items, const char* name) {
  const T* found = items.find(name);
  if (found == nullptr) throw std::runtime_error(std::string("nothing is called ") + name);
  return *found;
}

shale::Result reflected(const char* path, const char* source, const Flags& flags) {
  shale::Result result = shale::compile_with_reflection(path, source, flags);
  if (!result) throw std::runtime_error(std::string(result.messages()));
  return result;
}

template <class T>
std::vector<T> values_of(const void* bytes, size_t size) {
  std::vector<T> values(size / sizeof(T));
  if (size != 0) std::memcpy(values.data(), bytes, size);
  return values;
}

// Compares a reflection with the decorations in the words, which it reads without shale's help.
class WrittenModule {
 public:
  explicit WrittenModule(const std::vector<uint32_t>& words) {
    for (size_t at = 5; at < words.size(); at += words[at] >> 16) {
      const uint32_t opcode = words[at] & 0xFFFF, count = words[at] >> 16;
      const uint32_t* in = words.data() + at + 1;
      if (opcode == kDecorate) decorations_[{in[0], SHALE_NONE, in[1]}] = count > 3 ? in[2] : 1;
      if (opcode == kMemberDecorate) decorations_[{in[0], in[1], in[2]}] = count > 4 ? in[3] : 1;
      if (opcode >= kTypeArray && opcode <= kTypePointer) parts_[in[0]] = {in + 1, in + count - 1};
      if (opcode == kVariable) pointers_[in[1]] = in[0];
      if (opcode == kDecorate && in[1] == kBinding) ++binding_count;
    }
  }

  void check(const shale_resource& resource) {
    SCOPED_TRACE(resource.name);
    EXPECT_EQ(resource.set, decoration(resource.spirv_id, kDescriptorSet));
    EXPECT_EQ(resource.binding, decoration(resource.spirv_id, kBinding));
    check(resource.array_type != nullptr ? *resource.array_type : *resource.type,
          parts_.at(pointers_.at(resource.spirv_id)).at(1));
  }

  size_t binding_count = 0, checked_members = 0;

 private:
  enum : uint32_t {
    kTypeArray = 28,
    kTypePointer = 32,
    kVariable = 59,
    kDecorate = 71,
    kMemberDecorate = 72
  };
  enum : uint32_t {
    kRowMajor = 4,
    kArrayStride = 6,
    kMatrixStride = 7,
    kBinding = 33,
    kDescriptorSet = 34,
    kOffset = 35
  };

  uint32_t decoration(uint32_t id, uint32_t kind, uint32_t member = SHALE_NONE) const {
    const auto found = decorations_.find({id, member, kind});
    return found != decorations_.end() ? found->second : SHALE_NONE;
  }

  void check(const shale_type& type, uint32_t id) {
    if (type.kind == SHALE_TYPE_ARRAY) {
      EXPECT_EQ(type.stride != 0 ? type.stride : SHALE_NONE, decoration(id, kArrayStride));
      return check(*type.element, parts_.at(id).at(0));
    }
    if (type.kind != SHALE_TYPE_STRUCT) return;
    ASSERT_EQ(type.member_count, parts_.at(id).size());
    for (uint32_t i = 0; i < type.member_count; ++i, ++checked_members) {
      const shale_member& member = *type.members[i];
      const shale_type* leaf = member.type;
      while (leaf->kind == SHALE_TYPE_ARRAY) leaf = leaf->element;
      EXPECT_EQ(member.offset, decoration(id, kOffset, i)) << member.name;
      EXPECT_EQ(leaf->kind == SHALE_TYPE_MATRIX ? leaf->stride : SHALE_NONE,
                decoration(id, kMatrixStride, i))
          << member.name;
      EXPECT_EQ(leaf->is_row_major != 0, decoration(id, kRowMajor, i) == 1) << member.name;
      check(*member.type, parts_.at(id).at(i));
    }
  }

  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, uint32_t> decorations_;
  std::map<uint32_t, std::vector<uint32_t>> parts_;  // the operands of arrays, structs and pointers
  std::map<uint32_t, uint32_t> pointers_;            // the types of variables
};

constexpr const char* kCompute = R"(#version 460
  #extension GL_EXT_buffer_reference : require
  #extension GL_EXT_nonuniform_qualifier : require
  layout(local_size_x = 8, local_size_y_id = 4) in;
  layout(constant_id = 2) const int kTaps = 3;
  layout(constant_id = 7) const float kGain = 0.5;
  struct Bone { mat2x3 pose; float scale[2]; };
  layout(buffer_reference) buffer Node;
  layout(buffer_reference) buffer Node { Node next; float weight; };
  layout(push_constant) uniform Push { layout(offset = 16) Node head; uint idle; } push;
  layout(binding = 1, row_major) uniform Rig { Bone bones[2]; bool is_lit; float taps[kTaps]; };
  layout(set = 2, binding = 0, std430) writeonly buffer Out { Bone bone; float sums[]; } results[6];
  layout(set = 3, binding = 0) uniform texture2D all[];
  layout(binding = 2) uniform samplerShadow shadow;
  layout(binding = 3, rg16f) readonly uniform image2DArray heights;
  layout(binding = 4) uniform usamplerBuffer table;
  layout(binding = 5) uniform sampler3D dead;
  void main() {
    float sum = push.head.next.weight * kGain + imageLoad(heights, ivec3(0)).x + bones[1].scale[0];
    sum += textureLod(sampler2DShadow(all[gl_WorkGroupID.x], shadow), vec3(0), 0.0);
    results[5].sums[texelFetch(table, 0).x] = sum + taps[0];
  })";

constexpr const char* kPixel = R"(
  struct Light { float3 direction; half strength; row_major float2x3 turn; };
  struct Particle { float3 at; uint age; float4x3 pose; };
  cbuffer Frame : register(b1, space2) {
    float4x3 view; float weights[3]; bool is_lit; float1 one; int2x3 grid; Light sun;
    row_major float3x2 skew; float last;
  };
  float exposure = 1.5;
  Texture2D<float3> albedo[4] : register(t3, space1);
  Texture2DMS<uint2, 4> ids : register(t9);
  Texture2D<float> depth : register(t10);
  RWTexture2D<unorm float4> target : register(u2);
  SamplerState plain : register(s0);
  SamplerComparisonState shadow : register(s5);
  RWStructuredBuffer<Particle> particles : register(u4);
  AppendStructuredBuffer<float2> found : register(u6);
  ByteAddressBuffer raw : register(t11);
  Buffer<int> table : register(t12);
  struct Input {
    float4 position : SV_Position; float2 uv[2] : TEXCOORD3; nointerpolation uint1 kind : Kind;
    float2 near : SV_ClipDistance0; float far : SV_ClipDistance1;
  };
  float4 shade(Input input, bool is_front : SV_IsFrontFace, out float z : SV_Depth) : SV_Target1 {
    z = depth.SampleCmpLevelZero(shadow, input.uv[1], last) + input.near.x + input.far;
    particles[particles.IncrementCounter()].age = raw.Load(0) + table[0] + ids.Load(0, 0).x;
    found.Append(input.position.xy);
    target[uint2(0, 0)] = exposure;
    return float4(albedo[1].Sample(plain, input.uv[0]) * sun.strength, is_front + input.kind);
  })";

Flags pixel_flags(const Flags& more) {
  Flags flags{"-T", "ps_6_0", "-E", "shade", "-w"};
  flags.insert(flags.end(), more.begin(), more.end());
  return flags;
}

TEST(TypedReflection, AgreesWithTheWordsAndDoesNotChangeThem) {
  const std::tuple<const char*, const char*, Flags> compiles[] = {
      {"a.comp", kCompute, {"--target-env=vulkan1.2"}},
      {"a.comp", kCompute, {"--target-env=vulkan1.3", "-O0"}},
      {"a.hlsl", kPixel, pixel_flags({})},
      {"a.hlsl", kPixel, pixel_flags({"-fvk-use-dx-layout", "-fvk-t-shift", "20", "all"})},
      {"a.hlsl", kPixel, pixel_flags({"-fvk-use-scalar-layout", "-Zpr", "-O0"})}};
  for (const auto& [path, source, flags] : compiles) {
    SCOPED_TRACE(flags.back());
    const shale::Result result = reflected(path, source, flags);
    const shale::Result plain = shale::compile(path, source, flags);
    EXPECT_EQ(result.words(), plain.words());
    EXPECT_EQ(shale_get_reflection(plain.get()), nullptr);
    WrittenModule written(result.words());
    const shale_entry_point& entry = shale::entry_points(result)[0];
    EXPECT_EQ(entry.resource_count, written.binding_count);
    for (const shale_resource& resource : shale::resources(entry)) written.check(resource);
    if (entry.push_constants != nullptr) written.check(*entry.push_constants);
    EXPECT_GE(written.checked_members, 11U);
  }
}

TEST(TypedReflection, DescribesDescriptors) {
  const shale::Result result =
      reflected("a.comp", kCompute, {"--target-env=vulkan1.2", "-fpreserve-bindings"});
  const auto resources = shale::resources(shale::entry_points(result)[0]);
  std::vector<std::tuple<std::string, int, uint32_t, bool>> listed;
  for (const shale_resource& each : resources)
    listed.emplace_back(each.name, each.descriptor_type, each.count, each.is_used);
  EXPECT_EQ(listed,
            (decltype(listed){{"Rig", SHALE_DESCRIPTOR_UNIFORM_BUFFER, 1, true},
                              {"results", SHALE_DESCRIPTOR_STORAGE_BUFFER, 6, true},
                              {"all", SHALE_DESCRIPTOR_SAMPLED_IMAGE, 0, true},
                              {"shadow", SHALE_DESCRIPTOR_SAMPLER, 1, true},
                              {"heights", SHALE_DESCRIPTOR_STORAGE_IMAGE, 1, true},
                              {"table", SHALE_DESCRIPTOR_UNIFORM_TEXEL_BUFFER, 1, true},
                              {"dead", SHALE_DESCRIPTOR_COMBINED_IMAGE_SAMPLER, 1, false}}));
  EXPECT_TRUE(named(resources, "shadow").is_comparison);
  EXPECT_TRUE(named(resources, "results").is_write_only);
  const shale_resource& heights = named(resources, "heights");
  EXPECT_TRUE(heights.is_read_only && heights.type->is_arrayed);
  EXPECT_EQ(heights.type->format, 7U);  // Rg16f
  EXPECT_EQ(named(resources, "dead").type->dimension, SHALE_DIM_3D);
}

TEST(TypedReflection, DescribesBlocksAndConstants) {
  const shale::Result result = reflected("a.comp", kCompute, {"--target-env=vulkan1.2"});
  const shale_entry_point& entry = shale::entry_points(result)[0];
  EXPECT_EQ(entry.stage, uint32_t{SHALE_STAGE_COMPUTE});
  EXPECT_THAT(entry.workgroup_size, ElementsAre(8, 1, 1));
  EXPECT_THAT(entry.workgroup_size_constant_ids, ElementsAre(SHALE_NONE, 4, SHALE_NONE));
  EXPECT_EQ(named(shale::specialization_constants(result), "kGain").default_bits, 0x3F000000U);

  // In std140 and row-major, a Bone is three rows of 16 bytes and two floats 16 bytes apart.
  const shale_resource& rig = named(shale::resources(entry), "Rig");
  EXPECT_THAT(values_of<uint8_t>(rig.used_members, 3), ElementsAre(1, 0, 1));
  EXPECT_EQ(rig.block_size, 160 + 16 + 3 * 16U);
  const auto members = shale::members(*rig.type);
  EXPECT_EQ(members[0].type->size, 80 + 48 + 16 + 4U);
  EXPECT_EQ(members[1].type->scalar, SHALE_SCALAR_BOOL);
  EXPECT_EQ(members[2].type->length, 3U);
  EXPECT_EQ(members[2].type->length_constant_id, 2U);
  // In std430 and column-major, a Bone is two columns of 16 bytes and two adjacent floats.
  EXPECT_EQ(named(shale::resources(entry), "results").type->members[0]->type->size, 40U);

  const shale_member& head = named(shale::members(*entry.push_constants->type), "head");
  EXPECT_EQ(head.offset, 16U);
  EXPECT_EQ(entry.push_constants->block_size, 28U);
  ASSERT_EQ(head.type->kind, SHALE_TYPE_REFERENCE);
  EXPECT_EQ(head.type->element->members[0]->type, head.type);
}

TEST(TypedReflection, InitializersAreBytesToCopy) {
  const char* source = R"(#version 330
    uniform float plain; uniform mat2 turn = mat2(1, 2, 3, 4); uniform bool on[2] = bool[](false, true);
    out vec4 o; void main() { o = vec4(turn[0], plain, on[1]); })";
  const shale::Result vulkan = reflected("a.frag", source, {"-w"});
  const auto members = shale::members(*shale::resources(shale::entry_points(vulkan)[0])[0].type);
  EXPECT_EQ(members[0].initializer, nullptr);
  EXPECT_THAT(values_of<float>(members[1].initializer, members[1].initializer_size),
              ElementsAre(1, 2, 0, 0, 3, 4));
  EXPECT_THAT(values_of<int>(members[2].initializer, members[2].initializer_size),
              ElementsAre(0, 0, 0, 0, 1));
  const shale::Result opengl = reflected("a.frag", source, {"--target-env=opengl"});
  const shale_resource& turn = named(shale::resources(shale::entry_points(opengl)[0]), "turn");
  EXPECT_EQ(turn.descriptor_type, SHALE_DESCRIPTOR_LOOSE_UNIFORM);
  EXPECT_THAT(values_of<float>(turn.initializer, turn.initializer_size), ElementsAre(1, 2, 3, 4));
}

// The expected registers, offsets and semantics in the next three tests are those that DXC lists
// for kPixel when it compiles to DXIL.
TEST(TypedReflection, GivesHlslResources) {
  const shale::Result result =
      reflected("a.hlsl", kPixel, pixel_flags({"-fvk-t-shift", "20", "all"}));
  const auto resources = shale::resources(shale::entry_points(result)[0]);
  std::map<std::string, std::string> listed;
  for (const shale_resource& each : resources) {
    if (each.hlsl == nullptr) continue;
    const shale_hlsl_resource& hlsl = *each.hlsl;
    listed[each.name] =
        (testing::Message() << hlsl.spelling << ' ' << hlsl.register_class
                            << static_cast<int>(hlsl.register_number) << " space" << hlsl.space
                            << " x" << each.count << (each.counter != nullptr ? " counter" : "")
                            << (each.is_comparison ? " comparison" : ""))
            .GetString();
  }
  EXPECT_EQ(listed,
            (decltype(listed){{"$Globals", "cbuffer b-1 space0 x1"},
                              {"Frame", "cbuffer b1 space2 x1"},
                              {"plain", "SamplerState s0 space0 x1"},
                              {"shadow", "SamplerComparisonState s5 space0 x1 comparison"},
                              {"albedo", "Texture2D<float3> t3 space1 x4"},
                              {"ids", "Texture2DMS<uint2, 4> t9 space0 x1"},
                              {"depth", "Texture2D<float> t10 space0 x1"},
                              {"raw", "ByteAddressBuffer t11 space0 x1"},
                              {"table", "Buffer<int> t12 space0 x1"},
                              {"target", "RWTexture2D<unorm float4> u2 space0 x1"},
                              {"particles", "RWStructuredBuffer<Particle> u4 space0 x1 counter"},
                              {"found", "AppendStructuredBuffer<float2> u6 space0 x1 counter"}}));
  EXPECT_EQ(named(resources, "albedo").binding, 23U);
  const shale_resource& found = named(resources, "found");
  EXPECT_EQ(found.hlsl->kind, SHALE_HLSL_APPEND_BUFFER);
  EXPECT_EQ(found.counter->owner, &found);
}

// Formats each member as DXC's listing does, with its offset within its own struct.
std::vector<std::string> hlsl_members(const shale_type& type) {
  std::vector<std::string> lines;
  for (const shale_member& member : shale::members(type)) {
    const char* order = member.hlsl->kind != SHALE_TYPE_MATRIX ? ""
                        : member.hlsl->is_row_major            ? "row_major "
                                                               : "column_major ";
    lines.push_back(
        (testing::Message() << order << member.hlsl->spelling << ' ' << member.offset).GetString());
  }
  return lines;
}

TEST(TypedReflection, GivesHlslMembers) {
  const shale::Result result = reflected("a.hlsl", kPixel, pixel_flags({"-fvk-use-dx-layout"}));
  const auto resources = shale::resources(shale::entry_points(result)[0]);
  const shale_resource& frame = named(resources, "Frame");
  EXPECT_THAT(
      hlsl_members(*frame.type),
      ElementsAre("column_major float4x3 0", "float[3] 48", "bool 84", "float1 88",
                  "column_major int2x3 96", "Light 144", "row_major float3x2 192", "float 232"));
  EXPECT_EQ(frame.block_size, 236U);
  EXPECT_EQ(frame.type->members[1]->type->size, 36U);
  EXPECT_THAT(hlsl_members(*frame.type->members[5]->type),
              ElementsAre("float3 0", "half 12", "row_major float2x3 16"));
  const shale_type& elements = *named(resources, "particles").type->members[0]->type;
  EXPECT_EQ(elements.stride, 64U);
  EXPECT_THAT(hlsl_members(*elements.element),
              ElementsAre("float3 0", "uint 12", "column_major float4x3 16"));
  const shale_member& exposure = *named(resources, "$Globals").type->members[0];
  EXPECT_THAT(values_of<float>(exposure.initializer, exposure.initializer_size), ElementsAre(1.5F));
}

std::vector<std::string> semantics_of(shale::Items<shale_stage_variable> variables) {
  std::vector<std::string> lines;
  for (const shale_stage_variable& variable : variables) {
    for (const shale_semantic& each : shale::semantics(variable)) {
      EXPECT_EQ(each.is_system_value != 0, std::strncmp(each.name, "SV_", 3) == 0) << each.name;
      lines.push_back((testing::Message()
                       << each.name << ' ' << each.index << ' ' << each.type->spelling << ' '
                       << each.variable << " at " << static_cast<int>(variable.location))
                          .GetString());
    }
  }
  return lines;
}

TEST(TypedReflection, GivesHlslSemantics) {
  const shale::Result result =
      reflected("a.hlsl", kPixel, pixel_flags({"-fspv-entrypoint-name=main"}));
  const shale_entry_point& entry = shale::entry_points(result)[0];
  EXPECT_STREQ(entry.name, "main");
  EXPECT_STREQ(entry.hlsl_function, "shade");
  EXPECT_THAT(semantics_of(shale::inputs(entry)),
              ::testing::UnorderedElementsAre(
                  "SV_Position 0 float4 position at -1", "TEXCOORD 3 float2[2] uv at 0",
                  "Kind 0 uint1 kind at 2", "SV_ClipDistance 0 float2 near at -1",
                  "SV_ClipDistance 1 float far at -1", "SV_IsFrontFace 0 bool is_front at -1"));
  EXPECT_THAT(
      semantics_of(shale::outputs(entry)),
      ::testing::UnorderedElementsAre("SV_Target 1 float4 shade at 1", "SV_Depth 0 float z at -1"));
}

// DXC lists t3 to t5 for the textures, and chooses the sampler's register by itself.
TEST(TypedReflection, ResourcesInAStructTakeConsecutiveRegisters) {
  const shale::Result result = reflected("a.hlsl", R"(
    struct Material { Texture2D layers[2]; SamplerState filter; Texture2D mask; };
    Material m : register(t3);
    float4 main() : SV_Target { return m.layers[1].Sample(m.filter, 0) + m.mask.Load(0); })",
                                         {"-T", "ps_6_0"});
  const auto resources = shale::resources(shale::entry_points(result)[0]);
  EXPECT_EQ(named(resources, "m.layers").hlsl->register_number, 3U);
  EXPECT_EQ(named(resources, "m.filter").hlsl->register_number, SHALE_NONE);
  EXPECT_EQ(named(resources, "m.mask").hlsl->register_number, 5U);
}

TEST(TypedReflection, EachEntryPointHasItsOwnResources) {
  const shale::Result result = reflected("a.hlsl", R"(
    RWBuffer<uint> first, second;
    [shader("compute")] [numthreads(2, 1, 1)] void one() { first[0] = 1; }
    [shader("compute")] [numthreads(4, 1, 1)] void two() { second[0] = 2; })",
                                         {"-T", "lib_6_3", "-fspv-target-env=vulkan1.2"});
  for (const auto& [name, size, buffer] : {std::tuple("one", 2U, "first"), {"two", 4U, "second"}}) {
    const shale_entry_point& entry = named(shale::entry_points(result), name);
    EXPECT_EQ(entry.workgroup_size[0], size);
    ASSERT_EQ(entry.resource_count, 1U);
    EXPECT_STREQ(entry.resources[0]->name, buffer);
  }
}

TEST(TypedReflection, ASecondDescriptorNamesItsUnusedBuffer) {
  const shale::Result result = reflected("a.hlsl", R"(
    RWStructuredBuffer<float> items : register(u5); RWByteAddressBuffer total : register(u6);
    [numthreads(1, 1, 1)] void main() { total.InterlockedAdd64(0, uint64_t(items.IncrementCounter())); })",
                                         {"-T", "cs_6_6"});
  const auto resources = shale::resources(shale::entry_points(result)[0]);
  std::map<std::string, uint32_t> owners;
  for (const shale_resource& each : resources) {
    ASSERT_NE(each.owner, nullptr) << each.name;
    EXPECT_FALSE(each.owner->is_used);
    owners[each.owner->name] = each.owner->hlsl->register_number;
  }
  EXPECT_EQ(owners, (decltype(owners){{"items", 5}, {"total", 6}}));
  const shale_resource& counter = named(resources, "counter.var.items");
  EXPECT_EQ(counter.owner->counter, &counter);
}

TEST(TypedReflection, ACombinedSamplerSaysWhetherItCompares) {
  const shale::Result result = reflected("a.hlsl", R"(
    [[vk::combinedImageSampler]] Texture2D depth : register(t0);
    [[vk::combinedImageSampler]] SamplerComparisonState shadow : register(s0);
    [[vk::combinedImageSampler]] Texture2D colour : register(t1);
    [[vk::combinedImageSampler]] SamplerState plain : register(s1);
    float4 main(float3 at : AT) : SV_Target { return depth.SampleCmp(shadow, at.xy, at.z) * colour.Sample(plain, at.xy); })",
                                         {"-T", "ps_6_0"});
  const auto resources = shale::resources(shale::entry_points(result)[0]);
  const auto compares = [](const shale_resource& each) { return each.is_comparison != 0; };
  ASSERT_EQ(std::count_if(resources.begin(), resources.end(), compares), 1);
  EXPECT_STREQ(std::find_if(resources.begin(), resources.end(), compares)->name, "depth");
}

TEST(TypedReflection, IsAbsentWhereThereIsNoModule) {
  EXPECT_EQ(shale_get_reflection(nullptr), nullptr);
  EXPECT_EQ(shale::entry_points(shale::compile_with_reflection("a.comp", "wrong")).size(), 0U);
  const shale::Result text = shale::compile_with_reflection("a.comp", kCompute, {"-E"});
  EXPECT_FALSE(text);
  EXPECT_THAT(text.messages(), HasSubstr("only SPIR-V"));
}

}  // namespace
