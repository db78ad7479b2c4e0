// hnstune hamming: Hamming distances between two files of bit vectors.
#include "cli/jobs.hpp"
#include "core/text.hpp"

namespace hnstune::cli {
namespace {

struct HammingOptions {
  JobOptions job;
  std::string vectors, queries, bit_order, format;
  hamming::Job search;
};

const std::map<std::string, hamming::BitOrder> bit_orders{{"big", hamming::BitOrder::big},
                                                          {"little", hamming::BitOrder::little}};
const std::map<std::string, hamming::Encoding> encodings{
    {"hex", hamming::Encoding::hex}, {"decimal", hamming::Encoding::decimal}, {"packed", hamming::Encoding::packed}};

hamming::Format output_format(const Context& context, const std::string& name) {
  if (name.ends_with(".npy")) return hamming::Format::npy;
  if (name.ends_with(".npz")) return hamming::Format::npz;
  return context.json ? hamming::Format::json : hamming::Format::text;
}

void run_hamming(Context& context, const HammingOptions& options) {
  if (options.vectors == "-" && options.queries == "-") refuse("Only one of the two files can be standard input.");
  hamming::Job search = options.search;
  search.format = output_format(context, lower(options.job.output));
  if (search.ids && search.format == hamming::Format::npy)
    refuse("A .npy of numbers has no room for --ids; give the output a name that ends in .npz.");
  if (!options.bit_order.empty()) search.reading.bit_order = bit_orders.at(options.bit_order);
  if (!options.format.empty()) search.reading.encoding = encodings.at(options.format);
  const RereadableFile vectors(options.vectors);
  const RereadableFile queries(options.queries);
  search.vectors = vectors.file;
  search.queries = queries.file;
  const Shape shape = hamming::shape_of(search);
  const bool tiny = shape.at("n") * shape.at("queries") <= (1 << 28) / ceil_div<int64_t>(shape.at("bits"), 64);
  run_and_tell(context, search, place(context, options.job, tiny, "xor-hamming", shape), options.job.output, "pairs");
  if (context.json && !options.job.output.empty()) print_json({{"file", options.job.output}});
}

}  // namespace

void add_hamming(CLI::App& app, Context& context) {
  const auto [command, options] =
      add_command(app, context, "hamming", "Hamming distances: lines 'query index distance'", run_hamming);
  command
      ->add_option(
          "VECTORS", options->vectors,
          "Hexadecimal hashes, FPS, .npy, .npz, .bvecs or rows of 0 and 1, gzipped or not; - is standard input")
      ->required();
  command->add_option("QUERIES", options->queries, "Likewise")->required();
  auto* top =
      command->add_option("--top", options->search.top, "The K nearest for each query; ties go to the lower index")
          ->check(above_zero());
  command->add_option("--radius", options->search.radius, "All at this distance or less")
      ->check(CLI::Range(int64_t{0}, INT64_MAX).description(""))
      ->excludes(top);
  command->add_flag("--ids", options->search.ids,
                    "Print the files' ids in place of positions, with tabs between columns");
  command
      ->add_option("--bit-order", options->bit_order,
                   "Whether packed bits and hashes start at the highest bit (big) or the lowest")
      ->transform(CLI::IsMember(bit_orders, CLI::ignore_case));
  command->add_option("--format", options->format, "How to read digits or integers that could mean two things")
      ->transform(CLI::IsMember(encodings, CLI::ignore_case));
  command
      ->add_option("--column", options->search.reading.column, "The column of hashes, from 1, where a file has several")
      ->check(above_zero());
  add_job_options(*command, options->job);
}

}  // namespace hnstune::cli
