cmake_minimum_required(VERSION 3.16)
project(hnstune_example CXX)

find_package(hnstune REQUIRED)
add_executable(hns_add hns_add.cpp)
target_link_libraries(hns_add PRIVATE hnstune::hnstune)
