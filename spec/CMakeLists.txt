hnstune_library(spec
  argument.cpp data.cpp document.cpp field.cpp macros.cpp needs.cpp problem.cpp signature.cpp source.cpp spec.cpp
  workload.cpp)
target_link_libraries(hnstune_spec PUBLIC hnstune_formats hnstune_opencl)
