hnstune_library(tuner
  allowance.cpp channel.cpp device_evaluator.cpp examiner.cpp finals.cpp gaussian_process.cpp model_strategy.cpp
  recording.cpp relatives.cpp runtimes.cpp search.cpp strategy.cpp supervisor.cpp tuning.cpp worker.cpp)
target_link_libraries(hnstune_tuner PUBLIC hnstune_db hnstune_probe)
# The model's inner loops need the vectoriser.
target_compile_options(hnstune_tuner PRIVATE -ftree-vectorize)
