hnstune_library(kernels
  builtin.cpp job.cpp table.cpp
  hamming/job.cpp hamming/problem.cpp hamming/scan.cpp hamming/vector_file.cpp hamming/workload.cpp
  hns/batch.cpp hns/files.cpp hns/job.cpp hns/number.cpp hns/problem.cpp hns/workload.cpp
  io/bit_matrix.cpp io/dense_matrix.cpp io/lines.cpp io/matrix_file.cpp io/npy.cpp io/sparse_matrix.cpp
  spec/argument.cpp spec/data.cpp spec/document.cpp spec/field.cpp spec/problem.cpp spec/source.cpp spec/spec.cpp
  spec/workload.cpp
  weights/basis.cpp weights/distribution.cpp weights/fold.cpp weights/job.cpp weights/problem.cpp weights/settings.cpp
  weights/shard_file.cpp weights/walk.cpp weights/workload.cpp)
hnstune_embed(hnstune_kernels common.cl hamming/hamming.cl hns/hns.cl weights/weights.cl)
target_link_libraries(hnstune_kernels PUBLIC hnstune_opencl PRIVATE PkgConfig::gmp)
