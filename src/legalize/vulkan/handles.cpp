#include "legalize/vulkan/handles.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "analysis/call_graph.h"
#include "analysis/structure.h"
#include "ir/copier.h"

namespace shale::legalize::vulkan {
namespace {

using namespace ir;
using analysis::Structure;

constexpr u32 kAnyIndex = ~u32{0};
using Path = std::vector<u32>;

struct Origin {
  Value variable, companion;
  Loc loc = Loc::None;
  bool is_nonuniform = false;
};

// Thrown for a use whose handle may come from two different variables, or from none.
struct Unresolved {
  Loc use;
  Origin first, second;
};

// Traces a handle back through joins (phis), composites and memory to the Handle instructions that
// may have made it.
class OriginFinder {
 public:
  OriginFinder(const Module& module, std::span<const u32> functions)
      : module_(module), functions_(functions) {}

  // Throws Unresolved.
  Origin find(u32 function, const Inst& use) {
    const Function& code = module_.functions[function];
    if (use[0].is_local() && code[use[0]].op == Op::Handle)
      return {code[use[0]][0], code[use[0]][1]};
    const auto [known, is_new] =
        found_.try_emplace({function, use[0].is_local() ? use[0].index() : kAnyIndex});
    if (!is_new) return known->second;
    use_ = use.loc;
    use_function_ = function;
    origin_ = {};
    pending_.clear();
    seen_.clear();
    reach(function, use[0], {});
    while (!pending_.empty()) {
      const Part* part = pending_.back();
      pending_.pop_back();
      step(*part);
    }
    if (!origin_.variable) throw Unresolved{use_, {}, {}};
    return known->second = origin_;
  }

  // A search that has failed before is remembered as an origin without a variable.
  bool can_find(u32 function, const Inst& use) try {
    return static_cast<bool>(find(function, use).variable);
  } catch (const Unresolved&) {
    return false;
  }

 private:
  // The scalar at `path` within the result of an instruction.
  struct Part {
    bool operator<(const Part& other) const {
      return std::tie(function, inst, path) < std::tie(other.function, other.inst, other.path);
    }

    u32 function, inst;
    Path path;
  };

  void reach(u32 function, Value value, Path path) {
    if (!value.is_local()) return;
    if (const auto [part, is_new] = seen_.insert({function, value.index(), std::move(path)});
        is_new)
      pending_.push_back(&*part);
  }

  // `value` is at `place` in some composite, and the handle is at `path` in the same composite. If
  // `value` may contain the handle, the search continues inside `value`.
  void reach_overlap(u32 function, Value value, const Path& place, const Path& path) {
    const auto may_be_same = [](u32 a, u32 b) {
      return a == b || a == kAnyIndex || b == kAnyIndex;
    };
    if (place.size() <= path.size() &&
        std::equal(place.begin(), place.end(), path.begin(), may_be_same))
      reach(function, value,
            Path(path.begin() + static_cast<std::ptrdiff_t>(place.size()), path.end()));
  }

  Path indices_of(Values indices) const {
    Path path;
    for (const Value index : indices)
      path.push_back(index.is_literal()           ? index.index()
                     : module_.is_constant(index) ? static_cast<u32>(module_[index].bits)
                                                  : kAnyIndex);
    return path;
  }

  static Path joined(Path first, const Path& rest) {
    first.insert(first.end(), rest.begin(), rest.end());
    return first;
  }

  // Gives the key in `stores_` of the variable that `pointer` leads into, and puts the pointer's
  // indices in front of `path`.
  u64 root_of(u32 function, Value pointer, Path& path) const {
    const Function& code = module_.functions[function];
    for (; pointer.is_local() && code[pointer].op == Op::AccessChain; pointer = code[pointer][0])
      path = joined(indices_of(code[pointer].operands().subspan(1)), path);
    return pair_key(pointer.is_local() ? function + 1 : 0, pointer.index());
  }

  // Continues the search at every store that may write `path` in the variable `root`. The search is
  // flow-insensitive. The stores are indexed on first use.
  void reach_stores(u64 root, const Path& path) {
    if (!std::exchange(has_stores_, true)) {
      for (const u32 function : functions_) {
        for (u32 at = 0; at < module_.functions[function].size(); ++at) {
          const Inst& inst = module_.functions[function].insts[at];
          if (inst.op != Op::Store) continue;
          Part store{function, at, {}};
          const u64 key = root_of(function, inst[0], store.path);
          stores_[key].push_back(std::move(store));
        }
      }
    }
    for (const Part& store : stores_[root])
      reach_overlap(store.function, module_.functions[store.function].insts[store.inst][1],
                    store.path, path);
  }

  bool is_nonuniform(u32 function, Value value) {
    const Function& code = module_.functions[function];
    std::vector<bool>& marks = nonuniform_[function];
    const auto is_marked = [&](Value operand) {
      return operand.is_local() && operand.index() < marks.size() && marks[operand.index()];
    };
    while (marks.size() < code.size()) {
      const Inst& inst = code.insts[marks.size()];
      marks.push_back(!is_marker(inst.op) && (inst.has(flag::kNonUniform) ||
                                              std::ranges::any_of(inst.operands(), is_marked)));
    }
    return is_marked(value);
  }

  // Merges a Handle instruction that the search reached into `origin_`.
  void arrive(u32 function, const Inst& handle) {
    if (handle[0].is_local() && function != use_function_)
      throw Unresolved{use_, {handle[0], handle[1], handle.loc}, {}};
    if (origin_.variable && origin_.variable != handle[0])
      throw Unresolved{use_, origin_, {handle[0], handle[1], handle.loc}};
    origin_ = {handle[0], handle[1], handle.loc,
               origin_.is_nonuniform || is_nonuniform(function, handle[2])};
  }

  void step(const Part& part) {
    const u32 function = part.function;
    const Function& code = module_.functions[function];
    const Inst& inst = code.insts[part.inst];
    const Path& path = part.path;
    switch (inst.op) {
      case Op::Handle: return arrive(function, inst);
      case Op::Param: {
        const Structure& structure = structures_.try_emplace(function, code).first->second;
        const u32 join = structure.join_of(part.inst);
        for (u32 edge = structure.last_edge(join); edge != Structure::kNone;
             edge = structure.previous_edge(edge))
          reach(function, edge_values(code.insts[edge])[part.inst - join - 1], path);
        return;
      }
      case Op::Select:
      case Op::IAdd:
      case Op::CopyObject:
        for (const Value operand : inst.operands().subspan(inst.op == Op::Select ? 1 : 0)) {
          origin_.is_nonuniform = origin_.is_nonuniform || is_nonuniform(function, operand);
          reach(function, operand, path);
        }
        return;
      case Op::CompositeExtract:
        return reach(function, inst[0], joined(indices_of(inst.operands().subspan(1)), path));
      case Op::CompositeConstruct:
        for (u32 i = 0; i < inst.count; ++i) reach_overlap(function, inst[i], {i}, path);
        return;
      case Op::CompositeInsert: {
        const Path place = indices_of(inst.operands().subspan(2));
        reach_overlap(function, inst[0], place, path);
        if (place.size() > path.size() || !std::equal(place.begin(), place.end(), path.begin()))
          reach(function, inst[1], path);
        return;
      }
      case Op::Load: {
        Path place = path;
        const u64 root = root_of(function, inst[0], place);
        return reach_stores(root, place);
      }
      default: return;
    }
  }

  const Module& module_;
  std::span<const u32> functions_;
  std::map<std::pair<u32, u32>, Origin> found_;
  std::map<u32, Structure> structures_;
  std::map<u32, std::vector<bool>> nonuniform_;
  std::map<u64, std::vector<Part>> stores_;
  bool has_stores_ = false;

  Loc use_ = Loc::None;
  u32 use_function_ = 0;
  Origin origin_;
  std::set<Part> seen_;
  std::vector<const Part*> pending_;
};

Value pointer_to(Builder& builder, Value variable, Value index, bool is_nonuniform) {
  const Types& types = builder.module().types;
  if (!types[types[builder.type_of(variable)].element].is_array()) return variable;
  if (is_nonuniform && index.is_local() &&
      !types[types[builder.type_of(variable)].element].has(holds::kRayQuery))
    index = builder.emit(Op::CopyObject, kUint, {index}, flag::kNonUniform);
  return builder.access_chain(variable, {index});
}

bool declares_ray_query(const Module& module, const Inst& inst) {
  return inst.op == Op::Variable &&
         module.types[module.types[inst.type].element].has(holds::kRayQuery);
}

// Rewrites one function, given the origin of each HandleTarget. The variable that a handle resolves
// to may have a different image format than its use expected, or be a combined image sampler. So
// the types of image loads and of SampledImage instructions are recomputed.
Function rewrite(Module& module, const Function& source, const FlatMap<Origin>& origins, u32 index,
                 Builder::Settings settings) {
  Function result = source.blank();
  Builder builder(module, result, settings);
  Copier copier(builder, source);
  u32 at = 0;
  while (source.insts[at].op == Op::FunctionParameter) at = copier.copy(at);
  // Ray queries are declared first, because a handle to one may outlive the declaring region.
  for (u32 each = at; each < source.size(); ++each) {
    if (declares_ray_query(module, source.insts[each])) copier.copy(each);
  }
  while (at < source.size()) {
    const Inst& inst = source.insts[at];
    builder.set_loc(inst.loc);
    if (declares_ray_query(module, inst)) {
      // It was copied above.
    } else if (inst.op == Op::Handle) {
      copier.bind(at, copier[inst[2]]);
    } else if (inst.op == Op::HandleTarget) {
      const Origin& origin = *origins.find(pair_key(index, at));
      copier.bind(
          at, pointer_to(builder, copier[inst[1].index() == 0 ? origin.variable : origin.companion],
                         copier[inst[0]], origin.is_nonuniform));
    } else if (inst.op == Op::SampledImage) {
      const Value image = copier[inst[0]];
      copier.bind(at, builder.emit(inst.op, module.types.sampled_image(builder.type_of(image)),
                                   {image, copier[inst[1]]}, inst.flags));
    } else if (inst.op == Op::Load && module.types[inst.type].is(TypeKind::Image)) {
      const Value loaded = builder.load(copier[inst[0]], inst.flags);
      const Type type = module.types[builder.type_of(loaded)];
      copier.bind(at, type.is(TypeKind::SampledImage)
                          ? builder.emit(Op::Image, type.element, {loaded})
                          : loaded);
    } else {
      at = copier.copy(at);
      continue;
    }
    ++at;
  }
  return result;
}

// Gives the origin of each HandleTarget, keyed by function and instruction.
FlatMap<Origin> find_origins(const Module& module, std::span<const u32> functions) {
  OriginFinder finder(module, functions);
  FlatMap<Origin> origins;
  for (const u32 index : functions) {
    const Function& function = module.functions[index];
    for (u32 at = 0; at < function.size(); ++at) {
      if (function.insts[at].op == Op::HandleTarget)
        origins[pair_key(index, at)] = finder.find(index, function.insts[at]);
    }
  }
  return origins;
}

}  // namespace

void find_unresolved_handles(const Module& module, std::vector<analysis::Obstacle>& obstacles) {
  const std::vector<u32> functions = analysis::callees_first(module);
  OriginFinder finder(module, functions);
  for (const u32 index : functions) {
    const Function& function = module.functions[index];
    for (u32 at = 0; at < function.size(); ++at) {
      const Inst& use = function.insts[at];
      if (use.op == Op::HandleTarget && !finder.can_find(index, use))
        obstacles.push_back({index, at, use[0]});
    }
  }
}

void resolve_handles(Module& module, Builder::Settings settings, Diagnostics& diagnostics) try {
  const std::vector<u32> functions = analysis::callees_first(module);
  const FlatMap<Origin> origins = find_origins(module, functions);
  for (const u32 index : functions) {
    Function& function = module.functions[index];
    if (std::ranges::none_of(function.insts, [](const Inst& inst) {
          return inst.op == Op::Handle || inst.op == Op::HandleTarget;
        }))
      continue;
    function = rewrite(module, function, origins, index, settings);
  }
} catch (const Unresolved& fault) {
  if (!fault.first.variable)
    diagnostics.fatal(fault.use, "this resource is used, but none is ever assigned to it");
  const Value first = fault.first.variable;
  if (first.is_local() ||
      module.types[module.types[module[first].type].element].has(holds::kRayQuery))
    diagnostics.fatal({fault.use, DiagnosticId::Target},
                      "Vulkan must know which declaration this RayQuery comes from; declare the "
                      "queries as one array, or use each in a branch of its own");
  diagnostics.error({fault.use, DiagnosticId::Target},
                    "this may be '{}' or '{}', and Vulkan must know which; put them in one array, "
                    "or use each in a branch of its own",
                    module.declaration_of(fault.first.variable).name,
                    module.declaration_of(fault.second.variable).name);
  diagnostics.note(fault.first.loc, "one comes from here");
  diagnostics.note(fault.second.loc, "the other comes from here");
  throw CompileStopped{};
}

}  // namespace shale::legalize::vulkan
