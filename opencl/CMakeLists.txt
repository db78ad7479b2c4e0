hnstune_library(opencl
  errors.cpp expectation.cpp interpreter.cpp memory.cpp pipeline.cpp resident.cpp session.cpp timer.cpp word.cpp
  workload.cpp)
hnstune_embed(hnstune_opencl expectation.cl)
target_link_libraries(hnstune_opencl PUBLIC hnstune_core OpenCL::OpenCL)
target_include_directories(hnstune_opencl SYSTEM PUBLIC ${OPENCL_HPP_DIR})
# With its default of 3.0, opencl.hpp makes calls that hang some 1.2 runtimes.
target_compile_definitions(hnstune_opencl PUBLIC
  CL_TARGET_OPENCL_VERSION=120 CL_HPP_ENABLE_EXCEPTIONS CL_HPP_TARGET_OPENCL_VERSION=120 CL_HPP_MINIMUM_OPENCL_VERSION=120)
