hnstune_library(core
  arithmetic.cpp capture/logbook.cpp device_info.cpp expression.cpp expression_bounds.cpp expression_functions.cpp expression_parser.cpp
  expression_sequences.cpp files.cpp input.cpp json.cpp json_list.cpp plan_json.cpp scalar.cpp schedule.cpp scope.cpp shape.cpp size_range.cpp
  space.cpp space_walk.cpp statistics.cpp text.cpp trial.cpp value.cpp value_list.cpp
  os/channel.cpp os/files.cpp os/host.cpp os/libraries.cpp os/memory.cpp os/process.cpp os/scratch_file.cpp os/signals.cpp
  os/socket.cpp)
target_link_libraries(hnstune_core
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE Boost::headers ${CMAKE_DL_LIBS} PkgConfig::xxhash ZLIB::ZLIB)
