// Checks the declarations of local and global variables, and of constants.
#include <string_view>
#include <utility>

#include "front/glsl/check/declarations.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/check/extension_rules.h"
#include "front/glsl/interface/heap_blocks.h"
#include "front/glsl/interface/stage_layout.h"
#include "ir/spec_constants.h"

namespace shale::glsl {
namespace {

namespace holds = ir::holds;

// Fills in the array sizes that the declaration leaves out from the initializer's type, `given`.
TypeId sized_like(TypeTable& types, TypeId declared, TypeId given) {
  const Type a = types[declared], b = types[given];
  if (!a.has(holds::kRuntimeArray) || !a.is_array() || !b.is(TypeKind::Array)) return declared;
  return types.module.array_type(sized_like(types, a.element, b.element),
                                 a.is(TypeKind::Array) ? a.length() : b.length());
}

// Incoming and outgoing ray payloads share one range of locations, as do the two kinds of callable
// data.
Storage location_space(Storage storage) {
  return storage == Storage::RayPayloadIn     ? Storage::RayPayload
         : storage == Storage::CallableDataIn ? Storage::CallableData
                                              : storage;
}

void check_against_earlier_globals(const Environment& env, const ShaderInterface& shader,
                                   const Qualifiers& qualifiers, Loc loc) {
  const Storage storage = qualifiers.storage;
  const LayoutSet& layout = *qualifiers.layout;
  const bool is_unique = storage == Storage::RayPayloadIn || storage == Storage::CallableDataIn ||
                         storage == Storage::HitAttribute || storage == Storage::TaskPayload;
  const KeySet unique_keys =
      keys(Key::ShaderRecord) | (env.has(NV_push_constant_bank) ? 0 : keys(Key::PushConstant));
  for (const Variable* other : shader.globals()) {
    const LayoutSet& others = *other->qualifiers.layout;
    if ((is_unique && other->qualifiers.storage == storage) ||
        (layout.present & others.present & unique_keys) != 0)
      env.error(loc, "a shader can have only one variable or block of this kind");
    if (is_ray_data(storage) &&
        location_space(other->qualifiers.storage) == location_space(storage) &&
        layout.has(Key::Location) && others.has(Key::Location) &&
        others[Key::Location] == layout[Key::Location])
      env.error({loc, DiagnosticId::Interface}, "location {} is already used",
                layout[Key::Location]);
  }
}

class VariableDeclaration {
 public:
  VariableDeclaration(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                      const Qualifiers& qualifiers, Declarator declarator, Expr* initializer)
      : builder_(builder),
        symbols_(symbols),
        shader_(shader),
        qualifiers_(qualifiers),
        name_(declarator.name),
        loc_(declarator.loc),
        type_(declarator.type),
        initializer_(initializer),
        is_global_(symbols.at_global_scope()) {}

  void declare(StmtList& out) {
    if (is_global_ && text().starts_with("gl_") &&
        redeclare_built_in(builder_, symbols_, shader_, qualifiers_, {name_, loc_, type_},
                           initializer_))
      return;
    check_user_name(env_, name_, loc_);
    if (type_ == TypeId::Void) env_.error(loc_, "a variable cannot be 'void'");
    if (type_ == TypeId::None || type_ == TypeId::Void)
      return void(symbols_.declare(name_, loc_, Symbol::Kind::Invalid));
    if (initializer_ != nullptr) {
      if (type().has(holds::kSpecializedLength) && !initializer_->is(ExprKind::Constant)) {
        initializer_ = builder_.fail(
            loc_, "an array sized by a specialization constant cannot be initialized");
      }
      if (type().has(holds::kRayQuery))
        initializer_ =
            builder_.fail(loc_, "a '{}' cannot have an initializer", types_.name_of(type_));
      require_array_values(types_, type_, loc_, "initializing an array");
      type_ = sized_like(types_, type_, initializer_->type);
      initializer_ = convert_implicitly(builder_, initializer_, type_, "this variable");
    }
    resolve_precision(types_, symbols_, qualifiers_, type_, loc_);
    if (!is(Storage::Uniform) && type().has(holds::kDescriptor) && has_handles(env_))
      type_ = take_handle_qualifiers(types_, qualifiers_, type_);
    check_qualifiers();
    if (qualifiers_.has(qualifier::kConst) && declare_constant()) return;
    if (initializer_ == nullptr && type().is_array() &&
        size_earlier_array(types_, symbols_, qualifiers_, {name_, loc_, type_}))
      return;
    if (is_plain()) types_.require_arithmetic(type_, loc_);
    // A local array with no size becomes a global, because implicit sizes are resolved only for
    // globals, at the end of the shader.
    const bool lacks_size = type().is(TypeKind::RuntimeArray) && initializer_ == nullptr;
    Variable* variable = is_global_ || lacks_size ? make_global() : make_local(out);
    variable->precision = qualifiers_.precision;
    variable->precise = types_.is_precise(qualifiers_, variable->type);
    variable->from_constants = qualifiers_.has(qualifier::kConst) && initializer_ != nullptr &&
                               !initializer_->has(tree::expr_flag::kVaries);
    symbols_.declare(name_, loc_, Symbol::Kind::Variable)->variable = variable;
  }

 private:
  std::string_view text() const { return env_.text(name_); }
  Type type() const { return types_[type_]; }
  bool is(Storage storage) const { return qualifiers_.storage == storage; }
  bool is_plain() const { return !is(Storage::In) && !is(Storage::Out) && !is(Storage::Uniform); }

  void check_qualifiers() {
    constexpr u16 kAnywhere = qualifier::kPrecise;
    const LayoutSet& layout = *qualifiers_.layout;
    const Type declared = type();
    if (qualifiers_.instruction != nullptr)
      env_.error(qualifiers_.loc, "spirv_instruction is for functions");
    if (is(Storage::InOut) && is_global_ && env_.has(kFramebufferFetch)) {
      qualifiers_.storage = Storage::Out;
      is_read_back_ = true;
    }
    if (!is(Storage::None) && !is_global_)
      return env_.error(qualifiers_.loc, "a local variable cannot have this storage qualifier");
    if (declared.has(holds::kRuntimeArray) && initializer_ == nullptr) check_unsized();
    if (is(Storage::Uniform)) {
      allow_flags(env_, qualifiers_, kAnywhere, "a uniform");
      return check_resource(types_, shader_, qualifiers_, type_, loc_);
    }
    if (declared.has(holds::kPointer)) refuse_buffer_type(types_, type_, loc_);
    if (is(Storage::TileImage)) return check_tile_image(types_, shader_, qualifiers_, type_, loc_);
    if (qualifiers_.memory != 0 && !declared.has(holds::kPointer) && !is(Storage::Shared) &&
        !(is(Storage::In) && qualifiers_.memory == ir::memory::kVolatile)) {
      env_.error(qualifiers_.loc, "memory qualifiers are for images and buffers");
    }
    if (declared.has(holds::kDescriptor) && !has_handles(env_))
      env_.error(loc_, "a '{}' must be a uniform or a parameter", types_.name_of(type_));
    if (declared.has(holds::kRayQuery | holds::kCooperativeMatrix) && !is(Storage::None))
      env_.error(loc_, "a '{}' cannot have a storage qualifier", types_.name_of(type_));
    if (declared.has(holds::kSubByte) && (is(Storage::Shared) || is(Storage::TaskPayload)))
      env_.error(loc_, "a 4- or 6-bit float cannot be in shared memory");
    switch (qualifiers_.storage) {
      case Storage::None:
        allow_flags(env_, qualifiers_, kAnywhere | qualifier::kConst | qualifier::kNonUniform,
                    "this variable");
        if (qualifiers_.has(qualifier::kConst) && qualifiers_.has(qualifier::kNonUniform))
          env_.report_nonportable(qualifiers_.loc, "a const variable cannot be 'nonuniformEXT'",
                                  "leave 'const' out");
        return allow_layout(
            env_, layout,
            is_global_ && qualifiers_.has(qualifier::kConst) ? keys(Key::ConstantId) : 0,
            "this variable");
      case Storage::In:
      case Storage::Out: return check_interface();
      case Storage::InOut: return env_.error(qualifiers_.loc, "'inout' is for parameters");
      case Storage::Buffer: return env_.error(qualifiers_.loc, "'buffer' is for blocks");
      case Storage::ResourceHeap:
      case Storage::SamplerHeap:
        return env_.error(qualifiers_.loc, "what is in a heap must be in a block");
      case Storage::PixelLocal:
      case Storage::PixelLocalIn:
      case Storage::PixelLocalOut:
        return env_.error(qualifiers_.loc, "pixel local storage must be in a block");
      default:
        allow_flags(env_, qualifiers_, kAnywhere, "this variable");
        allow_layout(env_, layout,
                     is(Storage::Shared) || is(Storage::TaskPayload) || is(Storage::HitAttribute)
                         ? 0
                         : keys(Key::Location),
                     "this variable");
    }
  }

  void check_unsized() {
    const Type declared = type();
    if (!declared.is(TypeKind::RuntimeArray) ||
        types_[declared.element].has(holds::kRuntimeArray)) {
      env_.error(loc_, "only the outermost size of an array can be left out");
    } else if (is_counter(types_[declared.element]) || is_ray_data(qualifiers_.storage) ||
               (env_.version.es &&
                (is_plain() || (env_.is_opengl() && !is_per_vertex(env_, qualifiers_))))) {
      env_.error(loc_, "this array needs a size or an initializer");
    }
  }

  void check_interface() {
    const bool is_output = is(Storage::Out);
    allow_flags(
        env_, qualifiers_,
        qualifier::kBetweenStages | qualifier::kPrecise | (is_output ? 0 : qualifier::kNonUniform),
        "an input or output");
    allow_layout(env_, *qualifiers_.layout,
                 keys(Key::Location, Key::Component) |
                     (is_output ? keys(Key::Index, Key::Noncoherent, Key::Yuv) |
                                      keys_between(Key::XfbBuffer, Key::Stream)
                                : keys(Key::Decoration)),
                 is_output ? "an output" : "an input");
    if (!is_output)
      allow_decorations(env_, *qualifiers_.layout, {spv::Decoration::PassthroughNV}, "an input");
    if (qualifiers_.layout->has(spv::Decoration::PassthroughNV) && !type().is_array())
      qualifiers_.flags |= qualifier::kUnarrayed;
    if (!qualifiers_.is_attribute_or_varying)
      env_.require_or_warn(kGlsl130, qualifiers_.loc, "a global 'in' or 'out'",
                           "write 'attribute' or 'varying'");
    check_stage_interface(types_, qualifiers_, type_, loc_);
    if (is_per_vertex(env_, qualifiers_) && !type().is_array())
      env_.error(loc_, "'{}' must be an array, with an element for each vertex", text());
  }

  // Declares a `const` as a compile-time constant. Gives false if its initializer is not constant,
  // and the caller then declares a read-only variable.
  bool declare_constant() {
    const LayoutSet& layout = *qualifiers_.layout;
    if (initializer_ == nullptr)
      initializer_ = builder_.fail(loc_, "a const variable needs an initializer");
    if (type().has(holds::kPointer | holds::kRayQuery))
      initializer_ = builder_.fail(loc_, "a '{}' cannot be const", types_.name_of(type_));
    if (layout.has(Key::ConstantId) && !failed(initializer_))
      initializer_ = make_specialized(builder_, shader_, layout, name_, initializer_);
    if (failed(initializer_)) {
      symbols_.declare(name_, loc_, Symbol::Kind::Invalid);
      return true;
    }
    if (!initializer_->is(ExprKind::Constant)) {
      if (!initializer_->has(tree::expr_flag::kVaries)) return false;
      env_.require_or_warn(
          is_global_ ? with(EXT_shader_non_constant_global_initializers) : k420Pack,
          initializer_->loc, "a const initializer that is not a constant expression",
          "leave 'const' out");
      return false;
    }
    Symbol* symbol = symbols_.declare(name_, loc_, Symbol::Kind::Constant);
    symbol->constant = initializer_->value;
    symbol->precision = qualifiers_.precision;
    return true;
  }

  Variable* make_local(StmtList& out) {
    auto* variable = env_.arena.make<Variable>();
    variable->name = text();
    variable->type = type_;
    variable->loc = loc_;
    variable->qualifiers = qualifiers_;
    variable->referenced_memory = std::exchange(variable->qualifiers.memory, 0);
    tree::Stmt* stmt = builder_.make_stmt(tree::StmtKind::Declare, loc_);
    stmt->variable = variable;
    stmt->expr = initializer_;
    out.append(stmt);
    return variable;
  }

  Variable* make_global() {
    if (qualifiers_.layout->has(Key::Format))
      type_ = with_format(types_, type_, *qualifiers_.layout);
    const u16 referenced = is(Storage::None) ? std::exchange(qualifiers_.memory, 0) : 0;
    Variable* variable = add_global(env_, shader_, qualifiers_, text(), type_, loc_);
    variable->referenced_memory = referenced;
    size_per_vertex_array(types_, shader_, *variable);
    variable->is_read_back = is_read_back_;
    if (initializer_ == nullptr || failed(initializer_)) return variable;
    const bool sets_uniform = is(Storage::Uniform) && !is_resource(types_, *variable);
    if (sets_uniform) {
      env_.require(since(120, kNever), initializer_->loc, "an initializer for a uniform");
      if (!builder_.is_constant(initializer_))
        env_.error(initializer_->loc, "a uniform's initializer must be a constant expression");
    }
    const bool zeroes_shared = is(Storage::Shared) && env_.has(EXT_null_initializer) &&
                               initializer_->value == module_.zero(type_);
    if (!is(Storage::None) && !zeroes_shared && !sets_uniform) {
      env_.error(initializer_->loc,
                 "a variable with this storage qualifier cannot have an initializer");
    } else if (initializer_->is(ExprKind::Constant)) {
      variable->initializer = module_.rounded(initializer_->value);
    } else {
      if (initializer_->has(tree::expr_flag::kVaries)) check_varying_initializer();
      variable->precise = types_.is_precise(qualifiers_, variable->type);
      tree::Stmt* stmt = builder_.make_stmt(tree::StmtKind::Evaluate, loc_);
      stmt->expr = builder_.make(ExprKind::Assign, type_, loc_,
                                 {refer_to(builder_, *variable, loc_), initializer_});
      variable->needs_memory = true;
      shader_.add_initializer(stmt);
    }
    return variable;
  }

  void check_varying_initializer() {
    constexpr Availability kAllowed = since(0, kNever, EXT_shader_non_constant_global_initializers);
    if (env_.has(kAllowed)) return;
    if (env_.version.number == 100 && env_.options.tolerates_nonportable)
      return env_.diagnostics.portability(
          initializer_->loc, "in ES a global initializer must be a constant expression",
          "WebGL 1 does, but elsewhere assign the value in main");
    env_.require(kAllowed, initializer_->loc,
                 "a global initializer that is not a constant expression");
  }

  ExprBuilder& builder_;
  const Environment& env_ = builder_.env;
  TypeTable& types_ = builder_.types;
  ir::Module& module_ = builder_.module;
  SymbolTable& symbols_;
  ShaderInterface& shader_;
  Qualifiers qualifiers_;
  Name name_;
  Loc loc_;
  TypeId type_;
  Expr* initializer_;
  bool is_global_;
  bool is_read_back_ = false;
};

}  // namespace

void declare_variable(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                      const Qualifiers& qualifiers, Declarator declarator, Expr* initializer,
                      StmtList& out) {
  VariableDeclaration(builder, symbols, shader, qualifiers, declarator, initializer).declare(out);
}

void check_empty_declaration(const TypeTable& types, ShaderInterface& shader, Qualifiers qualifiers,
                             TypeId type) {
  if (qualifiers.storage == Storage::Uniform && is_counter(types[type]))
    return place_counter(types, shader, qualifiers, TypeId::None, qualifiers.loc);
  if (qualifiers.layout->has(Key::BlendSupport))
    allow_layout(types.env, *qualifiers.layout, 0, "a type");
  if (!types.env.is_opengl()) return;
  if (qualifiers.has(qualifier::kInvariant) && qualifiers.storage == Storage::In &&
      !inputs_can_be_invariant(types.env))
    types.env.error(qualifiers.loc, "only an output can be invariant");
  if (types[type].has(holds::kRuntimeArray) && types.env.version.es)
    types.env.error(qualifiers.loc, "this array needs a size");
  if (is_counter(types[type]) || qualifiers.layout->has(Key::Location))
    types.env.error(qualifiers.loc, "these qualifiers need something to declare");
}

Variable* add_global(const Environment& env, ShaderInterface& shader, const Qualifiers& qualifiers,
                     std::string_view name, TypeId type, Loc loc) {
  const Storage storage = qualifiers.storage;
  const LayoutSet& layout = *qualifiers.layout;
  if (storage > Storage::Shared || layout.has(Key::PushConstant) || layout.has(Key::ShaderRecord))
    check_against_earlier_globals(env, shader, qualifiers, loc);
  Variable* variable = env.arena.make<Variable>();
  shader.add_global(*variable);
  variable->name = name;
  variable->type = type;
  variable->loc = loc;
  variable->is_global = true;
  variable->qualifiers = qualifiers;
  inherit_output_defaults(env, shader, variable->qualifiers);
  if (storage == Storage::Out)
    declare_xfb_stride(env, shader, layout, variable->qualifiers.layout->get(Key::XfbBuffer, 0));
  if (storage == Storage::Out && env.in(stages::kMesh))
    variable->qualifiers.memory |= ir::memory::kWriteOnly;
  if (storage == Storage::Shared) variable->qualifiers.memory |= ir::memory::kWorkgroupCoherent;
  return variable;
}

Expr* make_specialized(ExprBuilder& builder, ShaderInterface& shader, const LayoutSet& layout,
                       Name name, const Expr* initial) {
  const u32 id = layout[Key::ConstantId];
  if (!builder.types.of(initial).is(TypeKind::Scalar))
    return builder.fail(layout.loc, "only a scalar can have a constant_id");
  if (!builder.is_constant(initial))
    return builder.fail(initial->loc,
                        "the default of a specialization constant must be a constant");
  if (!shader.claim_constant_id(id))
    return builder.fail({layout.loc, DiagnosticId::Interface}, "constant_id {} is already used",
                        id);
  const ir::Value constant = ir::declare_spec_constant(
      builder.module, builder.env.options.specialize, id, builder.module.rounded(initial->value),
      builder.env.text(name), !builder.env.options.for_optimizer);
  return builder.constant(constant, initial->loc);
}

}  // namespace shale::glsl
