// Checks declarations that add a size or qualifiers to a variable that exists already.
#include <string_view>

#include "front/glsl/builtins/builtin_variables.h"
#include "front/glsl/check/declarations.h"
#include "front/glsl/check/expressions.h"
#include "front/glsl/interface/stage_layout.h"

namespace shale::glsl {
namespace {

// `layout(constant_id = 1) gl_MaxImageUnits;`
void specialize_built_in(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                         const Qualifiers& qualifiers, Name name, Loc loc) {
  const Expr* limit = identifier(builder, symbols, shader, name, loc);
  if (!failed(limit)) limit = make_specialized(builder, shader, *qualifiers.layout, name, limit);
  if (!failed(limit)) symbols.find(name)->constant = limit->value;
}

void set_micromap_switch(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                         const Qualifiers& qualifiers, Declarator declarator,
                         const Expr* initializer) {
  if (declarator.type != ir::kBool || qualifiers.flags != qualifier::kConst ||
      qualifiers.layout->present != 0 || initializer == nullptr || initializer->type != ir::kBool ||
      !builder.is_constant(initializer))
    return builder.env.error(declarator.loc,
                             "expected 'const bool {0} = true;' or 'layout(constant_id = N) {0};'",
                             kEnableMicromapName);
  if (!failed(identifier(builder, symbols, shader, declarator.name, declarator.loc)))
    symbols.find(declarator.name)->constant = initializer->value;
}

// Gives `array` the size that a redeclaration states, and checks that size against earlier indices.
void take_size(const TypeTable& types, Declarator declarator, TypeId& array,
               const ImplicitSize& used) {
  const Type declared = types[declarator.type];
  if (!declared.is(TypeKind::Array)) return;
  if (declared.count < used.length)
    types.env.error(declarator.loc, "'{}' has been indexed past this size",
                    types.env.text(declarator.name));
  array = declarator.type;
}

class BuiltInRedeclaration {
 public:
  BuiltInRedeclaration(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                       const BuiltInVariable& row, const Qualifiers& qualifiers,
                       Declarator declarator)
      : builder_(builder),
        symbols_(symbols),
        shader_(shader),
        row_(row),
        qualifiers_(qualifiers),
        layout_(*qualifiers.layout),
        declarator_(declarator),
        loc_(declarator.loc) {}

  void declare(bool has_initializer) {
    const Symbol* known = symbols_.find(declarator_.name);
    const bool was_referenced = known != nullptr && known->kind == Symbol::Kind::Variable &&
                                known->variable->loc == Loc::None;
    Expr* place = identifier(builder_, symbols_, shader_, declarator_.name, loc_);
    if (failed(place) || root_of(place) == nullptr) return;
    const bool keeps_storage = qualifiers_.storage == row_.storage ||
                               (reads_framebuffer() && qualifiers_.storage == Storage::None);
    if (!keeps_type(place->type) || !keeps_storage || has_initializer)
      return env_.error(loc_, "'{}' is built in, and keeps its type and storage", row_.name);
    if (env_.is_opengl()) check_opengl_rules(was_referenced);
    check_layout();
    Variable& variable = variable_of(*root_of(place));
    if (place->is(ExprKind::Member)) {
      Field& field = types_.fields_of(variable.type)[place->index];
      take_size(types_, declarator_, field.type, field.implicit);
      return qualify(field.qualifiers, variable.loc != Loc::None);
    }
    take_size(types_, declarator_, variable.type, variable.implicit);
    qualify(variable.qualifiers, variable.loc != Loc::None);
    variable.loc = loc_;
    variable.precise = variable.qualifiers.has(qualifier::kPrecise);
    if (reads_framebuffer() && qualifiers_.precision != Precision::None)
      variable.precision = qualifiers_.precision;
    size_per_vertex_array(types_, shader_, variable);
  }

 private:
  bool is(spv::BuiltIn built_in) const { return row_.built_in == built_in; }
  bool reads_framebuffer() const { return row_.name.starts_with("gl_Last"); }

  bool keeps_type(TypeId own) const {
    const Type declared = types_[declarator_.type], real = types_[own];
    return declarator_.type == own ||
           (declared.is_array() && real.is_array() && declared.element == real.element &&
            (declared.is(TypeKind::RuntimeArray) || real.is(TypeKind::RuntimeArray)));
  }

  void check_opengl_rules(bool was_referenced) {
    if (is(spv::BuiltIn::FragCoord))
      env_.require(since(150, kNever, ARB_fragment_coord_conventions), loc_,
                   "declaring gl_FragCoord again");
    if ((is(spv::BuiltIn::FragCoord) || is(spv::BuiltIn::FragDepth)) && was_referenced)
      env_.error(loc_, "'{}' has been used before this", row_.name);
    if (is(kNoBuiltIn) && row_.storage == Storage::In && env_.in(stages::kVert))
      env_.error(loc_, "'{}' cannot be declared again", row_.name);
    if (row_.name == "gl_FragColor" || row_.name == "gl_FragData")
      env_.report_nonportable(loc_, formatted("'{}' cannot be declared again", row_.name),
                              "leave the declaration out");
    if ((is(spv::BuiltIn::ClipDistance) || is(spv::BuiltIn::CullDistance)) &&
        qualifiers_.has(qualifier::kInterpolation | qualifier::kAuxiliary))
      env_.report_nonportable(loc_, formatted("'{}' takes no interpolation qualifier", row_.name),
                              "leave it out");
  }

  void check_layout() {
    constexpr std::string_view kPlace = "this built-in";
    constexpr KeySet kCaptured = keys_between(Key::XfbBuffer, Key::XfbStride);
    switch (row_.built_in) {
      case spv::BuiltIn::FragDepth:
        return allow_layout(env_, layout_, keys(Key::DepthMode), kPlace);
      case spv::BuiltIn::FragStencilRefEXT:
        return allow_layout(env_, layout_, keys(Key::FrontStencilMode, Key::BackStencilMode),
                            kPlace);
      case spv::BuiltIn::FragCoord: return allow_layout(env_, layout_, kOriginKeys, kPlace);
      case spv::BuiltIn::SampleMask:
        allow_decorations(env_, layout_, {spv::Decoration::OverrideCoverageNV}, kPlace);
        return allow_layout(env_, layout_, row_.storage == Storage::Out ? keys(Key::Decoration) : 0,
                            kPlace);
      case spv::BuiltIn::Layer:
        allow_decorations(env_, layout_, {spv::Decoration::ViewportRelativeNV}, kPlace);
        return allow_layout(env_, layout_,
                            kCaptured | keys(Key::Decoration, Key::SecondaryViewOffset), kPlace);
      default:
        allow_layout(env_, layout_, is(kNoBuiltIn) ? keys(Key::Noncoherent) : kCaptured, kPlace);
    }
  }

  void qualify(Qualifiers& kept, bool was_redeclared) {
    const u16 addable =
        qualifier::kPrecise | (is(kNoBuiltIn) ? qualifier::kBetweenStages : qualifier::kInvariant);
    kept.flags |= static_cast<u16>(qualifiers_.flags & addable);
    if (was_redeclared && ((kept.layout->present ^ layout_.present) & kOriginKeys) != 0)
      env_.error(loc_, "gl_FragCoord already has another layout");
    kept.memory |= qualifiers_.memory & ir::memory::kVolatile;
    if (kept.layout->has(Key::DepthMode) &&
        (*kept.layout)[Key::DepthMode] != layout_.get(Key::DepthMode, 0))
      env_.error(loc_, "gl_FragDepth already has another depth layout");
    if (layout_.present != 0) kept.layout = &layout_;
  }

  static constexpr KeySet kOriginKeys = keys(Key::OriginUpperLeft, Key::PixelCenterInteger);

  ExprBuilder& builder_;
  const Environment& env_ = builder_.env;
  TypeTable& types_ = builder_.types;
  SymbolTable& symbols_;
  ShaderInterface& shader_;
  const BuiltInVariable& row_;
  const Qualifiers& qualifiers_;
  const LayoutSet& layout_;
  Declarator declarator_;
  Loc loc_;
};

}  // namespace

bool redeclare_built_in(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                        const Qualifiers& qualifiers, Declarator declarator,
                        const Expr* initializer) {
  const std::string_view name = builder.env.text(declarator.name);
  if (name == kEnableMicromapName) {
    set_micromap_switch(builder, symbols, shader, qualifiers, declarator, initializer);
    return true;
  }
  const BuiltInVariable* row = find_built_in_variable(builder.env, name);
  if (row == nullptr || qualifiers.decorations != nullptr) return false;
  BuiltInRedeclaration(builder, symbols, shader, *row, qualifiers, declarator)
      .declare(initializer != nullptr);
  return true;
}

bool size_earlier_array(const TypeTable& types, const SymbolTable& symbols,
                        const Qualifiers& qualifiers, Declarator declarator) {
  const Symbol* earlier = symbols.find(declarator.name);
  if (earlier == nullptr || earlier->kind != Symbol::Kind::Variable ||
      earlier->scope != symbols.depth() || types.env.version.es)
    return false;
  Variable& variable = *earlier->variable;
  const Type old = types[variable.type];
  // A stage layout between the two declarations may have given the array this size already.
  const bool repeats_size =
      variable.type == declarator.type && is_per_vertex(types.env, qualifiers);
  if ((!old.is(TypeKind::RuntimeArray) && !repeats_size) ||
      old.element != types[declarator.type].element ||
      variable.qualifiers.storage != qualifiers.storage || !variable.is_global)
    return false;
  take_size(types, declarator, variable.type, variable.implicit);
  return true;
}

void add_qualifiers(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                    const Qualifiers& qualifiers, Name name, Loc loc) {
  if (qualifiers.layout->present == keys(Key::ConstantId) &&
      (builder.env.text(name).starts_with("gl_Max") ||
       builder.env.text(name) == kEnableMicromapName) &&
      symbols.at_global_scope()) {
    return specialize_built_in(builder, symbols, shader, qualifiers, name, loc);
  }
  allow_flags(builder.env, qualifiers, qualifier::kInvariant | qualifier::kPrecise,
              "an existing variable");
  if (qualifiers.storage != Storage::None || qualifiers.layout->present != 0 ||
      qualifiers.memory != 0 || qualifiers.precision != Precision::None) {
    return builder.env.error(
        loc,
        "'{}' needs a type; only 'invariant' and 'precise' can be added to an existing variable",
        builder.env.text(name));
  }
  const Symbol* known = symbols.find(name);
  const bool was_used =
      known != nullptr && known->kind == Symbol::Kind::Variable && known->variable->is_referenced;
  Expr* place = identifier(builder, symbols, shader, name, loc);
  if (failed(place) || root_of(place) == nullptr) return;
  variable_of(*root_of(place)).is_referenced = was_used || place->is(ExprKind::Member);
  if (qualifiers.has(qualifier::kInvariant) && builder.env.is_opengl() &&
      (!symbols.at_global_scope() || (was_used && known->variable->is_written)))
    builder.env.error(loc,
                      "'invariant' must be added at global scope, before the variable is used");
  Variable& variable = variable_of(*root_of(place));
  const Storage storage = variable.qualifiers.storage;
  if (qualifiers.has(qualifier::kInvariant) &&
      (!variable.is_global ||
       (storage != Storage::Out &&
        (storage != Storage::In || !inputs_can_be_invariant(builder.env))))) {
    builder.env.error(loc, "only an output can be invariant");
  }
  if (place->is(ExprKind::Member)) {
    builder.types.fields_of(variable.type)[place->index].qualifiers.flags |= qualifiers.flags;
  } else {
    variable.qualifiers.flags |= qualifiers.flags;
    variable.precise = variable.qualifiers.has(qualifier::kPrecise);
  }
}

}  // namespace shale::glsl
