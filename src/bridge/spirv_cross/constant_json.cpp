#include "bridge/spirv_cross/constant_json.h"

#include <cmath>

#include "base/text.h"

namespace shale::cross {
namespace {

nlohmann::ordered_json scalar_as_json(u64 bits, Scalar scalar) {
  if (scalar == Scalar::Bool) return bits != 0;
  if (is_signed(scalar)) return sign_extend(bits, scalar);
  if (is_unsigned(scalar)) return bits;
  const double value = decode_float(bits, scalar);
  if (std::isnan(value)) return "nan";
  if (std::isinf(value)) return value < 0 ? "-inf" : "inf";
  if (scalar == Scalar::F64) return value;
  // 0.1 and not 0.10000000149011612.
  return nlohmann::ordered_json::parse(formatted("{}", static_cast<float>(value))).get<double>();
}

// With no `constant`, the zero of the type.
nlohmann::ordered_json value_as_json(const ir::Module& module, ir::TypeId id, ir::Value constant) {
  const ir::Type type = module.types[id];
  if (type.is(ir::TypeKind::Scalar))
    return scalar_as_json(constant ? module[constant].bits : 0, type.scalar);
  const bool has_parts = module.is(constant, ir::GlobalKind::Composite);
  nlohmann::ordered_json parts;
  for (u32 i = 0; i < type.count; ++i) {
    nlohmann::ordered_json part = value_as_json(
        module, module.types.part(id, i), has_parts ? module[constant].operands()[i] : ir::Value());
    if (type.is(ir::TypeKind::Struct)) {
      parts[std::string(module.types.struct_of(id).members[i].name)] = std::move(part);
    } else {
      parts.push_back(std::move(part));
    }
  }
  return parts;
}

}  // namespace

nlohmann::ordered_json constant_as_json(const ir::Module& module, ir::Value constant) {
  const ir::Value value = module.unspecialized(constant);
  return value ? value_as_json(module, module[value].type, value) : nullptr;
}

}  // namespace shale::cross
