#include "front/hlsl/interface/source_types.h"

#include <utility>

namespace shale::hlsl {
namespace {

// The type's name with any template arguments, in storage that lives as long as the module.
std::string_view persistent_name_of(ExprFactory& exprs, const Type* type) {
  return type->record != nullptr && type->record->arguments.empty() ? type->record->name
                                                                    : exprs.keep(name_of(type));
}

}  // namespace

bool is_row_major(const Options& options, const Type* matrix) {
  return matrix->order == Order::Default ? options.row_major : matrix->order == Order::RowMajor;
}

ir::SourceTypeId SourceTypes::describe(ExprFactory& exprs, const Type* type, Loc loc) {
  if (const ir::SourceTypeId* known = known_.find(type->id)) return *known;
  const ir::SourceTypeId id = exprs.module.interface->add(make(exprs, type, loc));
  return known_[type->id] = id;
}

ir::SourceType SourceTypes::make(ExprFactory& exprs, const Type* type, Loc loc) {
  using SourceKind = ir::SourceType::Kind;
  ir::SourceType made;
  if (type->is_arithmetic()) {
    made.kind = type->is(Kind::Scalar)   ? SourceKind::Scalar
                : type->is(Kind::Vector) ? SourceKind::Vector
                : type->is(Kind::Matrix) ? SourceKind::Matrix
                                         : SourceKind::Enum;
    made.scalar = scalar_of(type->base);
    made.rows = type->rows;
    made.columns = type->columns;
    made.row_major = type->is(Kind::Matrix) && is_row_major(exprs.options, type);
    made.name = type->is(Kind::Enum) ? persistent_name_of(exprs, type) : info(type->base).name;
    return made;
  }
  if (type->is(Kind::Array) && !type->is_unsized()) {
    made.kind = SourceKind::Array;
    made.element = describe(exprs, type->element, loc);
    made.length = type->length();
    return made;
  }
  if (type->is(Kind::Struct) && type->record->is_complete) {
    made.kind = SourceKind::Struct;
    made.members = members_of(exprs, *type->record);
  } else if (type->is(ObjectKind::BufferPointer)) {
    made.kind = SourceKind::Opaque;
    made.size = made.alignment = 8;
  } else if (type->is(ObjectKind::Spirv) && type->object->has(trait::kSized)) {
    made.kind = SourceKind::Opaque;
    made.size = type->arguments[1]->length();
    made.alignment = std::max(type->arguments[2]->length(), 1U);
  } else {
    exprs.fail({loc, DiagnosticId::TypeMismatch}, "'{}' has no size, so a buffer cannot hold it",
               name_of(type));
  }
  made.name = persistent_name_of(exprs, type);
  return made;
}

std::vector<ir::SourceMember> SourceTypes::members_of(ExprFactory& exprs, const Record& record) {
  std::vector<ir::SourceMember> members;
  members.reserve(record.fields.size());
  for (const Field& field : record.fields) {
    if (field.member < members.size()) continue;  // a bit-field in the same word as the last
    const ir::SourceTypeId type = describe(exprs, field.type, field.loc);
    members.push_back({exprs.text(field.name), type, field.loc, field.offset, {}});
    if (const Attribute* offset = field.attribute("vk::offset"))
      members.back().vk_offset = exprs.number_in(*offset);
  }
  return members;
}

}  // namespace shale::hlsl
