hnstune_library(remote messages.cpp runtimes.cpp supervisor.cpp)
target_link_libraries(hnstune_remote PUBLIC hnstune_core)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(hnstune_remote PRIVATE HNSTUNE_BIN_TO_LIB="${bin_to_lib}")
