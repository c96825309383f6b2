#include "front/hlsl/check/variables.h"

#include <string>

#include "front/hlsl/builtins/inline_spirv.h"
#include "front/hlsl/builtins/ray_queries.h"
#include "front/hlsl/check/declared_types.h"
#include "front/hlsl/check/expressions.h"
#include "front/hlsl/check/records.h"
#include "front/hlsl/check/uniforms.h"
#include "front/hlsl/interface/resources.h"

namespace shale::hlsl {
namespace {

using spv::StorageClass;
using namespace modifier;

bool is_compile_time_constant(const Declared& declared, const TypedExpr& initial) {
  return (declared.has(kConst) || declared.type->is(Kind::String)) && initial.node != nullptr &&
         is_constant(initial);
}

TypedExpr as_constant(const TypedExpr& initial) {
  return {initial.node, initial.type, initial.loc, Access::ReadOnly};
}

Access access_of(const Declared& declared) {
  return declared.has(kConst) ? Access::ReadOnly : Access::Writable;
}

TypedExpr writable(const TypedExpr& place) {
  return {place.node, place.type, place.loc, Access::Writable};
}

bool is_declared_non_uniform(ExprFactory& exprs, const Declared& declared) {
  for (const Attribute* given = declared.attributes; given != nullptr; given = given->next) {
    if (given->name == "vk::ext_decorate" &&
        exprs.number_in(*given) == raw(spv::Decoration::NonUniform))
      return true;
  }
  return false;
}

// Gives a static variable its IR initializer: `initial` if that is a constant, or else zero.
// Returns the assignment that must still run, or no node.
TypedExpr set_initial(ExprFactory& exprs, const TypedExpr& place, const TypedExpr& initial) {
  const bool is_known = initial.node != nullptr && is_constant(initial);
  const bool has_constants = !holds(
      place.type, [](const Type* leaf) { return !leaf->is_arithmetic() && !leaf->is_resource(); });
  if (has_constants)
    exprs.module.declaration_of(place.node->variable->value).initializer =
        is_known ? initial.node->value : exprs.module.zero(place.type->ir);
  return initial.node == nullptr || (is_known && has_constants)
             ? TypedExpr()
             : assign(exprs, writable(place), initial);
}

}  // namespace

void describe(ExprFactory& exprs, const Declared& declared, tree::Variable& variable) {
  const Type* leaf = declared.type->without_arrays();
  exprs.resources.note_if_coherent(declared);
  variable.name = exprs.text(declared.name);
  variable.type = declared.type->ir;
  variable.loc = declared.loc;
  // A store to the whole struct also writes its precise fields, so it must be precise too.
  variable.precise =
      declared.has(kPrecise) || (leaf->is(Kind::Struct) && leaf->record->has_precise_fields);
  if (leaf->is_numeric() && is_min_precision(leaf->base))
    variable.precision = tree::Precision::Medium;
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

TypedExpr variable_reference(ExprFactory& exprs, const Declared& declared, tree::Variable& variable,
                             Access access) {
  const TypedExpr place = exprs.variable(&variable, declared.type, declared.loc, access);
  // The non-uniform flag goes on every read, since the optimizer removes the variable itself.
  if (is_declared_non_uniform(exprs, declared)) place.node->ir_flags = ir::flag::kNonUniform;
  return place;
}

TypedExpr initialize_from_value(ExprFactory& exprs, Declared& declared, const TypedExpr& value) {
  if (declared.type == nullptr) {
    const TypedExpr typed = concrete(exprs, value);
    declared.type = typed.type;
    require_storable(exprs, declared);
    return typed;
  }
  if (declared.type->is_unsized() && !holds_resource(declared.type) && value.type->is(Kind::Array))
    declared.type = exprs.types.array(declared.type->element, value.type->length());
  return convert(exprs, value, declared.type);
}

TypedExpr initialize_from_list(ExprFactory& exprs, Declared& declared, TypedExprs items, Loc loc) {
  const TypedExpr value = initialize(exprs, declared.type, items, loc);
  if (declared.type->is_unsized())
    declared.type = exprs.types.array(declared.type->element, value.type->length());
  return value;
}

void VariableChecker::declare_local(const Declared& declared, const TypedExpr& initial,
                                    tree::StmtList& out) {
  TypedExpr value = make_local(declared, initial, out);
  value.loc = declared.loc;
  symbols_.declare_value(symbols_.current(), declared.name, value);
}

void VariableChecker::declare_global(const Declared& declared, const TypedExpr& initial) {
  TypedExpr value = make_global(declared, initial, buffer_);
  value.loc = declared.loc;
  symbols_.declare_value(symbols_.current(), declared.name, value);
  if (buffer_ == nullptr || symbols_.current() == symbols_.globals()) return;
  // DXC moves every cbuffer to the file's scope, so its members are found without their namespace.
  if (buffer_members_ == nullptr) {
    buffer_members_ = symbols_.new_scope(nullptr);
    symbols_.import(symbols_.globals(), buffer_members_);
  }
  if (symbols_.find_own(buffer_members_, declared.name) == nullptr)
    symbols_.declare_value(buffer_members_, declared.name, value);
}

void VariableChecker::declare_after_error(const Declared& declared) {
  TypedExpr value = exprs_.error();
  if (declared.type != nullptr && !declared.type->is_unsized() && !declared.has(kConst)) {
    auto* variable = exprs_.arena.make<tree::Variable>();
    describe(exprs_, declared, *variable);
    value = variable_reference(exprs_, declared, *variable, Access::Writable);
  }
  value.loc = declared.loc;
  symbols_.declare_value(symbols_.current(), declared.name, value);
}

TypedExpr VariableChecker::make_instance(Declared declared, const TypedExpr& initial) {
  require_storable(exprs_, declared);
  // An application cannot name an instance of a variable template, so it is not a uniform.
  if (!declared.has(kGroupShared) && initial.node != nullptr) declared.modifiers |= kStatic;
  return make_global(declared, initial, nullptr);
}

Record& VariableChecker::begin_buffer(const Declared& declared, bool is_tbuffer) {
  const char letter = is_tbuffer ? 't' : 'b';
  if (declared.place && declared.place->letter != 0 && declared.place->letter != letter)
    exprs_.fail({declared.loc, DiagnosticId::Interface}, "this buffer takes a '{}' register",
                letter);
  if (declared.attribute("vk::push_constant") != nullptr)
    exprs_.fail(declared.loc, "vk::push_constant is for a global struct, not for a cbuffer");
  return exprs_.types.add_record(exprs_.keep("type." + std::string(exprs_.text(declared.name))),
                                 Kind::Struct);
}

void VariableChecker::finish_buffer(Declared declared, Record& members, bool is_tbuffer) {
  complete_struct(exprs_, members);
  if (members.fields.empty()) return;  // an empty buffer takes no binding
  declared.type = members.type;
  Resources& resources = exprs_.resources;
  const bool is_shader_record = declared.attribute("vk::shader_record_ext") != nullptr ||
                                declared.attribute("vk::shader_record_nv") != nullptr;
  is_shader_record ? resources.declare_block(declared, StorageClass::ShaderRecordBufferKHR)
                   : resources.declare_constants(declared, members, is_tbuffer);
}

TypedExpr VariableChecker::add_variable(const Declared& declared, StorageClass storage) {
  if (declared.type->is_unsized())
    exprs_.fail(declared.loc, "the array '{}' needs a size or an initializer",
                exprs_.text(declared.name));
  auto* variable = exprs_.arena.make<tree::Variable>();
  describe(exprs_, declared, *variable);
  ir::Declaration& made = exprs_.module.add_variable(
      exprs_.module.types.pointer(storage, variable->type), variable->name);
  made.loc = declared.loc;
  if (is_relaxed(variable->precision))
    made.decorations.push_back({spv::Decoration::RelaxedPrecision, {}});
  add_raw_decorations(exprs_, declared, made.decorations);
  note_raw_requirements(function_, shader_.interface, declared);
  variable->is_global = true;
  variable->value = made.value;
  return variable_reference(exprs_, declared, *variable, access_of(declared));
}

void VariableChecker::initialize_at_start(const TypedExpr& place, const TypedExpr& initial) {
  if (const TypedExpr assignment = set_initial(exprs_, place, initial); assignment.node != nullptr)
    shader_.statics.push_back({place.node->variable, assignment});
}

// As in C++, the initializer of a static local runs the first time that control reaches it.
TypedExpr VariableChecker::make_static_local(const Declared& declared, const TypedExpr& initial,
                                             tree::StmtList& out) {
  const TypedExpr place = add_variable(declared, StorageClass::Private);
  const TypedExpr assignment = set_initial(exprs_, place, initial);
  if (assignment.node == nullptr) return place;
  Declared flag;
  flag.loc = declared.loc;
  flag.type = exprs_.types.boolean;
  const TypedExpr is_done = add_variable(flag, StorageClass::Private);
  set_initial(exprs_, is_done, {});
  Stmt* once = exprs_.statement(StmtKind::If, declared.loc, is_done.node);
  once->other = exprs_.evaluate(
      exprs_.then(assignment, assign(exprs_, is_done, exprs_.integer(1, flag.type))));
  out.append(once);
  return place;
}

TypedExpr VariableChecker::make_in_storage_class(const Declared& declared,
                                                 const Attribute& storage) {
  note_inline_spirv(function_, shader_.interface);
  return add_variable(declared, StorageClass{exprs_.number_in(storage)});
}

TypedExpr VariableChecker::make_raw_built_in(const Declared& declared, const Attribute& attribute,
                                             bool is_input) {
  if (!declared.has(kStatic) || declared.has(kConst) != is_input ||
      (is_input && declared.attribute("vk::ext_builtin_output") != nullptr))
    exprs_.fail(declared.loc, "'{}' is for a variable that is {}, and has no other built-in",
                attribute.name, is_input ? "static const" : "static but not const");
  const spv::BuiltIn kind{exprs_.number_in(attribute)};
  if (find_enumerant(spv::OperandKind::BuiltIn, raw(kind)) == nullptr)
    exprs_.fail(attribute.loc, "SPIR-V has no built-in {}", raw(kind));
  exprs_.module.has_inline_spirv = true;
  add_raw_requirements(exprs_, declared.attributes);
  auto* variable = exprs_.arena.make<tree::Variable>();
  describe(exprs_, declared, *variable);
  variable->is_global = true;
  variable->value = shader_.interface.built_ins.find_or_add(
      exprs_.module, kind, variable->type, is_input ? StorageClass::Input : StorageClass::Output);
  return variable_reference(exprs_, declared, *variable, access_of(declared));
}

TypedExpr VariableChecker::make_local(const Declared& declared, const TypedExpr& initial,
                                      tree::StmtList& out) {
  note_raw_requirements(function_, shader_.interface, declared);
  if (declared.has(kUniform | kExtern | kGroupShared | kIn | kOut | kInterpolation) ||
      !declared.semantic.empty() || declared.place)
    exprs_.fail(declared.loc,
                "a local variable cannot have a semantic, a register, or a modifier of globals or "
                "parameters");
  // DXC lets a method change a const local, so a local with methods is not replaced by its value.
  const Type* leaf = declared.type->without_arrays();
  const bool may_change =
      leaf->is(Kind::Struct) && leaf->record->has_methods && !declared.has(kStatic);
  if (is_compile_time_constant(declared, initial) && !may_change) return as_constant(initial);
  if (declared.type->is(Kind::String))
    exprs_.fail(declared.loc, "a string needs a literal as its value");
  if (const Attribute* storage = declared.attribute("vk::ext_storage_class");
      storage != nullptr && StorageClass{exprs_.number_in(*storage)} != StorageClass::Function) {
    const TypedExpr place = make_in_storage_class(declared, *storage);
    if (initial.node != nullptr)
      out.append(exprs_.evaluate(assign(exprs_, writable(place), initial)));
    return place;
  }
  if (declared.has(kStatic))
    return make_static_local(declared, with_new_ray_queries(exprs_, declared, initial), out);
  if (initial.node == nullptr && declared.type->is_unsized())
    exprs_.fail(declared.loc, "'{}' needs an initializer", exprs_.text(declared.name));
  auto* variable = exprs_.arena.make<tree::Variable>();
  describe(exprs_, declared, *variable);
  Stmt* stmt = exprs_.statement(StmtKind::Declare, declared.loc,
                                with_new_ray_queries(exprs_, declared, initial).node);
  stmt->variable = variable;
  out.append(stmt);
  return variable_reference(exprs_, declared, *variable, access_of(declared));
}

TypedExpr VariableChecker::make_global(const Declared& declared, const TypedExpr& initial,
                                       Record* buffer) {
  const std::string_view name = exprs_.text(declared.name);
  if (declared.has(kIn | kOut) || (declared.has(kStatic) && declared.has(kUniform | kExtern)))
    exprs_.fail(declared.loc, "the global '{}' has modifiers that do not go together", name);
  if (const Attribute* id = declared.attribute("vk::constant_id"))
    return make_specialization_constant(exprs_, declared, initial, *id);
  if (const Attribute* input = declared.attribute("vk::ext_builtin_input"))
    return make_raw_built_in(declared, *input, true);
  if (const Attribute* output = declared.attribute("vk::ext_builtin_output"))
    return make_raw_built_in(declared, *output, false);
  if (const Attribute* storage = declared.attribute("vk::ext_storage_class")) {
    const TypedExpr place = make_in_storage_class(declared, *storage);
    if (initial.node != nullptr)
      shader_.statics.push_back({place.node->variable, assign(exprs_, writable(place), initial)});
    return place;
  }
  if (declared.type->is(Kind::String)) {
    if (initial.node == nullptr) exprs_.fail(declared.loc, "a string needs a literal as its value");
    return as_constant(initial);
  }
  if (declared.has(kGroupShared)) {
    if (initial.node != nullptr)
      exprs_.warn("ignored-attributes", declared.loc,
                  "groupshared memory has no initial value, so this one is ignored");
    if (holds_resource(declared.type))
      exprs_.fail(declared.loc, "groupshared memory cannot hold a resource");
    return add_variable(declared, StorageClass::Workgroup);
  }
  // A global of a vk::ext_type is not a uniform. It only serves to pass that type as an operand.
  const bool names_type =
      declared.type->is(ObjectKind::Spirv) && declared.type->object->has(trait::kDefinedByCall);
  if (!declared.has(kStatic) && !names_type) {
    if (initial.node != nullptr)
      exprs_.warn(
          "vk-ignored-features", declared.loc,
          formatted("'{}' is a uniform, so its initializer is ignored; add 'static' to use it",
                    name));
    return exprs_.resources.with_initializer(make_uniform(exprs_, declared, buffer), initial);
  }
  if (declared.attribute("vk::binding") != nullptr ||
      declared.attribute("vk::input_attachment_index") != nullptr ||
      declared.attribute("vk::push_constant") != nullptr)
    exprs_.fail(declared.loc, "'{}' is static, so the application cannot bind it", name);
  if (is_compile_time_constant(declared, initial)) return as_constant(initial);
  const TypedExpr place = add_variable(declared, StorageClass::Private);
  initialize_at_start(place, with_new_ray_queries(exprs_, declared, initial));
  return place;
}

void VariableChecker::define_static_member(Scope* owner, const Declared& declared,
                                           const TypedExpr& initial, bool replaces) {
  Symbol* symbol = symbols_.find_own(owner, declared.name);
  if (symbol == nullptr || symbol->is != Symbol::Is::Value ||
      symbol->value.type != declared.type->plain)
    exprs_.fail({declared.loc, DiagnosticId::Undeclared},
                "there is no static member '{}' of the type '{}'", exprs_.text(declared.name),
                name_of(declared.type));
  if (initial.node == nullptr) return;
  if (replaces) {
    Declared replacement = declared;
    replacement.modifiers |= kStatic;
    symbol->value = make_global(replacement, initial, nullptr);
    return;
  }
  if (!symbol->value.node->is(ExprKind::Variable))
    exprs_.fail({declared.loc, DiagnosticId::Redefinition}, "'{}' already has a value",
                exprs_.text(declared.name));
  initialize_at_start(symbol->value, initial);
  if (is_compile_time_constant(declared, initial)) symbol->value = as_constant(initial);
}

}  // namespace shale::hlsl
