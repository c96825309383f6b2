cmake_minimum_required(VERSION 3.22)
project(shale VERSION 0.1.0 LANGUAGES CXX)

option(SHALE_TESTS "Build the tests and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(SHALE_WERROR "Make warnings errors" OFF)
option(SHALE_STATIC "Link the program statically, which halves its start-up time" ON)
set(SHALE_HEADERS_PREFIX "" CACHE PATH "A prefix with newer SPIRV-Headers than the system's")
set(SHALE_TOOLS_PREFIX "" CACHE PATH "A prefix with newer SPIRV-Tools, peers and lavapipe")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The programs and the shared libraries are made of the same objects.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

add_compile_options(-Wall -Wextra -Wconversion -Wno-sign-conversion -ffp-contract=off
                    -ffunction-sections -fdata-sections)
add_link_options(-Wl,--gc-sections)
if(SHALE_WERROR)
  add_compile_options(-Werror)
endif()

add_subdirectory(src)
include(cmake/shale-shaders.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()
if(SHALE_TESTS)
  enable_testing()
  find_file(lavapipe NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json REQUIRED NO_CACHE
            HINTS ${SHALE_TOOLS_PREFIX}/share/vulkan/icd.d PATHS /usr/share/vulkan/icd.d)
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
