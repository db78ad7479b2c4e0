find_package(doctest REQUIRED)
add_library(test_main OBJECT unit/main.cpp)
target_link_libraries(test_main PUBLIC doctest::doctest)
add_executable(unit_tests
  unit/catalog_test.cpp unit/ceilings_test.cpp unit/distance_test.cpp unit/expression_test.cpp unit/family_test.cpp unit/fuzz_test.cpp
  unit/lookup_rule_test.cpp unit/plan_test.cpp unit/policy_test.cpp unit/reach_test.cpp unit/size_range_test.cpp unit/space_test.cpp
  unit/statistics_test.cpp unit/strategy_test.cpp unit/weights_test.cpp)
target_link_libraries(unit_tests PRIVATE test_main hnstune_engine)
target_include_directories(unit_tests PRIVATE ${PROJECT_SOURCE_DIR})
add_test(NAME unit COMMAND unit_tests)

add_library(fake_icd MODULE fake_icd/fake_icd.cpp)
target_include_directories(fake_icd SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(fake_icd PRIVATE ${CMAKE_DL_LIBS})
# Programs that are built without the sanitizers load it too.
target_compile_options(fake_icd PRIVATE -fno-sanitize=all)
target_link_options(fake_icd PRIVATE -fno-sanitize=all)

add_executable(api_client api_client.c)
target_link_libraries(api_client PRIVATE hnstune::hnstune Threads::Threads)
add_executable(plan_client plan_client.c)
set_target_properties(plan_client PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(plan_client PRIVATE hnstune::hnstune)
if(HNSTUNE_SANITIZE)
  set_target_properties(api_client plan_client PROPERTIES LINKER_LANGUAGE CXX) # for the sanitizers' C++ runtime
endif()
add_executable(tuning_client tuning_client.cpp)
set_target_properties(tuning_client PROPERTIES CXX_STANDARD 11)
target_link_libraries(tuning_client PRIVATE hnstune::hnstune)
add_executable(repeat_client repeat_client.cpp)
target_link_libraries(repeat_client PRIVATE hnstune::hnstune)
add_executable(turn_timer EXCLUDE_FROM_ALL ../scripts/benchmarks/turn_timer.cpp)
target_link_libraries(turn_timer PRIVATE hnstune_engine)

# The distribution's Python has the packages that scripts/install-packages.sh brings.
find_program(HNSTUNE_PYTHON python3 HINTS /usr/bin)
file(GLOB suites CONFIGURE_DEPENDS cli/test_*.py)
foreach(suite ${suites})
  cmake_path(GET suite STEM name)
  add_test(NAME ${name} COMMAND ${HNSTUNE_PYTHON} -m pytest -q -rs -p no:cacheprovider ${suite})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT HNSTUNE_BUILD=${PROJECT_BINARY_DIR} TIMEOUT 1200)
endforeach()
# The longest start first.
set_tests_properties(test_runtimes test_tune PROPERTIES COST 1)

# The tests build these by other means. Here they only enter the compilation database, for clang-tidy.
file(GLOB programs CONFIGURE_DEPENDS ../examples/apps/*.cpp ../scripts/benchmarks/*.cpp)
list(FILTER programs EXCLUDE REGEX turn_timer)
find_path(CLBLAST_DIR clblast_c.h)
if(CLBLAST_DIR)
  list(APPEND programs ../examples/clblast/sgemm.cpp)
endif()
# The tutorial's program brings the standalone header's code along, without its tables.
file(GENERATE OUTPUT linted/hnstune_tuned.h CONTENT "#include \"${PROJECT_SOURCE_DIR}/db/standalone/enqueue.h\"
static inline const hnstune_tuned_catalog* hnstune_tuned_stored(void) { return NULL; }\n")
add_library(linted OBJECT EXCLUDE_FROM_ALL ${programs} ../examples/tutorial/app.c)
target_include_directories(linted PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/linted)
set_target_properties(linted PROPERTIES UNITY_BUILD OFF)
target_link_libraries(linted PRIVATE hnstune::hnstune)
