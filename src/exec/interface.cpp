#include "exec/interface.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "analysis/call_graph.h"
#include "base/text.h"
#include "job/numbers.h"
#include "ops/enumerant_name.h"

namespace shale::exec {
namespace {

using namespace ir;
using spv::StorageClass;

bool writes_through_first_operand(Op op) {
  return op == Op::Store || op == Op::ImageWrite || op == Op::CooperativeMatrixStoreKHR ||
         (op != Op::AtomicLoad && grammar_of(op).name().starts_with("Atomic"));
}

class InterfaceFinder {
 public:
  InterfaceFinder(const Specialized& constants, const EntryPoint& entry)
      : constants_(constants),
        module_(constants.module()),
        types_(module_.types),
        entry_(entry),
        uses_(module_.global_count()) {}

  Interface run() {
    result_.model = entry_.model;
    find_uses();
    const std::vector<bool> used = analysis::globals_used_by(module_, entry_);
    for (const Declaration& variable : module_.declarations) {
      if (!module_.is(variable.value, GlobalKind::Variable) || !used[variable.value.index()])
        continue;
      const Type pointer = types_[module_[variable.value].type];
      if (variable.in_heap || !pointer.is(TypeKind::Pointer))
        throw Refusal{"descriptor heaps and untyped pointers cannot be run"};
      add_variable(variable, pointer);
    }
    find_shared_bindings(module_, result_.descriptors);
    if (entry_.model != spv::ExecutionModel::GLCompute) return std::move(result_);
    const std::optional<std::vector<u32>> size =
        entry_.workgroup_size ? constants_.words(entry_.workgroup_size) : std::nullopt;
    constexpr double kMostInvocations = 4096;
    const double invocations = size ? 1.0 * size->at(0) * size->at(1) * size->at(2) : 0;
    if (invocations == 0 || invocations > kMostInvocations)
      throw Refusal::limit(formatted("a work group must have 1 to {} invocations, but has {}",
                                     kMostInvocations, invocations));
    std::copy_n(size->begin(), 3, result_.group_size.begin());
    return std::move(result_);
  }

 private:
  // Bits for the ways in which a pointer or an image is used.
  static constexpr u8 kWritten = 1, kCompared = 2;
  static constexpr u8 kWritesOneChannel = 4;  // the next bits are for two, three and four

  // Finds which variables are written, and which textures are used in depth comparisons. It walks
  // each function backwards, from such a use to the variable that the pointer or the image came
  // from.
  void find_uses() {
    std::vector<std::vector<u8>> uses_in(module_.functions.size());
    for (const u32 index : analysis::callees_first(module_, {&entry_, 1})) {
      const Function& function = module_.functions[index];
      std::vector<u8>& uses = uses_in[index] = std::vector<u8>(function.size());
      const auto mark = [&](Value value, u8 use) {
        if (value.is_local()) uses[value.index()] |= use;
        if (value.is_global()) uses_[value.index()] |= use;
      };
      for (u32 at = function.size(); at-- != 0;) {
        const Inst& inst = function.insts[at];
        const bool has_out_operand = inst.op == Op::GlslModf || inst.op == Op::GlslFrexp;
        if (has_out_operand || writes_through_first_operand(inst.op)) {
          const Value target = inst[has_out_operand ? 1 : 0];
          const Type type = types_[module_.type_of(function, target)];
          const bool is_reference =
              type.is(TypeKind::Pointer) && type.storage() == StorageClass::PhysicalStorageBuffer;
          is_reference ? void(result_.writes_through_references = true) : mark(target, kWritten);
        }
        if (inst.op == Op::ImageWrite) {
          const u32 channels =
              std::clamp<u32>(types_[module_.type_of(function, inst[2])].count, 1, 4);
          mark(inst[0], static_cast<u8>(kWritesOneChannel << (channels - 1)));
        }
        if (grammar_of(inst.op).name().find("Dref") != std::string_view::npos)
          mark(inst[0], kCompared);
        for (u32 i = 1; inst.op == Op::Call && i < inst.count; ++i)
          mark(inst[i], uses_in[inst[0].index()][i - 1]);
        if (uses[at] == 0 || inst.op == Op::Variable || inst.op == Op::FunctionParameter) continue;
        const bool is_derived = inst.op == Op::AccessChain || inst.op == Op::PtrAccessChain ||
                                inst.op == Op::ImageTexelPointer ||
                                types_[inst.type].has(holds::kDescriptor);
        if (!is_derived) may_write_any_ = true;
        for (const Value source :
             inst.operands().first(!is_derived                   ? 0
                                   : inst.op == Op::SampledImage ? 2
                                                                 : std::min(inst.count, 1U)))
          mark(source, uses[at]);
      }
    }
  }

  u32 number(const Declaration& variable, spv::Decoration kind) const {
    const Decoration* found = variable.find(kind);
    return found == nullptr || found->operands.empty() ? 0 : constants_.number(found->operands[0]);
  }

  void add_variable(const Declaration& variable, Type pointer) {
    switch (pointer.storage()) {
      case StorageClass::Private:
      case StorageClass::Workgroup: return;
      case StorageClass::Input:
      case StorageClass::Output: {
        if (variable.is_read_back)
          throw Refusal{"an output that reads the framebuffer cannot be run"};
        Varying first{std::string(variable.name), {}, {}, variable.value};
        apply(variable.decorations, first);
        return add_varyings(
            pointer.element, first,
            pointer.storage() == StorageClass::Input ? result_.inputs : result_.outputs);
      }
      case StorageClass::Uniform:
      case StorageClass::StorageBuffer:
      case StorageClass::PushConstant:
      case StorageClass::UniformConstant: return add_descriptor(variable, pointer);
      default:
        throw Refusal{
            formatted("variables of the storage class {} cannot be run",
                      enumerant_name(spv::OperandKind::StorageClass, raw(pointer.storage())))};
    }
  }

  void add_descriptor(const Declaration& variable, Type pointer) {
    Descriptor& added = result_.descriptors.emplace_back();
    added.variable = variable.value;
    added.set = number(variable, spv::Decoration::DescriptorSet);
    added.binding = number(variable, spv::Decoration::Binding);
    added.binding_assigned = variable.binding_assigned;
    added.type = pointer.element;
    added.layout = pointer.layout();
    if (!variable.name.empty()) added.names.emplace_back(variable.name);
    const StorageClass storage = pointer.storage();
    if (storage == StorageClass::UniformConstant && !types_[added.type].has(holds::kOpaque)) {
      added.kind = DescriptorKind::Uniform;
      added.set = kUniformSet;
      added.binding = number(variable, spv::Decoration::Location);
      return;
    }
    for (; types_[added.type].is_array(); added.type = types_[added.type].element) {
      added.is_array = true;
      added.count *= constants_.count(added.type);
      added.layout = module_.layouts.part(added.layout, 0);
    }
    Type type = types_[added.type];
    if (storage != StorageClass::UniformConstant) {
      added.kind = storage == StorageClass::Uniform         ? DescriptorKind::UniformBuffer
                   : storage == StorageClass::StorageBuffer ? DescriptorKind::StorageBuffer
                                                            : DescriptorKind::PushConstants;
      if (added.kind == DescriptorKind::PushConstants) added.set = kPushConstantSet;
      if (!type.is(TypeKind::Struct)) throw Refusal{"a buffer that is not a block cannot be run"};
      const Struct& block = types_.struct_of(added.type);
      if (!block.name.empty()) added.names.emplace_back(block.name);
      if (block.members.size() == 1 && !block.members[0].name.empty())
        added.names.emplace_back(block.members[0].name);
    } else if (type.is(TypeKind::Sampler)) {
      added.kind = DescriptorKind::Sampler;
    } else {
      const bool is_combined = type.is(TypeKind::SampledImage);
      if (is_combined) type = types_[type.element];
      if (!type.is(TypeKind::Image))
        throw Refusal{type.is(TypeKind::AccelerationStructure) ? "ray queries cannot be run"
                      : type.is(TypeKind::Struct) ? "handles inside of structs cannot be run"
                                                  : "tensors and their like cannot be run"};
      added.shape = type.image();
      if (added.shape.yuv) throw Refusal{"YUV textures cannot be run"};
      if (added.shape.dim > spv::Dim::SubpassData)
        throw Refusal{formatted("images of the kind {} cannot be run",
                                enumerant_name(spv::OperandKind::Dim, raw(added.shape.dim)))};
      added.sampled = types_[type.element].scalar;
      added.kind = is_combined ? DescriptorKind::CombinedTexture
                   : added.shape.storage && added.shape.dim != spv::Dim::SubpassData
                       ? DescriptorKind::StorageImage
                       : DescriptorKind::Texture;
    }
    const bool is_writable =
        added.kind == DescriptorKind::StorageBuffer || added.kind == DescriptorKind::StorageImage;
    added.is_written =
        is_writable && (may_write_any_ || (uses_[variable.value.index()] & kWritten) != 0);
    added.is_compared = (uses_[variable.value.index()] & kCompared) != 0;
    for (u32 channels = 3; channels != 0; --channels) {
      if ((uses_[variable.value.index()] & (kWritesOneChannel << (channels - 1))) != 0)
        added.most_channels = channels;
    }
    added.binding_class = class_of(added, variable);
  }

  BindingClass class_of(const Descriptor& descriptor, const Declaration& variable) const {
    const auto is_read_only = [](const auto& declared) {
      return (declared.memory & memory::kReadOnly) != 0;
    };
    switch (descriptor.kind) {
      case DescriptorKind::UniformBuffer: return BindingClass::Constants;
      case DescriptorKind::StorageBuffer:
        return is_read_only(variable) ||
                       std::ranges::all_of(types_.struct_of(descriptor.type).members, is_read_only)
                   ? BindingClass::ReadOnlyBuffer
                   : BindingClass::Buffer;
      case DescriptorKind::Texture:
      case DescriptorKind::CombinedTexture: return BindingClass::Texture;
      case DescriptorKind::StorageImage: return BindingClass::Image;
      case DescriptorKind::Sampler: return BindingClass::Sampler;
      default: return BindingClass::Any;
    }
  }

  void apply(std::span<const Decoration> decorations, Varying& varying) const {
    u32 added = 0;
    for (const Decoration& decoration : decorations) {
      const u32 value = decoration.operands.empty() || !decoration.operands[0].is_literal()
                            ? 0
                            : module_.number_of(decoration.operands[0]);
      switch (decoration.kind) {
        case spv::Decoration::Location: varying.slot = slot_at(value); break;
        case spv::Decoration::BuiltIn: varying.slot = slot_of(spv::BuiltIn{value}); break;
        case spv::Decoration::Component: added += value; break;
        case spv::Decoration::Index: added += raw(slot_at(value * kSecondSource)); break;
        case spv::Decoration::Flat: varying.is_flat = true; break;
        case spv::Decoration::NoPerspective: varying.has_perspective = false; break;
        case spv::Decoration::Centroid: varying.is_centroid = true; break;
        case spv::Decoration::Sample: varying.is_per_sample = true; break;
        case spv::Decoration::Invariant: varying.is_invariant = true; break;
        case spv::Decoration::RelaxedPrecision: varying.is_relaxed = true; break;
        case spv::Decoration::ExplicitInterpAMD:
        case spv::Decoration::PerVertexKHR:
          throw Refusal{"per-vertex inputs of a fragment shader cannot be run"};
        default: break;
      }
    }
    varying.slot = Slot{raw(varying.slot) + added};
  }

  // Flattens a value of the type `id` into scalars and vectors. `next` describes the first of them,
  // and is advanced past the last.
  void add_varyings(TypeId id, Varying& next, std::vector<Varying>& list) const {
    const Type type = types_[id];
    constants_.size(id);  // refuses a type that cannot be run
    if (type.is_scalar_or_vector()) {
      constexpr size_t kMostVaryings = 1024;
      if (list.size() == kMostVaryings)
        throw Refusal::limit("a stage with more than 1024 inputs or outputs cannot be run");
      next.format = {type.scalar, type.count};
      Varying& added = list.emplace_back(next);
      added.is_flat = added.is_flat || !is_float(type.scalar);
      if (added.name.empty()) added.name = slot_text(added.slot);
      next.first_word += next.words();
      next.slot = Slot{raw(next.slot) + static_cast<u32>(round_up(next.words(), 4))};
      return;
    }
    const Varying outer = next;
    for (u32 i = 0; i < constants_.count(id); ++i) {
      if (type.is(TypeKind::Struct)) {
        const Member& member = types_.struct_of(id).members[i];
        const Varying previous = std::exchange(next, outer);
        next.name = outer.name.empty() || member.name.empty()
                        ? std::string(member.name)
                        : formatted("{}.{}", outer.name, member.name);
        next.slot = Slot{raw(previous.slot) & ~3U};
        next.first_word = previous.first_word;
        apply(member.decorations, next);
      } else if (!outer.name.empty()) {
        next.name = formatted("{}[{}]", outer.name, i);
      }
      add_varyings(types_.part(id, i), next, list);
    }
  }

  const Specialized& constants_;
  const Module& module_;
  const Types& types_;
  const EntryPoint& entry_;
  std::vector<u8> uses_;  // by global
  bool may_write_any_ = false;
  Interface result_;
};

}  // namespace

std::string Descriptor::place() const {
  return set == kPushConstantSet ? "push"
         : set == kUniformSet    ? formatted("uniform.{}", binding)
                                 : formatted("{}.{}", set, binding);
}

std::string Descriptor::register_place() const {
  constexpr std::string_view kLetters = " bttuus";
  return set < kUniformSet ? formatted("{}.{}{}", set, kLetters[raw(binding_class)], binding)
                           : place();
}

std::string Descriptor::kind_text() const {
  constexpr const char* kKinds[] = {"uniform buffer", "storage buffer", "texture",
                                    "texture",        "storage image",  "sampler",
                                    "push constants", "uniform"};
  if (!is_image()) return kKinds[raw(kind)];
  if (is_texel_buffer()) return "texel buffer";
  if (shape.dim == spv::Dim::SubpassData) return "input attachment";
  return formatted("{}{}{} {}", shape.multisampled ? "multisampled " : "",
                   find_enumerant(spv::OperandKind::Dim, raw(shape.dim))->name(),
                   shape.arrayed ? " array" : "", kKinds[raw(kind)]);
}

Interface interface_of(const Specialized& constants, const EntryPoint& entry, bool for_device) {
  using enum spv::ExecutionModel;
  const spv::ExecutionModel model = entry.model;
  if (model != Vertex && model != Fragment && model != GLCompute &&
      (!for_device || model > Geometry)) {
    const char* kind = model == Geometry                     ? "geometry"
                       : model < Geometry                    ? "tessellation"
                       : model == MeshEXT || model == MeshNV ? "mesh"
                       : model == TaskEXT || model == TaskNV ? "mesh (task)"
                                                             : "ray tracing";
    throw Refusal{
        formatted("{} shaders cannot be run{}; only compute, vertex and fragment shaders can", kind,
                  model <= Geometry ? " without a device" : "")};
  }
  return InterfaceFinder(constants, entry).run();
}

BlockFields fields_of(const Specialized& constants, TypeId type, LayoutId layout,
                      const std::string& name, bool with_names) {
  const Module& module = constants.module();
  BlockFields block;
  block.fixed.is_named = block.element.is_named = with_names;
  constants.add_fields(type, layout, 0, 0, name, block.fixed);
  for (const Field& field : block.fixed.list)
    block.fixed_size = std::max(block.fixed_size, field.offset + stored_size(field.scalar));
  if (!module.types[type].has(holds::kRuntimeArray)) return block;
  while (module.types[type].is(TypeKind::Struct)) {
    const u32 last = module.types[type].count - 1;
    block.array_name = module.types.struct_of(type).members[last].name;
    block.array_offset += constants.byte_offset(type, layout, last);
    type = module.types.part(type, last);
    layout = module.layouts.part(layout, last);
  }
  block.stride = constants.byte_stride(type, layout);
  constants.add_fields(module.types[type].element, module.layouts.part(layout, 0), 0, 0, "",
                       block.element);
  return block;
}

Scalar BlockFields::common_scalar() const {
  std::optional<Scalar> common;
  for (const Specialized::Fields* fields : {&fixed, &element}) {
    for (const Field& field : fields->list)
      common = common.value_or(field.scalar) == field.scalar ? field.scalar : Scalar::U32;
  }
  return common.value_or(Scalar::U32);
}

std::vector<SpecConstant> spec_constants_of(const Module& module) {
  std::vector<SpecConstant> constants;
  for (const Declaration& declaration : module.declarations) {
    const Global& global = module[declaration.value];
    const Decoration* id = declaration.find(spv::Decoration::SpecId);
    if (id != nullptr && global.kind == GlobalKind::SpecScalar)
      constants.push_back({std::string(declaration.name), module.number_of(id->operands[0]),
                           module.types[global.type].scalar, module[global.unspecialized].bits});
  }
  return constants;
}

// The channels and their type are parsed from the format's name, such as Rg16Snorm.
std::optional<Format> format_of(spv::ImageFormat format) {
  if (format == spv::ImageFormat::Unknown) return std::nullopt;
  if (format == spv::ImageFormat::R11fG11fB10f) return Format{Scalar::F16, 4};
  const std::string_view name = find_enumerant(spv::OperandKind::ImageFormat, raw(format))->name();
  const size_t digits = name.find_first_of("0123456789");
  const bool is_packed = name.find("A2") != std::string_view::npos;
  const u32 width = is_packed ? 16 : static_cast<u32>(std::stoul(std::string(name.substr(digits))));
  const Scalar whole = width == 8    ? Scalar::U8
                       : width == 16 ? Scalar::U16
                       : width == 32 ? Scalar::U32
                                     : Scalar::U64;
  const u32 channels = is_packed ? 4 : static_cast<u32>(digits);
  if (name.ends_with('f')) return Format{width == 16 ? Scalar::F16 : Scalar::F32, channels};
  if (name.ends_with('i')) return Format{with_sign(whole, !name.ends_with("ui")), channels};
  return Format{with_sign(whole, name.ends_with("Snorm")), channels, true};
}

}  // namespace shale::exec
