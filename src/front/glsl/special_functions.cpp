// The built-in functions that no signature describes: those of cooperative matrices, and a few
// that take strings or arrays.
#include "base/name_table.h"
#include "front/glsl/builtin_functions.h"
#include "front/glsl/expressions.h"

namespace shale::glsl {
namespace {

struct Call {
  Context& context;
  std::string_view name;
  Exprs arguments;
  Loc loc;
  ExpectedCall expected{context, name, arguments, loc};

  bool is(u32 index, TypeKind kind) const {
    return index < arguments.size() && context.type_of(arguments[index]).is(kind);
  }
};

// coopMatLoad(out matrix, array, element, stride, layout), and coopMatStore likewise.
Expr* cooperative_transfer(Call& call) {
  Context& context = call.context;
  if (!call.is(0, TypeKind::CooperativeMatrix) || call.arguments.size() < 2)
    return call.expected.refuse();
  Expr* matrix = call.arguments[0];
  Expr* array = call.expected.take_output(call.arguments[1]->type);
  Expr* element = call.expected.take(ir::kUint);
  Expr* stride = call.expected.take(ir::kUint);
  Expr* layout = call.expected.take(ir::kInt);
  if (!call.expected.finish()) return context.error_expr;

  const Type type = context.type_of(array), item = context.types[type.element];
  const Expr* root = root_of(array);
  const Storage storage = root == nullptr                ? Storage::None
                          : root->is(ExprKind::Variable) ? variable_of(*root).qualifiers.storage
                                                         : Storage::Buffer;
  if (!type.is_array() || !item.is_scalar_or_vector() || item.scalar == Scalar::Bool ||
      (storage != Storage::Buffer && storage != Storage::Shared)) {
    return context.fail(array->loc,
                        "this must be an array of numbers in a buffer or in shared memory");
  }
  if (!layout->is(ExprKind::Constant))
    return context.fail(layout->loc, "the layout must be a constant expression");
  const bool loads = call.name == "coopMatLoad";
  Expr* first = subscript(context, array, element, call.loc);
  if (failed(first) ||
      !(loads ? context.require_readable(*first) : require_writable(context, first)))
    return context.error_expr;
  Expr* pointer = address_of(context, first);
  if (!loads)
    return context.operation(Op::CooperativeMatrixStoreKHR, TypeId::Void, call.loc,
                             {pointer, matrix, layout, stride});
  Expr* loaded = context.operation(Op::CooperativeMatrixLoadKHR, matrix->type, call.loc,
                                   {pointer, layout, stride});
  return as_void(context, assign(context, pp::TokenKind::Assign, matrix, loaded, call.loc));
}

Expr* cooperative_multiply_add(Call& call) {
  enum Parameter : u8 { kScope, kSpecialRows, kColumns, kUse };
  Context& context = call.context;
  const Exprs matrices = call.arguments;
  if (!call.is(0, TypeKind::CooperativeMatrix) || !call.is(1, TypeKind::CooperativeMatrix) ||
      !call.is(2, TypeKind::CooperativeMatrix) || matrices.size() > 4) {
    return context.fail(call.loc,
                        "coopMatMulAdd takes three cooperative matrices, and perhaps flags");
  }
  const auto parameter = [&](u32 matrix, Parameter which) {
    return context.types.parameters(matrices[matrix]->type)[which];
  };
  const auto differ = [&](ir::Value a, ir::Value b) {
    return a != b && context.module.is_constant(a) && context.module.is_constant(b);
  };
  u32 flags = matrices.size() == 4
                  ? static_cast<u32>(context.integer_value(matrices[3], "the flags").value_or(0))
                  : 0;
  for (u32 i = 0; i < 3; ++i) {
    if (differ(parameter(i, kUse), context.module.uint32(i)) ||
        differ(parameter(i, kScope), parameter(0, kScope))) {
      return context.fail(
          matrices[i]->loc,
          "coopMatMulAdd takes an A, a B and an accumulator matrix, all of one scope");
    }
    // One bit for each signed operand, and one more for the result, which is like the last.
    if (is_signed(context.type_of(matrices[i]).scalar)) flags |= i == 2 ? 12 : 1U << i;
  }
  if (differ(parameter(0, kColumns), parameter(1, kSpecialRows)) ||
      differ(parameter(0, kSpecialRows), parameter(2, kSpecialRows)) ||
      differ(parameter(1, kColumns), parameter(2, kColumns))) {
    return context.fail(call.loc,
                        "the sizes of these matrices do not fit: they must be MxK, KxN and MxN");
  }
  ExprVector operands(matrices.first(3));
  if (flags != 0) operands.push_back(context.literal(flags));
  return context.operation(Op::CooperativeMatrixMulAddKHR, matrices[2]->type, call.loc, operands);
}

Expr* cooperative_saturate(Call& call) {
  Context& context = call.context;
  if (call.arguments.size() != 2 || !call.is(0, TypeKind::CooperativeMatrix) ||
      !call.is(1, TypeKind::CooperativeMatrix))
    return nullptr;
  const Scalar to = context.type_of(call.arguments[0]).scalar,
               from = context.type_of(call.arguments[1]).scalar;
  if (!is_float(to) || bit_width(to) != 8 || !is_float(from) || bit_width(from) <= 8)
    return call.expected.refuse();
  Expr* converted = construct(context, call.arguments[0]->type, {call.arguments[1]}, call.loc);
  converted->ir_flags = ir::flag::kSaturate;
  return as_void(context,
                 assign(context, pp::TokenKind::Assign, call.arguments[0], converted, call.loc));
}

Expr* debug_printf(Call& call) {
  Context& context = call.context;
  if (!call.is(0, TypeKind::String)) return call.expected.refuse();
  ExprVector operands{context.constant(context.module.string("NonSemantic.DebugPrintf"), call.loc),
                      context.literal(1), call.arguments[0]};
  for (Expr* argument : call.arguments.subspan(1)) {
    if (!context.type_of(argument).is_scalar_or_vector())
      return context.fail(argument->loc, "only scalars and vectors can be printed");
    operands.push_back(argument);
  }
  return context.operation(Op::RawExtended, TypeId::Void, call.loc, operands);
}

Expr* triangle_positions(Call& call) {
  Context& context = call.context;
  if (!call.is(0, TypeKind::RayQuery)) return call.expected.refuse();
  Expr* committed = call.expected.take(ir::kBool);
  Expr* positions =
      call.expected.take_output(context.module.array_type(ir::numeric_type(Scalar::F32, 3), 3));
  if (!call.expected.finish()) return context.error_expr;
  if (!committed->is(ExprKind::Constant))
    return context.fail(committed->loc, "this argument of '{}' must be a constant expression",
                        call.name);
  Expr* fetched = context.operation(
      Op::RayQueryGetIntersectionTriangleVertexPositionsKHR, positions->type, call.loc,
      {address_of(context, call.arguments[0]), convert(context, committed, ir::kUint)});
  return as_void(context, assign(context, pp::TokenKind::Assign, positions, fetched, call.loc));
}

struct SpecialRow {
  std::string_view name;
  Expr* (*check)(Call&);
  Extension extension;
};

constexpr SpecialRow kSpecialRows[] = {
    {"coopMatLoad", cooperative_transfer, KHR_cooperative_matrix},
    {"coopMatStore", cooperative_transfer, KHR_cooperative_matrix},
    {"coopMatMulAdd", cooperative_multiply_add, KHR_cooperative_matrix},
    {"saturatedConvertEXT", cooperative_saturate, KHR_cooperative_matrix},
    {"debugPrintfEXT", debug_printf, EXT_debug_printf},
    {"rayQueryGetIntersectionTriangleVertexPositionsEXT", triangle_positions,
     EXT_ray_tracing_position_fetch},
};
constexpr NameTable kSpecialTable(kSpecialRows);

}  // namespace

Expr* call_special_function(Context& context, std::string_view name, Exprs arguments, Loc loc) {
  const SpecialRow* row = kSpecialTable.find(name);
  if (row == nullptr ||
      (row->check == cooperative_saturate && !context.language.has(row->extension)))
    return nullptr;
  Call call{context, name, arguments, loc};
  return context.require(with(row->extension), loc, name) ? row->check(call) : context.error_expr;
}

}  // namespace shale::glsl
