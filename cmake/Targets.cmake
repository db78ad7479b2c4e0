# hnstune_own_headers(TARGET) shows this folder's headers, as "FOLDER/FILE", to the target and to those that link it.
# A folder that is not linked cannot be included, which keeps the layers running one way.
function(hnstune_own_headers target)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(link ${CMAKE_CURRENT_BINARY_DIR}/headers/${folder})
  cmake_path(GET link PARENT_PATH parent)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${link} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/headers)
endfunction()

# hnstune_library(PART SOURCE...) makes the static library of one folder.
function(hnstune_library part)
  add_library(hnstune_${part} STATIC ${ARGN})
  hnstune_own_headers(hnstune_${part})
endfunction()

# hnstune_embed(TARGET FILE...) lets the target's sources say `#include "FILE.inc"` to get a file as a string literal.
function(hnstune_embed target)
  foreach(file ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} contents)
    string(REPLACE "../" "" name ${file})
    file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "R\"embedded(@contents@)embedded\"\n" @ONLY)
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()
