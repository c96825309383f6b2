// Resolves the names in --buffer, --texture, --sampler and --set against the shaders, and puts
// their data into a job.
#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/data_syntax.h"
#include "cli/job_flags.h"
#include "cli/resource_names.h"
#include "exec/image.h"
#include "front/glsl/options.h"
#include "job/numbers.h"

namespace shale::cli {
namespace {

using namespace exec;

class Applier {
 public:
  Applier(std::span<const exec::Stage> stages, Job& job) : stages_(stages), job_(job) {
    for (const exec::Stage& stage : stages) {
      const Specialized& constants = constants_.emplace_back(
          *stage.module, job.specializations, job.wave_size.value_or(kDefaultWaveSize));
      for (const Descriptor& descriptor :
           interfaces_.emplace_back(interface_of(constants, *stage.entry, true)).descriptors)
        needs_.push_back({&descriptor, &constants});
    }
    // Only different stages of a draw can clash at a binding. The two shaders of `diff` have the
    // same stage, and their job was made to suit both.
    if (interfaces_[0].model != interfaces_.back().model) find_shared_bindings(interfaces_);
  }

  void run(const JobFlags& flags) {
    // A module without names does not show that its bindings are HLSL registers. A name such as
    // 0.t1 in a flag tells us that they are.
    const auto names_register = [](const Assignment& given) {
      return is_register_name(given.name);
    };
    if (std::ranges::any_of(flags.buffers, names_register)) {
      for (Interface& interface : interfaces_) {
        for (Descriptor& descriptor : interface.descriptors) descriptor.is_register = true;
      }
      find_shared_bindings(interfaces_);
    }
    for (const Assignment& set : flags.sets) {
      for (const std::string_view value : split(set.value, ',')) {
        if (value.starts_with('&')) referenced_.emplace_back(value.substr(1));
      }
    }
    for (const Assignment& buffer : flags.buffers) give(buffer);
    for (const Assignment& texture : flags.textures) give(texture);
    for (const UsedDescriptor& need : needs_) {
      const Binding* known = find_binding(job_, *need.descriptor);
      if (need.descriptor->has_sampler() && (known == nullptr || !known->sampler))
        sampler_of(*need.descriptor);
    }
    for (const Assignment& sampler : flags.samplers) describe_sampler(sampler);
    for (const UsedDescriptor& need : needs_) give_initial_values(need);
    for (const Assignment& set : flags.sets) set_value(set);
  }

 private:
  // A descriptor that a stage uses, with that stage's specialization constants.
  struct UsedDescriptor {
    const Descriptor* descriptor;
    const Specialized* constants;
  };

  BlockFields fields_of(const UsedDescriptor& need, bool with_names) const {
    const Descriptor& descriptor = *need.descriptor;
    return exec::fields_of(*need.constants, descriptor.type, descriptor.layout,
                           descriptor.kind == DescriptorKind::Uniform ? descriptor.label() : "",
                           with_names);
  }

  std::vector<UsedDescriptor> named(std::string_view name) const {
    std::vector<UsedDescriptor> found;
    for (const UsedDescriptor& need : needs_) {
      const Descriptor& descriptor = *need.descriptor;
      if (descriptor.place() == name || descriptor.register_place() == name ||
          std::ranges::count(descriptor.names, name) != 0)
        found.push_back(need);
    }
    return found;
  }

  // Returns the descriptors with this name. It prefers those that take a sampler if `wants_sampler`
  // is set, and those that take data if not.
  std::vector<UsedDescriptor> named_for(std::string_view name, bool wants_sampler) const {
    std::vector<UsedDescriptor> found = named(name);
    const auto is_unfit = [&](const UsedDescriptor& need) {
      return wants_sampler ? !need.descriptor->has_sampler()
                           : need.descriptor->kind == DescriptorKind::Sampler;
    };
    if (!std::ranges::all_of(found, is_unfit)) std::erase_if(found, is_unfit);
    for (const UsedDescriptor& other : found) {
      const Descriptor &a = *found[0].descriptor, &b = *other.descriptor;
      if (a.shares_binding && b.shares_binding && are_distinct_at_one_binding(a, b))
        throw UsageError{formatted(
            "'{}' is both the {} '{}' and the {} '{}'; give one by its name, or as {} or {}", name,
            a.kind_text(), a.label(), b.kind_text(), b.label(), a.exact_place(), b.exact_place())};
    }
    return found;
  }

  // Data for a variable that the shader declares but does not use is accepted and ignored, as it
  // would be by a graphics API.
  bool is_unused(std::string_view name) const {
    for (size_t i = 0; i < stages_.size(); ++i) {
      if (names_unused_variable(name, *stages_[i].module, interfaces_[i])) return true;
    }
    return false;
  }

  [[noreturn]] void refuse_name(std::string_view name) const {
    SpellingSuggestion suggestion(name);
    std::string list;
    for (const UsedDescriptor& need : needs_) {
      for (const std::string& known : need.descriptor->names) suggestion.offer(known);
      list += formatted("\n  {:<5} {}: {}", need.descriptor->exact_place(),
                        need.descriptor->label(), need.descriptor->kind_text());
    }
    throw Refusal::mismatch(formatted("the shader has no resource '{}'{}{}{}", name,
                                      suggestion.hint(),
                                      list.empty()                ? ""
                                      : suggestion.hint().empty() ? "; it needs:"
                                                                  : " It needs:",
                                      list));
  }

  Binding& binding_of(const Descriptor& descriptor) {
    const Binding* known = find_binding(job_, descriptor);
    // Each stage assigns automatic bindings on its own, so the binding that was found may belong to
    // another stage's resource.
    const bool is_another = known != nullptr && descriptor.binding_assigned &&
                            std::ranges::count(descriptor.names, known->name) == 0 &&
                            !named(known->name).empty();
    if (known != nullptr && !is_another)
      return job_.bindings[static_cast<size_t>(known - job_.bindings.data())];
    return job_.bindings.emplace_back(
        Binding{descriptor.set,
                is_another ? Binding::kByNameOnly : descriptor.binding,
                descriptor.label(),
                {},
                {},
                descriptor.binding_class});
  }

  Sampler& sampler_of(const Descriptor& descriptor) {
    Binding& binding = binding_of(descriptor);
    if (!binding.sampler) {
      binding.sampler = size32(job_.samplers);
      job_.samplers.push_back({binding.name});
    }
    return job_.samplers[*binding.sampler];
  }

  const Varying* input_named(std::string_view name) const {
    for (const Interface& interface : interfaces_) {
      for (const Varying& input : interface.inputs) {
        if (input.name != name && slot_text(input.slot) != name) continue;
        if (interface.model == spv::ExecutionModel::GLCompute)
          throw UsageError{formatted("'{}' cannot be set; it follows from --groups", name)};
        if (interface.model == interfaces_[0].model) return &input;
      }
    }
    return nullptr;
  }

  void give_input(const Varying& input, Resource data, bool is_constant) {
    data.name = input.name;
    if (data.format.channels == 1) data.format.channels = input.format.channels;
    std::erase_if(job_.attributes,
                  [&](const Attribute& attribute) { return attribute.slot == input.slot; });
    job_.add_attribute(input.slot, std::move(data));
    if (is_constant) job_.attributes.back().stride = 0;
  }

  // Applies one --buffer or --texture. Its name is that of a descriptor, of an input, or of a
  // buffer whose address a `--set NAME=&BUFFER` takes.
  void give(const Assignment& given) {
    const std::string_view name = std::string_view(given.name).substr(0, given.name.find('['));
    const std::vector<UsedDescriptor> needs = named_for(name, false);
    if (const Varying* input = needs.empty() ? input_named(given.name) : nullptr)
      return give_input(*input, parse_data(given.value, input->format, false), false);
    if (needs.empty() && std::ranges::count(referenced_, name) != 0) {
      Resource data = parse_data(given.value, {}, false);
      data.name = name;
      job_.add(std::move(data));
      return;
    }
    if (needs.empty() && is_unused(name)) return;
    if (needs.empty()) refuse_name(name);
    const Descriptor& descriptor = *needs[0].descriptor;
    if (descriptor.kind == DescriptorKind::Sampler)
      throw UsageError{formatted("'{}' is a sampler; describe it with --sampler", name)};
    const Format implied =
        descriptor.is_memory()
            ? Format{fields_of(needs[0], false).common_scalar()}
            : format_of(descriptor.shape.format).value_or(Format{descriptor.sampled});
    Resource data =
        parse_data(given.value, implied, descriptor.is_image() && !descriptor.is_texel_buffer());
    data.name =
        binding_of(descriptor).name.empty() ? std::string(name) : binding_of(descriptor).name;
    // The values of a texel buffer are grouped into texels as its declared format says.
    if (descriptor.is_texel_buffer() && data.format.channels == 1)
      data.format.channels = implied.channels;
    // A shader that reads integers gets a picture's values as they are, not normalized.
    if (is_integer(descriptor.sampled)) data.format.normalized = false;
    const std::string key =
        descriptor.exact_place() + given.name.substr(name.size()) + descriptor.label();
    const auto earlier = given_.find(key);
    if (earlier != given_.end())
      return add_layer(job_.resources[earlier->second], data, given.name);
    const u32 resource = given_[key] = job_.add(std::move(data));
    for (const UsedDescriptor& need : needs)
      bind(*need.descriptor, std::string_view(given.name).substr(name.size()), resource);
  }

  static void add_layer(Resource& image, const Resource& layer, const std::string& name) {
    if (!image.is_image()) throw UsageError{formatted("'{}' is given twice", name)};
    if (image.format != layer.format || image.size[0] != layer.size[0] ||
        image.size[1] != layer.size[1])
      throw UsageError{formatted("the layers of '{}' differ in size or format", name)};
    image.bytes.insert(image.bytes.end(), layer.bytes.begin(), layer.bytes.end());
    image.size[2] += layer.size[2];
  }

  // With no subscript, the resource is bound to every element of an array.
  void bind(const Descriptor& descriptor, std::string_view subscript, u32 resource) {
    constexpr u32 kMostElements = 4096;
    std::vector<u32>& elements = binding_of(descriptor).resources;
    if (subscript.empty())
      return elements.assign(std::clamp(descriptor.count, 1U, kMostElements), resource);
    const std::optional<u32> index =
        subscript.ends_with(']') ? whole_number<u32>(subscript.substr(1, subscript.size() - 2))
                                 : std::nullopt;
    if (!index || !descriptor.is_array ||
        *index >= (descriptor.count == 0 ? kMostElements : descriptor.count))
      throw UsageError{formatted("'{}' has no element {}", descriptor.label(), subscript)};
    if (*index > elements.size())
      throw UsageError{formatted("give the elements of '{}' in order: [{}] is missing",
                                 descriptor.label(), elements.size())};
    *index == elements.size() ? elements.push_back(resource) : void(elements[*index] = resource);
  }

  void describe_sampler(const Assignment& given) {
    const std::vector<UsedDescriptor> needs = named_for(given.name, true);
    if (needs.empty() && is_unused(given.name)) return;
    if (needs.empty()) refuse_name(given.name);
    if (!needs[0].descriptor->has_sampler())
      throw UsageError{formatted("'{}' is a {}, which has no sampler", given.name,
                                 needs[0].descriptor->kind_text())};
    Sampler& sampler = sampler_of(*needs[0].descriptor);
    constexpr u32 kFirstWrap = 3, kFirstComparison = kFirstWrap + 5;
    for (const std::string_view word : split(given.value, ',')) {
      const u32 number = options::choose<u32>("--sampler", word,
                                              {{"nearest", 0},
                                               {"linear", 1},
                                               {"mips", 2},
                                               {"repeat", 3},
                                               {"mirror", 4},
                                               {"clamp", 5},
                                               {"border", 6},
                                               {"mirror-once", 7},
                                               {"never", 8},
                                               {"less", 9},
                                               {"equal", 10},
                                               {"less-equal", 11},
                                               {"greater", 12},
                                               {"not-equal", 13},
                                               {"greater-equal", 14},
                                               {"always", 15}});
      if (number < 2) sampler.min_linear = sampler.mag_linear = number == 1;
      if (number == 2) add_mips(*needs[0].descriptor);
      if (number >= kFirstWrap && number < kFirstComparison)
        sampler.wrap = static_cast<Wrap>(number - kFirstWrap);
      if (number >= kFirstComparison)
        sampler.comparison = static_cast<Comparison>(number - kFirstComparison);
    }
    sampler.mip_linear = sampler.min_linear;
  }

  // Generates mip levels for the textures that `sampler` can read. A separate sampler can read any
  // separate texture.
  void add_mips(const Descriptor& sampler) {
    for (const UsedDescriptor& need : needs_) {
      const Descriptor& texture = *need.descriptor;
      const Binding* binding = find_binding(job_, texture);
      if (binding == nullptr ||
          (sampler.is_image() ? &texture != &sampler : texture.kind != DescriptorKind::Texture))
        continue;
      for (const u32 index : binding->resources) {
        Resource& image = job_.resources[index];
        if (image.is_image() && image.levels == 1 && image.samples == 1)
          make_mips(image, texture.shape.dim == spv::Dim::Dim3D);
      }
    }
  }

  // As in OpenGL, a uniform that is in no block starts as its initializer, or else as zero.
  void give_initial_values(const UsedDescriptor& need) {
    const Descriptor& descriptor = *need.descriptor;
    const ir::Module& module = need.constants->module();
    const bool is_loose = descriptor.kind == DescriptorKind::Uniform;
    if (!is_loose && std::ranges::count(descriptor.names, glsl::kDefaultBlockName) == 0) return;
    const ir::Value initializer = module.declaration_of(descriptor.variable).initializer;
    if (is_loose && !initializer) return;
    const BlockFields block = fields_of(need, false);
    if (binding_of(descriptor).resources.empty()) {
      initialized_.insert(job_.add({descriptor.label(), {block.common_scalar()}, {}}));
      bind(descriptor, {}, size32(job_.resources) - 1);
    }
    const u32 resource = binding_of(descriptor).resources[0];
    if (!initialized_.contains(resource)) return;
    std::vector<u8>& bytes = job_.resources[resource].bytes;
    bytes.resize(std::max<size_t>(bytes.size(), round_up(block.fixed_size, 4)));
    const Field* field = block.fixed.list.data();
    if (is_loose) return store_constant(module, initializer, descriptor.type, field, bytes);
    for (const ir::Member& member : module.types.struct_of(descriptor.type).members)
      store_constant(module, member.initializer, member.type, field, bytes);
  }

  // Stores a constant's scalars in consecutive fields that start at `field`, and advances `field`
  // past them. With no constant, it only advances.
  static void store_constant(const ir::Module& module, ir::Value constant, ir::TypeId type,
                             const Field*& field, std::vector<u8>& bytes) {
    if (module.types[type].is(ir::TypeKind::Scalar)) {
      if (constant) store_bits(&bytes[field->offset], field->scalar, module[constant].bits);
      ++field;
      return;
    }
    for (u32 i = 0; i < module.types[type].count; ++i)
      store_constant(module,
                     module.is(constant, ir::GlobalKind::Composite) ? module[constant].operands()[i]
                                                                    : ir::Value(),
                     module.types.part(type, i), field, bytes);
  }

  // Applies one --set, to the matching members of a block or else to an input.
  void set_value(const Assignment& given) {
    const Descriptor* chosen = nullptr;
    SpellingSuggestion suggestion(given.name);
    for (const UsedDescriptor& need : needs_) {
      const Descriptor& descriptor = *need.descriptor;
      if (!descriptor.is_memory()) continue;
      const BlockFields block = fields_of(need, true);
      std::vector<Field> fields;
      for (size_t i = 0; i < block.fixed.list.size(); ++i) {
        const std::string& path = block.fixed.names[i];
        const auto is_qualified = [&](const std::string& name) {
          return is_within(formatted("{}.{}", name, path), given.name);
        };
        if (is_within(path, given.name) || is_qualified(descriptor.place()) ||
            is_qualified(descriptor.register_place()) ||
            std::ranges::any_of(descriptor.names, is_qualified))
          fields.push_back(block.fixed.list[i]);
        suggestion.offer(std::string_view(path).substr(0, path.find_first_of(".[")));
      }
      if (fields.empty()) continue;
      if (chosen != nullptr && chosen->exact_place() != descriptor.exact_place() &&
          chosen->label() != descriptor.label())
        throw UsageError{formatted("'{0}' is in both '{1}' and '{2}'; say which, as in {1}.{0}",
                                   given.name, chosen->label(), descriptor.label())};
      chosen = &descriptor;
      write_fields(descriptor, block, fields, given);
    }
    if (chosen != nullptr) return;
    if (const Varying* input = input_named(given.name)) {
      Resource data = parse_data(given.value, input->format, false);
      if (data.bytes.size() != input->format.size())
        throw UsageError{formatted("'{}' takes {} values", given.name, input->format.channels)};
      return give_input(*input, std::move(data), true);
    }
    for (const exec::Stage& stage : stages_) {
      for (const SpecConstant& constant : spec_constants_of(*stage.module))
        suggestion.offer(constant.name);
    }
    if (!is_unused(given.name))
      throw UsageError{formatted(
          "the shader has no uniform, push constant, specialization constant or input '{}'{}",
          given.name, suggestion.hint())};
  }

  void write_fields(const Descriptor& descriptor, const BlockFields& block,
                    std::span<const Field> fields, const Assignment& given) {
    const std::vector<std::string_view> values = split(given.value, ',');
    if (values.size() != fields.size())
      throw UsageError{formatted("'{}' takes {} value{}, not {}", given.name, fields.size(),
                                 fields.size() == 1 ? "" : "s", values.size())};
    if (binding_of(descriptor).resources.empty())
      bind(descriptor, {}, job_.add({descriptor.label(), {block.common_scalar()}, {}}));
    for (const u32 resource : binding_of(descriptor).resources) {
      std::vector<u8>& bytes = job_.resources[resource].bytes;
      bytes.resize(std::max<size_t>(bytes.size(), round_up(block.fixed_size, 4)));
      for (size_t i = 0; i < fields.size(); ++i) {
        std::erase_if(job_.references, [&](const Reference& old) {
          return old.resource == resource && old.offset == fields[i].offset;
        });
        if (!values[i].starts_with('&')) {
          store_bits(&bytes[fields[i].offset], fields[i].scalar,
                     parse_value(values[i], fields[i].scalar));
          continue;
        }
        const auto target = std::ranges::find(job_.resources, values[i].substr(1), &Resource::name);
        if (target == job_.resources.end() || fields[i].scalar != Scalar::U64)
          throw UsageError{formatted(
              "'{}' needs a buffer of that name, and a member that holds an address", values[i])};
        job_.references.push_back(
            {resource, fields[i].offset, static_cast<u32>(target - job_.resources.begin())});
      }
    }
  }

  std::span<const exec::Stage> stages_;
  Job& job_;
  std::deque<Specialized> constants_;
  std::deque<Interface> interfaces_;
  std::vector<UsedDescriptor> needs_;
  std::vector<std::string> referenced_;
  std::set<u32> initialized_;  // the resources that were made for initial values
  // The resources that earlier flags made, so that repeating a flag adds a layer.
  std::map<std::string, u32> given_;
};

}  // namespace

void apply_resources(const JobFlags& flags, std::span<const exec::Stage> stages, Job& job) {
  if (flags.groups) {
    job.groups = *flags.groups;
    job.first = {};
    job.total_groups.reset();
  }
  Applier(stages, job).run(flags);
}

}  // namespace shale::cli
