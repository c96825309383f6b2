#include "front/glsl/check/attributes.h"

#include <bit>
#include <string_view>
#include <utility>

#include "base/name_table.h"

namespace shale::glsl {
namespace {

using spv::LoopControl;

enum class Subject : u8 { Selection, Loop, LoopWithCount, Function, Stage };

struct AttributeRow {
  std::string_view name;
  Subject subject;
  u32 value;
  Extension extension = EXT_control_flow_attributes;
  u32 spirv_minor = 0;  // in an earlier version of SPIR-V the hint is dropped
};

constexpr AttributeRow kAttributeRows[] = {
    {"flatten", Subject::Selection, raw(spv::SelectionControl::Flatten)},
    {"branch", Subject::Selection, raw(spv::SelectionControl::DontFlatten)},
    {"dont_flatten", Subject::Selection, raw(spv::SelectionControl::DontFlatten)},
    {"unroll", Subject::Loop, raw(LoopControl::Unroll)},
    {"loop", Subject::Loop, raw(LoopControl::DontUnroll)},
    {"dont_unroll", Subject::Loop, raw(LoopControl::DontUnroll)},
    {"dependency_infinite", Subject::Loop, raw(LoopControl::DependencyInfinite),
     EXT_control_flow_attributes, 1},
    {"dependency_length", Subject::LoopWithCount, raw(LoopControl::DependencyLength),
     EXT_control_flow_attributes, 1},
    {"min_iterations", Subject::LoopWithCount, raw(LoopControl::MinIterations),
     EXT_control_flow_attributes, 4},
    {"max_iterations", Subject::LoopWithCount, raw(LoopControl::MaxIterations),
     EXT_control_flow_attributes, 4},
    {"iteration_multiple", Subject::LoopWithCount, raw(LoopControl::IterationMultiple),
     EXT_control_flow_attributes, 4},
    {"peel_count", Subject::LoopWithCount, raw(LoopControl::PeelCount), EXT_control_flow_attributes,
     4},
    {"partial_count", Subject::LoopWithCount, raw(LoopControl::PartialCount),
     EXT_control_flow_attributes, 4},
    {"inline", Subject::Function, raw(spv::FunctionControl::Inline),
     EXT_function_control_attributes},
    {"noinline", Subject::Function, raw(spv::FunctionControl::DontInline),
     EXT_function_control_attributes},
    {"maximally_reconverges", Subject::Stage, raw(spv::ExecutionMode::MaximallyReconvergesKHR),
     EXT_maximal_reconvergence},
    {"subgroup_uniform_control_flow", Subject::Stage,
     raw(spv::ExecutionMode::SubgroupUniformControlFlowKHR), EXT_subgroup_uniform_control_flow},
};
constexpr NameTable kAttributeTable(kAttributeRows);

}  // namespace

void check_attributes_agree(const Environment& env, const Attributes& attributes, Loc loc) {
  constexpr u32 kOpposites = 3;  // the two lowest bits of each mask are opposites
  constexpr u32 kNeedUnrolling = raw(LoopControl::PeelCount) | raw(LoopControl::PartialCount);
  if (attributes.selection == kOpposites || attributes.function == kOpposites ||
      (attributes.loop & kOpposites) == kOpposites ||
      ((attributes.loop & raw(LoopControl::DontUnroll)) != 0 &&
       (attributes.loop & kNeedUnrolling) != 0)) {
    env.error(loc, "these attributes contradict each other");
  }
}

void apply_attribute(const ExprBuilder& builder, ShaderInterface& shader, Attributes& attributes,
                     const pp::Token& name, Exprs arguments) {
  const std::string_view text = builder.env.text(name.name);
  if (text == "multiple_wait_queuesQCOM" && arguments.size() <= 1) {
    const i64 count =
        arguments.empty() ? 0 : builder.integer_value(arguments[0], "this count").value_or(1);
    if (!arguments.empty() && count < 1)
      builder.env.error(arguments[0]->loc, "this count is too small");
    if (builder.env.require(with(QCOM_multiple_wait_queues), name.loc, text))
      attributes.wait_queues = static_cast<u32>(count);
    return;
  }
  const AttributeRow* row = kAttributeTable.find(text);
  if (row == nullptr || arguments.size() != (row->subject == Subject::LoopWithCount ? 1 : 0)) {
    return builder.env.diagnostics.warning(
        name.loc, "attribute '{}' is unknown or has the wrong arguments, and is ignored", text);
  }
  if (!builder.env.require(with(row->extension), name.loc, text) ||
      builder.module.spirv_minor < row->spirv_minor)
    return;
  switch (row->subject) {
    case Subject::Selection: attributes.selection |= row->value; break;
    case Subject::Function: attributes.function |= row->value; break;
    case Subject::Stage:
      shader.stage().modes.push_back({spv::ExecutionMode{row->value}, {}});
      break;
    case Subject::LoopWithCount: {
      const i64 count = builder.integer_value(arguments[0], "this count").value_or(1);
      if (count < ((row->value &
                    (raw(LoopControl::IterationMultiple) | raw(LoopControl::DependencyLength))) != 0
                       ? 1
                       : 0))
        builder.env.error(arguments[0]->loc, "this count is too small");
      attributes.loop_operands[std::countr_zero(row->value)] = static_cast<u32>(count);
      [[fallthrough]];
    }
    case Subject::Loop: attributes.loop |= row->value; break;
  }
}

std::span<const ir::Value> selection_controls(const Environment& env,
                                              const Attributes& attributes) {
  return env.arena.copy<ir::Value>({{ir::Value::literal(attributes.selection)}});
}

std::span<const ir::Value> loop_controls(TypeTable& types, const Attributes& attributes,
                                         LoopPragmas& pragmas) {
  const std::optional<u32> count = std::exchange(pragmas.next_unroll_count, std::nullopt);
  const u32 by_pragma = !count ? pragmas.default_control
                               : raw(count == 1 ? LoopControl::DontUnroll : LoopControl::Unroll);
  ir::ValueVector controls{ir::Value::literal(attributes.loop != 0 ? attributes.loop : by_pragma)};
  if (attributes.loop == 0 && count > 1) controls.push_back(ir::Value::literal(*count));
  for (u32 bit = std::countr_zero(raw(LoopControl::DependencyLength));
       bit < attributes.loop_operands.size(); ++bit) {
    if ((attributes.loop >> bit & 1) != 0)
      controls.push_back(types.module.literal(attributes.loop_operands[bit]));
  }
  if (attributes.wait_queues) {
    // The count from `#pragma unroll` is an operand that only shale's IR has. Drop it, or it would
    // take the place of the number of wait queues.
    if (attributes.loop == 0) controls = {controls[0]};
    controls[0] =
        ir::Value::literal(controls[0].index() | raw(LoopControl::MultipleWaitQueuesQCOM));
    controls.push_back(types.module.literal(*attributes.wait_queues));
    types.module.capabilities.push_back(raw(spv::Capability::MultipleWaitQueuesQCOM));
  }
  return types.env.arena.copy<ir::Value>(controls);
}

}  // namespace shale::glsl
