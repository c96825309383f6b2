// Redirects accesses to a uniform that was split (see uniforms.cpp) to the variables of its parts.
#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "front/glsl/front_end.h"
#include "ir/copier.h"

namespace shale::glsl {
namespace {

using namespace ir;

// Gives a pointer to the part of a split uniform that the indices in `path` select. A path that
// stops short of a leaf gives no value. That is safe, because every access through such a pointer
// has a complete path of its own.
Value pointer_to_part(Builder& builder, const SplitUniform& uniform, Values path) {
  Module& module = builder.module();
  TypeId type = module.types[module[uniform.whole].type].element;
  const UniformPart* part = &uniform.parts;
  ValueVector indices;
  SmallVector<u32> sizes;
  for (; !part->members.empty() || (part->is_flattened && module.types[type].is_array());
       path = path.subspan(1)) {
    if (path.empty()) return {};
    const bool is_array = module.types[type].is_array();
    const u32 member = is_array ? 0 : static_cast<u32>(module[path[0]].bits);
    if (is_array) {
      indices.push_back(path[0]);
      sizes.push_back(module.types[type].count);
    } else {
      part = &part->members[member];
    }
    type = module.types.part(type, member);
  }
  ValueVector steps;
  if (part->member) steps.push_back(part->member);
  if (part->is_flattened && (part->member || !indices.empty())) {
    Value element;
    const auto apply = [&](Op op, Value a, Value b) {
      if (module.is_constant(a) && module.is_constant(b))
        return module.int32(op == Op::IMul ? module.integer_of(a) * module.integer_of(b)
                                           : module.integer_of(a) + module.integer_of(b));
      return builder.emit(op, kInt, {a, b});
    };
    for (u32 i = 0; i < indices.size(); ++i)
      element = i == 0
                    ? indices[0]
                    : apply(Op::IAdd, apply(Op::IMul, element, module.int32(sizes[i])), indices[i]);
    const Value first = module.int32(part->first_element);
    steps.push_back(!element                   ? first
                    : part->first_element == 0 ? element
                                               : apply(Op::IAdd, element, first));
  } else {
    steps.append(indices);
  }
  steps.append(path);
  return builder.access_chain(part->variable, steps);
}

}  // namespace

void rewrite_split_uniform_accesses(Module& module, std::span<const SplitUniform> uniforms) {
  const auto find = [&](Value root) {
    return std::ranges::find(uniforms, root, &SplitUniform::whole);
  };
  for (ir::Function& function : module.functions) {
    if (function.must_inline) continue;
    ir::Function result = function.blank();
    Builder builder(module, result, Builder::Mode::AsWritten);
    Copier copier(builder, function);
    std::vector<Value> stand_ins(module.global_count());
    for (u32 at = 0; at < function.size();) {
      const Inst& inst = function.insts[at];
      const auto uniform = inst.count == 0 ? uniforms.end() : find(inst[0]);
      builder.set_loc(inst.loc);
      if (uniform != uniforms.end() && inst.op == Op::AccessChain) {
        copier.bind(at++, pointer_to_part(builder, *uniform, copier[inst.operands().subspan(1)]));
        continue;
      }
      // A counter that is not an array is used directly, with no AccessChain.
      if (uniform != uniforms.end()) {
        stand_ins[inst[0].index()] = pointer_to_part(builder, *uniform, {});
        copier.replace_globals(stand_ins);
      }
      at = copier.copy(at);
    }
    function = std::move(result);
  }
}

}  // namespace shale::glsl
