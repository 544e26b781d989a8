# Tables and embedded text that follow from the files in the tree.
set(generated_dir ${PROJECT_BINARY_DIR}/generated)

# Writes NAME.inc, with one KG_ENTRY(x) for each file x_SUFFIX.c under FOLDER.
function(list_files name folder suffix)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*_${suffix}.c)
  set(lines "")
  foreach(file ${files})
    string(REGEX REPLACE "^.*/(.*)_${suffix}\\.c$" "KG_ENTRY(\\1)\n" line ${file})
    string(APPEND lines ${line})
  endforeach()
  file(CONFIGURE OUTPUT ${generated_dir}/${name}.inc CONTENT "${lines}")
endfunction()

list_files(readers src/readers reader)
list_files(commands src/cli command)

# A file src/**/assets/a-b.css becomes the string `const char kg_asset_a_b_css[]`.
file(GLOB_RECURSE assets CONFIGURE_DEPENDS src/*)
list(FILTER assets INCLUDE REGEX "/src/.*/assets/[^/]+$")
set(embedded_sources "")
function(embed asset file_name)
  string(MAKE_C_IDENTIFIER ${file_name} name)
  file(READ ${asset} bytes HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
  file(CONFIGURE OUTPUT ${generated_dir}/${name}.c CONTENT "const char kg_asset_${name}[] = {${bytes}0};\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${asset})
  set(embedded_sources ${embedded_sources} ${generated_dir}/${name}.c PARENT_SCOPE)
endfunction()
foreach(asset ${assets})
  get_filename_component(file_name ${asset} NAME)
  embed(${asset} ${file_name})
endforeach()
embed(${PROJECT_SOURCE_DIR}/ci/gitlab/kerngate.yml gitlab-template.yml)

# The messages of a snapshot.
find_program(KERNGATE_PROTOC protoc-c REQUIRED)
set(snapshot_dir ${PROJECT_SOURCE_DIR}/src/ingest/snapshot)
add_custom_command(OUTPUT ${generated_dir}/snapshot.pb-c.c ${generated_dir}/snapshot.pb-c.h
                   COMMAND ${KERNGATE_PROTOC} --proto_path=${snapshot_dir} --c_out=${generated_dir} snapshot.proto
                   DEPENDS ${snapshot_dir}/snapshot.proto VERBATIM)
# Configuring writes them too, so that clang-tidy can run before a build.
if(NOT EXISTS ${generated_dir}/snapshot.pb-c.h)
  execute_process(COMMAND ${KERNGATE_PROTOC} --proto_path=${snapshot_dir} --c_out=${generated_dir} snapshot.proto
                  COMMAND_ERROR_IS_FATAL ANY)
endif()
list(APPEND embedded_sources ${generated_dir}/snapshot.pb-c.c)
