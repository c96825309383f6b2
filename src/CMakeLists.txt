find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_path(fmt_include fmt/core.h REQUIRED)
find_path(fast_float_include fast_float/fast_float.h REQUIRED)
find_path(json_include nlohmann/json.hpp REQUIRED)
find_package(Threads REQUIRED)
find_path(grammar_dir spirv.core.grammar.json REQUIRED NO_CACHE
          HINTS ${SHALE_HEADERS_PREFIX}/include PATH_SUFFIXES spirv/unified1)

set(generated ${PROJECT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/ops/grammar_enums.h ${generated}/ops/grammar_tables.inc
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/ops/generate_grammar.py ${grammar_dir} ${generated}/ops
  DEPENDS ops/generate_grammar.py ops/recent.def ops/effects.def ${grammar_dir}/spirv.core.grammar.json
  VERBATIM)
file(GLOB glsl_functions CONFIGURE_DEPENDS front/glsl/builtins/functions/*.def)
add_custom_command(
  OUTPUT ${generated}/front/glsl/builtins/functions.inc
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/front/common/generate_signatures.py
          ${CMAKE_CURRENT_SOURCE_DIR}/front/glsl/builtins/functions.def ${generated}/front/glsl/builtins/functions.inc
  DEPENDS front/common/generate_signatures.py front/glsl/builtins/functions.def ${glsl_functions}
  VERBATIM)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.html)
file(READ report/page.html page)
file(CONFIGURE OUTPUT ${generated}/report/page.html.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)

add_custom_target(generated_tables DEPENDS ${generated}/ops/grammar_enums.h ${generated}/front/glsl/builtins/functions.inc)

# Three libraries share the sources. `full` takes what needs other people's libraries or the
# executor, `cli` takes the other commands, and `core` is the compiler.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "main\\.cpp$|^api/")
string(JOIN "|" in_full
  "^(exec|job|compare|bridge|build)/|^os/dynamic_library"
  "^driver/(driver_statistics|source_output|glsl_output|running|spirv_input|verify)"
  "^cli/(apply_resources|bridged_|build_|data_syntax|diff_|job_|resource_names|run_)")
foreach(part core cli full)
  set(${part}_sources ${sources})
endforeach()
list(FILTER full_sources INCLUDE REGEX ${in_full})
list(FILTER cli_sources INCLUDE REGEX "^(cli|options|output|report)/")
list(REMOVE_ITEM cli_sources ${full_sources})
list(REMOVE_ITEM core_sources ${full_sources} ${cli_sources})

if(SHALE_COUNTS)
  list(FILTER core_sources EXCLUDE REGEX "^(cost/|driver/(advice|analysis|explanation)|eval/kernels)")
endif()

add_library(shale_core STATIC ${core_sources})
add_dependencies(shale_core generated_tables)
target_link_libraries(shale_core PUBLIC Threads::Threads)
target_include_directories(shale_core PUBLIC . ${generated})
# Only the headers: base/text.cpp compiles the part of {fmt} that is used.
target_include_directories(shale_core SYSTEM PUBLIC ${fmt_include} ${json_include} PRIVATE ${fast_float_include})
# The loops over lanes are meant to be vectorized.
set_source_files_properties(eval/kernels.cpp eval/elementary.cpp exec/wave/wave.cpp exec/wave/registers.cpp
  exec/wave/lane_mask.cpp exec/wave/gather.cpp PROPERTIES COMPILE_OPTIONS "-O3;-funroll-loops;-fno-math-errno;-fno-trapping-math")
# Tables stay apart: their short names would clash.
shale_units(shale_core
  front "^(source|front)/"
  glsl "^front/glsl/"
  glsl_parser "^front/glsl/parse/"
  glsl_interface "^front/glsl/interface/"
  hlsl "^front/hlsl/"
  hlsl_parser "^front/hlsl/parse/"
  hlsl_builtins "^front/hlsl/builtins/"
  hlsl_interface "^front/hlsl/interface/"
  middle "^(ops|ir|analysis|opt)/"
  spirv "^((read/|write/)?spirv)/"
  legalize "^legalize/"
  reflect "^reflect/"
  driver "^(driver|target)/"
  cost "^(cost/|driver/(advice|analysis|explanation))"
  apart "/(builtin_variables|builtin_constants|split_uniforms|texture_functions|handles|legalize|built_in_names|system_values)\\.cpp")
if(SHALE_COUNTS)
  return()
endif()

add_library(shale_cli STATIC ${cli_sources})
shale_units(shale_cli commands "^cli/" options "^(options|output)/" reports "^(report/|cli/analyze_)")
target_link_libraries(shale_cli PUBLIC shale_core)
target_compile_definitions(shale_cli PRIVATE SHALE_VERSION="${PROJECT_VERSION}"
                           SHALE_VERSION_PARTS=${PROJECT_VERSION_MAJOR},${PROJECT_VERSION_MINOR},${PROJECT_VERSION_PATCH})

add_executable(shale cli/main.cpp)
target_link_libraries(shale PRIVATE shale_cli)
set_target_properties(shale PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(SHALE_STATIC)
  target_link_options(shale PRIVATE -static)
endif()

add_executable(shale::compiler ALIAS shale)
if(WIN32)
  enable_language(RC)
  target_sources(shale PRIVATE cli/windows.rc)
  add_subdirectory(api)
  return()
endif()

# Everything else, in a program of its own, because it needs shared libraries.
find_library(zlib_library libz.a REQUIRED)
find_library(yaml_library libyaml-cpp.a REQUIRED)
find_library(png_library libpng.a REQUIRED)
find_path(cross_include spirv_cross/spirv_glsl.hpp REQUIRED)
foreach(part msl hlsl glsl core)
  find_library(cross_${part} libspirv-cross-${part}.a REQUIRED)
  list(APPEND cross_libraries ${cross_${part}})
endforeach()
find_path(xxhash_include xxhash.h REQUIRED)
find_path(vulkan_include vulkan/vulkan.h REQUIRED)
find_path(tools_include spirv-tools/libspirv.h HINTS ${SHALE_TOOLS_PREFIX}/include REQUIRED NO_CACHE)
find_library(tools_library NAMES SPIRV-Tools-shared SPIRV-Tools NAMES_PER_DIR HINTS ${SHALE_TOOLS_PREFIX}/lib REQUIRED NO_CACHE)
add_library(shale_full STATIC ${full_sources})
target_link_libraries(shale_full PUBLIC shale_cli PRIVATE
                      ${tools_library} ${cross_libraries} ${yaml_library} ${png_library} ${zlib_library} ${CMAKE_DL_LIBS})
target_include_directories(shale_full SYSTEM PRIVATE ${vulkan_include} ${xxhash_include} ${cross_include})
# For this file alone, since a prefix may also hold other versions of the libraries above.
file(REAL_PATH ${tools_include} tools_include)
if(NOT tools_include IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
  set_source_files_properties(bridge/spirv_tools/validator.cpp PROPERTIES COMPILE_OPTIONS "-isystem;${tools_include}")
endif()
shale_units(shale_full
  executor "^(exec|compare)/"
  running "^(job|bridge/vulkan|driver)/"
  bridges "^(bridge/spirv_cross/|driver/(spirv_input|source_output|glsl_output))"
  build "^(build/|cli/build_)"
  commands "^cli/(apply_resources|bridged_|data_syntax|diff_|job_|resource_names|run_)")
# SPIRV-Tools and Vulkan drivers must be free to load a newer C++ library than ours.
if(SHALE_STATIC)
  target_link_options(shale_full INTERFACE -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL)
endif()
target_link_options(shale_full INTERFACE -Wl,--allow-shlib-undefined)

add_executable(shale-full cli/full_main.cpp)
target_link_libraries(shale-full PRIVATE shale_full)
set_target_properties(shale-full PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(SHALE_LINK_FULL)
  add_dependencies(shale shale-full)
endif()

add_subdirectory(api)
