hnstune_library(kernels
  builtin.cpp table.cpp
  hamming/problem.cpp hamming/scan.cpp hamming/workload.cpp
  hns/batch.cpp hns/number.cpp hns/problem.cpp hns/workload.cpp
  weights/basis.cpp weights/fold.cpp weights/problem.cpp weights/settings.cpp weights/walk.cpp weights/workload.cpp)
hnstune_embed(hnstune_kernels common.cl hamming/hamming.cl hns/hns.cl hns/wide.cl weights/weights.cl)
target_link_libraries(hnstune_kernels PUBLIC hnstune_formats hnstune_opencl)
