include("${CMAKE_CURRENT_LIST_DIR}/shale-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/shale-shaders.cmake")
