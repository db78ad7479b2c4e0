hnstune_library(lookup lookup.cpp)
target_link_libraries(hnstune_lookup PUBLIC hnstune_db hnstune_kernels hnstune_spec)

add_library(hnstune_api SHARED c_api.cpp)
add_library(hnstune::hnstune ALIAS hnstune_api)
set_target_properties(hnstune_api PROPERTIES
  OUTPUT_NAME hnstune EXPORT_NAME hnstune VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(hnstune_api PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(hnstune_api PUBLIC OpenCL::OpenCL PRIVATE hnstune_lookup hnstune_probe)
target_link_options(hnstune_api PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
