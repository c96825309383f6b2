// A small value range analysis. It finds an unsigned upper bound for a 32-bit integer from the few
// instructions that compute it. `gl_LocalInvocationIndex % 64` in a group of 64, for example, is
// just the index. Such an operation becomes a CopyObject, which the builder folds when a later pass
// copies the function.
#include <algorithm>
#include <bit>

#include "opt/passes.h"

namespace shale::opt {
namespace {

using namespace ir;

class Ranges {
 public:
  Ranges(Module& module, const Function& function) : module_(module), function_(function) {}

  // Gives the value that `inst` is sure to equal, or none. Its second operand must be a constant.
  Value result_of(const Inst& inst) const {
    const TypeId type = module_.type_of(function_, inst[0]);
    if ((type != kUint && type != kInt) || inst.flags != 0) return {};
    const u64 constant = module_[inst[1]].bits;
    const u64 limit = inst.op == Op::BitwiseAnd
                          ? u64{1} << std::countr_one(static_cast<u32>(constant))
                      : inst.op != Op::ShiftRightLogical ? constant
                      : constant < kBits                 ? u64{1} << constant
                                                         : 0;
    if (limit <= 1 || most(inst[0], kFarthest) >= limit) return {};
    switch (inst.op) {
      case Op::UDiv:
      case Op::ShiftRightLogical: return module_.number(inst.type, 0);
      case Op::ULessThan: return module_.boolean(true);
      case Op::UGreaterThanEqual: return module_.boolean(false);
      default: return inst.type == type ? inst[0] : Value();
    }
  }

 private:
  static constexpr u32 kBits = 32, kFarthest = 4;
  static constexpr u64 kAny = UINT32_MAX;

  // Gives an upper bound for `value`, looking back at most `depth` instructions.
  u64 most(Value value, u32 depth) const {
    if (!value.is_local())
      return module_.is(value, GlobalKind::Scalar) ? module_[value].bits : kAny;
    const Inst& inst = function_[value];
    // An instruction with a flag, such as relaxed precision, may be computed in fewer bits.
    if (depth == 0 || inst.flags != 0) return kAny;
    const auto of = [&](u32 operand) { return most(inst[operand], depth - 1); };
    // A shift too far and a division by zero can give anything.
    const auto constant_or = [&](u64 other) {
      return module_.is(inst[1], GlobalKind::Scalar) ? module_[inst[1]].bits : other;
    };
    switch (inst.op) {
      case Op::CopyObject: return of(0);
      case Op::IAdd: return std::min(of(0) + of(1), kAny);
      case Op::IMul: return std::min(of(0) * of(1), kAny);
      case Op::BitwiseAnd:
      case Op::GlslUMin: return std::min(of(0), of(1));
      case Op::UDiv: return constant_or(0) != 0 ? of(0) / of(1) : kAny;
      case Op::UMod: return constant_or(0) != 0 ? std::min(of(0), of(1) - 1) : kAny;
      case Op::ShiftRightLogical: return constant_or(kBits) < kBits ? of(0) >> of(1) : kAny;
      case Op::ShiftLeftLogical:
        return constant_or(kBits) < kBits ? std::min(of(0) << of(1), kAny) : kAny;
      case Op::Load:
        return loads(value, spv::BuiltIn::LocalInvocationIndex) ? last_lane(0, 3) : kAny;
      case Op::CompositeExtract:
        return loads(inst[0], spv::BuiltIn::LocalInvocationId) ? last_lane(inst[1].index(), 1)
                                                               : kAny;
      default: return kAny;
    }
  }

  bool loads(Value value, spv::BuiltIn built_in) const {
    if (!value.is_local() || function_[value].op != Op::Load) return false;
    const Value pointer = function_[value][0];
    const Decoration* mark = module_.is(pointer, GlobalKind::Variable)
                                 ? module_.declaration_of(pointer).find(spv::Decoration::BuiltIn)
                                 : nullptr;
    return mark != nullptr && !mark->operands.empty() &&
           module_.number_of(mark->operands[0]) == raw(built_in);
  }

  // Gives the largest invocation index over some axes of the work group. It takes the maximum over
  // all entry points, because any of them may call the function.
  u64 last_lane(u32 first_axis, u32 axes) const {
    u64 largest = 0;
    for (const EntryPoint& entry : module_.entry_points) {
      if (!entry.workgroup_size) return kAny;
      const Global& size = module_[entry.workgroup_size];
      if (size.kind != GlobalKind::Composite && size.op != Op::CompositeConstruct) return kAny;
      u64 lanes = 1;
      for (u32 axis = first_axis; axis < first_axis + axes; ++axis)
        lanes = axis < size.count
                    ? std::min(lanes * std::min(most(size.operands()[axis], 0), kAny), kAny)
                    : kAny;
      largest = std::max(largest, lanes);
    }
    // A size of one is the default, and some engines patch the real size into the module later.
    return largest <= 1 || largest == kAny ? kAny : largest - 1;
  }

  Module& module_;
  const Function& function_;
};

}  // namespace

bool apply_ranges(const Context& context, Function& function) {
  const Ranges ranges(context.module, function);
  bool changed = false;
  for (Inst& inst : function.insts) {
    using enum Op;
    if ((inst.op != UMod && inst.op != UDiv && inst.op != BitwiseAnd &&
         inst.op != ShiftRightLogical && inst.op != ULessThan && inst.op != UGreaterThanEqual) ||
        !context.module.is(inst[1], GlobalKind::Scalar))
      continue;
    const Value result = ranges.result_of(inst);
    if (!result) continue;
    context.done(inst.loc, "range", [] {
      return "this operation was removed, because its operand is never large enough for it to "
             "matter";
    });
    inst.op = CopyObject;
    inst.count = 1;
    inst.operands()[0] = result;
    changed = true;
  }
  return changed;
}

}  // namespace shale::opt
