// GL_EXT_YUV_target: the colour standards, the conversions, and the rules for a YUV output.
#include <array>
#include <bit>
#include <iterator>
#include <string_view>

#include "front/glsl/builtins/builtin_variables.h"
#include "front/glsl/check/call_support.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/check/extension_rules.h"

namespace shale::glsl {
namespace yuv {
namespace {

// shale represents GLSL's enum of colour standards as a struct that holds an index into kStandards.
constexpr std::string_view kTypeName = "yuvCscStandardEXT";

struct Standard {
  std::string_view name;
  double red, blue;  // the weights of red and blue in luma
  bool is_full_range;
};

constexpr Standard kStandards[] = {{"itu_601", 0.299, 0.114, false},
                                   {"itu_601_full_range", 0.299, 0.114, true},
                                   {"itu_709", 0.2126, 0.0722, false}};

// A 3x4 matrix that is applied to the three components of a colour followed by 1.
using Affine = std::array<std::array<double, 4>, 3>;

Affine conversion(const Standard& standard, bool to_yuv) {
  const double red = standard.red, blue = standard.blue, green = 1 - red - blue;
  const double black = standard.is_full_range ? 0 : 16.0 / 255, grey = 128.0 / 255;
  const double luma = standard.is_full_range ? 1 : 219.0 / 255,
               chroma = standard.is_full_range ? 1 : 224.0 / 255;
  // U is `u` times B - Y, and V is `v` times R - Y.
  const double u = chroma / (2 * (1 - blue)), v = chroma / (2 * (1 - red));
  if (to_yuv)
    return {{{luma * red, luma * green, luma * blue, black},
             {-u * red, -u * green, u * (1 - blue), grey},
             {v * (1 - red), -v * green, -v * blue, grey}}};
  Affine rows{{{1 / luma, 0, 1 / v, 0},
               {1 / luma, -blue / (green * u), -red / (green * v), 0},
               {1 / luma, 1 / u, 0, 0}}};
  for (auto& row : rows) row[3] = -row[0] * black - (row[1] + row[2]) * grey;
  return rows;
}

ir::Value conversion_table(ir::Module& module, bool to_yuv) {
  constexpr TypeId kMatrix = ir::matrix_type(Scalar::F32, 4, 3);
  ir::ValueVector matrices;
  for (const Standard& standard : kStandards) {
    const Affine rows = conversion(standard, to_yuv);
    ir::ValueVector columns;
    for (u32 column = 0; column < 4; ++column) {
      ir::ValueVector numbers;
      for (const auto& row : rows)
        numbers.push_back(
            module.scalar(Scalar::F32, std::bit_cast<u32>(static_cast<float>(row[column]))));
      columns.push_back(module.composite(ir::numeric_type(Scalar::F32, 3), numbers));
    }
    matrices.push_back(module.composite(kMatrix, columns));
  }
  return module.composite(module.array_type(kMatrix, matrices.size()), matrices);
}

TypeId standard_type(const Environment& env, const SymbolTable& symbols) {
  const Symbol* symbol = symbols.find(env.names.intern(kTypeName));
  return symbol != nullptr ? symbol->type : TypeId::None;
}

}  // namespace
}  // namespace yuv

void declare_yuv_names(TypeTable& types, SymbolTable& symbols) {
  Field index;
  index.name = types.env.names.intern("gl_Standard");
  index.type = ir::kInt;
  index.qualifiers.precision = Precision::Medium;
  const TypeId type = declare_built_in_struct(types, symbols, yuv::kTypeName,
                                              types.env.arena.copy<Field>({&index, 1}));
  symbols.declare(types.env.names.intern(yuv::kTypeName), Loc::None, Symbol::Kind::Type)->type =
      type;
  for (u32 i = 0; i < std::size(yuv::kStandards); ++i)
    symbols
        .declare(types.env.names.intern(yuv::kStandards[i].name), Loc::None, Symbol::Kind::Constant)
        ->constant = types.module.composite(type, {types.module.int32(i)});
}

void finish_yuv(TypeTable& types, const SymbolTable& symbols, const ShaderInterface& shader) {
  const TypeId standard = yuv::standard_type(types.env, symbols);
  if (standard == TypeId::None) return;
  const Variable *target = nullptr, *other_output = nullptr;
  for (const Variable* global : shader.globals()) {
    const Qualifiers& qualifiers = global->qualifiers;
    if (qualifiers.storage != Storage::None && types.without_arrays(global->type) == standard)
      types.env.error(global->loc, "a '{}' cannot have a storage qualifier", yuv::kTypeName);
    if (qualifiers.layout->has(Key::Yuv) && target == nullptr) {
      target = global;
    } else if (qualifiers.storage == Storage::Out &&
               (global->built_in == nullptr ||
                (global->built_in->built_in == spv::BuiltIn::FragDepth && global->is_written))) {
      other_output = global;
    }
  }
  // Source output may have to declare the struct, so it needs a name that is not a keyword.
  ir::Struct& declared = types.struct_of(standard);
  declared.name = "YuvStandard";
  declared.members[0].name = "index";
  if (target == nullptr) return;
  types.env.require_source_target(target->loc, "layout(yuv)");
  allow_layout(types.env, *target->qualifiers.layout, keys(Key::Yuv), "a YUV output");
  if (other_output != nullptr)
    types.env.error(target->loc, "a shader with a YUV output cannot also have the output '{}'",
                    other_output->name);
}

Expr* call_yuv_function(ExprBuilder& builder, const SymbolTable& symbols, std::string_view name,
                        Exprs arguments, Loc loc) {
  if (name != "rgb_2_yuv" && name != "yuv_2_rgb") return nullptr;
  if (!builder.env.require(with(EXT_YUV_target), loc, name)) return builder.poison();
  ExpectedCall call(builder, name, arguments, loc);
  const TypeId type = yuv::standard_type(builder.env, symbols);
  if (arguments.empty() || arguments[0]->type != ir::numeric_type(Scalar::F32, 3) ||
      type == TypeId::None)
    return call.refuse();
  Expr* standard = call.take(type);
  if (!call.finish()) return builder.poison();
  Expr* colour = builder.shared(
      construct(builder, ir::numeric_type(Scalar::F32, 4),
                {arguments[0], builder.constant(builder.module.number(ir::kFloat, 1), loc)}, loc));
  Expr* index =
      builder.operation(Op::CompositeExtract, ir::kInt, loc, {standard, builder.literal(0)});
  Expr* matrix = subscript(
      builder, builder.constant(yuv::conversion_table(builder.module, name == "rgb_2_yuv"), loc),
      index, loc);
  Expr* result = binary(builder, pp::TokenKind::Star, matrix, colour, loc);
  return colour->is(ExprKind::Constant) ? result : after_evaluating(builder, {colour}, result);
}

}  // namespace shale::glsl
