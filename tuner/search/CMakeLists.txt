hnstune_library(search
  cost_model.cpp cover.cpp deciding.cpp exploring.cpp features.cpp gaussian_process.cpp ledger.cpp model_strategy.cpp
  policy.cpp race.cpp reach.cpp recording.cpp search.cpp strategy.cpp)
target_link_libraries(hnstune_search PUBLIC hnstune_core PRIVATE Eigen3::Eigen)
# The model's inner loops need the vectoriser.
target_compile_options(hnstune_search PRIVATE -ftree-vectorize)
