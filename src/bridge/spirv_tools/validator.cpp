#include "bridge/spirv_tools/validator.h"

#include <spirv-tools/libspirv.h>

#include <memory>

namespace shale::validator {
namespace {

template <class T>
std::unique_ptr<T, void (*)(T*)> owned(T* object, void (*destroy)(T*)) {
  return {object, destroy};
}

auto context_for(spv_target_env environment) {
  return owned(spvContextCreate(environment), spvContextDestroy);
}

spv_target_env target_of(Environment environment, u32 module_minor) {
  if (environment.api == Api::OpenGl)
    return module_minor == 0 ? SPV_ENV_OPENGL_4_5 : SPV_ENV_UNIVERSAL_1_6;
  constexpr spv_target_env kByMinor[] = {SPV_ENV_VULKAN_1_0,           SPV_ENV_VULKAN_1_1,
                                         SPV_ENV_VULKAN_1_1,           SPV_ENV_VULKAN_1_1,
                                         SPV_ENV_VULKAN_1_1_SPIRV_1_4, SPV_ENV_VULKAN_1_2};
  if (environment.spirv_minor.value_or(size32(kByMinor)) < size32(kByMinor))
    return kByMinor[*environment.spirv_minor];
  // Looked up by name, since older headers have no enumerator for Vulkan 1.4.
  spv_target_env newest{};
  return spvParseTargetEnv("vulkan1.4", &newest) ? newest : SPV_ENV_VULKAN_1_3;
}

}  // namespace

std::optional<Fault> validate(std::span<const u32> words, Environment environment) {
  const auto context = context_for(target_of(environment, words[1] >> 8 & 0xFF));
  const auto options = owned(spvValidatorOptionsCreate(), spvValidatorOptionsDestroy);
  spvValidatorOptionsSetScalarBlockLayout(options.get(), true);
  spvValidatorOptionsSetWorkgroupScalarBlockLayout(options.get(), true);
  spvValidatorOptionsSetAllowLocalSizeId(options.get(), true);
  spvValidatorOptionsSetBeforeHlslLegalization(options.get(), environment.before_legalization);
  spvValidatorOptionsSetSkipBlockLayout(options.get(), environment.takes_any_layout);
  spvValidatorOptionsSetFriendlyNames(options.get(), false);
  spv_const_binary_t binary{words.data(), words.size()};
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t result =
      spvValidateWithOptions(context.get(), options.get(), &binary, &diagnostic);
  const auto holder = owned(diagnostic, spvDiagnosticDestroy);
  if (result == SPV_SUCCESS) return std::nullopt;
  if (diagnostic == nullptr) return Fault{"the module is not valid"};
  return Fault{diagnostic->error, diagnostic->position.index - 1, diagnostic->position.index != 0};
}

std::optional<Fault> assemble(std::string_view text, std::vector<u32>& words) {
  spv_binary binary = nullptr;
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t result =
      spvTextToBinaryWithOptions(context_for(SPV_ENV_UNIVERSAL_1_6).get(), text.data(), text.size(),
                                 SPV_TEXT_TO_BINARY_OPTION_NONE, &binary, &diagnostic);
  const auto holder = owned(diagnostic, spvDiagnosticDestroy);
  if (result != SPV_SUCCESS)
    return diagnostic == nullptr ? Fault{"the text cannot be assembled"}
                                 : Fault{diagnostic->error, diagnostic->position.index, true};
  words.assign(binary->code, binary->code + binary->wordCount);
  spvBinaryDestroy(binary);
  return std::nullopt;
}

std::string disassemble(std::span<const u32> words) {
  spv_text text = nullptr;
  spv_diagnostic diagnostic = nullptr;
  spvBinaryToText(context_for(SPV_ENV_UNIVERSAL_1_6).get(), words.data(), words.size(),
                  SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES, &text, &diagnostic);
  spvDiagnosticDestroy(diagnostic);
  const auto holder = owned(text, spvTextDestroy);
  return text != nullptr ? std::string(text->str, text->length) : "";
}

}  // namespace shale::validator
