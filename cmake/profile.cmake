# Profile-guided optimization of shale_core. An instrumented inner build compiles our own shaders to
# record the profile, once for each build folder. A function that is edited later only loses its profile.
set(counts ${SHALE_COUNTS})
if(NOT counts)
  set(counts ${PROJECT_BINARY_DIR}/profile/counts)
endif()
target_compile_options(shale_core PRIVATE -fprofile-prefix-path=${PROJECT_BINARY_DIR})

if(SHALE_COUNTS)
  # eval/ gets no profile. Training runs only the compiler, so the executor's hot code would look cold.
  target_compile_options(shale_core PRIVATE -fprofile-generate=${counts} "-fprofile-exclude-files=/src/eval/[a-z_]*\\.cpp$")
  add_executable(shale-train bench/train.cpp)
  target_link_libraries(shale-train PRIVATE shale_core)
  target_link_options(shale-train PRIVATE -fprofile-generate)
  return()
endif()

file(GLOB shaders bench/training/*.comp bench/training/*.vert bench/training/*.hlsl bench/kernels/*.comp
     examples/blur.frag examples/lights.frag)
include(ExternalProject)
ExternalProject_Add(
  shale_profile
  SOURCE_DIR ${PROJECT_SOURCE_DIR}
  PREFIX ${PROJECT_BINARY_DIR}/profile
  CMAKE_ARGS -DSHALE_COUNTS=${counts} -DSHALE_HEADERS_PREFIX=${SHALE_HEADERS_PREFIX}
             -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
             -DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS} -DCMAKE_CXX_FLAGS_RELEASE=${CMAKE_CXX_FLAGS_RELEASE}
             -DCMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH} --log-level=WARNING
  INSTALL_COMMAND <BINARY_DIR>/shale-train ${shaders})
add_dependencies(shale_core shale_profile)
target_compile_options(shale_core PRIVATE -fprofile-use=${counts} -fprofile-correction -Wno-missing-profile
                       -Wno-coverage-mismatch --param=hot-bb-count-fraction=1000000)
