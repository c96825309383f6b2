// The variables that only OpenGL has: its fixed-function state, and the old colour outputs.
#include <algorithm>
#include <iterator>
#include <span>
#include <string_view>
#include <vector>

#include "front/glsl/builtins/builtin_variables.h"
#include "front/glsl/check/declarations.h"
#include "front/glsl/check/extension_rules.h"

namespace shale::glsl {
namespace {

using namespace stages;
using ir::kFloat;
using ir::kInt;
using spv::BuiltIn;

constexpr TypeId kVec3 = ir::numeric_type(Scalar::F32, 3), kVec4 = ir::numeric_type(Scalar::F32, 4),
                 kMat4 = ir::matrix_type(Scalar::F32, 4, 4);
constexpr Storage kIn = Storage::In, kOut = Storage::Out;
constexpr u8 kUnsized = BuiltInVariable::kUnsized;
constexpr u32 kMostTextureCoordinates = 8;

constexpr Availability kColours = always().in(kFrag).only(variant::kLegacy),
                       kSecondColours =
                           with(EXT_blend_func_extended).in(kFrag).only(variant::kLegacy),
                       kAttributes = kFixedFunction.in(kVert),
                       kFixedFunctionOutputs = kFixedFunction.in(kVert | kTese | kGeom),
                       kFixedFunctionInputs = kFixedFunction.in(kFrag);
constexpr Availability of_vertices(Availability feature) {
  return feature.in(kVert).only(variant::kOpenGl);
}
constexpr Availability kDepthFetch =
    with(ARM_shader_framebuffer_fetch_depth_stencil).in(kFrag).only(variant::kOpenGl);
constexpr Availability kBoxes = with(EXT_primitive_bounding_box).in(kTesc).only(variant::kOpenGl);

constexpr BuiltInVariable kVariables[] = {
    {"gl_VertexID", BuiltIn::VertexId, kInt, kIn, of_vertices(kFullIntegers)},
    {"gl_InstanceID", BuiltIn::InstanceId, kInt, kIn,
     of_vertices(since(140, 300, EXT_gpu_shader4, EXT_draw_instanced, ARB_draw_instanced))},
    {"gl_InstanceIDARB", BuiltIn::InstanceId, kInt, kIn, of_vertices(with(ARB_draw_instanced))},
    {"gl_FragDepthEXT", BuiltIn::FragDepth, kFloat, kOut,
     with(EXT_frag_depth).in(kFrag).only(variant::kLegacy)},
    {"gl_FragColor", kNoBuiltIn, kVec4, kOut, kColours},
    {"gl_FragData", kNoBuiltIn, kVec4, kOut, kColours, kUnsized},
    {"gl_SecondaryFragColorEXT", kNoBuiltIn, kVec4, kOut, kSecondColours},
    {"gl_SecondaryFragDataEXT", kNoBuiltIn, kVec4, kOut, kSecondColours, 1},
    {"gl_LastFragData", kNoBuiltIn, kVec4, kIn,
     kFramebufferFetch.only(variant::kOpenGl | variant::kLegacy), kUnsized},
    {"gl_LastFragColorARM", kNoBuiltIn, kVec4, kIn,
     with(ARM_shader_framebuffer_fetch).in(kFrag).only(variant::kOpenGl)},
    {"gl_LastFragDepthARM", kNoBuiltIn, kFloat, kIn, kDepthFetch},
    {"gl_LastFragStencilARM", kNoBuiltIn, kInt, kIn, kDepthFetch},
    {"gl_BoundingBox", kNoBuiltIn, kVec4, kOut, since(kNever, 320).in(kTesc).only(variant::kOpenGl),
     2, qualifier::kPatch},
    {"gl_BoundingBoxEXT", kNoBuiltIn, kVec4, kOut, kBoxes, 2, qualifier::kPatch},
    {"gl_BoundingBoxOES", kNoBuiltIn, kVec4, kOut, kBoxes, 2, qualifier::kPatch},

    {"gl_Vertex", kNoBuiltIn, kVec4, kIn, kAttributes},
    {"gl_Normal", kNoBuiltIn, kVec3, kIn, kAttributes},
    {"gl_Color", kNoBuiltIn, kVec4, kIn, kFixedFunction.in(kVert | kFrag)},
    {"gl_SecondaryColor", kNoBuiltIn, kVec4, kIn, kFixedFunction.in(kVert | kFrag)},
    {"gl_FogCoord", kNoBuiltIn, kFloat, kIn, kAttributes},
    {"gl_MultiTexCoord0", kNoBuiltIn, kVec4, kIn, kAttributes},
    {"gl_MultiTexCoord1", kNoBuiltIn, kVec4, kIn, kAttributes},
    {"gl_MultiTexCoord2", kNoBuiltIn, kVec4, kIn, kAttributes},
    {"gl_MultiTexCoord3", kNoBuiltIn, kVec4, kIn, kAttributes},
    {"gl_MultiTexCoord4", kNoBuiltIn, kVec4, kIn, kAttributes},
    {"gl_MultiTexCoord5", kNoBuiltIn, kVec4, kIn, kAttributes},
    {"gl_MultiTexCoord6", kNoBuiltIn, kVec4, kIn, kAttributes},
    {"gl_MultiTexCoord7", kNoBuiltIn, kVec4, kIn, kAttributes},
    {"gl_ClipVertex", kNoBuiltIn, kVec4, kOut, kFixedFunctionOutputs},
    {"gl_FrontColor", kNoBuiltIn, kVec4, kOut, kFixedFunctionOutputs},
    {"gl_BackColor", kNoBuiltIn, kVec4, kOut, kFixedFunctionOutputs},
    {"gl_FrontSecondaryColor", kNoBuiltIn, kVec4, kOut, kFixedFunctionOutputs},
    {"gl_BackSecondaryColor", kNoBuiltIn, kVec4, kOut, kFixedFunctionOutputs},
    {"gl_TexCoord", kNoBuiltIn, kVec4, kOut, kFixedFunctionOutputs, kUnsized},
    {"gl_TexCoord", kNoBuiltIn, kVec4, kIn, kFixedFunctionInputs, kUnsized},
    {"gl_FogFragCoord", kNoBuiltIn, kFloat, kOut, kFixedFunctionOutputs},
    {"gl_FogFragCoord", kNoBuiltIn, kFloat, kIn, kFixedFunctionInputs},
};

// A uniform of the fixed-function pipeline. If `type` is kStruct, `structure` names its type.
struct State {
  std::string_view name;
  TypeId type;
  u32 length = 0;
  std::string_view structure = {};
  std::string_view members = {};  // names of floats; a digit after a name makes it a vector
};

constexpr std::string_view kMaterial = "emission4 ambient4 diffuse4 specular4 shininess",
                           kProducts = "ambient4 diffuse4 specular4";
constexpr TypeId kStruct = TypeId::None;

constexpr State kStates[] = {
    {"gl_DepthRange", kStruct, 0, "gl_DepthRangeParameters", "near far diff"},
    {"gl_NumSamples", kInt},
    {"gl_ModelViewMatrix", kMat4},
    {"gl_ProjectionMatrix", kMat4},
    {"gl_ModelViewProjectionMatrix", kMat4},
    {"gl_TextureMatrix", kMat4, 8},
    {"gl_NormalMatrix", ir::matrix_type(Scalar::F32, 3, 3)},
    {"gl_NormalScale", kFloat},
    {"gl_ClipPlane", kVec4, 8},
    {"gl_Point", kStruct, 0, "gl_PointParameters",
     "size sizeMin sizeMax fadeThresholdSize distanceConstantAttenuation distanceLinearAttenuation "
     "distanceQuadraticAttenuation"},
    {"gl_FrontMaterial", kStruct, 0, "gl_MaterialParameters", kMaterial},
    {"gl_BackMaterial", kStruct, 0, "gl_MaterialParameters", kMaterial},
    {"gl_LightSource", kStruct, 8, "gl_LightSourceParameters",
     "ambient4 diffuse4 specular4 position4 halfVector4 spotDirection3 spotExponent spotCutoff "
     "spotCosCutoff constantAttenuation linearAttenuation quadraticAttenuation"},
    {"gl_LightModel", kStruct, 0, "gl_LightModelParameters", "ambient4"},
    {"gl_FrontLightModelProduct", kStruct, 0, "gl_LightModelProducts", "sceneColor4"},
    {"gl_BackLightModelProduct", kStruct, 0, "gl_LightModelProducts", "sceneColor4"},
    {"gl_FrontLightProduct", kStruct, 8, "gl_LightProducts", kProducts},
    {"gl_BackLightProduct", kStruct, 8, "gl_LightProducts", kProducts},
    {"gl_TextureEnvColor", kVec4, 8},
    {"gl_EyePlaneS", kVec4, 8},
    {"gl_EyePlaneT", kVec4, 8},
    {"gl_EyePlaneR", kVec4, 8},
    {"gl_EyePlaneQ", kVec4, 8},
    {"gl_ObjectPlaneS", kVec4, 8},
    {"gl_ObjectPlaneT", kVec4, 8},
    {"gl_ObjectPlaneR", kVec4, 8},
    {"gl_ObjectPlaneQ", kVec4, 8},
    {"gl_Fog", kStruct, 0, "gl_FogParameters", "color4 density start end scale"},
};

TypeId state_struct(TypeTable& types, SymbolTable& symbols, const State& state) {
  const Name name = types.env.names.intern(state.structure);
  if (const Symbol* known = symbols.find(name)) return known->type;
  std::vector<Field> fields;
  for (std::string_view rest = state.members; !rest.empty();) {
    std::string_view member = rest.substr(0, rest.find(' '));
    rest.remove_prefix(std::min(member.size() + 1, rest.size()));
    Field& field = fields.emplace_back();
    field.type = member.ends_with('4') ? kVec4 : member.ends_with('3') ? kVec3 : kFloat;
    field.name = types.env.names.intern(member.substr(0, member.find_first_of("34")));
    field.qualifiers.precision = Precision::High;
  }
  const TypeId type =
      declare_built_in_struct(types, symbols, state.structure, types.env.arena.copy<Field>(fields));
  symbols.declare_global(name, Symbol::Kind::Type)->type = type;
  return type;
}

const Variable* written_output(const ShaderInterface& shader, auto matches) {
  const auto found = std::ranges::find_if(shader.globals(), [&](const Variable* global) {
    return global->qualifiers.storage == kOut && global->is_written && matches(*global);
  });
  return found == shader.globals().end() ? nullptr : *found;
}

// gl_FragColor, gl_FragData and the shader's first output all have location 0. If one of the two
// built-ins is never written, it becomes a private variable, so that the locations do not clash.
void privatize_unwritten_colours(const ShaderInterface& shader) {
  for (Variable* global : shader.globals()) {
    if (global->is_written || (global->name != "gl_FragColor" && global->name != "gl_FragData"))
      continue;
    global->qualifiers = {};
  }
}

}  // namespace

std::span<const BuiltInVariable> opengl_variables() { return kVariables; }

bool declare_built_in_type(TypeTable& types, SymbolTable& symbols, std::string_view name) {
  if (declare_footprint_type(types, symbols, name) != TypeId::None) return true;
  const State* state = std::ranges::find(kStates, name, &State::structure);
  const bool exists = state != std::end(kStates) &&
                      types.env.is(state == kStates ? variant::kOpenGl : variant::kFixedFunction);
  if (exists) state_struct(types, symbols, *state);
  return exists;
}

Variable* declare_built_in_uniform(TypeTable& types, SymbolTable& symbols, ShaderInterface& shader,
                                   std::string_view name, Loc loc) {
  std::string_view plain = name;
  for (const std::string_view form : {"Transpose", "Inverse"}) {
    if (plain.ends_with(form)) plain.remove_suffix(form.size());
  }
  const State* state = std::ranges::find(kStates, plain, &State::name);
  if (state == std::end(kStates) || (plain != name && state->type != kMat4)) return nullptr;
  if (state->name == "gl_DepthRange" || state->name == "gl_NumSamples") {
    types.env.require(
        (state->type == kInt ? since(400, 320, ARB_sample_shading, OES_sample_variables).in(kFrag)
                             : always())
            .only(variant::kOpenGl),
        loc, name);
  } else {
    types.env.require_or_warn(kFixedFunction, loc, name, "add 'compatibility' to #version");
  }
  const TypeId element =
      state->type == kStruct ? state_struct(types, symbols, *state) : state->type;
  Qualifiers qualifiers;
  qualifiers.storage = Storage::Uniform;
  shader.note_opengl_uniform();
  Variable* variable = add_global(
      types.env, shader, qualifiers, name,
      state->length == 0 ? element : types.module.array_type(element, state->length), Loc::None);
  variable->precision = state->type == kStruct ? Precision::None : Precision::High;
  return variable;
}

bool is_colour_array(const Variable& variable) {
  return variable.built_in != nullptr && variable.name.ends_with("FragData");
}

u32 draw_buffer_count(const Environment& env) {
  return env.has(since(0, 300, EXT_draw_buffers)) ? 8 : 1;
}

void check_opengl_outputs(const TypeTable& types, const ShaderInterface& shader) {
  for (const Variable* global : shader.globals()) {
    const u32 most =
        is_colour_array(*global) ? draw_buffer_count(types.env) : kMostTextureCoordinates;
    if ((is_colour_array(*global) || global->name == "gl_TexCoord") &&
        std::max(global->implicit.length, types[global->type].count) > most)
      types.env.error(global->loc, "'{}' has at most {} element{}", global->name, most,
                      most == 1 ? "" : "s");
  }
  privatize_unwritten_colours(shader);
  if (!types.env.is_opengl()) return;
  const auto named = [&](std::string_view name) {
    return written_output(shader, [&](const Variable& output) { return output.name == name; });
  };
  if (!types.env.in(kFrag)) return;
  const Variable* own =
      written_output(shader, [](const Variable& output) { return output.built_in == nullptr; });
  if ((named("gl_FragColor") != nullptr ? 1 : 0) + (named("gl_FragData") != nullptr ? 1 : 0) +
          (own != nullptr ? 1 : 0) >
      1)
    types.env.error(
        Loc::None,
        "a shader can write only one of gl_FragColor, gl_FragData and outputs of its own");
  const auto is_own = [](const Variable* global) {
    return global->qualifiers.storage == kOut && global->built_in == nullptr;
  };
  if (!types.env.version.es || std::ranges::count_if(shader.globals(), is_own) < 2 ||
      types.env.has(EXT_blend_func_extended))
    return;
  for (const Variable* global : shader.globals()) {
    if (is_own(global) && !global->qualifiers.layout->has(Key::Location))
      types.env.error(global->loc, "in ES, each of several outputs needs 'layout(location = N)'");
  }
}

}  // namespace shale::glsl
