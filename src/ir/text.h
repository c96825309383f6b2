#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "ir/module.h"

// The IR as text, for people and for the tests of passes. It is internal and may change.
// docs/architecture.md shows an example.
namespace shale::ir {

std::string print(const Module& module);

// Reads the output of `print` into an empty module. Returns "line N: why" on failure, and an empty
// string otherwise. It checks only the syntax; verify.h checks the rest.
std::string parse(std::string_view text, Module& module);

// Spellings that the printer and the parser share.
constexpr std::string_view kScalarNames[] = {
    "bool", "i8",  "u8",   "i16",  "u16",  "i32",  "u32",  "i64",  "u64",   "f16",
    "f32",  "f64", "bf16", "e4m3", "e5m2", "e2m1", "e3m2", "e2m3", "ue8m0", "mint8"};
constexpr std::string_view kFlagNames[] = {"precise", "relaxed",  "nonuniform", "volatile",
                                           "default", "saturate", "pinned"};
constexpr std::pair<TypeId, std::string_view> kNamedTypes[] = {
    {TypeId::Void, "void"},
    {TypeId::String, "string"},
    {TypeId::AccelerationStructure, "acceleration_structure"},
    {TypeId::RayQuery, "ray_query"},
    {TypeId::HitObjectNV, "hit_object_nv"},
    {TypeId::HitObjectEXT, "hit_object"},
    {TypeId::Sampler, "sampler"},
    {TypeId::ShadowSampler, "shadow_sampler"}};

}  // namespace shale::ir
