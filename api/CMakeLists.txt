hnstune_library(engine
  bench.cpp budget.cpp builders.cpp ceilings.cpp complaints.cpp device_evaluator.cpp devices.cpp disproof.cpp distance.cpp family.cpp init.cpp
  job_runner.cpp jobs.cpp lookup.cpp other_sizes.cpp probe.cpp remote_device.cpp replay.cpp selection.cpp standalone.cpp sweep.cpp tune.cpp
  tuning.cpp units.cpp verify.cpp workspace.cpp
  capture/capture.cpp capture/interception.cpp capture/specs.cpp)
target_link_libraries(hnstune_engine
  PUBLIC hnstune_db hnstune_jobs hnstune_kernels hnstune_probe hnstune_remote hnstune_search hnstune_spec
  PRIVATE Boost::headers)

add_library(hnstune_api SHARED c_errors.cpp c_lookup.cpp c_run.cpp c_settings.cpp c_tune.cpp)
add_library(hnstune::hnstune ALIAS hnstune_api)
set_target_properties(hnstune_api PROPERTIES
  OUTPUT_NAME hnstune EXPORT_NAME hnstune VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(hnstune_api PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(hnstune_api PUBLIC OpenCL::OpenCL PRIVATE hnstune_engine Boost::headers)
target_link_options(hnstune_api PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
add_dependencies(hnstune_api hnstune-worker)
