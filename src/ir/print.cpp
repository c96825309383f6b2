// Prints the IR's text form.
#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "ir/text.h"

namespace shale::ir {
namespace {

template <class Enum>
std::string name_of(Enum value) {
  const GrammarEntry* entry = find_enumerant(kind_of(value), raw(value));
  return entry != nullptr ? std::string(entry->name()) : std::to_string(raw(value));
}

std::string quoted(std::string_view text) {
  std::string out = "\"";
  for (const char c : text)
    out += c == '"' || c == '\\' || c < ' ' ? formatted("\\{:02x}", static_cast<u8>(c))
                                            : std::string(1, c);
  return out + '"';
}

// Structs, layouts and declarations are numbered in the order of first use, and each is defined on
// a line before that use. Only a pointer may refer to a struct that is defined later.
class Printer {
 public:
  explicit Printer(const Module& module) : module_(module), types_(module.types) {}

  std::string print() {
    out_ =
        formatted("module spirv {} storage_only {}{}{}\n", module_.spirv_minor,
                  module_.storage_only, module_.vulkan_memory_model ? " vulkan_memory_model" : "",
                  module_.storage_buffer_class ? " storage_buffer_class" : "");
    for (const u32 capability : module_.capabilities)
      out_ += formatted("capability {}\n", name_of(spv::Capability{capability}));
    for (const std::string_view extension : module_.extensions)
      out_ += formatted("extension {}\n", quoted(extension));
    for (u32 i = 0; i < module_.global_count(); ++i) {
      if (is_named(Value::global(i))) named(Value::global(i));
    }
    for (const EntryPoint& entry : module_.entry_points) add_line(entry_point(entry));
    std::string functions;
    for (const Function& each : module_.functions) functions += function(each);
    add_line(functions);
    return std::move(out_);
  }

 private:
  bool is_named(Value global) const {
    const GlobalKind kind = module_[global].kind;
    return kind == GlobalKind::Variable || kind == GlobalKind::SpecScalar ||
           kind == GlobalKind::SpecOperation;
  }

  void add_line(const std::string& text) {
    for (size_t i = 0; i < mentioned_structs_.size(); ++i) define_struct(mentioned_structs_[i]);
    mentioned_structs_.clear();
    out_ += text;
  }

  static u32 number_in(FlatMap<u32>& numbers, u32 key, u32& count) {
    u32& number = numbers[key];
    return number != 0 ? number : number = ++count;
  }

  std::string list(Values values) {
    std::string out;
    for (const Value each : values) out += (out.empty() ? "" : ", ") + value(each);
    return out;
  }

  std::string type(TypeId id) {
    const Type t = types_[id];
    switch (t.kind) {
      case TypeKind::Scalar: return std::string(kScalarNames[raw(t.scalar)]);
      case TypeKind::Vector:
      case TypeKind::Matrix: return formatted("{}x{}", type(t.element), t.count);
      case TypeKind::RuntimeArray: return formatted("array<{}>", type(t.element));
      case TypeKind::Array: {
        const std::string element = type(t.element);
        return formatted("array<{}, {}>", element, value(t.length()));
      }
      case TypeKind::Struct: define_struct(id); return struct_name(id);
      case TypeKind::Pointer: return pointer(t);
      case TypeKind::Image: {
        const ImageShape shape = t.image();
        return formatted(
            "image<{}, {}, {}{}{}{}{}{}{}{}{}>", type(t.element), name_of(shape.dim),
            name_of(shape.format), shape.depth ? ", depth" : "", shape.arrayed ? ", arrayed" : "",
            shape.multisampled ? ", multisampled" : "", shape.storage ? ", storage" : "",
            shape.external ? ", external" : "", shape.was_rectangle ? ", rectangle" : "",
            shape.yuv ? ", yuv" : "", shape.pixel_local ? ", pixel_local" : "");
      }
      case TypeKind::SampledImage: return formatted("sampled<{}>", type(t.element));
      case TypeKind::CooperativeMatrix:
        return formatted("cooperative<{}, {}>", type(t.element), list(types_.parameters(id)));
      case TypeKind::LongVector:
      case TypeKind::CooperativeVector: {
        const std::string element = type(t.element);
        return formatted("{}_vector<{}, {}>", t.is(TypeKind::LongVector) ? "long" : "cooperative",
                         element, value(t.length()));
      }
      case TypeKind::Raw:
        return formatted("raw<{}{}{}>", t.count, types_.parameters(id).empty() ? "" : ", ",
                         list(types_.parameters(id)));
      default:
        return std::string(
            std::ranges::find(kNamedTypes, id, &std::pair<TypeId, std::string_view>::first)
                ->second);
    }
  }

  std::string pointer(Type t) {
    const bool may_recur = t.storage() == spv::StorageClass::PhysicalStorageBuffer &&
                           types_[t.element].is(TypeKind::Struct);
    if (may_recur) mentioned_structs_.push_back(t.element);
    const std::string pointee = may_recur ? struct_name(t.element) : type(t.element);
    return formatted("ptr<{}, {}{}>", name_of(t.storage()), pointee,
                     t.layout() == LayoutId::None ? "" : ", " + layout(t.layout()));
  }

  std::string struct_name(TypeId id) {
    return formatted("${}", number_in(struct_numbers_, raw(id), struct_count_));
  }

  void define_struct(TypeId id) {
    if (std::exchange(defined_structs_[raw(id)], true)) return;
    const Struct& declared = types_.struct_of(id);
    std::string text = formatted("{} = struct {}{}", struct_name(id), quoted(declared.name),
                                 declared.is_block ? " block" : "");
    text += declared.reference_alignment != 0
                ? formatted(" align {} {{\n", declared.reference_alignment)
                : " {\n";
    for (const Member& member : declared.members) {
      text += formatted("  {} : {}", quoted(member.name), type(member.type));
      text += attributes(member.memory, member.decorations) + '\n';
    }
    out_ += text + "}\n";
  }

  std::string layout(LayoutId id) {
    if (const u32* known = layout_numbers_.find(raw(id))) return formatted("!{}", *known);
    const Layout& l = module_.layouts[id];
    std::string text = formatted("size {} align {} stride {}{}{}{}{}{}", l.size, l.alignment,
                                 l.stride, l.row_major ? " row_major" : "",
                                 l.is_block ? " block" : "", l.is_spread ? " spread" : "",
                                 l.holds_spread ? " holds_spread" : "", l.is_text ? " text" : "");
    if (l.element != LayoutId::None) text += " of " + layout(l.element);
    for (const Layout::Field& field : l.fields)
      text += formatted(" at {} {}", field.offset, layout(field.layout));
    const u32 number = number_in(layout_numbers_, raw(id), layout_count_);
    out_ += formatted("!{} = layout {}\n", number, text);
    return formatted("!{}", number);
  }

  std::string attributes(u16 memory, const std::vector<Decoration>& decorations) {
    std::string out = memory != 0 ? formatted(" memory {}", memory) : "";
    for (const Decoration& decoration : decorations)
      out += enumerant(decoration.kind, decoration.operands);
    return out;
  }

  template <class Enum>
  std::string enumerant(Enum kind, Values operands) {
    return formatted(" [{}{}{}]", name_of(kind), operands.empty() ? "" : " ", list(operands));
  }

  std::string scalar(const Global& global) const {
    const Scalar format = types_[global.type].scalar;
    if (!is_float(format))
      return is_signed(format) ? std::to_string(sign_extend(global.bits, format))
                               : std::to_string(global.bits);
    const double real = decode_float(global.bits, format);
    if (!std::isfinite(real)) return formatted("{:#x}", global.bits);
    return formatted("{}", real);
  }

  std::string value(Value v) {
    if (v.is_literal()) return formatted("#{}", module_.number_of(v));
    if (v.is_local()) return formatted("%{}", local_numbers_[v.index()]);
    const Global& global = module_[v];
    if (global.kind == GlobalKind::String) return quoted(module_.text_of(v));
    if (global.kind == GlobalKind::Function) return formatted("function {}", global.bits);
    if (is_named(v)) return named(v);
    const std::string text = global.kind == GlobalKind::Scalar ? scalar(global)
                             : global.kind == GlobalKind::Composite
                                 ? '{' + list(global.operands()) + '}'
                             : global.kind == GlobalKind::Null  ? "null"
                             : global.kind == GlobalKind::Undef ? "undef"
                                                                : "type";
    return text + ':' + type(global.type);
  }

  std::string named(Value v) {
    if (const u32* known = global_numbers_.find(v.index())) return formatted("@{}", *known);
    const Global& global = module_[v];
    std::string text;
    if (global.kind == GlobalKind::SpecOperation) {
      text = formatted("spec {} {}", grammar_of(global.op).name(), list(global.operands()));
      text += " : " + type(global.type);
      if (global.unspecialized) text += " = " + value(global.unspecialized);
    } else {
      const Declaration& declared = module_.declaration_of(v);
      text = formatted("{} {} : {}", global.kind == GlobalKind::Variable ? "variable" : "constant",
                       quoted(declared.name), type(global.type));
      if (const Value initial = declared.initializer ? declared.initializer : global.unspecialized)
        text += " = " + value(initial);
      text += formatted("{}{}", declared.keep ? " keep" : "",
                        declared.in_heap ? formatted(" heap {}", declared.heap_stride) : "");
      text += attributes(declared.memory, declared.decorations);
    }
    const u32 number = number_in(global_numbers_, v.index(), global_count_);
    out_ += formatted("@{} = {}\n", number, text);
    return formatted("@{}", number);
  }

  std::string entry_point(const EntryPoint& entry) {
    std::string text = formatted("entry {} {} function {}", name_of(entry.model),
                                 quoted(entry.name), entry.function);
    if (entry.workgroup_size) text += " size " + value(entry.workgroup_size);
    for (const ExecutionMode& mode : entry.modes) text += enumerant(mode.kind, mode.operands);
    return text + '\n';
  }

  std::string function(const Function& f) {
    std::string text = formatted("\nfunction {} : {}{}{} {{\n", quoted(f.name), type(f.result),
                                 f.control != 0 ? formatted(" control {}", f.control) : "",
                                 f.must_inline ? " must_inline" : "");
    local_numbers_.assign(f.size(), 0);
    u32 count = 0;
    size_t depth = 1;
    for (u32 at = 0; at < f.size(); ++at) {
      const Inst& inst = f.insts[at];
      if (inst.op == Op::Nop) continue;
      if (inst.op == Op::End) --depth;
      text.append((divides_construct(inst.op) ? depth - 1 : depth) * 2, ' ');
      const bool has_value = !is_marker(inst.op) && inst.type != TypeId::Void;
      if (has_value || opens_construct(inst.op))
        text += formatted("%{} = ", local_numbers_[at] = ++count);
      text += grammar_of(inst.op).name();
      for (u32 bit = 0; bit < std::size(kFlagNames); ++bit)
        text += (inst.flags >> bit & 1) != 0 ? formatted(" +{}", kFlagNames[bit]) : "";
      if (inst.count != 0) text += ' ' + list(inst.operands());
      text += has_value ? " : " + type(inst.type) + '\n' : "\n";
      if (opens_construct(inst.op)) ++depth;
    }
    return text + "}\n";
  }

  const Module& module_;
  const Types& types_;
  std::string out_;
  FlatMap<u32> struct_numbers_, layout_numbers_, global_numbers_;
  u32 struct_count_ = 0, layout_count_ = 0, global_count_ = 0;
  FlatMap<bool> defined_structs_;
  std::vector<TypeId> mentioned_structs_;
  std::vector<u32> local_numbers_;
};

}  // namespace

std::string print(const Module& module) { return Printer(module).print(); }

}  // namespace shale::ir
