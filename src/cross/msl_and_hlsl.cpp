#include <spirv_cross/spirv_hlsl.hpp>
#include <spirv_cross/spirv_msl.hpp>

#include "cross/compiling.h"

namespace shale::cross {

using namespace spirv_cross;

std::string write_msl(const Module& module, u32 version) {
  constexpr u32 kUsualVersion = 21;
  if (version == 0) version = kUsualVersion;
  return with_compiler<KeepingOrder<CompilerMSL>>(module, [&](CompilerMSL& compiler) {
    choose_entry(compiler, module.entry);
    CompilerMSL::Options options = compiler.get_msl_options();
    options.set_msl_version(version / 10, version % 10);
    compiler.set_msl_options(options);
    return with_short_numbers(compiler.compile());
  });
}

std::string write_hlsl(const Module& module, u32 version) {
  constexpr u32 kUsualModel = 50, kFirstWithSpaces = 51;
  return with_compiler<KeepingOrder<CompilerHLSL>>(module, [&](CompilerHLSL& compiler) {
    choose_entry(compiler, module.entry);
    const bool has_spaces =
        std::ranges::any_of(compiler.get_active_interface_variables(), [&](VariableID id) {
          return compiler.get_decoration(id, ::spv::DecorationDescriptorSet) != 0;
        });
    if (has_spaces && version != 0 && version < kFirstWithSpaces)
      throw Refusal{"descriptor sets become register spaces, which need Shader Model 5.1"};
    CompilerHLSL::Options options = compiler.get_hlsl_options();
    options.shader_model = version != 0 ? version : has_spaces ? kFirstWithSpaces : kUsualModel;
    options.point_size_compat = true;
    compiler.set_hlsl_options(options);
    compiler.remap_num_workgroups_builtin();
    return with_short_numbers(compiler.compile());
  });
}

}  // namespace shale::cross
