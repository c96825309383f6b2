#include "front/hlsl/builtins/prototype.h"

#include "base/text.h"

namespace shale::hlsl {
namespace {

using spv::Dim;

constexpr u32 kMostVariadicArguments = 255;

u32 axes_of(const ObjectInfo& texture) {
  return texture.dim == Dim::Dim3D || texture.dim == Dim::Cube     ? 3
         : texture.dim == Dim::Dim1D || texture.dim == Dim::Buffer ? 1
                                                                   : 2;
}

// `text` is how the signature spells `type`.
std::string type_for_object(std::string_view text, TypePattern type, const Type* object) {
  if (object == nullptr) return std::string(text);
  if (type.word == TypeWord::Element) return name_of(object->element);
  if (type.word == TypeWord::Component)
    return formatted("{}{}", info(object->element->base).name, type.first);
  if (type.first != 'A' && type.first != 'C' && type.first != 'L') return std::string(text);
  const u32 size = size_named(type.first, object->object);
  return formatted("{}{}", info(type.base).name, size == 1 ? "" : std::to_string(size));
}

std::string parameter_for_object(std::string_view text, const ParameterPattern& parameter,
                                 const Type* object) {
  const size_t start = parameter.mode == ParameterPattern::Mode::In ? 0 : text.find(' ') + 1;
  const size_t end = text.rfind(' ');
  return formatted("{}{}{}", text.substr(0, start),
                   type_for_object(text.substr(start, end - start), parameter.type, object),
                   text.substr(end));
}

}  // namespace

bool has_levels(const ObjectInfo& texture) {
  return !texture.has(trait::kWritable | trait::kMultisampled) && texture.dim != Dim::Buffer &&
         texture.dim != Dim::SubpassData;
}

bool has_parameter(const ObjectInfo* object, const ParameterPattern& parameter) {
  if (object == nullptr || object->kind != ObjectKind::Image) return true;
  switch (parameter.role) {
    case TextureRole::Sampler: return !object->has(trait::kCombined);
    case TextureRole::Offset:
      return !object->has(trait::kWritable) && object->dim != Dim::Cube &&
             object->dim != Dim::Buffer;
    case TextureRole::Sample:
    case TextureRole::Samples: return object->has(trait::kMultisampled);
    case TextureRole::Height: return axes_of(*object) > 1;
    case TextureRole::Depth: return object->dim == Dim::Dim3D;
    case TextureRole::Elements: return object->has(trait::kArrayed);
    default: return true;
  }
}

u32 size_named(char size, const ObjectInfo* object) {
  if (size <= '4') return size == 0 ? 1 : static_cast<u32>(size - '0');
  return axes_of(*object) + (size != 'A' && object->has(trait::kArrayed) ? 1 : 0) +
         (size == 'L' && has_levels(*object) ? 1 : 0);
}

Arity arity_of(const Prototype& prototype, const ObjectInfo* object) {
  Arity arity;
  for (const ParameterPattern& parameter : prototype.parameters()) {
    if (!has_parameter(object, parameter)) continue;
    ++arity.most;
    if (!parameter.is_optional) ++arity.least;
  }
  if (prototype.is_variadic) arity.most = kMostVariadicArguments;
  return arity;
}

std::string signature_for(std::string_view signature, const Type* object) {
  const Prototype prototype(signature);
  const size_t name_at = signature.find(' ');
  std::string text = type_for_object(signature.substr(0, name_at), prototype.result, object);
  text += signature.substr(name_at, signature.find('(') + 1 - name_at);
  size_t position = 0;
  bool in_brackets = false;
  for_each_parameter(signature, [&](std::string_view spelling, bool is_optional) {
    const ParameterPattern* parameter =
        spelling == "..." ? nullptr : &prototype.parameters()[position++];
    if (parameter != nullptr && object != nullptr && !has_parameter(object->object, *parameter))
      return;
    if (text.back() != '(') text += ", ";
    if (is_optional && !in_brackets) text += '[';
    in_brackets = is_optional;
    text += parameter != nullptr ? parameter_for_object(spelling, *parameter, object) : "...";
  });
  return text + (in_brackets ? "])" : ")");
}

std::string legend_for(const Prototype& prototype) {
  const auto is_any = [&](auto test) {
    return std::ranges::any_of(prototype.parameters(), test, &ParameterPattern::type);
  };
  std::string legend;
  const auto add = [&](std::string_view part) {
    if (!legend.empty()) legend += ", and ";
    legend += part;
  };
  for (const TypeWordInfo& each : kTypeWords) {
    if (!each.meaning.empty() && is_any([&](TypePattern type) { return type.word == each.word; }))
      add(formatted("'{}' is {}", each.spelling, each.meaning));
  }
  if (is_any([](TypePattern type) { return type.has_any_shape(); })) {
    add("NxM is a scalar, a vector or a matrix");
  } else if (is_any([](TypePattern type) { return type.first == 'N'; })) {
    add("N is from 1 to 4");
  }
  return legend;
}

}  // namespace shale::hlsl
