# The tarball carries its libraries in this folder. An RPATH, unlike a RUNPATH, also finds theirs.
set_target_properties(libkerngate PROPERTIES INSTALL_RPATH "$ORIGIN/kerngate")
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(kerngate PRIVATE LINKER:--as-needed)
  target_link_options(libkerngate PRIVATE LINKER:--disable-new-dtags,--as-needed
                      LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/library/exports.map)
endif()

install(TARGETS kerngate libkerngate)
install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY config/ DESTINATION ${CMAKE_INSTALL_DATADIR}/kerngate)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

file(RELATIVE_PATH prefix_from_pc /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
configure_file(cmake/kerngate.pc.in kerngate.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/kerngate.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The program prints its own manual and completions, from its option tables.
function(install_manual kind name folder)
  set(file ${generated_dir}/manual.${kind})
  add_custom_command(OUTPUT ${file} COMMAND kerngate manual ${kind} > ${file} DEPENDS kerngate)
  add_custom_target(manual_${kind} ALL DEPENDS ${file})
  install(FILES ${file} DESTINATION ${folder} RENAME ${name})
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  install_manual(man kerngate.1 ${CMAKE_INSTALL_MANDIR}/man1)
  install_manual(bash kerngate ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install_manual(zsh _kerngate ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
  install_manual(fish kerngate.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
endif()

set(CPACK_GENERATOR DEB)
include(cmake/portable.cmake)
set(CPACK_PACKAGE_CONTACT "The kerngate developers")
set(CPACK_PACKAGE_FILE_NAME kerngate-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CHECKSUM SHA256)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libcurl4) # loaded on first use, so dpkg cannot see it
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
include(CPack)
