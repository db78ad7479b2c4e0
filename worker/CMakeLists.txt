add_executable(hnstune-worker examiner.cpp main.cpp rehearsal.cpp)
hnstune_own_headers(hnstune-worker)
target_link_libraries(hnstune-worker PRIVATE hnstune_jobs hnstune_probe hnstune_remote hnstune_spec)
