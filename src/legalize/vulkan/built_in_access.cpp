#include "legalize/vulkan/built_in_access.h"

#include <algorithm>
#include <utility>

#include "front/lower/numbers.h"
#include "ir/copier.h"
#include "ir/fold.h"
#include "ir/properties.h"

namespace shale::legalize::vulkan {
namespace {

const BuiltInAccess* built_in_access_of(const ir::Function& function, const ir::Inst& inst,
                                        const BuiltInAccesses& accesses) {
  if (inst.op != Op::Load && inst.op != Op::Store && inst.op != Op::AccessChain) return nullptr;
  const ir::Value root = ir::root_of(function, inst[0]);
  return root.is_global() ? accesses.find(root.bits()) : nullptr;
}

class BuiltInRedirector {
 public:
  BuiltInRedirector(ir::Module& module, const ir::Function& source, const BuiltInAccesses& accesses)
      : module_(module),
        source_(source),
        accesses_(accesses),
        result_(source.blank()),
        builder_(module, result_, ir::Builder::Mode::AsWritten, source.size() + 16),
        copier_(builder_, source) {}

  ir::Function run() {
    for (u32 at = 0; at < source_.size();) {
      const ir::Inst& inst = source_.insts[at];
      access_ = built_in_access_of(source_, inst, accesses_);
      if (access_ == nullptr) {
        at = copier_.copy(at);
        continue;
      }
      // An AccessChain is dropped, since each load and store makes its own pointers.
      if (inst.op != Op::AccessChain) redirect(at, inst);
      ++at;
    }
    return std::move(result_);
  }

 private:
  using Change = BuiltInAccess::Change;
  using TypeId = ir::TypeId;
  using Value = ir::Value;

  void redirect(u32 at, const ir::Inst& inst) {
    builder_.set_loc(inst.loc);
    const ir::ValueVector whole_path = copier_[ir::path_of(source_, inst[0])];
    ir::Values path = whole_path;
    TypeId type = module_.types[module_[ir::root_of(source_, inst[0])].type].element;
    vertex_ = {};
    if (access_->is_arrayed) {
      vertex_ = path[0];
      path = path.subspan(1);
      type = module_.types[type].element;
    }
    if (inst.op == Op::Load) return copier_.bind(at, load(type));
    store(type, path, copier_[inst[1]]);
  }

  Value emit(Op op, TypeId type, ir::Values operands, u16 flags = 0) {
    const Value constant = ir::fold_constants(module_, op, type, operands);
    return constant ? constant : builder_.emit(op, type, operands, flags);
  }
  Value emit_float(Op op, ir::Values operands) {
    return emit(op, ir::kFloat, operands, access_->is_precise ? ir::flag::kPrecise : 0);
  }
  Value part(Value whole, u32 index) {
    const Value constant = ir::constant_part(module_, whole, index);
    return constant ? constant : builder_.extract(whole, index);
  }
  ir::Type shape_of(Value value) const { return module_.types[builder_.type_of(value)]; }

  // Converts between two integer or bool types, or between two float types.
  Value convert_scalar(Value value, TypeId type) {
    if (builder_.type_of(value) == type) return value;
    if (!module_.is_constant(value)) return lower::convert(builder_, value, type);
    const Scalar from = shape_of(value).scalar, to = module_.types[type].scalar;
    const u64 bits = module_[value].bits;
    if (is_float(to)) return module_.scalar(to, encode_float(decode_float(bits, from), to));
    return module_.scalar(
        to, to == Scalar::Bool ? u64{bits != 0} : static_cast<u64>(module_.integer_of(value)));
  }

  Value pointer_to_vertex() {
    return vertex_ ? builder_.access_chain(access_->built_in, {vertex_}) : access_->built_in;
  }
  Value pointer_to_scalar(Value pointer, Value position) {
    if (module_.types[shape_of(pointer).element].is(ir::TypeKind::Scalar)) return pointer;
    if (access_->offset != 0)
      position = emit(Op::IAdd, ir::kUint, {position, module_.uint32(access_->offset)});
    return builder_.access_chain(pointer, {position});
  }

  // Applies the access's Change to `value`, which has the type of the built-in.
  Value apply_change(Value value) {
    const auto with_component = [&](u32 at, Value component) {
      return emit(Op::CompositeInsert, builder_.type_of(value),
                  {component, value, Value::literal(at)});
    };
    switch (access_->change) {
      case Change::NegateY: return with_component(1, emit_float(Op::FNegate, {part(value, 1)}));
      case Change::InvertW:
        return with_component(
            3, emit_float(Op::FDiv, {module_.number(ir::kFloat, 1), part(value, 3)}));
      case Change::SubtractBase:
        return emit(Op::ISub, ir::kUint, {value, builder_.load(access_->base)});
      case Change::None: break;
    }
    return value;
  }

  Value load(TypeId type) {
    const Value pointer = pointer_to_vertex();
    const ir::Type stored = module_.types[shape_of(pointer).element];
    const Value whole = stored.is_array() ? Value() : apply_change(builder_.load(pointer));
    if (whole && builder_.type_of(whole) == type) return whole;
    TypeId scalar = type;
    u32 count = 1;
    for (; !module_.types[scalar].is(ir::TypeKind::Scalar); scalar = module_.types[scalar].element)
      count *= module_.types[scalar].count;
    ir::ValueVector scalars;
    for (u32 i = 0; i < count; ++i) {
      const Value one = !whole ? builder_.load(pointer_to_scalar(pointer, module_.uint32(i)))
                        : stored.is(ir::TypeKind::Scalar) ? whole
                                                          : part(whole, i);
      scalars.push_back(convert_scalar(one, scalar));
    }
    return assemble(type, scalars);
  }

  Value assemble(TypeId id, ir::Values scalars) {
    const ir::Type type = module_.types[id];
    if (type.is(ir::TypeKind::Scalar)) return scalars[0];
    const size_t each = scalars.size() / type.count;
    ir::ValueVector parts;
    for (u32 i = 0; i < type.count; ++i)
      parts.push_back(assemble(type.element, scalars.subspan(i * each, each)));
    return builder_.emit(Op::CompositeConstruct, id, parts);
  }

  // Stores `value` at `path` in a system value of this type.
  void store(TypeId type, ir::Values path, Value value) {
    TypeId stored = shape_of(access_->built_in).element;
    if (vertex_) stored = module_.types[stored].element;
    if (path.empty() && stored == type) {
      const Value pointer = pointer_to_vertex();
      return builder_.store(pointer, apply_change(value));
    }
    Value position = module_.uint32(0);
    for (const Value index : path) {
      const Value first = scaled(position, module_.types[type].count);
      position = emit(Op::IAdd, ir::kUint, {first, convert_scalar(index, ir::kUint)});
      type = module_.types[type].element;
    }
    store_scalars(position, value);
  }

  Value scaled(Value position, u32 count) {
    return emit(Op::IMul, ir::kUint, {position, module_.uint32(count)});
  }

  // Stores `value` scalar by scalar. `position` is in units of the type of `value`.
  void store_scalars(Value position, Value value) {
    const ir::Type type = shape_of(value);
    if (!type.is(ir::TypeKind::Scalar)) {
      const Value first = scaled(position, type.count);
      // A vector's components are all extracted first, and an array's elements one at a time.
      ir::ValueVector components;
      for (u32 i = 0; !type.is_array() && i < type.count; ++i) components.push_back(part(value, i));
      for (u32 i = 0; i < type.count; ++i) {
        const Value next = type.is_array() ? part(value, i) : components[i];
        store_scalars(emit(Op::IAdd, ir::kUint, {first, module_.uint32(i)}), next);
      }
      return;
    }
    const Value pointer = pointer_to_scalar(pointer_to_vertex(), position);
    value = convert_scalar(value, shape_of(pointer).element);
    if (access_->change == Change::NegateY) {
      const Value negated = emit_float(Op::FNegate, {value});
      const Value is_y = emit(Op::IEqual, ir::kBool, {position, module_.uint32(1)});
      value = emit(Op::Select, ir::kFloat, {is_y, negated, value});
    }
    builder_.store(pointer, value);
  }

  ir::Module& module_;
  const ir::Function& source_;
  const BuiltInAccesses& accesses_;
  ir::Function result_;
  ir::Builder builder_;
  ir::Copier copier_;

  // These describe the instruction that is being redirected.
  const BuiltInAccess* access_ = nullptr;
  Value vertex_;
};

}  // namespace

void redirect_to_built_ins(ir::Module& module, ir::Function& function,
                           const BuiltInAccesses& accesses) {
  if (std::ranges::any_of(function.insts, [&](const ir::Inst& inst) {
        return built_in_access_of(function, inst, accesses) != nullptr;
      }))
    function = BuiltInRedirector(module, function, accesses).run();
}

}  // namespace shale::legalize::vulkan
