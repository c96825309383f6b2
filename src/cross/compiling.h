#pragma once

#include <algorithm>
#include <spirv_cross/spirv_cross.hpp>

#include "base/text.h"
#include "cross/cross.h"
#include "ops/ops.h"

namespace shale::cross {

inline void choose_entry(spirv_cross::Compiler& compiler, const std::string& name) {
  const auto entries = compiler.get_entry_points_and_stages();
  if (entries.size() == 1) return;
  std::string names;
  for (const spirv_cross::EntryPoint& entry : entries) {
    if (entry.name == name) return compiler.set_entry_point(entry.name, entry.execution_model);
    names += formatted("{}'{}'", names.empty() ? "" : ", ", entry.name);
  }
  throw Refusal{
      formatted("the module has the entry points {}; choose one with -fentry-point", names)};
}

// SPIRV-Cross moves an expression to its use, which can be an arm of `?:` or the right of `&&`.
// Only some lanes run those, so what needs its neighbours gets a variable, as does what is computed
// for such a place.
template <class Base>
class KeepingOrder : public Base {
 public:
  explicit KeepingOrder(std::vector<u32> words) : Base(std::move(words)) {
    // SPIRV-Cross does not know the width of one of these as a selector.
    this->ir.template for_each_typed_id<spirv_cross::SPIRConstantOp>(
        [&](u32 id, const spirv_cross::SPIRConstantOp& constant) {
          this->ir.load_type_width[id] = this->get_type(constant.basetype).width;
        });
    std::vector<bool> is_computed(this->ir.ids.size());
    this->ir.template for_each_typed_id<spirv_cross::SPIRBlock>(
        [&](u32, const spirv_cross::SPIRBlock& block) {
          for (const spirv_cross::Instruction& inst : block.ops) {
            const std::optional<Op> op = find_op(OpOrigin::Core, inst.op);
            if (!op || !traits(*op).has_result) continue;
            const u32* operands = this->stream(inst);
            is_computed[operands[1]] = op != Op::Load && op != Op::CompositeExtract;
            if (traits(*op).effect == Effect::Convergent)
              this->forced_temporaries.insert(operands[1]);
            const u32 end = op == Op::Select                              ? 5
                            : op == Op::LogicalAnd || op == Op::LogicalOr ? 4
                                                                          : 0;
            for (u32 arm = 3; arm < end; ++arm) {
              if (is_computed[operands[arm]]) this->forced_temporaries.insert(operands[arm]);
            }
          }
        });
  }
};

// In numbers.cpp. SPIRV-Cross writes every digit of a float; this leaves those that tell it apart.
std::string with_short_numbers(std::string_view code);

template <class Compiler, class Body, class... Extra>
std::string with_compiler(const Module& module, Body body, const Extra&... extra) try {
  Compiler compiler(std::vector<u32>(module.words.begin(), module.words.end()), extra...);
  return body(compiler);
} catch (const spirv_cross::CompilerError& error) {
  throw Refusal{formatted("SPIRV-Cross says: {}", error.what())};
}

}  // namespace shale::cross
