find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(grammar_dir spirv.core.grammar.json REQUIRED NO_CACHE
          HINTS ${SHALE_HEADERS_PREFIX}/include PATH_SUFFIXES spirv/unified1)

set(generated ${PROJECT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/ops/grammar_enums.h ${generated}/ops/grammar_tables.inc
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/ops/generate_grammar.py ${grammar_dir} ${generated}/ops
  DEPENDS ops/generate_grammar.py ops/recent.def ops/effects.def ${grammar_dir}/spirv.core.grammar.json
  VERBATIM)
add_custom_command(
  OUTPUT ${generated}/front/glsl/functions.inc
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/front/builtins/generate_signatures.py
          ${CMAKE_CURRENT_SOURCE_DIR}/front/glsl/functions.def ${generated}/front/glsl/functions.inc
  DEPENDS front/builtins/generate_signatures.py front/glsl/functions.def
  VERBATIM)

add_custom_target(generated_tables DEPENDS ${generated}/ops/grammar_enums.h ${generated}/front/glsl/functions.inc)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER core_sources EXCLUDE REGEX "/cli/[a-z_]+\\.cpp$")
add_library(shale_core STATIC ${core_sources})
add_dependencies(shale_core generated_tables)
target_include_directories(shale_core PUBLIC . ${generated})
# Only the headers: base/text.cpp compiles the part of {fmt} that is used.
get_target_property(fmt_headers fmt::fmt-header-only INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(shale_core SYSTEM PUBLIC ${fmt_headers})
target_precompile_headers(shale_core PRIVATE <algorithm> <array> <deque> <functional> <memory>
                          <optional> <span> <string> <vector> <fmt/core.h>)
set_source_files_properties(base/text.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

add_library(shale_cli STATIC cli/arguments.cpp cli/commands.cpp cli/help.cpp cli/outputs.cpp cli/report.cpp)
target_link_libraries(shale_cli PUBLIC shale_core PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(shale_cli PRIVATE SHALE_VERSION="${PROJECT_VERSION}")

add_executable(shale cli/main.cpp)
target_link_libraries(shale PRIVATE shale_cli)
set_target_properties(shale PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(SHALE_STATIC)
  target_link_options(shale PRIVATE -static)
endif()
