// Builds the tree for a call of a function from functions.def, once its overload is chosen.
#include "front/glsl/builtins/builtin_functions.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "base/name_table.h"
#include "front/glsl/check/declarations.h"
#include "front/glsl/check/expressions.h"

namespace shale::glsl {
namespace {

using namespace stages;
using builtins::FunctionRow;
using builtins::OperandRecipe;
using builtins::Overload;

#include "front/glsl/builtins/functions.inc"

constexpr NameTable kFunctionTable(kFunctions);

class BuiltInCall {
 public:
  BuiltInCall(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
              const CurrentFunction& current, std::string_view name, const Overload& overload,
              TypeId long_vector, Exprs arguments, Loc loc)
      : builder_(builder),
        symbols_(symbols),
        shader_(shader),
        current_(current),
        name_(name),
        overload_(overload),
        arguments_(arguments),
        loc_(loc),
        long_vector_(long_vector),
        result_(parameter(Overload::kResult)) {}

  Expr* build() {
    switch (Form{overload_.form}) {
      case Form::Derivative:
        note_derivative(env_, shader_, loc_);
        if (types_[result_].scalar == Scalar::F16) return widened();
        [[fallthrough]];
      case Form::Math: return in_order(builder_.operation(overload_.op, result_, loc_, operands()));
      case Form::Split: return split();
      case Form::Saturate: return saturate();
      case Form::On32Bits: return bit_width(types_[result_].scalar) < 32 ? widened() : by_halves();
      case Form::Atomic: return buffer_atomic();
      case Form::Barrier: return barrier();
      case Form::ScopedBarrier: return scoped_barrier(builder_, overload_.op, arguments_, loc_);
      case Form::Interpolate: return interpolate();
      case Form::Interlock: check_interlock(); break;
      case Form::EmitTasks: return emit_tasks();
      case Form::OfThree:
        return math(overload_.op, math(overload_.op, arguments_[0], arguments_[1]), arguments_[2]);
      case Form::Median: return median();
      case Form::AmdGcn: return from_extension("SPV_AMD_gcn_shader");
      case Form::AmdBallot: return from_extension("SPV_AMD_shader_ballot");
      case Form::Subgroup: check_subgroup(); break;
      case Form::Ballot64: {
        Expr* words = highp(overload_.op, ir::numeric_type(Scalar::U32, 4), arguments_);
        return highp(Op::Bitcast, result_, {components(builder_, words, {0, 1})});
      }
      case Form::Noise:
        return sequence(builder_, arguments_[0], builder_.constant(module_.zero(result_), loc_),
                        loc_);
      case Form::Transform:
        return binary(builder_, pp::TokenKind::Star, built_in("gl_ModelViewProjectionMatrix"),
                      built_in("gl_Vertex"), loc_);
      case Form::Plain: break;
    }
    return in_order(highp(overload_.op, result_, operands()));
  }

 private:
  TypeId parameter(u32 index) const { return type_in_call(types_, overload_, index, long_vector_); }

  Expr* math(Op op, Expr* a, Expr* b) { return builder_.operation(op, result_, loc_, {a, b}); }

  // Makes an operation whose result is highp, whatever the precision of its operands.
  Expr* highp(Op op, TypeId type, Exprs operands) {
    Expr* result = builder_.operation(op, type, loc_, operands);
    const Scalar scalar = types_[type].scalar;
    if (scalar != Scalar::None && !failed(result))
      result->precision = scalar == Scalar::Bool || result->precision == Precision::None
                              ? Precision::None
                              : Precision::High;
    return result;
  }

  Expr* built_in(std::string_view name) {
    return identifier(builder_, symbols_, shader_, env_.names.intern(name), loc_);
  }

  ExprVector operands() {
    const std::span<const OperandRecipe> recipes(kRecipes + overload_.first_recipe,
                                                 overload_.recipe_count);
    const auto is_argument = [](const OperandRecipe& recipe) {
      return recipe.kind == OperandRecipe::Kind::Argument;
    };
    if (!recipes.empty() && is_argument(recipes[0]) && recipes[0].number != 0 &&
        overload_.out_mask == 0)
      reordered_ = share_if_order_matters(builder_, arguments_);
    ExprVector result;
    for (const auto [kind, number] : recipes) {
      switch (kind) {
        case OperandRecipe::Kind::Argument: result.push_back(arguments_[number]); break;
        case OperandRecipe::Kind::Splat:
          result.push_back(splat(builder_, arguments_[number], result_));
          break;
        case OperandRecipe::Kind::Address:
          result.push_back(address_of(builder_, arguments_[number]));
          break;
        case OperandRecipe::Kind::BoolAsUint:
          result.push_back(convert(builder_, arguments_[number], ir::kUint));
          break;
        case OperandRecipe::Kind::RayPayload:
          result.push_back(at_location(arguments_[number], "rayPayloadEXT", Storage::RayPayload,
                                       Storage::RayPayloadIn));
          break;
        case OperandRecipe::Kind::CallableData:
          result.push_back(at_location(arguments_[number], "callableDataEXT", Storage::CallableData,
                                       Storage::CallableDataIn));
          break;
        case OperandRecipe::Kind::HitObjectAttribute: {
          const bool is_nv = parameter(0) == TypeId::HitObjectNV;
          const Storage storage =
              is_nv ? Storage::HitObjectAttributeNV : Storage::HitObjectAttributeEXT;
          result.push_back(at_location(arguments_[number],
                                       is_nv ? "hitObjectAttributeNV" : "hitObjectAttributeEXT",
                                       storage, storage));
          break;
        }
        case OperandRecipe::Kind::Uint: result.push_back(builder_.uint_constant(number)); break;
        case OperandRecipe::Kind::Literal: result.push_back(builder_.literal(number)); break;
        case OperandRecipe::Kind::DeviceScope:
          result.push_back(builder_.make(ExprKind::DeviceScope, ir::kUint, loc_, {}));
          break;
      }
    }
    return result;
  }

  // If `operands()` reordered the arguments, wraps `result` so that they are still evaluated from
  // left to right.
  Expr* in_order(Expr* result) {
    return reordered_ ? after_evaluating(builder_, arguments_, result) : result;
  }

  Expr* store(Expr* place, Expr* value) {
    return assign(builder_, pp::TokenKind::Assign, place, value, loc_);
  }

  // Builds a Form::Split call. For example, `modf(x, whole)` becomes
  // `(pair = ModfStruct(x), whole = pair.second, pair.first)`.
  Expr* split() {
    const auto first_out = static_cast<u32>(std::countr_zero(overload_.out_mask));
    const TypeId types[] = {parameter(0), overload_.op == Op::GlslFrexpStruct
                                              ? types_.with_component(result_, Scalar::I32)
                                              : parameter(first_out)};
    Expr* pair =
        builder_.shared(highp(overload_.op, types_.pair_of(types[0], types[1]), operands()));
    const auto half = [&](u32 index) {
      return highp(Op::CompositeExtract, types[index], {pair, builder_.literal(index)});
    };
    Expr* second = store(arguments_[first_out], convert(builder_, half(1), parameter(first_out)));
    Expr* stored = sequence(builder_, pair, second, loc_);
    if (result_ != TypeId::Void) return sequence(builder_, stored, half(0), loc_);
    return as_void(builder_,
                   sequence(builder_, stored, store(arguments_[first_out + 1], half(0)), loc_));
  }

  Expr* saturate() {
    Expr* converted = builder_.make(ExprKind::Convert, parameter(0), loc_, {arguments_[1]});
    converted->ir_flags = ir::flag::kSaturate;
    return as_void(builder_, store(arguments_[0], converted));
  }

  // Widens the arguments of an 8- or 16-bit operation to 32 bits, and converts the result back.
  Expr* widened() {
    const auto wide = [&](TypeId type) {
      const Scalar scalar = types_[type].scalar;
      return types_.with_component(type, is_float(scalar)    ? Scalar::F32
                                         : is_signed(scalar) ? Scalar::I32
                                                             : Scalar::U32);
    };
    for (Expr*& argument : arguments_) {
      // bitCount must widen with zeros, or it would count the copies of the sign bit.
      if (overload_.op == Op::BitCount)
        argument =
            convert(builder_, argument,
                    types_.with_component(result_, with_sign(types_[result_].scalar, false)));
      argument = convert(builder_, argument, wide(argument->type));
    }
    Expr* result = highp(overload_.op, wide(result_), arguments_);
    if (overload_.op == Op::BitReverse) {
      const auto spare = static_cast<i32>(32 - bit_width(types_[result_].scalar));
      result = highp(Op::ShiftRightLogical, result->type,
                     {result, builder_.constant(module_.number(result->type, spare), loc_)});
    }
    return convert(builder_, result, result_);
  }

  // Computes bitCount, findLSB or findMSB of a 64-bit integer from its two 32-bit halves.
  Expr* by_halves() {
    Expr* value = arguments_[0];
    const auto like = [&](Scalar other) { return types_.with_component(result_, other); };
    const TypeId ints = like(Scalar::I32), uints = like(Scalar::U32);
    const auto number = [&](TypeId type, i32 n) {
      return builder_.constant(module_.number(type, n), loc_);
    };
    const bool lowest = overload_.op == Op::GlslFindILsb;
    value = builder_.shared(value);
    if (overload_.op == Op::GlslFindSMsb) {
      value = builder_.shared(
          highp(Op::BitwiseXor, value->type,
                {value, highp(Op::ShiftRightArithmetic, value->type, {value, number(ints, 63)})}));
    }
    const Op find = overload_.op == Op::GlslFindSMsb ? Op::GlslFindUMsb : overload_.op;
    Expr* low = highp(find, ints, {convert(builder_, value, uints)});
    Expr* high = highp(
        find, ints,
        {convert(builder_, highp(Op::ShiftRightLogical, value->type, {value, number(ints, 32)}),
                 uints)});
    if (find == Op::BitCount) return convert(builder_, highp(Op::IAdd, ints, {low, high}), result_);
    // A half with no bit set gives -1. The OR adds 32 to a bit position in the high half, but
    // leaves -1 unchanged.
    return convert(builder_,
                   highp(lowest ? Op::GlslUMin : Op::GlslSMax, ints,
                         {low, highp(Op::BitwiseOr, ints, {high, number(ints, 32)})}),
                   result_);
  }

  Expr* buffer_atomic() {
    Expr* place = arguments_[0];
    if (overload_.op != Op::AtomicLoad && !require_writable(types_, place))
      return builder_.poison();
    const Expr* root = root_of(place);
    const Storage storage = root == nullptr                ? Storage::None
                            : root->is(ExprKind::Variable) ? variable_of(*root).qualifiers.storage
                                                           : Storage::Buffer;
    if (storage != Storage::Buffer && storage != Storage::Shared &&
        storage != Storage::TaskPayload) {
      return builder_.fail(place->loc, "'{}' works only on a buffer member or a shared variable",
                           name_);
    }
    const Scalar scalar = types_.of(place).scalar;
    if (is_integer(scalar) && bit_width(scalar) == 64)
      env_.require(with(EXT_shader_atomic_int64), loc_, "an atomic operation on 64 bits");
    return atomic(builder_, overload_.op, place->type, address_of(builder_, place),
                  Exprs(arguments_).subspan(1), loc_);
  }

  void check_interlock() {
    const u32 position = overload_.op == Op::BeginInvocationInterlockEXT ? 0 : 1;
    if (!current_.runs_exactly_once() || shader_.stage().interlock_calls++ != position) {
      env_.error(loc_,
                 "an interlock must begin once and then end once, in main, outside any branch "
                 "and before any return");
    }
  }

  Expr* barrier() {
    if (!env_.in(kTesc)) return highp(overload_.op, result_, operands());
    if (!current_.runs_exactly_once())
      return builder_.fail(loc_,
                           "a tessellation control shader may call barrier() only in main, outside "
                           "any branch and before any return");
    constexpr u32 kReleaseAndAcquireOutputs =
        raw(spv::MemorySemantics::OutputMemory) | raw(spv::MemorySemantics::AcquireRelease);
    const bool orders_outputs = module_.vulkan_memory_model;
    return highp(overload_.op, result_,
                 {builder_.uint_constant(raw(spv::Scope::Workgroup)),
                  builder_.uint_constant(
                      raw(orders_outputs ? spv::Scope::Workgroup : spv::Scope::Invocation)),
                  builder_.uint_constant(orders_outputs ? kReleaseAndAcquireOutputs : 0)});
  }

  void check_interpolant(Expr* input, bool is_swizzled) {
    const Version version = env_.version;
    if (is_swizzled && !version.is_at_least(440, kNever))
      env_.report_nonportable(input->loc, "in this version an interpolant cannot be swizzled",
                              "swizzle the result");
    for (Expr* at = input; version.es && !at->is(ExprKind::Variable); at = &(*at)[0]) {
      if (at->is(ExprKind::Member) && !types_.struct_of((*at)[0].type).is_block)
        return env_.report_nonportable(at->loc,
                                       "in ES an interpolant cannot be a member of a struct",
                                       "make it an input of its own");
    }
  }

  // SPIR-V interpolates only whole inputs, so a swizzle of the argument is applied to the result.
  Expr* interpolate() {
    SmallVector<Expr*> swizzles;
    Expr* input = arguments_[0];
    for (; input->is(ExprKind::Swizzle) ||
           (input->is(ExprKind::Index) && types_.of(&(*input)[0]).is(TypeKind::Vector));
         input = &(*input)[0])
      swizzles.push_back(input);
    const Expr* root = root_of(input);
    if (root == nullptr || !root->is(ExprKind::Variable) || !root->variable->is_global ||
        variable_of(*root).qualifiers.storage != Storage::In) {
      return builder_.fail(input->loc, "the first argument of '{}' must be an input of the shader",
                           name_);
    }
    check_interpolant(input, !swizzles.empty() && swizzles.back()->is(ExprKind::Swizzle));
    ExprVector operands(arguments_);
    operands[0] = address_of(builder_, input);
    if (types_.of(input).scalar == Scalar::F16)
      module_.extensions.push_back("SPV_AMD_gpu_shader_half_float");
    Expr* result = highp(overload_.op, input->type, operands);
    if (swizzles.empty()) return result;
    swizzles.back()->operands()[0] = result;
    return swizzles[0];
  }

  Variable* find_global(auto matches) const {
    const auto found = std::ranges::find_if(
        shader_.globals(), [&](const Variable* global) { return matches(global->qualifiers); });
    return found == shader_.globals().end() ? nullptr : *found;
  }

  Expr* emit_tasks() {
    ExprVector all(arguments_);
    if (Variable* payload =
            find_global([](const Qualifiers& q) { return q.storage == Storage::TaskPayload; }))
      all.push_back(address_of(builder_, refer_to(builder_, *payload, loc_)));
    return highp(overload_.op, result_, all);
  }

  // The address of the variable in `storage` or `other` whose location is the value of `argument`.
  Expr* at_location(const Expr* argument, std::string_view keyword, Storage storage,
                    Storage other) {
    const std::optional<i64> location = builder_.integer_value(argument, "a location");
    if (!location) return builder_.poison();
    Variable* variable = find_global([&](const Qualifiers& q) {
      return (q.storage == storage || q.storage == other) && q.layout->has(Key::Location) &&
             (*q.layout)[Key::Location] == *location;
    });
    if (variable == nullptr)
      return builder_.fail(argument->loc, "no {} variable has location {}", keyword, *location);
    return address_of(builder_, refer_to(builder_, *variable, loc_));
  }

  Expr* median() {
    const Op min = overload_.op, max = min == Op::GlslFMin   ? Op::GlslFMax
                                       : min == Op::GlslSMin ? Op::GlslSMax
                                                             : Op::GlslUMax;
    Expr* first = builder_.shared(arguments_[0]);
    Expr* second = builder_.shared(arguments_[1]);
    return math(max, math(min, first, second), math(min, math(max, first, second), arguments_[2]));
  }

  Expr* from_extension(std::string_view name) {
    module_.extensions.push_back(name);
    ExprVector all;
    if (overload_.op == Op::RawExtended)
      all.push_back(builder_.constant(module_.string(name), loc_));
    all.append(operands());
    return highp(overload_.op, result_, all);
  }

  void check_subgroup() {
    const Scalar scalar = types_.of(arguments_[0]).scalar;
    if (scalar == Scalar::F16 || (is_integer(scalar) && bit_width(scalar) != 32)) {
      const Extension needed = scalar == Scalar::F16    ? EXT_shader_subgroup_extended_types_float16
                               : bit_width(scalar) == 8 ? EXT_shader_subgroup_extended_types_int8
                               : bit_width(scalar) == 16 ? EXT_shader_subgroup_extended_types_int16
                                                         : EXT_shader_subgroup_extended_types_int64;
      env_.require(with(needed), loc_, "a subgroup operation on this type");
    }
    const bool broadcasts = overload_.op == Op::GroupNonUniformBroadcast ||
                            overload_.op == Op::GroupNonUniformQuadBroadcast;
    const Expr* last = arguments_.back();
    if (broadcasts && !last->is(ExprKind::Constant)) {
      u32& minor = module_.spirv_minor;
      if (env_.options.may_raise_spirv_version) minor = std::max(minor, 5U);
      if (minor < 5 || env_.is_opengl())
        env_.error({last->loc, DiagnosticId::Target},
                   "before SPIR-V 1.5 the lane must be a constant expression");
    }
    if (overload_.constant_mask != 0 && builder_.is_constant(last) &&
        !std::has_single_bit(module_[last->value].bits)) {
      env_.error(last->loc, "the size of a cluster must be a power of two");
    }
  }

  ExprBuilder& builder_;
  const Environment& env_ = builder_.env;
  TypeTable& types_ = builder_.types;
  ir::Module& module_ = builder_.module;
  SymbolTable& symbols_;
  ShaderInterface& shader_;
  const CurrentFunction& current_;
  std::string_view name_;
  const Overload& overload_;
  ExprVector arguments_;
  Loc loc_;
  TypeId long_vector_;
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

TypeId type_in_call(TypeTable& types, const Overload& overload, u32 index, TypeId long_vector) {
  const TypeId type =
      index == Overload::kResult ? TypeId{overload.result} : overload.parameter(index);
  if (long_vector == TypeId::None || !Overload::has(overload.any_length_mask, index)) return type;
  return types.with_component(long_vector, types[type].scalar);
}

Expr* call_built_in(ExprBuilder& builder, SymbolTable& symbols, ShaderInterface& shader,
                    const CurrentFunction& current, std::string_view name, const Overload& overload,
                    TypeId long_vector, Exprs arguments, Loc loc) {
  return BuiltInCall(builder, symbols, shader, current, name, overload, long_vector, arguments, loc)
      .build();
}

}  // namespace shale::glsl
