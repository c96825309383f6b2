// Checks the declarations of structs, blocks and buffer references.

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/limits.h"
#include "front/glsl/builtins/builtin_variables.h"
#include "front/glsl/check/declarations.h"
#include "front/glsl/check/extension_rules.h"
#include "front/glsl/interface/block_layout.h"
#include "front/glsl/interface/heap_blocks.h"
#include "front/glsl/interface/stage_layout.h"

namespace shale::glsl {
namespace {

namespace holds = ir::holds;
using ir::LayoutRule;

void fill_struct(TypeTable& types, SymbolTable& symbols, TypeId id, std::span<Field> fields,
                 Loc loc) {
  if (fields.size() > limits::kStructMembers)
    types.env.diagnostics.fatal({loc, DiagnosticId::Limit}, "SPIR-V allows at most {} members",
                                limits::kStructMembers);
  if (fields.empty()) types.env.error(loc, "a struct or block needs a member");
  std::vector<ir::Member>& members = types.struct_of(id).members;
  members.reserve(fields.size());
  for (Field& field : fields) {
    if (field.type == TypeId::Void) types.env.error(field.loc, "a member cannot be 'void'");
    if (field.type == TypeId::None || field.type == TypeId::Void) field.type = ir::kFloat;
    resolve_precision(types, symbols, field.qualifiers, field.type, field.loc);
    members.push_back({types.env.text(field.name), field.type, field.qualifiers.memory, {}});
    if (is_relaxed(field.qualifiers.precision))
      members.back().decorations.push_back({spv::Decoration::RelaxedPrecision, {}});
    if (!types.add_field_name(id, field.name, size32(members) - 1)) {
      types.env.error({field.loc, DiagnosticId::Redefinition}, "there is already a member '{}'",
                      types.env.text(field.name));
    }
  }
  types.module.types.complete_struct(id);
  types.set_fields(id, fields);
  if (types[id].depth > limits::kTypeDepth)
    types.env.diagnostics.fatal({loc, DiagnosticId::Limit}, "this type is nested more than {} deep",
                                limits::kTypeDepth);
}

class BlockDeclaration {
 public:
  BlockDeclaration(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                   Block& block)
      : builder_(builder),
        symbols_(symbols),
        shader_(shader),
        block_(block),
        qualifiers_(block.qualifiers),
        layout_(*qualifiers_.layout),
        is_built_in_(builder.env.text(block.name).starts_with("gl_")) {}

  // Gives the type of an unnamed block inside a heap block: a buffer reference, or a buffer whose
  // descriptor is in the heap.
  TypeId declare_nameless() {
    check();
    const TypeId pointer = make_pointer_type();
    finish_pointer_type(pointer);
    return pointer;
  }

  void declare() {
    check();
    if (layout_.has(Key::BufferType)) return declare_buffer_type();
    const bool is_reference = layout_.has(Key::BufferReference);
    if (is_reference) {
      const TypeId reference = declare_reference(types_, symbols_, block_.name, block_.loc);
      if (types_[types_[reference].element].count != 0)
        return env_.error({block_.loc, DiagnosticId::Redefinition}, "'{}' is already defined",
                          env_.text(block_.name));
      finish_pointer_type(reference);
      if (block_.instance == Name::None) return;
    } else {
      type_ = module_.types.add_struct(env_.text(block_.name));
      types_.struct_of(type_).is_block = !is_ray_data();
      fill_struct(types_, symbols_, type_, block_.fields, block_.loc);
      claim_name();
    }
    add_variable();
  }

 private:
  bool is(Storage storage) const { return qualifiers_.storage == storage; }
  bool is_interface() const { return is(Storage::In) || is(Storage::Out); }
  bool is_ray_data() const { return glsl::is_ray_data(qualifiers_.storage); }

  void check() {
    if (is_heap(qualifiers_.storage)) return check_heap_block(types_, block_);
    check_block();
    for (Field& field : block_.fields) check_field(field);
  }

  TypeId make_pointer_type() {
    using spv::StorageClass;
    const TypeId block = module_.types.add_struct(env_.text(block_.name));
    types_.struct_of(block).is_block = true;
    const StorageClass storage = layout_.has(Key::BufferReference)
                                     ? StorageClass::PhysicalStorageBuffer
                                 : is(Storage::Uniform) ? StorageClass::Uniform
                                                        : StorageClass::StorageBuffer;
    return module_.types.pointer(storage, block, module_.layouts.add());
  }

  void finish_pointer_type(TypeId id) {
    const Type pointer = types_[id];
    type_ = pointer.element;
    for (Field& field : block_.fields) {
      if (is(Storage::Uniform)) field.qualifiers.memory |= ir::memory::kReadOnly;
    }
    fill_struct(types_, symbols_, type_, block_.fields, block_.loc);
    qualifiers_.layout = with_block_defaults(env_, shader_, qualifiers_);
    if (layout_.has(Key::BufferReference))
      types_.struct_of(type_).reference_alignment = layout_.get(Key::ReferenceAlign, 16);
    module_.layouts[pointer.layout()] = lay_out_block(types_, qualifiers_, type_, block_.loc);
  }

  void declare_buffer_type() {
    if (block_.instance != Name::None || layout_.has(Key::BufferReference))
      env_.error(block_.loc, "a buffer type has no instance name, and is not a reference");
    const TypeId pointer = make_pointer_type();
    symbols_.declare(block_.name, block_.loc, Symbol::Kind::Type)->type = pointer;
    finish_pointer_type(pointer);
  }

  void check_block() {
    constexpr KeySet kLaidOut = keys(Key::Packing, Key::RowMajor, Key::Align);
    const KeySet bound =
        layout_.has(Key::BufferType)
            ? keys(Key::BufferType)
            : keys(Key::Binding, Key::Set, Key::DescriptorHeap, Key::DescriptorStride);
    allow_flags(env_, qualifiers_,
                qualifier::kPrecise | (is_interface() ? qualifier::kBetweenStages : 0), "a block");
    if (qualifiers_.memory != 0 && !is(Storage::Buffer) && !is(Storage::Shared) &&
        !is(Storage::Uniform))
      env_.error(qualifiers_.loc, "memory qualifiers are for images and buffers");
    const bool is_unbound = layout_.has(Key::PushConstant) || layout_.has(Key::ShaderRecord);
    if (is_unbound && !block_.sizes.empty())
      env_.error(block_.loc, "this block cannot be an array");
    switch (qualifiers_.storage) {
      case Storage::Uniform:
        env_.require(since(140, 300, ARB_uniform_buffer_object), block_.loc, "a uniform block");
        allow_layout(env_, layout_,
                     kLaidOut | keys(Key::PushConstant) |
                         (is_unbound ? keys(Key::Bank, Key::MemberOffset) : bound),
                     is_unbound ? "push constants" : "a uniform block");
        if (!is_unbound && layout_.get(Key::Packing, 0) == raw(LayoutRule::Std430))
          env_.require(with(EXT_scalar_block_layout), layout_.loc, "std430 on a uniform block");
        break;
      case Storage::Buffer:
        allow_layout(env_, layout_,
                     kLaidOut | keys(Key::ShaderRecord, Key::BufferReference, Key::ReferenceAlign) |
                         (layout_.has(Key::BufferReference) ? keys(Key::Decoration) : 0) |
                         (is_unbound ? 0 : bound),
                     "this buffer block");
        break;
      case Storage::Shared:
        env_.require(with(EXT_shared_memory_block), block_.loc, "a shared block");
        allow_layout(env_, layout_, kLaidOut, "a shared block");
        break;
      case Storage::In:
      case Storage::Out: check_interface_block(); break;
      case Storage::PixelLocal:
      case Storage::PixelLocalIn:
      case Storage::PixelLocalOut: check_pixel_local_block(types_, shader_, block_); break;
      default:
        if (!is_ray_data())
          env_.error(block_.loc, "a block must be in, out, uniform, buffer or shared");
        allow_layout(env_, layout_, keys(Key::Location), "this block");
    }
  }

  void check_interface_block() {
    allow_layout(env_, layout_,
                 keys(Key::Location) | (is(Storage::Out) ? keys_between(Key::XfbBuffer, Key::Stream)
                                                         : keys(Key::Decoration)),
                 "this block");
    if (is(Storage::In))
      allow_decorations(env_, layout_, {spv::Decoration::PassthroughNV}, "this block");
    if (layout_.has(spv::Decoration::PassthroughNV) && block_.sizes.empty())
      qualifiers_.flags |= qualifier::kUnarrayed;
    constexpr u16 kForMembers = qualifier::kFlat | qualifier::kSmooth | qualifier::kNoPerspective |
                                qualifier::kCentroid | qualifier::kSample | qualifier::kInvariant;
    if (qualifiers_.has(kForMembers))
      env_.report_nonportable(qualifiers_.loc,
                              "a block cannot have an interpolation qualifier or be invariant",
                              "qualify its members");
    if (!is_built_in_)
      env_.require(since(150, 320, EXT_shader_io_blocks, ARB_separate_shader_objects), block_.loc,
                   "a block of inputs or outputs");
    if (qualifiers_.is_attribute_or_varying)
      env_.error(block_.loc, "a block cannot be an attribute or a varying");
    if (env_.in(is(Storage::In) ? stages::kVert : stages::kFrag))
      env_.error(block_.loc, "vertex attributes and fragment outputs cannot be in a block");
    if (is_per_vertex(env_, qualifiers_) && block_.sizes.empty())
      env_.error(block_.loc, "this block must be an array, with an element for each vertex");
  }

  void check_field(Field& field) {
    Qualifiers& own = field.qualifiers;
    const Type type = types_[field.type];
    if (type.has(holds::kDescriptor) && has_handles(env_))
      field.type = take_handle_qualifiers(types_, own, field.type);
    if (own.storage != Storage::None && own.storage != qualifiers_.storage)
      env_.error(own.loc, "a member cannot have another storage qualifier than its block");
    // In a uniform block, memory qualifiers on a buffer reference are accepted and ignored, as in
    // glslc.
    if (is(Storage::Uniform) && types_[types_.without_arrays(field.type)].is(TypeKind::Pointer))
      own.memory = 0;
    if (own.memory != 0 && !is(Storage::Buffer) && !is(Storage::Shared))
      env_.error(own.loc, "memory qualifiers are for images and buffers");
    if (type.has(opaque_types(env_) | holds::kCooperativeMatrix | holds::kSubByte))
      env_.error(field.loc, "a block cannot hold a '{}'", types_.name_of(field.type));
    if (type.has(holds::kPointer)) refuse_buffer_type(types_, field.type, field.loc);
    if (type.is_array() && types_[type.element].has(holds::kRuntimeArray))
      env_.error(field.loc, "only the outermost size of an array can be left out");
    field.is_runtime_array =
        type.is(TypeKind::RuntimeArray) &&
        (is(Storage::Buffer) || (is(Storage::Uniform) && !layout_.has(Key::PushConstant) &&
                                 env_.has(EXT_uniform_buffer_unsized_array))) &&
        &field == &block_.fields.back();
    if (type.is(TypeKind::RuntimeArray) && !field.is_runtime_array && !is_built_in_ &&
        env_.version.es) {
      env_.error(field.loc, "only the last member of a buffer block can be an array with no size");
    }
    own.memory |= qualifiers_.memory;
    if (qualifiers_.has(qualifier::kPrecise)) own.flags |= qualifier::kPrecise;
    if (!is_interface()) {
      if (((own.layout->present | layout_.present) & keys(Key::Offset, Key::Align)) != 0)
        env_.require_in_opengl(since(440, kNever, ARB_enhanced_layouts), field.loc,
                               "'offset' or 'align' in a block");
      allow_flags(env_, own, qualifier::kPrecise, "a member of this block");
      return allow_layout(env_, *own.layout,
                          is_ray_data() ? 0
                          : is_pixel_local(qualifiers_.storage)
                              ? keys(Key::Format)
                              : keys(Key::Offset, Key::Align, Key::RowMajor),
                          "a member of this block");
    }
    allow_flags(env_, own, qualifier::kBetweenStages | qualifier::kPrecise, "a member");
    allow_layout(
        env_, *own.layout,
        keys(Key::Location, Key::Component) |
            (is(Storage::Out) ? keys_between(Key::XfbBuffer, Key::Stream) : keys(Key::Decoration)),
        "a member of this block");
    if (is(Storage::In))
      allow_decorations(env_, *own.layout, {spv::Decoration::PassthroughNV}, "a member");
    if (own.layout->has(Key::Location) && env_.is_opengl())
      env_.require_or_warn(since(440, 310, ARB_enhanced_layouts), own.layout->loc,
                           "a location on a member", "enable the extension");
    own.storage = qualifiers_.storage;
    const u32 stream = layout_.get(Key::Stream, shader_.stage().out.get(Key::Stream, 0));
    if (own.layout->get(Key::Stream, stream) != stream)
      env_.error(field.loc, "a member cannot be in another stream than its block");
    own.flags |=
        static_cast<u16>(qualifiers_.flags & ~qualifier::kUnarrayed &
                         (own.has(qualifier::kInterpolation) ? ~qualifier::kInterpolation : ~0));
    if (is_built_in_) return check_built_in_field(field);
    check_user_name(env_, field.name, field.loc);
    LayoutSet located = *own.layout;
    if (layout_.has(Key::Location)) located.set(Key::Location, 0);
    Qualifiers effective = own;
    effective.layout = &located;
    check_stage_interface(types_, effective, field.type, field.loc);
  }

  void check_built_in_field(Field& field) {
    field.built_in = find_built_in_variable(env_, env_.text(field.name));
    const Type type = types_[field.type];
    if (field.built_in == nullptr || field.built_in->home == BuiltInVariable::Home::None) {
      field.built_in = nullptr;
      env_.error({field.loc, DiagnosticId::Undeclared}, "'{}' has no member '{}'",
                 env_.text(block_.name), env_.text(field.name));
    } else if (type.is_array() != (field.built_in->length != 0) ||
               (type.is_array() ? type.element : field.type) != field.built_in->type) {
      env_.error(field.loc, "'{}' is built in, and keeps its type", field.built_in->name);
    }
  }

  void check_built_in_names() {
    const std::string_view name = env_.text(block_.name);
    const std::optional<std::string_view> instance =
        built_in_instance_name(env_, name, qualifiers_.storage);
    if (!instance) {
      env_.error(block_.loc, "there is no built-in block '{}' of this kind", name);
    } else if (*instance != env_.text(block_.instance) && !qualifiers_.has(qualifier::kUnarrayed)) {
      env_.error(
          block_.loc, "this '{}' must have {}", name,
          instance->empty() ? "no instance name" : formatted("the instance name '{}'", *instance));
    }
  }

  // Blocks with different storage qualifiers may share a name, but a block and another kind of
  // symbol may not.
  void claim_name() {
    const bool is_taken = !shader_.claim_block_name(qualifiers_.storage, block_.name);
    if (is_taken)
      env_.error({block_.loc, DiagnosticId::Redefinition}, "block '{}' is already declared{}",
                 env_.text(block_.name), is_built_in_ ? " or used" : "");
    if (is_built_in_) check_built_in_names();
    const Symbol* other = symbols_.find(block_.name);
    if (!is_built_in_ && (other == nullptr || other->kind != Symbol::Kind::BlockName))
      symbols_.declare(block_.name, block_.loc, Symbol::Kind::BlockName);
  }

  // A built-in block is declared at its first use, which may be inside a function.
  Symbol* add_symbol(Name name, Loc loc, Symbol::Kind kind) {
    return symbols_.at_global_scope() ? symbols_.declare(name, loc, kind)
                                      : symbols_.declare_global(name, kind);
  }

  void add_variable() {
    const TypeId type = with_sizes(types_, type_, block_.sizes, block_.loc);
    if (types_[type].is(TypeKind::RuntimeArray) && env_.is_opengl() &&
        !is_per_vertex(env_, qualifiers_) && (env_.version.es || !is_interface()))
      env_.error(block_.loc, "this array of blocks needs a size");
    if (is(Storage::Uniform) || is(Storage::Buffer))
      check_resource(types_, shader_, qualifiers_, type, block_.loc);
    if (std::count(block_.sizes.begin() + (block_.sizes.empty() ? 0 : 1), block_.sizes.end(),
                   ir::Value()) != 0)
      env_.error(block_.loc, "only the outermost size of an array can be left out");
    const Storage storage = qualifiers_.storage;
    if (is(Storage::Uniform) || is(Storage::Buffer) || is(Storage::Shared))
      qualifiers_.layout = with_block_defaults(env_, shader_, qualifiers_);
    Variable* variable =
        add_global(env_, shader_, qualifiers_, env_.text(block_.instance), type, block_.loc);
    variable->is_block = true;
    variable->is_read_back = is(Storage::PixelLocal);
    if (is_heap(storage)) start_heap_block(builder_, shader_, *variable);
    size_per_vertex_array(types_, shader_, *variable);
    if (block_.instance != Name::None) {
      if (!is_built_in_) check_user_name(env_, block_.instance, block_.loc);
      add_symbol(block_.instance, block_.loc, Symbol::Kind::Variable)->variable = variable;
      return;
    }
    for (u32 i = 0; i < block_.fields.size(); ++i) {
      Symbol* symbol =
          add_symbol(block_.fields[i].name, block_.fields[i].loc, Symbol::Kind::BlockMember);
      symbol->variable = variable;
      symbol->member = i;
    }
  }

  ExprBuilder& builder_;
  const Environment& env_ = builder_.env;
  TypeTable& types_ = builder_.types;
  ir::Module& module_ = builder_.module;
  SymbolTable& symbols_;
  ShaderInterface& shader_;
  Block& block_;
  Qualifiers& qualifiers_;
  const LayoutSet& layout_;
  bool is_built_in_;
  TypeId type_ = TypeId::None;
};

}  // namespace

TypeId declare_struct(TypeTable& types, SymbolTable& symbols, Name name, Loc loc,
                      std::span<Field> fields) {
  for (const Field& field : fields) {
    const Qualifiers& own = field.qualifiers;
    allow_flags(types.env, own, qualifier::kPrecise, "a member of a struct");
    allow_layout(types.env, *own.layout, 0, "a member of a struct");
    if (own.storage != Storage::None || own.memory != 0)
      types.env.error(own.loc, "a member of a struct can have only a precision qualifier");
    if (types[field.type].has(holds::kRuntimeArray))
      types.env.error(field.loc, "an array in a struct needs a size");
    if (is_counter(types[types.without_arrays(field.type)]))
      types.env.error(field.loc, "a struct cannot hold an atomic counter");
    if (is_attachment(types[types.without_arrays(field.type)]))
      types.env.error(field.loc, "a struct cannot hold a '{}'", types.name_of(field.type));
    if (types.env.is_opengl()) check_user_name(types.env, field.name, field.loc);
  }
  const TypeId type = types.module.types.add_struct(types.env.text(name));
  fill_struct(types, symbols, type, fields, loc);
  if (name == Name::None) return type;
  check_user_name(types.env, name, loc);
  return symbols.declare(name, loc, Symbol::Kind::Type)->type = type;
}

TypeId declare_built_in_struct(TypeTable& types, SymbolTable& symbols, std::string_view name,
                               std::span<Field> fields) {
  const TypeId type = types.module.types.add_struct(name);
  fill_struct(types, symbols, type, fields, Loc::None);
  return type;
}

void declare_block(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                   Block block) {
  BlockDeclaration(builder, symbols, shader, block).declare();
}

TypeId declare_nameless_block(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                              const Qualifiers& qualifiers, std::span<Field> fields) {
  if (!builder.env.require(kStructuredHeaps, qualifiers.loc, "a block inside a block"))
    return TypeId::None;
  if (qualifiers.storage != Storage::Buffer && qualifiers.storage != Storage::Uniform) {
    builder.env.error(qualifiers.loc,
                      "a block inside a heap block must be a buffer or uniform block");
    return TypeId::None;
  }
  Block block{qualifiers, Name::None, qualifiers.loc, fields, Name::None, {}};
  return BlockDeclaration(builder, symbols, shader, block).declare_nameless();
}

TypeId declare_reference(TypeTable& types, SymbolTable& symbols, Name name, Loc loc) {
  const Symbol* earlier = symbols.find(name);
  if (earlier != nullptr && types[earlier->type].is(TypeKind::Pointer)) return earlier->type;
  const TypeId block = types.module.types.add_struct(types.env.text(name));
  types.struct_of(block).is_block = true;
  types.set_fields(block, {});
  return symbols.declare(name, loc, Symbol::Kind::Type)->type = types.module.types.pointer(
             spv::StorageClass::PhysicalStorageBuffer, block, types.module.layouts.add());
}

}  // namespace shale::glsl
