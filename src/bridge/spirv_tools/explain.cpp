// Rewrites SPIRV-Tools' messages, which refer to numeric ids, with source names and readable types.
#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "bridge/spirv_tools/validator.h"
#include "ops/enumerant_name.h"

namespace shale::validator {
namespace {

using spirv::Instruction;

class Explainer {
 public:
  Explainer(const spirv::Binary& binary, const spirv::Listing& listing)
      : binary_(binary), listing_(listing) {}

  Explanation run(const Fault& fault) {
    const Instruction* culprit = fault.has_place && fault.place < binary_.instructions().size()
                                     ? &binary_.instructions()[fault.place]
                                     : nullptr;
    std::string_view text = fault.message;
    // SPIRV-Tools appends the instruction to its message. Our source excerpt shows it already.
    if (culprit != nullptr) text = text.substr(0, text.rfind("\n  "));
    result_.message = with_names(text);
    if (culprit == nullptr) return result_;
    if (culprit->type != 0)
      result_.notes.push_back({culprit->position, formatted("the result is declared as {}",
                                                            describe(culprit->type, 0))});
    spirv::visit_operands(grammar_of(culprit->op), culprit->operands,
                          [&](spv::OperandKind kind, u32 word) {
                            if (spirv::is_id(kind)) add_note(word);
                          });
    return result_;
  }

 private:
  static bool is_type(const Instruction& inst) {
    return grammar_of(inst.op).name().starts_with("Type");
  }

  std::string name_of(u32 id) const {
    for (const Instruction& inst : binary_.instructions()) {
      if (inst.op == Op::Name && inst[0] == id && !inst.string(1).empty())
        return std::string(inst.string(1));
    }
    const Instruction* source = binary_.find(id);
    const bool is_listed =
        source != nullptr && listing_.lines.size() == binary_.instructions().size();
    return is_listed ? std::string(listing_.lines[source->position].result) : formatted("%{}", id);
  }

  std::string describe_image(const Instruction& type, u32 depth) const {
    std::string text =
        formatted("{}image{}{}{}<{}, Depth={}", type[5] == 2 ? "storage " : "",
                  enumerant_name(spv::OperandKind::Dim, type[1]), type[4] != 0 ? "MS" : "",
                  type[3] != 0 ? "Array" : "", describe(type[0], depth), type[2]);
    if (type[6] != 0)
      text += formatted(", {}", enumerant_name(spv::OperandKind::ImageFormat, type[6]));
    return text + '>';
  }

  std::string describe(u32 id, u32 depth) const {
    constexpr u32 kMostDepth = 8;
    const Instruction* found = binary_.find(id);
    if (found == nullptr || !is_type(*found) || ++depth > kMostDepth) return name_of(id);
    const Instruction& type = *found;
    switch (type.op) {
      case Op::TypeInt:
        return formatted("{}{}", type[1] != 0 ? "int" : "uint",
                         type[0] == 32 ? "" : std::to_string(type[0]));
      case Op::TypeFloat: return type[0] == 32 ? "float" : formatted("float{}", type[0]);
      case Op::TypeVector: return formatted("vec{}<{}>", type[1], describe(type[0], depth));
      case Op::TypeMatrix:
        return formatted("matrix<{} columns of {}>", type[1], describe(type[0], depth));
      case Op::TypeRuntimeArray: return describe(type[0], depth) + "[]";
      case Op::TypeArray: {
        const Instruction* length = binary_.find(type[1]);
        return formatted("{}[{}]", describe(type[0], depth),
                         length != nullptr && length->op == Op::Constant
                             ? std::to_string((*length)[0])
                             : name_of(type[1]));
      }
      case Op::TypeStruct: return "struct " + name_of(id);
      case Op::TypePointer:
        return formatted("{} pointer to {}",
                         enumerant_name(spv::OperandKind::StorageClass, type[0]),
                         describe(type[1], depth));
      case Op::TypeImage: return describe_image(type, depth);
      case Op::TypeSampledImage: return "sampled " + describe(type[0], depth);
      case Op::TypeFunction: return "function that returns " + describe(type[0], depth);
      default:
        return lower_case(grammar_of(type.op).name().substr(std::string_view("Type").size()));
    }
  }

  void add_note(u32 id) {
    constexpr size_t kMostNotes = 8;
    const Instruction* source = binary_.find(id);
    if (source == nullptr || source->type == 0 || result_.notes.size() == kMostNotes ||
        std::ranges::count(noted_, id) != 0)
      return;
    noted_.push_back(id);
    result_.notes.push_back(
        {source->position, formatted("'{}' {} {}", name_of(id),
                                     source->op == Op::Function ? "returns" : "has the type",
                                     describe(source->type, 0))});
  }

  // The text that replaces an id in a message. A value is shown with its type, since most faults
  // concern types.
  std::string mention(u32 id) const {
    const Instruction* source = binary_.find(id);
    if (source != nullptr && is_type(*source)) return formatted("'{}'", describe(id, 0));
    const bool has_type = source != nullptr && source->type != 0 && source->op != Op::Function;
    return has_type ? formatted("'{}' ({})", name_of(id), describe(source->type, 0))
                    : formatted("'{}'", name_of(id));
  }

  // Replaces the ids in a message. SPIRV-Tools writes an id as 12[%12], often in quotes and after
  // "<id> ".
  std::string with_names(std::string_view text) const {
    std::string out;
    for (size_t at = 0; at < text.size();) {
      u32 id = 0;
      const char* after = std::from_chars(text.data() + at, text.data() + text.size(), id).ptr;
      const size_t close = text.find(']', at);
      if (after == text.data() + at ||
          !std::string_view(after, text.data() + text.size()).starts_with("[%") ||
          close == std::string_view::npos) {
        const char c = text[at++];
        if (c != '\n' && c != ' ') out += c;
        if ((c == '\n' || c == ' ') && !out.ends_with(' ')) out += ' ';
        continue;
      }
      at = close + 1;
      for (const std::string_view lead : {"'", "<id> "}) {
        if (out.ends_with(lead)) out.erase(out.size() - lead.size());
      }
      out += mention(id);
      if (text.substr(at).starts_with('\'') && !text.substr(at).starts_with("'s")) ++at;
    }
    while (out.ends_with(' ') || out.ends_with('.')) out.pop_back();
    return out;
  }

  const spirv::Binary& binary_;
  const spirv::Listing& listing_;
  Explanation result_;
  std::vector<u32> noted_;
};

}  // namespace

Explanation explain(const Fault& fault, const spirv::Binary& binary,
                    const spirv::Listing& listing) {
  try {
    return Explainer(binary, listing).run(fault);
  } catch (const spirv::ReadError&) {
    return {fault.message, {}};  // the module is too damaged to look up its ids
  }
}

}  // namespace shale::validator
