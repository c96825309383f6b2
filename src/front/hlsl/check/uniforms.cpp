#include "front/hlsl/check/uniforms.h"

#include <utility>

#include "front/hlsl/check/expressions.h"
#include "front/hlsl/interface/resources.h"
#include "ir/spec_constants.h"

namespace shale::hlsl {
namespace {

void check_resource_attributes(ExprFactory& exprs, const Declared& declared) {
  const Type* leaf = declared.type->without_arrays();
  const bool is_subpass = leaf->is(ObjectKind::Image) && leaf->object->dim == spv::Dim::SubpassData;
  if (!is_subpass && declared.attribute("vk::input_attachment_index") != nullptr)
    exprs.fail({declared.loc, DiagnosticId::Interface},
               "vk::input_attachment_index is for a SubpassInput");
  if (is_subpass && declared.attribute("vk::input_attachment_index") == nullptr)
    exprs.warn("vk-ignored-features", declared.loc,
               "Vulkan needs vk::input_attachment_index on a SubpassInput that is read");
  if (declared.attribute("vk::counter_binding") != nullptr &&
      !(leaf->is(ObjectKind::Structured) && leaf->object->has(trait::kWritable)))
    exprs.fail({declared.loc, DiagnosticId::Interface},
               "vk::counter_binding is for writable structured buffers");
  if (declared.attribute("vk::combinedimagesampler") != nullptr && !leaf->is(ObjectKind::Sampler) &&
      !(leaf->is(ObjectKind::Image) && !leaf->object->has(trait::kWritable) &&
        leaf->object->dim != spv::Dim::Buffer))
    exprs.fail({declared.loc, DiagnosticId::Interface},
               "vk::combinedImageSampler is for textures and samplers");
}

}  // namespace

TypedExpr make_uniform(ExprFactory& exprs, const Declared& declared, Record* buffer) {
  for (const auto& [name, storage] :
       {std::pair{"vk::push_constant", spv::StorageClass::PushConstant},
        {"vk::shader_record_ext", spv::StorageClass::ShaderRecordBufferKHR},
        {"vk::shader_record_nv", spv::StorageClass::ShaderRecordBufferKHR}}) {
    if (declared.attribute(name) == nullptr) continue;
    if (declared.attribute("vk::binding") != nullptr)
      exprs.fail({declared.loc, DiagnosticId::Interface}, "'{}' does not go with vk::binding",
                 name);
    return exprs.resources.declare_block(declared, storage);
  }
  check_resource_attributes(exprs, declared);
  if (holds_resource(declared.type)) return exprs.resources.declare(declared);
  if (declared.attribute("vk::binding") != nullptr)
    exprs.fail({declared.loc, DiagnosticId::Interface},
               "'{}' is not a resource, so it cannot have vk::binding; put it in a cbuffer",
               exprs.text(declared.name));
  if (declared.place &&
      std::string_view("stu").find(declared.place->letter) != std::string_view::npos)
    exprs.fail({declared.loc, DiagnosticId::Interface},
               "'{}' is not a resource, so it cannot have this register",
               exprs.text(declared.name));
  if (buffer == nullptr) return exprs.resources.add_global_constant(declared);
  buffer->fields.push_back({declared, size32(buffer->fields)});
  return field_of(exprs, exprs.resources.variable_of_members(*buffer), buffer->fields.back(),
                  declared.loc);
}

TypedExpr make_specialization_constant(ExprFactory& exprs, const Declared& declared,
                                       const TypedExpr& initial, const Attribute& id) {
  if (!declared.type->is(Kind::Scalar) || declared.has(kStatic))
    exprs.fail(declared.loc, "a specialization constant must be a scalar, and not static");
  if (initial.node == nullptr || !is_constant(initial))
    exprs.fail(declared.loc, "a specialization constant needs a constant as its default");
  const ir::Value made =
      ir::declare_spec_constant(exprs.module, exprs.options.specialize, exprs.number_in(id),
                                initial.node->value, exprs.text(declared.name));
  TypedExpr value = exprs.constant(made, declared.type, declared.loc);
  value.access = Access::ReadOnly;
  value.node->flags |= tree::expr_flag::kVaries;
  return value;
}

u32 packed_offset(Reporter& reporter, const Type* type, u32 register_number, u32 component,
                  Loc loc) {
  constexpr u32 kRegisterBytes = 16;
  const u32 start = component * 4;
  if (start != 0 && (type->is_aggregate() || type->is(Kind::Matrix) ||
                     start + type->size() * bit_width(scalar_of(type->base)) / 8 > kRegisterBytes))
    reporter.fail({loc, DiagnosticId::Interface},
                  "'{}' does not fit into the rest of a register, so it must start one",
                  name_of(type));
  return register_number * kRegisterBytes + start;
}

}  // namespace shale::hlsl
