#include "front/glsl/interface/linker.h"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "front/glsl/interface/stage_layout.h"

namespace shale::glsl {
namespace {

class Describer {
 public:
  Describer(const TypeTable& types, const ShaderInterface& shader)
      : types_(types), shader_(shader) {}

  LinkedVariable describe(const Variable& variable) {
    const Qualifiers& qualifiers = variable.qualifiers;
    const LayoutSet& layout = *qualifiers.layout;
    is_varying_ = qualifiers.storage == Storage::In || qualifiers.storage == Storage::Out;
    const TypeId type =
        is_per_vertex(env_, qualifiers) ? types_[variable.type].element : variable.type;
    result_.name = variable.is_block ? types_.name_of(types_.without_arrays(type))
                                     : std::string(variable.name);
    // Drop the "Front": the output gl_FrontColor feeds the input gl_Color.
    if (qualifiers.storage == Storage::Out && variable.name.starts_with("gl_Front"))
      result_.name.erase(3, 5);
    const Key key = layout.has(Key::Binding) ? Key::Binding : Key::Location;
    if (layout.has(key)) result_.given = layout[key];
    result_.is_used = variable.is_referenced;
    add_qualifiers(qualifiers, variable.precision);
    if (variable.initializer) add_constant(variable.initializer);
    result_.type = spell(type);
    result_.storage = qualifiers.storage;
    result_.is_block = variable.is_block;
    if (variable.is_block && variable.name.empty()) {
      for (const Field& field : types_.fields_of(type))
        result_.anonymous_block_members.emplace_back(env_.text(field.name));
    }
    return std::move(result_);
  }

 private:
  void add_word(bool is_there, std::string_view word) {
    if (is_there)
      result_.qualifiers += formatted("{}{}", result_.qualifiers.empty() ? "" : " ", word);
  }

  void add_qualifiers(const Qualifiers& qualifiers, Precision precision) {
    constexpr const char* kPrecisions[] = {"", " lowp", " mediump", " highp"};
    const Version version = env_.version;
    const LayoutSet& layout = *qualifiers.layout;
    if (version.es) result_.precisions += kPrecisions[raw(precision)];
    if (is_varying_) {
      add_word(qualifiers.has(qualifier::kPatch), "patch");
      add_word(qualifiers.has(qualifier::kFlat) && !version.is_at_least(440, kNever), "flat");
      add_word(qualifiers.has(qualifier::kNoPerspective) && !version.is_at_least(440, 0),
               "noperspective");
      add_word(
          (qualifiers.has(qualifier::kInvariant) ||
           (shader_.stage().all_invariant && version.es && qualifiers.storage == Storage::Out)) &&
              !version.is_at_least(420, 300),
          "invariant");
      return;
    }
    for (const Key key : {Key::Packing, Key::RowMajor, Key::Format})
      add_word(layout.has(key), layout.has(key) ? layout.spelling(key) : "");
    add_word(layout.has(Key::Offset), formatted("offset = {}", layout[Key::Offset]));
  }

  void add_constant(ir::Value constant) {
    const ir::Global& global = module_[constant];
    if (global.count == 0) result_.initializer.push_back(global.bits);
    for (const ir::Value part : global.operands()) add_constant(part);
  }

  std::string spell(TypeId type) {
    const TypeId element = types_.without_arrays(type);
    std::string text = types_.name_of(type);
    if (!types_[element].is(TypeKind::Struct)) return text;
    text += " {";
    for (const Field& field : types_.fields_of(element)) {
      add_qualifiers(field.qualifiers, field.qualifiers.precision);
      text += formatted(" {} {};", spell(field.type), env_.text(field.name));
    }
    return text + " }";
  }

  const TypeTable& types_;
  const Environment& env_ = types_.env;
  const ir::Module& module_ = types_.module;
  const ShaderInterface& shader_;
  LinkedVariable result_;
  bool is_varying_ = false;
};

// Whether the linkage ends in an earlier stage, and not in another shader of this stage.
bool follows_stage(const Environment& env) {
  const std::optional<Stage> before = env.options.linkage->stage;
  return before && before != env.stage;
}

const LinkedVariable* find_named(const std::vector<LinkedVariable>& list, const std::string& name) {
  const auto found = std::ranges::find(list, name, &LinkedVariable::name);
  return found == list.end() ? nullptr : &*found;
}

void compare(const Environment& env, const Variable& variable, const LinkedVariable& own,
             const LinkedVariable& known, bool with_precisions) {
  const auto differ = [&](std::string_view what, std::string_view here, std::string_view there) {
    if (here == there) return false;
    env.error({variable.loc, DiagnosticId::Interface},
              "'{}' has {} '{}' here, and '{}' in an earlier stage", own.name, what, here, there);
    return true;
  };
  const auto number = [](const LinkedVariable& linked) {
    return linked.given ? std::to_string(*linked.given) : "none";
  };
  const bool is_varying = variable.qualifiers.storage == Storage::In;
  if (differ("the type", own.type, known.type) ||
      differ("the qualifiers", own.qualifiers, known.qualifiers) ||
      (with_precisions && !own.precisions.empty() &&
       differ("the precision", own.precisions.substr(1),
              known.precisions.substr(known.precisions.empty() ? 0 : 1))) ||
      (((own.given && known.given) || (is_varying && env.version.es)) &&
       differ(variable.qualifiers.layout->has(Key::Binding) ? "the binding" : "the location",
              number(own), number(known))))
    return;
  if (!is_varying && own.anonymous_block_members.empty() != known.anonymous_block_members.empty())
    env.error({variable.loc, DiagnosticId::Interface},
              "block '{}' must have an instance name in all stages or in none", own.name);
  if (!own.initializer.empty() && !known.initializer.empty() &&
      own.initializer != known.initializer)
    env.error({variable.loc, DiagnosticId::Interface},
              "'{}' has another initializer in an earlier stage", own.name);
}

// The members of blocks with no instance name share one name space with the loose uniforms.
void check_bare_names(const Environment& env, const Variable& variable, const LinkedVariable& own) {
  const auto names_of = [](const LinkedVariable& linked) {
    return linked.is_block ? std::span(linked.anonymous_block_members) : std::span(&linked.name, 1);
  };
  const Linkage& before = *env.options.linkage;
  for (const std::vector<LinkedVariable>* list : {&before.uniforms, &before.resources}) {
    for (const LinkedVariable& other : *list) {
      if (other.storage != own.storage ||
          (own.anonymous_block_members.empty() && other.anonymous_block_members.empty()))
        continue;
      const std::span<const std::string> names = names_of(own);
      const auto clash = std::ranges::find_first_of(names, names_of(other));
      if (clash != names.end())
        return env.error({variable.loc, DiagnosticId::Interface},
                         "'{}' is declared in '{}' here, and in '{}' in an earlier stage", *clash,
                         own.name, other.name);
    }
  }
}

}  // namespace

Linker::Linker(const TypeTable& types, const ShaderInterface& shader)
    : types_(types), shader_(shader) {
  if (before_ == nullptr) return;
  const Version version = env_.version, earlier = before_->version;
  if (follows_stage(env_) && env_.is_opengl() &&
      (version.es != earlier.es ||
       (version.es && (version.number == 100) != (earlier.number == 100))))
    env_.error({Loc::None, DiagnosticId::Interface},
               "#version {} cannot be linked with the #version {} of an earlier stage",
               version.text(), earlier.text());
  own_ = std::make_shared<Linkage>(*before_);
  own_->stage = env_.stage;
  own_->version = version;
  own_->inputs.clear();
  own_->outputs.clear();
}

LinkedVariable Linker::describe(const Variable& variable) const {
  return Describer(types_, shader_).describe(variable);
}

const LinkedVariable* Linker::find_same_name_and_type(VariableList list,
                                                      const Variable& variable) const {
  if (before_ == nullptr) return nullptr;
  const LinkedVariable own = describe(variable);
  const LinkedVariable* known = find_named(before_->*list, own.name);
  return known != nullptr && known->type == own.type ? known : nullptr;
}

const LinkedVariable* Linker::find_uniform(const Variable& variable) const {
  return find_same_name_and_type(&Linkage::uniforms, variable);
}

const LinkedVariable* Linker::find_linked_varying(const Variable& variable) const {
  if (before_ == nullptr) return nullptr;
  const bool is_input = variable.qualifiers.storage == Storage::In;
  if (follows_stage(env_) && !is_input) return nullptr;
  return find_named(is_input && !follows_stage(env_) ? before_->inputs : before_->outputs,
                    describe(variable).name);
}

void Linker::link(VariableList list, const Variable& variable, u32 place) {
  LinkedVariable own = describe(variable);
  own.place = place;
  own.size = types_[variable.type].leaves;
  const std::vector<LinkedVariable>& earlier = before_->*list;
  // Vulkan matches stages by location and binding, so its shaders need not agree by name.
  const bool must_agree =
      follows_stage(env_) && (env_.is_opengl() || shader_.has_opengl_uniforms());
  if (const LinkedVariable* known = find_named(earlier, own.name)) {
    const u16 version = env_.version.number;
    if (must_agree && own.name != kDefaultBlockName && !own.name.starts_with("gl_"))
      compare(
          env_, variable, own, *known,
          version == 100 ? own.is_used && known->is_used : !variable.is_block || version == 300);
    return;
  }
  if (must_agree) {
    check_bare_names(env_, variable, own);
    const bool is_uniform = list == &Linkage::uniforms;
    const auto overlapping = std::ranges::find_if(earlier, [&](const LinkedVariable& other) {
      return !is_counter(types_[types_.without_arrays(variable.type)]) &&
             !other.type.starts_with("atomic_uint") && own.given && other.given &&
             *own.given < *other.given + other.size && *other.given < *own.given + own.size;
    });
    if (is_uniform && overlapping != earlier.end())
      env_.error({variable.loc, DiagnosticId::Interface},
                 "this shares a uniform location with '{}' of an earlier stage", overlapping->name);
    const LinkedVariable* namesake =
        find_named(is_uniform ? before_->resources : before_->uniforms, own.name);
    if (namesake != nullptr && !variable.is_block) compare(env_, variable, own, *namesake, false);
  }
  (own_.get()->*list).push_back(std::move(own));
}

void Linker::link_uniform(const Variable& variable, u32 place) {
  if (before_ != nullptr) link(&Linkage::uniforms, variable, place);
}

ResourceLink Linker::link_resource(const Variable& variable) {
  ResourceLink result;
  if (before_ == nullptr) return result;
  if (const LinkedVariable* known = find_same_name_and_type(&Linkage::resources, variable))
    result.earlier_binding = known->place;
  const u32 next_entry = size32(own_->resources);
  link(&Linkage::resources, variable, 0);
  if (own_->resources.size() != next_entry) result.new_entry = next_entry;
  return result;
}

void Linker::link_varying(const Variable& variable, u32 location, u32 size) {
  if (before_ == nullptr) return;
  const bool is_input = variable.qualifiers.storage == Storage::In;
  LinkedVariable& own = (is_input ? own_->inputs : own_->outputs).emplace_back(describe(variable));
  own.place = location;
  own.size = size;
  if (!is_input || !follows_stage(env_) || !env_.is_opengl() || variable.built_in != nullptr)
    return;
  const std::vector<LinkedVariable>& outputs = before_->outputs;
  const auto at_location = std::ranges::find(outputs, own.given, &LinkedVariable::given);
  const LinkedVariable* known =
      own.given && at_location != outputs.end() ? &*at_location : find_named(outputs, own.name);
  if (known != nullptr) return compare(env_, variable, own, *known, false);
  if (own.is_used && !own.given)
    env_.error({variable.loc, DiagnosticId::Interface},
               "the stage before this one has no output '{}'", own.name);
}

void Linker::set_default_block_size(u32 size) {
  if (own_) own_->default_block_size = size;
}

void Linker::set_next_uniform_location(u32 location) {
  if (own_) own_->next_uniform_location = location;
}

}  // namespace shale::glsl
