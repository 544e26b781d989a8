# The portable build: a static launcher, and the program with every library that it uses, glibc among them.
# `cmake --build . --target portable` puts it in portable/, and cpack in the tarball.
include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_LINK_OPTIONS -static)
# From 2.34 on, libc itself looks up hosts, and its loader takes --argv0.
check_c_source_compiles("#include <features.h>
_Static_assert(__GLIBC_PREREQ(2, 34), \"\"); int main(void) { return 0; }" KERNGATE_CAN_BE_PORTABLE)
unset(CMAKE_REQUIRED_LINK_OPTIONS)
if(NOT KERNGATE_CAN_BE_PORTABLE OR KERNGATE_SANITIZE OR CMAKE_CROSSCOMPILING)
  return()
endif()

set(bundle_folder ${CMAKE_INSTALL_LIBDIR}/kerngate)
file(RELATIVE_PATH runtime_from_bin /bin /${bundle_folder}/runtime)
add_executable(kerngate_launcher packaging/launcher.c)
target_compile_definitions(kerngate_launcher PRIVATE KG_RUNTIME="${runtime_from_bin}")
target_link_options(kerngate_launcher PRIVATE -static)

add_executable(kerngate_portable src/cli/main.c packaging/portable_start.c)
target_link_libraries(kerngate_portable PRIVATE kerngate_core)
target_link_options(kerngate_portable PRIVATE LINKER:--as-needed)

list(GET CURL_LINK_LIBRARIES 0 curl_library)
set(bundle_script ${PROJECT_BINARY_DIR}/bundle.cmake)
file(GENERATE OUTPUT ${bundle_script} CONTENT "set(launcher [[$<TARGET_FILE:kerngate_launcher>]])
set(program [[$<TARGET_FILE:kerngate_portable>]])
set(curl [[${curl_library}]])
set(bundle_folder [[${bundle_folder}]])
set(strip [[${CMAKE_STRIP}]])
include([[${PROJECT_SOURCE_DIR}/cmake/bundle.cmake]])
")
add_custom_target(portable COMMAND ${CMAKE_COMMAND} -Droot=${PROJECT_BINARY_DIR}/portable -P ${bundle_script}
                  DEPENDS kerngate_launcher kerngate_portable)
list(APPEND CPACK_GENERATOR TGZ)
set(CPACK_PRE_BUILD_SCRIPTS ${bundle_script})
