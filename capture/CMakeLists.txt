# Other programs load these, so they bring all that they need but the C library, and show nothing of it.
add_library(capture_layer MODULE launches.cpp layer.cpp objects.cpp snapshot.cpp sources.cpp ../core/capture/logbook.cpp)
add_library(capture_stand_in MODULE stand_in.cpp)
set(folder ${PROJECT_BINARY_DIR}/hnstune-capture)
set_target_properties(capture_layer PROPERTIES PREFIX "" OUTPUT_NAME layer LIBRARY_OUTPUT_DIRECTORY ${folder})
set_target_properties(capture_stand_in PROPERTIES OUTPUT_NAME OpenCL SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${folder})
foreach(target capture_layer capture_stand_in)
  hnstune_own_headers(${target})
  target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:hnstune_core,INTERFACE_INCLUDE_DIRECTORIES>)
  target_include_directories(${target} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  target_compile_definitions(${target} PRIVATE CL_TARGET_OPENCL_VERSION=300)
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE -fno-sanitize=all -static-libstdc++ LINKER:--exclude-libs,ALL LINKER:-z,nodelete
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endforeach()
target_compile_options(capture_stand_in PRIVATE -O2) # for the jump in dlopen
target_link_options(capture_stand_in PRIVATE LINKER:-soname,libOpenCL.so.1)
# Programs open the loader by either name, and a wheel can hold no links.
add_custom_command(TARGET capture_stand_in POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:capture_stand_in> ${folder}/libOpenCL.so)
