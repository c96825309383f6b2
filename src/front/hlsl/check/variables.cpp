#include "front/hlsl/check/variables.h"

#include <algorithm>

#include "front/hlsl/builtins/inline_spirv.h"
#include "front/hlsl/builtins/ray_queries.h"

namespace shale::hlsl {
namespace {

using spv::StorageClass;
using namespace modifier;

bool is_fixed(const Declared& declared, const TypedExpr& initial) {
  return (declared.has(kConst) || declared.type->is(Kind::String)) && initial.node != nullptr &&
         Context::is_constant(initial);
}

TypedExpr as_constant(const TypedExpr& initial) {
  return {initial.node, initial.type, initial.loc, Access::ReadOnly};
}

Access access_of(const Declared& declared) {
  return declared.has(kConst) ? Access::ReadOnly : Access::Writable;
}

TypedExpr add_variable(Context& context, const Declared& declared, StorageClass storage) {
  if (declared.type->is_unsized())
    context.fail(declared.loc, "the array '{}' needs a size or an initializer",
                 context.text(declared.name));
  auto* variable = context.arena.make<tree::Variable>();
  describe(context, declared, *variable);
  ir::Declaration& made = context.module.add_variable(
      context.module.types.pointer(storage, variable->type), variable->name);
  made.loc = declared.loc;
  if (is_relaxed(variable->precision))
    made.decorations.push_back({spv::Decoration::RelaxedPrecision, {}});
  add_raw_decorations(context, declared, made.decorations);
  note_raw_requirements(context.current, context, declared);
  variable->is_global = true;
  variable->value = made.value;
  return context.variable(variable, declared.type, declared.loc, access_of(declared));
}

TypedExpr writable(const TypedExpr& place) {
  return {place.node, place.type, place.loc, Access::Writable};
}

// Gives the assignment that is left to run, or no node.
TypedExpr set_initial(Context& context, const TypedExpr& place, const TypedExpr& initial) {
  const bool is_known = initial.node != nullptr && Context::is_constant(initial);
  const bool has_constants = !holds(
      place.type, [](const Type* leaf) { return !leaf->is_arithmetic() && !leaf->is_resource(); });
  if (has_constants)
    context.module.declaration_of(place.node->variable->value).initializer =
        is_known ? initial.node->value : context.module.zero(place.type->ir);
  return initial.node == nullptr || (is_known && has_constants)
             ? TypedExpr()
             : assign(context, writable(place), initial);
}

void initialize_at_start(Context& context, const TypedExpr& place, const TypedExpr& initial) {
  if (const TypedExpr assignment = set_initial(context, place, initial); assignment.node != nullptr)
    context.statics.push_back({place.node->variable, assignment});
}

// Its initializer runs when it is first reached.
TypedExpr declare_static_local(Context& context, const Declared& declared, const TypedExpr& initial,
                               tree::StmtList& out) {
  const TypedExpr place = add_variable(context, declared, StorageClass::Private);
  const TypedExpr assignment = set_initial(context, place, initial);
  if (assignment.node == nullptr) return place;
  Declared flag;
  flag.loc = declared.loc;
  flag.type = context.types.boolean;
  const TypedExpr is_done = add_variable(context, flag, StorageClass::Private);
  set_initial(context, is_done, {});
  Stmt* once = context.statement(StmtKind::If, declared.loc, is_done.node);
  once->other = context.evaluate(
      context.then(assignment, assign(context, is_done, context.integer(1, flag.type))));
  out.append(once);
  return place;
}

TypedExpr declare_in_storage_class(Context& context, const Declared& declared,
                                   const Attribute& storage) {
  note_inline_spirv(context.current, context);
  return add_variable(context, declared, StorageClass{context.number_in(storage)});
}

TypedExpr declare_specialization_constant(Context& context, const Declared& declared,
                                          const TypedExpr& initial, const Attribute& id) {
  if (!declared.type->is(Kind::Scalar) || declared.has(kStatic))
    context.fail(declared.loc, "a specialization constant must be a scalar, and not static");
  if (initial.node == nullptr || !Context::is_constant(initial))
    context.fail(declared.loc, "a specialization constant needs a constant as its default");
  const ir::Value made = context.module.spec_constant(context.number_in(id), initial.node->value,
                                                      context.text(declared.name));
  const TypedExpr value = as_constant(context.constant(made, declared.type, declared.loc));
  value.node->flags |= tree::expr_flag::kVaries;
  return value;
}

TypedExpr declare_raw_built_in(Context& context, const Declared& declared,
                               const Attribute& attribute, bool is_input) {
  if (!declared.has(kStatic) || declared.has(kConst) != is_input ||
      (is_input && declared.attribute("vk::ext_builtin_output") != nullptr))
    context.fail(declared.loc, "'{}' is for a variable that is {}, and has no other built-in",
                 attribute.name, is_input ? "static const" : "static but not const");
  const spv::BuiltIn kind{context.number_in(attribute)};
  if (find_enumerant(spv::OperandKind::BuiltIn, raw(kind)) == nullptr)
    context.fail(attribute.loc, "SPIR-V has no built-in {}", raw(kind));
  context.module.has_inline_spirv = true;
  add_raw_requirements(context, declared.attributes);
  auto* variable = context.arena.make<tree::Variable>();
  describe(context, declared, *variable);
  variable->is_global = true;
  variable->value =
      context.built_in(kind, variable->type, is_input ? StorageClass::Input : StorageClass::Output);
  return context.variable(variable, declared.type, declared.loc, access_of(declared));
}

void check_resource(Context& context, const Declared& declared) {
  const Type* leaf = declared.type->without_arrays();
  const bool is_subpass = leaf->is(ObjectKind::Image) && leaf->object->dim == spv::Dim::SubpassData;
  if (!is_subpass && declared.attribute("vk::input_attachment_index") != nullptr)
    context.fail(declared.loc, "vk::input_attachment_index is for a SubpassInput");
  if (is_subpass && declared.attribute("vk::input_attachment_index") == nullptr)
    context.warn("vk-ignored-features", declared.loc,
                 "Vulkan needs vk::input_attachment_index on a SubpassInput that is read");
  if (declared.attribute("vk::counter_binding") != nullptr &&
      !(leaf->is(ObjectKind::Structured) && leaf->object->has(trait::kWritable)))
    context.fail(declared.loc, "vk::counter_binding is for writable structured buffers");
  if (declared.attribute("vk::combinedimagesampler") != nullptr && !leaf->is(ObjectKind::Sampler) &&
      !(leaf->is(ObjectKind::Image) && !leaf->object->has(trait::kWritable) &&
        leaf->object->dim != spv::Dim::Buffer))
    context.fail(declared.loc, "vk::combinedImageSampler is for textures and samplers");
}

TypedExpr declare_uniform(Context& context, const Declared& declared, Record* buffer) {
  for (const auto& [name, storage] :
       {std::pair{"vk::push_constant", StorageClass::PushConstant},
        {"vk::shader_record_ext", StorageClass::ShaderRecordBufferKHR},
        {"vk::shader_record_nv", StorageClass::ShaderRecordBufferKHR}}) {
    if (declared.attribute(name) == nullptr) continue;
    if (declared.attribute("vk::binding") != nullptr)
      context.fail(declared.loc, "'{}' does not go with vk::binding", name);
    return context.resources.declare_block(declared, storage);
  }
  check_resource(context, declared);
  if (holds_resource(declared.type)) return context.resources.declare(declared);
  if (declared.attribute("vk::binding") != nullptr)
    context.fail(declared.loc,
                 "'{}' is not a resource, so it cannot have vk::binding; put it in a cbuffer",
                 context.text(declared.name));
  if (declared.place &&
      std::string_view("stu").find(declared.place->letter) != std::string_view::npos)
    context.fail(declared.loc, "'{}' is not a resource, so it cannot have this register",
                 context.text(declared.name));
  if (buffer == nullptr) return context.resources.add_global_constant(declared);
  buffer->fields.push_back({declared, size32(buffer->fields)});
  return field_of(context, context.resources.variable_of_members(*buffer), buffer->fields.back(),
                  declared.loc);
}

}  // namespace

void require_values(Context& context, const Declared& declared) {
  const Type* type = declared.type;
  if (type->is(Kind::Void) || type->is(ObjectKind::Heap) || type->is(ObjectKind::HeapEntry) ||
      type->is(Kind::Constant) || type->is(Kind::Template))
    context.fail(declared.loc, "a variable cannot be '{}'", name_of(type));
  if (type->is(Kind::Struct) && (!type->record->is_complete || type->record->is_interface))
    context.fail(declared.loc, "a variable cannot be '{}', which is {}", name_of(type),
                 type->record->is_interface ? "an interface" : "not defined yet");
}

void describe(ExprFactory& exprs, const Declared& declared, tree::Variable& variable) {
  const Type* leaf = declared.type->without_arrays();
  exprs.resources.note_if_coherent(declared);
  variable.name = exprs.text(declared.name);
  variable.type = declared.type->ir;
  variable.loc = declared.loc;
  // A store of the whole struct also gives its precise fields their values.
  variable.precise =
      declared.has(kPrecise) || (leaf->is(Kind::Struct) && leaf->record->has_precise_fields);
  if (leaf->is_numeric() && is_minimal(leaf->base)) variable.precision = tree::Precision::Medium;
}

TypedExpr new_local(ExprFactory& exprs, const Type* type, const TypedExpr& initial, Loc loc,
                    tree::StmtList& out) {
  Declared declared;
  declared.type = type;
  declared.loc = loc;
  auto* variable = exprs.arena.make<tree::Variable>();
  describe(exprs, declared, *variable);
  out.append(exprs.statement(StmtKind::Declare, loc, initial.node));
  out.last->variable = variable;
  return exprs.variable(variable, type, loc, Access::Writable);
}

TypedExpr placeholder(Context& context, const Type* type, Loc loc, Access access) {
  auto* variable = context.arena.make<tree::Variable>();
  variable->type = type->ir;
  return context.variable(variable, type, loc, access);
}

TypedExpr declare_local(Context& context, const Declared& declared, const TypedExpr& initial,
                        tree::StmtList& out) {
  note_raw_requirements(context.current, context, declared);
  if (declared.has(kUniform | kExtern | kGroupShared | kIn | kOut | kInterpolation) ||
      !declared.semantic.empty() || declared.place)
    context.fail(declared.loc,
                 "a local variable cannot have a semantic, a register, or a modifier of globals or "
                 "parameters");
  // DXC lets a method change a const local.
  const Type* leaf = declared.type->without_arrays();
  const bool may_change =
      leaf->is(Kind::Struct) && leaf->record->has_methods && !declared.has(kStatic);
  if (is_fixed(declared, initial) && !may_change) return as_constant(initial);
  if (declared.type->is(Kind::String))
    context.fail(declared.loc, "a string needs a literal as its value");
  if (const Attribute* storage = declared.attribute("vk::ext_storage_class");
      storage != nullptr && StorageClass{context.number_in(*storage)} != StorageClass::Function) {
    const TypedExpr place = declare_in_storage_class(context, declared, *storage);
    if (initial.node != nullptr)
      out.append(context.evaluate(assign(context, writable(place), initial)));
    return place;
  }
  if (declared.has(kStatic))
    return declare_static_local(context, declared, with_new_ray_queries(context, declared, initial),
                                out);
  if (initial.node == nullptr && declared.type->is_unsized())
    context.fail(declared.loc, "'{}' needs an initializer", context.text(declared.name));
  auto* variable = context.arena.make<tree::Variable>();
  describe(context, declared, *variable);
  Stmt* stmt = context.statement(StmtKind::Declare, declared.loc,
                                 with_new_ray_queries(context, declared, initial).node);
  stmt->variable = variable;
  out.append(stmt);
  return context.variable(variable, declared.type, declared.loc, access_of(declared));
}

TypedExpr declare_global(Context& context, const Declared& declared, const TypedExpr& initial,
                         Record* buffer) {
  const std::string_view name = context.text(declared.name);
  if (declared.has(kIn | kOut) || (declared.has(kStatic) && declared.has(kUniform | kExtern)))
    context.fail(declared.loc, "the global '{}' has modifiers that do not go together", name);
  if (const Attribute* id = declared.attribute("vk::constant_id"))
    return declare_specialization_constant(context, declared, initial, *id);
  if (const Attribute* input = declared.attribute("vk::ext_builtin_input"))
    return declare_raw_built_in(context, declared, *input, true);
  if (const Attribute* output = declared.attribute("vk::ext_builtin_output"))
    return declare_raw_built_in(context, declared, *output, false);
  if (const Attribute* storage = declared.attribute("vk::ext_storage_class")) {
    const TypedExpr place = declare_in_storage_class(context, declared, *storage);
    if (initial.node != nullptr)
      context.statics.push_back({place.node->variable, assign(context, writable(place), initial)});
    return place;
  }
  if (declared.type->is(Kind::String)) {
    if (initial.node == nullptr)
      context.fail(declared.loc, "a string needs a literal as its value");
    return as_constant(initial);
  }
  if (declared.has(kGroupShared)) {
    if (initial.node != nullptr)
      context.warn("ignored-attributes", declared.loc,
                   "groupshared memory has no initial value, so this one is ignored");
    if (holds_resource(declared.type))
      context.fail(declared.loc, "groupshared memory cannot hold a resource");
    return add_variable(context, declared, StorageClass::Workgroup);
  }
  // A variable of a vk::ext_type only names its type, as the operand of another.
  const bool names_type =
      declared.type->is(ObjectKind::Spirv) && declared.type->object->has(trait::kDefinedByCall);
  if (!declared.has(kStatic) && !names_type) {
    if (initial.node != nullptr)
      context.warn(
          "vk-ignored-features", declared.loc,
          formatted("'{}' is a uniform, so its initializer is ignored; add 'static' to use it",
                    name));
    return context.resources.with_initializer(declare_uniform(context, declared, buffer), initial);
  }
  if (declared.attribute("vk::binding") != nullptr ||
      declared.attribute("vk::input_attachment_index") != nullptr ||
      declared.attribute("vk::push_constant") != nullptr)
    context.fail(declared.loc, "'{}' is static, so the application cannot bind it", name);
  if (is_fixed(declared, initial)) return as_constant(initial);
  const TypedExpr place = add_variable(context, declared, StorageClass::Private);
  initialize_at_start(context, place, with_new_ray_queries(context, declared, initial));
  return place;
}

void define_static_member(Context& context, Scope* owner, const Declared& declared,
                          const TypedExpr& initial, bool replaces) {
  Symbol* symbol = context.symbols.find_own(owner, declared.name);
  if (symbol == nullptr || symbol->is != Symbol::Is::Value ||
      symbol->value.type != declared.type->plain)
    context.fail(declared.loc, "there is no static member '{}' of the type '{}'",
                 context.text(declared.name), name_of(declared.type));
  if (initial.node == nullptr) return;
  if (replaces) {
    Declared replacement = declared;
    replacement.modifiers |= kStatic;
    symbol->value = declare_global(context, replacement, initial, nullptr);
    return;
  }
  if (!symbol->value.node->is(ExprKind::Variable))
    context.fail(declared.loc, "'{}' already has a value", context.text(declared.name));
  initialize_at_start(context, symbol->value, initial);
  if (is_fixed(declared, initial)) symbol->value = as_constant(initial);
}

}  // namespace shale::hlsl
