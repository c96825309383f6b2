#include "write/spirv/requirements.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "spirv/extension_versions.h"

namespace shale::spirv {
namespace {

using spv::Capability;
namespace holds = ir::holds;

template <class T>
bool add_once(std::vector<T>& items, T item) {
  if (std::find(items.begin(), items.end(), item) != items.end()) return false;
  items.push_back(item);
  return true;
}

// Returns the vendor extension that `extension` was promoted from, or else `extension` itself. The
// two use the same numbers, so a module needs only one of them.
std::string_view vendor_name_of(std::string_view extension) {
  return extension == "SPV_KHR_fragment_shader_barycentric"   ? "SPV_NV_fragment_shader_barycentric"
         : extension == "SPV_KHR_compute_shader_derivatives"  ? "SPV_NV_compute_shader_derivatives"
         : extension == "SPV_EXT_fragment_invocation_density" ? "SPV_NV_shading_rate"
                                                              : extension;
}

}  // namespace

bool Requirements::has(Capability capability) const {
  return std::find(capabilities_.begin(), capabilities_.end(), raw(capability)) !=
         capabilities_.end();
}

void Requirements::add(Capability capability) {
  if (closed_ || capability == Capability::Matrix || !add_once(capabilities_, raw(capability)))
    return;
  if (const GrammarEntry* entry = find_enumerant(spv::OperandKind::Capability, raw(capability)))
    add_version_or_extension(*entry);
}

void Requirements::add_extension(std::string_view name) {
  if (closed_ || std::ranges::count(extensions_, vendor_name_of(name)) != 0) return;
  if (add_once(extensions_, name)) need_version(earliest_minor_for(name), name);
}

void Requirements::need_version(u32 minor, std::string_view what) const {
  if (minor <= minor_ || was_read_) return;
  throw WriteError{formatted("{} needs SPIR-V 1.{}, but the target is 1.{}", what, minor, minor_),
                   DiagnosticId::Target, minor};
}

void Requirements::add_version_or_extension(const GrammarEntry& entry) {
  if (entry.minor_version <= minor_) return;
  if (!entry.extension().empty()) return add_extension(entry.extension());
  if (entry.minor_version != GrammarEntry::kNotInCore)
    need_version(entry.minor_version, entry.name());
}

void Requirements::add_entry(const GrammarEntry& entry) {
  if (closed_) return;
  const std::span<const u16> capabilities = entry.capabilities();
  if (capabilities.size() > 1) {
    add_once(undecided_, &entry);
    return;
  }
  if (!capabilities.empty()) add(Capability{capabilities[0]});
  if (capabilities.empty() || !entry.extension().empty()) add_version_or_extension(entry);
}

void Requirements::add(spv::OperandKind kind, u32 value) {
  if (!is_bit_mask(kind)) {
    if (const GrammarEntry* entry = find_enumerant(kind, value)) add_entry(*entry);
    return;
  }
  for (; value != 0; value &= value - 1) {
    if (const GrammarEntry* entry = find_enumerant(kind, value & (0 - value))) add_entry(*entry);
  }
}

// Picks among the capabilities that allow `entry`. It prefers one that the module has already, then
// one in the target's core, then one from a KHR or EXT extension.
void Requirements::choose_capability(const GrammarEntry& entry) {
  const auto rank = [&](u16 value) {
    const GrammarEntry& capability = *find_enumerant(spv::OperandKind::Capability, value);
    const std::string_view extension = capability.extension();
    if (has(Capability{value})) return 0;
    if (Capability{value} == Capability::Kernel) return 4;
    if (capability.minor_version <= minor_) return 1;
    return extension.starts_with("SPV_KHR_") || extension.starts_with("SPV_EXT_") ? 2 : 3;
  };
  const u16 chosen = *std::ranges::min_element(entry.capabilities(), {}, rank);
  add(Capability{chosen});
  if (find_enumerant(spv::OperandKind::Capability, chosen)->extension().empty())
    add_version_or_extension(entry);
}

void Requirements::add_built_in(spv::BuiltIn built_in) {
  using spv::BuiltIn;
  using spv::ExecutionModel;
  const bool tessellation = model_ == ExecutionModel::TessellationControl ||
                            model_ == ExecutionModel::TessellationEvaluation;
  if (built_in == BuiltIn::PointSize && tessellation) add(Capability::TessellationPointSize);
  if (built_in == BuiltIn::PointSize && model_ == ExecutionModel::Geometry)
    add(Capability::GeometryPointSize);
  if (built_in == BuiltIn::HitTriangleVertexPositionsKHR)
    add(Capability::RayTracingPositionFetchKHR);
  if ((built_in == BuiltIn::Layer || built_in == BuiltIn::ViewportIndex) &&
      (tessellation || model_ == ExecutionModel::Vertex)) {
    add(minor_ < 5                   ? Capability::ShaderViewportIndexLayerEXT
        : built_in == BuiltIn::Layer ? Capability::ShaderLayer
                                     : Capability::ShaderViewportIndex);
    if (built_in == BuiltIn::ViewportIndex && minor_ < 5) add(Capability::MultiViewport);
    return;
  }
  add(built_in);
}

void Requirements::add_scalar(Scalar scalar) {
  declared_ |= holds::scalar(scalar);
  if (scalar == Scalar::F64) add(Capability::Float64);
  if (scalar == Scalar::I64 || scalar == Scalar::U64) add(Capability::Int64);
}

void Requirements::add_image(ir::ImageShape shape, Scalar sampled) {
  const auto either = [&](Capability if_sampled, Capability if_storage) {
    add(shape.storage ? if_storage : if_sampled);
  };
  if (shape.dim == spv::Dim::SubpassData) return add(Capability::InputAttachment);
  if (shape.dim == spv::Dim::Dim1D) either(Capability::Sampled1D, Capability::Image1D);
  if (shape.dim == spv::Dim::Buffer) either(Capability::SampledBuffer, Capability::ImageBuffer);
  if (shape.dim == spv::Dim::Rect) either(Capability::SampledRect, Capability::ImageRect);
  if (shape.dim == spv::Dim::Cube && shape.arrayed)
    either(Capability::SampledCubeArray, Capability::ImageCubeArray);
  if (shape.multisampled && shape.storage) add(Capability::StorageImageMultisample);
  if (shape.multisampled && shape.storage && shape.arrayed) add(Capability::ImageMSArray);
  if (bit_width(sampled) == 64) add(Capability::Int64ImageEXT);
  add(shape.format);
}

void Requirements::add_storage(spv::StorageClass storage, u32 held, bool is_block) {
  constexpr u32 kWidth16 = holds::kInt16 | holds::kFloat16 | holds::scalar(Scalar::BF16);
  constexpr u32 kWidth8 = holds::kInt8 | holds::scalar(Scalar::E4M3) | holds::scalar(Scalar::E5M2) |
                          holds::scalar(Scalar::UE8M0) | holds::scalar(Scalar::MXInt8);
  const auto by_width = [&](Capability for_16, Capability for_8) {
    if ((held & kWidth16) != 0) add(for_16);
    if ((held & kWidth8) != 0) add(for_8);
    stored_ |= held;
  };
  switch (storage) {
    case spv::StorageClass::StorageBuffer:
    case spv::StorageClass::PhysicalStorageBuffer:
    case spv::StorageClass::ShaderRecordBufferKHR:
      return by_width(Capability::StorageBuffer16BitAccess, Capability::StorageBuffer8BitAccess);
    case spv::StorageClass::Uniform:
      return by_width(Capability::UniformAndStorageBuffer16BitAccess,
                      Capability::UniformAndStorageBuffer8BitAccess);
    case spv::StorageClass::PushConstant:
      return by_width(Capability::StoragePushConstant16, Capability::StoragePushConstant8);
    case spv::StorageClass::Input:
    case spv::StorageClass::Output:
      return by_width(Capability::StorageInputOutput16, Capability::Int8);
    case spv::StorageClass::Workgroup:
      if (is_block) {
        add(Capability::WorkgroupMemoryExplicitLayoutKHR);
        by_width(Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR,
                 Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR);
      }
      [[fallthrough]];
    default: add_arithmetic(held);
  }
}

std::span<const std::string_view> Requirements::write_capabilities(Section& out) {
  if (std::exchange(closed_, false)) stored_ = holds::kNarrow;
  const auto narrow = [&](u32 kind, u32 same_width, Capability capability) {
    if ((arithmetic_ & kind) != 0 || ((declared_ & kind) != 0 && (stored_ & same_width) == 0))
      add(capability);
  };
  narrow(holds::kInt8, holds::kInt8, Capability::Int8);
  narrow(holds::kInt16, holds::kInt16 | holds::kFloat16, Capability::Int16);
  narrow(holds::kFloat16, holds::kInt16 | holds::kFloat16, Capability::Float16);
  for (const GrammarEntry* entry : undecided_) choose_capability(*entry);

  std::sort(capabilities_.begin(), capabilities_.end());
  std::sort(extensions_.begin(), extensions_.end());
  for (const u32 capability : capabilities_) out.add(Op::Capability, {capability});
  return extensions_;
}

}  // namespace shale::spirv
