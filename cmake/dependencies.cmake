find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET
                  yaml-0.1 json-c zlib libzstd sqlite3 libzip libxxhash libpcre2-8 xlsxwriter
                  libprotobuf-c libelf msgpack liblz4 libutf8proc)
# Loaded on first use: linking it would add 8 ms to every start.
pkg_check_modules(CURL REQUIRED libcurl>=7.62)

add_library(kerngate_dependencies INTERFACE)
# libstdc++ supplies __cxa_demangle.
target_link_libraries(kerngate_dependencies INTERFACE PkgConfig::LIBS Threads::Threads stdc++ m ${CMAKE_DL_LIBS})
target_include_directories(kerngate_dependencies SYSTEM INTERFACE ${CURL_INCLUDE_DIRS})

if(KERNGATE_ISAL)
  pkg_check_modules(ISAL IMPORTED_TARGET libisal)
endif()
if(KERNGATE_ISAL AND ISAL_FOUND)
  target_link_libraries(kerngate_dependencies INTERFACE PkgConfig::ISAL)
  target_compile_definitions(kerngate_dependencies INTERFACE KG_HAVE_ISAL)
endif()
