#include "compare/declarations.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "base/text.h"
#include "compare/precision.h"
#include "job/numbers.h"
#include "ops/enumerant_name.h"

namespace shale::compare {
namespace {

using exec::Descriptor;
using exec::Varying;
using ir::Inst;

constexpr const char* kSides[] = {"first", "second"};

constexpr const char* kPrecisionAdvice =
    "mediump, lowp and min16 values are run in 32 bits, where a GPU may use 16; to compare the "
    "rest, give both shaders the same precision";
constexpr const char* kQualifierAdvice =
    "running does not show what that changes; to compare the rest, make it the same in both";

class DeclarationComparer {
 public:
  DeclarationComparer(const Plan& plan, std::span<const exec::Stage, 2> stages,
                      std::span<const Code, 2> code, const Options& options)
      : plan_(plan),
        stages_(stages),
        code_(code),
        relation_(options.relation),
        hlsl_source_(options.hlsl_source) {}

  std::vector<Doubt> run() {
    compare_precision();
    compare_varyings(plan_.interface(0).inputs, plan_.interface(1).inputs, true);
    compare_varyings(plan_.interface(0).outputs, plan_.interface(1).outputs, false);
    compare_modes();
    compare_resources();
    compare_constant_ids();
    if (relation_ == Relation::SameLanguage) compare_marks();
    return std::move(doubts_);
  }

 private:
  // Adds a doubt if only one shader has a property. `property` is a clause, such as "'x' is flat".
  void compare(bool first, bool second, const std::string& property,
               const char* advice = kQualifierAdvice, Loc loc = Loc::None) {
    const u32 side = first ? 0 : 1;
    if (first == second || !advised_.insert(advice).second) return;
    doubts_.push_back(
        {formatted("{} only in the {} shader", property, kSides[side]), advice, side, loc});
  }

  // A compiler may compute more precisely than it was asked to.
  void compare_relaxed(bool first, bool second, const std::string& subject, Loc loc = Loc::None) {
    if (relation_ != Relation::Compiled || second)
      compare(first, second, subject + " has reduced precision", kPrecisionAdvice, loc);
  }

  void compare_precision() {
    for (const size_t side : {1U, 0U}) {
      if (side == hlsl_source_) continue;
      if (const Inst* inst = find_less_precise(code_[side], code_[1 - side], relation_))
        compare_relaxed(side == 0, side == 1, "a value", inst->loc);
    }
  }

  const ir::Declaration& declaration(size_t side, ir::Value variable) const {
    return code_[side].module.declaration_of(variable);
  }

  // Compares the value of a decoration on a variable of each shader.
  void compare_number(ir::Value first, ir::Value second, spv::Decoration kind,
                      const std::string& property) {
    const ir::Decoration *a = declaration(0, first).find(kind),
                         *b = declaration(1, second).find(kind);
    if (a == nullptr || b == nullptr) return;
    const u32 number = code_[0].module.number_of(a->operands[0]);
    compare(true, number == code_[1].module.number_of(b->operands[0]),
            formatted("{} {}", property, number));
  }

  // If a constant's id has changed, an application that sets it would reach only one of the
  // shaders.
  void compare_constant_ids() {
    const std::vector<exec::SpecConstant> seconds = exec::spec_constants_of(code_[1].module);
    for (const exec::SpecConstant& a : exec::spec_constants_of(code_[0].module)) {
      const auto is_namesake = [&](const exec::SpecConstant& b) { return b.name == a.name; };
      if (a.name.empty() || std::ranges::none_of(seconds, is_namesake)) continue;
      compare(
          true,
          std::ranges::any_of(
              seconds, [&](const exec::SpecConstant& b) { return is_namesake(b) && b.id == a.id; }),
          formatted("the specialization constant '{}' has the id {}", a.name, a.id));
    }
  }

  // Compares whatever connects an input or an output to the application or to the next stage.
  void compare_connections(const Varying& a, const Varying& b, const std::string& subject,
                           bool is_colour) {
    using enum spv::Decoration;
    compare_number(a.variable, b.variable, XfbBuffer, subject + " is captured in buffer");
    compare_number(a.variable, b.variable, Offset, subject + " is captured at offset");
    compare_number(a.variable, b.variable, XfbStride, subject + " is captured with stride");
    const ir::Declaration &first = declaration(0, a.variable), &second = declaration(1, b.variable);
    const bool is_semantic = first.name.find(".var.") != std::string_view::npos;
    if (is_semantic && !is_colour) {
      const auto semantic = [](std::string_view name) {
        const std::string text = lower_case(name);
        return std::isdigit(static_cast<unsigned char>(text.back())) != 0 ? text : text + '0';
      };
      compare(true, second.name.empty() || semantic(first.name) == semantic(second.name),
              subject + " has that semantic");
    }
    if (is_colour || plan_.interface(0).model == spv::ExecutionModel::Vertex)
      compare(is_signed(a.format.scalar), is_signed(b.format.scalar), subject + " is signed");
    const bool is_block = a.name != first.name || b.name != second.name;
    if (first.location_assigned && second.location_assigned && !is_colour && !is_semantic &&
        !is_block)
      compare(true, a.name == b.name, subject + ", which states no location, has that name");
  }

  void compare_varyings(std::span<const Varying> firsts, std::span<const Varying> seconds,
                        bool is_input) {
    const bool is_vertex = plan_.interface(0).model == spv::ExecutionModel::Vertex;
    for (const Varying& a : firsts) {
      const auto b = std::ranges::find(seconds, a.slot, &Varying::slot);
      if (b == seconds.end()) continue;
      const std::string subject = formatted("the {} '{}'", is_input ? "input" : "output", a.name);
      if (!is_input) compare(a.is_invariant, b->is_invariant, subject + " is invariant");
      if (jobs::built_in_at(a.slot)) continue;
      if (relation_ == Relation::SameLanguage)
        compare_connections(a, *b, subject, !is_vertex && !is_input);
      // A compiler has no say in the precision of gl_FragColor: ES 1.00 fixes it.
      if (relation_ != Relation::Compiled || !b->name.starts_with("gl_"))
        compare_relaxed(a.is_relaxed, b->is_relaxed, subject);
      compare(bit_width(a.format.scalar) < 32, bit_width(b->format.scalar) < 32,
              subject + " has fewer than 32 bits");
      // Vulkan uses only the fragment shader's interpolation qualifiers, so compilers differ in
      // which they keep on a vertex shader's outputs.
      if (is_vertex == is_input || (is_vertex && relation_ != Relation::SameLanguage)) continue;
      compare(a.is_flat, b->is_flat, subject + " is flat");
      compare(!a.has_perspective, !b->has_perspective, subject + " is noperspective");
      compare(a.is_centroid, b->is_centroid, subject + " is interpolated at the centroid");
      compare(a.is_per_sample, b->is_per_sample, subject + " is interpolated for each sample");
    }
  }

  // Returns the execution modes, except those whose effect a run shows.
  std::set<std::string> modes_of(size_t side) const {
    using enum spv::ExecutionMode;
    constexpr spv::ExecutionMode kRun[] = {
        LocalSize,          LocalSizeId,    OriginUpperLeft,       OriginLowerLeft,
        PixelCenterInteger, DepthReplacing, StencilRefReplacingEXT};
    std::set<std::string> modes;
    for (const ir::ExecutionMode& mode : stages_[side].entry->modes) {
      if (std::ranges::count(kRun, mode.kind) != 0) continue;
      std::string text = enumerant_name(spv::OperandKind::ExecutionMode, raw(mode.kind));
      for (const ir::Value operand : mode.operands) {
        if (operand.is_literal()) text += formatted(" {}", code_[side].module.number_of(operand));
      }
      modes.insert(std::move(text));
    }
    return modes;
  }

  void compare_modes() {
    const std::set<std::string> modes[] = {modes_of(0), modes_of(1)};
    for (const std::set<std::string>& side : modes) {
      for (const std::string& mode : side)
        compare(modes[0].contains(mode), modes[1].contains(mode),
                formatted("the execution mode {} is set", mode));
    }
  }

  // The memory qualifiers and the initial values of a resource and of its members.
  struct Declared {
    u16 memory;
    u64 initializers;
  };
  Declared declared(size_t side, const Descriptor& descriptor) const {
    const ir::Module& module = code_[side].module;
    const ir::Declaration& variable = module.declaration_of(descriptor.variable);
    Declared all{variable.memory,
                 variable.initializer ? hash_of_global(module, variable.initializer) : 0};
    if (!module.types[descriptor.type].is(ir::TypeKind::Struct)) return all;
    for (const ir::Member& member : module.types.struct_of(descriptor.type).members) {
      all.memory |= member.memory;
      if (member.initializer)
        all.initializers = hash_mix(all.initializers, hash_of_global(module, member.initializer));
    }
    return all;
  }

  // Whether one of the side's variables at `view`'s binding has the format of `view`. Several
  // variables may share a binding, each with a format of its own.
  bool has_view_like(size_t side, const Descriptor& view) const {
    return std::ranges::any_of(plan_.interface(side).descriptors, [&](const Descriptor& each) {
      return each.place() == view.place() && each.shape.format == view.shape.format;
    });
  }

  void compare_resources() {
    for (const Descriptor& a : plan_.interface(0).descriptors) {
      for (const Descriptor& b : plan_.interface(1).descriptors) {
        const bool is_same = a.binding_assigned || b.binding_assigned
                                 ? a.label() == b.label()
                                 : a.place() == b.place() && (relation_ != Relation::SameLanguage ||
                                                              a.label() == b.label());
        if (!is_same) continue;
        const std::string subject = formatted("'{}'", a.label());
        if (relation_ == Relation::SameLanguage && a.has_sampler() == b.has_sampler())
          compare(true, a.kind == b.kind, subject + " is that kind of resource");
        if (a.binding_class != b.binding_class) continue;
        compare_number(a.variable, b.variable, spv::Decoration::InputAttachmentIndex,
                       subject + " is the input attachment");
        if (a.shape.format != spv::ImageFormat::Unknown &&
            b.shape.format != spv::ImageFormat::Unknown)
          compare(true,
                  a.shape.format == b.shape.format || (has_view_like(1, a) && has_view_like(0, b)),
                  formatted("{} has the format {}", subject,
                            enumerant_name(spv::OperandKind::ImageFormat, raw(a.shape.format))));
        if (relation_ != Relation::SameLanguage) continue;
        const Declared first = declared(0, a), second = declared(1, b);
        compare((first.memory & ir::memory::kAnyCoherent) != 0,
                (second.memory & ir::memory::kAnyCoherent) != 0, subject + " is coherent");
        compare((first.memory & ir::memory::kVolatile) != 0,
                (second.memory & ir::memory::kVolatile) != 0, subject + " is volatile");
        if (first.initializers != second.initializers)
          compare(first.initializers != 0, first.initializers == 0,
                  subject + " has this initial value");
      }
    }
  }

  template <class Test>
  void compare_use(const char* property, Test test) {
    const auto holds = [&](const Code::Instruction& each) { return test(*each.inst); };
    const Inst *first = code_[0].find(holds), *second = code_[1].find(holds);
    if (const Inst* either = first != nullptr ? first : second)
      compare(first != nullptr, second != nullptr, property, kQualifierAdvice, either->loc);
  }

  bool orders_buffers(size_t side) const {
    using enum spv::MemorySemantics;
    const ir::Module& module = code_[side].module;
    return code_[side].find([&](const Code::Instruction& each) {
      const Inst& inst = *each.inst;
      return (inst.op == Op::MemoryBarrier || inst.op == Op::ControlBarrier) &&
             module.is(inst.operands().back(), ir::GlobalKind::Scalar) &&
             (module[inst.operands().back()].bits & (raw(UniformMemory) | raw(ImageMemory))) != 0;
    }) != nullptr;
  }

  bool shades_each_sample(size_t side) const {
    return std::ranges::any_of(plan_.interface(side).inputs, [](const Varying& input) {
      return input.is_per_sample || input.slot == jobs::slot_of(spv::BuiltIn::SampleId) ||
             input.slot == jobs::slot_of(spv::BuiltIn::SamplePosition);
    });
  }

  // Adds a doubt for an instruction that passes `test` and has no instruction with the same hash in
  // the other shader.
  template <class Test>
  void compare_instructions(const char* property, Test test) {
    for (const size_t side : {1U, 0U}) {
      const Inst* own = code_[side].find([&](const Code::Instruction& each) {
        return test(code_[side].module, *each.inst) &&
               std::ranges::count(code_[1 - side].instructions, each.hash,
                                  &Code::Instruction::hash) == 0;
      });
      if (own != nullptr) compare(side == 0, side == 1, property, kQualifierAdvice, own->loc);
    }
  }

  void compare_source_only_qualifiers() {
    for (const size_t side : {0U, 1U}) {
      const std::map<std::string, u32>& others = code_[1 - side].module.source_only_qualifiers;
      for (const auto& [phrase, count] : code_[side].module.source_only_qualifiers) {
        if (const auto other = others.find(phrase); other == others.end() || other->second < count)
          compare(side == 0, side == 1, formatted("a declaration has '{}'", phrase));
      }
    }
  }

  // Compares `precise`, non-uniform indices, barriers and the like. This is only for two sources in
  // one language: an optimizer may delete the code that has them, and other compilers express them
  // differently.
  void compare_marks() {
    for (const size_t side : {0U, 1U}) {
      if (const Inst* inst = find_newly_marked(code_[side], code_[1 - side], ir::flag::kPrecise))
        compare(side == 0, side == 1, "a value is precise", kQualifierAdvice, inst->loc);
    }
    compare_use("an index is marked as non-uniform",
                [](const Inst& inst) { return inst.has(ir::flag::kNonUniform); });
    compare_use("an input is interpolated at the centroid",
                [](const Inst& inst) { return inst.op == Op::GlslInterpolateAtCentroid; });
    compare_use("an input is interpolated at a sample",
                [](const Inst& inst) { return inst.op == Op::GlslInterpolateAtSample; });
    // The executor has one sample position, and one sampler state for a whole array, so a run
    // cannot show these two.
    compare_instructions(
        "an input is interpolated at this sample",
        [](const ir::Module&, const Inst& inst) { return inst.op == Op::GlslInterpolateAtSample; });
    compare_instructions(
        "this sampler of an array is used", [](const ir::Module& module, const Inst& inst) {
          return inst.op == Op::AccessChain &&
                 module.types[module.types[inst.type].element].is(ir::TypeKind::Sampler);
        });
    compare_source_only_qualifiers();
    compare_use("an interlock orders the pixels",
                [](const Inst& inst) { return inst.op == Op::BeginInvocationInterlockEXT; });
    compare(orders_buffers(0), orders_buffers(1), "a barrier orders buffers or images");
    compare(shades_each_sample(0), shades_each_sample(1), "each sample is shaded");
  }

  const Plan& plan_;
  std::span<const exec::Stage, 2> stages_;
  std::span<const Code, 2> code_;
  Relation relation_;
  std::optional<u32> hlsl_source_;
  std::vector<Doubt> doubts_;
  std::set<std::string_view> advised_;  // one doubt of each kind is enough
};

}  // namespace

std::vector<Doubt> compare_declarations(const Plan& plan, std::span<const exec::Stage, 2> stages,
                                        std::span<const Code, 2> code, const Options& options) {
  return DeclarationComparer(plan, stages, code, options).run();
}

}  // namespace shale::compare
