#include "job/specialized.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "base/text.h"

namespace shale::jobs {
namespace {

using namespace ir;

constexpr u32 kMostWords = 1 << 24;

void append_scalar(std::vector<u32>& words, Scalar scalar, u64 bits) {
  words.push_back(static_cast<u32>(bits));
  if (words_of(scalar) == 2) words.push_back(static_cast<u32>(bits >> 32));
}

}  // namespace

eval::Numbers shape_of(const Types& types, TypeId numbers) {
  const Type type = types[numbers];
  if (!type.is_numbers() || type.count > 4)
    throw Refusal{"an operation on numbers has an operand or a result of another type"};
  return {type.scalar, types.rows(numbers), type.is(TypeKind::Matrix) ? type.count : 1, {}};
}

Specialized::Specialized(const Module& module, const Specializations& specializations,
                         u32 wave_size)
    : module_(module),
      specializations_(specializations),
      wave_size_(wave_size),
      constants_(module.global_count()),
      sizes_(module.types.size()) {
  // Computing the constants in order keeps a long chain of them from recursing deeply.
  for (u32 i = 0; i < module.global_count(); ++i) {
    const Global& global = module[Value::global(i)];
    if (global.kind == GlobalKind::SpecOperation && module.types[global.type].is_numbers())
      words(Value::global(i));
  }
}

const std::optional<std::vector<u32>>& Specialized::words(Value constant) const {
  Known& known = constants_[constant.index()];
  if (!known.is_computed) known.words = compute(constant);
  known.is_computed = true;
  return known.words;
}

u32 Specialized::number(Value constant) const {
  if (constant.is_literal()) return module_.number_of(constant);
  if (!module_.is_constant_or_specialized(constant) || !words(constant))
    throw Refusal{"a size or a scope is undefined with these specialization constants"};
  return words(constant)->at(0);
}

std::optional<Specialized::Words> Specialized::compute(Value constant) const {
  const Global& global = module_[constant];
  const Type type = module_.types[global.type];
  Words words;
  switch (global.kind) {
    case GlobalKind::Scalar: append_scalar(words, type.scalar, global.bits); return words;
    case GlobalKind::SpecScalar: {
      const Decoration* id = module_.declaration_of(constant).find(spv::Decoration::SpecId);
      const auto given = id == nullptr ? specializations_.end()
                                       : specializations_.find(module_.number_of(id->operands[0]));
      const u64 bits =
          given != specializations_.end() ? given->second : module_[global.unspecialized].bits;
      append_scalar(
          words, type.scalar,
          type.scalar == Scalar::Bool ? u64{bits != 0} : truncate_bits(bits, type.scalar));
      return words;
    }
    case GlobalKind::Null: return Words(size(global.type));
    case GlobalKind::SpecOperation:
      if (global.op != Op::CompositeConstruct) return compute_operation(global);
      [[fallthrough]];
    case GlobalKind::Composite:
      for (u32 round = 0; round < (type.is(TypeKind::CooperativeMatrix) ? count(global.type) : 1);
           ++round) {
        for (const Value part : global.operands()) {
          if (!this->words(part)) return std::nullopt;
          words.insert(words.end(), this->words(part)->begin(), this->words(part)->end());
        }
      }
      if (words.size() != size(global.type))
        throw Refusal{"a constant array has another length than its specialized type"};
      return words;
    default: return std::nullopt;
  }
}

std::optional<Specialized::Words> Specialized::compute_operation(const Global& global) const {
  const std::span<const Value> in = global.operands();
  if (global.op == Op::CooperativeMatrixLengthKHR) return Words{count(module_[in[0]].type)};
  if (in.empty() || std::ranges::any_of(
                        in, [&](Value operand) { return operand.is_global() && !words(operand); }))
    return std::nullopt;
  Words result;
  if (global.op == Op::CompositeExtract || global.op == Op::CompositeInsert) {
    const size_t whole = global.op == Op::CompositeExtract ? 0 : 1;
    TypeId type = module_[in[whole]].type;
    u32 first = 0;
    for (const Value index : in.subspan(whole + 1)) {
      first += offset(type, number(index));
      type = module_.types.part(type, number(index));
    }
    result = *words(in[whole]);
    if (whole == 0) return Words(result.begin() + first, result.begin() + first + size(type));
    std::ranges::copy(*words(in[0]), result.begin() + first);
    return result;
  }
  const Scalar scalar = module_.types[global.type].scalar;
  if (global.op == Op::VectorShuffle) {
    Words both = *words(in[0]);
    both.insert(both.end(), words(in[1])->begin(), words(in[1])->end());
    for (const Value index : in.subspan(2)) {
      for (u32 i = 0; i < words_of(scalar); ++i)
        result.push_back(both[number(index) * words_of(scalar) + i]);
    }
    return result;
  }
  if (global.op == Op::Select && module_[in[0]].type == kBool)
    return words(in[number(in[0]) != 0 ? 1 : 2]);
  std::vector<eval::Numbers> operands;
  for (const Value operand : in) {
    eval::Numbers& numbers = operands.emplace_back(
        shape_of(module_.types, operand.is_global() ? module_[operand].type : TypeId::None));
    const Words& given = *words(operand);
    for (size_t i = 0; i < numbers.size(); ++i)
      numbers.bits[i] =
          words_of(numbers.scalar) == 1 ? given[i] : pair_key(given[i * 2 + 1], given[i * 2]);
  }
  eval::Numbers numbers = shape_of(module_.types, global.type);
  const eval::Status status = eval::evaluate(global.op, operands, numbers);
  if (status == eval::Status::NotEvaluated)
    throw Refusal{
        formatted("Op{} cannot be run on specialization constants", grammar_of(global.op).name())};
  if (status != eval::Status::Defined) return std::nullopt;
  for (u32 i = 0; i < numbers.size(); ++i) append_scalar(result, scalar, numbers.bits[i]);
  return result;
}

u32 Specialized::count(TypeId id) const {
  const Type type = module_.types[id];
  u64 count = type.count;
  if (type.is(TypeKind::CooperativeMatrix)) {
    const std::span<const Value> parameters = module_.types.parameters(id);
    if (spv::Scope{number(parameters[0])} != spv::Scope::Subgroup)
      throw Refusal{"a cooperative matrix of a whole work group cannot be run"};
    count = round_up(u64{number(parameters[1])} * number(parameters[2]), wave_size_) / wave_size_;
  } else if (type.is(TypeKind::Array)) {
    count = number(type.length());
  } else {
    return type.count;
  }
  if (count == 0 || count > INT32_MAX)
    throw Refusal{formatted("with these specialization constants an array has {} elements",
                            static_cast<i32>(count))};
  return static_cast<u32>(count);
}

u32 Specialized::size(TypeId id) const {
  if (sizes_[raw(id)] != 0) return sizes_[raw(id)];
  const Type type = module_.types[id];
  u64 words = 0;
  switch (type.kind) {
    case TypeKind::Void:
    case TypeKind::String: return 0;
    case TypeKind::Scalar: return words_of(type.scalar);
    case TypeKind::Image:
    case TypeKind::Sampler: return 1;
    case TypeKind::SampledImage:
    case TypeKind::Pointer: return 2;
    case TypeKind::Struct:
      for (u32 i = 0; i < type.count; ++i) words += size(module_.types.part(id, i));
      break;
    case TypeKind::AccelerationStructure:
    case TypeKind::RayQuery: throw Refusal{"ray queries cannot be run"};
    case TypeKind::Vector:
      if (type.count > 4 || type.has(holds::kSpecializedLength))
        throw Refusal{"vectors of more than four components cannot be run"};
      [[fallthrough]];
    case TypeKind::Matrix:
    case TypeKind::Array:
    case TypeKind::CooperativeMatrix: words = u64{count(id)} * size(type.element); break;
    default:
      throw Refusal{
          "descriptor heaps, untyped pointers and other types from extensions cannot be run"};
  }
  if (words > kMostWords) throw Refusal::limit("a variable of more than 64 MiB cannot be run");
  return sizes_[raw(id)] = static_cast<u32>(words);
}

u32 Specialized::offset(TypeId id, u32 index) const {
  if (index >= count(id))
    throw Refusal{formatted("part {} is taken from a value that has {}", index, count(id))};
  if (!module_.types[id].is(TypeKind::Struct)) return index * size(module_.types[id].element);
  u32 words = 0;
  for (u32 i = 0; i < index; ++i) words += size(module_.types.part(id, i));
  return words;
}

u32 Specialized::byte_stride(TypeId id, LayoutId layout) const {
  const Type type = module_.types[id];
  if (layout == LayoutId::None) return size(type.element) * 4;
  const bool steps_by_scalar =
      !type.is_array() && (!type.is(TypeKind::Matrix) || module_.layouts[layout].row_major);
  return steps_by_scalar ? stored_size(type.scalar) : module_.layouts[layout].stride;
}

u32 Specialized::byte_offset(TypeId id, LayoutId layout, u32 index) const {
  return layout == LayoutId::None ? offset(id, index) * 4
                                  : module_.layouts[layout].fields[index].offset;
}

void Specialized::add_fields(TypeId id, LayoutId layout, u64 offset, u32 spacing,
                             const std::string& path, Fields& fields) const {
  const Type type = module_.types[id];
  if (type.is(TypeKind::RuntimeArray)) return;
  if (type.is(TypeKind::Scalar) || type.is(TypeKind::Pointer)) {
    if (offset > INT32_MAX || fields.list.size() == kMostWords)
      throw Refusal::limit("a block this large cannot be run");
    fields.list.push_back(type.is(TypeKind::Scalar)
                              ? Field{static_cast<u32>(offset), type.scalar}
                              : Field{static_cast<u32>(offset), Scalar::U64, id});
    if (fields.is_named) fields.names.push_back(path);
    return;
  }
  if (type.has(holds::kOpaque)) throw Refusal{"handles inside of structs or memory cannot be run"};
  if (!type.is_aggregate()) size(id);  // refuses a type that cannot be run
  const bool is_struct = type.is(TypeKind::Struct);
  const u32 stride = is_struct ? 0 : spacing != 0 ? spacing : byte_stride(id, layout);
  const u32 inner_spacing = type.is(TypeKind::Matrix) && module_.layouts[layout].row_major
                                ? module_.layouts[layout].stride
                                : 0;
  for (u32 i = 0, parts = count(id); i < parts; ++i) {
    std::string inner;
    if (fields.is_named && is_struct) {
      const std::string_view member = module_.types.struct_of(id).members[i].name;
      inner = formatted("{}{}{}", path, path.empty() ? "" : ".",
                        member.empty() ? formatted("_{}", i) : std::string(member));
    } else if (fields.is_named) {
      inner = type.is(TypeKind::Vector) ? formatted("{}.{}", path, "xyzw"[i])
                                        : formatted("{}[{}]", path, i);
    }
    add_fields(module_.types.part(id, i), module_.layouts.part(layout, i),
               offset + (is_struct ? byte_offset(id, layout, i) : u64{stride} * i), inner_spacing,
               inner, fields);
  }
}

}  // namespace shale::jobs
