#pragma once

#include "front/hlsl/builtins/intrinsic_op.h"
#include "front/hlsl/check/symbols.h"
#include "front/lower/lower.h"
#include "ir/builder.h"

// Emits the IR of HLSL's intrinsics and operators. Nothing here depends on the checker.
namespace shale::hlsl {

class Lowering;

// The context of a lowering function: the node being lowered, and helpers that emit IR. The helpers
// fold constants at every step, so that a literal's 64-bit type never reaches the code.
class Emitter {
 public:
  Emitter(const Options& chosen, ir::Builder& target, const tree::Expr& node, Lowering* shader);

  // The node's table row, its HLSL types, and the data that it was made with.
  const IntrinsicOp& row() const { return *node_of(expr).op; }
  const Type* type() const { return node_of(expr).type; }
  const Type* operand_type(size_t at) const { return node_of(expr).operand_types[at]; }
  template <class Data>
  const Data& data() const {
    return node_of(expr).data<Data>();
  }
  // The state of this lowering of the shader. A row with Effects::None must not use it, because
  // such a row is also folded while the shader is being checked.
  Lowering& lowering() const { return *lowering_; }

  // Emits an instruction, or returns the constant that it folds to.
  Value op(Op op, ir::TypeId type, Values operands);
  // The same, with the type of the first operand as its result type.
  Value op(Op code, Values operands) { return op(code, type_of(operands[0]), operands); }
  // Emits an instruction that has no result.
  void effect(Op code, Values operands) { builder.emit(code, ir::TypeId::Void, operands); }
  template <class Body>
  void only_if(Value condition, Body body) {
    const ir::Label branch = builder.begin_if(condition);
    body();
    if (builder.reachable()) builder.exit(branch);
    builder.begin_else();
    builder.exit(branch);
    builder.end();
  }
  // Emits `if (condition) op`, where `op` may be a terminator. The branch is emitted even if the
  // condition is `true`, so that the rest of the expression still has a reachable block.
  void leave_if(Value condition, Op op, Values operands = {});

  ir::TypeId type_of(Value value) const { return builder.type_of(value); }
  ir::Type shape_of(Value value) const { return module.types[type_of(value)]; }
  // The type of the scalar or vector `value`, with another scalar type.
  ir::TypeId like(Value value, Scalar scalar) const {
    return ir::numeric_type(scalar, shape_of(value).count);
  }
  // A scalar or a vector type for a Piece. It is not interned, so do not compare its address.
  static const Type* vector_type(Base base, u32 size);

  Value uint(u32 value) { return module.uint32(value); }
  // The scope operand for an atomic operation or a barrier that the whole device must see.
  Value device_scope();
  // The semantics operand of a barrier. `memory` holds the storage class bits of
  // spv::MemorySemantics.
  Value barrier_semantics(u32 memory);
  // A constant with `value` in every component.
  Value number(ir::TypeId type, double value);
  Value splat(ir::TypeId type, Value scalar);
  // A component, an element or a member.
  Value part(Value whole, u32 index);
  // Like `part`, but a scalar is its own component.
  Value component(Value vector, u32 index) {
    return shape_of(vector).count == 1 ? vector : part(vector, index);
  }
  Value components(Value vector, u32 first, u32 count);
  // Constructs a composite. A single part that already has the type is returned as it is.
  Value compose(ir::TypeId type, Values parts);
  Value select(Value condition, Value yes, Value no) {
    return op(Op::Select, type_of(yes), {condition, yes, no});
  }
  Value bitcast(Value value, ir::TypeId type) {
    return type_of(value) == type ? value : op(Op::Bitcast, type, {value});
  }
  // Converts a scalar, a vector or a matrix to the same shape with another scalar type.
  Value convert(Value value, ir::TypeId type);
  Value load(Value pointer, Values path = {}) {
    return builder.load(builder.access_chain(pointer, path));
  }
  void store(Value pointer, Values path, Value value) {
    builder.store(builder.access_chain(pointer, path), value);
  }

  // Builds a matrix by calling `each` with the type of a row and that row of each matrix operand.
  // For a scalar or a vector result, `each` is called once with the whole operands.
  template <class Each>
  Value by_rows(const Type* result, Values operands, Each each) {
    relaxed = is_min_precision(result->base);
    if (!result->has_rows()) return each(result->ir, operands);
    ValueVector rows;
    for (u32 i = 0; i < result->rows; ++i)
      rows.push_back(each(module.types[result->ir].element, Values(row_of(operands, i))));
    return compose(result->ir, rows);
  }
  // One scalar of a value of the numeric `type`. A vector may be taken as a row or as a column.
  Value element(Value matrix, const Type* type, u32 row, u32 column) {
    return type->has_rows() ? part(part(matrix, row), column) : component(matrix, row + column);
  }
  // Builds a value of the numeric `type` from its scalars, which are given row by row.
  Value numbers(const Type* type, Values scalars);

  // A field of a struct, which may be a bit-field.
  Value read_field(Value whole, const Field& field);
  Value read_bits(Value word, const Field& field);
  // Returns `word` with the bit-field set to `value`.
  Value write_bits(Value word, const Field& field, Value value);
  // Builds a struct from the values of its fields, packing its bit-fields.
  Value structure(const Type* type, Values fields);
  // These read or write another node, the View `view`, as if its operand had the value `viewed`.
  Value read_view(const tree::Expr& view, Value viewed);
  Value write_view(const tree::Expr& view, Value viewed, Value value);

  struct Piece {
    Value value;
    const Type* type;
  };
  // Fills `type` with the leaves of the pieces, in order. With `repeats`, the only piece is a
  // scalar, which fills every leaf.
  Value refill(const Type* type, List<Piece> pieces, bool repeats = false);

  const Options& options;
  ir::Builder& builder;
  ir::Module& module;
  const tree::Expr& expr;
  bool relaxed = false;  // `op` marks its instructions as RelaxedPrecision

 private:
  class Refiller;
  ValueVector row_of(Values operands, u32 row);

  Lowering* lowering_;
};

// Lowers each Intrinsic or View node by calling the function in its table row. `lowering` is null
// in the instance that folds constants while the shader is being checked.
class IntrinsicLowerer : public lower::Host {
 public:
  explicit IntrinsicLowerer(const Options& options, Lowering* lowering = nullptr)
      : options_(options), lowering_(lowering) {}
  virtual ~IntrinsicLowerer() = default;

  Value read(ir::Builder& builder, const tree::Expr& expr, Values operands) final;
  Value write(ir::Builder& builder, const tree::Expr& expr, Values operands, Value value) final;

 private:
  const Options& options_;
  Lowering* lowering_;
};

// Converts a scalar constant. As in Direct3D, a float that is out of an integer's range gives the
// nearest integer, and a NaN gives zero.
Value convert_constant(ir::Module& module, Value constant, Scalar to);
// The variant of the floating-point instruction `op` for the type `scalar`, such as IAdd for FAdd
// and an int. Gives `op` itself if it has no variants, and CopyObject if the variant is the
// identity.
Op instruction_for(Op op, Scalar scalar);

namespace emit {
// The type of a lowering function. The headers in emit/ use it to declare their functions.
using Lowerer = Value(Emitter& e, Values in);
}  // namespace emit

}  // namespace shale::hlsl
