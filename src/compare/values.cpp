#include "compare/values.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace shale::compare {
namespace {

using Integers = Style::Integers;
using Floats = Style::Floats;

// 0.0 equals -0.0, so the sort is stable: the zero that survives must not depend on the standard
// library.
template <class T>
void sort_without_repeats(std::vector<T>& items) {
  std::ranges::stable_sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

bool is_comparison(Op op) {
  return (op >= Op::IEqual && op <= Op::FUnordGreaterThanEqual) || op == Op::Case ||
         op == Op::GlslStep;
}

}  // namespace

// Collects the shaders' constants. Those in comparisons are picked more often, because they decide
// which branches are taken.
ValueSource::ValueSource(u64 seed, std::span<const exec::Stage> stages) : random(seed) {
  std::vector<i64> deciding_integers;
  std::vector<double> deciding_floats;
  for (const exec::Stage& stage : stages) {
    const ir::Module& module = *stage.module;
    const auto add = [&](ir::Value value, std::vector<i64>& integers, std::vector<double>& floats) {
      if (value.is_literal()) integers.push_back(static_cast<i32>(module.number_of(value)));
      if (module.is(value, ir::GlobalKind::Composite) && module[value].count != 0)
        value = module[value].operands()[0];
      if (!module.is(value, ir::GlobalKind::Scalar)) return;
      const Scalar scalar = module.types[module[value].type].scalar;
      if (!is_float(scalar)) integers.push_back(module.integer_of(value));
      if (is_float(scalar) && std::isfinite(decode_float(module[value].bits, scalar)))
        floats.push_back(decode_float(module[value].bits, scalar));
    };
    for (u32 i = 0; i < module.global_count(); ++i) add(ir::Value::global(i), integers_, floats_);
    for (const ir::Function& function : module.functions) {
      for (const ir::Inst& inst : function.insts) {
        for (const ir::Value operand :
             is_comparison(inst.op) ? inst.operands() : std::span<ir::Value>())
          add(operand, deciding_integers, deciding_floats);
      }
    }
  }
  const auto weigh = [](auto& all, auto& deciding) {
    sort_without_repeats(all);
    sort_without_repeats(deciding);
    for (const size_t others = all.size(); !deciding.empty() && all.size() < others * 3;)
      all.insert(all.end(), deciding.begin(), deciding.end());
  };
  weigh(integers_, deciding_integers);
  weigh(floats_, deciding_floats);
}

Style ValueSource::next_style() {
  constexpr Style kFirst[] = {{Integers::Small, Integers::Small, Floats::Unit, Floats::Unit, 4},
                              {Integers::Same, Integers::Small, Floats::Steps, Floats::Signed, 1},
                              {Integers::Same, Integers::Any, Floats::Unit, Floats::Signed, 8},
                              {Integers::Same, Integers::Bits, Floats::Signed, Floats::Unit, 32},
                              {Integers::Powers, Integers::Any, Floats::Wide, Floats::Wide, 256},
                              {Integers::Edges, Integers::Edges, Floats::Edges, Floats::Edges, 2}};
  return styles_ < std::size(kFirst) ? kFirst[styles_++] : any_style();
}

Style ValueSource::any_style() {
  const auto floats = [&] {
    return random.one_in(4) ? Floats::Unit
                            : static_cast<Floats>(random.below(raw(Floats::Edges) + 1));
  };
  Style style{};
  style.parameters = static_cast<Integers>(random.below(raw(Integers::Any) + 1));
  style.data =
      random.one_in(3) ? Integers::Any : static_cast<Integers>(random.below(raw(Integers::Any)));
  style.parameter_floats = floats();
  style.data_floats = floats();
  style.same = random.pick({0U, 1U, 2U, 3U, 4U, 8U, 16U, 32U, 64U, 256U});
  return style;
}

u64 ValueSource::integer(Scalar scalar, Integers distribution, u32 same) {
  const u64 ones = truncate_bits(~u64{0}, scalar);
  switch (distribution) {
    case Integers::Same: return same;
    case Integers::Bits: return random.below(2);
    case Integers::Small: return 1 + random.below(4);
    case Integers::UpToSame: return random.below(same + 4);
    case Integers::Powers: return u64{1} << random.below(std::bit_width(same) + 1);
    case Integers::Constants: {
      const auto constant = static_cast<u64>(integers_[random.below(integers_.size())]);
      return constant + static_cast<u64>(random.pick({0, 0, 0, 0, 1, -1}));
    }
    case Integers::Edges:
      return random.one_in(2)
                 ? random.below(8)
                 : random.pick<u64>({0, ones, ones - 1, ones >> 1, (ones >> 1) + 1, 0xFF, 0x100,
                                     0xFFFF, 0x10000, 31, 32, ones - random.below(9)});
    default: return random.next();
  }
}

double ValueSource::real(Floats distribution, u32 same) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const double fraction = random.fraction();
  switch (distribution) {
    case Floats::Unit: return fraction;
    case Floats::Signed: return fraction * 2 - 1;
    case Floats::Wide: return fraction * 16 - 4;
    case Floats::Steps:
      return random.pick({0.0, 1.0, 1.0, 0.5, 2.0, 3.0, 4.0, 8.0, 0.25, 16.0, -1.0});
    case Floats::Constants: {
      const double constant = floats_[random.below(floats_.size())];
      return constant *
             random.pick({1.0, 1.0, 1.0, 1 + fraction / 8, 1 - fraction / 8, fraction, -1.0});
    }
    case Floats::Sizes: return random.pick({1.0 * same, 1.0 * same, 1.0 / same, fraction});
    case Floats::Magnitudes: {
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
    return random.one_in(2)
               ? std::fabs(floats_[random.below(floats_.size())])
               : std::fabs(static_cast<double>(integers_[random.below(integers_.size())]));
  };
  const double fraction = random.fraction();
  const bool is_pinned = !pinned_.empty() && random.one_in(2);
  double near = is_pinned          ? pinned_[random.below(pinned_.size())]
                : random.one_in(3) ? usual
                                   : constant();
  // A small number may be the size of a texel, or a fraction of the picture.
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
    return encode_float(real(is_data ? style.data_floats : style.parameter_floats, style.same),
                        scalar);
  // Narrow integers in bulk data are usually packed values and not indices, so any bits will do.
  const bool is_packed = is_data && bit_width(scalar) < 32 && style.data != Integers::Edges &&
                         style.data != Integers::Bits;
  return truncate_bits(integer(scalar,
                               is_packed ? Integers::Any
                               : is_data ? style.data
                                         : style.parameters,
                               style.same),
                       scalar);
}

}  // namespace shale::compare
