hnstune_library(tuner
  allowance.cpp channel.cpp device_evaluator.cpp examiner.cpp relatives.cpp runtimes.cpp supervisor.cpp tuning.cpp worker.cpp)
target_link_libraries(hnstune_tuner PUBLIC hnstune_db hnstune_probe hnstune_search)
