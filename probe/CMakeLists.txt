hnstune_library(probe ceilings.cpp devices.cpp inspect.cpp measure.cpp queries.cpp transfers.cpp)
hnstune_embed(hnstune_probe measure.cl)
target_link_libraries(hnstune_probe PUBLIC hnstune_opencl)
