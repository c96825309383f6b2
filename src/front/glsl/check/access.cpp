// Names, and the ways to reach a part of something.
#include "front/glsl/builtins/builtin_variables.h"
#include "front/glsl/check/declarations.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/check/extension_rules.h"
#include "front/glsl/interface/stage_layout.h"

namespace shale::glsl {
namespace {

namespace expr_flag = tree::expr_flag;
namespace memory = ir::memory;

Expr* part_of(Context& context, ExprKind kind, TypeId type, Loc loc, Exprs operands) {
  Expr* part = context.make(kind, type, loc, operands);
  if (failed(part)) return part;
  part->precision = operands[0]->precision;
  part->memory = operands[0]->memory;
  if (operands[0]->ir_flags == ir::flag::kNonUniform) part->ir_flags = ir::flag::kNonUniform;
  if (operands[0]->has(expr_flag::kPrecise)) part->flags |= expr_flag::kPrecise;
  return part;
}

Expr* member(Context& context, Expr* base, u32 index, Loc loc) {
  const Field& field = context.fields_of(base->type)[index];
  if (field.built_in != nullptr && !require_built_in(context, *field.built_in, loc))
    return context.error_expr;
  Expr* expr = part_of(context, ExprKind::Member, field.type, loc, {base});
  if (failed(expr)) return expr;
  expr->index = index;
  expr->precision = field.qualifiers.precision;
  expr->memory |= field.qualifiers.memory;
  if (field.qualifiers.has(qualifier::kPrecise)) expr->flags |= expr_flag::kPrecise;
  return context.fold(expr);
}

Expr* undeclared(Context& context, Name name, Loc loc) {
  const std::string_view text = context.text(name);
  if (const Availability* feature = context.scopes[name].word.availability) {
    context.require(*feature, loc, text);
    return context.error_expr;
  }
  SpellingSuggestion suggestion(text);
  for (u32 i = 0; i < context.names.size(); ++i) {
    const Symbol* symbol = context.scopes.find(Name{i});
    if (symbol != nullptr && symbol->kind != Symbol::Kind::Invalid)
      suggestion.offer(context.text(Name{i}));
  }
  suggest_built_in_variables(suggestion);
  // So that it is reported once.
  context.declare(name, loc, Symbol::Kind::Invalid);
  return context.fail(loc, "'{}' is not declared{}", text, suggestion.hint());
}

// Records the index, which may be what gives the array its size.
bool index_unsized(Context& context, Expr* array, const Expr* index) {
  Field* field =
      array->is(ExprKind::Member) ? &context.fields_of((*array)[0].type)[array->index] : nullptr;
  if (field != nullptr && field->is_runtime_array) return true;
  if (field == nullptr && !array->is(ExprKind::Variable)) return true;
  ImplicitSize& size = field != nullptr ? field->implicit : variable_of(*array).implicit;
  if (context.is_constant(index)) {
    size.length =
        std::max(size.length, static_cast<u32>(context.module.integer_of(index->value)) + 1);
    return true;
  }
  size.indexed_at_run_time = true;
  if (field == nullptr) {
    const Qualifiers& qualifiers = variable_of(*array).qualifiers;
    if (is_colour_array(variable_of(*array))) {
      size.length = draw_buffer_count(context);
      return true;
    }
    if (is_per_vertex(context, qualifiers) || qualifiers.layout->has(Key::DescriptorHeap))
      return true;
    if ((qualifiers.storage == Storage::Uniform || qualifiers.storage == Storage::Buffer) &&
        is_resource(context, variable_of(*array))) {
      return context.require(with(EXT_nonuniform_qualifier), index->loc,
                             "a variable index into an array of resources with no size");
    }
  }
  context.fail(index->loc,
               "an array with no size can be indexed only by constants; declare it with one");
  return false;
}

void check_variable_index(Context& context, Expr& array, Loc loc) {
  const Language& language = context.language;
  const Type element = context.types[context.types.without_arrays(array.type)];
  const Variable* variable = array.is(ExprKind::Variable) ? &variable_of(array) : nullptr;
  const Storage storage = variable != nullptr ? variable->qualifiers.storage : Storage::None;
  const bool is_sampler = element.is(TypeKind::SampledImage) && language.is_opengl();
  const bool is_block = storage == Storage::Uniform && variable->is_block;
  // The first versions let the counter of a loop choose.
  if ((is_sampler || is_block ||
       (storage == Storage::Uniform && language.version.es && element.has(ir::holds::kDescriptor) &&
        !is_counter(element) && !element.is(TypeKind::Struct))) &&
      language.has(kGlsl130) && (language.version.es || language.is_opengl()))
    context.require_or_forgive(since(400, 320, EXT_gpu_shader5, ARB_gpu_shader5), loc,
                               "a variable index into an array of resources", "use constants");
  if (storage == Storage::Out && context.type_of(&array).is_array() && language.in(stages::kFrag) &&
      language.is_opengl() && language.version.es && language.version.number >= 300 &&
      variable->built_in == nullptr)
    context.fail(loc, "in ES an array of fragment outputs can be indexed only by constants");
}

const char* why_read_only(const Context& context, const Variable& variable) {
  const Qualifiers& qualifiers = variable.qualifiers;
  if (qualifiers.has(qualifier::kConst)) return "it is const";
  if (!variable.is_global)
    return context.types[variable.type].has(ir::holds::kDescriptor) && !has_handles(context)
               ? "changing a parameter that holds a sampler is not supported; copy the member"
               : nullptr;
  if (qualifiers.storage == Storage::In) return "it is an input";
  if (qualifiers.storage == Storage::Uniform) return "it is a uniform";
  if (qualifiers.layout->has(Key::ShaderRecord)) return "it is a shader record";
  if (qualifiers.storage == Storage::HitAttribute && !context.language.in(stages::kRint))
    return "only an intersection shader writes hit attributes";
  if (qualifiers.storage == Storage::TaskPayload && !context.language.in(stages::kTask))
    return "only a task shader writes the payload";
  return nullptr;
}

bool repeats_component(const Context& context, const Expr& expr) {
  u32 seen = 0;
  for (u32 i = 0; i < context.types[expr.type].count; ++i) {
    if ((seen >> expr.component(i) & 1) != 0) return true;
    seen |= 1U << expr.component(i);
  }
  return false;
}

// A tessellation control shader may write only its own vertex.
bool writes_other_vertex(const Context& context, Expr& access) {
  if (!access.is(ExprKind::Index) || !access[0].is(ExprKind::Variable) ||
      !context.language.in(stages::kTesc))
    return false;
  const Variable& array = variable_of(access[0]);
  if (!array.is_global || !is_per_vertex(context, array.qualifiers)) return false;
  return !access[1].is(ExprKind::Variable) || access[1].variable->name != "gl_InvocationID";
}

}  // namespace

Expr* refer_to(Context& context, Variable& variable, Loc loc) {
  Expr* expr = context.make(ExprKind::Variable, variable.type, loc, {});
  variable.mentioned = true;
  expr->variable = &variable;
  expr->precision = variable.precision;
  expr->memory = variable.qualifiers.memory;
  expr->flags = (variable.from_constants ? 0 : expr_flag::kVaries) |
                (variable.precise ? expr_flag::kPrecise : 0);
  return expr;
}

Expr* identifier(Context& context, Name name, Loc loc) {
  Symbol* symbol = context.scopes.find(name);
  if (symbol == nullptr) symbol = declare_built_in(context, name, loc);
  if (symbol == nullptr) return undeclared(context, name, loc);
  switch (symbol->kind) {
    case Symbol::Kind::Variable: {
      Expr* expr = refer_to(context, *symbol->variable, loc);
      if (symbol->variable->qualifiers.has(qualifier::kNonUniform))
        expr->ir_flags = ir::flag::kNonUniform;
      if (symbol->view == View::Transposed)
        return context.operation(Op::Transpose, ir::matrix_type(Scalar::F32, 3, 4), loc, {expr});
      if (symbol->view == View::Plain) return expr;
      return context.operation(Op::Bitcast, ir::numeric_type(Scalar::U64), loc,
                               {components(context, expr, {0, 1})});
    }
    case Symbol::Kind::BlockMember:
      return member(context, refer_to(context, *symbol->variable, loc), symbol->member, loc);
    case Symbol::Kind::Constant: {
      Expr* expr = context.constant(symbol->constant, loc);
      expr->precision = symbol->precision;
      return expr;
    }
    case Symbol::Kind::Functions:
      return context.fail(loc, "'{}' is a function, and must be called", context.text(name));
    case Symbol::Kind::Invalid: return context.error_expr;
    default:
      return context.fail(loc, "'{}' names a type or a block, not a value", context.text(name));
  }
}

Expr* components(Context& context, Expr* vector, List<u32> which) {
  const Type type = context.type_of(vector);
  const TypeId result = ir::numeric_type(type.scalar, size32(which));
  if (!type.is(TypeKind::Vector)) return splat(context, vector, result);
  Expr* expr = part_of(context, ExprKind::Swizzle, result, vector->loc, {vector});
  expr->index = 0;
  for (u32 i = 0; i < which.size(); ++i) expr->index |= which[i] << i * 2;
  return context.fold(expr);
}

Expr* swizzle(Context& context, Expr* base, std::string_view letters, Loc loc) {
  const Type type = context.type_of(base);
  if (type.is(TypeKind::Scalar) &&
      !context.require_or_forgive(k420Pack, loc, "a swizzle of a scalar", "use a constructor"))
    return context.error_expr;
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
        return context.fail(loc, "'{}' has no component '{}'", context.name_of(base->type), letter);
    }
  }
  if (which.empty())
    return context.fail(
        loc,
        "'{}' is no swizzle: one has at most four letters, all from xyzw, from rgba or from stpq",
        letters);
  if (which.size() > 1 && !context.require_arithmetic(base->type, loc)) return context.error_expr;
  Expr* result = components(context, base, which);
  if (result != base && !failed(result)) result->loc = loc;
  return result;
}

Expr* select_field(Context& context, Expr* base, Name name, Loc loc) {
  if (failed(base)) return base;
  const Type type = context.type_of(base);
  if (type.is_scalar_or_vector()) return swizzle(context, base, context.text(name), loc);
  if (type.is(TypeKind::Pointer)) {
    if (!context.require_readable(*base)) return context.error_expr;
    const u16 memory = referenced_memory(base);
    base = context.make(ExprKind::Dereference, type.element, loc, {base});
    base->memory = memory;
    base->flags |= expr_flag::kVaries;
  }
  if (!context.type_of(base).is(TypeKind::Struct))
    return context.fail(loc, "'{}' has no members", context.name_of(base->type));
  if (const u32* position = context.field_positions.find(pair_key(raw(base->type), raw(name))))
    return member(context, base, *position - 1, loc);
  SpellingSuggestion suggestion(context.text(name));
  for (const ir::Member& other : context.types.struct_of(base->type).members)
    suggestion.offer(other.name);
  return context.fail(loc, "'{}' has no member '{}'{}", context.name_of(base->type),
                      context.text(name), suggestion.hint());
}

Expr* subscript(Context& context, Expr* base, Expr* index, Loc loc) {
  if (failed(base) || failed(index) || !context.require_arithmetic(index->type, index->loc))
    return context.error_expr;
  const Type type = context.type_of(base), index_type = context.type_of(index);
  if (!index_type.is(TypeKind::Scalar) || !is_integer(index_type.scalar)) {
    return context.fail(index->loc, "an index must be an integer, and this is '{}'",
                        context.name_of(index->type));
  }
  if (type.is(TypeKind::Pointer)) return binary(context, pp::TokenKind::Plus, base, index, loc);
  if (!type.is_array() && !type.is(TypeKind::Vector) && !type.is(TypeKind::Matrix) &&
      !type.is_long_vector() && !type.is(TypeKind::CooperativeMatrix)) {
    return context.fail(loc, "'{}' cannot be indexed", context.name_of(base->type));
  }
  if (context.is_constant(index)) {
    const i64 position = context.module.integer_of(index->value);
    // Cooperative vectors are not checked, so that dead code may index one past its end.
    const bool is_sized = type.is(TypeKind::Array)
                              ? context.module.is_constant(type.length())
                              : type.count != 0 && !type.is(TypeKind::CooperativeVector);
    const bool is_wide = base->is(ExprKind::Member) &&
                         context.fields_of((*base)[0].type)[base->index].is_runtime_array &&
                         context.language.has(EXT_shader_64bit_indexing);
    if (position < 0 || position >= (is_sized  ? i64{type.count}
                                     : is_wide ? INT64_MAX
                                               : i64{UINT32_MAX})) {
      return context.fail(index->loc, "index {} is out of range for '{}'", position,
                          context.name_of(base->type));
    }
  } else if (!index->is(ExprKind::Constant)) {
    check_variable_index(context, *base, index->loc);
  }
  if (type.is(TypeKind::RuntimeArray) && !index_unsized(context, base, index))
    return context.error_expr;
  if (!type.is(TypeKind::Vector) && !context.is_constant(index)) {
    if (Expr* root = root_of(base); root != nullptr && root->is(ExprKind::Variable))
      root->variable->needs_memory = true;
  }
  if (context.promotes_indices && index->type == ir::kUint && type.is_array() &&
      !base->is(ExprKind::Constant))
    index = convert(context, index, ir::numeric_type(Scalar::U64));
  return context.fold(part_of(context, ExprKind::Index, type.element, loc, {base, index}));
}

Expr* length_of(Context& context, Expr* base, Loc loc, Scalar scalar) {
  const TypeId result = ir::numeric_type(scalar);
  if (failed(base)) return base;
  const Type type = context.type_of(base);
  if (!context.require(kArrayValues, loc, "length()")) return context.error_expr;
  if (type.is(TypeKind::Array) || type.is_long_vector())
    return convert(context, context.constant(type.length(), loc), result);
  if (type.is(TypeKind::Vector) || type.is(TypeKind::Matrix)) {
    context.require(since(420, 310, ARB_shading_language_420pack), loc,
                    "the length of a vector or matrix");
    return context.constant(context.module.scalar(scalar, type.count), loc);
  }
  Expr* length = nullptr;
  if (type.is(TypeKind::CooperativeMatrix)) {
    length = context.operation(Op::CooperativeMatrixLengthKHR, ir::kUint, loc,
                               {context.constant(context.module.type_name(base->type), loc)});
  } else if (!type.is(TypeKind::RuntimeArray)) {
    return context.fail(loc, "'{}' has no length", context.name_of(base->type));
  } else if (const Expr* root = root_of(base);
             root != nullptr && root->is(ExprKind::Variable) &&
             variable_of(*root).qualifiers.storage == Storage::Buffer &&
             base->is(ExprKind::Member) &&
             context.fields_of((*base)[0].type)[base->index].is_runtime_array) {
    length = context.operation(Op::ArrayLength, ir::numeric_type(with_sign(scalar, false)), loc,
                               {address_of(context, &(*base)[0]), context.literal(base->index)});
  } else {
    return context.fail(loc, "the length of this array is not known");
  }
  length->precision = Precision::None;
  return convert(context, length, result);
}

Expr* nonuniform(Context& context, Expr* expr) {
  if (failed(expr)) return expr;
  if (expr->is(ExprKind::Constant)) {
    expr->ir_flags = ir::flag::kNonUniform;
    return expr;
  }
  // A resource is non-uniform by way of its index.
  const Type type = context.type_of(expr);
  const bool is_block = type.is(TypeKind::Struct) && context.types.struct_of(expr->type).is_block;
  if (expr->is(ExprKind::Index) && (is_block || type.has(ir::holds::kDescriptor))) {
    expr->operands()[1] = nonuniform(context, &(*expr)[1]);
    return expr;
  }
  Expr* copy = context.operation(Op::CopyObject, expr->type, expr->loc, {expr});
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
  // Shared memory is coherent by itself, which says nothing about what a reference there leads to.
  const u16 implied =
      variable.qualifiers.storage == Storage::Shared ? memory::kWorkgroupCoherent : 0;
  return ((reference->memory & ~implied) | variable.referenced_memory) & kInherited;
}

Expr* root_of(Expr* expr) {
  while (expr->is(ExprKind::Member) || expr->is(ExprKind::Index) || expr->is(ExprKind::Swizzle))
    expr = &(*expr)[0];
  return expr->is(ExprKind::Variable) || expr->is(ExprKind::Dereference) ? expr : nullptr;
}

bool require_writable(Context& context, Expr* place) {
  Expr* root = root_of(place);
  const char* reason = nullptr;
  if (root == nullptr) {
    reason = place->is(ExprKind::Constant) ? "it is a constant" : "it is not a variable";
  } else if ((place->memory & memory::kReadOnly) != 0) {
    reason = "it is readonly";
  } else if (context.type_of(place).has(opaque_types(context) | ir::holds::kRuntimeArray)) {
    reason = "it is opaque, or an array with no size";
  } else if (root->is(ExprKind::Variable)) {
    reason = why_read_only(context, variable_of(*root));
    variable_of(*root).written = root->variable->needs_memory = true;
  }
  for (Expr* at = place; reason == nullptr && at != root; at = &(*at)[0]) {
    if (at->is(ExprKind::Swizzle) && repeats_component(context, *at))
      reason = "it names a component twice";
    if (writes_other_vertex(context, *at))
      reason = "a tessellation control shader writes its outputs at gl_InvocationID only";
  }
  if (reason == nullptr) return true;
  const bool named =
      root != nullptr && root->is(ExprKind::Variable) && !root->variable->name.empty();
  context.fail(place->loc, "cannot write to {}: {}",
               named ? formatted("'{}'", root->variable->name) : "this", reason);
  return false;
}

bool require_array_values(Context& context, TypeId id, Loc loc, std::string_view what) {
  if (context.language.has(kArrayValues)) return true;
  const Type type = context.types[id];
  if (type.is_array()) return context.require(kArrayValues, loc, what);
  return !type.is(TypeKind::Struct) || !context.language.version.es ||
         std::ranges::all_of(context.fields_of(id), [&](const Field& field) {
           return require_array_values(context, field.type, loc, what);
         });
}

Expr* address_of(Context& context, Expr* place) {
  if (Expr* root = root_of(place); root != nullptr && root->is(ExprKind::Variable))
    variable_of(*root).written = root->variable->needs_memory = true;
  if (place->is(ExprKind::Swizzle) && context.type_of(place).count > 1)
    return context.fail(place->loc, "a swizzle cannot be passed by reference");
  Expr* address = context.make(ExprKind::AddressOf, ir::kUint, place->loc, {place});
  address->memory = place->memory & ~memory::kWriteOnly;
  return address;
}

}  // namespace shale::glsl
