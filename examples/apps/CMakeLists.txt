cmake_minimum_required(VERSION 3.16)
project(hnstune_example CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(hnstune REQUIRED)
foreach(program hns_add reduction sort blur spmv)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE hnstune::hnstune)
endforeach()
