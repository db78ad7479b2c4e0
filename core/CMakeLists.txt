hnstune_library(core
  os/files.cpp
  arithmetic.cpp device_info.cpp expression.cpp expression_parser.cpp files.cpp json.cpp plan.cpp shape.cpp space.cpp
  statistics.cpp text.cpp trial.cpp value.cpp)
target_link_libraries(hnstune_core
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE PkgConfig::xxhash ZLIB::ZLIB)
