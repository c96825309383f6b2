#include "legalize/vulkan/interpolation.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "analysis/call_graph.h"
#include "ir/copier.h"
#include "ir/fold.h"
#include "ir/properties.h"

namespace shale::legalize::vulkan {
namespace {

using ir::TypeId;
using ir::TypeKind;
using ir::Value;
using ir::Values;
using ir::ValueVector;

bool interpolates_local(const ir::Module& module, const ir::Function& function,
                        const ir::Inst& inst) {
  return inst.op >= Op::GlslInterpolateAtCentroid && inst.op <= Op::GlslInterpolateAtOffset &&
         module.types[module.type_of(function, inst[0])].storage() == spv::StorageClass::Function;
}

bool interpolates_any_local(const ir::Module& module, const ir::Function& function) {
  return std::ranges::any_of(function.insts, [&](const ir::Inst& inst) {
    return interpolates_local(module, function, inst);
  });
}

class InterpolationResolver {
 public:
  InterpolationResolver(ir::Module& module, const ir::Function& source,
                        ir::Builder::Settings settings)
      : module_(module),
        source_(source),
        result_(source.blank()),
        builder_(module, result_, settings),
        copier_(builder_, source),
        stored_(source.size()) {}

  ir::Function run() {
    for (u32 at = 0; at < source_.size();) {
      const ir::Inst& inst = source_.insts[at];
      if (inst.op == Op::Store && inst[0].is_local()) stored_[inst[0].index()] = inst[1];
      if (!interpolates_local(module_, source_, inst)) {
        at = copier_.copy(at);
        continue;
      }
      builder_.set_loc(inst.loc);
      interpolated_ = {};
      at_ = at;
      const Value value = stored_[inst[0].index()];
      const ir::Type type = module_.types[inst.type];
      ValueVector parts;
      for (u32 i = 0; type.is(TypeKind::Vector) && i < type.count; ++i)
        parts.push_back(interpolate(inst, value, {i}));
      copier_.bind(at++, parts.empty() ? interpolate(inst, value, {})
                                       : builder_.emit(Op::CompositeConstruct, inst.type, parts));
    }
    return std::move(result_);
  }

  // The instructions whose value does not come from an input. If there are any, the result of `run`
  // must be discarded.
  const std::vector<u32>& unresolved() const { return unresolved_; }

 private:
  using Indices = std::deque<u32>;

  // Interpolates the scalar at `path` in `value`.
  Value interpolate(const ir::Inst& use, Value value, Indices path) {
    while (value.is_local() && source_[value].op != Op::Load)
      value = step_back(source_[value], path);
    if (module_.is_constant(value)) {
      for (const u32 index : path) value = ir::constant_part(module_, value, index);
      return value;
    }
    const Value root = value.is_local() ? ir::root_of(source_, source_[value][0]) : Value();
    if (!module_.is(root, ir::GlobalKind::Variable) ||
        module_.types[module_[root].type].storage() != spv::StorageClass::Input ||
        module_.declaration_of(root).has(spv::Decoration::BuiltIn)) {
      if (unresolved_.empty() || unresolved_.back() != at_) unresolved_.push_back(at_);
      return module_.undef(ir::numeric_type(module_.types[use.type].scalar));
    }
    ValueVector indices = copier_[ir::path_of(source_, source_[value][0])];
    for (const u32 index : path) indices.push_back(module_.uint32(index));
    return interpolate_input(use, root, indices);
  }

  Value interpolate_input(const ir::Inst& use, Value variable, Values indices) {
    TypeId type = module_.types[module_[variable].type].element;
    size_t depth = 0;
    for (; !module_.types[type].is_scalar_or_vector(); ++depth) {
      const bool is_struct = module_.types[type].is(TypeKind::Struct);
      type =
          module_.types.part(type, is_struct ? static_cast<u32>(module_[indices[depth]].bits) : 0);
    }
    const Value pointer = builder_.access_chain(variable, indices.first(depth));
    Value& whole = interpolated_[pair_key(pointer.is_local() ? 1 : 0, pointer.index())];
    if (!whole) {
      ValueVector operands = copier_[Values(use.operands())];
      operands[0] = pointer;
      whole = module_.declaration_of(variable).has(spv::Decoration::PerVertexKHR)
                  ? builder_.load(pointer)
                  : builder_.emit(use.op, type, operands, use.flags);
    }
    return depth == indices.size()
               ? whole
               : builder_.emit(Op::VectorExtractDynamic, module_.types[type].element,
                               {whole, indices[depth]});
  }

  // Gives the operand that the scalar at `path` is copied from, and changes `path` to the scalar's
  // place in that operand. Gives none if `inst` computes the scalar.
  Value step_back(const ir::Inst& inst, Indices& path) const {
    switch (inst.op) {
      case Op::CompositeExtract:
        for (u32 i = inst.count; i-- > 1;) path.push_front(inst[i].index());
        return inst[0];
      case Op::CompositeInsert: {
        const Values place = inst.operands().subspan(2);
        for (size_t i = 0; i < place.size(); ++i) {
          if (path[i] != place[i].index()) return inst[1];
        }
        path.erase(path.begin(), path.begin() + static_cast<std::ptrdiff_t>(place.size()));
        return inst[0];
      }
      case Op::VectorShuffle:
        path[0] = inst[2 + path[0]].index();
        return component_among(inst.operands().first(2), path);
      case Op::CompositeConstruct: {
        if (module_.types[inst.type].is(TypeKind::Vector))
          return component_among(inst.operands(), path);
        const Value part = inst[path[0]];
        path.pop_front();
        return part;
      }
      default: return {};
    }
  }

  Value component_among(Values parts, Indices& path) const {
    for (const Value part : parts) {
      const u32 count = module_.types[module_.type_of(source_, part)].count;
      if (path[0] < count) {
        if (count == 1) path.pop_front();
        return part;
      }
      path[0] -= count;
    }
    return {};
  }

  ir::Module& module_;
  const ir::Function& source_;
  ir::Function result_;
  ir::Builder builder_;
  ir::Copier copier_;
  u32 at_ = 0;
  std::vector<u32> unresolved_;
  std::vector<Value> stored_;    // by Variable: the last value stored in it
  FlatMap<Value> interpolated_;  // for the current instruction, by pointer
};

}  // namespace

void resolve_interpolations(ir::Module& module, ir::Builder::Settings settings,
                            Diagnostics& diagnostics) {
  for (const u32 index : analysis::callees_first(module)) {
    ir::Function& function = module.functions[index];
    if (!interpolates_any_local(module, function)) continue;
    InterpolationResolver resolver(module, function, settings);
    ir::Function resolved = resolver.run();
    if (!resolver.unresolved().empty())
      diagnostics.fatal(function.insts[resolver.unresolved()[0]].loc,
                        "an attribute can be evaluated only if it comes unchanged from one input "
                        "of the pixel shader, which is not a system value");
    function = std::move(resolved);
  }
}

void find_unresolved_interpolations(ir::Module& module,
                                    std::vector<analysis::Obstacle>& obstacles) {
  for (const u32 index : analysis::callees_first(module)) {
    const ir::Function& function = module.functions[index];
    if (!interpolates_any_local(module, function)) continue;
    InterpolationResolver resolver(module, function, ir::Builder::Mode::AsWritten);
    resolver.run();
    for (const u32 at : resolver.unresolved())
      obstacles.push_back({index, at, function.insts[at][0]});
  }
}

}  // namespace shale::legalize::vulkan
