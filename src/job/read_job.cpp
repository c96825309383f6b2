// Reads a job file.
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <bit>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "job/keywords.h"
#include "job/numbers.h"
#include "job/specialized.h"

namespace shale::jobs {
namespace {

using YAML::Node;

[[noreturn]] void fail(const Node& at, std::string message) {
  throw FileError{std::move(message), static_cast<u32>(at.Mark().line + 1),
                  static_cast<u32>(at.Mark().column + 1)};
}

const std::string& text_of(const Node& node) {
  if (!node.IsScalar()) fail(node, "a single value is expected here");
  return node.Scalar();
}

u64 bits_of(const Node& node, Scalar scalar) {
  std::string text = text_of(node);
  // YAML writes these as ".inf" and ".nan".
  if (const std::string lowered = lower_case(text);
      lowered.ends_with(".inf") || lowered.ends_with(".nan"))
    std::erase(text, '.');
  const std::optional<u64> bits = parse_number(text, scalar);
  if (!bits)
    fail(node, formatted("'{}' is not a value of the type {}", node.Scalar(), scalar_name(scalar)));
  return *bits;
}

// Parses one element of a buffer's data. A bool may be a number, or "true" or "false".
u64 data_bits(const Node& node, Scalar scalar) {
  return bits_of(node,
                 scalar == Scalar::Bool && text_of(node).size() > 3 ? scalar : written_as(scalar));
}

std::vector<Node> items_of(const Node& node) {
  if (node && !node.IsNull() && !node.IsSequence()) fail(node, "a list is expected here");
  return node ? std::vector<Node>(node.begin(), node.end()) : std::vector<Node>();
}

// A YAML mapping. Every key must be a known one, because a misspelled key would silently change the
// job.
class Map {
 public:
  Map(const Node& node, std::initializer_list<std::string_view> keys) : node_(node) {
    constexpr std::string_view kUnsupported[] = {"AccelerationStructures",
                                                 "RayTracingPipelineConfig",
                                                 "HitGroups",
                                                 "ShaderBindingTable",
                                                 "TilesMapped",
                                                 "IsReserved",
                                                 "HeapIndex"};
    if (!node.IsMap()) fail(node, "keys and values are expected here");
    std::vector<std::string_view> seen;
    for (const auto& entry : node) {
      const std::string& key = text_of(entry.first);
      if (std::ranges::count(kUnsupported, key) != 0)
        fail(entry.first, formatted("a job with {} cannot be run", key));
      if (std::ranges::count(seen, key) != 0)
        fail(entry.first, formatted("'{}' is given twice", key));
      seen.push_back(key);
      if (std::ranges::count(keys, key) != 0) continue;
      SpellingSuggestion suggestion(key);
      for (const std::string_view known : keys) suggestion.offer(known);
      fail(entry.first,
           formatted("'{}' is not a key that can stand here{}", key, suggestion.hint()));
    }
  }

  Node operator[](const char* key) const { return node_[key]; }
  bool has(const char* key) const { return bool(node_[key]); }
  Node required(const char* key) const {
    if (!has(key)) fail(node_, formatted("'{}' is missing", key));
    return node_[key];
  }
  std::string text(const char* key) const { return text_of(required(key)); }
  u32 number(const char* key, std::optional<u32> otherwise = {}, u32 least = 0,
             u32 most = UINT32_MAX) const {
    if (otherwise && !has(key)) return *otherwise;
    const u64 number = bits_of(required(key), Scalar::U32);
    if (number < least || number > most)
      fail(node_[key], formatted("{} must be from {} to {}", key, least, most));
    return static_cast<u32>(number);
  }
  double real(const char* key, std::optional<double> otherwise = {}) const {
    return otherwise && !has(key) ? *otherwise
                                  : std::bit_cast<double>(bits_of(required(key), Scalar::F64));
  }
  template <class T, size_t N>
  T word(const char* key, const Word<T> (&words)[N],
         std::optional<std::type_identity_t<T>> otherwise = {}) const {
    if (otherwise && !has(key)) return *otherwise;
    std::string known;
    for (const Word<T>& each : words) {
      if (text(key) == each.text) return each.value;
      known += formatted("{}{}", known.empty() ? "" : ", ", each.text);
    }
    fail(node_[key],
         formatted("the {} '{}' cannot be run; shale takes: {}", key, text(key), known));
  }
  // Reads a list of up to three numbers. Those that the list leaves out are taken from `triple`.
  Triple triple(const char* key, Triple triple, u32 least = 0) const {
    const std::vector<Node> items = items_of(node_[key]);
    if (items.size() > 3) fail(node_[key], formatted("{} has at most three dimensions", key));
    for (size_t i = 0; i < items.size(); ++i) {
      triple[i] = static_cast<u32>(bits_of(items[i], Scalar::U32));
      if (triple[i] < least) fail(items[i], formatted("{} must be {} or more", key, least));
    }
    return triple;
  }
  Format format() const {
    const DataFormat data = word("Format", kFormats);
    return {data.scalar, number("Channels", 1, 1, 4), data.normalized};
  }

 private:
  const Node node_;
};

std::vector<u8> bytes_of(const Node& list, Scalar scalar) {
  std::vector<u8> bytes;
  for (const Node& item : items_of(list)) {
    if (item.IsNull()) continue;  // as in "1,,2"; LLVM's reader skips it too
    bytes.resize(bytes.size() + stored_size(scalar));
    store_bits(&bytes[bytes.size() - stored_size(scalar)], written_as(scalar),
               data_bits(item, scalar));
  }
  return bytes;
}

class Reader {
 public:
  explicit Reader(u32 most_filled) : most_filled_(most_filled) {}

  JobFile read(const Node& root) {
    // The version is checked first, since a later version may have keys that we do not know.
    if (root.IsMap() && root["Version"] && bits_of(root["Version"], Scalar::U32) > kVersion)
      fail(root["Version"],
           formatted("this job file is of version {}, and this shale reads up to {}",
                     root["Version"].Scalar(), kVersion));
    const Map top(root, {"Version", "Shaders", "RuntimeSettings", "Buffers", "Samplers", "Results",
                         "DescriptorSets", "Bindings", "PushConstants", "DispatchParameters",
                         "References", "WaveSize", "RobustImageAccess"});
    for (const Node& node : items_of(top.required("Shaders"))) read_shader(node);
    if (file_.shaders.empty()) fail(top["Shaders"], "a job needs a shader");
    for (const Node& node : items_of(top["Buffers"])) read_buffer(node);
    for (const Node& node : items_of(top["Samplers"])) read_sampler(node);
    u32 set = 0;
    for (const Node& node : items_of(top["DescriptorSets"])) {
      for (const Node& resource : items_of(Map(node, {"Resources"})["Resources"]))
        read_binding(resource, set);
      ++set;
    }
    for (const Node& node : items_of(top["PushConstants"])) read_push_constants(node);
    if (top.has("Bindings")) read_draw(top["Bindings"]);
    if (top.has("DispatchParameters")) read_dispatch(top["DispatchParameters"]);
    for (const Node& node : items_of(top["References"])) read_reference(node);
    for (const Node& node : items_of(top["Results"])) read_result(node);
    if (top.has("WaveSize"))
      job_.wave_size = top.number("WaveSize", {}, kLeastWaveSize, kMostWaveSize);
    if (!std::has_single_bit(job_.wave_size.value_or(1)))
      fail(top["WaveSize"], "WaveSize must be a power of two");
    job_.robust_images = top.word("RobustImageAccess", kTruths, false);
    return std::move(file_);
  }

 private:
  template <class Items>
  static std::vector<u32> named(const Items& items, const Node& name, const char* what) {
    std::vector<u32> found;
    SpellingSuggestion suggestion(text_of(name));
    for (u32 i = 0; i < items.size(); ++i) {
      if (items[i].name == name.Scalar()) found.push_back(i);
      suggestion.offer(items[i].name);
    }
    if (found.empty())
      fail(name, formatted("there is no {} named '{}'{}", what, name.Scalar(), suggestion.hint()));
    return found;
  }
  std::vector<u32> buffers(const Node& name) const { return named(job_.resources, name, "buffer"); }

  void read_shader(const Node& node) {
    const Map map(node, {"Stage", "Entry", "SpecializationConstants"});
    file_.shaders.push_back({map.word("Stage", kStageWords), map.text("Entry")});
    for (const Node& item : items_of(map["SpecializationConstants"])) {
      const Map constant(item, {"ConstantID", "Type", "Value"});
      const u64 bits =
          data_bits(constant.required("Value"), constant.word("Type", kFormats).scalar);
      if (job_.specializations.emplace(constant.number("ConstantID"), bits).first->second != bits)
        fail(item, "this specialization constant already has another value");
    }
  }

  void read_buffer(const Node& node) {
    const Map map(node, {"Name", "Format", "Channels", "Stride", "ArraySize", "OutputProps", "Data",
                         "FillSize", "FillValue", "ZeroInitSize", "Counter", "Counters"});
    Resource resource{map.text("Name"), map.format(), {}};
    if (std::ranges::count(job_.resources, resource.name, &Resource::name) != 0)
      fail(map["Name"], formatted("there is a buffer named '{}' already", resource.name));
    if (map.has("OutputProps")) {
      constexpr u32 kMostSide = 1 << 15;
      const Map size(map["OutputProps"],
                     {"Width", "Height", "Depth", "MipLevels", "Samples", "Tile"});
      resource.size = {size.number("Width", {}, 1, kMostSide),
                       size.number("Height", {}, 1, kMostSide),
                       size.number("Depth", 1, 1, kMostSide)};
      resource.levels = size.number("MipLevels", 1, 1, 16);
      resource.samples = size.number("Samples", 1, 1, 64);
      if (size.has("Tile")) resource.tile = size.triple("Tile", resource.size, 1);
    }
    const u32 count = map.number("ArraySize", 1, 1, 4096);
    const Scalar scalar = resource.format.scalar;
    const bool is_filled = map.has("FillSize") || map.has("ZeroInitSize");
    if (is_filled == map.has("Data")) fail(node, "a buffer needs either Data or FillSize");
    if (is_filled) {
      resource.bytes.resize(map.number(map.has("FillSize") ? "FillSize" : "ZeroInitSize", {}, 0,
                                       most_filled_ / count));
      const u64 bits = map.has("FillValue") ? data_bits(map["FillValue"], scalar) : 0;
      for (size_t at = 0; at + stored_size(scalar) <= resource.bytes.size();
           at += stored_size(scalar))
        store_bits(&resource.bytes[at], scalar, bits);
    }
    const std::vector<Node> lists = count == 1 ? std::vector{map["Data"]} : items_of(map["Data"]);
    if (!is_filled && lists.size() != count)
      fail(map["Data"],
           formatted("ArraySize asks for {} lists of data, but there are {}", count, lists.size()));
    for (u32 i = 0; i < count; ++i) {
      if (!is_filled) resource.bytes = bytes_of(lists[i], scalar);
      job_.add(resource);
    }
  }

  void read_sampler(const Node& node) {
    const Map map(node, {"Name", "Kind", "MinFilter", "MagFilter", "MipFilter", "Address", "MinLOD",
                         "MaxLOD", "MipLODBias", "ComparisonOp"});
    job_.samplers.push_back({map.text("Name"), map.word("MagFilter", kFilters, true),
                             map.word("MinFilter", kFilters, true),
                             map.word("MipFilter", kFilters, false),
                             map.word("Address", kWraps, Wrap::Clamp),
                             map.word("ComparisonOp", kComparisons, Comparison::Never),
                             static_cast<float>(map.real("MinLOD", 0)),
                             static_cast<float>(map.real("MaxLOD", Sampler().max_lod)),
                             static_cast<float>(map.real("MipLODBias", 0))});
  }

  void read_binding(const Node& node, u32 set) {
    const Map map(node, {"Name", "Kind", "HasCounter", "DirectXBinding", "VulkanBinding"});
    const auto [kind, binding_class] = map.word("Kind", kKinds);
    Binding binding{kind == Kind::PushConstants ? kPushConstantSet
                    : kind == Kind::Uniform     ? kUniformSet
                                                : set,
                    kind == Kind::PushConstants ? 0 : Binding::kByNameOnly,
                    map.text("Name"),
                    {},
                    {},
                    binding_class};
    if (kind != Kind::Sampler) binding.resources = buffers(map["Name"]);
    if (kind == Kind::Sampler || kind == Kind::Combined)
      binding.sampler = named(job_.samplers, map["Name"], "sampler")[0];
    if (map.has("VulkanBinding")) {
      const Map place(map["VulkanBinding"], {"Binding", "CounterBinding"});
      binding.binding = place.number("Binding");
      if (place.has("CounterBinding")) {
        Binding counter{set, place.number("CounterBinding"), binding.name + ".counter", {}, {}};
        counter.binding_class = BindingClass::Buffer;
        for (size_t i = 0; i < binding.resources.size(); ++i)
          counter.resources.push_back(job_.add({counter.name, {}, std::vector<u8>(4)}));
        job_.bindings.push_back(std::move(counter));
      }
    }
    job_.bindings.push_back(std::move(binding));
  }

  void read_push_constants(const Node& node) {
    if (!push_constants_) {
      push_constants_ = job_.add({"push constants", {}, {}});
      job_.bindings.push_back({kPushConstantSet, 0, {}, {*push_constants_}, {}});
    }
    std::vector<u8>& bytes = job_.resources[*push_constants_].bytes;
    for (const Node& item : items_of(Map(node, {"Stage", "Values"}).required("Values"))) {
      const Map value(item, {"Format", "Offset", "Data"});
      const std::vector<u8> data = bytes_of(value.required("Data"), value.format().scalar);
      const u32 offset = value.number("Offset", {}, 0, UINT16_MAX);
      bytes.resize(std::max<size_t>(bytes.size(), round_up(offset + data.size(), 4)));
      std::ranges::copy(data, bytes.begin() + offset);
    }
  }

  static Slot slot_of_key(const Map& map, Slot otherwise) {
    const std::optional<Slot> slot = map.has("Slot") ? parse_slot(map.text("Slot")) : otherwise;
    if (!slot)
      fail(map["Slot"], "a Slot is a location, such as 2 or 2.1, or a built-in, such as Position");
    return *slot;
  }

  void read_draw(const Node& node) {
    const Map map(node, {"VertexBuffer", "VertexAttributes", "RenderTarget", "Topology", "Targets",
                         "YUp", "Instance", "Width", "Height", "PatchControlPoints", "DepthBuffer",
                         "DepthTest", "Samples", "SampleMask", "FirstPixel", "FirstInstance"});
    constexpr Word<Topology> kTopologies[] = {{"PointList", Topology::Points},
                                              {"LineList", Topology::Lines},
                                              {"TriangleList", Topology::Triangles},
                                              {"PatchList", Topology::Patches}};
    job_.topology = map.word("Topology", kTopologies, Topology::Triangles);
    if (map.has("DepthBuffer")) job_.depth_buffer = buffers(map["DepthBuffer"])[0];
    job_.depth_test = map.word("DepthTest", kComparisons, Comparison::Less);
    job_.samples = map.number("Samples", 1, 1, 64);
    job_.sample_mask = map.number("SampleMask", UINT32_MAX);
    if ((job_.topology == Topology::Patches) != map.has("PatchControlPoints"))
      fail(node, "the Topology PatchList and PatchControlPoints go together");
    job_.patch_size = map.number("PatchControlPoints", 0, 1, 32);
    job_.y_up = map.word("YUp", kTruths, true);
    job_.instance = map.number("Instance", 0);
    job_.first_instance = map.number("FirstInstance", job_.instance, 0, job_.instance);
    job_.first = map.triple("FirstPixel", {});
    u32 stride = 0;
    for (const Node& item : items_of(map["VertexAttributes"])) {
      const Map attribute(item, {"Format", "Channels", "Offset", "Name", "Slot", "Buffer"});
      const Format format = attribute.format();
      const bool has_own = attribute.has("Buffer");
      job_.attributes.push_back(
          {slot_of_key(attribute, slot_at(size32(job_.attributes))),
           buffers(has_own ? attribute["Buffer"] : map.required("VertexBuffer"))[0], format,
           attribute.number("Offset", 0), has_own ? format.size() : 0});
      stride += has_own ? 0 : format.size();
    }
    for (Attribute& attribute : job_.attributes) {
      if (attribute.stride == 0) attribute.stride = stride;
      job_.vertex_count =
          static_cast<u32>(job_.resources[attribute.resource].bytes.size() / attribute.stride);
    }
    if (map.has("RenderTarget"))
      job_.targets.push_back({slot_at(0), buffers(map["RenderTarget"])[0]});
    for (const Node& item : items_of(map["Targets"])) {
      const Map target(item, {"Slot", "Buffer"});
      job_.targets.push_back({slot_of_key(target, slot_at(size32(job_.targets))),
                              buffers(target.required("Buffer"))[0]});
    }
    const Triple size =
        job_.targets.empty() ? Triple{} : job_.resources[job_.targets[0].resource].size;
    job_.width = map.number("Width", size[0], 0, UINT16_MAX);
    job_.height = map.number("Height", size[1], 0, UINT16_MAX);
  }

  void read_dispatch(const Node& node) {
    const Map map(node, {"DispatchGroupCount", "VertexCount", "FirstGroup", "TotalGroups"});
    job_.vertex_count = map.number("VertexCount", job_.vertex_count);
    job_.groups = map.triple("DispatchGroupCount", job_.groups);
    job_.first = map.triple("FirstGroup", job_.first);
    if (map.has("TotalGroups")) job_.total_groups = map.triple("TotalGroups", {1, 1, 1});
  }

  void read_reference(const Node& node) {
    const Map map(node, {"Buffer", "Element", "Offset", "Target"});
    const std::vector<u32> holders = buffers(map.required("Buffer"));
    const Reference reference{holders[map.number("Element", 0, 0, size32(holders) - 1)],
                              map.number("Offset"), buffers(map.required("Target"))[0]};
    if (reference.offset + sizeof(u64) > job_.resources[reference.resource].bytes.size())
      fail(map["Offset"], "the buffer has no room for an address here");
    job_.references.push_back(reference);
  }

  void read_result(const Node& node) {
    const Map map(node, {"Result", "Rule", "Actual", "Expected", "ULPT", "Epsilon", "DenormMode",
                         "ZeroTolerance"});
    constexpr Word<bool> kMayFlush[] = {{"Any", true}, {"FTZ", false}, {"Preserve", false}};
    const Rule rule = map.word("Rule", kRules);
    if (rule != Rule::Exact &&
        !is_float(job_.resources[buffers(map.required("Expected"))[0]].format.scalar))
      fail(map["Rule"], "this rule is for buffers of floats");
    file_.expectations.push_back(
        {map.text("Result"), rule, buffers(map.required("Actual")),
         buffers(map.required("Expected")),
         rule == Rule::Exact ? 0 : map.real(rule == Rule::Ulps ? "ULPT" : "Epsilon"),
         map.real("ZeroTolerance", 0), map.word("DenormMode", kMayFlush, true)});
  }

  JobFile file_;
  Job& job_ = file_.job;
  std::optional<u32> push_constants_;
  u32 most_filled_;
};

// Works around two limits of yaml-cpp: it does not treat a lone CR as a line end, and it recognizes
// the "..." that closes a document only if a line end follows. UTF-16 text is left unchanged, for
// yaml-cpp to decode.
std::string with_line_feeds(std::string_view text) {
  std::string lines(text);
  if (lines.find('\0') != std::string::npos) return lines;
  lines += '\n';
  for (size_t at = 0; (at = lines.find('\r', at)) != std::string::npos; ++at) {
    if (lines[at + 1] != '\n') lines[at] = '\n';
  }
  return lines;
}

}  // namespace

JobFile parse_job_file(std::string_view text, u32 most_filled) {
  try {
    const Node root = YAML::Load(with_line_feeds(text));
    if (root.IsNull()) throw FileError{"the job file is empty"};
    return Reader(most_filled).read(root);
  } catch (const YAML::Exception& error) {
    throw FileError{"this is not YAML: " + error.msg, static_cast<u32>(error.mark.line + 1),
                    static_cast<u32>(error.mark.column + 1)};
  }
}

}  // namespace shale::jobs
