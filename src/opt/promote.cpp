// Promotes local variables to SSA values (mem2reg, with scalar replacement of aggregates). Each
// leaf of a variable, which is a part that is neither struct nor array, gets a slot in the builder.
// A store sets the slot and a load reads it, and the builder's joins make the Params. With
// structured control flow, this needs no dominance frontiers.
#include <algorithm>
#include <utility>
#include <vector>

#include "analysis/loop_contents.h"
#include "base/limits.h"
#include "ir/copier.h"
#include "opt/passes.h"

namespace shale::opt {
namespace {

using namespace ir;

class Promoter {
 public:
  Promoter(Module& module, const Function& source)
      : module_(module), types_(module.types), source_(source), places_(source.size()) {}

  bool find_variables() {
    for (u32 at = 0, size = source_.size(); at < size; ++at) {
      if (!has_role(source_.insts[at].op, role::kPureArithmetic)) examine(at);
    }
    u64 work = 0;
    for (Local& local : locals_) {
      if (local.promoted && local.split) {
        const u32 leaves = types_[local.type].leaves;
        local.promoted = leaves <= limits::kSplitLeaves &&
                         work + leaves + local.moved_leaves <= limits::kSplitBudget;
        if (local.promoted) work += leaves + local.moved_leaves;
      }
      if (!local.promoted) continue;
      local.first_slot = slot_count_;
      slot_count_ += local.split ? types_[local.type].leaves : 1;
    }
    return slot_count_ != 0;
  }

  void remark(const Context& context) const {
    for (const Local& local : locals_) {
      const Inst& variable = source_.insts[local.inst];
      if (!local.promoted || !types_[local.type].is_array() || variable.count == 0) continue;
      context.done(variable.loc, "array", [&] {
        return describe_variable(module_, variable) +
               " needs no memory, since every index into it is a constant";
      });
    }
  }

  Function rewrite(Builder::Settings settings) {
    Function result = source_.blank();
    Builder builder(module_, result, settings, source_.size());
    Copier copier(builder, source_);
    builder.slots().resize(slot_count_);
    if (has_loop_) list_carried_slots();
    builder_ = &builder;
    copier_ = &copier;
    for (u32 at = 0; at < source_.size();) at = replace(at) ? at + 1 : copier.copy(at);
    return result;
  }

 private:
  static constexpr u32 kNone = ~u32{0};

  struct Local {
    u32 inst;
    TypeId type;
    bool promoted = true;
    bool split = false;    // if false, one slot holds the whole variable
    u64 moved_leaves = 0;  // the loads and stores that splitting it would add
    u32 first_slot = 0;
    // The variable's live range. SPIR-V declares all variables at the top of a function. If one is
    // first stored whole, and then used only in the rest of that region, its life can start at the
    // store, and the loops around need not carry it.
    u32 start = 0, end = 0;
  };
  // What a pointer leads to.
  struct Place {
    u32 local = kNone;
    u32 leaf = 0;
    u32 within_leaf = 0;         // how many of its last indices go into a vector or matrix
    TypeId type = TypeId::None;  // of the leaf, or of the struct or array that starts there
  };

  void examine(u32 at) {
    const Inst& inst = source_.insts[at];
    has_loop_ = has_loop_ || inst.op == Op::Loop;
    if (is_marker(inst.op) && !opens_construct(inst.op)) region_ends_.pop_back();
    if (is_marker(inst.op) && inst.op != Op::End) region_ends_.push_back(inst.link());
    if (inst.op == Op::Variable) {
      const TypeId type = types_[inst.type].element;
      places_[at] = {size32(locals_), 0, 0, type};
      locals_.push_back(
          {at, type,
           !types_[type].has(holds::kRayQuery | holds::kRaw) && !inst.has(flag::kPinned)});
      return;
    }
    const bool is_access = has_role(inst.op, role::kAccess);
    for (const Value operand : inst.operands().subspan(is_access ? 1 : 0)) {
      if (const Place* place = place_of(operand)) locals_[place->local].promoted = false;
    }
    const Place* base = is_access ? place_of(inst[0]) : nullptr;
    if (base == nullptr) return;
    if (inst.op != Op::AccessChain) note_access(at, *base);
    if (inst.op == Op::AccessChain) places_[at] = *base;
    if (inst.op == Op::AccessChain && !follow(places_[at], inst.operands().subspan(1)))
      locals_[base->local].promoted = false;
  }

  void note_access(u32 at, const Place& place) {
    const Inst& inst = source_.insts[at];
    Local& local = locals_[place.local];
    local.moved_leaves += types_[place.type].leaves - 1;
    if (local.end == 0 && inst.op == Op::Store && inst[0].index() == local.inst) {
      local.start = at;
      local.end = region_ends_.back();
    } else if (at > local.end) {
      local.start = local.inst;
      local.end = kNone;
    }
  }

  const Place* place_of(Value pointer) const {
    return pointer.is_local() && places_[pointer.index()].local != kNone ? &places_[pointer.index()]
                                                                         : nullptr;
  }

  bool follow(Place& place, Values indices) {
    TypeId id = place.type;
    for (const Value index : indices) {
      const Type type = types_[id];
      const bool known = module_.is(index, GlobalKind::Scalar) && module_[index].bits < type.count;
      if (!known && !type.is(TypeKind::Vector)) return false;
      const u32 number = known ? static_cast<u32>(module_[index].bits) : 0;
      const TypeId part = types_.part(id, number);
      if (type.is_aggregate()) {
        if (type.has(holds::kSpecializedLength)) return false;
        locals_[place.local].split = true;
        place.leaf += type.is_array() ? number * types_[part].leaves : leaves_before(id, number);
        place.type = part;
      } else {
        ++place.within_leaf;
      }
      id = part;
    }
    return true;
  }

  u32 leaves_before(TypeId type, u32 member) {
    const u64 key = pair_key(raw(type), member);
    if (member_leaves_.find(key) == nullptr) {
      u32 sum = 0;
      for (u32 i = 0; i < types_[type].count; ++i) {
        member_leaves_[pair_key(raw(type), i)] = sum;
        sum += types_[types_.part(type, i)].leaves;
      }
    }
    return member_leaves_[key];
  }

  bool replace(u32 at) {
    const Inst& inst = source_.insts[at];
    if (has_role(inst.op, role::kPureArithmetic)) return false;
    if (inst.op == Op::Loop) carry_stored_slots(at);
    const bool uses_pointer = inst.op == Op::Load || inst.op == Op::Store;
    const Place* place = place_of(uses_pointer ? inst[0] : Value::local(at));
    if (place == nullptr || !locals_[place->local].promoted) return false;
    builder_->set_loc(inst.loc);
    split_ = locals_[place->local].split;
    u32 slot = locals_[place->local].first_slot + place->leaf;
    if (u32 first = slot; inst.op == Op::Variable || at == locals_[place->local].start)
      declare(first, place->type);
    if (!uses_pointer) return true;

    const ValueVector path =
        (*copier_)[Values(source_[inst[0]].operands().last(place->within_leaf))];
    if (inst.op == Op::Load) {
      Value value = read(slot, place->type);
      for (const Value index : path) value = part_of(value, index);
      copier_->bind(at, value);
    } else {
      const Value value = (*copier_)[inst[1]];
      write(slot, place->type,
            path.empty() ? value : with_part(builder_->slots().get(slot), path, value));
    }
    return true;
  }

  void list_carried_slots() {
    std::vector<u32> last_store(slot_count_);
    for (u32 at = 0; at < source_.size(); ++at) {
      const Inst& inst = source_.insts[at];
      if (is_marker(inst.op)) carried_.follow(source_, at);
      const Place* place =
          inst.op == Op::Store && carried_.is_in_loop() ? place_of(inst[0]) : nullptr;
      if (place == nullptr || !locals_[place->local].promoted) continue;
      const Local& local = locals_[place->local];
      const u32 first = local.first_slot + place->leaf;
      for (u32 slot = first; slot < first + (local.split ? types_[place->type].leaves : 1); ++slot)
        carried_.add(slot, std::max(local.start, std::exchange(last_store[slot], at)));
    }
    carried_.finish();
  }

  void carry_stored_slots(u32 loop) {
    SmallVector<u32, 32> slots;
    for (const auto& entry : carried_.of(loop)) slots.push_back(entry.item);
    builder_->carry_through_loop(slots);
  }

  // `declare`, `read` and `write` walk a type's leaves, and advance `slot` past them.
  bool has_parts(TypeId type) const { return split_ && types_[type].is_aggregate(); }

  void declare(u32& slot, TypeId type) {
    if (!has_parts(type)) return builder_->slots().declare(slot++, module_.undef(type));
    for (u32 i = 0; i < types_[type].count; ++i) declare(slot, types_.part(type, i));
  }

  Value read(u32& slot, TypeId type) {
    if (!has_parts(type)) return builder_->slots().get(slot++);
    ValueVector parts;
    for (u32 i = 0; i < types_[type].count; ++i) parts.push_back(read(slot, types_.part(type, i)));
    return builder_->emit(Op::CompositeConstruct, type, parts);
  }

  void write(u32& slot, TypeId type, Value value) {
    if (!has_parts(type)) return builder_->slots().set(slot++, value);
    for (u32 i = 0; i < types_[type].count; ++i)
      write(slot, types_.part(type, i), builder_->extract(value, i));
  }

  // An index into a matrix is always a constant here, but one into a vector may vary.
  Value part_of(Value whole, Value index) {
    const Type type = types_[builder_->type_of(whole)];
    if (type.is(TypeKind::Vector))
      return builder_->emit(Op::VectorExtractDynamic, type.element, {whole, index});
    return builder_->extract(whole, static_cast<u32>(module_[index].bits));
  }

  Value with_part(Value whole, Values path, Value value) {
    const TypeId type = builder_->type_of(whole);
    if (path.size() > 1) value = with_part(part_of(whole, path[0]), path.subspan(1), value);
    if (types_[type].is(TypeKind::Vector))
      return builder_->emit(Op::VectorInsertDynamic, type, {whole, value, path[0]});
    return builder_->emit(Op::CompositeInsert, type,
                          {value, whole, Value::literal(static_cast<u32>(module_[path[0]].bits))});
  }

  Module& module_;
  Types& types_;
  const Function& source_;
  std::vector<Place> places_;  // by instruction
  std::vector<Local> locals_;
  SmallVector<u32, 16> region_ends_{kNone};
  bool has_loop_ = false;
  FlatMap<u32> member_leaves_;
  u32 slot_count_ = 0;

  Builder* builder_ = nullptr;
  Copier* copier_ = nullptr;
  analysis::LoopContents carried_;
  bool split_ = false;  // whether the current variable is split
};

}  // namespace

bool promote_variables(const Context& context, Function& function) {
  if (!has_splittable_variable(context.module, function)) return false;
  Promoter promoter(context.module, function);
  if (!promoter.find_variables()) return false;
  if (context.options.remarks) promoter.remark(context);
  function = promoter.rewrite(context.optimizing());
  return true;
}

}  // namespace shale::opt
