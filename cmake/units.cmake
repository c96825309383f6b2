# shale_units(TARGET NAME PATTERN...): compiles the sources that match each pattern as one unity
# build. If several patterns match a source, the last one counts. The name `apart` compiles each of its
# sources separately.
function(shale_units target)
  get_target_property(sources ${target} SOURCES)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SHALE_UNITY} UNITY_BUILD_MODE GROUP
                        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  while(ARGN)
    list(POP_FRONT ARGN name pattern)
    set(members ${sources})
    list(FILTER members INCLUDE REGEX ${pattern})
    string(COMPARE EQUAL ${name} apart is_apart)
    set_source_files_properties(${members} PROPERTIES UNITY_GROUP ${name} SKIP_UNITY_BUILD_INCLUSION ${is_apart})
  endwhile()
endfunction()
