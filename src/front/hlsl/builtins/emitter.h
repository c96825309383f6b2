#pragma once

#include "front/hlsl/builtins/intrinsic_op.h"
#include "front/hlsl/check/symbols.h"
#include "front/lower/lower.h"
#include "ir/builder.h"

namespace shale::hlsl {

class Context;
class Lowering;

// Writes the IR of one expansion. It folds constants at every level, so that no 64-bit literal is
// left in the code.
class Emitter {
 public:
  Emitter(Context& owner, ir::Builder& target, const tree::Expr& node, Lowering* shader = nullptr);

  const IntrinsicOp& row() const { return *node_of(expr).op; }
  const Type* type() const { return node_of(expr).type; }
  const Type* operand_type(size_t at) const { return node_of(expr).operand_types[at]; }
  template <class Data>
  const Data& data() const {
    return node_of(expr).data<Data>();
  }
  Lowering& lowering() const { return *lowering_; }
  static const Type* vector_type(Base base, u32 size);
  Value read_view(const tree::Expr& view, Value viewed);
  Value write_view(const tree::Expr& view, Value viewed, Value value);

  Value op(Op op, ir::TypeId type, Values operands);
  // With the type of the first operand.
  Value op(Op code, Values operands) { return op(code, type_of(operands[0]), operands); }
  void effect(Op code, Values operands) { builder.emit(code, ir::TypeId::Void, operands); }
  template <class Emit>
  void only_if(Value condition, Emit emit) {
    const ir::Label branch = builder.begin_if(condition);
    emit();
    if (builder.reachable()) builder.exit(branch);
    builder.begin_else();
    builder.exit(branch);
    builder.end();
  }
  // A terminator, after which the rest of the expression still has somewhere to go.
  void leave_if(Value condition, Op op, Values operands = {});

  ir::TypeId type_of(Value value) const { return builder.type_of(value); }
  ir::Type shape_of(Value value) const { return module.types[type_of(value)]; }
  // The type of `value` with another scalar.
  ir::TypeId like(Value value, Scalar scalar) const {
    return ir::numeric_type(scalar, shape_of(value).count);
  }

  Value uint(u32 value) { return module.uint32(value); }
  Value device_scope();
  // Of a barrier that orders these kinds of memory (spv::MemorySemantics).
  Value barrier_semantics(u32 memory);
  // In every component.
  Value number(ir::TypeId type, double value);
  Value splat(ir::TypeId type, Value scalar);
  Value part(Value whole, u32 index);
  // Also of a scalar.
  Value component(Value vector, u32 index) {
    return shape_of(vector).count == 1 ? vector : part(vector, index);
  }
  Value components(Value vector, u32 first, u32 count);
  // From scalars and vectors; one of them is its own result.
  Value compose(ir::TypeId type, Values parts);
  Value select(Value condition, Value yes, Value no) {
    return op(Op::Select, type_of(yes), {condition, yes, no});
  }
  Value bitcast(Value value, ir::TypeId type) {
    return type_of(value) == type ? value : op(Op::Bitcast, type, {value});
  }
  // Between numbers of one shape.
  Value convert(Value value, ir::TypeId type);
  Value load(Value pointer, Values path = {}) {
    return builder.load(builder.access_chain(pointer, path));
  }
  void store(Value pointer, Values path, Value value) {
    builder.store(builder.access_chain(pointer, path), value);
  }

  // Calls `each` with the type of a row of the result, and the operands' rows.
  template <class Each>
  Value by_rows(const Type* result, Values operands, Each each) {
    relaxed = is_minimal(result->base);
    if (!result->has_rows()) return each(result->ir, operands);
    ValueVector rows;
    for (u32 i = 0; i < result->rows; ++i)
      rows.push_back(each(module.types[result->ir].element, Values(row_of(operands, i))));
    return compose(result->ir, rows);
  }
  Value element(Value matrix, const Type* type, u32 row, u32 column) {
    return type->has_rows() ? part(part(matrix, row), column) : component(matrix, row + column);
  }
  // From its scalars, row by row.
  Value numbers(const Type* type, Values scalars);

  Value read_field(Value whole, const Field& field);
  Value read_bits(Value word, const Field& field);
  Value write_bits(Value word, const Field& field, Value value);
  // A struct from the values of its fields.
  Value structure(const Type* type, Values fields);

  struct Piece {
    Value value;
    const Type* type;
  };
  // Fills `type` with the leaves of the pieces, in order. With `repeats`, one scalar fills it all.
  Value refill(const Type* type, List<Piece> pieces, bool repeats = false);

  Context& context;
  const Options& options;
  ir::Builder& builder;
  ir::Module& module;
  const tree::Expr& expr;
  bool relaxed = false;  // arithmetic may have less precision

 private:
  class Refiller;
  ValueVector row_of(Values operands, u32 row);

  Lowering* lowering_;
};

class IntrinsicLowerer : public lower::Host {
 public:
  explicit IntrinsicLowerer(const Options& options, Lowering* lowering = nullptr)
      : options_(options), lowering_(lowering) {}
  virtual ~IntrinsicLowerer() = default;

  Value read(ir::Builder& builder, const tree::Expr& expr, Values operands) final;
  Value write(ir::Builder& builder, const tree::Expr& expr, Values operands, Value value) final;

 private:
  [[maybe_unused]] const Options& options_;
  Lowering* lowering_;
};

Value convert_constant(ir::Module& module, Value constant, Scalar to);

}  // namespace shale::hlsl
