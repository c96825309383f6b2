// How the memory qualifiers of a variable or a member map to SPIR-V's decorations.
#pragma once

#include "ir/module.h"

namespace shale::ir::memory {

struct Spelling {
  u16 qualifier;
  spv::Decoration decoration;
};

constexpr Spelling kSpellings[] = {{kRestrict, spv::Decoration::Restrict},
                                   {kReadOnly, spv::Decoration::NonWritable},
                                   {kWriteOnly, spv::Decoration::NonReadable},
                                   {kCoherent, spv::Decoration::Coherent},
                                   {kVolatile, spv::Decoration::Volatile}};

// The qualifier that a decoration stands for, or 0.
constexpr u16 qualifier_of(spv::Decoration decoration) {
  for (const Spelling& spelling : kSpellings) {
    if (spelling.decoration == decoration) return spelling.qualifier;
  }
  return 0;
}

// Gives the qualifiers in kSpellings that a declaration with `qualifiers` gets decorations for.
inline u16 decorated_qualifiers(const Module& module, u16 qualifiers) {
  const u32 access = qualifiers & (kRestrict | kReadOnly | kWriteOnly);
  // The Vulkan memory model puts coherence and volatility on each access instead.
  if (module.vulkan_memory_model) return static_cast<u16>(access);
  // In GLSL and HLSL, but not in SPIR-V input, volatile implies coherent.
  const u32 coherent = kAnyCoherent | (module.requirements_are_complete ? 0 : kVolatile);
  return static_cast<u16>(access | (qualifiers & kVolatile) |
                          ((qualifiers & coherent) != 0 ? kCoherent : 0));
}

}  // namespace shale::ir::memory
