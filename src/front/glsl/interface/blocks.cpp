// Structs, blocks and buffer references.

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

void fill_struct(Context& context, TypeId id, std::span<Field> fields, Loc loc) {
  if (fields.size() > limits::kStructMembers)
    context.diagnostics.fatal(loc, "SPIR-V allows at most {} members", limits::kStructMembers);
  if (fields.empty()) context.fail(loc, "a struct or block needs a member");
  std::vector<ir::Member>& members = context.types.struct_of(id).members;
  members.reserve(fields.size());
  for (Field& field : fields) {
    if (field.type == TypeId::Void) context.fail(field.loc, "a member cannot be 'void'");
    if (field.type == TypeId::None || field.type == TypeId::Void) field.type = ir::kFloat;
    resolve_precision(context, field.qualifiers, field.type, field.loc);
    members.push_back({context.text(field.name), field.type, field.qualifiers.memory, {}});
    if (is_relaxed(field.qualifiers.precision))
      members.back().decorations.push_back({spv::Decoration::RelaxedPrecision, {}});
    if (std::exchange(context.field_positions[pair_key(raw(id), raw(field.name))],
                      size32(members)) != 0) {
      context.fail(field.loc, "there is already a member '{}'", context.text(field.name));
    }
  }
  context.types.complete_struct(id);
  context.struct_fields[raw(id)] = fields;
  if (std::ranges::any_of(fields, [&](const Field& field) {
        return context.is_precise(field.qualifiers, field.type);
      }))
    context.structs_with_precise_members[raw(id)] = true;
  if (context.types[id].depth > limits::kTypeDepth)
    context.diagnostics.fatal(loc, "this type is nested more than {} deep", limits::kTypeDepth);
}

class BlockDeclaration {
 public:
  BlockDeclaration(Context& context, Block& block)
      : context_(context),
        block_(block),
        qualifiers_(block.qualifiers),
        layout_(*qualifiers_.layout),
        is_built_in_(context.text(block.name).starts_with("gl_")) {}

  // The type of a buffer reference, or of a buffer whose descriptor is in a heap block.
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
      const TypeId reference = declare_reference(context_, block_.name, block_.loc);
      if (context_.types[context_.types[reference].element].count != 0)
        return void(
            context_.fail(block_.loc, "'{}' is already defined", context_.text(block_.name)));
      finish_pointer_type(reference);
      if (block_.instance == Name::None) return;
    } else {
      type_ = context_.types.add_struct(context_.text(block_.name));
      context_.types.struct_of(type_).is_block = !is_ray_data();
      fill_struct(context_, type_, block_.fields, block_.loc);
      claim_name();
    }
    add_variable();
  }

 private:
  bool is(Storage storage) const { return qualifiers_.storage == storage; }
  bool is_interface() const { return is(Storage::In) || is(Storage::Out); }
  bool is_ray_data() const { return glsl::is_ray_data(qualifiers_.storage); }

  void check() {
    if (is_heap(qualifiers_.storage)) return check_heap_block(context_, block_);
    check_block();
    for (Field& field : block_.fields) check_field(field);
  }

  TypeId make_pointer_type() {
    using spv::StorageClass;
    const TypeId block = context_.types.add_struct(context_.text(block_.name));
    context_.types.struct_of(block).is_block = true;
    const StorageClass storage = layout_.has(Key::BufferReference)
                                     ? StorageClass::PhysicalStorageBuffer
                                 : is(Storage::Uniform) ? StorageClass::Uniform
                                                        : StorageClass::StorageBuffer;
    return context_.types.pointer(storage, block, context_.module.layouts.add());
  }

  void finish_pointer_type(TypeId id) {
    const Type pointer = context_.types[id];
    type_ = pointer.element;
    for (Field& field : block_.fields) {
      if (is(Storage::Uniform)) field.qualifiers.memory |= ir::memory::kReadOnly;
    }
    fill_struct(context_, type_, block_.fields, block_.loc);
    qualifiers_.layout = with_block_defaults(context_, qualifiers_);
    if (layout_.has(Key::BufferReference))
      context_.types.struct_of(type_).reference_alignment = layout_.get(Key::ReferenceAlign, 16);
    context_.module.layouts[pointer.layout()] =
        lay_out_block(context_, qualifiers_, type_, block_.loc);
  }

  void declare_buffer_type() {
    if (block_.instance != Name::None || layout_.has(Key::BufferReference))
      context_.fail(block_.loc, "a buffer type has no instance name, and is not a reference");
    const TypeId pointer = make_pointer_type();
    context_.declare(block_.name, block_.loc, Symbol::Kind::Type)->type = pointer;
    finish_pointer_type(pointer);
  }

  void check_block() {
    constexpr KeySet kLaidOut = keys(Key::Packing, Key::RowMajor, Key::Align);
    const KeySet bound =
        layout_.has(Key::BufferType)
            ? keys(Key::BufferType)
            : keys(Key::Binding, Key::Set, Key::DescriptorHeap, Key::DescriptorStride);
    allow_flags(context_, qualifiers_,
                qualifier::kPrecise | (is_interface() ? qualifier::kBetweenStages : 0), "a block");
    if (qualifiers_.memory != 0 && !is(Storage::Buffer) && !is(Storage::Shared) &&
        !is(Storage::Uniform))
      context_.fail(qualifiers_.loc, "memory qualifiers are for images and buffers");
    const bool is_unbound = layout_.has(Key::PushConstant) || layout_.has(Key::ShaderRecord);
    if (is_unbound && !block_.sizes.empty())
      context_.fail(block_.loc, "this block cannot be an array");
    switch (qualifiers_.storage) {
      case Storage::Uniform:
        context_.require(since(140, 300, ARB_uniform_buffer_object), block_.loc, "a uniform block");
        allow_layout(context_, layout_,
                     kLaidOut | keys(Key::PushConstant) |
                         (is_unbound ? keys(Key::Bank, Key::MemberOffset) : bound),
                     is_unbound ? "push constants" : "a uniform block");
        if (!is_unbound && layout_.get(Key::Packing, 0) == raw(LayoutRule::Std430))
          context_.require(with(EXT_scalar_block_layout), layout_.loc, "std430 on a uniform block");
        break;
      case Storage::Buffer:
        allow_layout(context_, layout_,
                     kLaidOut | keys(Key::ShaderRecord, Key::BufferReference, Key::ReferenceAlign) |
                         (layout_.has(Key::BufferReference) ? keys(Key::Decoration) : 0) |
                         (is_unbound ? 0 : bound),
                     "this buffer block");
        break;
      case Storage::Shared:
        context_.require(with(EXT_shared_memory_block), block_.loc, "a shared block");
        allow_layout(context_, layout_, kLaidOut, "a shared block");
        break;
      case Storage::In:
      case Storage::Out: check_interface_block(); break;
      case Storage::PixelLocal:
      case Storage::PixelLocalIn:
      case Storage::PixelLocalOut: check_pixel_local_block(context_, block_); break;
      default:
        if (!is_ray_data())
          context_.fail(block_.loc, "a block must be in, out, uniform, buffer or shared");
        allow_layout(context_, layout_, keys(Key::Location), "this block");
    }
  }

  void check_interface_block() {
    allow_layout(context_, layout_,
                 keys(Key::Location) | (is(Storage::Out) ? keys_between(Key::XfbBuffer, Key::Stream)
                                                         : keys(Key::Decoration)),
                 "this block");
    if (is(Storage::In))
      allow_decorations(context_, layout_, {spv::Decoration::PassthroughNV}, "this block");
    if (layout_.has(spv::Decoration::PassthroughNV) && block_.sizes.empty())
      qualifiers_.flags |= qualifier::kUnarrayed;
    constexpr u16 kForMembers = qualifier::kFlat | qualifier::kSmooth | qualifier::kNoPerspective |
                                qualifier::kCentroid | qualifier::kSample | qualifier::kInvariant;
    if (qualifiers_.has(kForMembers))
      report_breach(context_, qualifiers_.loc,
                    "a block cannot have an interpolation qualifier or be invariant",
                    "qualify its members");
    if (!is_built_in_)
      context_.require(since(150, 320, EXT_shader_io_blocks, ARB_separate_shader_objects),
                       block_.loc, "a block of inputs or outputs");
    if (qualifiers_.is_old_style)
      context_.fail(block_.loc, "a block cannot be an attribute or a varying");
    if (context_.language.in(is(Storage::In) ? stages::kVert : stages::kFrag))
      context_.fail(block_.loc, "vertex attributes and fragment outputs cannot be in a block");
    if (is_per_vertex(context_, qualifiers_) && block_.sizes.empty())
      context_.fail(block_.loc, "this block must be an array, with an element for each vertex");
  }

  void check_field(Field& field) {
    Qualifiers& own = field.qualifiers;
    const Type type = context_.types[field.type];
    if (type.has(holds::kDescriptor) && has_handles(context_))
      field.type = take_handle_qualifiers(context_, own, field.type);
    if (own.storage != Storage::None && own.storage != qualifiers_.storage)
      context_.fail(own.loc, "a member cannot have another storage qualifier than its block");
    // As in glslc, they say nothing about what the reference leads to.
    if (is(Storage::Uniform) &&
        context_.types[context_.types.without_arrays(field.type)].is(TypeKind::Pointer))
      own.memory = 0;
    if (own.memory != 0 && !is(Storage::Buffer) && !is(Storage::Shared))
      context_.fail(own.loc, "memory qualifiers are for images and buffers");
    if (type.has(opaque_types(context_) | holds::kCooperativeMatrix | holds::kSubByte))
      context_.fail(field.loc, "a block cannot hold a '{}'", context_.name_of(field.type));
    if (type.has(holds::kPointer)) refuse_buffer_type(context_, field.type, field.loc);
    if (type.is_array() && context_.types[type.element].has(holds::kRuntimeArray))
      context_.fail(field.loc, "only the outermost size of an array can be left out");
    field.is_runtime_array =
        type.is(TypeKind::RuntimeArray) &&
        (is(Storage::Buffer) || (is(Storage::Uniform) && !layout_.has(Key::PushConstant) &&
                                 context_.language.has(EXT_uniform_buffer_unsized_array))) &&
        &field == &block_.fields.back();
    if (type.is(TypeKind::RuntimeArray) && !field.is_runtime_array && !is_built_in_ &&
        context_.language.version.es) {
      context_.fail(field.loc,
                    "only the last member of a buffer block can be an array with no size");
    }
    own.memory |= qualifiers_.memory;
    if (qualifiers_.has(qualifier::kPrecise)) own.flags |= qualifier::kPrecise;
    if (!is_interface()) {
      if (((own.layout->present | layout_.present) & keys(Key::Offset, Key::Align)) != 0)
        context_.require_in_opengl(since(440, kNever, ARB_enhanced_layouts), field.loc,
                                   "'offset' or 'align' in a block");
      allow_flags(context_, own, qualifier::kPrecise, "a member of this block");
      return allow_layout(context_, *own.layout,
                          is_ray_data() ? 0
                          : is_pixel_local(qualifiers_.storage)
                              ? keys(Key::Format)
                              : keys(Key::Offset, Key::Align, Key::RowMajor),
                          "a member of this block");
    }
    allow_flags(context_, own, qualifier::kBetweenStages | qualifier::kPrecise, "a member");
    allow_layout(
        context_, *own.layout,
        keys(Key::Location, Key::Component) |
            (is(Storage::Out) ? keys_between(Key::XfbBuffer, Key::Stream) : keys(Key::Decoration)),
        "a member of this block");
    if (is(Storage::In))
      allow_decorations(context_, *own.layout, {spv::Decoration::PassthroughNV}, "a member");
    if (own.layout->has(Key::Location) && context_.language.is_opengl())
      context_.require_or_forgive(since(440, 310, ARB_enhanced_layouts), own.layout->loc,
                                  "a location on a member", "enable the extension");
    own.storage = qualifiers_.storage;
    const u32 stream = layout_.get(Key::Stream, context_.stage.out.get(Key::Stream, 0));
    if (own.layout->get(Key::Stream, stream) != stream)
      context_.fail(field.loc, "a member cannot be in another stream than its block");
    own.flags |=
        static_cast<u16>(qualifiers_.flags & ~qualifier::kUnarrayed &
                         (own.has(qualifier::kInterpolation) ? ~qualifier::kInterpolation : ~0));
    if (is_built_in_) return check_built_in_field(field);
    check_user_name(context_, field.name, field.loc);
    LayoutSet located = *own.layout;
    if (layout_.has(Key::Location)) located.set(Key::Location, 0);
    Qualifiers effective = own;
    effective.layout = &located;
    check_stage_interface(context_, effective, field.type, field.loc);
  }

  void check_built_in_field(Field& field) {
    field.built_in = find_built_in_variable(context_, context_.text(field.name));
    const Type type = context_.types[field.type];
    if (field.built_in == nullptr || field.built_in->home == BuiltInVariable::Home::None) {
      field.built_in = nullptr;
      context_.fail(field.loc, "'{}' has no member '{}'", context_.text(block_.name),
                    context_.text(field.name));
    } else if (type.is_array() != (field.built_in->length != 0) ||
               (type.is_array() ? type.element : field.type) != field.built_in->type) {
      context_.fail(field.loc, "'{}' is built in, and keeps its type", field.built_in->name);
    }
  }

  void check_built_in_names() {
    const std::string_view name = context_.text(block_.name);
    const std::optional<std::string_view> instance =
        built_in_instance_name(context_, name, qualifiers_.storage);
    if (!instance) {
      context_.fail(block_.loc, "there is no built-in block '{}' of this kind", name);
    } else if (*instance != context_.text(block_.instance) &&
               !qualifiers_.has(qualifier::kUnarrayed)) {
      context_.fail(
          block_.loc, "this '{}' must have {}", name,
          instance->empty() ? "no instance name" : formatted("the instance name '{}'", *instance));
    }
  }

  // Blocks of different storage may share a name, but nothing else may have it.
  void claim_name() {
    const bool is_taken = std::exchange(
        context_.block_names[pair_key(raw(qualifiers_.storage), raw(block_.name))], true);
    if (is_taken)
      context_.fail(block_.loc, "block '{}' is already declared{}", context_.text(block_.name),
                    is_built_in_ ? " or used" : "");
    if (is_built_in_) check_built_in_names();
    const Symbol* other = context_.scopes.find(block_.name);
    if (!is_built_in_ && (other == nullptr || other->kind != Symbol::Kind::BlockName))
      context_.declare(block_.name, block_.loc, Symbol::Kind::BlockName);
  }

  // A built-in block may come into being inside a function.
  Symbol* add_symbol(Name name, Loc loc, Symbol::Kind kind) {
    if (context_.scopes.at_global_scope()) return context_.declare(name, loc, kind);
    auto* symbol = context_.arena.make<Symbol>();
    symbol->kind = kind;
    context_.scopes.add_global(name, symbol);
    return symbol;
  }

  void add_variable() {
    const TypeId type = with_sizes(context_, type_, block_.sizes, block_.loc);
    if (context_.types[type].is(TypeKind::RuntimeArray) && context_.language.is_opengl() &&
        !is_per_vertex(context_, qualifiers_) && (context_.language.version.es || !is_interface()))
      context_.fail(block_.loc, "this array of blocks needs a size");
    if (is(Storage::Uniform) || is(Storage::Buffer))
      check_resource(context_, qualifiers_, type, block_.loc);
    if (std::count(block_.sizes.begin() + (block_.sizes.empty() ? 0 : 1), block_.sizes.end(),
                   ir::Value()) != 0)
      context_.fail(block_.loc, "only the outermost size of an array can be left out");
    const Storage storage = qualifiers_.storage;
    if (is(Storage::Uniform) || is(Storage::Buffer) || is(Storage::Shared))
      qualifiers_.layout = with_block_defaults(context_, qualifiers_);
    Variable* variable =
        add_global(context_, qualifiers_, context_.text(block_.instance), type, block_.loc);
    variable->is_block = true;
    variable->is_read_back = is(Storage::PixelLocal);
    if (is_heap(storage)) start_heap_block(context_, *variable);
    size_per_vertex_array(context_, *variable);
    if (block_.instance != Name::None) {
      if (!is_built_in_) check_user_name(context_, block_.instance, block_.loc);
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

  Context& context_;
  Block& block_;
  Qualifiers& qualifiers_;
  const LayoutSet& layout_;
  bool is_built_in_;
  TypeId type_ = TypeId::None;
};

}  // namespace

TypeId declare_struct(Context& context, Name name, Loc loc, std::span<Field> fields) {
  for (const Field& field : fields) {
    const Qualifiers& own = field.qualifiers;
    allow_flags(context, own, qualifier::kPrecise, "a member of a struct");
    allow_layout(context, *own.layout, 0, "a member of a struct");
    if (own.storage != Storage::None || own.memory != 0)
      context.fail(own.loc, "a member of a struct can have only a precision qualifier");
    if (context.types[field.type].has(holds::kRuntimeArray))
      context.fail(field.loc, "an array in a struct needs a size");
    if (is_counter(context.types[context.types.without_arrays(field.type)]))
      context.fail(field.loc, "a struct cannot hold an atomic counter");
    if (is_attachment(context.types[context.types.without_arrays(field.type)]))
      context.fail(field.loc, "a struct cannot hold a '{}'", context.name_of(field.type));
    if (context.language.is_opengl()) check_user_name(context, field.name, field.loc);
  }
  const TypeId type = context.types.add_struct(context.text(name));
  fill_struct(context, type, fields, loc);
  if (name == Name::None) return type;
  check_user_name(context, name, loc);
  return context.declare(name, loc, Symbol::Kind::Type)->type = type;
}

TypeId declare_built_in_struct(Context& context, std::string_view name, std::span<Field> fields) {
  const TypeId type = context.types.add_struct(name);
  fill_struct(context, type, fields, Loc::None);
  return type;
}

void declare_block(Context& context, Block block) { BlockDeclaration(context, block).declare(); }

TypeId declare_nameless_block(Context& context, const Qualifiers& qualifiers,
                              std::span<Field> fields) {
  if (!context.require(kStructuredHeaps, qualifiers.loc, "a block inside a block"))
    return TypeId::None;
  if (qualifiers.storage != Storage::Buffer && qualifiers.storage != Storage::Uniform)
    return context
        .fail(qualifiers.loc, "a block inside a heap block must be a buffer or uniform block")
        ->type;
  Block block{qualifiers, Name::None, qualifiers.loc, fields, Name::None, {}};
  return BlockDeclaration(context, block).declare_nameless();
}

TypeId declare_reference(Context& context, Name name, Loc loc) {
  const Symbol* earlier = context.scopes.find(name);
  if (earlier != nullptr && context.types[earlier->type].is(TypeKind::Pointer))
    return earlier->type;
  const TypeId block = context.types.add_struct(context.text(name));
  context.types.struct_of(block).is_block = true;
  context.struct_fields[raw(block)] = {};
  return context.declare(name, loc, Symbol::Kind::Type)->type = context.types.pointer(
             spv::StorageClass::PhysicalStorageBuffer, block, context.module.layouts.add());
}

}  // namespace shale::glsl
