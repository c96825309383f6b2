// One varying index keeps a whole variable in memory. This pass splits the variable along the
// constant indices that come before the varying one, so that only that part stays in memory. For
// `s.weights[i]`, it gives `s.weights` a variable of its own, and the other members of `s` can be
// promoted.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "analysis/alias.h"
#include "ir/copier.h"
#include "opt/passes.h"

namespace shale::opt {
namespace {

using namespace ir;

class Splitter {
 public:
  Splitter(const Context& context, const Function& source)
      : context_(context),
        module_(context.module),
        source_(source),
        part_at_(source.size(), kNone),
        result_(source.blank()),
        builder_(module_, result_, context.optimizing()),
        copier_(builder_, source) {}

  bool find_parts() {
    const std::vector<bool> escapes = analysis::escaping_variables(source_);
    for (u32 at = 0; at < source_.size(); ++at) {
      const Inst& inst = source_.insts[at];
      if (inst.op == Op::Variable && !escapes[at] && !inst.has(flag::kPinned)) {
        part_at_[at] = size32(parts_);
        parts_.push_back({module_.types[inst.type].element});
      } else if (inst.op == Op::AccessChain && inst[0].is_local() &&
                 part_at_[inst[0].index()] != kNone) {
        examine(part_at_[inst[0].index()], inst.operands().subspan(1));
      }
    }
    bool any = false;
    for (u32& part : part_at_) {
      if (part != kNone && !is_split(part)) part = kNone;
      any = any || part != kNone;
    }
    return any;
  }

  Function run() {
    for (u32 at = 0; at < source_.size();) at = replace(at) ? at + 1 : copier_.copy(at);
    return std::move(result_);
  }

 private:
  static constexpr u32 kNone = ~u32{0};
  static constexpr u32 kMostParts = 64;

  struct Part {
    TypeId type;
    u32 first_child = kNone;
    bool varies_here = false, varies_below = false;
    Value variable = {};
  };

  bool is_split(u32 part) const { return parts_[part].varies_below && !parts_[part].varies_here; }

  void examine(u32 part, Values path) {
    SmallVector<u32> above;
    for (const Value index : path) {
      const Type type = module_.types[parts_[part].type];
      if (type.is(TypeKind::Vector)) return;
      if (!module_.is(index, GlobalKind::Scalar) || module_[index].bits >= type.count ||
          type.count > kMostParts || (type.is_array() && type.has(holds::kSpecializedLength))) {
        parts_[part].varies_here = true;
        for (const u32 each : above) parts_[each].varies_below = true;
        return;
      }
      if (!type.is_aggregate()) return;
      if (parts_[part].first_child == kNone) {
        parts_[part].first_child = size32(parts_);
        for (u32 i = 0; i < type.count; ++i)
          parts_.push_back({module_.types.part(parts_[part].type, i)});
      }
      above.push_back(part);
      part = parts_[part].first_child + static_cast<u32>(module_[index].bits);
    }
  }

  bool replace(u32 at) {
    const Inst& inst = source_.insts[at];
    const bool is_access = has_role(inst.op, role::kAccess);
    u32 part = !is_access ? part_at_[at] : inst[0].is_local() ? part_at_[inst[0].index()] : kNone;
    if (part == kNone) return false;
    builder_.set_loc(inst.loc);
    if (inst.op == Op::Variable) {
      context_.done(inst.loc, "array", [&] {
        return describe_variable(module_, inst) +
               " was split, so that only its parts with a varying index need memory";
      });
      declare(part, inst.flags, inst.count == 0 ? "" : std::string(module_.text_of(inst[0])));
    } else if (inst.op == Op::Load) {
      copier_.bind(at, load(part));
    } else if (inst.op == Op::Store) {
      store(part, copier_[inst[1]]);
    } else {
      Values path = inst.operands().subspan(1);
      for (; !path.empty() && is_split(part); path = path.subspan(1))
        part = parts_[part].first_child + static_cast<u32>(module_[path[0]].bits);
      if (is_split(part)) {
        part_at_[at] = part;
      } else {
        copier_.bind(at, builder_.access_chain(parts_[part].variable, copier_[path]));
      }
    }
    return true;
  }

  void declare(u32 part, u16 flags, const std::string& name) {
    const TypeId id = parts_[part].type;
    if (!is_split(part)) {
      parts_[part].variable = builder_.variable(
          id, flags, name.empty() ? ValueVector() : ValueVector{module_.string(name)});
      return;
    }
    for (u32 i = 0; i < module_.types[id].count; ++i) {
      declare(parts_[part].first_child + i, flags,
              name.empty() ? name
              : module_.types[id].is_array()
                  ? formatted("{}[{}]", name, i)
                  : formatted("{}.{}", name, module_.types.struct_of(id).members[i].name));
    }
  }

  Value load(u32 part) {
    if (!is_split(part)) return builder_.load(parts_[part].variable);
    ValueVector values;
    for (u32 i = 0; i < module_.types[parts_[part].type].count; ++i)
      values.push_back(load(parts_[part].first_child + i));
    return builder_.emit(Op::CompositeConstruct, parts_[part].type, values);
  }

  void store(u32 part, Value value) {
    if (!is_split(part)) return builder_.store(parts_[part].variable, value);
    for (u32 i = 0; i < module_.types[parts_[part].type].count; ++i)
      store(parts_[part].first_child + i, builder_.extract(value, i));
  }

  const Context& context_;
  Module& module_;
  const Function& source_;
  std::vector<Part> parts_;
  std::vector<u32> part_at_;  // by pointer: the split part that it leads to
  Function result_;
  Builder builder_;
  Copier copier_;
};

}  // namespace

bool split_variables(const Context& context, Function& function) {
  if (!has_splittable_variable(context.module, function)) return false;
  // Splitting helps only if some access has a constant index followed by more indices.
  if (std::ranges::none_of(function.insts, [&](const Inst& inst) {
        return inst.op == Op::AccessChain && inst.count > 2 && inst[0].is_local() &&
               inst[1].is_global();
      }))
    return false;
  Splitter splitter(context, function);
  if (!splitter.find_parts()) return false;
  function = splitter.run();
  return true;
}

}  // namespace shale::opt
