file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
hnstune_library(kernels ${sources})
hnstune_embed(hnstune_kernels common.cl hamming/hamming.cl hns/hns.cl weights/weights.cl)
target_link_libraries(hnstune_kernels PUBLIC hnstune_opencl PkgConfig::gmp)
