// hnstune hamming: Hamming distances between two files of bit vectors.
#include "cli/jobs.hpp"
#include "core/text.hpp"

namespace hnstune::cli {
namespace {

struct HammingOptions {
  JobOptions job;
  hamming::Job search;
};

void run_hamming(Context& context, const HammingOptions& options) {
  hamming::Job search = options.search;
  search.json = context.json;
  search.npy = lower(options.job.output).ends_with(".npy");
  const Shape shape = hamming::shape_of(search);
  const bool tiny = shape.at("n") * shape.at("queries") <= (1 << 28) / ceil_div<int64_t>(shape.at("bits"), 64);
  run_and_tell(context, search, place(context, options.job, tiny, "xor-hamming", shape), options.job.output, "pairs");
  if (context.json && !options.job.output.empty()) print_json({{"file", options.job.output}});
}

}  // namespace

void add_hamming(CLI::App& app, Context& context) {
  const auto [command, options] =
      add_command(app, context, "hamming", "Hamming distances: lines 'query index distance'", run_hamming);
  command->add_option("VECTORS", options->search.vectors, "Packed uint8 .npy, .bvecs, FPS, or rows of 0 and 1")
      ->required();
  command->add_option("QUERIES", options->search.queries, "Likewise")->required();
  auto* top =
      command->add_option("--top", options->search.top, "The K nearest for each query; ties go to the lower index")
          ->check(above_zero());
  command->add_option("--radius", options->search.radius, "All at this distance or less")
      ->check(CLI::Range(int64_t{0}, INT64_MAX).description(""))
      ->excludes(top);
  add_job_options(*command, options->job);
}

}  // namespace hnstune::cli
