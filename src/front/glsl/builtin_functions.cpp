#include "front/glsl/builtin_functions.h"

#include <bit>

#include "base/name_table.h"
#include "front/glsl/expressions.h"

namespace shale::glsl {
namespace {

using namespace stages;
using builtins::FunctionRow;
using builtins::OperandRecipe;
using builtins::Overload;

#include "front/glsl/functions.inc"

constexpr NameTable kFunctionTable(kFunctions);

class BuiltInCall {
 public:
  BuiltInCall(Context& context, std::string_view name, const Overload& overload, Exprs arguments,
              Loc loc)
      : context_(context),
        name_(name),
        overload_(overload),
        arguments_(arguments),
        loc_(loc),
        result_(TypeId{overload.result}) {}

  Expr* build() {
    switch (Form{overload_.form}) {
      case Form::Derivative:
        note_derivative(context_, loc_);
        if (context_.types[result_].scalar == Scalar::F16) return widened();
        [[fallthrough]];
      case Form::Math: return in_order(context_.operation(overload_.op, result_, loc_, operands()));
      case Form::Split: return split();
      case Form::Saturate: return saturate();
      case Form::On32Bits:
        return bit_width(context_.types[result_].scalar) < 32 ? widened() : by_halves();
      case Form::Atomic: return buffer_atomic();
      case Form::Barrier: return barrier();
      case Form::ScopedBarrier: return scoped_barrier(context_, overload_.op, arguments_, loc_);
      case Form::Interpolate: return interpolate();
      case Form::Interlock: check_interlock(); break;
      case Form::EmitTasks: return emit_tasks();
      case Form::Payload: return with_payload();
      case Form::Committed:
        return highp(
            overload_.op, result_,
            {address_of(context_, arguments_[0]), convert(context_, arguments_[1], ir::kUint)});
      case Form::Subgroup: check_subgroup(); break;
      case Form::Ballot64: {
        Expr* words = highp(overload_.op, ir::numeric_type(Scalar::U32, 4), arguments_);
        return highp(Op::Bitcast, result_, {components(context_, words, {0, 1})});
      }
      case Form::Noise:
        return sequence(context_, arguments_[0],
                        context_.constant(context_.module.zero(result_), loc_), loc_);
      case Form::Transform:
        return binary(context_, pp::TokenKind::Star, built_in("gl_ModelViewProjectionMatrix"),
                      built_in("gl_Vertex"), loc_);
      case Form::Plain: break;
    }
    return in_order(highp(overload_.op, result_, operands()));
  }

 private:
  Expr* highp(Op op, TypeId type, Exprs operands) {
    Expr* result = context_.operation(op, type, loc_, operands);
    const Scalar scalar = context_.types[type].scalar;
    if (scalar != Scalar::None && !failed(result))
      result->precision = scalar == Scalar::Bool || result->precision == Precision::None
                              ? Precision::None
                              : Precision::High;
    return result;
  }

  Expr* built_in(std::string_view name) {
    return identifier(context_, context_.names.intern(name), loc_);
  }

  ExprVector operands() {
    const std::span<const OperandRecipe> recipes(kRecipes + overload_.first_recipe,
                                                 overload_.recipe_count);
    const auto is_argument = [](const OperandRecipe& recipe) {
      return recipe.kind == OperandRecipe::Kind::Argument;
    };
    if (!recipes.empty() && is_argument(recipes[0]) && recipes[0].number != 0 &&
        overload_.out_mask == 0)
      reordered_ = share_if_order_matters(context_, arguments_);
    ExprVector result;
    for (const auto [kind, number] : recipes) {
      switch (kind) {
        case OperandRecipe::Kind::Argument: result.push_back(arguments_[number]); break;
        case OperandRecipe::Kind::Splat:
          result.push_back(splat(context_, arguments_[number], result_));
          break;
        case OperandRecipe::Kind::Address:
          result.push_back(address_of(context_, arguments_[number]));
          break;
        case OperandRecipe::Kind::Uint: result.push_back(context_.uint_constant(number)); break;
        case OperandRecipe::Kind::Literal: result.push_back(context_.literal(number)); break;
        case OperandRecipe::Kind::DeviceScope:
          result.push_back(context_.make(ExprKind::DeviceScope, ir::kUint, loc_, {}));
          break;
      }
    }
    return result;
  }

  Expr* in_order(Expr* result) {
    return reordered_ ? after_evaluating(context_, arguments_, result) : result;
  }

  Expr* store(Expr* place, Expr* value) {
    return assign(context_, pp::TokenKind::Assign, place, value, loc_);
  }

  Expr* split() {
    const auto first_out = static_cast<u32>(std::countr_zero(overload_.out_mask));
    const TypeId types[] = {overload_.parameter(0),
                            overload_.op == Op::GlslFrexpStruct
                                ? context_.types.with_scalar(result_, Scalar::I32)
                                : overload_.parameter(first_out)};
    Expr* pair =
        context_.shared(highp(overload_.op, pair_type(context_, types[0], types[1]), operands()));
    const auto half = [&](u32 index) {
      return highp(Op::CompositeExtract, types[index], {pair, context_.literal(index)});
    };
    Expr* second =
        store(arguments_[first_out], convert(context_, half(1), overload_.parameter(first_out)));
    Expr* stored = sequence(context_, pair, second, loc_);
    if (result_ != TypeId::Void) return sequence(context_, stored, half(0), loc_);
    return as_void(context_,
                   sequence(context_, stored, store(arguments_[first_out + 1], half(0)), loc_));
  }

  Expr* saturate() {
    Expr* converted =
        context_.make(ExprKind::Convert, overload_.parameter(0), loc_, {arguments_[1]});
    converted->ir_flags = ir::flag::kSaturate;
    return as_void(context_, store(arguments_[0], converted));
  }

  Expr* widened() {
    const auto wide = [&](TypeId type) {
      const Scalar scalar = context_.types[type].scalar;
      return context_.types.with_scalar(type, is_float(scalar)    ? Scalar::F32
                                              : is_signed(scalar) ? Scalar::I32
                                                                  : Scalar::U32);
    };
    for (Expr*& argument : arguments_) {
      // The copies of a sign bit must not be counted.
      if (overload_.op == Op::BitCount)
        argument = convert(
            context_, argument,
            context_.types.with_scalar(result_, with_sign(context_.types[result_].scalar, false)));
      argument = convert(context_, argument, wide(argument->type));
    }
    Expr* result = highp(overload_.op, wide(result_), arguments_);
    if (overload_.op == Op::BitReverse) {
      const auto spare = static_cast<i32>(32 - bit_width(context_.types[result_].scalar));
      result =
          highp(Op::ShiftRightLogical, result->type,
                {result, context_.constant(context_.module.number(result->type, spare), loc_)});
    }
    return convert(context_, result, result_);
  }

  // Counts or finds the bits of a 64-bit integer.
  Expr* by_halves() {
    Expr* value = arguments_[0];
    const auto like = [&](Scalar other) { return context_.types.with_scalar(result_, other); };
    const TypeId ints = like(Scalar::I32), uints = like(Scalar::U32);
    const auto number = [&](TypeId type, i32 n) {
      return context_.constant(context_.module.number(type, n), loc_);
    };
    const bool lowest = overload_.op == Op::GlslFindILsb;
    value = context_.shared(value);
    if (overload_.op == Op::GlslFindSMsb) {
      value = context_.shared(
          highp(Op::BitwiseXor, value->type,
                {value, highp(Op::ShiftRightArithmetic, value->type, {value, number(ints, 63)})}));
    }
    const Op find = overload_.op == Op::GlslFindSMsb ? Op::GlslFindUMsb : overload_.op;
    Expr* low = highp(find, ints, {convert(context_, value, uints)});
    Expr* high = highp(
        find, ints,
        {convert(context_, highp(Op::ShiftRightLogical, value->type, {value, number(ints, 32)}),
                 uints)});
    if (find == Op::BitCount) return convert(context_, highp(Op::IAdd, ints, {low, high}), result_);
    // A half with no bit gives -1, which stays so under the OR.
    return convert(context_,
                   highp(lowest ? Op::GlslUMin : Op::GlslSMax, ints,
                         {low, highp(Op::BitwiseOr, ints, {high, number(ints, 32)})}),
                   result_);
  }

  Expr* buffer_atomic() {
    Expr* place = arguments_[0];
    if (overload_.op != Op::AtomicLoad && !require_writable(context_, place))
      return context_.error_expr;
    const Expr* root = root_of(place);
    const Storage storage = root == nullptr                ? Storage::None
                            : root->is(ExprKind::Variable) ? variable_of(*root).qualifiers.storage
                                                           : Storage::Buffer;
    if (storage != Storage::Buffer && storage != Storage::Shared &&
        storage != Storage::TaskPayload) {
      return context_.fail(place->loc, "'{}' works only on a buffer member or a shared variable",
                           name_);
    }
    const Scalar scalar = context_.type_of(place).scalar;
    if (is_integer(scalar) && bit_width(scalar) == 64)
      context_.require(with(EXT_shader_atomic_int64), loc_, "an atomic operation on 64 bits");
    return atomic(context_, overload_.op, place->type, address_of(context_, place),
                  Exprs(arguments_).subspan(1), loc_);
  }

  bool runs_once() const {
    return context_.function != nullptr && context_.function->name == "main" &&
           context_.branches == 0 && !context_.has_returned;
  }

  void check_interlock() {
    const u32 position = overload_.op == Op::BeginInvocationInterlockEXT ? 0 : 1;
    if (!runs_once() || context_.stage.interlock_calls++ != position) {
      context_.fail(loc_,
                    "an interlock must begin once and then end once, in main, outside any branch "
                    "and before any return");
    }
  }

  Expr* barrier() {
    if (!context_.language.in(kTesc)) return highp(overload_.op, result_, operands());
    if (!runs_once())
      return context_.fail(loc_,
                           "a tessellation control shader may call barrier() only in main, outside "
                           "any branch and before any return");
    constexpr u32 kReleaseAndAcquireOutputs =
        raw(spv::MemorySemantics::OutputMemory) | raw(spv::MemorySemantics::AcquireRelease);
    const bool orders_outputs = context_.module.vulkan_memory_model;
    return highp(overload_.op, result_,
                 {context_.uint_constant(raw(spv::Scope::Workgroup)),
                  context_.uint_constant(
                      raw(orders_outputs ? spv::Scope::Workgroup : spv::Scope::Invocation)),
                  context_.uint_constant(orders_outputs ? kReleaseAndAcquireOutputs : 0)});
  }

  // The whole input is interpolated, and then swizzled.
  Expr* interpolate() {
    SmallVector<Expr*> swizzles;
    Expr* input = arguments_[0];
    for (; input->is(ExprKind::Swizzle) ||
           (input->is(ExprKind::Index) && context_.type_of(&(*input)[0]).is(TypeKind::Vector));
         input = &(*input)[0])
      swizzles.push_back(input);
    const Expr* root = root_of(input);
    if (root == nullptr || !root->is(ExprKind::Variable) || !root->variable->is_global ||
        variable_of(*root).qualifiers.storage != Storage::In) {
      return context_.fail(input->loc, "the first argument of '{}' must be an input of the shader",
                           name_);
    }
    ExprVector operands(arguments_);
    operands[0] = address_of(context_, input);
    Expr* result = highp(overload_.op, input->type, operands);
    if (swizzles.empty()) return result;
    swizzles.back()->operands()[0] = result;
    return swizzles[0];
  }

  Variable* find_global(auto matches) const {
    const auto found = std::ranges::find_if(
        context_.globals, [&](const Variable* global) { return matches(global->qualifiers); });
    return found == context_.globals.end() ? nullptr : *found;
  }

  Expr* emit_tasks() {
    ExprVector all(arguments_);
    if (Variable* payload =
            find_global([](const Qualifiers& q) { return q.storage == Storage::TaskPayload; }))
      all.push_back(address_of(context_, refer_to(context_, *payload, loc_)));
    return highp(overload_.op, result_, all);
  }

  Expr* with_payload() {
    const bool traces = overload_.op == Op::TraceRayKHR;
    const std::optional<i64> location =
        context_.integer_value(arguments_.back(), "the location of a payload");
    if (!location) return context_.error_expr;
    Variable* payload = find_global([&](const Qualifiers& q) {
      const bool is_kind =
          traces ? q.storage == Storage::RayPayload || q.storage == Storage::RayPayloadIn
                 : q.storage == Storage::CallableData || q.storage == Storage::CallableDataIn;
      return is_kind && q.layout->has(Key::Location) && (*q.layout)[Key::Location] == *location;
    });
    if (payload == nullptr)
      return context_.fail(arguments_.back()->loc, "no {} variable has location {}",
                           traces ? "rayPayloadEXT" : "callableDataEXT", *location);
    arguments_.back() = address_of(context_, refer_to(context_, *payload, loc_));
    return highp(overload_.op, result_, arguments_);
  }

  void check_subgroup() {
    const Scalar scalar = context_.type_of(arguments_[0]).scalar;
    if (scalar == Scalar::F16 || (is_integer(scalar) && bit_width(scalar) != 32)) {
      const Extension needed = scalar == Scalar::F16    ? EXT_shader_subgroup_extended_types_float16
                               : bit_width(scalar) == 8 ? EXT_shader_subgroup_extended_types_int8
                               : bit_width(scalar) == 16 ? EXT_shader_subgroup_extended_types_int16
                                                         : EXT_shader_subgroup_extended_types_int64;
      context_.require(with(needed), loc_, "a subgroup operation on this type");
    }
    const bool broadcasts = overload_.op == Op::GroupNonUniformBroadcast ||
                            overload_.op == Op::GroupNonUniformQuadBroadcast;
    const Expr* last = arguments_.back();
    if (broadcasts && context_.module.spirv_minor < 5 && !last->is(ExprKind::Constant))
      context_.fail(last->loc, "before SPIR-V 1.5 the lane must be a constant expression");
    if (overload_.constant_mask != 0 && context_.is_constant(last) &&
        !std::has_single_bit(context_.module[last->value].bits)) {
      context_.fail(last->loc, "the size of a cluster must be a power of two");
    }
  }

  Context& context_;
  std::string_view name_;
  const Overload& overload_;
  ExprVector arguments_;
  Loc loc_;
  TypeId result_;
  bool reordered_ = false;
};

}  // namespace

const FunctionRow* find_built_in_function(std::string_view name) {
  return kFunctionTable.find(name);
}

std::span<const Overload> overloads_of(const FunctionRow& row) {
  return {kOverloads + row.first_overload, row.count};
}

const Availability& availability_of(const Overload& overload) {
  return kConditions[overload.condition];
}

void suggest_built_in_functions(SpellingSuggestion& suggestion) {
  for (const FunctionRow& row : kFunctions) suggestion.offer(row.name);
}

Expr* call_built_in(Context& context, std::string_view name, const Overload& overload,
                    Exprs arguments, Loc loc) {
  return BuiltInCall(context, name, overload, arguments, loc).build();
}

}  // namespace shale::glsl
