cmake_minimum_required(VERSION 3.20)
project(kerngate VERSION 0.1.0 DESCRIPTION "A CI gate for GPU and CPU kernel performance" LANGUAGES C)

option(KERNGATE_TESTS "Build the tests" ON)
option(KERNGATE_WERROR "Treat warnings as errors" ON)
option(KERNGATE_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
option(KERNGATE_ISAL "Inflate with ISA-L when it is installed" ON)
set(KERNGATE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/generated.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "/src/(cli/main|library/api)\\.c$")

# Everything but the two entry points, for the program, the library and the tests.
add_library(kerngate_core STATIC ${sources} ${embedded_sources})
target_include_directories(kerngate_core PUBLIC src include ${generated_dir})
target_compile_definitions(kerngate_core PUBLIC KG_VERSION="${PROJECT_VERSION}")
target_link_libraries(kerngate_core PUBLIC kerngate_dependencies)

add_executable(kerngate src/cli/main.c)
target_link_libraries(kerngate PRIVATE kerngate_core)

add_library(libkerngate SHARED src/library/api.c)
target_link_libraries(libkerngate PRIVATE kerngate_core)
set_target_properties(libkerngate PROPERTIES OUTPUT_NAME kerngate VERSION ${PROJECT_VERSION} SOVERSION 0)

include(cmake/install.cmake)

if(KERNGATE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
