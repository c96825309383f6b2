#include "compare/code_hashes.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "analysis/structure.h"
#include "compare/dead_branches.h"

namespace shale::compare {
namespace {

using namespace ir;

u64 hash_of_text(std::string_view text) {
  u64 hash = 0;
  for (const char c : text) hash = hash_mix(hash, static_cast<u8>(c));
  return hash;
}

u64 hash_of_type(const Module& module, TypeId id) {
  const Type type = module.types[id];
  const u64 hash = hash_mix(pair_key(raw(type.kind), raw(type.scalar)), type.count);
  return type.is(TypeKind::Matrix) || type.is_array()
             ? hash_mix(hash, hash_of_type(module, type.element))
             : hash;
}

// A variable is identified by its binding, location or id, or by its name if the shader states
// none.
u64 hash_of_declaration(const Module& module, const Declaration& declared) {
  using enum spv::Decoration;
  u64 hash = 0;
  for (const spv::Decoration kind :
       {DescriptorSet, Binding, Location, Component, BuiltIn, SpecId}) {
    if (const Decoration* found = declared.find(kind))
      hash = hash_mix(hash, pair_key(raw(kind), module.number_of(found->operands[0])));
  }
  return hash == 0 || declared.binding_assigned ? hash_of_text(declared.name) : hash;
}

// Hashes each instruction of one function with its operands. A local variable hashes as the first
// value that is stored to it, and within that value other variables hash only as their types. So an
// edit changes the hashes of the code that uses its result, but not of everything after it.
class FunctionHasher {
 public:
  FunctionHasher(const Module& module, const Function& function, FlatMap<u64>& globals)
      : module_(module),
        function_(function),
        structure_(function),
        globals_(globals),
        hashes_(function.size()),
        first_stored_(function.size()) {
    hash_all();
    for (u32 at = function.size(); at-- != 0;) {
      const Inst& inst = function.insts[at];
      if (inst.op == Op::Store && inst[0].is_local())
        first_stored_[inst[0].index()] = hash_of(inst[1]);
    }
    hash_all();
  }

  u64 operator[](u32 at) const { return hashes_[at]; }

  // Returns the hash of the condition under which the code after a marker runs.
  u64 guard_of(u32 marker) const {
    const Op op = function_.insts[marker].op;
    if (op == Op::If) return hashes_[marker];
    if (op != Op::Else && op != Op::Case) return 0;
    return hash_mix(hashes_[marker], hashes_[structure_.parent(marker)]);
  }

  u64 hash_of(Value value) {
    if (value.is_local()) return hashes_[value.index()];
    if (value.is_literal()) return module_.number_of(value);
    u64& known = globals_[value.index()];
    if (known == 0) known = hash_of_global(module_, value);
    return known;
  }

 private:
  u64 hash_of_param(u32 at) {
    const u32 join = structure_.join_of(at);
    if (function_.insts[join].op != Op::End) return 0;
    u64 hash = hashes_[function_.insts[join].link()];
    for (u32 edge = structure_.last_edge(join); edge != analysis::Structure::kNone;
         edge = structure_.previous_edge(edge))
      hash = hash_mix(hash, hashes_[edge]);
    return hash_mix(hash, at - join);
  }

  u64 hash_instruction(u32 at) {
    const Inst& inst = function_.insts[at];
    u64 hash = hash_mix(raw(inst.op), is_marker(inst.op) ? 0 : hash_of_type(module_, inst.type));
    if (inst.op == Op::Variable)
      return hash_mix(hash_of_type(module_, module_.types[inst.type].element), first_stored_[at]);
    if (inst.op == Op::FunctionParameter) return hash_mix(hash, at);
    if (inst.op == Op::Param) return hash_mix(hash, hash_of_param(at));
    if (inst.op == Op::Call)
      hash = hash_mix(hash, hash_of_text(module_.functions[inst[0].index()].name));
    if (is_jump(inst.op)) hash = hash_mix(hash, raw(function_.insts[inst[0].index()].op));
    for (const Value operand :
         inst.operands().subspan(inst.op == Op::Call || is_jump(inst.op) ? 1 : 0))
      hash = hash_mix(hash, hash_of(operand));
    return hash;
  }

  void hash_all() {
    for (u32 at = 0; at < function_.size(); ++at) hashes_[at] = hash_instruction(at);
  }

  const Module& module_;
  const Function& function_;
  analysis::Structure structure_;
  FlatMap<u64>& globals_;
  std::vector<u64> hashes_, first_stored_;
};

// Whether the instruction only gives the code its structure, as markers do, and as an exit with no
// value at the end of a branch does.
bool is_structure_only(const Function& function, const Inst& inst) {
  const bool ends_arm =
      inst.op == Op::Exit && inst.count == 1 && function.insts[inst[0].index()].op != Op::Loop;
  return ends_arm || inst.op == Op::Nop || inst.op == Op::Unreachable || inst.op == Op::Param ||
         divides_construct(inst.op) || inst.op == Op::End;
}

}  // namespace

u64 hash_of_global(const Module& module, Value value) {
  const Global& global = module[value];
  u64 hash = hash_mix(raw(global.kind), hash_of_type(module, global.type));
  switch (global.kind) {
    case GlobalKind::Scalar: return hash_mix(hash, global.bits);
    case GlobalKind::String: return hash_of_text(module.text_of(value));
    case GlobalKind::SpecScalar:
    case GlobalKind::Variable:
      return hash_mix(hash, hash_of_declaration(module, module.declaration_of(value)));
    case GlobalKind::SpecOperation:
      // Its default value stands for its operands, since a chain of such operations can be very
      // long.
      return hash_mix(hash_mix(hash, raw(global.op)),
                      global.unspecialized ? hash_of_global(module, global.unspecialized) : 0);
    case GlobalKind::Composite:
      for (const Value part : global.operands())
        hash = hash_mix(hash, hash_of_global(module, part));
      return hash;
    default: return hash;
  }
}

Code::Code(const exec::Program& program) : module(program.constants->module()) {
  const std::vector<std::vector<DeadCodeInfo>> liveness = find_dead_code(program);
  FlatMap<u64> globals;
  std::optional<FunctionHasher> hashes;
  std::vector<Region> choices;
  auto choice = program.choices.begin();
  for (size_t i = 0; i < program.regions.size(); ++i) {
    const auto [site, index, start] = program.regions[i];
    const Function& function = module.functions[index];
    if (start == 0) hashes.emplace(module, function, globals);
    const bool is_last = i + 1 == program.regions.size() || program.regions[i + 1].start == 0;
    Region& region = regions.emplace_back();
    region.hash = start == 0 ? 0 : hashes->guard_of(start - 1);
    for (u32 at = start; at < (is_last ? function.size() : program.regions[i + 1].start); ++at) {
      const Inst& inst = function.insts[at];
      if (is_structure_only(function, inst) || liveness[index][at].is_dead) continue;
      instructions.push_back({&inst, (*hashes)[at]});
      region.hash = hash_mix(region.hash, (*hashes)[at]);
      region.matters = true;
      if (region.loc == Loc::None) region.loc = inst.loc;
    }
    for (; is_last && choice != program.choices.end() && choice->function == index; ++choice) {
      const Inst& select = function.insts[choice->inst];
      const auto [is_dead, outcome] = liveness[index][choice->inst];
      for (const bool arm : {true, false})
        choices.push_back({hash_mix(hash_mix(hashes->hash_of(select[0]), u64{arm}),
                                    hashes->hash_of(select[arm ? 1 : 2])),
                           !is_dead && outcome != !arm, select.loc, true});
    }
  }
  regions.insert(regions.end(), choices.begin(), choices.end());
}

}  // namespace shale::compare
