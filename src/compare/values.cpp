#include "compare/values.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace shale::compare {
namespace {

using Wholes = Style::Wholes;
using Reals = Style::Reals;

// The sort is stable because 0.0 equals -0.0, and every standard library must keep the same one.
template <class T>
void sort_without_repeats(std::vector<T>& items) {
  std::ranges::stable_sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

bool decides(Op op) {
  return (op >= Op::IEqual && op <= Op::FUnordGreaterThanEqual) || op == Op::Case ||
         op == Op::GlslStep;
}

}  // namespace

// Constants that are compared with count for more: they are the ones that open branches.
ValueSource::ValueSource(u64 seed, std::span<const exec::Stage> stages) : random(seed) {
  std::vector<i64> deciding_wholes;
  std::vector<double> deciding_reals;
  for (const exec::Stage& stage : stages) {
    const ir::Module& module = *stage.module;
    const auto add = [&](ir::Value value, std::vector<i64>& wholes, std::vector<double>& reals) {
      if (value.is_literal()) wholes.push_back(static_cast<i32>(module.number_of(value)));
      if (module.is(value, ir::GlobalKind::Composite) && module[value].count != 0)
        value = module[value].operands()[0];
      if (!module.is(value, ir::GlobalKind::Scalar)) return;
      const Scalar scalar = module.types[module[value].type].scalar;
      if (!is_float(scalar)) wholes.push_back(module.integer_of(value));
      if (is_float(scalar) && std::isfinite(decode_float(module[value].bits, scalar)))
        reals.push_back(decode_float(module[value].bits, scalar));
    };
    for (u32 i = 0; i < module.global_count(); ++i) add(ir::Value::global(i), wholes_, reals_);
    for (const ir::Function& function : module.functions) {
      for (const ir::Inst& inst : function.insts) {
        for (const ir::Value operand : decides(inst.op) ? inst.operands() : std::span<ir::Value>())
          add(operand, deciding_wholes, deciding_reals);
      }
    }
  }
  const auto weigh = [](auto& all, auto& deciding) {
    sort_without_repeats(all);
    sort_without_repeats(deciding);
    for (const size_t others = all.size(); !deciding.empty() && all.size() < others * 3;)
      all.insert(all.end(), deciding.begin(), deciding.end());
  };
  weigh(wholes_, deciding_wholes);
  weigh(reals_, deciding_reals);
}

Style ValueSource::next_style() {
  constexpr Style kFirst[] = {{Wholes::Small, Wholes::Small, Reals::Unit, Reals::Unit, 4},
                              {Wholes::Same, Wholes::Small, Reals::Steps, Reals::Signed, 1},
                              {Wholes::Same, Wholes::Any, Reals::Unit, Reals::Signed, 8},
                              {Wholes::Same, Wholes::Bits, Reals::Signed, Reals::Unit, 32},
                              {Wholes::Powers, Wholes::Any, Reals::Wide, Reals::Wide, 256},
                              {Wholes::Edges, Wholes::Edges, Reals::Edges, Reals::Edges, 2}};
  return styles_ < std::size(kFirst) ? kFirst[styles_++] : any_style();
}

Style ValueSource::any_style() {
  const auto reals = [&] {
    return random.one_in(4) ? Reals::Unit : static_cast<Reals>(random.below(raw(Reals::Edges) + 1));
  };
  Style style{};
  style.parameters = static_cast<Wholes>(random.below(raw(Wholes::Any) + 1));
  style.data = random.one_in(3) ? Wholes::Any : static_cast<Wholes>(random.below(raw(Wholes::Any)));
  style.parameter_reals = reals();
  style.data_reals = reals();
  style.same = random.pick({0U, 1U, 2U, 3U, 4U, 8U, 16U, 32U, 64U, 256U});
  return style;
}

u64 ValueSource::whole(Scalar scalar, Wholes lean, u32 same) {
  const u64 ones = truncate_bits(~u64{0}, scalar);
  switch (lean) {
    case Wholes::Same: return same;
    case Wholes::Bits: return random.below(2);
    case Wholes::Small: return 1 + random.below(4);
    case Wholes::UpToSame: return random.below(same + 4);
    case Wholes::Powers: return u64{1} << random.below(std::bit_width(same) + 1);
    case Wholes::Constants: {
      const auto constant = static_cast<u64>(wholes_[random.below(wholes_.size())]);
      return constant + static_cast<u64>(random.pick({0, 0, 0, 0, 1, -1}));
    }
    case Wholes::Edges:
      return random.one_in(2)
                 ? random.below(8)
                 : random.pick<u64>({0, ones, ones - 1, ones >> 1, (ones >> 1) + 1, 0xFF, 0x100,
                                     0xFFFF, 0x10000, 31, 32, ones - random.below(9)});
    default: return random.next();
  }
}

double ValueSource::real(Reals lean, u32 same) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const double fraction = random.fraction();
  switch (lean) {
    case Reals::Unit: return fraction;
    case Reals::Signed: return fraction * 2 - 1;
    case Reals::Wide: return fraction * 16 - 4;
    case Reals::Steps:
      return random.pick({0.0, 1.0, 1.0, 0.5, 2.0, 3.0, 4.0, 8.0, 0.25, 16.0, -1.0});
    case Reals::Constants: {
      const double constant = reals_[random.below(reals_.size())];
      return constant *
             random.pick({1.0, 1.0, 1.0, 1 + fraction / 8, 1 - fraction / 8, fraction, -1.0});
    }
    case Reals::Sizes: return random.pick({1.0 * same, 1.0 * same, 1.0 / same, fraction});
    case Reals::Magnitudes: {
      const int exponent = static_cast<int>(random.below(20)) - 10;
      return std::ldexp(random.one_in(4) ? -0.5 - fraction : 0.5 + fraction, exponent);
    }
    default:
      if (!random.one_in(3)) return fraction * 4 - 2;
      return random.pick({0.0, -0.0, 1.0, -1.0, kInfinity, -kInfinity,
                          std::numeric_limits<double>::quiet_NaN(), 0x1p-149, 0x1p-126,
                          0x1.FFFFFEp127, 0x1p24, 0x1p31, 65504.0, 0.5});
  }
}

void ValueSource::add_pinned(double number) {
  if (std::isfinite(number) && number != 0) pinned_.push_back(std::fabs(number));
}

u32 ValueSource::coordinate(u32 usual, u32 end) {
  const auto constant = [&] {
    return random.one_in(2) ? std::fabs(reals_[random.below(reals_.size())])
                            : std::fabs(static_cast<double>(wholes_[random.below(wholes_.size())]));
  };
  const double fraction = random.fraction();
  const bool is_pinned = !pinned_.empty() && random.one_in(2);
  double near = is_pinned          ? pinned_[random.below(pinned_.size())]
                : random.one_in(3) ? usual
                                   : constant();
  // A small number may be the size of a texel, or a share of the picture.
  if (near < 1 && near > 0) near = random.one_in(2) ? 1 / near : near * usual;
  if (is_pinned || near == usual) {
    const double share = constant();
    near *= random.pick({1.0, fraction, fraction, share < 1 ? share : fraction});
  } else {
    near *= random.pick({1.0, 1.0, 1.0, 1.0, fraction, 1 + fraction});
  }
  near = std::max(near + random.pick({0, 0, 0, 1, -1}), 0.0);
  return static_cast<u32>(near < end ? near : fraction * std::min(usual, end));
}

u64 ValueSource::value(Scalar scalar, const Style& style, bool is_data) {
  if (scalar == Scalar::Bool) return random.below(2);
  if (is_float(scalar))
    return encode_float(real(is_data ? style.data_reals : style.parameter_reals, style.same),
                        scalar);
  // Narrow numbers in bulk are seldom indices.
  const bool is_packed = is_data && bit_width(scalar) < 32 && style.data != Wholes::Edges &&
                         style.data != Wholes::Bits;
  return truncate_bits(whole(scalar,
                             is_packed ? Wholes::Any
                             : is_data ? style.data
                                       : style.parameters,
                             style.same),
                       scalar);
}

}  // namespace shale::compare
