// What the writers of GLSL, MSL and HLSL share.
#pragma once

#include <algorithm>
#include <spirv_cross/spirv_cross.hpp>
#include <stdexcept>

#include "base/text.h"
#include "bridge/spirv_cross/assertions.h"
#include "bridge/spirv_cross/expressible.h"

namespace shale::cross {

// SPIRV-Cross moves an expression to where it is used, and repeats a load at each use. This class
// makes it use a temporary variable for each value that must be computed once and in place:
//
//  - derivatives and subgroup operations, which depend on the lanes that run them;
//  - the arms of `?:` and the right sides of `&&` and `||`, which only some lanes would evaluate;
//  - precise results, since only a variable can be declared `precise`;
//  - loads from coherent or volatile memory;
//  - loads of the sample's number or position, since even an unused one turns on sample shading.
template <class Base>
class WithTemporaries : public Base {
 public:
  WithTemporaries(std::vector<u32> words, const ModuleIndex& module) : Base(std::move(words)) {
    // SPIRV-Cross does not know the width of an OpSpecConstantOp that is a switch's selector.
    this->ir.template for_each_typed_id<spirv_cross::SPIRConstantOp>(
        [&](u32 id, const spirv_cross::SPIRConstantOp& constant) {
          this->ir.load_type_width[id] = this->get_type(constant.basetype).width;
        });
    for (const spirv::Instruction& inst : module.instructions()) {
      if (inst.type == 0 || !traits(inst.op).has_result) continue;
      if (traits(inst.op).effect == Effect::Convergent || reads_coherent_memory(module, inst) ||
          module.decoration(inst.result, spv::Decoration::NoContraction))
        this->forced_temporaries.insert(inst.result);
      if (inst.op == Op::Load && is_of_sample(module, inst[0]))
        this->forced_temporaries.insert(inst.result);
      const u32 end = inst.op == Op::Select                                   ? 3
                      : inst.op == Op::LogicalAnd || inst.op == Op::LogicalOr ? 2
                                                                              : 0;
      for (u32 arm = 1; arm < end; ++arm) {
        if (is_computed(module[inst[arm]])) this->forced_temporaries.insert(inst[arm]);
      }
    }
  }

 protected:
  // Makes a whole variable coherent if any member is coherent or volatile. This is for targets that
  // cannot qualify members.
  void raise_memory_qualifiers(const ModuleIndex& module) {
    for (const spirv::Instruction& inst : module.instructions()) {
      if (inst.op == Op::Variable && is_shared(module, inst))
        this->set_decoration(inst.result, ::spv::DecorationCoherent);
    }
  }

  // Whether `root`, a variable or a buffer reference, leads to coherent or volatile memory.
  static bool is_shared(const ModuleIndex& module, const spirv::Instruction& root) {
    return module[root.type].op == Op::TypePointer &&
           !module.decoration(root.result, spv::Decoration::BuiltIn) &&
           (module.is_decorated(root, spv::Decoration::Coherent) ||
            module.is_decorated(root, spv::Decoration::Volatile));
  }

 private:
  static bool is_of_sample(const ModuleIndex& module, u32 variable) {
    const std::optional<u32> built_in = module.decoration(variable, spv::Decoration::BuiltIn);
    return built_in == raw(spv::BuiltIn::SampleId) || built_in == raw(spv::BuiltIn::SamplePosition);
  }

  // Whether the value is the result of real work, unlike a constant, a load or an extraction.
  bool is_computed(const spirv::Instruction& inst) const {
    return this->ir.ids[inst.result].empty() && inst.op != Op::Load &&
           inst.op != Op::CompositeExtract;
  }

  bool reads_coherent_memory(const ModuleIndex& module, const spirv::Instruction& inst) const {
    if (inst.op == Op::ImageRead) return is_shared(module, module.root_of(inst[0]));
    if (inst.op != Op::Load || this->type_is_opaque_value(this->get_type(inst.type))) return false;
    const spirv::Instruction& pointer = module[inst[0]];
    return is_shared(module, pointer.op == Op::AccessChain ? module[pointer[0]] : pointer);
  }
};

// In numbers.cpp. SPIRV-Cross writes every digit of a float. This keeps only as many as are needed
// to read the same float back.
std::string with_short_numbers(std::string_view code);

inline void replace_all(std::string& text, std::string_view old, std::string_view with) {
  std::string result;
  size_t from = 0;
  for (size_t at = 0; (at = text.find(old, from)) != std::string::npos; from = at + old.size())
    result.append(text, from, at - from).append(with);
  text = result.append(text, from);
}

// In reserved_names.cpp. Changes the names that are keywords or library names in MSL or HLSL.
void rename_reserved(spirv_cross::ParsedIR& ir, Target target);

// In recursive_types.cpp. SPIRV-Cross's parser compares structs that have the same name, and never
// finishes if they refer to themselves. This blanks the names of such structs in `words`, and
// returns them by id so that they can be restored after parsing.
std::map<u32, std::string> take_names_of_recursive_structs(const ModuleIndex& module,
                                                           std::vector<u32>& words);

// Constructs a `Writer` from the words and returns the text from its `write` method. Every failure
// of SPIRV-Cross becomes a Refusal.
template <class Writer, class... Extra>
std::string run_writer(std::span<const u32> words, const ModuleIndex& module,
                       const Extra&... extra) try {
  std::optional<Writer> writer;
  std::string text;
  std::vector<u32> copy(words.begin(), words.end());
  const std::map<u32, std::string> names = take_names_of_recursive_structs(module, copy);
  contain_assertions([&] {
    writer.emplace(std::move(copy), module, extra...);
    for (const auto& [id, name] : names) writer->set_name(id, name);
    writer->set_entry_point(std::string(module.entry().string(2)),
                            static_cast<::spv::ExecutionModel>(module.entry()[0]));
    text = writer->write();
  });
  return text;
} catch (const std::runtime_error& error) {
  throw Refusal{formatted("SPIRV-Cross says: {}", error.what())};
} catch (const std::logic_error& error) {
  throw Refusal{formatted("SPIRV-Cross fails: {}", error.what()), DiagnosticId::Unsupported};
}

}  // namespace shale::cross
