#include "front/hlsl/interface/execution_modes.h"

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>

#include "front/hlsl/builtins/inline_spirv.h"

namespace shale::hlsl {
namespace {

using Mode = spv::ExecutionMode;
using Choices = std::initializer_list<std::pair<std::string_view, Mode>>;

class ModeCollector {
 public:
  ModeCollector(Lowering& lowering, const Entry& entry, ir::EntryPoint& made)
      : lowering_(lowering), exprs_(lowering.exprs), entry_(entry), made_(made) {}

  void collect(const Signature& inputs, const Signature& outputs) {
    switch (entry_.stage) {
      case Stage::TessControl: hull(); break;
      case Stage::TessEvaluation: domain(); break;
      case Stage::Geometry: geometry(); break;
      case Stage::Fragment: pixel(inputs, outputs); break;
      case Stage::Mesh: mesh(); [[fallthrough]];
      case Stage::Task:
      case Stage::Compute: workgroup(); break;
      default: break;
    }
    if (exprs_.options.reconverges) add(Mode::MaximallyReconvergesKHR);
    if (exprs_.options.all_precise) add(Mode::SignedZeroInfNanPreserve, 32);
    if (exprs_.options.denormals) {
      add(*exprs_.options.denormals, 32);
      exprs_.module.floats_with_modes |= ir::holds::scalar(Scalar::F32);
    }
    for (const Attribute* given = entry_.function->declared.attributes; given != nullptr;
         given = given->next) {
      if (given->name == "vk::spvexecutionmode")
        made_.modes.push_back(raw_mode(exprs_, given->arguments, false, given->loc));
      if (given->name == "wavesize")
        exprs_.warn("vk-ignored-features", given->loc,
                    "a module cannot ask for a wave size; set it when the pipeline is made");
    }
    add_raw_requirements(exprs_, entry_.function->declared.attributes);
  }

 private:
  const Attribute* attribute(std::string_view name) const {
    return entry_.function->declared.attribute(name);
  }
  // The argument of a required attribute.
  u32 number(std::string_view name, u32 most) {
    const Attribute& given = required_attribute(exprs_, entry_, name);
    const u32 value = exprs_.number_in(given);
    if (value > most) exprs_.fail(given.loc, "'{}' is at most {}", name, most);
    return value;
  }
  void add(Mode mode) { made_.modes.push_back({mode, {}}); }
  void add(Mode mode, u32 operand) {
    made_.modes.push_back({mode, exprs_.module.keep({exprs_.module.literal(operand)})});
  }

  // The mode that the string of a required attribute selects.
  Mode choose(std::string_view name, Choices choices) {
    const Attribute& given = required_attribute(exprs_, entry_, name);
    const std::string text = lower_case(exprs_.string_in(given));
    std::string names;
    for (const auto& [choice, mode] : choices) {
      if (choice == text) return mode;
      names += formatted("{}{}", names.empty() ? "" : ", ", choice);
    }
    exprs_.fail(given.loc, "here '{}' takes one of: {}", name, names);
  }

  // Adds the mode of whichever attribute is present. The attributes are mutually exclusive.
  void add_mode_if_present(Choices choices) {
    const Attribute* first = nullptr;
    for (const auto& [name, mode] : choices) {
      const Attribute* given = attribute(name);
      if (given == nullptr) continue;
      if (first != nullptr)
        exprs_.fail(given->loc, "'{}' does not go with '{}'", name, first->name);
      first = given;
      add(mode);
    }
  }

  // The only parameter with one of these modifiers, or null.
  const Parameter* parameter_with(u32 modifiers) const {
    const Parameter* found = nullptr;
    for (const Parameter& parameter : entry_.function->inputs) {
      if (!parameter.has(modifiers)) continue;
      if (found != nullptr)
        exprs_.fail(parameter.loc, "the entry point already has such a parameter, '{}'",
                    exprs_.text(found->name));
      found = &parameter;
    }
    return found;
  }

  void domain() {
    add(choose("domain",
               {{"tri", Mode::Triangles}, {"quad", Mode::Quads}, {"isoline", Mode::Isolines}}));
  }

  void hull() {
    domain();
    add(choose("partitioning", {{"integer", Mode::SpacingEqual},
                                {"fractional_even", Mode::SpacingFractionalEven},
                                {"fractional_odd", Mode::SpacingFractionalOdd}}));
    const Mode order = choose("outputtopology", {{"point", Mode::PointMode},
                                                 {"line", Mode::Isolines},
                                                 {"triangle_cw", Mode::VertexOrderCw},
                                                 {"triangle_ccw", Mode::VertexOrderCcw}});
    if (order != Mode::Isolines) add(order);  // lines have no winding, so they need no mode
    add(Mode::OutputVertices, number("outputcontrolpoints", 32));
  }

  Mode primitive_of(const Parameter& input) const {
    using namespace modifier;
    const auto [mode, vertices] = input.has(kPoint)      ? std::pair(Mode::InputPoints, 1U)
                                  : input.has(kLine)     ? std::pair(Mode::InputLines, 2U)
                                  : input.has(kTriangle) ? std::pair(Mode::Triangles, 3U)
                                  : input.has(kLineAdj)
                                      ? std::pair(Mode::InputLinesAdjacency, 4U)
                                      : std::pair(Mode::InputTrianglesAdjacency, 6U);
    if (input.type->length() != vertices)
      exprs_.fail(input.loc, "this primitive has {} vertices", vertices);
    return mode;
  }

  void geometry() {
    add(Mode::OutputVertices, number("maxvertexcount", 1024));
    add(Mode::Invocations, attribute("instance") != nullptr ? number("instance", 127) : 1);
    std::optional<Mode> primitive;
    for (const Parameter& input : entry_.function->inputs) {
      if (!input.has(modifier::kPrimitiveKind)) continue;
      if (primitive && primitive != primitive_of(input))
        exprs_.fail(input.loc, "an earlier parameter names another primitive");
      primitive = primitive_of(input);
    }
    if (!primitive || lowering_.streams.empty())
      exprs_.fail(
          entry_.function->loc,
          "a geometry shader takes a primitive, such as 'triangle Vertex v[3]', and a stream");
    add(*primitive);
    const std::string_view stream = lowering_.streams[0]->stream->object->name;
    add(stream == "PointStream"  ? Mode::OutputPoints
        : stream == "LineStream" ? Mode::OutputLineStrip
                                 : Mode::OutputTriangleStrip);
  }

  void pixel(const Signature& inputs, const Signature& outputs) {
    add(Mode::OriginUpperLeft);
    add_mode_if_present({{"earlydepthstencil", Mode::EarlyFragmentTests}});
    add_mode_if_present({{"vk::post_depth_coverage", Mode::PostDepthCoverage}});
    add_mode_if_present({{"vk::early_and_late_tests", Mode::EarlyAndLateFragmentTestsAMD}});
    add_mode_if_present({{"vk::depth_unchanged", Mode::DepthUnchanged}});
    add_mode_if_present({{"vk::stencil_ref_unchanged_front", Mode::StencilRefUnchangedFrontAMD},
                         {"vk::stencil_ref_greater_equal_front", Mode::StencilRefGreaterFrontAMD},
                         {"vk::stencil_ref_less_equal_front", Mode::StencilRefLessFrontAMD}});
    add_mode_if_present({{"vk::stencil_ref_unchanged_back", Mode::StencilRefUnchangedBackAMD},
                         {"vk::stencil_ref_greater_equal_back", Mode::StencilRefGreaterBackAMD},
                         {"vk::stencil_ref_less_equal_back", Mode::StencilRefLessBackAMD}});
    const bool is_greater = outputs.has(ir::SystemValue::DepthGreaterEqual),
               is_less = outputs.has(ir::SystemValue::DepthLessEqual);
    const int depths = int{is_greater} + int{is_less} + int{outputs.has(ir::SystemValue::Depth)};
    if (depths > 1) exprs_.fail(entry_.function->loc, "a pixel shader can write only one depth");
    if (depths == 1) add(Mode::DepthReplacing);
    if (is_greater || is_less) add(is_greater ? Mode::DepthGreater : Mode::DepthLess);
    if (outputs.has(ir::SystemValue::StencilRef)) add(Mode::StencilRefReplacingEXT);
    if (!lowering_.shader.interface.resources.uses_ordered_views) return;
    add(inputs.is_per_sample()                     ? Mode::SampleInterlockOrderedEXT
        : inputs.has(ir::SystemValue::ShadingRate) ? Mode::ShadingRateInterlockOrderedEXT
                                                   : Mode::PixelInterlockOrderedEXT);
  }

  void mesh() {
    const Mode topology = choose("outputtopology", {{"point", Mode::OutputPoints},
                                                    {"line", Mode::OutputLinesEXT},
                                                    {"triangle", Mode::OutputTrianglesEXT}});
    add(topology);
    const Parameter *vertices = parameter_with(modifier::kVertices),
                    *indices = parameter_with(modifier::kIndices),
                    *primitives = parameter_with(modifier::kPrimitives);
    if (vertices == nullptr || indices == nullptr)
      exprs_.fail(entry_.function->loc,
                  "a mesh shader needs 'out vertices' and 'out indices' parameters");
    const u32 corners = topology == Mode::OutputPoints     ? 1
                        : topology == Mode::OutputLinesEXT ? 2
                                                           : 3;
    if (indices->type->element->size() != corners)
      exprs_.fail(indices->loc, "each of these primitives has {} indices", corners);
    if (primitives != nullptr && primitives->type->length() != indices->type->length())
      exprs_.fail(primitives->loc, "there must be as many primitives as indices");
    add(Mode::OutputVertices, vertices->type->length());
    add(Mode::OutputPrimitivesEXT, indices->type->length());
  }

  void workgroup() {
    const Attribute& given = required_attribute(exprs_, entry_, "numthreads");
    // A size may be a specialization constant, in which case its default value is checked.
    ir::Module& module = exprs_.module;
    ValueVector sizes, defaults;
    for (const TypedExpr& size : given.arguments) {
      const bool is_specialized =
          size.node->is(ExprKind::Constant) && !is_constant(size) && size.type->ir == ir::kUint;
      sizes.push_back(is_specialized
                          ? size.node->value
                          : module.uint32(exprs_.unsigned_value(size, "a number of threads")));
      defaults.push_back(module.unspecialized(sizes.back()));
      if (module[defaults.back()].bits == 0)
        exprs_.fail(size.loc, "a number of threads cannot be 0");
    }
    constexpr ir::TypeId kType = ir::numeric_type(Scalar::U32, 3);
    const Value fixed = module.composite(kType, defaults);
    made_.workgroup_size = std::ranges::equal(sizes, defaults)
                               ? fixed
                               : module.spec_operation(Op::CompositeConstruct, kType, sizes, fixed);
  }

  const Lowering& lowering_;
  ExprFactory& exprs_;
  const Entry& entry_;
  ir::EntryPoint& made_;
};

}  // namespace

void add_execution_modes(Lowering& lowering, const Entry& entry, const Signature& inputs,
                         const Signature& outputs, ir::EntryPoint& made) {
  ModeCollector(lowering, entry, made).collect(inputs, outputs);
}

}  // namespace shale::hlsl
