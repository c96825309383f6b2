#include "front/hlsl/check/overloads.h"

#include <algorithm>

#include "front/hlsl/check/expressions.h"

namespace shale::hlsl {
namespace {

// The kinds of conversion that DXC counts, from the best to the worst. A score has seven bits for
// each kind, so one conversion of a worse kind outweighs many of a better one.
enum ConversionKind : u8 {
  kSplats,
  kNarrowsCommon,
  kPromotesSource,
  kChangesTargetSign,
  kChangesSourceSign,
  kCastsTarget,
  kCastsSource,
  kTruncates,
};

constexpr u64 score_of(ConversionKind kind) { return u64{1} << 7 * kind; }

bool promotes(Base narrow, Base wide) {
  if (narrow == Base::Bool || is_literal(narrow) || is_float(narrow) != is_float(wide))
    return false;
  if (is_float(narrow))
    return narrow == Base::Float16 ? wide != narrow && wide >= Base::Half : wide > narrow;
  const bool keeps_sign = is_signed(scalar_of(narrow)) == is_signed(scalar_of(wide));
  return info(wide).bits > info(narrow).bits && (keeps_sign || !is_min_precision(narrow));
}

// Scores one of the two steps of a conversion, if that step is not a promotion.
u64 score_of_step(Base a, Base b, ConversionKind sign_change, ConversionKind cast) {
  if (a == b) return 0;
  if (a == Base::Bool || b == Base::Bool || is_min_precision(a) || is_min_precision(b) ||
      is_float(a) != is_float(b))
    return score_of(cast);
  if (is_literal(a) || is_literal(b)) return 0;
  return score_of(info(a).bits == info(b).bits ? sign_change : cast);
}

// DXC scores a conversion in two steps: from the source to the common type of source and target,
// and from there to the target.
u64 score_of_conversion(const Type* from, const Type* to) {
  to = to->plain;
  if (from == to) return 0;
  if (!from->is_arithmetic() || !to->is_numeric())
    return from->is_aggregate() && leaf_count(to) < leaf_count(from) ? score_of(kTruncates) : 0;
  const u64 shape = from->size() < to->size()   ? score_of(kSplats)
                    : from->size() > to->size() ? score_of(kTruncates)
                                                : 0;
  const Base target = underlying(to->base);
  if (from->is(Kind::Enum))
    return shape + score_of(kCastsSource) + (target == Base::Bool ? score_of(kCastsTarget) : 0);
  const Base source = underlying(from->base), common = common_base(source, target);
  return shape +
         (promotes(common, target)
              ? score_of(kNarrowsCommon)
              : score_of_step(target, common, kChangesTargetSign, kCastsTarget)) +
         (promotes(source, common)
              ? score_of(kPromotesSource)
              : score_of_step(common, source, kChangesSourceSign, kCastsSource));
}

}  // namespace

std::optional<CallCost> cost_of_call(const ExprFactory& exprs, const Function& function,
                                     TypedExprs arguments) {
  if (arguments.size() > function.inputs.size()) return std::nullopt;
  if (arguments.size() < function.inputs.size() &&
      function.inputs[arguments.size()].default_at == 0)
    return std::nullopt;
  CallCost total;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = function.inputs[i];
    const Type *given = arguments[i].type, *wanted = parameter.type->plain;
    const bool is_output = parameter.has(modifier::kOut);
    if (is_output && function.owner == nullptr && arguments[i].access != Access::Writable &&
        !given->is(Kind::Object))
      total.writes_to_rvalue = true;
    if (given == wanted) continue;
    const bool goes_in = !is_output || parameter.has(modifier::kIn);
    const bool comes_out = is_output && !(given->is(Kind::Struct) &&
                                          conversion_cost(exprs, given, wanted) != kNoConversion);
    const u64 in = goes_in ? conversion_cost(exprs, given, wanted) : 0;
    const u64 out = comes_out ? conversion_cost(exprs, wanted, given) : 0;
    if (in == kNoConversion || out == kNoConversion) return std::nullopt;
    total.conversions += std::max(in, out);
    total.score += (goes_in ? score_of_conversion(given, wanted) : 0) +
                   (comes_out ? score_of_conversion(wanted, given) : 0);
  }
  return total;
}

}  // namespace shale::hlsl
