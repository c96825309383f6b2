// Lowers places (lvalues), and the loads and stores through them.
#include "front/lower/function_lowerer.h"
#include "ir/memory_model.h"

namespace shale::lower {
namespace {

using namespace ir;
using spv::StorageClass;
using tree::Expr;
using tree::ExprKind;

bool is_constant_index(const Module& module, const Expr& index) {
  return index.is(ExprKind::Constant) && module.is_constant(index.value);
}

}  // namespace

// The contents of a local that needs no memory, or no value if `variable` is in memory.
Value FunctionLowerer::held_value(const tree::Variable& variable) {
  if (variable.is_global || variable.needs_memory) return {};
  const ProgramState::Local local = program_.local(variable);
  return local.is_value ? local.value : Value();
}

// Whether `expr` must be read through a pointer. It must if its root is in memory, or if it has an
// index that no extract instruction can take, such as a dynamic index into an array.
bool FunctionLowerer::is_in_memory(const Expr& expr) {
  for (const Expr* at = &expr;; at = &(*at)[0]) {
    if (at->is(ExprKind::Variable)) return !held_value(*at->variable);
    if (at->is(ExprKind::Dereference)) return true;
    if (at->is(ExprKind::Index)) {
      const Type whole = types_[(*at)[0].type];
      const bool extracts =
          is_constant_index(module_, (*at)[1])
              ? module_[(*at)[1].value].bits < whole.count && !whole.has(holds::kSpecializedLength)
              : whole.is(TypeKind::Vector);
      if (!extracts) return true;
    } else if (!at->is(ExprKind::Member) && !at->is(ExprKind::Swizzle)) {
      return false;
    }
  }
}

Value FunctionLowerer::read_intrinsic(const Expr& expr, Values operands) {
  return program_.host->read(builder_, expr, operands);
}

Value FunctionLowerer::write_intrinsic(const Expr& expr, Values operands, Value value) {
  return program_.host->write(builder_, expr, operands, value);
}

Value FunctionLowerer::swizzled(Value vector, std::span<const u32> components, u16 flags) {
  const Scalar scalar = types_[builder_.type_of(vector)].scalar;
  ValueVector operands{vector};
  if (components.size() > 1) operands.push_back(vector);
  for (const u32 component : components) operands.push_back(Value::literal(component));
  return builder_.emit(components.size() > 1 ? Op::VectorShuffle : Op::CompositeExtract,
                       numeric_type(scalar, size32(components)), operands, flags);
}

Value FunctionLowerer::lower_access(const Expr& expr) {
  if (is_in_memory(expr)) {
    Place place;
    find_place(expr, place);
    builder_.set_loc(expr.loc);
    return load(place, expr);
  }
  const Value whole = value_of(expr[0]);
  if (expr.is(ExprKind::Member)) return builder_.extract(whole, expr.index);
  if (expr.is(ExprKind::Index)) {
    if (is_constant_index(module_, expr[1]))
      return builder_.extract(whole, static_cast<u32>(module_[expr[1].value].bits));
    return builder_.emit(Op::VectorExtractDynamic, expr.type, {whole, value_of(expr[1])},
                         flags_of(expr) & flag::kRelaxed);
  }
  SmallVector<u32, 4> components;
  for (u32 i = 0; i < types_[expr.type].count; ++i) components.push_back(expr.component(i));
  return swizzled(whole, components, flags_of(expr) & flag::kRelaxed);
}

// Returns a pointer to a variable that holds `value`. All uses of one constant share one read-only
// global.
Value FunctionLowerer::put_in_memory(Value value) {
  if (!module_.is_constant_or_specialized(value)) {
    const Value variable = builder_.variable(builder_.type_of(value));
    builder_.store(variable, value);
    return variable;
  }
  Value& table = program_.constant_tables[value.index()];
  if (!table) {
    Declaration& variable =
        module_.add_variable(types_.pointer(StorageClass::Private, module_[value].type), "table");
    variable.initializer = value;
    variable.memory = memory::kReadOnly;
    table = variable.value;
  }
  return table;
}

// An index after a swizzle, as in `v.zyx[i]`, is first mapped through the swizzle.
void FunctionLowerer::add_index(Place& place, Value index) {
  if (!place.swizzle.empty()) {
    ValueVector components;
    for (const u32 component : place.swizzle) components.push_back(module_.uint32(component));
    const Value lookup =
        module_.composite(numeric_type(Scalar::U32, components.size()), components);
    index = module_.is_constant(index)
                ? components[module_[index].bits]
                : builder_.emit(Op::VectorExtractDynamic, kUint, {lookup, index});
    place.swizzle.clear();
  }
  place.path.push_back(index);
}

void FunctionLowerer::find_place(const Expr& expr, Place& place) {
  switch (expr.kind) {
    case ExprKind::Variable:
      if (expr.variable->is_global) {
        const Storage storage = program_.storage_of(*expr.variable);
        place.root = storage.variable;
        if (storage.member) place.path.push_back(storage.member);
      } else {
        const ProgramState::Local local = program_.local(*expr.variable);
        place.root = local.is_value ? put_in_memory(local.value) : local.value;
      }
      return;
    case ExprKind::Dereference: place.root = value_of(expr[0]); return;
    case ExprKind::Member:
      find_place(expr[0], place);
      return place.path.push_back(module_.int32(expr.index));
    case ExprKind::Index: {
      find_place(expr[0], place);
      Value index = value_of(expr[1]);
      // SPIR-V takes an index as signed, so a narrow unsigned one must be widened first.
      const Scalar scalar = types_[expr[1].type].scalar;
      if (bit_width(scalar) < 32)
        index = builder_.emit(is_signed(scalar) ? Op::SConvert : Op::UConvert,
                              is_signed(scalar) ? kInt : kUint, {index});
      return add_index(place, index);
    }
    case ExprKind::Swizzle: {
      find_place(expr[0], place);
      const u32 count = types_[expr.type].count;
      if (count == 1) return add_index(place, module_.int32(expr.component(0)));
      SmallVector<u32, 4> components;
      for (u32 i = 0; i < count; ++i)
        components.push_back(place.swizzle.empty() ? expr.component(i)
                                                   : place.swizzle[expr.component(i)]);
      place.swizzle = components;
      return;
    }
    default:
      if (expr.has(tree::expr_flag::kIsPlace)) return find_proxy(expr, place);
      if (expr.op != Op::CopyObject || !is_in_memory(expr[0])) {
        place.root = put_in_memory(value_of(expr));
        return;
      }
      // `nonuniformEXT(buffers[i])` is the place `buffers[i]`, with the mark moved to the index.
      find_place(expr[0], place);
      if (!place.path.empty() && place.path[0].is_local()) {
        place.path[0] = builder_.emit(Op::CopyObject, builder_.type_of(place.path[0]),
                                      {place.path[0]}, expr.ir_flags);
      }
  }
}

void FunctionLowerer::find_proxy(const Expr& expr, Place& place) {
  Proxy proxy{&expr, {}, {}};
  if (expr.is(ExprKind::View)) {
    find_place(expr[0], proxy.viewed);
  } else {
    proxy.operands = operands_of(expr);
  }
  proxies_.push_back(proxy);
  place.proxy = size32(proxies_);
  place.root = builder_.variable(expr.type);
}

Value FunctionLowerer::read_proxy(const Proxy& proxy) {
  const Expr& expr = *proxy.expr;
  return expr.is(ExprKind::View) ? read_intrinsic(expr, {load(proxy.viewed, expr[0])})
                                 : read_intrinsic(expr, proxy.operands);
}

void FunctionLowerer::write_proxy(const Proxy& proxy, Value value) {
  const Expr& expr = *proxy.expr;
  if (!expr.is(ExprKind::View)) {
    write_intrinsic(expr, proxy.operands, value);
    return;
  }
  const Value old = load(proxy.viewed, expr[0]);
  store(proxy.viewed, expr[0], write_intrinsic(expr, {old}, value));
}

Value FunctionLowerer::address_of(const Expr& expr) {
  Place place;
  find_place(expr, place);
  if (place.proxy != 0) builder_.store(place.root, read_proxy(proxies_[place.proxy - 1]));
  return builder_.access_chain(place.root, place.path);
}

Value FunctionLowerer::load(const Place& place, const Expr& expr) {
  const u16 flags = flags_of(expr) & flag::kRelaxed;
  if (place.proxy != 0) builder_.store(place.root, read_proxy(proxies_[place.proxy - 1]));
  const Value whole = load_from(builder_.access_chain(place.root, place.path), expr.memory, flags);
  return place.swizzle.empty() ? whole : swizzled(whole, place.swizzle, flags);
}

void FunctionLowerer::store(const Place& place, const Expr& expr, Value value) {
  const u16 flags = expr.has(tree::expr_flag::kPrecise) ? flag::kPrecise : 0;
  if (place.proxy != 0) {
    const Proxy& proxy = proxies_[place.proxy - 1];
    const bool is_whole =
        place.path.empty() &&
        (place.swizzle.empty() || place.swizzle.size() == types_[proxy.expr->type].count);
    if (!is_whole) builder_.store(place.root, read_proxy(proxy));
    store({place.root, place.path, place.swizzle}, expr, value);
    return write_proxy(proxy, builder_.load(place.root));
  }
  const Value pointer = builder_.access_chain(place.root, place.path);
  if (place.swizzle.empty()) return store_to(pointer, value, expr.memory, flags);
  const Type type = types_[builder_.type_of(pointer)];
  if (type.storage() != StorageClass::Function ||
      builder_.function()[place.root].op != Op::Variable) {
    // Store one component at a time, because another invocation may be writing the others.
    for (u32 i = 0; i < place.swizzle.size(); ++i) {
      const Value component = builder_.access_chain(pointer, {module_.int32(place.swizzle[i])});
      store_to(component, builder_.extract(value, i), expr.memory, flags);
    }
    return;
  }
  const u32 size = types_[type.element].count;
  ValueVector operands{builder_.load(pointer), value};
  for (u32 i = 0; i < size; ++i) operands.push_back(Value::literal(i));
  for (u32 i = 0; i < place.swizzle.size(); ++i)
    operands[2 + place.swizzle[i]] = Value::literal(size + i);
  store_to(pointer, builder_.emit(Op::VectorShuffle, type.element, operands), expr.memory, flags);
}

// Whether a small aggregate in a buffer is loaded and stored member by member, which lets the
// optimizer drop the accesses to members that nothing uses.
bool FunctionLowerer::copies_by_parts(Type pointer) const {
  constexpr u32 kMostLeaves = 64;
  const Type type = types_[pointer.element];
  return program_.options.for_optimizer && pointer.layout() != LayoutId::None &&
         type.is_aggregate() && type.leaves <= kMostLeaves && !type.has(holds::kSpecializedLength);
}

Value FunctionLowerer::load_from(Value pointer, u16 memory, u16 flags) {
  const Type type = types_[builder_.type_of(pointer)];
  if (copies_by_parts(type)) {
    ValueVector parts;
    for (u32 i = 0; i < types_[type.element].count; ++i)
      parts.push_back(load_from(builder_.access_chain(pointer, {module_.int32(i)}), memory, 0));
    return builder_.emit(Op::CompositeConstruct, type.element, parts);
  }
  ValueVector operands{pointer};
  if (memory != 0 && !types_[type.element].has(holds::kDescriptor))
    flags |= qualify_access(operands, memory, false);
  return builder_.emit(Op::Load, type.element, operands, flags);
}

void FunctionLowerer::store_to(Value pointer, Value value, u16 memory, u16 flags) {
  const Type type = types_[builder_.type_of(pointer)];
  program_.has_precise = program_.has_precise || flags != 0;
  if (copies_by_parts(type)) {
    for (u32 i = 0; i < types_[type.element].count; ++i) {
      const Value part = builder_.access_chain(pointer, {module_.int32(i)});
      store_to(part, builder_.extract(value, i), memory, flags);
    }
    return;
  }
  ValueVector operands{pointer, value};
  if (memory != 0) flags |= qualify_access(operands, memory, true);
  builder_.emit(Op::Store, TypeId::Void, operands, flags);
}

u16 FunctionLowerer::qualify_access(ValueVector& operands, u16 qualifiers, bool writes) {
  const StorageClass storage = types_[builder_.type_of(operands[0])].storage();
  // On a local or private variable, qualifiers describe the target of the buffer reference that the
  // variable holds, and not the variable itself.
  if (storage == StorageClass::Function || storage == StorageClass::Private) return 0;
  const u32 mask_at = operands.size();
  add_memory_operands(module_, operands, mask_at, storage, qualifiers, writes);
  // Shared memory is always coherent.
  qualifiers &= memory::kVolatile | (storage == StorageClass::Workgroup ? 0 : memory::kAnyCoherent);
  if (qualifiers == 0) return 0;
  // Without the Vulkan memory model, coherent and volatile are decorations. If the qualifier came
  // from a parameter or a local reference, nothing is decorated, so the access is made Volatile.
  const u16 enough =
      memory::kVolatile | ((qualifiers & memory::kVolatile) != 0 ? 0 : memory::kAnyCoherent);
  if (!module_.vulkan_memory_model &&
      (memory_qualifiers(module_, builder_.function(), operands[0]) & enough) == 0) {
    if (operands.size() == mask_at) operands.push_back(Value::literal(0));
    operands[mask_at] =
        Value::literal(operands[mask_at].index() | raw(spv::MemoryAccess::Volatile));
  }
  return flag::kVolatile;
}

u16 FunctionLowerer::qualify_texel_access(ValueVector& operands, u16 qualifiers, bool writes) {
  add_texel_operands(module_, operands, writes ? 3 : 2, qualifiers, writes);
  qualifiers &= memory::kAnyCoherent | memory::kVolatile;
  if (qualifiers == 0) return 0;
  if (!module_.vulkan_memory_model)
    program_.qualified_images.push_back({program_.index_of(*function_), operands[0], qualifiers});
  return flag::kVolatile;
}

}  // namespace shale::lower
