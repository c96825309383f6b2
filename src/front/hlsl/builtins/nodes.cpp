#include "front/hlsl/builtins/nodes.h"

#include <cstring>

#include "front/hlsl/builtins/emit/stages.h"

namespace shale::hlsl {
namespace {

TypedExpr make_node(ExprFactory& exprs, ExprKind kind, const IntrinsicOp& op, const Type* type,
                    Loc loc, TypedExprs operands, NodeData data) {
  const TypedExpr made = exprs.make(kind, type, loc, operands);
  auto* node = exprs.arena.make<IntrinsicNode>();
  node->op = &op;
  node->type = type;
  const std::span<const Type*> types = exprs.arena.array<const Type*>(operands.size());
  for (size_t i = 0; i < operands.size(); ++i) types[i] = operands[i].type;
  node->operand_types = types.data();
  if (!data.bytes.empty())
    node->own_data =
        std::memcpy(exprs.arena.allocate(data.bytes.size()), data.bytes.data(), data.bytes.size());
  made.node->intrinsic = node;
  made.node->flags |= static_cast<u8>(op.effects);
  return exprs.fold(made);
}

constexpr IntrinsicOp kErrorValue{"T error()", Effects::Varies, emit::deferred_error},
    kErrorEffect{"T error()", Effects::Writes, emit::deferred_error};

}  // namespace

TypedExpr intrinsic_node(ExprFactory& exprs, const IntrinsicOp& op, const Type* type, Loc loc,
                         TypedExprs operands, NodeData data) {
  return make_node(exprs, ExprKind::Intrinsic, op, type, loc, operands, data);
}

TypedExpr intrinsic_place(ExprFactory& exprs, const IntrinsicOp& op, const Type* type, Loc loc,
                          TypedExprs operands, NodeData data) {
  TypedExpr place = intrinsic_node(exprs, op, type, loc, operands, data);
  place.node->flags |= tree::expr_flag::kIsPlace;
  place.access = Access::Writable;
  return place;
}

TypedExpr intrinsic_view(ExprFactory& exprs, const IntrinsicOp& op, const Type* type, Loc loc,
                         const TypedExpr& viewed, NodeData data) {
  TypedExpr view = make_node(exprs, ExprKind::View, op, type, loc, {viewed}, data);
  if (view.node->is(ExprKind::View)) view.node->flags |= tree::expr_flag::kIsPlace;
  view.access = viewed.access;
  return view;
}

// Even a constant keeps the mark, because lanes that took different branches may continue with
// different constants.
TypedExpr mark_non_uniform(ExprFactory& exprs, const TypedExpr& value, Loc loc) {
  const TypedExpr marked = exprs.make(ExprKind::Operation, value.type, loc, {value});
  marked.node->op = Op::CopyObject;
  marked.node->flags |= tree::expr_flag::kVaries;
  marked.node->ir_flags = ir::flag::kNonUniform;
  return marked;
}

TypedExpr error_if_reached(ExprFactory& exprs, const Type* type, Loc loc, DiagnosticId id,
                           const std::string& message, Effects effects) {
  return intrinsic_node(exprs, effects == Effects::Varies ? kErrorValue : kErrorEffect, type, loc,
                        {}, emit::DeferredError{id, exprs.keep(message)});
}

}  // namespace shale::hlsl
