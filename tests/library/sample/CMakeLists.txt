# A project that uses shale: an installed one or, with SHALE_REPOSITORY, one that it fetches.
cmake_minimum_required(VERSION 3.22)
project(sample C)

if(SHALE_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(shale GIT_REPOSITORY ${SHALE_REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(shale)
else()
  find_package(shale REQUIRED)
endif()

shale_add_shaders(shaders SOURCES tint.frag FLAGS -DALPHA=1.0 OUTPUT_DIRECTORY spirv)

foreach(kind shale shared full)
  add_executable(with-${kind} main.c)
  target_link_libraries(with-${kind} PRIVATE shale::${kind})
endforeach()
