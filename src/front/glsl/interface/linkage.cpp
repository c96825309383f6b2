#include "front/glsl/interface/linkage.h"

#include <algorithm>

#include "front/glsl/interface/stage_layout.h"

namespace shale::glsl {
namespace {

class Describer {
 public:
  explicit Describer(const Context& context) : context_(context), language_(context.language) {}

  Linked describe(const Variable& variable) {
    const Qualifiers& qualifiers = variable.qualifiers;
    const LayoutSet& layout = *qualifiers.layout;
    is_varying_ = qualifiers.storage == Storage::In || qualifiers.storage == Storage::Out;
    const TypeId type =
        is_per_vertex(context_, qualifiers) ? context_.types[variable.type].element : variable.type;
    result_.name = variable.is_block ? context_.name_of(context_.types.without_arrays(type))
                                     : std::string(variable.name);
    if (qualifiers.storage == Storage::Out && variable.name.starts_with("gl_Front"))
      result_.name.erase(3, 5);
    const Key key = layout.has(Key::Binding) ? Key::Binding : Key::Location;
    if (layout.has(key)) result_.given = layout[key];
    result_.is_used = variable.mentioned;
    add_qualifiers(qualifiers, variable.precision);
    if (variable.initializer) add_constant(variable.initializer);
    result_.type = spell(type);
    result_.storage = qualifiers.storage;
    result_.is_block = variable.is_block;
    if (variable.is_block && variable.name.empty()) {
      for (const Field& field : context_.fields_of(type))
        result_.bare_members.emplace_back(context_.text(field.name));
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
    const Version version = language_.version;
    const LayoutSet& layout = *qualifiers.layout;
    if (version.es) result_.precisions += kPrecisions[raw(precision)];
    if (is_varying_) {
      add_word(qualifiers.has(qualifier::kPatch), "patch");
      add_word(qualifiers.has(qualifier::kFlat) && !version.is_at_least(440, kNever), "flat");
      add_word(qualifiers.has(qualifier::kNoPerspective) && !version.is_at_least(440, 0),
               "noperspective");
      add_word(
          (qualifiers.has(qualifier::kInvariant) ||
           (context_.stage.all_invariant && version.es && qualifiers.storage == Storage::Out)) &&
              !version.is_at_least(420, 300),
          "invariant");
      return;
    }
    for (const Key key : {Key::Packing, Key::RowMajor, Key::Format})
      add_word(layout.has(key), layout.has(key) ? layout.spelling(key) : "");
    add_word(layout.has(Key::Offset), formatted("offset = {}", layout[Key::Offset]));
  }

  void add_constant(ir::Value constant) {
    const ir::Global& global = context_.module[constant];
    if (global.count == 0) result_.initializer.push_back(global.bits);
    for (const ir::Value part : global.operands()) add_constant(part);
  }

  std::string spell(TypeId type) {
    const TypeId element = context_.types.without_arrays(type);
    std::string text = context_.name_of(type);
    if (!context_.types[element].is(TypeKind::Struct)) return text;
    text += " {";
    for (const Field& field : context_.fields_of(element)) {
      add_qualifiers(field.qualifiers, field.qualifiers.precision);
      text += formatted(" {} {};", spell(field.type), context_.text(field.name));
    }
    return text + " }";
  }

  const Context& context_;
  const Language& language_;
  Linked result_;
  bool is_varying_ = false;
};

bool follows_stage(const Context& context) {
  const std::optional<Stage> before = context.options.linkage->stage;
  return before && before != context.language.stage;
}

const Linked* find_named(const std::vector<Linked>& list, const std::string& name) {
  const auto found = std::ranges::find(list, name, &Linked::name);
  return found == list.end() ? nullptr : &*found;
}

void compare(Context& context, const Variable& variable, const Linked& own, const Linked& known,
             bool with_precisions) {
  const auto differ = [&](std::string_view what, std::string_view here, std::string_view there) {
    if (here == there) return false;
    context.fail(variable.loc, "'{}' has {} '{}' here, and '{}' in an earlier stage", own.name,
                 what, here, there);
    return true;
  };
  const auto number = [](const Linked& linked) {
    return linked.given ? std::to_string(*linked.given) : "none";
  };
  const bool is_varying = variable.qualifiers.storage == Storage::In;
  if (differ("the type", own.type, known.type) ||
      differ("the qualifiers", own.qualifiers, known.qualifiers) ||
      (with_precisions && !own.precisions.empty() &&
       differ("the precision", own.precisions.substr(1),
              known.precisions.substr(known.precisions.empty() ? 0 : 1))) ||
      (((own.given && known.given) || (is_varying && context.language.version.es)) &&
       differ(variable.qualifiers.layout->has(Key::Binding) ? "the binding" : "the location",
              number(own), number(known))))
    return;
  if (!is_varying && own.bare_members.empty() != known.bare_members.empty())
    context.fail(variable.loc, "block '{}' must have an instance name in all stages or in none",
                 own.name);
  if (!own.initializer.empty() && !known.initializer.empty() &&
      own.initializer != known.initializer)
    context.fail(variable.loc, "'{}' has another initializer in an earlier stage", own.name);
}

// The members of blocks with no instance name share one name space with the loose uniforms.
void check_bare_names(Context& context, const Variable& variable, const Linked& own) {
  const auto names_of = [](const Linked& linked) {
    return linked.is_block ? std::span(linked.bare_members) : std::span(&linked.name, 1);
  };
  const Linkage& before = *context.options.linkage;
  for (const std::vector<Linked>* list : {&before.uniforms, &before.resources}) {
    for (const Linked& other : *list) {
      if (other.storage != own.storage || (own.bare_members.empty() && other.bare_members.empty()))
        continue;
      const std::span<const std::string> names = names_of(own);
      const auto clash = std::ranges::find_first_of(names, names_of(other));
      if (clash != names.end())
        return void(context.fail(variable.loc,
                                 "'{}' is declared in '{}' here, and in '{}' in an earlier stage",
                                 *clash, own.name, other.name));
    }
  }
}

void link(Context& context, std::vector<Linked> Linkage::*list, const Variable& variable,
          u32 place) {
  if (!context.linkage) return;
  Linked own = Describer(context).describe(variable);
  own.place = place;
  own.size = context.types[variable.type].leaves;
  const Linked* known = find_named(context.options.linkage.get()->*list, own.name);
  const bool is_checked =
      follows_stage(context) && (context.language.is_opengl() || context.has_opengl_uniforms);
  if (known == nullptr) {
    if (is_checked) check_bare_names(context, variable, own);
    const std::vector<Linked>& earlier = context.options.linkage.get()->*list;
    const auto rival = std::ranges::find_if(earlier, [&](const Linked& other) {
      return !is_counter(context.types[context.types.without_arrays(variable.type)]) &&
             !other.type.starts_with("atomic_uint") && own.given && other.given &&
             *own.given < *other.given + other.size && *other.given < *own.given + own.size;
    });
    if (is_checked && list == &Linkage::uniforms && rival != earlier.end())
      context.fail(variable.loc, "this shares a uniform location with '{}' of an earlier stage",
                   rival->name);
    const Linked* namesake =
        find_named(list == &Linkage::uniforms ? context.options.linkage->resources
                                              : context.options.linkage->uniforms,
                   own.name);
    if (is_checked && namesake != nullptr && !variable.is_block)
      compare(context, variable, own, *namesake, false);
    return (context.linkage.get()->*list).push_back(std::move(own));
  }
  if (is_checked && own.name != kDefaultBlockName && !own.name.starts_with("gl_"))
    compare(context, variable, own, *known,
            context.language.version.number == 100
                ? own.is_used && known->is_used
                : !variable.is_block || context.language.version.number == 300);
}

}  // namespace

void start_linkage(Context& context) {
  if (!context.options.linkage) return;
  const Linkage& before = *context.options.linkage;
  const Version version = context.language.version;
  if (follows_stage(context) && context.language.is_opengl() &&
      (version.es != before.version.es ||
       (version.es && (version.number == 100) != (before.version.number == 100))))
    context.fail(Loc::None, "#version {} cannot be linked with the #version {} of an earlier stage",
                 version.text(), before.version.text());
  context.translation.linkage = context.linkage = std::make_shared<Linkage>(before);
  context.linkage->stage = context.language.stage;
  context.linkage->version = version;
  context.linkage->inputs.clear();
  context.linkage->outputs.clear();
}

const Linked* find_alike(const Context& context, std::vector<Linked> Linkage::*list,
                         const Variable& variable) {
  if (!context.linkage) return nullptr;
  const Linked own = Describer(context).describe(variable);
  const Linked* known = find_named(context.options.linkage.get()->*list, own.name);
  return known != nullptr && known->type == own.type ? known : nullptr;
}

const Linked* find_partner(const Context& context, const Variable& variable) {
  if (!context.linkage) return nullptr;
  const bool is_input = variable.qualifiers.storage == Storage::In;
  if (follows_stage(context) && !is_input) return nullptr;
  const Linkage& before = *context.options.linkage;
  return find_named(is_input && !follows_stage(context) ? before.inputs : before.outputs,
                    Describer(context).describe(variable).name);
}

void link_uniform(Context& context, const Variable& variable, u32 place) {
  link(context, &Linkage::uniforms, variable, place);
}

void link_resource(Context& context, const Variable& variable, u32 binding) {
  link(context, &Linkage::resources, variable, binding);
}

void link_varying(Context& context, const Variable& variable, u32 location, u32 size) {
  if (!context.linkage) return;
  const bool is_input = variable.qualifiers.storage == Storage::In;
  Linked& own = (is_input ? context.linkage->inputs : context.linkage->outputs)
                    .emplace_back(Describer(context).describe(variable));
  own.place = location;
  own.size = size;
  if (!is_input || !follows_stage(context) || !context.language.is_opengl() ||
      variable.built_in != nullptr)
    return;
  const std::vector<Linked>& outputs = context.options.linkage->outputs;
  const auto at_location = std::ranges::find(outputs, own.given, &Linked::given);
  const Linked* known =
      own.given && at_location != outputs.end() ? &*at_location : find_named(outputs, own.name);
  if (known != nullptr) return compare(context, variable, own, *known, false);
  if (own.is_used && !own.given)
    context.fail(variable.loc, "the stage before this one has no output '{}'", own.name);
}

}  // namespace shale::glsl
