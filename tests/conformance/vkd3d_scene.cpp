#include "conformance/vkd3d_scene.h"

#include <algorithm>
#include <bit>
#include <regex>

#include "job/numbers.h"

namespace shale::test {
namespace {

using jobs::Format;
using jobs::Refusal;
using jobs::Resource;

constexpr u32 kTextures = 100, kViews = 200, kSamplers = 300, kCounters = 0, kUniformBytes = 4096;

u32 number(const std::string& text) { return static_cast<u32>(std::stoul(text, nullptr, 0)); }

u64 bits_of(const std::string& text, Scalar scalar) {
  if (scalar == Scalar::F32) return std::bit_cast<u32>(std::strtof(text.c_str(), nullptr));
  if (scalar == Scalar::F64) return std::bit_cast<u64>(std::strtod(text.c_str(), nullptr));
  return truncate_bits(std::strtoull(text.c_str(), nullptr, 0), scalar);
}

Texts items_in(const std::string& text) {
  return words_in(std::regex_replace(text, std::regex("[(),;]"), " "));
}

// Parses a format's name, such as r32g32-sint.
Format format_named(const std::string& name) {
  const auto channels = static_cast<u32>(name.find('-') / 3);
  return {name.find("float") != std::string::npos ? Scalar::F32
          : name.ends_with("sint")                ? Scalar::I32
                                                  : Scalar::U32,
          channels};
}

jobs::Comparison comparison_named(const std::string& name) {
  const Texts comparisons{"never",   "less",      "equal",         "less equal",
                          "greater", "not equal", "greater equal", "always"};
  return static_cast<jobs::Comparison>(std::ranges::find(comparisons, name) - comparisons.begin());
}

std::string semantic_key(const std::string& semantic) {
  const std::string key = lower_case(semantic);
  return std::isdigit(key.back()) != 0 ? key : key + '0';
}

// Maps each semantic of a module's inputs or outputs to the word that holds its location.
std::map<std::string, u32*> locations_in(Words& module, const std::string& prefix) {
  std::map<u32, std::string> semantics;
  std::map<std::string, u32*> locations;
  for (size_t at = 5; at < module.size(); at += module[at] >> 16) {
    const u32 opcode = module[at] & 0xFFFF;
    const std::string name =
        opcode == traits(Op::Name).number ? reinterpret_cast<const char*>(&module[at + 2]) : "";
    if (name.starts_with(prefix))
      semantics[module[at + 1]] = semantic_key(name.substr(prefix.size()));
    if (opcode == traits(Op::Decorate).number && module[at + 2] == raw(spv::Decoration::Location) &&
        semantics.contains(module[at + 1]))
      locations[semantics[module[at + 1]]] = &module[at + 3];
  }
  return locations;
}

exec::Interface interface_of(const Words& module) {
  return driver::device_shader(driver::read_runnables("module", module).at(0), {}, {}).interface;
}

void set_size(Resource& resource, const Texts& items) {
  const std::string& shape = items.at(1);
  if (shape.ends_with("buffer")) return;
  const size_t first = shape == "2dms" ? 3 : 2;
  if (shape == "2dms") resource.samples = number(items.at(2));
  resource.size = shape == "cube"
                      ? jobs::Triple{number(items.at(2)), number(items.at(2)), 6}
                      : jobs::Triple{number(items.at(first)), number(items.at(first + 1)),
                                     shape == "2darray" ? number(items.at(4)) : 1};
}

}  // namespace

Scene::Scene(u32 width, u32 height, bool on_device) : on_device_(on_device) {
  job_.y_up = job_.robust_images = true;
  bind(0, {0, 0, "", {place("uniforms", {"uniforms", {}, std::vector<u8>(kUniformBytes)})}, {}});
  declare("rtv", 0, {formatted("size (2d, {}, {})", width, height)});
  set_shader(
      "vertex",
      compile_as_dxc("pass.hlsl", "float4 main(float4 at : position) : sv_position { return at; }",
                     {"-T", "vs_6_0"})
          .words);
}

Flags Scene::binding_flags() {
  return words_in(
      formatted("-fvk-use-dx-layout -fvk-use-dx-position-w -fvk-auto-shift-bindings -fvk-t-shift "
                "{} 0 -fvk-u-shift {} 0 -fvk-s-shift {} 0",
                kTextures, kViews, kSamplers));
}

u32 Scene::place(const std::string& name, Resource resource) {
  if (!resources_.contains(name)) resources_[name] = job_.add({});
  job_.resources[resources_[name]] = std::move(resource);
  return resources_[name];
}

void Scene::bind(u32 binding, jobs::Binding wanted) {
  std::erase_if(job_.bindings, [&](const jobs::Binding& old) { return old.binding == binding; });
  wanted.binding = binding;
  job_.bindings.push_back(std::move(wanted));
}

void Scene::declare_sampler(u32 slot, const Texts& lines) {
  jobs::Sampler sampler{"", false, false, false};
  for (const std::string& line : lines) {
    if (line.starts_with("filter linear"))
      sampler.mag_linear = sampler.min_linear = sampler.mip_linear = true;
    if (line.starts_with("comparison ")) sampler.comparison = comparison_named(line.substr(11));
  }
  job_.samplers.push_back(sampler);
  bind(kSamplers + slot, {0, 0, "", {}, size32(job_.samplers) - 1});
}

void Scene::declare(const std::string& kind, u32 slot, const Texts& lines) {
  if (kind == "sampler") return declare_sampler(slot, lines);
  if (kind == "input") {
    layout_.clear();
    for (const std::string& line : lines) {
      const Texts words = words_in(line);
      layout_.push_back({number(words.at(0)), format_named(words.at(1)),
                         semantic_key(words.at(2) + (words.size() > 3 ? words[3] : ""))});
    }
    return;
  }
  Resource resource{formatted("{} {}", kind, slot), {Scalar::F32, 4}, {}};
  size_t least_bytes = 0, stride = 0;
  bool is_counter = false;
  for (const std::string& line : lines) {
    const Texts items = items_in(line);
    if (items.at(0) == "format") {
      resource.format = format_named(items.at(1));
    } else if (items[0] == "levels") {
      resource.levels = number(items.at(1));
    } else if (items[0] == "stride") {
      stride = number(items.at(1));
    } else if (items[0] == "size") {
      set_size(resource, items);
      is_counter = items[1] == "counter_buffer";
      least_bytes = (stride != 0 ? stride : resource.format.size()) *
                    (resource.is_image() ? size_t{resource.size[0]} * resource.size[1] *
                                               resource.size[2] * resource.samples
                                         : number(items.at(2)));
    } else {
      for (const std::string& item : items) {
        resource.bytes.resize(resource.bytes.size() + 4);
        jobs::store_bits(
            &resource.bytes[resource.bytes.size() - 4], Scalar::U32,
            bits_of(item, item.find('.') != std::string::npos ? Scalar::F32 : Scalar::U32));
      }
    }
  }
  resource.bytes.resize(std::max(resource.bytes.size(), least_bytes));
  if (kind == "rtv") job_.samples = std::exchange(resource.samples, 1);
  if (kind == "dsv") resource.format = {Scalar::F32};
  const std::string name = resource.name;
  const u32 index = place(name, std::move(resource));
  if (kind == "dsv") job_.depth_buffer = index;
  if (is_counter) bind(kCounters, {0, 0, "", {index}, {}});
}

// Direct3D links the stages by their semantics.
std::vector<Words> Scene::linked_stages() {
  std::vector<Words> stages;
  for (const std::string name : {"vertex", "hull", "domain", "geometry", "pixel"}) {
    if (!shaders_.contains(name) || ((name == "hull" || name == "domain") && job_.patch_size == 0))
      continue;
    if (stages.emplace_back(shaders_[name]).empty()) throw Refusal{"a shader is missing"};
    if (stages.size() == 1) continue;
    const std::map<std::string, u32*> outputs = locations_in(stages[stages.size() - 2], "out.var.");
    for (const auto& [semantic, location] : locations_in(stages.back(), "in.var.")) {
      if (outputs.contains(semantic)) *location = *outputs.at(semantic);
    }
  }
  return stages;
}

// An array of resources takes consecutive registers. As on Direct3D's drivers, texels that are read
// as another type keep their bits.
void Scene::bind_views(const exec::Interface& interface) {
  for (const exec::Descriptor& descriptor : interface.descriptors) {
    if (descriptor.binding < kTextures || descriptor.binding >= kSamplers) continue;
    std::vector<u32> elements;
    for (u32 i = 0; i < std::max(descriptor.count, 1U); ++i) {
      const auto found =
          resources_.find(formatted("{} {}", descriptor.binding < kViews ? "srv" : "uav",
                                    descriptor.binding % kTextures + i));
      if (found == resources_.end()) continue;
      Resource& resource = job_.resources[elements.emplace_back(found->second)];
      if (descriptor.is_image()) resource.format.scalar = descriptor.sampled;
    }
    if (!elements.empty()) bind(descriptor.binding, {0, 0, "", elements, {}});
  }
}

void Scene::attach_targets(const exec::Interface& interface) {
  const jobs::Triple size = job_.resources[resources_.at("rtv 0")].size;
  job_.targets.clear();
  for (const exec::Varying& output : interface.outputs) {
    const auto target = resources_.find(formatted("rtv {}", raw(output.slot) / 4));
    if (target == resources_.end() || job_.resources[target->second].size != size) continue;
    job_.resources[target->second].format.scalar =
        is_float(output.format.scalar) ? Scalar::F32
                                       : with_sign(Scalar::U32, is_signed(output.format.scalar));
    job_.targets.push_back({output.slot, target->second});
  }
  job_.width = size[0];
  job_.height = size[1];
}

void Scene::draw(const std::vector<u32>& order, const std::vector<Element>& layout) {
  std::vector<Words> stages = linked_stages();
  const std::map<std::string, u32*> inputs = locations_in(stages[0], "in.var.");
  std::map<u32, u32> strides, offsets;
  for (const Element& element : layout) strides[element.buffer] += element.format.size();
  job_.attributes.clear();
  for (const Element& element : layout) {
    const u32 size = element.format.size(),
              offset = std::exchange(offsets[element.buffer], offsets[element.buffer] + size);
    if (!inputs.contains(element.semantic)) continue;
    Resource values{element.semantic, element.format, {}};
    const std::vector<u8>& bytes =
        job_.resources[resources_.at(formatted("vb {}", element.buffer))].bytes;
    for (const u32 vertex : order) {
      for (u32 i = 0; i < size; ++i)
        values.bytes.push_back(bytes.at(vertex * strides[element.buffer] + offset + i));
    }
    job_.attributes.push_back({jobs::slot_at(*inputs.at(element.semantic)),
                               place(element.semantic, std::move(values)), element.format, 0,
                               size});
  }
  for (const Words& stage : stages) bind_views(interface_of(stage));
  attach_targets(interface_of(stages.back()));
  job_.vertex_count = size32(order);
  run_job(job_, stages, on_device_);
}

void Scene::perform_draw(const Texts& words) {
  const std::string& kind = words.at(1);
  const bool has_patches = words.size() > 2 && words[2] == "control";
  job_.patch_size = has_patches ? number(kind) : 0;
  job_.topology = has_patches       ? jobs::Topology::Patches
                  : kind == "point" ? jobs::Topology::Points
                                    : jobs::Topology::Triangles;
  if (kind == "quad") {
    declare("vb", 0, {"-2.0 -2.0 -2.0 4.0 4.0 -2.0"});
    return draw({0, 1, 2}, {{0, {Scalar::F32, 2}, "position0"}});
  }
  const size_t counts = has_patches ? 6 : 3;
  std::vector<u32> order;
  for (u32 i = 0; i < number(words.at(counts)); ++i) {
    if (words[2] == "strip" && i >= 3) order.insert(order.end(), {i - 2 + i % 2, i - 1 - i % 2});
    order.push_back(i);
  }
  for (job_.instance = 0;
       job_.instance < (words.size() > counts + 1 ? number(words[counts + 1]) : 1); ++job_.instance)
    draw(order, layout_);
  job_.instance = 0;
}

void Scene::perform(const Texts& words) {
  const std::string& verb = words.at(0);
  if (verb == "uniform") {
    const std::string& type = words.at(2);
    const Scalar scalar = type.starts_with("float")              ? Scalar::F32
                          : type.starts_with("double")           ? Scalar::F64
                          : type.find("64") != std::string::npos ? Scalar::U64
                                                                 : Scalar::U32;
    size_t at = size_t{number(words[1])} * 4;
    for (size_t i = 3; i < words.size() && words[i] != "#"; ++i, at += jobs::stored_size(scalar))
      jobs::store_bits(&job_.resources[0].bytes.at(at), scalar, bits_of(words[i], scalar));
  } else if (verb == "dispatch") {
    job_.groups = {number(words.at(1)), number(words.at(2)), number(words.at(3))};
    job_.targets.clear();
    job_.attributes.clear();
    bind_views(interface_of(shaders_["compute"]));
    run_job(job_, {&shaders_["compute"], 1}, on_device_);
  } else if (verb == "draw") {
    perform_draw(words);
  } else if (verb == "sample") {
    job_.sample_mask = number(words.at(2));
  } else if (verb == "depth") {
    job_.depth_test = comparison_named(words.at(1) + (words.size() > 2 ? ' ' + words[2] : ""));
  } else if (verb == "clear" && words.at(1) == "dsv") {
    job_.resources[*job_.depth_buffer].bytes =
        jobs::pack(std::vector<double>(size_t{640} * 480, std::stod(words.at(2))), Scalar::F32);
  } else if (verb == "clear" && words.at(1) == "rtv") {
    Resource& target = job_.resources[resources_.at("rtv " + words.at(2))];
    for (size_t i = 0; i < target.bytes.size() / 4; ++i)
      jobs::store_bits(&target.bytes[i * 4], Scalar::U32,
                       bits_of(words.at(3 + i % target.format.channels), target.format.scalar));
  } else {
    throw Refusal{formatted("the runner cannot '{} {}'", verb, words.at(1))};
  }
}

std::string Scene::probe(const std::string& line) const {
  static const std::regex kSyntax(
      R"(probe\s*(dsv|\w+ \d+)?\s*\(([^)]*)\)\s*(\w+)\s*\(([^)]*)\)\s*(\d*))");
  std::smatch parts;
  if (!std::regex_search(line, parts, kSyntax))
    throw std::runtime_error("a probe is not understood: " + line);
  const auto found = resources_.find(!parts[1].matched   ? "rtv 0"
                                     : parts[1] == "dsv" ? "dsv 0"
                                                         : parts[1].str());
  if (found == resources_.end()) return "the runner has no such target";
  const Resource& resource = job_.resources[found->second];
  std::vector<u32> box;
  for (const std::string& item : items_in(parts[2])) box.push_back(number(item));
  if (box.size() == 1) box.push_back(0);
  if (box.size() < 4) box = {box[0], box[1], box[0] + 1, box[1] + 1};
  const std::string type = parts[3];
  const Scalar scalar = type == "rgba" || type == "f32" ? Scalar::F32
                        : type == "f64"                 ? Scalar::F64
                        : type.ends_with("64")          ? Scalar::U64
                                                        : Scalar::U32;
  const Texts expected = items_in(parts[4]);
  const size_t step =
      resource.is_image() ? resource.format.size() : jobs::stored_size(scalar) * expected.size();
  for (size_t y = box[1]; y < box[3]; ++y) {
    for (size_t x = box[0]; x < box[2]; ++x) {
      for (size_t i = 0; i < expected.size(); ++i) {
        const size_t at = (y * resource.size[0] + x) * step + i * jobs::stored_size(scalar);
        if (at + jobs::stored_size(scalar) > resource.bytes.size())
          return "it is outside of the resource";
        const u64 actual = jobs::load_bits(&resource.bytes[at], scalar),
                  wanted = bits_of(expected[i], scalar);
        const u64 apart = is_float(scalar) ? jobs::ulps_between(actual, wanted, scalar)
                                           : std::max(actual, wanted) - std::min(actual, wanted);
        if (apart > (parts[5].length() == 0 ? 0 : number(parts[5])))
          return formatted("component {} is {}, not {}", i, jobs::number_text(actual, scalar),
                           expected[i]);
      }
    }
  }
  return "";
}

}  // namespace shale::test
