#include "base/limits.h"
#include "front/glsl/check/declarations.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/check/extension_rules.h"
#include "front/glsl/interface/heap_blocks.h"
#include "front/glsl/interface/stage_layout.h"

namespace shale::glsl {
namespace {

namespace holds = ir::holds;

// Sizes that are left out come from the initializer.
TypeId sized_like(Context& context, TypeId declared, TypeId given) {
  const Type a = context.types[declared], b = context.types[given];
  if (!a.has(holds::kRuntimeArray) || !a.is_array() || !b.is(TypeKind::Array)) return declared;
  return context.module.array_type(sized_like(context, a.element, b.element),
                                   a.is(TypeKind::Array) ? a.length() : b.length());
}

// Incoming and outgoing ray data share their locations.
Storage location_space(Storage storage) {
  return storage == Storage::RayPayloadIn     ? Storage::RayPayload
         : storage == Storage::CallableDataIn ? Storage::CallableData
                                              : storage;
}

void check_against_earlier_globals(Context& context, const Qualifiers& qualifiers, Loc loc) {
  const Storage storage = qualifiers.storage;
  const LayoutSet& layout = *qualifiers.layout;
  const bool is_unique = storage == Storage::RayPayloadIn || storage == Storage::CallableDataIn ||
                         storage == Storage::HitAttribute || storage == Storage::TaskPayload;
  const KeySet unique_keys =
      keys(Key::ShaderRecord) |
      (context.language.has(NV_push_constant_bank) ? 0 : keys(Key::PushConstant));
  for (const Variable* other : context.globals) {
    const LayoutSet& others = *other->qualifiers.layout;
    if ((is_unique && other->qualifiers.storage == storage) ||
        (layout.present & others.present & unique_keys) != 0)
      context.fail(loc, "a shader can have only one variable or block of this kind");
    if (is_ray_data(storage) &&
        location_space(other->qualifiers.storage) == location_space(storage) &&
        layout.has(Key::Location) && others.has(Key::Location) &&
        others[Key::Location] == layout[Key::Location])
      context.fail(loc, "location {} is already used", layout[Key::Location]);
  }
}

class VariableDeclaration {
 public:
  VariableDeclaration(Context& context, const Qualifiers& qualifiers, Declarator declarator,
                      Expr* initializer)
      : context_(context),
        qualifiers_(qualifiers),
        name_(declarator.name),
        loc_(declarator.loc),
        type_(declarator.type),
        initializer_(initializer),
        is_global_(context.scopes.at_global_scope()) {}

  void declare(StmtList& out) {
    if (is_global_ && text().starts_with("gl_") &&
        redeclare_built_in(context_, qualifiers_, {name_, loc_, type_}, initializer_))
      return;
    check_user_name(context_, name_, loc_);
    if (type_ == TypeId::Void) context_.fail(loc_, "a variable cannot be 'void'");
    if (type_ == TypeId::None || type_ == TypeId::Void)
      return void(context_.declare(name_, loc_, Symbol::Kind::Invalid));
    if (initializer_ != nullptr) {
      if (type().has(holds::kSpecializedLength) && !initializer_->is(ExprKind::Constant)) {
        initializer_ = context_.fail(
            loc_, "an array sized by a specialization constant cannot be initialized");
      }
      if (type().has(holds::kRayQuery))
        initializer_ =
            context_.fail(loc_, "a '{}' cannot have an initializer", context_.name_of(type_));
      require_array_values(context_, type_, loc_, "initializing an array");
      type_ = sized_like(context_, type_, initializer_->type);
      initializer_ = convert_implicitly(context_, initializer_, type_, "this variable");
    }
    resolve_precision(context_, qualifiers_, type_, loc_);
    if (!is(Storage::Uniform) && type().has(holds::kDescriptor) && has_handles(context_))
      type_ = take_handle_qualifiers(context_, qualifiers_, type_);
    check_qualifiers();
    if (qualifiers_.has(qualifier::kConst) && declare_constant()) return;
    if (initializer_ == nullptr && type().is_array() &&
        size_earlier_array(context_, qualifiers_, {name_, loc_, type_}))
      return;
    if (is_plain()) context_.require_arithmetic(type_, loc_);
    // The size of an array that has none is known only at the end, when the globals are declared.
    const bool lacks_size = type().is(TypeKind::RuntimeArray) && initializer_ == nullptr;
    Variable* variable = is_global_ || lacks_size ? make_global() : make_local(out);
    variable->precision = qualifiers_.precision;
    variable->precise = context_.is_precise(qualifiers_, variable->type);
    variable->from_constants = qualifiers_.has(qualifier::kConst) && initializer_ != nullptr &&
                               !initializer_->has(tree::expr_flag::kVaries);
    context_.declare(name_, loc_, Symbol::Kind::Variable)->variable = variable;
  }

 private:
  std::string_view text() const { return context_.text(name_); }
  Type type() const { return context_.types[type_]; }
  bool is(Storage storage) const { return qualifiers_.storage == storage; }
  bool is_plain() const { return !is(Storage::In) && !is(Storage::Out) && !is(Storage::Uniform); }

  void check_qualifiers() {
    constexpr u16 kAnywhere = qualifier::kPrecise;
    const LayoutSet& layout = *qualifiers_.layout;
    const Type declared = type();
    if (qualifiers_.instruction != nullptr)
      context_.fail(qualifiers_.loc, "spirv_instruction is for functions");
    if (is(Storage::InOut) && is_global_ && context_.language.has(kFramebufferFetch)) {
      qualifiers_.storage = Storage::Out;
      is_read_back_ = true;
    }
    if (!is(Storage::None) && !is_global_)
      return void(
          context_.fail(qualifiers_.loc, "a local variable cannot have this storage qualifier"));
    if (declared.has(holds::kRuntimeArray) && initializer_ == nullptr) check_unsized();
    if (is(Storage::Uniform)) {
      allow_flags(context_, qualifiers_, kAnywhere, "a uniform");
      return check_resource(context_, qualifiers_, type_, loc_);
    }
    if (declared.has(holds::kPointer)) refuse_buffer_type(context_, type_, loc_);
    if (is(Storage::TileImage)) return check_tile_image(context_, qualifiers_, type_, loc_);
    if (qualifiers_.memory != 0 && !declared.has(holds::kPointer) && !is(Storage::Shared) &&
        !(is(Storage::In) && qualifiers_.memory == ir::memory::kVolatile)) {
      context_.fail(qualifiers_.loc, "memory qualifiers are for images and buffers");
    }
    if (declared.has(holds::kDescriptor) && !has_handles(context_))
      context_.fail(loc_, "a '{}' must be a uniform or a parameter", context_.name_of(type_));
    if (declared.has(holds::kRayQuery | holds::kCooperativeMatrix) && !is(Storage::None))
      context_.fail(loc_, "a '{}' cannot have a storage qualifier", context_.name_of(type_));
    if (declared.has(holds::kSubByte) && (is(Storage::Shared) || is(Storage::TaskPayload)))
      context_.fail(loc_, "a 4- or 6-bit float cannot be in shared memory");
    switch (qualifiers_.storage) {
      case Storage::None:
        allow_flags(context_, qualifiers_, kAnywhere | qualifier::kConst | qualifier::kNonUniform,
                    "this variable");
        if (qualifiers_.has(qualifier::kConst) && qualifiers_.has(qualifier::kNonUniform))
          report_breach(context_, qualifiers_.loc, "a const variable cannot be 'nonuniformEXT'",
                        "leave 'const' out");
        return allow_layout(
            context_, layout,
            is_global_ && qualifiers_.has(qualifier::kConst) ? keys(Key::ConstantId) : 0,
            "this variable");
      case Storage::In:
      case Storage::Out: return check_interface();
      case Storage::InOut: return void(context_.fail(qualifiers_.loc, "'inout' is for parameters"));
      case Storage::Buffer: return void(context_.fail(qualifiers_.loc, "'buffer' is for blocks"));
      case Storage::ResourceHeap:
      case Storage::SamplerHeap:
        return void(context_.fail(qualifiers_.loc, "what is in a heap must be in a block"));
      case Storage::PixelLocal:
      case Storage::PixelLocalIn:
      case Storage::PixelLocalOut:
        return void(context_.fail(qualifiers_.loc, "pixel local storage must be in a block"));
      default:
        allow_flags(context_, qualifiers_, kAnywhere, "this variable");
        allow_layout(context_, layout,
                     is(Storage::Shared) || is(Storage::TaskPayload) || is(Storage::HitAttribute)
                         ? 0
                         : keys(Key::Location),
                     "this variable");
    }
  }

  void check_unsized() {
    const Type declared = type();
    if (!declared.is(TypeKind::RuntimeArray) ||
        context_.types[declared.element].has(holds::kRuntimeArray)) {
      context_.fail(loc_, "only the outermost size of an array can be left out");
    } else if (is_counter(context_.types[declared.element]) || is_ray_data(qualifiers_.storage) ||
               (context_.language.version.es &&
                (is_plain() ||
                 (context_.language.is_opengl() && !is_per_vertex(context_, qualifiers_))))) {
      context_.fail(loc_, "this array needs a size or an initializer");
    }
  }

  void check_interface() {
    const bool is_output = is(Storage::Out);
    allow_flags(
        context_, qualifiers_,
        qualifier::kBetweenStages | qualifier::kPrecise | (is_output ? 0 : qualifier::kNonUniform),
        "an input or output");
    allow_layout(context_, *qualifiers_.layout,
                 keys(Key::Location, Key::Component) |
                     (is_output ? keys(Key::Index, Key::Noncoherent, Key::Yuv) |
                                      keys_between(Key::XfbBuffer, Key::Stream)
                                : keys(Key::Decoration)),
                 is_output ? "an output" : "an input");
    if (!is_output)
      allow_decorations(context_, *qualifiers_.layout, {spv::Decoration::PassthroughNV},
                        "an input");
    if (qualifiers_.layout->has(spv::Decoration::PassthroughNV) && !type().is_array())
      qualifiers_.flags |= qualifier::kUnarrayed;
    if (!qualifiers_.is_old_style)
      context_.require_or_forgive(kGlsl130, qualifiers_.loc, "a global 'in' or 'out'",
                                  "write 'attribute' or 'varying'");
    check_stage_interface(context_, qualifiers_, type_, loc_);
    if (is_per_vertex(context_, qualifiers_) && !type().is_array())
      context_.fail(loc_, "'{}' must be an array, with an element for each vertex", text());
  }

  // False if it has to be a read-only variable.
  bool declare_constant() {
    const LayoutSet& layout = *qualifiers_.layout;
    if (initializer_ == nullptr)
      initializer_ = context_.fail(loc_, "a const variable needs an initializer");
    if (type().has(holds::kPointer | holds::kRayQuery))
      initializer_ = context_.fail(loc_, "a '{}' cannot be const", context_.name_of(type_));
    if (layout.has(Key::ConstantId) && !failed(initializer_))
      initializer_ = make_specialized(context_, layout, name_, initializer_);
    if (failed(initializer_)) {
      context_.declare(name_, loc_, Symbol::Kind::Invalid);
      return true;
    }
    if (!initializer_->is(ExprKind::Constant)) {
      if (!initializer_->has(tree::expr_flag::kVaries)) return false;
      context_.require_or_forgive(
          is_global_ ? with(EXT_shader_non_constant_global_initializers) : k420Pack,
          initializer_->loc, "a const initializer that is not a constant expression",
          "leave 'const' out");
      return false;
    }
    Symbol* symbol = context_.declare(name_, loc_, Symbol::Kind::Constant);
    symbol->constant = initializer_->value;
    symbol->precision = qualifiers_.precision;
    return true;
  }

  Variable* make_local(StmtList& out) {
    auto* variable = context_.arena.make<Variable>();
    variable->name = text();
    variable->type = type_;
    variable->loc = loc_;
    variable->qualifiers = qualifiers_;
    variable->referenced_memory = std::exchange(variable->qualifiers.memory, 0);
    tree::Stmt* stmt = context_.make_stmt(tree::StmtKind::Declare, loc_);
    stmt->variable = variable;
    stmt->expr = initializer_;
    out.append(stmt);
    return variable;
  }

  Variable* make_global() {
    if (qualifiers_.layout->has(Key::Format))
      type_ = with_format(context_, type_, *qualifiers_.layout);
    const u16 referenced = is(Storage::None) ? std::exchange(qualifiers_.memory, 0) : 0;
    Variable* variable = add_global(context_, qualifiers_, text(), type_, loc_);
    variable->referenced_memory = referenced;
    size_per_vertex_array(context_, *variable);
    variable->is_read_back = is_read_back_;
    if (initializer_ == nullptr || failed(initializer_)) return variable;
    const bool sets_uniform = is(Storage::Uniform) && !is_resource(context_, *variable);
    if (sets_uniform) {
      context_.require(since(120, kNever), initializer_->loc, "an initializer for a uniform");
      if (!context_.is_constant(initializer_))
        context_.fail(initializer_->loc, "a uniform's initializer must be a constant expression");
    }
    const bool zeroes_shared = is(Storage::Shared) && context_.language.has(EXT_null_initializer) &&
                               initializer_->value == context_.module.zero(type_);
    if (!is(Storage::None) && !zeroes_shared && !sets_uniform) {
      context_.fail(initializer_->loc,
                    "a variable with this storage qualifier cannot have an initializer");
    } else if (initializer_->is(ExprKind::Constant)) {
      variable->initializer = context_.module.rounded(initializer_->value);
    } else {
      if (initializer_->has(tree::expr_flag::kVaries)) check_varying_initializer();
      variable->precise = context_.is_precise(qualifiers_, variable->type);
      tree::Stmt* stmt = context_.make_stmt(tree::StmtKind::Evaluate, loc_);
      stmt->expr = context_.make(ExprKind::Assign, type_, loc_,
                                 {refer_to(context_, *variable, loc_), initializer_});
      variable->needs_memory = true;
      context_.global_initializers.append(stmt);
    }
    return variable;
  }

  void check_varying_initializer() {
    constexpr Availability kAllowed = since(0, kNever, EXT_shader_non_constant_global_initializers);
    if (context_.language.has(kAllowed)) return;
    if (context_.language.version.number == 100 && context_.options.forgives)
      return context_.diagnostics.portability(
          initializer_->loc, "in ES a global initializer must be a constant expression",
          "WebGL 1 does, but elsewhere assign the value in main");
    context_.require(kAllowed, initializer_->loc,
                     "a global initializer that is not a constant expression");
  }

  Context& context_;
  Qualifiers qualifiers_;
  Name name_;
  Loc loc_;
  TypeId type_;
  Expr* initializer_;
  bool is_global_;
  bool is_read_back_ = false;
};

}  // namespace

TypeId with_sizes(Context& context, TypeId element, const ArraySizes& sizes, Loc loc) {
  if (sizes.empty() || element == TypeId::None) return element;
  if (element == TypeId::Void) return context.fail(loc, "there are no arrays of 'void'")->type;
  if (sizes.size() + context.types[element].depth > limits::kTypeDepth)
    context.diagnostics.fatal(loc, "this type is nested more than {} deep", limits::kTypeDepth);
  if (sizes.size() > 1 || context.types[element].is_array())
    context.require(since(430, 310, ARB_arrays_of_arrays), loc, "an array of arrays");
  for (u32 i = sizes.size(); i-- != 0;)
    element = sizes[i] ? context.module.array_type(element, sizes[i])
                       : context.types.runtime_array(element);
  return element;
}

TypeId with_format(Context& context, TypeId id, const LayoutSet& layout) {
  const Type type = context.types[id];
  if (type.is(TypeKind::RuntimeArray))
    return context.types.runtime_array(with_format(context, type.element, layout));
  if (type.is(TypeKind::Array))
    return context.module.array_type(with_format(context, type.element, layout), type.length());
  if (!type.is(TypeKind::Image)) return id;
  ir::ImageShape shape = type.image();
  shape.format = spv::ImageFormat{layout[Key::Format]};
  return context.types.image(context.types[type.element].scalar, shape);
}

void declare_variable(Context& context, const Qualifiers& qualifiers, Declarator declarator,
                      Expr* initializer, StmtList& out) {
  VariableDeclaration(context, qualifiers, declarator, initializer).declare(out);
}

void declare_nothing(Context& context, Qualifiers qualifiers, TypeId type) {
  if (qualifiers.storage == Storage::Uniform && is_counter(context.types[type]))
    return place_counter(context, qualifiers, TypeId::None, qualifiers.loc);
  if (qualifiers.layout->has(Key::BlendSupport))
    allow_layout(context, *qualifiers.layout, 0, "a type");
  if (!context.language.is_opengl()) return;
  if (qualifiers.has(qualifier::kInvariant) && qualifiers.storage == Storage::In &&
      !inputs_can_be_invariant(context.language))
    context.fail(qualifiers.loc, "only an output can be invariant");
  if (context.types[type].has(holds::kRuntimeArray) && context.language.version.es)
    context.fail(qualifiers.loc, "this array needs a size");
  if (is_counter(context.types[type]) || qualifiers.layout->has(Key::Location))
    context.fail(qualifiers.loc, "these qualifiers need something to declare");
}

Variable* add_global(Context& context, const Qualifiers& qualifiers, std::string_view name,
                     TypeId type, Loc loc) {
  const Storage storage = qualifiers.storage;
  const LayoutSet& layout = *qualifiers.layout;
  if (storage > Storage::Shared || layout.has(Key::PushConstant) || layout.has(Key::ShaderRecord))
    check_against_earlier_globals(context, qualifiers, loc);
  Variable* variable = context.globals.emplace_back(context.arena.make<Variable>());
  variable->name = name;
  variable->type = type;
  variable->loc = loc;
  variable->is_global = true;
  variable->qualifiers = qualifiers;
  inherit_output_defaults(context, variable->qualifiers);
  if (storage == Storage::Out)
    declare_xfb_stride(context, layout, variable->qualifiers.layout->get(Key::XfbBuffer, 0));
  if (storage == Storage::Out && context.language.in(stages::kMesh))
    variable->qualifiers.memory |= ir::memory::kWriteOnly;
  if (storage == Storage::Shared) variable->qualifiers.memory |= ir::memory::kWorkgroupCoherent;
  return variable;
}

Expr* make_specialized(Context& context, const LayoutSet& layout, Name name, const Expr* initial) {
  const u32 id = layout[Key::ConstantId];
  if (!context.type_of(initial).is(TypeKind::Scalar))
    return context.fail(layout.loc, "only a scalar can have a constant_id");
  if (!context.is_constant(initial))
    return context.fail(initial->loc,
                        "the default of a specialization constant must be a constant");
  if (std::exchange(context.constant_ids[id], true))
    return context.fail(layout.loc, "constant_id {} is already used", id);
  const ir::Value constant =
      context.module.spec_constant(id, context.module.rounded(initial->value), context.text(name),
                                   !context.options.for_optimizer);
  return context.constant(constant, initial->loc);
}

}  // namespace shale::glsl
