hnstune_library(spec
  argument.cpp check.cpp compiler.cpp dataset.cpp demand.cpp document.cpp field.cpp fill.cpp keys.cpp launches.cpp layout.cpp
  macros.cpp needs.cpp problem.cpp signature.cpp source.cpp spec.cpp step_scope.cpp words.cpp workload.cpp
  captured/arguments.cpp captured/constants.cpp captured/recorded.cpp
  draft/draft.cpp draft/macros.cpp draft/outline.cpp draft/text.cpp draft/tokens.cpp draft/types.cpp)
hnstune_embed(hnstune_spec ../docs/spec.schema.json)
target_link_libraries(hnstune_spec PUBLIC hnstune_formats hnstune_opencl PRIVATE Boost::headers hnstune_probe)
