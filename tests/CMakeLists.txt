find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_program(spirv_val spirv-val HINTS ${SHALE_TOOLS_PREFIX}/bin REQUIRED NO_CACHE)
find_program(spirv_as spirv-as HINTS ${SHALE_TOOLS_PREFIX}/bin REQUIRED NO_CACHE)
find_program(glslc glslc HINTS ${SHALE_TOOLS_PREFIX}/bin REQUIRED NO_CACHE)

# The tests' own code need be neither fast nor checked for memory faults, and builds in half the time this way.
add_compile_options(-O0 -fno-sanitize=address,undefined)

add_library(test_support STATIC support/dispatch.cpp support/module_mutator.cpp support/opengl.cpp support/tools.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC shale_full shale_process PRIVATE EGL GLESv2)
target_compile_definitions(test_support PRIVATE SPIRV_VAL_PATH="${spirv_val}" SPIRV_AS_PATH="${spirv_as}"
                           GLSLC_PATH="${glslc}" LAVAPIPE_PATH="${lavapipe}" SHALE_PATH="$<TARGET_FILE:shale>")
add_dependencies(test_support shale)

file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
add_executable(shale-tests ${test_sources} support/expectations.cpp support/hlsl.cpp support/running.cpp support/random_program.cpp)
shale_units(shale-tests a_to_e "^[a-e]" f_to_o "^[f-o]" p_to_z "^[p-z]")
target_link_libraries(shale-tests PRIVATE test_support GTest::gmock GTest::gtest_main nlohmann_json::nlohmann_json)
target_compile_definitions(shale-tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
include(GoogleTest)
gtest_discover_tests(shale-tests DISCOVERY_MODE PRE_TEST)

file(GLOB conformance_sources CONFIGURE_DEPENDS conformance/*.cpp)
add_executable(shale-conformance ${conformance_sources})
shale_units(shale-conformance all ".")
target_link_libraries(shale-conformance PRIVATE test_support)
set_target_properties(shale-tests shale-conformance PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# These see only what users do: the public headers and the shared libraries.
add_executable(shale-library-tests library/library_test.cpp library/reflection_test.cpp library/shaderc_test.cpp)
find_path(shaderc_include shaderc/shaderc.hpp HINTS ${SHALE_TOOLS_PREFIX}/include REQUIRED NO_CACHE)
file(COPY ${shaderc_include}/shaderc DESTINATION peer-headers)
target_include_directories(shale-library-tests SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/peer-headers)
target_link_libraries(shale-library-tests PRIVATE shale::full shale_shaderc GTest::gmock GTest::gtest_main)
target_link_options(shale-library-tests PRIVATE $<TARGET_PROPERTY:shale_full,INTERFACE_LINK_OPTIONS>)
string(REGEX MATCH -fsanitize sanitized "${CMAKE_CXX_FLAGS}")
target_compile_definitions(shale-library-tests PRIVATE SANITIZED=$<BOOL:${sanitized}>)
gtest_discover_tests(shale-library-tests DISCOVERY_MODE PRE_TEST)
add_test(NAME Install.WorksAwayFromTheBuild COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/library/install_test.sh ${PROJECT_BINARY_DIR})

# Without libFuzzer it is only compiled, so that it stays in step.
add_library(fuzz_targets OBJECT fuzz/fuzzer.cpp fuzz/mutator.cpp)
target_link_libraries(fuzz_targets PUBLIC shale_full)
if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  target_compile_options(fuzz_targets PRIVATE -O2 -fno-sanitize=all)
  add_executable(shale-fuzz)
  target_link_libraries(shale-fuzz PRIVATE fuzz_targets -fsanitize=fuzzer)
  set_target_properties(shale-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
