#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "front/hlsl/check/types.h"

// The notation for the signatures of intrinsics, and its parser, which runs at C++ compile time. A
// signature reads like an HLSL declaration whose types may be generic:
//
//   boolNxM isnan(realNxM x)
//   Element Load(intL location, int sample, [intA offset, out uint status])
//
// A type is a word from kTypeWords, followed by its sizes. A size is a digit or a letter:
//
//   N, M, K   any size, but the same throughout one call. `realN` also takes a scalar, and
//             `realNxM` also takes a scalar or a vector.
//   A         the number of the texture's axes
//   C         A, plus one for the layer of an array
//   L         C, plus one for the mip level if the texture has levels
//
// The parameters in brackets are optional, and may be omitted from the end. A `const` parameter
// takes only a compile-time constant, and `...` takes any further arguments.
namespace shale::hlsl {

enum class TypeWord : u8 {
  Exact,  // one scalar type, such as `uint`
  // Families of scalar types. The arguments of one call are converted to one member of the family.
  Any,
  Number,
  Integer,
  Real,
  Floating,
  Word,
  Halfword,
  // The rest are not numbers, or depend on the call or on the object.
  Void,
  Generic,    // `T`
  Element,    // the object's template argument
  Component,  // the scalar type of Element
  String,
  RayDesc,
  AccelerationStructure,
  SamplerState,
  SamplerComparisonState,
  AnySampler,
  AnyResource,
  BufferPointer,
};

struct TypeWordInfo {
  std::string_view spelling;
  TypeWord word;
  std::string_view meaning = {};  // of a family, for messages
  Base base = Base::Bool;         // of an Exact word
};

// The first prefix match wins, so a word must precede any word that is a prefix of it.
constexpr TypeWordInfo kTypeWords[] = {
    {"any", TypeWord::Any, "bool or any integer or floating-point type"},
    {"number", TypeWord::Number, "any integer or floating-point type"},
    {"integer", TypeWord::Integer, "any integer type"},
    {"real", TypeWord::Real, "half or float"},
    {"floating", TypeWord::Floating, "half, float or double"},
    {"word", TypeWord::Word, "int, uint or float"},
    {"halfword", TypeWord::Halfword, "int16_t, uint16_t or float16_t"},
    {"bool", TypeWord::Exact, {}, Base::Bool},
    {"int16_t", TypeWord::Exact, {}, Base::Int16},
    {"int64_t", TypeWord::Exact, {}, Base::Int64},
    {"int", TypeWord::Exact, {}, Base::Int},
    {"uint16_t", TypeWord::Exact, {}, Base::Uint16},
    {"uint64_t", TypeWord::Exact, {}, Base::Uint64},
    {"uint", TypeWord::Exact, {}, Base::Uint},
    {"float16_t", TypeWord::Exact, {}, Base::Float16},
    {"float", TypeWord::Exact, {}, Base::Float},
    {"half", TypeWord::Exact, {}, Base::Half},
    {"double", TypeWord::Exact, {}, Base::Double},
    {"void", TypeWord::Void},
    {"T", TypeWord::Generic},
    {"Element", TypeWord::Element},
    {"Component", TypeWord::Component},
    {"string", TypeWord::String},
    {"RayDesc", TypeWord::RayDesc},
    {"RaytracingAccelerationStructure", TypeWord::AccelerationStructure},
    {"SamplerState", TypeWord::SamplerState},
    {"SamplerComparisonState", TypeWord::SamplerComparisonState},
    {"Sampler", TypeWord::AnySampler},
    {"Resource", TypeWord::AnyResource},
    {"BufferPointer", TypeWord::BufferPointer},
};

struct TypePattern {
  constexpr bool is_family() const { return word >= TypeWord::Any && word <= TypeWord::Halfword; }
  // Whether it is `NxM`, which fits scalars, vectors and matrices.
  constexpr bool has_any_shape() const { return first == 'N' && second == 'M'; }

  TypeWord word = TypeWord::Void;
  Base base = Base::Bool;  // of an Exact word
  char first = 0;          // the size of a vector or the rows of a matrix; 0 for a scalar
  char second = 0;         // the columns of a matrix, or 0
};

// The purpose of a texture method's parameter, inferred from its name. The role says which image
// operand the parameter becomes, and which kinds of texture have the parameter at all.
enum class TextureRole : u8 {
  Other,
  Sampler,
  Location,
  Compare,
  Bias,
  Level,
  Gradient,
  Offset,
  Sample,
  Clamp,
  Status,
  Height,
  Depth,
  Elements,
  Samples,
};

struct ParameterPattern {
  enum class Mode : u8 { In, Constant, Out, InOut };

  TypePattern type;
  Mode mode = Mode::In;
  TextureRole role = TextureRole::Other;
  bool is_optional = false;
};

// Calls `visit` with the text of each parameter, without brackets, and whether it is optional.
template <class Visit>
constexpr void for_each_parameter(std::string_view signature, Visit visit) {
  std::string_view rest = signature.substr(signature.find('(') + 1);
  rest = rest.substr(0, rest.find_first_of("])"));
  for (bool is_optional = false; !rest.empty();) {
    if (rest.starts_with('[')) {
      is_optional = true;
      rest.remove_prefix(1);
    }
    const size_t end = std::min(rest.find(','), rest.size());
    visit(rest.substr(0, end), is_optional);
    rest.remove_prefix(std::min(end + 2, rest.size()));
  }
}

// A parsed signature. A malformed one throws, which in a constant table is a compile error.
class Prototype {
 public:
  constexpr explicit Prototype(std::string_view signature)
      : result(parse_type(signature.substr(0, signature.find(' ')))) {
    for_each_parameter(signature, [&](std::string_view text, bool is_optional) {
      if (text == "...") {
        is_variadic = true;
      } else {
        parameters_.at(count_++) = parse_parameter(text, is_optional);
      }
    });
  }

  constexpr std::span<const ParameterPattern> parameters() const {
    return std::span(parameters_).first(count_);
  }
  constexpr bool has(TextureRole role) const {
    return std::ranges::count(parameters(), role, &ParameterPattern::role) != 0;
  }

  TypePattern result;
  bool is_variadic = false;

 private:
  static constexpr TypePattern parse_type(std::string_view text) {
    for (const TypeWordInfo& each : kTypeWords) {
      if (text[0] != each.spelling[0] || !text.starts_with(each.spelling)) continue;
      const std::string_view sizes = text.substr(each.spelling.size());
      const bool is_matrix = sizes.size() == 3 && sizes[1] == 'x';
      if ((sizes.size() > 1 && !is_matrix) ||
          sizes.find_first_not_of("1234NMKACLx") != std::string_view::npos)
        break;
      return {each.word, each.base, sizes.empty() ? '\0' : sizes[0], is_matrix ? sizes[2] : '\0'};
    }
    throw std::invalid_argument("a signature has an unknown type");
  }

  static constexpr TextureRole role_named(std::string_view name) {
    using enum TextureRole;
    if (name.starts_with("offset")) return Offset;
    constexpr std::pair<std::string_view, TextureRole> kRoles[] = {
        {"sampler", Sampler},   {"location", Location}, {"compare", Compare}, {"bias", Bias},
        {"level", Level},       {"ddx", Gradient},      {"ddy", Gradient},    {"sample", Sample},
        {"clamp", Clamp},       {"status", Status},     {"height", Height},   {"depth", Depth},
        {"elements", Elements}, {"samples", Samples}};
    for (const auto& [spelling, role] : kRoles) {
      if (spelling == name) return role;
    }
    return Other;
  }

  static constexpr ParameterPattern parse_parameter(std::string_view text, bool is_optional) {
    using enum ParameterPattern::Mode;
    const auto mode = text.starts_with("out ")     ? Out
                      : text.starts_with("inout ") ? InOut
                      : text.starts_with("const ") ? Constant
                                                   : In;
    if (mode != In) text.remove_prefix(text.find(' ') + 1);
    const size_t space = text.find(' ');
    if (space == std::string_view::npos) throw std::invalid_argument("a parameter has no name");
    return {parse_type(text.substr(0, space)), mode, role_named(text.substr(space + 1)),
            is_optional};
  }

  std::array<ParameterPattern, 8> parameters_{};
  u8 count_ = 0;
};

// Whether a method of `object` has the parameter. For example, a cube takes no offset, and a
// combined image sampler takes no sampler. `object` is null for a function.
bool has_parameter(const ObjectInfo* object, const ParameterPattern& parameter);
// The number that a digit, A, C or L stands for. Gives 1 if `size` is 0, which means a scalar.
u32 size_named(char size, const ObjectInfo* object);
// Whether a texture has mip levels.
bool has_levels(const ObjectInfo& texture);

struct Arity {
  bool allows(size_t count) const { return count >= least && count <= most; }

  u32 least = 0, most = 0;
};
Arity arity_of(const Prototype& prototype, const ObjectInfo* object);

// The signature as an editor or a message shows it. For a method, `object` is the object's type,
// which determines the element type, the texture's sizes and which parameters exist.
std::string signature_for(std::string_view signature, const Type* object);
// Explains the generic words in a prototype, as in "'real' is half or float". Empty if it has none.
std::string legend_for(const Prototype& prototype);

}  // namespace shale::hlsl
