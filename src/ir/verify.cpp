#include "ir/verify.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "base/attributes.h"
#include "base/text.h"

namespace shale::ir {
namespace {

struct Broken {
  const char* rule;
};

[[noreturn]] SHALE_COLD SHALE_NOINLINE void report(const char* rule) { throw Broken{rule}; }

SHALE_ALWAYS_INLINE inline void require(bool holds, const char* rule) {
  if (!holds) report(rule);
}

class Verifier {
 public:
  Verifier(const Module& module, const Function& function)
      : module_(module), types_(module.types), function_(function), visible_(function.size()) {}

  std::string run() {
    try {
      for (; at_ < function_.size(); ++at_) check(function_.insts[at_]);
      require(open_.empty() && (terminated_ || function_.insts.empty()),
              "a function must end in a terminator, with no construct open");
      return {};
    } catch (const Broken& broken) {
      const std::string_view op =
          at_ < function_.size() ? grammar_of(function_.insts[at_].op).name() : "the end";
      return formatted("in '{}' at instruction {} ({}): {}", function_.name, at_, op, broken.rule);
    }
  }

  const char* run_on(const Inst& inst) const {
    try {
      check_operation(inst);
      return nullptr;
    } catch (const Broken& broken) {
      return broken.rule;
    }
  }

 private:
  struct Construct {
    u32 opener;
    u32 marker;         // the marker that starts the current region
    size_t scope_size;  // the size of `scope_` when the construct opened
    u32 defaults = 0;
  };

  TypeId id_of(Value value) const {
    require(!value.is_literal(), "this operand must be a value, not a literal");
    return module_.type_of(function_, value);
  }
  Type type_of(Value value) const { return types_[id_of(value)]; }
  Op op_at(u32 index) const { return function_.insts[index].op; }

  void check(const Inst& inst) {
    if (inst.op == Op::Nop) return;
    const bool ends_region = divides_construct(inst.op) || inst.op == Op::End;
    const bool opens_cases =
        inst.op == Op::Case && !open_.empty() && open_.back().marker == open_.back().opener;
    require(
        ends_region ? terminated_ || (opens_cases && open_.back().opener == at_ - 1) : !terminated_,
        "a region must end in exactly one terminator");
    if (ends_region) next_region(inst);
    for (const Value operand :
         inst.operands().subspan(is_jump(inst.op) && inst.count != 0 ? 1 : 0)) {
      require(bool(operand), "an operand is missing");
      require(!operand.is_local() || (operand.index() < at_ && visible_[operand.index()] != 0),
              "an operand is not visible here");
    }
    terminated_ = is_terminator(inst.op);
    if (opens_construct(inst.op)) open_construct(inst);
    if (inst.op == Op::Loop || inst.op == Op::Case) check_edge(inst, at_);
    if (is_jump(inst.op)) check_jump(inst);
    if (is_marker(inst.op) || is_jump(inst.op)) return;
    check_operation(inst);
    visible_[at_] = inst.type != TypeId::Void ? 1 : 0;
    scope_.push_back(at_);
  }

  void open_construct(const Inst& inst) {
    if (inst.op == Op::If || inst.op == Op::Switch) {
      require(inst.count == 2 && inst[1].is_literal(),
              "a branch takes a selector and a control mask");
      require(inst.op == Op::If ? id_of(inst[0]) == kBool
                                : id_of(inst[0]) == kInt || id_of(inst[0]) == kUint,
              "the selector has the wrong type");
    }
    require(inst.op != Op::Loop || edge_prefix(inst) != 0, "a loop takes a control mask");
    open_.push_back({at_, at_, scope_.size()});
  }

  void next_region(const Inst& inst) {
    require(!open_.empty(), "no construct is open");
    Construct& construct = open_.back();
    const Op kind = op_at(construct.opener), previous = op_at(construct.marker);
    require(function_.insts[construct.marker].link() == at_, "each marker must link to the next");
    const Op expected = previous == Op::If       ? Op::Else
                        : previous == Op::Loop   ? Op::Continuing
                        : previous == Op::Switch ? Op::Case
                                                 : Op::End;
    require(inst.op == expected || (inst.op == Op::Case && previous == Op::Case),
            "this marker does not belong here");
    const size_t kept = construct.scope_size +
                        (inst.op == Op::Continuing ? function_.param_count(construct.opener) : 0);
    for (; scope_.size() > kept; scope_.pop_back()) visible_[scope_.back()] = 0;
    construct.marker = at_;
    construct.defaults += inst.has(flag::kDefault) ? 1 : 0;
    if (inst.op != Op::End) return;
    require(inst.link() == construct.opener, "End must link to its opener");
    require(construct.defaults == (kind == Op::Switch ? 1 : 0),
            "a switch must have exactly one default");
    open_.pop_back();
  }

  void check_jump(const Inst& inst) {
    require(inst.count != 0 && inst[0].is_local(), "a jump must name a construct");
    const auto target = std::find_if(open_.rbegin(), open_.rend(), [&](const Construct& c) {
      return c.opener == inst[0].index();
    });
    require(target != open_.rend(), "a jump must name a construct around it");
    const Op region = op_at(target->marker);
    const bool is_direct = target == open_.rbegin();
    require(inst.op == Op::Repeat ||
                std::none_of(open_.rbegin(), target + 1,
                             [&](const Construct& c) { return op_at(c.marker) == Op::Continuing; }),
            "only Repeat may leave Continuing");
    switch (inst.op) {
      case Op::Exit:
        require(is_direct || op_at(target->opener) != Op::If, "only its own arms may exit an If");
        return check_edge(inst, function_.end_of(target->opener));
      case Op::Continue:
        require(region == Op::Loop, "Continue must name a loop");
        return check_edge(inst, function_.insts[target->opener].link());
      case Op::Repeat:
        require(is_direct && region == Op::Continuing, "Repeat must end Continuing");
        return check_edge(inst, target->opener);
      default:
        require(is_direct && region == Op::Case && op_at(at_ + 1) == Op::Case,
                "Fallthrough must end a case that has a next one");
        return check_edge(inst, at_ + 1);
    }
  }

  void check_edge(const Inst& edge, u32 join) const {
    require(edge_values(edge).size() == function_.param_count(join),
            "an edge must pass one value for each Param");
    for (const Value value : edge_values(edge))
      require(id_of(value) == function_.insts[++join].type,
              "an edge's value must have its Param's type");
  }

  TypeId follow(TypeId type, Values path, bool literals) const {
    for (const Value index : path) {
      const Type whole = types_[type];
      require(literals ? index.is_literal() : is_integer(type_of(index).scalar),
              "an index must be an integer");
      const bool is_fixed = literals || whole.is(TypeKind::Struct);
      require(!is_fixed || literals || module_.is(index, GlobalKind::Scalar),
              "a member's index must be a constant");
      const u64 number = !is_fixed ? 0 : literals ? module_.number_of(index) : module_[index].bits;
      require(whole.is_aggregate() || whole.element != TypeId::None, "only a composite has parts");
      require(
          !is_fixed || number < whole.count || (whole.count == 0 && whole.scalar != Scalar::None),
          "an index is out of range");
      type = types_.part(type, static_cast<u32>(number));
    }
    return type;
  }

  TypeId pointee(Value pointer) const {
    require(type_of(pointer).is(TypeKind::Pointer), "this operand must be a pointer");
    return type_of(pointer).element;
  }

  void check_operation(const Inst& inst) const {
    const Values in = inst.operands();
    const Type type = types_[inst.type];
    switch (inst.op) {
      case Op::FunctionParameter:
        return require(at_ == 0 || op_at(at_ - 1) == inst.op, "parameters must come first");
      case Op::Param: {
        const Op before = at_ == 0 ? Op::Nop : op_at(at_ - 1);
        return require(before == Op::Param || before == Op::Loop || before == Op::Continuing ||
                           before == Op::Case || before == Op::End,
                       "a Param must follow a join");
      }
      case Op::Variable:
        return require(type.is(TypeKind::Pointer) && type.storage() == spv::StorageClass::Function,
                       "a Variable must give a Function pointer");
      case Op::Return:
        return require(function_.result == TypeId::Void, "this function must return a value");
      case Op::ReturnValue:
        return require(in.size() == 1 && id_of(in[0]) == function_.result,
                       "the returned value has the wrong type");
      case Op::Load:
        return require(!in.empty() && pointee(in[0]) == inst.type,
                       "a load must give what its pointer points to");
      case Op::Store:
        return require(in.size() >= 2 && pointee(in[0]) == id_of(in[1]),
                       "a store must take what its pointer points to");
      case Op::AccessChain:
        require(in.size() >= 2 && (in[0].is_global() || function_[in[0]].op != inst.op),
                "an access chain must start from a root");
        return require(type.element == follow(pointee(in[0]), in.subspan(1), false) &&
                           type.storage() == type_of(in[0]).storage(),
                       "an access chain has the wrong type");
      case Op::CompositeExtract:
        return require(in.size() >= 2 && inst.type == follow(id_of(in[0]), in.subspan(1), true),
                       "the part has the wrong type");
      case Op::CompositeInsert:
        return require(in.size() >= 3 && id_of(in[1]) == inst.type &&
                           id_of(in[0]) == follow(inst.type, in.subspan(2), true),
                       "the part has the wrong type");
      case Op::CompositeConstruct: return check_construct(inst);
      case Op::VectorShuffle:
        require(in.size() == 2 + type.count && type.is(TypeKind::Vector),
                "a shuffle takes an index for each component");
        for (const Value source : in.first(2))
          require(type_of(source).is(TypeKind::Vector) && type_of(source).scalar == type.scalar,
                  "a shuffle takes two vectors of its component type");
        for (const Value index : in.subspan(2))
          require(index.is_literal() &&
                      module_.number_of(index) < type_of(in[0]).count + type_of(in[1]).count,
                  "an index is out of range");
        return;
      case Op::Select:
        return require(in.size() == 3 && type_of(in[0]).scalar == Scalar::Bool &&
                           id_of(in[1]) == inst.type && id_of(in[2]) == inst.type,
                       "Select takes a condition and two values of its type");
      case Op::Call: return check_call(inst);
      case Op::FAdd:
      case Op::FSub:
      case Op::FMul:
      case Op::FDiv:
        return require(in.size() == 2 && is_float(type.scalar) && id_of(in[0]) == inst.type &&
                           id_of(in[1]) == inst.type,
                       "the operands must be floats of the result's type");
      case Op::IAdd:
      case Op::ISub:
      case Op::IMul:
        require(in.size() == 2 && is_integer(type.scalar), "this takes two integers");
        for (const Value operand : in)
          require(type_of(operand).count == type.count &&
                      with_sign(type_of(operand).scalar, true) == with_sign(type.scalar, true),
                  "the operands must have the result's shape");
        return;
      default: return;
    }
  }

  void check_construct(const Inst& inst) const {
    const Type type = types_[inst.type];
    require(type.is(TypeKind::Struct) ? type.count == inst.count : type.element != TypeId::None,
            "only a composite has parts, and a struct one for each member");
    u32 count = 0;
    for (const Value part : inst.operands()) {
      const bool is_vector = type.is(TypeKind::Vector);
      require(count < std::max(type.count, 1U) &&
                  (is_vector ? type_of(part).scalar == type.scalar
                             : id_of(part) == types_.part(inst.type, count)),
              "a part has the wrong type");
      count += is_vector ? type_of(part).count : 1;
    }
    require(count == std::max(type.count, 1U) ||
                (count == 0 && type.is(TypeKind::Struct) && type.count == 0),
            "a composite must be given all its parts");
  }

  void check_call(const Inst& inst) const {
    require(inst.count != 0 && inst[0].is_literal() && inst[0].index() < module_.functions.size(),
            "a call must name a function");
    const Function& callee = module_.functions[inst[0].index()];
    require(callee.size() >= inst.count && callee.result == inst.type &&
                callee.insts[inst.count - 1].op != Op::FunctionParameter,
            "a call must fit its callee");
    for (u32 i = 1; i < inst.count; ++i) {
      const Inst& parameter = callee.insts[i - 1];
      require(parameter.op == Op::FunctionParameter &&
                  (callee.must_inline || parameter.type == id_of(inst[i])),
              "an argument must have its parameter's type");
    }
  }

  const Module& module_;
  const Types& types_;
  const Function& function_;
  u32 at_ = 0;
  bool terminated_ = false;
  std::vector<Construct> open_;
  std::vector<u8> visible_;
  Buffer<u32> scope_;
};

}  // namespace

const char* verify_operation(const Module& module, Op op, TypeId type, std::span<Value> operands) {
  const Function none;
  return Verifier(module, none).run_on({operands.data(), size32(operands), type, Loc::None, op});
}

std::string verify(const Module& module) {
  for (const EntryPoint& entry : module.entry_points) {
    if (entry.function >= module.functions.size() || module.functions[entry.function].insts.empty())
      return "an entry point must name a function with a body";
  }
  for (const Function& function : module.functions) {
    if (std::string fault = Verifier(module, function).run(); !fault.empty()) return fault;
  }
  return {};
}

}  // namespace shale::ir
