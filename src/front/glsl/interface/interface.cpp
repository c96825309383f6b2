#include "front/glsl/interface/interface.h"

#include <utility>

#include "front/glsl/builtins/builtin_variables.h"
#include "front/glsl/interface/block_layout.h"
#include "front/glsl/interface/stage_layout.h"

namespace shale::glsl {
namespace {

using spv::Decoration;
using spv::StorageClass;
using Decorations = std::vector<ir::Decoration>;
namespace holds = ir::holds;

StorageClass storage_class_of(const Variable& variable) {
  const Qualifiers& qualifiers = variable.qualifiers;
  switch (qualifiers.storage) {
    case Storage::In:
    case Storage::PixelLocalIn: return StorageClass::Input;
    case Storage::Out:
    case Storage::PixelLocal:
    case Storage::PixelLocalOut: return StorageClass::Output;
    case Storage::Uniform:
      if (qualifiers.layout->has(Key::TileAttachment)) return StorageClass::TileAttachmentQCOM;
      return !variable.is_block                          ? StorageClass::UniformConstant
             : qualifiers.layout->has(Key::PushConstant) ? StorageClass::PushConstant
                                                         : StorageClass::Uniform;
    case Storage::Buffer:
      return qualifiers.layout->has(Key::ShaderRecord) ? StorageClass::ShaderRecordBufferKHR
                                                       : StorageClass::StorageBuffer;
    case Storage::Shared: return StorageClass::Workgroup;
    case Storage::RayPayload: return StorageClass::RayPayloadKHR;
    case Storage::RayPayloadIn: return StorageClass::IncomingRayPayloadKHR;
    case Storage::HitAttribute: return StorageClass::HitAttributeKHR;
    case Storage::CallableData: return StorageClass::CallableDataKHR;
    case Storage::CallableDataIn: return StorageClass::IncomingCallableDataKHR;
    case Storage::HitObjectAttributeNV: return StorageClass::HitObjectAttributeNV;
    case Storage::HitObjectAttributeEXT: return StorageClass::HitObjectAttributeEXT;
    case Storage::TileImage: return StorageClass::TileImageEXT;
    case Storage::TaskPayload: return StorageClass::TaskPayloadWorkgroupEXT;
    case Storage::Raw: return qualifiers.raw_storage;
    default: return StorageClass::Private;
  }
}

class GlobalDeclarer {
 public:
  GlobalDeclarer(TypeTable& types, const ShaderInterface& shader)
      : types_(types), shader_(shader) {}

  void declare(Variable& variable) {
    const Qualifiers& qualifiers = variable.qualifiers;
    const StorageClass storage = storage_class_of(variable);
    const Target target = env_.options.target;
    const bool is_resource =
        qualifiers.storage == Storage::Uniform || qualifiers.storage == Storage::Buffer;
    const BuiltInVariable* built_in =
        variable.built_in != nullptr && spirv_name_of(env_, *variable.built_in) != kNoBuiltIn
            ? variable.built_in
            : nullptr;
    const bool in_heap = qualifiers.layout->has(Key::DescriptorHeap);
    if (!in_heap && (!is_resource || !variable.implicit.indexed_at_run_time))
      variable.type = sized(variable.type, variable.implicit);
    if (variable.is_block) finish_block(variable);
    if (built_in != nullptr) check_distances(*built_in, variable.type, variable.loc);
    const bool is_laid_out =
        variable.is_block && (is_resource || storage == StorageClass::Workgroup);
    const ir::LayoutId layout =
        is_laid_out ? layout_of(variable, variable.type) : ir::LayoutId::None;

    ir::Declaration& declaration = module_.add_variable(
        module_.types.pointer(storage, variable.type,
                              target == Target::SameGlsl ? ir::LayoutId::None : layout),
        variable.name);
    variable.value = declaration.value;
    declaration.initializer = variable.initializer;
    declaration.loc = variable.loc;
    declaration.in_heap = in_heap;
    declaration.is_read_back = variable.is_read_back;
    declaration.heap_stride = qualifiers.layout->get(Key::DescriptorStride, 0);
    declaration.memory = is_resource || storage == StorageClass::Input ? qualifiers.memory : 0;
    if (storage == StorageClass::Private && variable.initializer && !variable.is_written)
      declaration.memory = ir::memory::kReadOnly;
    // Whether an unused resource with a binding is kept is decided later, by legalization.
    declaration.keep = !is_resource
                           ? stays_if_unused(variable, storage)
                           : (storage == StorageClass::PushConstant ||
                              storage == StorageClass::ShaderRecordBufferKHR) &&
                                 (env_.options.keep_unused_bindings || !env_.options.for_optimizer);
    if (storage == StorageClass::TileImageEXT)
      declaration.decorations.push_back(
          module_.decoration(Decoration::Location, (*qualifiers.layout)[Key::Location]));
    if (variable.opaque_location) {
      declaration.decorations.push_back(
          module_.decoration(Decoration::Location, *variable.opaque_location));
      declaration.location_assigned = !qualifiers.layout->has(Key::Location);
    }
    decorate(declaration.decorations, qualifiers, built_in,
             variable.is_block ? qualifier::kPerVertex | qualifier::kPerPrimitive : 0xFFFF);
    if (is_relaxed(variable.precision))
      declaration.decorations.push_back({Decoration::RelaxedPrecision, {}});
    if (storage == StorageClass::Workgroup && variable.is_block)
      shared_blocks_.push_back(&declaration);
    if (storage == StorageClass::Workgroup && !variable.is_block) plain_shared_ = &variable;
    // SPIR-V requires Flat on every integer input of a fragment shader, even where GLSL does not
    // require `flat`.
    if ((variable.built_in != nullptr || qualifiers.has(qualifier::kExplicitInterpolation)) &&
        types_[variable.type].has(holds::kAnyInteger) && storage == StorageClass::Input &&
        env_.in(stages::kFrag)) {
      declaration.decorations.push_back({Decoration::Flat, {}});
    }
  }

  // All shared blocks overlay the same memory, so they alias and cannot be mixed with plain shared
  // variables.
  void finish() {
    if (!shared_blocks_.empty() && plain_shared_ != nullptr)
      env_.error(plain_shared_->loc,
                 "a shader with a shared block must have all of its shared variables in blocks");
    for (ir::Declaration* block : shared_blocks_) {
      if (shared_blocks_.size() > 1) block->decorations.push_back({Decoration::Aliased, {}});
    }
  }

 private:
  bool stays_if_unused(const Variable& variable, StorageClass storage) const {
    if (storage == StorageClass::Output || is_passed_through(types_, variable)) return true;
    return variable.built_in == nullptr &&
           (!env_.options.for_optimizer ||
            (storage == StorageClass::Input && env_.options.keep_unused_inputs));
  }

  TypeId sized(TypeId id, const ImplicitSize& size) {
    return types_[id].is(TypeKind::RuntimeArray)
               ? module_.array_type(types_[id].element, size.length)
               : id;
  }

  void check_distances(const BuiltInVariable& built_in, TypeId type, Loc loc) {
    constexpr u32 kMostDistances = 8;
    const bool is_distances = built_in.built_in == spv::BuiltIn::ClipDistance ||
                              built_in.built_in == spv::BuiltIn::CullDistance;
    if (is_distances && types_[type].count > kMostDistances)
      env_.error(loc, "'{}' can have at most {} elements", built_in.name, kMostDistances);
  }

  void finish_block(const Variable& variable) {
    const TypeId block = types_.without_arrays(variable.type);
    ir::Member* member = types_.struct_of(block).members.data();
    for (Field& field : types_.fields_of(block)) {
      if (!field.is_runtime_array) member->type = field.type = sized(field.type, field.implicit);
      if (field.built_in != nullptr) check_distances(*field.built_in, field.type, field.loc);
      decorate(member++->decorations, field.qualifiers, field.built_in, 0xFFFF);
    }
    module_.types.complete_struct(block);
  }

  ir::LayoutId layout_of(const Variable& variable, TypeId id) {
    if (!types_[id].is_array())
      return module_.layouts.add(lay_out_block(types_, variable.qualifiers, id, variable.loc));
    ir::Layout blocks;
    blocks.element = layout_of(variable, types_[id].element);
    return module_.layouts.add(blocks);
  }

  void decorate(Decorations& out, const Qualifiers& qualifiers, const BuiltInVariable* built_in,
                u16 shown_flags) {
    constexpr std::pair<u16, Decoration> kFlags[] = {
        {qualifier::kFlat, Decoration::Flat},
        {qualifier::kNoPerspective, Decoration::NoPerspective},
        {qualifier::kCentroid, Decoration::Centroid},
        {qualifier::kSample, Decoration::Sample},
        {qualifier::kPatch, Decoration::Patch},
        {qualifier::kInvariant, Decoration::Invariant},
        {qualifier::kPerPrimitive, Decoration::PerPrimitiveEXT},
        {qualifier::kPerVertex, Decoration::PerVertexKHR},
        {qualifier::kExplicitInterpolation, Decoration::ExplicitInterpAMD}};
    constexpr std::pair<Key, Decoration> kNumbers[] = {
        {Key::Component, Decoration::Component},
        {Key::Index, Decoration::Index},
        {Key::InputAttachment, Decoration::InputAttachmentIndex},
        {Key::SecondaryViewOffset, Decoration::SecondaryViewportRelativeNV},
        {Key::Bank, Decoration::BankNV},
        {Key::MemberOffset, Decoration::MemberOffsetNV}};
    u16 flags = qualifiers.flags;
    if (shader_.stage().all_invariant && qualifiers.storage == Storage::Out)
      flags |= qualifier::kInvariant;
    // gl_PrimitiveTriangleIndicesEXT and its relatives have kPerPrimitive only to get their array
    // size, and must not be decorated with it.
    if (built_in != nullptr)
      flags &= static_cast<u16>(~(built_in->flags & qualifier::kPerPrimitive));
    for (const auto& [flag, decoration] : kFlags) {
      if ((flags & shown_flags & flag) != 0) out.push_back({decoration, {}});
    }
    for (const auto& [key, decoration] : kNumbers) {
      if (qualifiers.layout->has(key))
        out.push_back(module_.decoration(decoration, (*qualifiers.layout)[key]));
    }
    if (qualifiers.layout->has(Key::Decoration))
      out.push_back({Decoration{(*qualifiers.layout)[Key::Decoration]}, {}});
    if (qualifiers.layout->get(Key::Stream, 0) != 0)
      out.push_back(module_.decoration(Decoration::Stream, (*qualifiers.layout)[Key::Stream]));
    if (built_in != nullptr)
      out.push_back(module_.decoration(Decoration::BuiltIn, raw(spirv_name_of(env_, *built_in))));
    for (const RawDecoration* given = qualifiers.decorations; given != nullptr;
         given = given->next) {
      out.push_back(given->decoration);
      if (given->variable != nullptr) out.back().operands = module_.keep({given->variable->value});
    }
  }

  TypeTable& types_;
  const Environment& env_ = types_.env;
  ir::Module& module_ = types_.module;
  const ShaderInterface& shader_;
  std::vector<ir::Declaration*> shared_blocks_;
  const Variable* plain_shared_ = nullptr;
};

}  // namespace

void declare_globals(TypeTable& types, const ShaderInterface& shader) {
  GlobalDeclarer declarer(types, shader);
  for (Variable* variable : shader.globals()) {
    if (!variable->value) declarer.declare(*variable);
  }
  declarer.finish();
}

}  // namespace shale::glsl
