// Checks names, and accesses to parts of a value: members, swizzles and elements.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "front/glsl/builtins/builtin_variables.h"
#include "front/glsl/check/declarations.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/check/extension_rules.h"
#include "front/glsl/interface/stage_layout.h"

namespace shale::glsl {
namespace {

namespace expr_flag = tree::expr_flag;
namespace memory = ir::memory;

Expr* part_of(ExprBuilder& builder, ExprKind kind, TypeId type, Loc loc, Exprs operands) {
  Expr* part = builder.make(kind, type, loc, operands);
  if (failed(part)) return part;
  part->precision = operands[0]->precision;
  part->memory = operands[0]->memory;
  if (operands[0]->ir_flags == ir::flag::kNonUniform) part->ir_flags = ir::flag::kNonUniform;
  if (operands[0]->has(expr_flag::kPrecise)) part->flags |= expr_flag::kPrecise;
  return part;
}

Expr* member(ExprBuilder& builder, Expr* base, u32 index, Loc loc) {
  const Field& field = builder.types.fields_of(base->type)[index];
  if (field.built_in != nullptr && !require_built_in(builder.env, *field.built_in, loc))
    return builder.poison();
  Expr* expr = part_of(builder, ExprKind::Member, field.type, loc, {base});
  if (failed(expr)) return expr;
  expr->index = index;
  expr->precision = field.qualifiers.precision;
  expr->memory |= field.qualifiers.memory;
  if (field.qualifiers.has(qualifier::kPrecise)) expr->flags |= expr_flag::kPrecise;
  return builder.fold(expr);
}

Expr* undeclared(const ExprBuilder& builder, SymbolTable& symbols, Name name, Loc loc) {
  const std::string_view text = builder.env.text(name);
  if (const Availability* feature = symbols.cache(name).word.availability) {
    builder.env.require(*feature, loc, text);
    return builder.poison();
  }
  SpellingSuggestion suggestion(text);
  symbols.for_each_visible([&](Name other, const Symbol& symbol) {
    if (symbol.kind == Symbol::Kind::Variable || symbol.kind == Symbol::Kind::BlockMember ||
        symbol.kind == Symbol::Kind::Constant)
      suggestion.offer(builder.env.text(other));
  });
  suggest_built_in_variables(suggestion);
  // Declaring the name keeps its later uses from being reported too.
  symbols.declare(name, loc, Symbol::Kind::Invalid);
  builder.env.error({loc, DiagnosticId::Undeclared}, "'{}' is not declared{}", text,
                    suggestion.hint());
  builder.env.fix_spelling(loc, suggestion);
  return builder.poison();
}

// Checks an index into an array that has no size. The greatest constant index is recorded, since it
// may decide the size.
bool index_unsized(const ExprBuilder& builder, Expr* array, const Expr* index) {
  Field* field = array->is(ExprKind::Member)
                     ? &builder.types.fields_of((*array)[0].type)[array->index]
                     : nullptr;
  if (field != nullptr && field->is_runtime_array) return true;
  if (field == nullptr && !array->is(ExprKind::Variable)) return true;
  ImplicitSize& size = field != nullptr ? field->implicit : variable_of(*array).implicit;
  if (builder.is_constant(index)) {
    size.length =
        std::max(size.length, static_cast<u32>(builder.module.integer_of(index->value)) + 1);
    return true;
  }
  size.indexed_at_run_time = true;
  if (field == nullptr) {
    const Qualifiers& qualifiers = variable_of(*array).qualifiers;
    if (is_colour_array(variable_of(*array))) {
      size.length = draw_buffer_count(builder.env);
      return true;
    }
    if (is_per_vertex(builder.env, qualifiers) || qualifiers.layout->has(Key::DescriptorHeap))
      return true;
    if ((qualifiers.storage == Storage::Uniform || qualifiers.storage == Storage::Buffer) &&
        is_resource(builder.types, variable_of(*array))) {
      return builder.env.require(with(EXT_nonuniform_qualifier), index->loc,
                                 "a variable index into an array of resources with no size");
    }
  }
  builder.env.error(index->loc,
                    "an array with no size can be indexed only by constants; declare it with one");
  return false;
}

// Checks that the version allows this array to be indexed by a value that is not constant.
void check_variable_index(const TypeTable& types, Expr& array, Loc loc) {
  const Language& language = types.env;
  const Type element = types[types.without_arrays(array.type)];
  const Variable* variable = array.is(ExprKind::Variable) ? &variable_of(array) : nullptr;
  const Storage storage = variable != nullptr ? variable->qualifiers.storage : Storage::None;
  const bool is_sampler = element.is(TypeKind::SampledImage) && language.is_opengl();
  const bool is_block = storage == Storage::Uniform && variable->is_block;
  // Before GLSL 130 and ES 300 a loop counter may index an array of resources, so those versions
  // are not checked.
  if ((is_sampler || is_block ||
       (storage == Storage::Uniform && language.version.es && element.has(ir::holds::kDescriptor) &&
        !is_counter(element) && !element.is(TypeKind::Struct))) &&
      language.has(kGlsl130) && (language.version.es || language.is_opengl()))
    types.env.require_or_warn(since(400, 320, EXT_gpu_shader5, ARB_gpu_shader5), loc,
                              "a variable index into an array of resources", "use constants");
  if (storage == Storage::Out && types.of(&array).is_array() && language.in(stages::kFrag) &&
      language.is_opengl() && language.version.es && language.version.number >= 300 &&
      variable->built_in == nullptr)
    types.env.error(loc, "in ES an array of fragment outputs can be indexed only by constants");
}

const char* why_read_only(const TypeTable& types, const Variable& variable) {
  const Qualifiers& qualifiers = variable.qualifiers;
  if (qualifiers.has(qualifier::kConst)) return "it is const";
  if (!variable.is_global)
    return types[variable.type].has(ir::holds::kDescriptor) && !has_handles(types.env)
               ? "changing a parameter that holds a sampler is not supported; copy the member"
               : nullptr;
  if (qualifiers.storage == Storage::In) return "it is an input";
  if (qualifiers.storage == Storage::Uniform) return "it is a uniform";
  if (qualifiers.layout->has(Key::ShaderRecord)) return "it is a shader record";
  if (qualifiers.storage == Storage::HitAttribute && !types.env.in(stages::kRint))
    return "only an intersection shader writes hit attributes";
  if (qualifiers.storage == Storage::TaskPayload && !types.env.in(stages::kTask))
    return "only a task shader writes the payload";
  return nullptr;
}

bool repeats_component(const TypeTable& types, const Expr& expr) {
  u32 seen = 0;
  for (u32 i = 0; i < types[expr.type].count; ++i) {
    if ((seen >> expr.component(i) & 1) != 0) return true;
    seen |= 1U << expr.component(i);
  }
  return false;
}

// A tessellation control shader may write only its own vertex.
bool writes_other_vertex(const Environment& env, Expr& access) {
  if (!access.is(ExprKind::Index) || !access[0].is(ExprKind::Variable) || !env.in(stages::kTesc))
    return false;
  const Variable& array = variable_of(access[0]);
  if (!array.is_global || !is_per_vertex(env, array.qualifiers)) return false;
  return !access[1].is(ExprKind::Variable) || access[1].variable->name != "gl_InvocationID";
}

}  // namespace

Expr* refer_to(ExprBuilder& builder, Variable& variable, Loc loc) {
  Expr* expr = builder.make(ExprKind::Variable, variable.type, loc, {});
  variable.is_referenced = true;
  expr->variable = &variable;
  expr->precision = variable.precision;
  expr->memory = variable.qualifiers.memory;
  expr->flags = (variable.from_constants ? 0 : expr_flag::kVaries) |
                (variable.precise ? expr_flag::kPrecise : 0);
  return expr;
}

Expr* identifier(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader, Name name,
                 Loc loc) {
  Symbol* symbol = symbols.find(name);
  if (symbol == nullptr) symbol = declare_built_in(builder, symbols, shader, name, loc);
  if (symbol == nullptr) return undeclared(builder, symbols, name, loc);
  switch (symbol->kind) {
    case Symbol::Kind::Variable: {
      Expr* expr = refer_to(builder, *symbol->variable, loc);
      if (symbol->variable->qualifiers.has(qualifier::kNonUniform))
        expr->ir_flags = ir::flag::kNonUniform;
      if (symbol->view == View::Transposed)
        return builder.operation(Op::Transpose, ir::matrix_type(Scalar::F32, 3, 4), loc, {expr});
      if (symbol->view == View::Plain) return expr;
      return builder.operation(Op::Bitcast, ir::numeric_type(Scalar::U64), loc,
                               {components(builder, expr, {0, 1})});
    }
    case Symbol::Kind::BlockMember:
      return member(builder, refer_to(builder, *symbol->variable, loc), symbol->member, loc);
    case Symbol::Kind::Constant: {
      Expr* expr = builder.constant(symbol->constant, loc);
      expr->precision = symbol->precision;
      return expr;
    }
    case Symbol::Kind::Functions:
      return builder.fail(loc, "'{}' is a function, and must be called", builder.env.text(name));
    case Symbol::Kind::Invalid: return builder.poison();
    default:
      return builder.fail(loc, "'{}' names a type or a block, not a value", builder.env.text(name));
  }
}

Expr* components(ExprBuilder& builder, Expr* vector, List<u32> which) {
  const Type type = builder.types.of(vector);
  const TypeId result = ir::numeric_type(type.scalar, size32(which));
  if (!type.is(TypeKind::Vector)) return splat(builder, vector, result);
  Expr* expr = part_of(builder, ExprKind::Swizzle, result, vector->loc, {vector});
  expr->index = 0;
  for (u32 i = 0; i < which.size(); ++i) expr->index |= which[i] << i * 2;
  return builder.fold(expr);
}

Expr* swizzle(ExprBuilder& builder, Expr* base, std::string_view letters, Loc loc) {
  const Type type = builder.types.of(base);
  if (type.is(TypeKind::Scalar) &&
      !builder.env.require_or_warn(k420Pack, loc, "a swizzle of a scalar", "use a constructor"))
    return builder.poison();
  SmallVector<u32, 4> which;
  for (const std::string_view set : {"xyzw", "rgba", "stpq"}) {
    const auto position = [&](char letter) {
      return static_cast<u32>(std::ranges::find(set, letter) - set.begin());
    };
    if (!which.empty() || letters.size() > 4 ||
        std::ranges::any_of(letters, [&](char letter) { return position(letter) == set.size(); }))
      continue;
    for (const char letter : letters) {
      which.push_back(position(letter));
      if (which.back() >= type.count)
        return builder.fail(loc, "'{}' has no component '{}'", builder.types.name_of(base->type),
                            letter);
    }
  }
  if (which.empty())
    return builder.fail(
        loc,
        "'{}' is no swizzle: one has at most four letters, all from xyzw, from rgba or from stpq",
        letters);
  if (which.size() > 1 && !builder.types.require_arithmetic(base->type, loc))
    return builder.poison();
  Expr* result = components(builder, base, which);
  if (result != base && !failed(result)) result->loc = loc;
  return result;
}

Expr* select_field(ExprBuilder& builder, Expr* base, Name name, Loc loc) {
  if (failed(base)) return base;
  const Type type = builder.types.of(base);
  if (type.is_scalar_or_vector()) return swizzle(builder, base, builder.env.text(name), loc);
  if (type.is(TypeKind::Pointer)) {
    if (!builder.require_readable(*base)) return builder.poison();
    const u16 memory = referenced_memory(base);
    base = builder.make(ExprKind::Dereference, type.element, loc, {base});
    base->memory = memory;
    base->flags |= expr_flag::kVaries;
  }
  if (!builder.types.of(base).is(TypeKind::Struct))
    return builder.fail(loc, "'{}' has no members", builder.types.name_of(base->type));
  if (const std::optional<u32> position = builder.types.find_field(base->type, name))
    return member(builder, base, *position, loc);
  SpellingSuggestion suggestion(builder.env.text(name));
  for (const ir::Member& other : builder.types.struct_of(base->type).members)
    suggestion.offer(other.name);
  builder.env.error({loc, DiagnosticId::Undeclared}, "'{}' has no member '{}'{}",
                    builder.types.name_of(base->type), builder.env.text(name), suggestion.hint());
  builder.env.fix_spelling(loc, suggestion);
  return builder.poison();
}

Expr* subscript(ExprBuilder& builder, Expr* base, Expr* index, Loc loc) {
  if (failed(base) || failed(index) || !builder.types.require_arithmetic(index->type, index->loc))
    return builder.poison();
  const Type type = builder.types.of(base), index_type = builder.types.of(index);
  if (!index_type.is(TypeKind::Scalar) || !is_integer(index_type.scalar)) {
    return builder.fail({index->loc, DiagnosticId::TypeMismatch},
                        "an index must be an integer, and this is '{}'",
                        builder.types.name_of(index->type));
  }
  if (type.is(TypeKind::Pointer)) return binary(builder, pp::TokenKind::Plus, base, index, loc);
  if (!type.is_array() && !type.is(TypeKind::Vector) && !type.is(TypeKind::Matrix) &&
      !type.is_long_vector() && !type.is(TypeKind::CooperativeMatrix)) {
    return builder.fail(loc, "'{}' cannot be indexed", builder.types.name_of(base->type));
  }
  if (builder.is_constant(index)) {
    const i64 position = builder.module.integer_of(index->value);
    // An index into a cooperative vector is not checked, since generic code may go past its end in
    // a branch that never runs.
    const bool is_sized = type.is(TypeKind::Array)
                              ? builder.module.is_constant(type.length())
                              : type.count != 0 && !type.is(TypeKind::CooperativeVector);
    const bool is_wide = base->is(ExprKind::Member) &&
                         builder.types.fields_of((*base)[0].type)[base->index].is_runtime_array &&
                         builder.env.has(EXT_shader_64bit_indexing);
    if (position < 0 || position >= (is_sized  ? i64{type.count}
                                     : is_wide ? INT64_MAX
                                               : i64{UINT32_MAX})) {
      return builder.fail(index->loc, "index {} is out of range for '{}'", position,
                          builder.types.name_of(base->type));
    }
  } else if (!index->is(ExprKind::Constant)) {
    check_variable_index(builder.types, *base, index->loc);
  }
  if (type.is(TypeKind::RuntimeArray) && !index_unsized(builder, base, index))
    return builder.poison();
  if (!type.is(TypeKind::Vector) && !builder.is_constant(index)) {
    if (Expr* root = root_of(base); root != nullptr && root->is(ExprKind::Variable))
      root->variable->needs_memory = true;
  }
  if (builder.env.promotes_indices() && index->type == ir::kUint && type.is_array() &&
      !base->is(ExprKind::Constant))
    index = convert(builder, index, ir::numeric_type(Scalar::U64));
  return builder.fold(part_of(builder, ExprKind::Index, type.element, loc, {base, index}));
}

Expr* length_of(ExprBuilder& builder, Expr* base, Loc loc, Scalar scalar) {
  const TypeId result = ir::numeric_type(scalar);
  if (scalar == Scalar::I64) builder.env.require(with(EXT_shader_64bit_indexing), loc, "length64");
  if (failed(base)) return base;
  const Type type = builder.types.of(base);
  if (!builder.env.require(kArrayValues, loc, "length()")) return builder.poison();
  if (type.is(TypeKind::Array) || type.is_long_vector())
    return convert(builder, builder.constant(type.length(), loc), result);
  if (type.is(TypeKind::Vector) || type.is(TypeKind::Matrix)) {
    builder.env.require(since(420, 310, ARB_shading_language_420pack), loc,
                        "the length of a vector or matrix");
    return builder.constant(builder.module.scalar(scalar, type.count), loc);
  }
  Expr* length = nullptr;
  if (type.is(TypeKind::CooperativeMatrix)) {
    length = builder.operation(Op::CooperativeMatrixLengthKHR, ir::kUint, loc,
                               {builder.constant(builder.module.type_name(base->type), loc)});
  } else if (!type.is(TypeKind::RuntimeArray)) {
    return builder.fail(loc, "'{}' has no length", builder.types.name_of(base->type));
  } else if (const Expr* root = root_of(base);
             root != nullptr && root->is(ExprKind::Variable) &&
             variable_of(*root).qualifiers.storage == Storage::Buffer &&
             base->is(ExprKind::Member) &&
             builder.types.fields_of((*base)[0].type)[base->index].is_runtime_array) {
    length = builder.operation(Op::ArrayLength, ir::numeric_type(with_sign(scalar, false)), loc,
                               {address_of(builder, &(*base)[0]), builder.literal(base->index)});
  } else {
    return builder.fail(loc, "the length of this array is not known");
  }
  length->precision = Precision::None;
  return convert(builder, length, result);
}

Expr* nonuniform(ExprBuilder& builder, Expr* expr) {
  if (failed(expr)) return expr;
  if (expr->is(ExprKind::Constant)) {
    expr->ir_flags = ir::flag::kNonUniform;
    return expr;
  }
  // For an element of an array of resources, the NonUniform flag goes on the index.
  const Type type = builder.types.of(expr);
  const bool is_block = type.is(TypeKind::Struct) && builder.types.struct_of(expr->type).is_block;
  if (expr->is(ExprKind::Index) && (is_block || type.has(ir::holds::kDescriptor))) {
    expr->operands()[1] = nonuniform(builder, &(*expr)[1]);
    return expr;
  }
  Expr* copy = builder.operation(Op::CopyObject, expr->type, expr->loc, {expr});
  if (failed(copy)) return copy;
  copy->ir_flags = ir::flag::kNonUniform;
  copy->memory = expr->memory;
  return copy;
}

u16 referenced_memory(Expr* reference) {
  constexpr u16 kInherited =
      memory::kAnyCoherent | memory::kNonPrivate | memory::kVolatile | memory::kNontemporal;
  const Expr* root = root_of(reference);
  if (root == nullptr || !root->is(ExprKind::Variable)) return reference->memory & kInherited;
  const Variable& variable = variable_of(*root);
  // Every shared variable is implicitly workgroup-coherent, which says nothing about the memory
  // that a reference in it points to.
  const u16 implied =
      variable.qualifiers.storage == Storage::Shared ? memory::kWorkgroupCoherent : 0;
  return ((reference->memory & ~implied) | variable.referenced_memory) & kInherited;
}

Expr* root_of(Expr* expr) {
  while (expr->is(ExprKind::Member) || expr->is(ExprKind::Index) || expr->is(ExprKind::Swizzle))
    expr = &(*expr)[0];
  return expr->is(ExprKind::Variable) || expr->is(ExprKind::Dereference) ? expr : nullptr;
}

bool require_writable(const TypeTable& types, Expr* place) {
  Expr* root = root_of(place);
  const char* reason = nullptr;
  if (root == nullptr) {
    reason = place->is(ExprKind::Constant) ? "it is a constant" : "it is not a variable";
  } else if ((place->memory & memory::kReadOnly) != 0) {
    reason = "it is readonly";
  } else if (types.of(place).has(opaque_types(types.env) | ir::holds::kRuntimeArray)) {
    reason = "it is opaque, or an array with no size";
  } else if (root->is(ExprKind::Variable)) {
    reason = why_read_only(types, variable_of(*root));
    variable_of(*root).is_written = root->variable->needs_memory = true;
  }
  for (Expr* at = place; reason == nullptr && at != root; at = &(*at)[0]) {
    if (at->is(ExprKind::Swizzle) && repeats_component(types, *at))
      reason = "it names a component twice";
    if (writes_other_vertex(types.env, *at))
      reason = "a tessellation control shader writes its outputs at gl_InvocationID only";
  }
  if (reason == nullptr) return true;
  const bool named =
      root != nullptr && root->is(ExprKind::Variable) && !root->variable->name.empty();
  types.env.error(place->loc, "cannot write to {}: {}",
                  named ? formatted("'{}'", root->variable->name) : "this", reason);
  return false;
}

bool require_array_values(const TypeTable& types, TypeId id, Loc loc, std::string_view what) {
  if (types.env.has(kArrayValues)) return true;
  const Type type = types[id];
  if (type.is_array()) return types.env.require(kArrayValues, loc, what);
  return !type.is(TypeKind::Struct) || !types.env.version.es ||
         std::ranges::all_of(types.fields_of(id), [&](const Field& field) {
           return require_array_values(types, field.type, loc, what);
         });
}

Expr* address_of(ExprBuilder& builder, Expr* place) {
  if (Expr* root = root_of(place); root != nullptr && root->is(ExprKind::Variable))
    variable_of(*root).is_written = root->variable->needs_memory = true;
  if (place->is(ExprKind::Swizzle) && builder.types.of(place).count > 1)
    return builder.fail(place->loc, "a swizzle cannot be passed by reference");
  Expr* address = builder.make(ExprKind::AddressOf, ir::kUint, place->loc, {place});
  address->memory = place->memory & ~memory::kWriteOnly;
  return address;
}

}  // namespace shale::glsl
