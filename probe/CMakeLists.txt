hnstune_library(probe access.cpp advice.cpp bit_fields.cpp caches.cpp ceilings.cpp devices.cpp inspect.cpp matrix.cpp measure.cpp
                memory.cpp meter.cpp peaks.cpp popcounts.cpp queries.cpp transfers.cpp)
hnstune_embed(hnstune_probe access.cl matrix.cl memory.cl peaks.cl popcounts.cl)
target_link_libraries(hnstune_probe PUBLIC hnstune_opencl)
