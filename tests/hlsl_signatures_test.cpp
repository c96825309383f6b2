// The signatures of HLSL's intrinsics and methods must agree with what the checker accepts. Each
// signature, as an editor would show it, is turned into calls that must be accepted or must be
// refused.
#include <algorithm>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "front/hlsl/builtins/intrinsics.h"
#include "front/hlsl/check/built_in_names.h"
#include "support/hlsl.h"

namespace shale::test::signatures {
namespace {

// One overload of a function, or of a method on one type of object.
struct Overload {
  std::string signature;
  std::string object;  // its type, or empty for a function
  std::string callee;  // the text before the arguments
};

struct Parameter {
  std::string mode, type, name;
  bool is_optional = false;
};

std::vector<Parameter> parameters_of(const std::string& signature) {
  std::vector<Parameter> all;
  hlsl::for_each_parameter(signature, [&](std::string_view text, bool is_optional) {
    if (text == "...") return;
    const size_t name_at = text.rfind(' ') + 1;
    const size_t type_at = text.find(' ') + 1 == name_at ? 0 : text.find(' ') + 1;
    all.push_back({std::string(text.substr(0, type_at)),
                   std::string(text.substr(type_at, name_at - 1 - type_at)),
                   std::string(text.substr(name_at)), is_optional});
  });
  return all;
}

Overload overload_of(const hlsl::Intrinsic& row, const hlsl::Type* object,
                     const std::string& spelling, const char* prefix) {
  const bool is_template = row.signature.find("<T>") != std::string_view::npos;
  return {hlsl::signature_for(row.signature, object), spelling,
          formatted("{}{}{}", prefix, row.name, is_template ? "<Payload>" : "")};
}

std::vector<Overload> functions() {
  std::vector<Overload> all;
  for (const bool in_vk : {false, true}) {
    for (const hlsl::Intrinsic* row : hlsl::all_intrinsics(in_vk)) {
      // Vulkan cannot compare and exchange a float, so these two are refused whatever they are
      // given.
      if (!row->name.ends_with("FloatBitwise"))
        all.push_back(overload_of(*row, nullptr, "", in_vk ? "vk::" : ""));
    }
  }
  return all;
}

// Every element type is float2, which is not what any texture has by default.
std::vector<Overload> methods(const std::vector<std::string>& objects) {
  hlsl::Type element, object;
  element.kind = hlsl::Kind::Vector;
  element.base = hlsl::Base::Float;
  element.columns = 2;
  object.element = &element;
  std::vector<Overload> all;
  for (const std::string& name : objects) {
    object.object = &hlsl::object_named(name);
    const std::string spelling =
        formatted("{}{}{}", object.object->has(hlsl::trait::kInVk) ? "vk::" : "", name,
                  name == "RayQuery"                               ? "<0>"
                  : object.object->kind == hlsl::ObjectKind::Bytes ? ""
                                                                   : "<float2>");
    const std::vector<const hlsl::Intrinsic*> rows = hlsl::methods_of(*object.object);
    EXPECT_FALSE(rows.empty()) << name;
    for (const hlsl::Intrinsic* row : rows)
      all.push_back(overload_of(*row, &object, spelling, "object."));
  }
  return all;
}

// With these, every method appears at least once.
std::vector<Overload> functions_and_common_methods() {
  std::vector<Overload> all = functions();
  std::ranges::copy(
      methods({"Texture2D", "TextureCubeArray", "Texture2DMS", "SubpassInputMS",
               "RWByteAddressBuffer", "RWStructuredBuffer", "AppendStructuredBuffer",
               "ConsumeStructuredBuffer", "RayQuery", "TriangleStream", "BufferPointer"}),
      std::back_inserter(all));
  return all;
}

// One way to make a signature concrete.
struct Choice {
  std::string scalar;  // replaces the name of a family of types, such as "real"
  std::string shape;   // for NxM, or for N; "each" to give N, M and K sizes of their own
};

const std::map<std::string, std::vector<std::string>>& families() {
  static const std::map<std::string, std::vector<std::string>> all = {
      {"any", {"bool", "uint", "float"}},
      {"number", {"int", "uint64_t", "float16_t", "double"}},
      {"integer", {"int", "uint16_t", "uint64_t"}},
      {"real", {"float", "float16_t"}},
      {"floating", {"float", "float16_t", "double"}},
      {"word", {"int", "uint", "float"}},
      {"halfword", {"int16_t", "uint16_t", "float16_t"}}};
  return all;
}

// Splits `realNxM` into `real` and `NxM`, and `number4` into `number` and `4`.
std::pair<std::string, std::string> word_and_sizes(const std::string& type) {
  const size_t at = std::min(type.find_first_of("NMK"), type.size());
  if (at == type.size() && families().contains(type.substr(0, at - 1)))
    return {type.substr(0, at - 1), type.substr(at - 1)};
  return {type.substr(0, at), type.substr(at)};
}

std::vector<Choice> choices_for(const std::string& signature) {
  std::vector<std::string> scalars{""}, shapes{""};
  std::string letters;
  bool changes_memory = false;
  std::vector<Parameter> all = parameters_of(signature);
  all.push_back({"", signature.substr(0, signature.find(' ')), ""});
  for (const Parameter& parameter : all) {
    const auto [word, sizes] = word_and_sizes(parameter.type);
    if (families().contains(word)) scalars = families().at(word);
    changes_memory = changes_memory || parameter.name == "place";
    if (sizes.empty() || sizes[0] <= '4') continue;
    letters = letters.empty() || letters == sizes ? sizes : "each";
  }
  if (!letters.empty()) shapes = {"each"};
  if (letters == "NxM") shapes = {"", "3", "2x3"};
  if (letters == "N") shapes = {"", "3"};
  std::vector<Choice> choices;
  for (const std::string& scalar : scalars) {
    // There are no atomic operations on 16 bits.
    if (changes_memory && scalar.ends_with("16_t")) continue;
    for (const std::string& shape : shapes) choices.push_back({scalar, shape});
  }
  return choices;
}

std::string concrete_type(const std::string& type, const Choice& choice) {
  if (type == "T") return "Payload";
  if (type == "Sampler") return "SamplerComparisonState";
  if (type == "Resource") return "RWTexture2D<float>";
  if (type == "BufferPointer") return "vk::BufferPointer<Payload>";
  auto [word, sizes] = word_and_sizes(type);
  if (!sizes.empty() && sizes[0] > '4' && choice.shape != "each") sizes = choice.shape;
  for (char& size : sizes) size = size == 'N' ? '2' : size == 'M' ? '3' : size == 'K' ? '4' : size;
  return (families().contains(word) ? choice.scalar : word) + sizes;
}

// Generates an HLSL function that makes one call, with its own parameters as the arguments. That
// function fails to compile if the result does not have exactly the signature's type.
class Caller {
 public:
  Caller(const Overload& overload, const Choice& choice) : overload_(overload), choice_(choice) {
    if (!overload.object.empty())
      declarations_.push_back(formatted(
          "{}{} object", overload.object.starts_with("Triangle") ? "inout " : "", overload.object));
  }

  void pass(const Parameter& parameter) {
    if (parameter.type == "string") return pass_text("\"text\"");
    if (parameter.mode == "const ") return pass_text("4");
    pass_variable(parameter);
  }
  void pass_variable(const Parameter& parameter) {
    const std::string name = formatted("a{}", arguments_.size());
    const char* modifier = parameter.mode.ends_with("out ") ? "inout "
                           : parameter.name == "input"      ? "nointerpolation "
                                                            : "";
    declarations_.push_back(
        formatted("{}{} {}", modifier, concrete_type(parameter.type, choice_), name));
    pass_text(name);
  }
  void pass_text(const std::string& argument) { arguments_.push_back(argument); }

  std::string definition(size_t number) const {
    const std::string result = overload_.signature.substr(0, overload_.signature.find(' '));
    const std::string call = formatted("{}({})", overload_.callee, joined(arguments_));
    return formatted("void test{}({}) {{ {}; }}\n", number, joined(declarations_),
                     result == "void" ? "return " + call
                                      : formatted("Exactly<{} > r = exactly({})",
                                                  concrete_type(result, choice_), call));
  }

 private:
  static std::string joined(const std::vector<std::string>& items) {
    std::string text;
    for (const std::string& item : items) text.append(text.empty() ? "" : ", ").append(item);
    return text;
  }

  const Overload& overload_;
  Choice choice_;
  std::vector<std::string> declarations_, arguments_;
};

// Compiles functions that no entry point calls, which are checked but not lowered.
Compiled check(const std::string& definitions) {
  return compile_as_dxc("test.hlsl", R"(struct Payload { float a; uint b; };
template <typename T> struct Exactly { int unused; };
template <typename T> Exactly<T> exactly(T value) { return (Exactly<T>)0; }
[numthreads(1, 1, 1)] void main() {}
)" + definitions,
                        {"-T", "cs_6_8", "-enable-16bit-types", "-fspv-target-env=vulkan1.3"});
}

// Each caller must give one error, and that must contain `wording`.
void expect_all_refused(const std::vector<Caller>& callers, std::string_view wording) {
  constexpr size_t kBatch = 16;  // below the limit on errors
  ASSERT_FALSE(callers.empty());
  for (size_t first = 0; first < callers.size(); first += kBatch) {
    const size_t size = std::min(kBatch, callers.size() - first);
    std::string source;
    for (size_t i = 0; i < size; ++i) source += callers[first + i].definition(i);
    const std::string messages = check(source).messages;
    EXPECT_EQ(count(messages, "error: "), size) << source << messages;
    EXPECT_EQ(count(messages, std::string(wording)), size) << source << messages;
  }
}

TEST(HlslSignatures, EveryCallThatFitsIsAcceptedAndHasTheResultType) {
  std::vector<Overload> overloads = functions_and_common_methods();
  std::ranges::copy(methods({"Texture1D", "Texture1DArray", "Texture2DArray", "Texture2DMSArray",
                             "Texture3D", "TextureCube", "Buffer", "RWBuffer", "RWTexture1DArray",
                             "RWTexture2DMS", "RWTexture3D", "SubpassInput", "SampledTexture2D",
                             "SampledTextureCUBE", "ByteAddressBuffer", "StructuredBuffer"}),
                    std::back_inserter(overloads));
  std::string source;
  size_t calls = 0;
  for (const Overload& overload : overloads) {
    for (const Choice& choice : choices_for(overload.signature)) {
      Caller caller(overload, choice);
      for (const Parameter& parameter : parameters_of(overload.signature)) {
        if (parameter.is_optional) source += caller.definition(calls++);
        caller.pass(parameter);
      }
      source += caller.definition(calls++);
    }
  }
  EXPECT_GT(calls, overloads.size());
  // A warning would mean that an argument was truncated.
  const Compiled compiled = check(source);
  EXPECT_TRUE(compiled.succeeded);
  EXPECT_EQ(compiled.messages, "");
}

TEST(HlslSignatures, ACountThatNoOverloadTakesIsRefused) {
  const std::vector<Overload> overloads = functions_and_common_methods();
  const auto takes = [&](const Overload& like, size_t count) {
    return std::ranges::any_of(overloads, [&](const Overload& other) {
      if (other.object != like.object || other.callee != like.callee) return false;
      const std::vector<Parameter> all = parameters_of(other.signature);
      const auto least =
          static_cast<size_t>(std::ranges::count(all, false, &Parameter::is_optional));
      return count >= least && (count <= all.size() || other.signature.ends_with("...)"));
    });
  };
  std::vector<Caller> callers;
  for (const Overload& overload : overloads) {
    const std::vector<Parameter> all = parameters_of(overload.signature);
    const auto least = static_cast<size_t>(std::ranges::count(all, false, &Parameter::is_optional));
    for (const size_t count : {least == 0 ? 0 : least - 1, all.size() + 1}) {
      if (takes(overload, count)) continue;
      Caller& caller = callers.emplace_back(overload, choices_for(overload.signature)[0]);
      for (size_t i = 0; i < count; ++i)
        i < all.size() ? caller.pass(all[i]) : caller.pass_text("0");
    }
  }
  expect_all_refused(callers, ", not ");
}

TEST(HlslSignatures, OutputsTakeOnlyVariablesAndConstantsOnlyConstants) {
  const std::vector<Overload> overloads = functions_and_common_methods();
  std::vector<Caller> given_values, given_variables;
  for (const Overload& overload : overloads) {
    const std::vector<Parameter> all = parameters_of(overload.signature);
    const Choice choice = choices_for(overload.signature)[0];
    for (const Parameter& wrong : all) {
      if (wrong.mode.empty()) continue;
      const bool is_constant = wrong.mode == "const ";
      Caller& caller =
          (is_constant ? given_variables : given_values).emplace_back(overload, choice);
      for (const Parameter& parameter : all) {
        if (&parameter != &wrong) {
          caller.pass(parameter);
        } else if (is_constant) {
          caller.pass_variable(parameter);
        } else {
          caller.pass_text(formatted("({})0", concrete_type(parameter.type, choice)));
        }
      }
    }
  }
  expect_all_refused(given_values, "not a variable");
  expect_all_refused(given_variables, "must be a constant");
}

TEST(HlslSignatures, ARowThatIsOneInstructionHasItsEffects) {
  std::vector<const hlsl::Intrinsic*> rows = hlsl::methods_of(hlsl::object_named("RayQuery"));
  for (const bool in_vk : {false, true})
    std::ranges::copy(hlsl::all_intrinsics(in_vk), std::back_inserter(rows));
  std::erase_if(
      rows, [](const hlsl::Intrinsic* row) { return row->lower != nullptr || row->op == Op::Nop; });
  ASSERT_FALSE(rows.empty());
  for (const hlsl::Intrinsic* row : rows) {
    const Effect effect = traits(row->op).effect;
    EXPECT_EQ((raw(row->effects) & tree::expr_flag::kHasEffects) != 0, effect == Effect::Writes)
        << row->name;
    EXPECT_TRUE(row->effects != hlsl::Effects::None || effect == Effect::Pure) << row->name;
  }
}

TEST(HlslSignatures, TheCheckOfResultTypesCanFail) {
  EXPECT_TRUE(check("void f(float x) { Exactly<int> r = exactly(sign(x)); }").succeeded);
  EXPECT_FALSE(check("void f(float x) { Exactly<uint> r = exactly(sign(x)); }").succeeded);
  EXPECT_FALSE(check("void f(float x) { return sign(x); }").succeeded);
}

TEST(HlslSignatures, AWrongCallShowsTheSignature) {
  EXPECT_THAT(check("float f(float x) { return lerp(x, 1); }").messages,
              testing::AllOf(HasSubstr("'lerp' takes 3 arguments, not 2"),
                             HasSubstr("'realNxM lerp(realNxM x, realNxM y, realNxM s)', where "
                                       "'real' is half or float")));
  EXPECT_THAT(check("void f(TextureCubeArray<float2> t) { t.SampleLevel(1, 2, 3); }").messages,
              HasSubstr("'float2 SampleLevel(SamplerState sampler, float4 location, float level, "
                        "[out uint status])'"));
  EXPECT_THAT(check("void f(double d) { uint a; asuint(d, a); }").messages,
              HasSubstr("'asuint' takes 1 or 3 arguments, not 2"));
  EXPECT_THAT(check("void f(Texture2D t) { t.Laod(0); }").messages,
              HasSubstr("'Texture2D' has no method 'Laod'; did you mean 'Load'?"));
}

}  // namespace
}  // namespace shale::test::signatures
