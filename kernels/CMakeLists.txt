hnstune_library(kernels
  builtin.cpp table.cpp
  distance/blocks.cpp distance/problem.cpp distance/workload.cpp
  hamming/distance.cpp hamming/plan.cpp hamming/problem.cpp hamming/workload.cpp
  hns/batch.cpp hns/number.cpp hns/problem.cpp hns/workload.cpp
  pairs/pairs.cpp pairs/trial.cpp
  weights/basis.cpp weights/fold.cpp weights/problem.cpp weights/settings.cpp weights/walk.cpp weights/workload.cpp)
hnstune_embed(hnstune_kernels common.cl distance/distance.cl
  hamming/hamming.cl hamming/search.cl hns/hns.cl hns/wide.cl pairs/pairs.cl pairs/trial.cl weights/cosets.cl weights/weights.cl)
target_link_libraries(hnstune_kernels PUBLIC hnstune_formats hnstune_opencl)
