// Load forwarding and dead store elimination. Memory is divided into classes that cannot alias each
// other, and each class has a history of its loads and stores. A load searches the history
// backwards for its value. A store searches it for earlier stores that it overwrites before
// anything reads them.
#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "analysis/alias.h"
#include "analysis/loop_contents.h"
#include "ir/copier.h"
#include "ir/marks.h"
#include "opt/passes.h"

namespace shale::opt {
namespace {

using namespace ir;
using analysis::Overlap;
using analysis::Place;
using spv::StorageClass;

class Forwarder {
 public:
  Forwarder(const Context& context, const Function& source)
      : context_(context),
        module_(context.module),
        source_(source),

        result_(source.blank()),
        builder_(module_, result_, context.optimizing(), source.size()),
        copier_(builder_, source) {
    for (const EntryPoint& entry : module_.entry_points) {
      using enum spv::ExecutionModel;
      owns_outputs_ =
          owns_outputs_ && (entry.model == Vertex || entry.model == Fragment ||
                            entry.model == TessellationEvaluation || entry.model == Geometry);
      is_start_ = is_start_ || &module_.functions[entry.function] == &source;
    }
  }

  Function run() {
    for (u32 at = 0; at < source_.size();) at = replace(at) ? at + 1 : copier_.copy(at);
    return std::move(result_);
  }

 private:
  static constexpr u32 kNone = ~u32{0};
  static constexpr size_t kFarthest = 48;  // the most accesses that one search looks at

  struct Access {
    Place place;
    Value value;
    u32 region;
    u32 time;  // the index of its instruction in the result
    bool is_store;
  };
  enum class Sharing : u8 {
    Own,      // a local variable that only loads and stores reach
    Exposed,  // calls, atomics and barriers can change it
    Lanes,    // other lanes can change it too; old shaders expect them to run in lockstep
  };
  struct History {
    SmallVector<Access, 4> accesses;
    Sharing sharing = Sharing::Exposed;
    bool is_output = false;    // an output that only this invocation writes
    bool is_complete = false;  // it lists every store so far, so the rest is still undefined
  };
  struct Region {
    u32 start;  // an index in the result
    bool is_open;
  };

  // Gives the history of the pointer's class, or null if the pointer could lead anywhere.
  History* history_of(Value pointer) {
    constexpr u64 kBuffers = ~u64{0};
    const Value root = root_of(source_, pointer);
    const Type type = module_.types[module_.type_of(source_, root)];
    if (!type.is(TypeKind::Pointer)) return nullptr;
    const StorageClass storage = type.storage();
    const bool is_global = module_.is(root, GlobalKind::Variable);
    const bool is_local = root.is_local() && source_[root].op == Op::Variable;
    const bool is_buffer =
        storage == StorageClass::StorageBuffer || storage == StorageClass::PhysicalStorageBuffer;
    if (!is_global && !is_local && !is_buffer) return nullptr;
    if (is_local && source_[root].has(flag::kPinned)) return nullptr;
    if (storage == StorageClass::Workgroup && type.layout() != LayoutId::None) return nullptr;
    const bool is_restricted =
        is_global && (module_.declaration_of(root).memory & memory::kRestrict) != 0;
    if (storage == StorageClass::StorageBuffer && !is_global) return nullptr;
    u32& number = numbers_[is_buffer && !is_restricted ? kBuffers : root.bits()];
    if (number != 0) return &histories_[number - 1];
    History& history = histories_.emplace_back();
    number = size32(histories_);
    history.is_output = storage == StorageClass::Output && owns_outputs_;
    history.is_complete = history.is_output && is_start_ &&
                          !module_.declaration_of(root).initializer &&
                          !module_.declaration_of(root).is_read_back;
    if (is_local && escapes_.empty()) escapes_ = analysis::escaping_variables(source_);
    if (is_local && !escapes_[root.index()]) history.sharing = Sharing::Own;
    if (storage == StorageClass::Workgroup || storage == StorageClass::TaskPayloadWorkgroupEXT ||
        (storage == StorageClass::Output && !owns_outputs_))
      history.sharing = Sharing::Lanes;
    if (history.sharing != Sharing::Own) exposed_.push_back(number - 1);
    return &history;
  }

  static void forget(History& history) {
    history.accesses.clear();
    history.is_complete = false;
  }
  // Clears the histories of the memory that is shared at least as widely as `least`.
  void forget_from(Sharing least) {
    if (least == Sharing::Exposed) is_start_ = false;
    for (const u32 number : exposed_) {
      if (histories_[number].sharing >= least) forget(histories_[number]);
    }
  }
  void record(History& history, const Place& place, Value value, bool is_store) {
    history.accesses.push_back({place, value, open_.back(), result_.size() - 1, is_store});
  }

  bool is_access(const Inst& inst) const {
    return inst.op == Op::Store || (inst.op == Op::Load && !is_pure(module_, source_, inst));
  }

  // Lists the side effects of each loop in a nest: one access of each kind to each root, and one
  // representative of all other instructions that may write memory.
  void list_effects(u32 outermost) {
    effects_ = {};
    FlatMap<u32> last_of_kind;
    nest_end_ = source_.end_of(outermost);
    for (u32 at = outermost; at < nest_end_; ++at) {
      const Inst& inst = source_.insts[at];
      if (has_role(inst.op, role::kPureArithmetic)) continue;
      effects_.follow(source_, at);
      if (!is_access(inst) && !may_write(inst.op)) continue;
      const u64 kind =
          !is_access(inst)
              ? 0
              : pair_key(root_of(source_, inst[0]).bits(),
                         raw(inst.op) * 2 + (is_ordered(module_, source_, inst) ? 1 : 0));
      effects_.add(at, std::exchange(last_of_kind[kind], at));
    }
    effects_.finish();
  }

  void forget_what_loop_writes(u32 loop) {
    forget_from(Sharing::Lanes);
    if (loop >= nest_end_) list_effects(loop);
    for (const auto& effect : effects_.of(loop)) {
      const Inst& inst = source_.insts[effect.item];
      if (is_access(inst)) {
        History* history = plain_history(inst);
        if (history != nullptr && inst.op == Op::Store) forget(*history);
      } else {
        forget_from(Sharing::Exposed);
      }
    }
  }

  static bool may_write(Op op) {
    return traits(op).effect == Effect::Writes &&
           !has_role(op, role::kMarker | role::kTerminator | role::kParam | role::kNop) &&
           op != Op::FunctionParameter;
  }

  // Gives the history for an access that may be optimized. For any other access, it forgets all
  // that the access might change and gives null.
  History* plain_history(const Inst& access) {
    History* history = history_of(access[0]);
    if (history != nullptr && !is_ordered(module_, source_, access)) return history;
    if (history != nullptr) forget(*history);
    forget_from(Sharing::Exposed);
    return nullptr;
  }

  void follow_control(u32 at) {
    const Inst& inst = source_.insts[at];
    if (inst.op == Op::Loop) forget_what_loop_writes(at);
    if (is_terminator(inst.op)) {
      if (inst.op != Op::Exit || source_[inst[0]].op != Op::If) observed_until_ = result_.size();
      return;
    }
    if (!opens_construct(inst.op)) {
      regions_[open_.back()].is_open = false;
      open_.pop_back();
    }
    if (inst.op == Op::End) return;
    open_.push_back(size32(regions_));
    regions_.push_back({result_.size(), true});
  }

  bool replace(u32 at) {
    const Inst& inst = source_.insts[at];
    if (has_role(inst.op, role::kPureArithmetic)) return false;
    if (is_access(inst)) {
      History* history = plain_history(inst);
      if (history == nullptr) return false;
      builder_.set_loc(inst.loc);
      inst.op == Op::Load ? load(at, *history) : store(inst, *history);
      return true;
    }
    const Effect effect = traits(inst.op).effect;
    if (effect == Effect::Pure || inst.op == Op::Load || inst.op == Op::Variable) return false;
    if (is_marker(inst.op) || is_terminator(inst.op)) {
      follow_control(at);
    } else if (effect == Effect::Reads) {
      observed_until_ = result_.size();
    } else if (effect == Effect::Convergent && !takes_derivatives(inst.op)) {
      forget_from(Sharing::Lanes);
    } else if (may_write(inst.op)) {
      forget_from(Sharing::Exposed);
    }
    return false;
  }

  Overlap overlap(const History& history, const Place& a, const Place& b) const {
    return analysis::overlap(module_, result_, a, b, history.sharing != Sharing::Lanes);
  }

  Value part_of(Value whole, Values path) {
    for (const Value index : path) {
      const Type type = module_.types[builder_.type_of(whole)];
      if (!module_.is(index, GlobalKind::Scalar) || module_[index].bits >= type.count ||
          type.has(holds::kNarrow | holds::kSpecializedLength))
        return {};
      whole = builder_.extract(whole, static_cast<u32>(module_[index].bits));
    }
    return whole;
  }

  // Gives the value known to be at `place`, or none. Gives `if_unwritten` if the place is known
  // never to have been written. Earlier loads with any of `unfit_flags` are not reused.
  Value find(const History& history, const Place& place, Value if_unwritten, u16 unfit_flags = 0) {
    const size_t count = history.accesses.size();
    for (size_t back = 1; back <= std::min(count, kFarthest); ++back) {
      const Access& access = history.accesses[count - back];
      if (!access.is_store &&
          (access.place.root != place.root || result_.insts[access.time].has(unfit_flags)))
        continue;
      const Overlap how = overlap(history, access.place, place);
      if ((how == Overlap::Equal || how == Overlap::Contains) && regions_[access.region].is_open)
        return part_of(access.value, place.path.subspan(access.place.path.size()));
      if (access.is_store && how != Overlap::Disjoint) return {};
    }
    return history.is_complete && count <= kFarthest ? if_unwritten : Value();
  }

  // Assembles an output vector from the known values of its components, or gives none.
  Value find_by_components(const History& history, const Place& place, TypeId id,
                           bool may_be_unwritten) {
    const Type type = module_.types[id];
    if (!history.is_output || !type.is(TypeKind::Vector) || type.has(holds::kNarrow)) return {};
    ValueVector path(place.path), parts;
    path.push_back({});
    for (u32 i = 0; i < type.count; ++i) {
      path.back() = module_.int32(i);
      parts.push_back(find(history, {place.root, path},
                           may_be_unwritten ? module_.undef(type.element) : Value()));
      if (!parts.back()) return {};
    }
    return builder_.emit(Op::CompositeConstruct, id, parts);
  }

  void load(u32 at, History& history) {
    const Inst& inst = source_.insts[at];
    const Place place(result_, copier_[inst[0]]);
    Value value = find(history, place, {}, inst.has(flag::kRelaxed) ? u16{0} : flag::kRelaxed);
    if (!value) value = find_by_components(history, place, inst.type, true);
    if (value) {
      context_.done(inst.loc, "memory", [] {
        return "this load was removed, because its value is known from an earlier access";
      });
      return copier_.bind(at, value);
    }
    copier_.copy(at);
    record(history, place, copier_[Value::local(at)], false);
  }

  void store(const Inst& inst, History& history) {
    const ValueVector operands = copier_[Values(inst.operands())];
    if (module_.is(operands[1], GlobalKind::Undef) && history.sharing == Sharing::Own) return;
    const Place place(result_, operands[0]);
    write(history, operands, inst.flags);
    if (!history.is_output || place.path.empty() || operands.size() != 2 ||
        !module_.types[builder_.type_of(operands[1])].is(TypeKind::Scalar))
      return;
    // Once every component of an output vector is known, one vector store replaces the component
    // stores.
    const Place vector(place.root, place.path.first(place.path.size() - 1));
    TypeId type = module_.types[builder_.type_of(place.root)].element;
    for (const Value index : vector.path)
      type = module_.types.part(type, module_.types[type].is(TypeKind::Struct)
                                          ? static_cast<u32>(module_[index].bits)
                                          : 0);
    if (const Value whole = find_by_components(history, vector, type, false))
      write(history, {builder_.access_chain(vector.root, vector.path), whole}, inst.flags);
  }

  void write(History& history, Values operands, u16 flags) {
    const Place place(result_, operands[0]);
    drop_overwritten(history, place);
    builder_.emit(Op::Store, TypeId::Void, operands, flags);
    record(history, place, operands[1], true);
  }

  // Removes the earlier stores that a store to `place` overwrites on every path, with no possible
  // read in between.
  void drop_overwritten(History& history, const Place& place) {
    const u32 earliest = std::max(observed_until_, regions_[open_.back()].start);
    const size_t count = history.accesses.size();
    for (size_t back = 1; back <= std::min(count, kFarthest); ++back) {
      const Access& access = history.accesses[count - back];
      if (access.time < earliest) return;
      const Overlap how = overlap(history, place, access.place);
      if (!access.is_store && how != Overlap::Disjoint) return;
      Inst& earlier = result_.insts[access.time];
      if (earlier.op != Op::Store || (how != Overlap::Equal && how != Overlap::Contains)) continue;
      if (!history.is_output)
        context_.done(earlier.loc, "memory",
                      [] { return "this store was removed, because a later one overwrites it"; });
      earlier = Inst();
    }
  }

  const Context& context_;
  Module& module_;
  const Function& source_;
  std::vector<bool> escapes_;
  Function result_;
  Builder builder_;
  Copier copier_;
  FlatMap<u32> numbers_;  // by root: the index of its history, plus one
  std::deque<History> histories_;
  SmallVector<u32> exposed_;
  analysis::LoopContents effects_;
  u32 nest_end_ = 0;  // the End of the nest that `effects_` describes
  SmallVector<Region, 64> regions_{{0, true}};
  SmallVector<u32, 16> open_{0};
  u32 observed_until_ = 0;  // a jump or an unknown read may see stores before this index
  bool owns_outputs_ = true;
  bool is_start_ = false;  // nothing but plain stores has run since the shader began
};

}  // namespace

bool forward_memory(const Context& context, Function& function) {
  const Function source = std::exchange(function, Forwarder(context, function).run());
  return !std::ranges::equal(source.insts, function.insts, [](const Inst& a, const Inst& b) {
    return a.op == b.op && std::ranges::equal(a.operands(), b.operands());
  });
}

}  // namespace shale::opt
