// Writes a job file.
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "job/keywords.h"
#include "job/numbers.h"

namespace shale::jobs {
namespace {

template <class T, size_t N>
const char* word_for(const Word<T> (&words)[N], std::type_identity_t<T> value) {
  return std::ranges::find(words, value, &Word<T>::value)->text;
}

class Writer {
 public:
  explicit Writer(const JobFile& file) : file_(file), job_(file.job) {}

  std::string write() {
    out_ << YAML::BeginMap;
    put("Version", kVersion);
    if (job_.wave_size) put("WaveSize", *job_.wave_size);
    if (job_.robust_images) put("RobustImageAccess", true);
    list("Shaders", file_.shaders, [&](const JobFile::Shader& shader) { write_shader(shader); });
    out_ << "DispatchParameters" << YAML::BeginMap;
    if (is_draw()) {
      put("VertexCount", job_.vertex_count);
    } else {
      put_list("DispatchGroupCount", job_.groups);
      if (job_.first != Triple{}) put_list("FirstGroup", job_.first);
      if (job_.total_groups) put_list("TotalGroups", *job_.total_groups);
    }
    out_ << YAML::EndMap;
    list("Results", file_.expectations,
         [&](const Expectation& expectation) { write_result(expectation); });
    write_sets();
    if (is_draw()) write_draw();
    list("Samplers", job_.samplers, [&](const Sampler& sampler) { write_sampler(sampler); });
    list("References", job_.references, [&](const Reference& reference) {
      put("Buffer", name_of(reference.resource));
      put("Element",
          reference.resource -
              static_cast<u32>(
                  std::ranges::find(job_.resources, name_of(reference.resource), &Resource::name) -
                  job_.resources.begin()));
      put("Offset", reference.offset);
      put("Target", name_of(reference.target));
    });
    std::vector<std::span<const Resource>> arrays;
    for (const Resource& resource : job_.resources) {
      if (arrays.empty() || arrays.back()[0].name != resource.name)
        arrays.emplace_back(&resource, 0);
      arrays.back() = {arrays.back().data(), arrays.back().size() + 1};
    }
    list("Buffers", arrays, [&](std::span<const Resource> elements) { write_buffer(elements); });
    out_ << YAML::EndMap << YAML::Newline;
    return out_.c_str();
  }

 private:
  bool is_draw() const { return file_.shaders[0].model != spv::ExecutionModel::GLCompute; }
  const std::string& name_of(u32 resource) const { return job_.resources[resource].name; }

  template <class T>
  void put(const char* key, const T& value) {
    out_ << key << value;
  }

  void put_list(const char* key, std::span<const u32> numbers) {
    out_ << key << YAML::Flow << std::vector(numbers.begin(), numbers.end());
  }

  template <class Items, class WriteItem>
  void list(const char* key, const Items& items, WriteItem write_item) {
    if (items.empty()) return;
    out_ << key << YAML::BeginSeq;
    for (const auto& item : items) {
      out_ << YAML::BeginMap;
      write_item(item);
      out_ << YAML::EndMap;
    }
    out_ << YAML::EndSeq;
  }

  // Job files have no keyword for the storage-only floats, so those are written as integers.
  static Scalar stored_as(Scalar scalar) {
    return !is_storage_float(scalar) ? scalar : stored_size(scalar) == 1 ? Scalar::U8 : Scalar::U16;
  }

  void put_format(Format format) {
    put("Format", word_for(kFormats, {stored_as(format.scalar), format.normalized}));
    if (format.channels != 1) put("Channels", format.channels);
  }

  void write_shader(const JobFile::Shader& shader) {
    put("Stage", word_for(kStageWords, shader.model));
    put("Entry", shader.entry);
    list("SpecializationConstants", job_.specializations, [&](const auto& constant) {
      put("ConstantID", constant.first);
      put("Type", constant.second > UINT32_MAX ? "UInt64" : "UInt32");
      put("Value", constant.second);
    });
  }

  void write_result(const Expectation& expectation) {
    put("Result", expectation.name);
    put("Rule", word_for(kRules, expectation.rule));
    put("Actual", name_of(expectation.actual[0]));
    put("Expected", name_of(expectation.expected[0]));
    if (expectation.rule == Rule::Exact) return;
    put(expectation.rule == Rule::Ulps ? "ULPT" : "Epsilon", expectation.tolerance);
    if (!expectation.may_flush) put("DenormMode", "Preserve");
  }

  void write_sets() {
    std::vector<std::vector<const Binding*>> sets(1);
    for (const Binding& binding : job_.bindings) {
      const u32 set = binding.set >= kUniformSet ? 0 : binding.set;
      if (set >= sets.size()) sets.resize(set + 1);
      sets[set].push_back(&binding);
    }
    list("DescriptorSets", sets, [&](const auto& set) {
      list("Resources", set, [&](const Binding* binding) { write_binding(*binding); });
    });
  }

  void write_binding(const Binding& binding) {
    const Kind kind = binding.set == kPushConstantSet ? Kind::PushConstants
                      : binding.set == kUniformSet    ? Kind::Uniform
                      : binding.resources.empty()     ? Kind::Sampler
                      : binding.sampler               ? Kind::Combined
                                                      : Kind::Data;
    put("Name", binding.resources.empty() ? job_.samplers[*binding.sampler].name
                                          : name_of(binding.resources[0]));
    const BindingClass binding_class =
        binding.binding_class == BindingClass::Any ? BindingClass::Buffer : binding.binding_class;
    put("Kind", std::ranges::find_if(kKinds, [&](const Word<ResourceKind>& word) {
                  return word.value.kind == kind &&
                         (kind != Kind::Data || word.value.binding_class == binding_class);
                })->text);
    if (kind != Kind::PushConstants && binding.binding != Binding::kByNameOnly)
      out_ << "VulkanBinding" << YAML::Flow << YAML::BeginMap << "Binding" << binding.binding
           << YAML::EndMap;
  }

  void write_draw() {
    out_ << "Bindings" << YAML::BeginMap;
    put("YUp", job_.y_up);
    put("Instance", job_.instance);
    if (job_.base_instance() != job_.instance) put("FirstInstance", job_.base_instance());
    put("Width", job_.width);
    put("Height", job_.height);
    if (job_.first != Triple{}) put_list("FirstPixel", std::span(job_.first).first(2));
    list("VertexAttributes", job_.attributes, [&](const Attribute& attribute) {
      put("Slot", slot_text(attribute.slot));
      put("Buffer", name_of(attribute.resource));
      put_format(attribute.format);
    });
    list("Targets", job_.targets, [&](const Target& target) {
      put("Slot", slot_text(target.slot));
      put("Buffer", name_of(target.resource));
    });
    out_ << YAML::EndMap;
  }

  void write_sampler(const Sampler& sampler) {
    put("Name", sampler.name);
    put("MinFilter", word_for(kFilters, sampler.min_linear));
    put("MagFilter", word_for(kFilters, sampler.mag_linear));
    put("MipFilter", word_for(kFilters, sampler.mip_linear));
    put("Address", word_for(kWraps, sampler.wrap));
    put("ComparisonOp", word_for(kComparisons, sampler.comparison));
  }

  void write_buffer(std::span<const Resource> elements) {
    const Resource& first = elements[0];
    put("Name", first.name);
    put_format(first.format);
    if (first.is_image()) {
      out_ << "OutputProps" << YAML::Flow << YAML::BeginMap << "Width" << first.size[0] << "Height"
           << first.size[1] << "Depth" << first.size[2] << "MipLevels" << first.levels;
      if (first.samples != 1) put("Samples", first.samples);
      if (first.tile != Triple{}) put_list("Tile", first.tile);
      out_ << YAML::EndMap;
    }
    if (elements.size() > 1) put("ArraySize", elements.size());
    out_ << "Data";
    if (elements.size() > 1) out_ << YAML::BeginSeq;
    const Scalar scalar = written_as(stored_as(first.format.scalar));
    for (const Resource& element : elements) {
      out_ << YAML::Flow << YAML::BeginSeq;
      for (size_t at = 0; at + stored_size(scalar) <= element.bytes.size();
           at += stored_size(scalar))
        out_ << number_text(load_bits(&element.bytes[at], scalar), scalar);
      out_ << YAML::EndSeq;
    }
    if (elements.size() > 1) out_ << YAML::EndSeq;
  }

  const JobFile& file_;
  const Job& job_;
  YAML::Emitter out_;
};

}  // namespace

std::string write_job_file(const JobFile& file) { return Writer(file).write(); }

}  // namespace shale::jobs
