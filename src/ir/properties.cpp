#include "ir/properties.h"

#include <algorithm>
#include <utility>

#include "ir/marks.h"

namespace shale::ir {
namespace {

using spv::StorageClass;

// Whether the memory exists whatever the application binds, so that a load may run speculatively.
// An array of inputs does not qualify, because it can be shorter than its type.
bool is_always_readable(const Module& module, Value root, Values path) {
  if (!module.is(root, GlobalKind::Variable)) return false;
  const Type pointer = module.types[module[root].type];
  TypeId type = pointer.element;
  if (!pointer.is(TypeKind::Pointer) ||
      (pointer.storage() != StorageClass::PushConstant &&
       (pointer.storage() != StorageClass::Input || module.types[type].is_array())))
    return false;
  for (const Value index : path) {
    const Type whole = module.types[type];
    if (!module.is(index, GlobalKind::Scalar) || module[index].bits >= whole.count ||
        whole.has(holds::kSpecializedLength))
      return false;
    type = module.types.part(type, static_cast<u32>(module[index].bits));
  }
  return true;
}

bool are_opposites(const Function& function, Value a, Value b) {
  constexpr std::pair<Op, Op> kOpposites[] = {{Op::IEqual, Op::INotEqual},
                                              {Op::FOrdEqual, Op::FUnordNotEqual},
                                              {Op::ULessThan, Op::UGreaterThanEqual},
                                              {Op::SLessThan, Op::SGreaterThanEqual},
                                              {Op::UGreaterThan, Op::ULessThanEqual},
                                              {Op::SGreaterThan, Op::SLessThanEqual}};
  if (!a.is_local()) return false;
  const Inst& inst = function[a];
  if (inst.op == Op::LogicalNot) return inst[0] == b;
  return b.is_local() && inst.op != function[b].op &&
         std::ranges::equal(inst.operands(), function[b].operands()) &&
         std::ranges::count(kOpposites, std::pair(inst.op, function[b].op)) != 0;
}

}  // namespace

std::optional<bool> implied(const Function& function, Value known, bool truth, Value condition) {
  if (known == condition) return truth;
  if (are_opposites(function, known, condition) || are_opposites(function, condition, known))
    return !truth;
  const bool has_parts =
      known.is_local() && function[known].op == (truth ? Op::LogicalAnd : Op::LogicalOr);
  return has_parts && std::ranges::count(function[known].operands(), condition) != 0
             ? std::optional(truth)
             : std::nullopt;
}

Value constant_table(const Module& module, const Function& function, Value pointer) {
  pointer = root_of(function, pointer);
  if (!module.is(pointer, GlobalKind::Variable)) return {};
  const Declaration& variable = module.declaration_of(pointer);
  return (variable.memory & memory::kReadOnly) != 0 ? variable.initializer : Value();
}

bool is_read_only(const Module& module, const Function& function, Value pointer) {
  switch (module.types[module.type_of(function, pointer)].storage()) {
    case StorageClass::UniformConstant:
    case StorageClass::TileImageEXT:
    case StorageClass::TileAttachmentQCOM:
    case StorageClass::PushConstant: return true;
    case StorageClass::Uniform:
    case StorageClass::Input:
      return !module.has_coherent_memory ||
             (memory_qualifiers(module, function, pointer) & memory::kVolatile) == 0;
    case StorageClass::Private: return bool(constant_table(module, function, pointer));
    default: return false;
  }
}

std::optional<u32> speculation_cost(const Module& module, const Function& function,
                                    const Inst& inst) {
  constexpr u32 kSlow = 4;
  if (!is_pure(module, function, inst)) return std::nullopt;
  const auto free_if = [](bool safe) { return safe ? std::optional(0U) : std::nullopt; };
  switch (inst.op) {
    case Op::AccessChain:
      return free_if(is_always_readable(module, inst[0], inst.operands().subspan(1)));
    case Op::Load:
      return free_if(
          is_always_readable(module, root_of(function, inst[0]), path_of(function, inst[0])));
    case Op::CompositeExtract:
    case Op::CompositeInsert:
    case Op::CompositeConstruct:
    case Op::VectorShuffle: return free_if(module.types[inst.type].is_numbers());
    case Op::UDiv:
    case Op::UMod:
    case Op::SDiv:
    case Op::SRem:
    case Op::SMod: {
      const std::optional<u64> divisor = splat_bits(module, inst[1]);
      if (!divisor || sign_extend(*divisor, module.types[inst.type].scalar) <= 0)
        return std::nullopt;
      break;
    }
    case Op::ConvertFToS:
    case Op::ConvertFToU:
    case Op::VectorExtractDynamic:
    case Op::VectorInsertDynamic:
    case Op::Handle: return std::nullopt;
    default: break;
  }
  if (!module.types[inst.type].is_numbers()) return std::nullopt;
  u32 width = module.types.component_count(inst.type);
  for (const Value operand : inst.operands()) {
    if (operand.is_literal()) continue;
    const TypeId type = module.type_of(function, operand);
    if (!module.types[type].is_numbers()) return std::nullopt;
    width = std::max(width, module.types.component_count(type));
  }
  if (inst.op == Op::Bitcast || inst.op == Op::FNegate || inst.op == Op::GlslFAbs) return 0;
  const bool is_slow = (inst.op >= Op::UDiv && inst.op <= Op::FMod) ||
                       inst.op == Op::MatrixTimesMatrix ||
                       (inst.op >= Op::GlslSin && inst.op <= Op::GlslMatrixInverse) ||
                       (inst.op >= Op::GlslLength && inst.op <= Op::GlslRefract) ||
                       module.types[inst.type].scalar == Scalar::F64;
  return is_slow ? width * kSlow : width;
}

std::optional<u64> splat_bits(const Module& module, Value value) {
  if (!value.is_global()) return std::nullopt;
  const Global& global = module[value];
  if (global.kind == GlobalKind::Scalar) return global.bits;
  if (global.kind != GlobalKind::Composite || !module.types[global.type].is(TypeKind::Vector))
    return std::nullopt;
  const Value first = global.operands()[0];
  const bool agree =
      std::ranges::all_of(global.operands(), [&](Value part) { return part == first; });
  return agree ? splat_bits(module, first) : std::nullopt;
}

}  // namespace shale::ir
