#include <map>
#include <set>
#include <spirv_cross/spirv_glsl.hpp>

#include "cross/compiling.h"

namespace shale::cross {
namespace {

using namespace spirv_cross;

// Stands for the instance name of a block that has none, until the text is finished.
constexpr std::string_view kNoInstance = "@";

void replace_all(std::string& text, std::string_view old, std::string_view with) {
  std::string result;
  size_t from = 0;
  for (size_t at = 0; (at = text.find(old, from)) != std::string::npos; from = at + old.size())
    result.append(text, from, at - from).append(with);
  text = result.append(text, from);
}

// SPIRV-Cross renames what it thinks unsafe and declares things its own way. An OpenGL application
// finds everything by name, so this holds it to the shader's.
class GlslWriter final : public KeepingOrder<CompilerGLSL> {
 public:
  GlslWriter(std::vector<u32> words, const GlslOptions& wanted)
      : KeepingOrder(std::move(words)), wanted_(wanted) {}

  std::string write() {
    options.version = wanted_.version;
    options.es = wanted_.es;
    options.vulkan_semantics = wanted_.for_vulkan;
    options.enable_420pack_extension = !wanted_.declarations && has_bindings();
    options.enable_row_major_load_workaround = false;
    options.enable_storage_image_qualifier_deduction = !wanted_.declarations;
    options.vertex.support_nonzero_base_instance = !wanted_.keeps_interface_names;
    options.fragment.default_float_precision = options.fragment.default_int_precision =
        Options::Highp;
    if (!wanted_.for_vulkan) combine_samplers();
    if (wanted_.keeps_interface_names) find_interface();
    for (const std::string& line : wanted_.directives) add_header_line(line);
    return finish(compile());
  }

 private:
  bool has_bindings() {
    bool found = false;
    ir.for_each_typed_id<SPIRVariable>([&](u32 id, const SPIRVariable&) {
      found = found || has_decoration(id, ::spv::DecorationBinding);
    });
    return found;
  }

  void combine_samplers() {
    const VariableID dummy = build_dummy_sampler_for_combined_images();
    build_combined_image_samplers();
    std::map<u32, u32> uses;
    for (const CombinedImageSampler& each : get_combined_image_samplers()) ++uses[each.image_id];
    for (const CombinedImageSampler& each : get_combined_image_samplers()) {
      const bool is_alone = uses[each.image_id] == 1;
      set_name(each.combined_id, is_alone || each.sampler_id == dummy
                                     ? get_name(each.image_id)
                                     : get_name(each.image_id) + '_' + get_name(each.sampler_id));
      if (is_alone && has_decoration(each.image_id, ::spv::DecorationBinding))
        set_decoration(each.combined_id, ::spv::DecorationBinding,
                       get_decoration(each.image_id, ::spv::DecorationBinding));
    }
  }

  void keep_type_names(const SPIRType& type, bool is_declared) {
    if (type.basetype != SPIRType::Struct || kept_.contains(type.self)) return;
    kept_[type.self] = ir.meta[type.self];
    is_declared = is_declared || get_name(type.self).starts_with("gl_");
    // Only a struct that is no block gets a declaration of its own.
    if (is_declared) set_decoration(type.self, ::spv::DecorationBlock);
    for (const TypeID member : get<SPIRType>(type.self).member_types)
      keep_type_names(get<SPIRType>(member), is_declared);
  }

  void find_interface() {
    ir.for_each_typed_id<SPIRVariable>([&](u32 id, SPIRVariable& variable) {
      const ::spv::StorageClass storage = variable.storage;
      if (storage == ::spv::StorageClassFunction || storage == ::spv::StorageClassPrivate ||
          storage == ::spv::StorageClassWorkgroup)
        return;
      const SPIRType& type = get<SPIRType>(variable.basetype);
      if (is_builtin_variable(variable)) return leave_built_in_as_declared(id, type);
      std::string name = get_name(id);
      const bool is_colour = name == "gl_FragColor" || name == "gl_FragData";
      if (is_colour && !is_legacy() && !wanted_.declarations) set_name(id, name.erase(0, 3));
      variable.remapped_variable = wanted_.declarations || name.starts_with("gl_");
      kept_[id] = ir.meta[id];
      keep_type_names(type, variable.remapped_variable);
      if (!name.empty()) return void(names_.insert(name));
      anonymous_.insert(id);
      for (u32 i = 0; i < type.member_types.size(); ++i)
        names_.insert(get_member_name(type.self, i));
    });
    names_.insert(wanted_.declared_names.begin(), wanted_.declared_names.end());
  }

  void leave_built_in_as_declared(u32 id, const SPIRType& type) {
    if (!wanted_.declarations) return;
    unset_decoration(id, ::spv::DecorationOffset);
    for (u32 i = 0; i < type.member_types.size(); ++i)
      unset_member_decoration(type.self, i, ::spv::DecorationOffset);
  }

  void replace_illegal_names() override {
    CompilerGLSL::replace_illegal_names();
    for (const auto& [id, meta] : kept_) {
      ir.meta[id].decoration.alias = meta.decoration.alias;
      for (size_t i = 0; i < meta.members.size(); ++i)
        ir.meta[id].members[i].alias = meta.members[i].alias;
    }
  }

  std::string to_name(u32 id, bool allow_alias) const override {
    if (anonymous_.contains(id)) return std::string(kNoInstance);
    const auto kept = kept_.find(id);
    if (kept != kept_.end() && !kept->second.decoration.alias.empty())
      return kept->second.decoration.alias;
    std::string name = CompilerGLSL::to_name(id, allow_alias);
    while (name.starts_with('_') && names_.contains(name)) name += 't';
    return name;
  }

  void emit_header() override {
    resource_names.insert(names_.begin(), names_.end());
    if (!wanted_.declarations) return CompilerGLSL::emit_header();
    const Options::FragmentOptions usual =
        std::exchange(options.fragment, {Options::DontCare, Options::DontCare});
    CompilerGLSL::emit_header();
    options.fragment = usual;
    position_invariant = false;
    clip_distance_count = cull_distance_count = 0;
    statement(std::string(kDeclarationsMark));
  }

  std::string builtin_to_glsl(::spv::BuiltIn built_in, ::spv::StorageClass storage) override {
    const auto has = [&](std::string_view extension) {
      return std::ranges::any_of(wanted_.directives, [&](const std::string& line) {
        return line.find(extension) != std::string::npos;
      });
    };
    if (built_in == ::spv::BuiltInFragDepth && is_legacy_es()) {
      if (!has("GL_EXT_frag_depth")) require_extension_internal("GL_EXT_frag_depth");
      return "gl_FragDepthEXT";
    }
    if (built_in == ::spv::BuiltInInstanceId && wanted_.keeps_interface_names &&
        has("GL_ARB_draw_instanced"))
      return "gl_InstanceIDARB";
    return CompilerGLSL::builtin_to_glsl(built_in, storage);
  }

  // A uniform is often called `texture`, which hides the function.
  std::string to_function_name(const TextureFunctionNameArguments& arguments) override {
    const std::string name = CompilerGLSL::to_function_name(arguments);
    return names_.contains(name) ? legacy_tex_op(name, *arguments.base.imgtype, arguments.base.img)
                                 : name;
  }

  void emit_instruction(const Instruction& instruction) override {
    constexpr std::pair<::spv::Op, const char*> kCounterFunctions[] = {
        {::spv::OpAtomicLoad, ""},
        {::spv::OpAtomicIIncrement, "Increment"},
        {::spv::OpAtomicIDecrement, "Decrement"},
        {::spv::OpAtomicIAdd, "Add"},
        {::spv::OpAtomicISub, "Subtract"},
        {::spv::OpAtomicUMin, "Min"},
        {::spv::OpAtomicUMax, "Max"},
        {::spv::OpAtomicAnd, "And"},
        {::spv::OpAtomicOr, "Or"},
        {::spv::OpAtomicXor, "Xor"},
        {::spv::OpAtomicExchange, "Exchange"},
        {::spv::OpAtomicCompareExchange, "CompSwap"}};
    const auto* found = std::ranges::find(kCounterFunctions, instruction.op, [](const auto& row) {
      return static_cast<u32>(row.first);
    });
    const u32* operands = stream(instruction);
    if (found == std::end(kCounterFunctions) ||
        expression_type(operands[2]).storage != ::spv::StorageClassAtomicCounter)
      return CompilerGLSL::emit_instruction(instruction);
    constexpr u32 kWordsWithoutData = 5;
    const bool has_data = instruction.length > kWordsWithoutData;
    if (has_data && options.version < 460)
      require_extension_internal("GL_ARB_shader_atomic_counter_ops");
    std::string call =
        formatted("atomicCounter{}{}({}", found->second,
                  has_data && options.version < 460 ? "ARB" : "", to_expression(operands[2]));
    if (found->first == ::spv::OpAtomicCompareExchange) call += ", " + to_expression(operands[7]);
    if (has_data)
      call +=
          ", " + to_expression(operands[found->first == ::spv::OpAtomicCompareExchange ? 6 : 5]);
    // GLSL gives the value after a decrement, and SPIR-V the one before.
    emit_op(operands[0], operands[1],
            call + (found->first == ::spv::OpAtomicIDecrement ? ") + 1u" : ")"), false);
  }

  std::string own_declarations() const {
    std::string text = *wanted_.declarations;
    if (options.es)
      text += formatted("precision {0} float;\nprecision {0} int;\n",
                        uses_highp() ? "highp" : "mediump");
    if (wanted_.states_version || !options.es) return text;
    std::string guarded = "#ifndef GL_ES\n#define lowp\n#define mediump\n#define highp\n#endif\n";
    for (size_t at = 0, end = 0; (end = text.find('\n', at)) != std::string::npos; at = end + 1) {
      const std::string line = text.substr(at, end + 1 - at);
      guarded += line.starts_with("precision ") ? "#ifdef GL_ES\n" + line + "#endif\n" : line;
    }
    return guarded;
  }

  // Some ES 100 GPUs have none in fragment shaders.
  bool uses_highp() const {
    return wanted_.has_highp || !is_legacy_es() ||
           get_execution_model() != ::spv::ExecutionModelFragment;
  }

  std::string finish(std::string text) const {
    if (wanted_.compatibility) text.insert(text.find('\n'), " compatibility");
    if (!wanted_.states_version) text.erase(0, text.find('\n') + 1);
    const size_t mark =
        wanted_.declarations ? text.find(formatted("\n{}\n", kDeclarationsMark)) + 1 : 0;
    // Only code is searched, since a pragma may hold any text.
    size_t start = mark;
    for (const std::string& line : wanted_.directives)
      start = std::max(start, text.rfind(line + '\n') + line.size());
    std::string code = with_short_numbers(text.substr(start));
    text.resize(start);
    replace_all(code, formatted("{}.", kNoInstance), "");
    replace_all(code, formatted(" {};", kNoInstance), ";");
    if (!uses_highp()) replace_all(code, "precision highp ", "precision mediump ");
    if (wanted_.declarations) code.replace(0, kDeclarationsMark.size(), own_declarations());
    return text + code;
  }

  static constexpr std::string_view kDeclarationsMark = "@declarations";

  const GlslOptions& wanted_;
  std::map<u32, Meta> kept_;  // the variables and structs whose names must stay
  std::set<u32> anonymous_;
  std::set<std::string> names_;  // at global scope
};

}  // namespace

std::string write_glsl(const Module& module, const GlslOptions& options) {
  return with_compiler<GlslWriter>(
      module,
      [&](GlslWriter& writer) {
        choose_entry(writer, module.entry);
        return writer.write();
      },
      options);
}

}  // namespace shale::cross
