# hnstune_library(PART SOURCE...) makes the static library of one folder.
function(hnstune_library part)
  add_library(hnstune_${part} STATIC ${ARGN})
  target_include_directories(hnstune_${part} PUBLIC ${PROJECT_SOURCE_DIR})
endfunction()

# hnstune_embed(TARGET FILE...) lets the target's sources say `#include "FILE.inc"` to get a file as a string literal.
function(hnstune_embed target)
  foreach(file ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} contents)
    file(CONFIGURE OUTPUT embedded/${file}.inc CONTENT "R\"embedded(@contents@)embedded\"\n" @ONLY)
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()
