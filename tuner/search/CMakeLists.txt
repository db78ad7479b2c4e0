hnstune_library(search finals.cpp gaussian_process.cpp model_strategy.cpp recording.cpp search.cpp strategy.cpp)
target_link_libraries(hnstune_search PUBLIC hnstune_core PRIVATE Eigen3::Eigen)
# The model's inner loops need the vectoriser.
target_compile_options(hnstune_search PRIVATE -ftree-vectorize)
