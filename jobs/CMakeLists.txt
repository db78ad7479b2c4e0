hnstune_library(jobs
  job.cpp messages.cpp hns/files.cpp hns/job.cpp shards.cpp
  distance/bound.cpp distance/code.cpp distance/cover.cpp distance/job.cpp distance/proof.cpp distance/random_search.cpp
  distance/records.cpp distance/sums.cpp distance/systematic.cpp
  hamming/blocks.cpp hamming/files.cpp hamming/job.cpp hamming/output.cpp hamming/scanner.cpp hamming/search.cpp
  weights/checkpoint.cpp weights/distribution.cpp weights/job.cpp weights/shard_file.cpp)
target_link_libraries(hnstune_jobs PUBLIC hnstune_kernels PRIVATE PkgConfig::gmp)
