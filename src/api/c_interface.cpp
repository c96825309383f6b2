#include "api/result.h"

namespace shale::api {
namespace {

static_assert(SHALE_NOTE == raw(Severity::Note) && SHALE_WARNING == raw(Severity::Warning) &&
              SHALE_ERROR == raw(Severity::Error) && SHALE_REMARK == raw(Severity::Remark));

pp::Included ask(shale_include_fn include, void* user, const pp::IncludeRequest& invocation) {
  shale_file file{};
  const bool is_found = include(user, invocation.name.c_str(), invocation.includer.c_str(),
                                invocation.is_angled ? 1 : 0, &file) != 0;
  const bool is_named = file.path != nullptr && *file.path != '\0';
  return {!is_found  ? ""
          : is_named ? file.path
                     : invocation.name,
          file.text == nullptr ? "" : std::string(file.text, file.size)};
}

shale_result* answer(cli::Invocation (*defaults)(), const char* path, const void* source,
                     size_t size, const char* const* flags, size_t flag_count,
                     shale_include_fn include, void* user) try {
  auto result = std::make_unique<shale_result>();
  if (path == nullptr || (source == nullptr && size != 0) ||
      (flags == nullptr && flag_count != 0) ||
      std::count(flags, flags + flag_count, nullptr) != 0) {
    result->outcome = failure("shale", "the path, the source or a flag is NULL");
  } else {
    result->outcome = perform({defaults(),
                               path,
                               {static_cast<const char*>(source), size},
                               {flags, flags + flag_count},
                               [&](driver::Request& options) {
                                 if (include != nullptr)
                                   options.input.preprocessor.resolve =
                                       std::bind_front(ask, include, user);
                               }});
  }
  const auto add = [&](const Message& message) {
    result->diagnostics.push_back({static_cast<int>(message.severity), message.text.c_str(),
                                   message.path.c_str(), message.line, message.column});
  };
  for (const Diagnostic& diagnostic : result->outcome.diagnostics) {
    add(diagnostic.message);
    std::ranges::for_each(diagnostic.notes, add);
  }
  return result.release();
} catch (const std::bad_alloc&) {
  return nullptr;
}

}  // namespace
}  // namespace shale::api

shale_result* shale_compile(const char* path, const void* source, size_t size,
                            const char* const* flags, size_t flag_count, shale_include_fn include,
                            void* user) {
  return shale::api::answer(shale::cli::compile_defaults, path, source, size, flags, flag_count,
                            include, user);
}

shale_result* shale_reflect(const char* path, const void* source, size_t size,
                            const char* const* flags, size_t flag_count, shale_include_fn include,
                            void* user) {
  return shale::api::answer(shale::cli::reflect_defaults, path, source, size, flags, flag_count,
                            include, user);
}

void shale_free(shale_result* result) { delete result; }

int shale_succeeded(const shale_result* result) {
  return result != nullptr && result->outcome.succeeded ? 1 : 0;
}

const void* shale_output(const shale_result* result, size_t* size) {
  const std::string_view output = result != nullptr ? result->outcome.output() : "";
  if (size != nullptr) *size = output.size();
  return output.data();
}

const char* shale_messages(const shale_result* result) {
  return result != nullptr ? result->outcome.messages.c_str() : "shale: error: out of memory\n";
}

const shale_diagnostic* shale_diagnostic_at(const shale_result* result, size_t index) {
  return result != nullptr && index < result->diagnostics.size() ? &result->diagnostics[index]
                                                                 : nullptr;
}

const char* shale_included_path_at(const shale_result* result, size_t index) {
  return result != nullptr && index < result->outcome.included_paths.size()
             ? result->outcome.included_paths[index].c_str()
             : nullptr;
}

const char* shale_version() { return SHALE_VERSION; }
