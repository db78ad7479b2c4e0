add_executable(hnstune
  bench.cpp best.cpp capture.cpp codes.cpp context.cpp distance.cpp export.cpp family.cpp hamming.cpp hns.cpp init.cpp jobs.cpp link.cpp main.cpp
  measured.cpp merge.cpp present.cpp probe.cpp progress.cpp replay.cpp report.cpp resident.cpp serve.cpp summary.cpp sweep.cpp table.cpp
  trials.cpp tune.cpp tune_output.cpp verify.cpp weights.cpp
  report/charts.cpp report/comparison.cpp report/contents.cpp report/html.cpp report/page.cpp report/plot.cpp report/roofline.cpp
  serve/client.cpp serve/routes.cpp serve/server.cpp serve/watcher.cpp)
hnstune_embed(hnstune report/style.css)
hnstune_own_headers(hnstune)
target_link_libraries(hnstune PRIVATE hnstune_engine CLI11::CLI11 spdlog::spdlog PkgConfig::httplib)
add_dependencies(hnstune hnstune-worker capture_layer capture_stand_in)
