// Checks the construction, extraction, shuffling and copying of composites.
#include "bridge/spirv_tools/precheck/state.h"

namespace shale::precheck {
namespace {

const Type& follow(State& state, const Type& whole, std::span<const u32> path) {
  const Type* type = &whole;
  need(!path.empty());
  for (const u32 index : path) {
    need(index < type->count);
    type = &state.part(*type, index);
  }
  return *type;
}

void check_construct(State& state, const Type& result, std::span<const u32> in) {
  if (result.is(Op::TypeCooperativeMatrixKHR))
    return need(in.size() == 1 && state.value(in[0]).id == result.element);
  need(result.count != 0);
  if (!result.is(Op::TypeVector)) {
    need(in.size() == result.count);
    for (u32 i = 0; i < result.count; ++i) need(&state.value(in[i]) == &state.part(result, i));
    return;
  }
  u32 components = 0;
  for (const u32 id : in) {
    const Type& piece = state.value(id);
    need(piece.size != 0 && piece.element == result.element);
    components += piece.size;
  }
  need(in.size() > 1 && components == result.size);
}

void check_shuffle(State& state, const Type& result, std::span<const u32> in) {
  need(result.is(Op::TypeVector) && in.size() == 2U + result.size);
  const Type &first = state.value(in[0]), &second = state.value(in[1]);
  need(first.is(Op::TypeVector) && second.is(Op::TypeVector) && first.element == result.element &&
       second.element == result.element);
  for (const u32 index : in.subspan(2)) need(index < u32{first.size} + second.size);
}

bool match_logically(State& state, const Type& a, const Type& b, u32& budget) {
  if (&a == &b) return true;
  need(budget-- != 0);
  if (a.is(Op::TypeArray))
    return b.is(Op::TypeArray) && (*a.source)[1] == (*b.source)[1] &&
           match_logically(state, state.part(a, 0), state.part(b, 0), budget);
  bool match = a.is(Op::TypeStruct) && b.is(Op::TypeStruct) && a.count == b.count;
  for (u32 i = 0; match && i < a.count; ++i)
    match = match_logically(state, state.part(a, i), state.part(b, i), budget);
  return match;
}

}  // namespace

bool check_composite(State& state, Op op, const Type& result, std::span<const u32> in) {
  if (in.empty() && op == Op::CompositeConstruct) doubt();
  if (in.empty() || result.has(holds::kNoValue)) return false;
  u32 budget = 256;
  switch (op) {
    case Op::CompositeConstruct: check_construct(state, result, in); return true;
    case Op::VectorShuffle: check_shuffle(state, result, in); return true;
    case Op::CompositeExtract: return &follow(state, state.value(in[0]), in.subspan(1)) == &result;
    case Op::CompositeInsert:
      return in.size() > 2 && &state.value(in[1]) == &result &&
             &follow(state, result, in.subspan(2)) == &state.value(in[0]);
    case Op::VectorExtractDynamic:
      return in.size() == 2 && state.value(in[0]).is(Op::TypeVector) &&
             state.value(in[0]).element == result.id && state.value(in[1]).is_integer(1, 32);
    case Op::CopyObject: return in.size() == 1 && &state.value(in[0]) == &result;
    case Op::CopyLogical:
      return in.size() == 1 && &state.value(in[0]) != &result &&
             match_logically(state, result, state.value(in[0]), budget);
    default: return false;
  }
}

}  // namespace shale::precheck
