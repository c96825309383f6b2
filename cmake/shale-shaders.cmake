# shale_add_shaders(TARGET SOURCES FILE... [FLAGS FLAG...] [OUTPUT_DIRECTORY FOLDER])
#
# Makes TARGET, which compiles each FILE to FOLDER/FILE.spv, and again when what it includes changes.
# FILE counts from the current source folder; one outside of it keeps only its name. FOLDER is the
# current binary folder by default. The target's property SHALE_OUTPUTS lists the outputs.
function(shale_add_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" OUTPUT_DIRECTORY "SOURCES;FLAGS")
  if(given_UNPARSED_ARGUMENTS OR NOT given_SOURCES)
    message(FATAL_ERROR "shale_add_shaders takes TARGET SOURCES FILE... [FLAGS FLAG...] [OUTPUT_DIRECTORY FOLDER]")
  endif()
  get_filename_component(folder "./${given_OUTPUT_DIRECTORY}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  if(IS_ABSOLUTE "${given_OUTPUT_DIRECTORY}")
    set(folder "${given_OUTPUT_DIRECTORY}")
  endif()
  set(outputs)
  foreach(source IN LISTS given_SOURCES)
    get_filename_component(source "${source}" ABSOLUTE)
    file(RELATIVE_PATH name "${CMAKE_CURRENT_SOURCE_DIR}" "${source}")
    if(name MATCHES "^\\.\\./")
      get_filename_component(name "${source}" NAME)
    endif()
    set(output "${folder}/${name}.spv")
    if(output IN_LIST outputs)
      message(FATAL_ERROR "shale_add_shaders: two sources would both be written to ${output}")
    endif()
    get_filename_component(parent "${output}" DIRECTORY)
    add_custom_command(
      OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${parent}"
      COMMAND shale::compiler compile ${given_FLAGS} "${source}" -o "${output}" -MD -MF "${output}.d"
      DEPENDS "${source}" shale::compiler
      DEPFILE "${output}.d"
      COMMENT "Compiling the shader ${name}"
      VERBATIM)
    list(APPEND outputs "${output}")
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${outputs})
  set_target_properties(${target} PROPERTIES SHALE_OUTPUTS "${outputs}")
endfunction()
