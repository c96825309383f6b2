add_library(shale_in_memory OBJECT compile.cpp)
add_library(shale_interface OBJECT c_interface.cpp reflection.cpp)
add_library(shale_without_bridges OBJECT without_bridges.cpp)
add_library(shale_with_bridges OBJECT with_bridges.cpp)
foreach(part in_memory interface without_bridges with_bridges)
  target_link_libraries(shale_${part} PRIVATE shale_cli)
endforeach()
target_include_directories(shale_interface PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(shale_interface PRIVATE SHALE_VERSION="${PROJECT_VERSION}")

function(shale_shared_library target name exported)
  add_library(${target} SHARED $<TARGET_OBJECTS:shale_in_memory> ${ARGN})
  file(CONFIGURE OUTPUT ${target}.map CONTENT "{ global: ${exported}; local: *; };\n")
  target_link_options(${target} PRIVATE -Wl,--version-script=${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  # A sanitizer's functions come from the program.
  if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
    target_link_options(${target} PRIVATE -Wl,--no-undefined)
  endif()
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION 1 LINKER_LANGUAGE CXX
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endfunction()

shale_shared_library(shale_shared shale "shale_*" $<TARGET_OBJECTS:shale_interface> $<TARGET_OBJECTS:shale_without_bridges>)
target_link_libraries(shale_shared PRIVATE shale_cli)
if(WIN32)
  target_link_options(shale_shared PRIVATE -static -Wl,--export-all-symbols)
  set_target_properties(shale_shared PROPERTIES PREFIX "" RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(shale_shared INTERFACE ${PROJECT_SOURCE_DIR}/include)
  set_target_properties(shale_with_bridges PROPERTIES EXCLUDE_FROM_ALL ON)
  add_library(shale::shared ALIAS shale_shared)
  return()
endif()
shale_shared_library(shale_full_shared shale-full "shale_*" $<TARGET_OBJECTS:shale_interface> $<TARGET_OBJECTS:shale_with_bridges>)
target_link_libraries(shale_full_shared PRIVATE shale_full)
shale_shared_library(shale_shaderc shaderc_shared "shaderc_*" shaderc.cpp $<TARGET_OBJECTS:shale_with_bridges>)
target_link_libraries(shale_shaderc PRIVATE shale_full)

# One object in which only the interface is global, so that nothing can clash with a user's {fmt}.
set(parts $<TARGET_OBJECTS:shale_interface> $<TARGET_OBJECTS:shale_in_memory> $<TARGET_OBJECTS:shale_without_bridges>)
add_custom_command(
  OUTPUT shale.o
  COMMAND ${CMAKE_LINKER} -r --force-group-allocation --gc-sections --gc-keep-exported -u shale_compile
          ${parts} $<TARGET_FILE:shale_cli> $<TARGET_FILE:shale_core> -o whole.o
  # GCC's unique symbols can be made local only once they are weak.
  COMMAND ${CMAKE_NM} --defined-only --extern-only --format=just-symbols whole.o > defined.txt
  COMMAND ${CMAKE_OBJCOPY} --weaken-symbols=defined.txt whole.o
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=shale_* whole.o shale.o
  DEPENDS ${parts} shale_interface shale_in_memory shale_without_bridges shale_cli shale_core
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(shale_static STATIC shale.o)
target_link_libraries(shale_static INTERFACE stdc++ m pthread)
set_target_properties(shale_static PROPERTIES OUTPUT_NAME shale LINKER_LANGUAGE CXX
                      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

foreach(pair "static;shale" "shared;shared" "full_shared;full")
  list(GET pair 0 own)
  list(GET pair 1 public)
  add_library(shale::${public} ALIAS shale_${own})
  set_target_properties(shale_${own} PROPERTIES EXPORT_NAME ${public})
  target_include_directories(shale_${own} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()
