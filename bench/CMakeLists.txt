add_executable(launcher launcher.cpp)
add_library(shale_process STATIC process.cpp)
target_include_directories(shale_process PUBLIC .)
target_link_libraries(shale_process PUBLIC shale_core)
target_compile_definitions(shale_process PRIVATE LAUNCHER_PATH="$<TARGET_FILE:launcher>")
add_dependencies(shale_process launcher)

# This target exists so that the linter sees train.cpp. cmake/profile.cmake builds the real program.
add_library(shale_training OBJECT EXCLUDE_FROM_ALL train.cpp)
target_link_libraries(shale_training PRIVATE shale_core)

add_executable(empty-program empty_program.cpp)
if(SHALE_STATIC)
  target_link_options(empty-program PRIVATE -static)
  target_link_options(launcher PRIVATE -static)
endif()

add_executable(shale-bench-executor executor.cpp)
target_link_libraries(shale-bench-executor PRIVATE shale_full)
target_compile_definitions(shale-bench-executor PRIVATE LAVAPIPE_PATH="${lavapipe}")
set_target_properties(shale-bench-executor PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(shale-bench-kernels kernels.cpp)
target_link_libraries(shale-bench-kernels PRIVATE shale_full shale_process)
set_target_properties(shale-bench-kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_path(shaderc_include shaderc/shaderc.h HINTS ${SHALE_TOOLS_PREFIX}/include NO_CACHE)
find_library(shaderc_library NAMES shaderc shaderc_shared HINTS ${SHALE_TOOLS_PREFIX}/lib NO_CACHE)
find_program(glslc glslc HINTS ${SHALE_TOOLS_PREFIX}/bin NO_CACHE)
if(NOT shaderc_include OR NOT shaderc_library OR NOT glslc)
  message(STATUS "shale-bench is left out: it needs libshaderc and glslc")
  return()
endif()

add_library(shale_jobs STATIC jobs.cpp command_line.cpp)
target_link_libraries(shale_jobs PUBLIC shale_cli shale_process)
target_compile_definitions(shale_jobs INTERFACE GLSLC_PATH="${glslc}" SHALE_PATH="$<TARGET_FILE:shale>")
# Nothing in this library is timed.
target_compile_options(shale_jobs PRIVATE -O0)

add_executable(shale-bench main.cpp warm.cpp)
target_include_directories(shale-bench SYSTEM PRIVATE ${shaderc_include})
target_link_libraries(shale-bench PRIVATE shale_jobs ${shaderc_library})
# The peer may bring a newer C++ library than the one that the linker sees.
target_link_options(shale-bench PRIVATE -Wl,--allow-shlib-undefined)
target_compile_definitions(shale-bench PRIVATE EMPTY_PROGRAM_PATH="$<TARGET_FILE:empty-program>")
set_target_properties(shale-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(shale-bench shale empty-program)

# This checks that the benchmark runs every job and reports. No time is judged.
add_test(NAME Benchmark.ReportsOnTheExample COMMAND shale-bench ${PROJECT_SOURCE_DIR}/examples --repeats 1)
set_tests_properties(Benchmark.ReportsOnTheExample PROPERTIES PASS_REGULAR_EXPRESSION
                     "libshaderc -O, warm +2 .*as a process +2 .*shale failed on 0 jobs")

add_executable(shale-bench-build builds.cpp)
target_link_libraries(shale-bench-build PRIVATE shale_jobs)
target_compile_options(shale-bench-build PRIVATE -O0)
set_target_properties(shale-bench-build PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(shale-bench-build shale)
add_test(NAME Benchmark.ReportsOnBuilds COMMAND shale-bench-build ${PROJECT_SOURCE_DIR}/examples --repeats 1)
set_tests_properties(Benchmark.ReportsOnBuilds PROPERTIES PASS_REGULAR_EXPRESSION "against glslc -O +1 .*2 jobs on .*failed on 0")

# Debian 12's SPIRV-Tools has no C interface to its optimizer.
find_library(peer_optimizer SPIRV-Tools-opt PATHS ${SHALE_TOOLS_PREFIX}/lib NO_DEFAULT_PATH NO_CACHE)
find_file(radv radeon_icd.${CMAKE_SYSTEM_PROCESSOR}.json PATHS /usr/share/vulkan/icd.d NO_CACHE)
if(NOT peer_optimizer OR NOT radv)
  message(STATUS "shale-bench-optimizer is left out: it needs a current SPIRV-Tools and Mesa's RADV")
  return()
endif()

add_executable(shale-bench-optimizer optimizer.cpp)
set_source_files_properties(optimizer.cpp PROPERTIES COMPILE_OPTIONS "-isystem;${SHALE_TOOLS_PREFIX}/include")
target_link_libraries(shale-bench-optimizer PRIVATE shale_jobs shale_full ${peer_optimizer})
set_target_properties(shale-bench-optimizer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(shale-bench-optimizer shale)

add_test(NAME Benchmark.ReportsOnTheOptimizer COMMAND shale-bench-optimizer ${PROJECT_SOURCE_DIR}/examples --repeats 1)
set_tests_properties(Benchmark.ReportsOnTheOptimizer PROPERTIES PASS_REGULAR_EXPRESSION
                     "instructions at -Os +2 .*spirv-opt -O, warm +2 .*RADV inverse throughput +2 ")
