include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(made ${PROJECT_BINARY_DIR}/install-files)
set(own_libraries ${CMAKE_INSTALL_LIBDIR}/shale)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/shale)
file(MAKE_DIRECTORY ${made})

# SPIRV-Tools from a prefix of its own comes along, so that nothing needs the checkout.
file(RELATIVE_PATH from_programs /${CMAKE_INSTALL_BINDIR} /${own_libraries})
set_target_properties(shale-full PROPERTIES INSTALL_RPATH $ORIGIN/${from_programs})
set_target_properties(shale_full_shared PROPERTIES INSTALL_RPATH $ORIGIN/shale)
set_target_properties(shale_shaderc PROPERTIES INSTALL_RPATH $ORIGIN)
if(SHALE_TOOLS_PREFIX)
  foreach(pattern libSPIRV-Tools-shared.so libstdc++.so.6* libgcc_s.so.1)
    file(GLOB found ${SHALE_TOOLS_PREFIX}/lib/${pattern})
    list(FILTER found EXCLUDE REGEX "\\.py$")
    install(FILES ${found} DESTINATION ${own_libraries})
  endforeach()
endif()

set_target_properties(shale PROPERTIES EXPORT_NAME compiler)
install(TARGETS shale shale_static shale_shared shale_full_shared EXPORT shale-targets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS shale-full)
# Apart, so that it replaces shaderc only for those who ask.
install(TARGETS shale_shaderc LIBRARY DESTINATION ${own_libraries})
install(DIRECTORY include/shale TYPE INCLUDE)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(PROGRAMS examples/slurm-build DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
foreach(front glslc glslang dxc spirv-opt)
  file(CREATE_LINK shale ${made}/shale-${front} SYMBOLIC)
  install(FILES ${made}/shale-${front} TYPE BIN)
endforeach()

install(EXPORT shale-targets NAMESPACE shale:: DESTINATION ${package})
write_basic_package_version_file(${made}/shale-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/shale-config.cmake cmake/shale-shaders.cmake ${made}/shale-config-version.cmake DESTINATION ${package})

file(RELATIVE_PATH to_headers /${CMAKE_INSTALL_LIBDIR}/pkgconfig /${CMAKE_INSTALL_INCLUDEDIR})
foreach(name shale shale-full)
  configure_file(cmake/shale.pc.in ${made}/${name}.pc @ONLY)
  install(FILES ${made}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

add_custom_command(
  OUTPUT ${made}/shale.1 ${made}/shale.bash ${made}/_shale
  COMMAND shale help --man-page > ${made}/shale.1
  COMMAND shale help --completions=bash > ${made}/shale.bash
  COMMAND shale help --completions=zsh > ${made}/_shale
  DEPENDS shale
  VERBATIM)
add_custom_target(shale_descriptions ALL DEPENDS ${made}/shale.1)
install(FILES ${made}/shale.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${made}/shale.bash RENAME shale DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${made}/_shale DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The shale project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "A shader compiler for GLSL, HLSL and SPIR-V")
set(CPACK_PACKAGE_DESCRIPTION "It stands in for glslc, glslang, dxc -spirv and spirv-opt.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_STRIP_FILES ON)
include(CPack)
