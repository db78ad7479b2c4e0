// hnstune hamming: Hamming distances or Tanimoto similarities between files of bit vectors, or within one.
#include "cli/resident.hpp"
#include "core/text.hpp"

namespace hnstune::cli {
namespace {

struct HammingOptions {
  JobOptions job;
  std::string vectors, metric, bit_order, format;
  std::optional<std::string> queries;
  hamming::Job search;
};

const std::map<std::string, hamming::BitOrder> bit_orders{{"big", hamming::BitOrder::big},
                                                          {"little", hamming::BitOrder::little}};
const std::map<std::string, hamming::Encoding> encodings{
    {"hex", hamming::Encoding::hex}, {"decimal", hamming::Encoding::decimal}, {"packed", hamming::Encoding::packed}};
const std::map<std::string, hamming::Metric> metrics{{"hamming", hamming::Metric::hamming},
                                                     {"tanimoto", hamming::Metric::tanimoto}};

template <class T>
CLI::Validator within(T most, const std::string& expected) {
  return {[=](const std::string& given) {
            T value{};
            return CLI::detail::lexical_cast(given, value) && value >= 0 && value <= most
                       ? ""
                       : excerpt(given) + " is not " + expected;
          },
          ""};
}

/// The host compares so many words in the time that a device takes to start.
bool is_tiny(const Shape& shape) {
  return shape.at("n") * shape.at("queries") <= (1 << 28) / ceil_div<int64_t>(shape.at("bits"), 64);
}

void run_hamming(Context& context, const HammingOptions& options) {
  if (options.vectors == "-" && options.queries == "-") refuse("Only one of the two files can be standard input.");
  hamming::Job search = options.search;
  if (search.stays && (!context.control.judge || options.queries || !options.job.output.empty()))
    refuse("--resident takes its queries and outputs from --link; give that, and only the set.");
  search.ids = search.ids || !search.reading.id_column.empty();
  search.format = hamming::format_for(options.job.output, context.json);
  search.metric = metrics.at(!options.metric.empty() ? options.metric : search.threshold >= 0 ? "tanimoto" : "hamming");
  if (!options.bit_order.empty()) search.reading.bit_order = bit_orders.at(options.bit_order);
  if (!options.format.empty()) search.reading.encoding = encodings.at(options.format);
  const RereadableFile vectors(options.vectors);
  search.vectors = vectors.file;
  std::optional<RereadableFile> queries;
  if (options.queries) search.queries = queries.emplace(*options.queries).file;
  if (options.queries == "") refuse("The name of the queries' file is empty; leave it out to search the set itself.");
  for (const std::string& input : {search.vectors.path, search.queries.path}) {
    if (std::error_code absent; std::filesystem::equivalent(input, options.job.output, absent))
      refuse("{} is an input, and would be lost; give the output another name.", options.job.output);
  }

  const Shape shape = hamming::shape_of(search);
  const Placement placement = place(context, options.job, is_tiny(shape) && !search.stays,
                                    search.metric == hamming::Metric::hamming ? "xor-hamming" : "xor-tanimoto", shape);
  if (placement.device) search.tuned_bits = placement.tuned_shape.at("bits");
  if (search.stays) return serve_searches(context, search, placement);
  const JobReply reply = run_and_tell(context, search, placement, options.job.output, "pairs");
  if (context.json && !options.job.output.empty())
    print_json({{"file", options.job.output}, {"pairs", static_cast<uint64_t>(reply.end.operations)}});
}

}  // namespace

void add_hamming(CLI::App& app, Context& context) {
  const auto [command, options] =
      add_command(app, context, "hamming", "Search by Hamming distance or Tanimoto similarity", run_hamming);
  command->alias("search");
  command
      ->add_option(
          "VECTORS", options->vectors,
          "Hexadecimal hashes, FPS, .npy, .npz, .bvecs or rows of 0 and 1, gzipped or not; - is standard input")
      ->required();
  command->add_option_function<std::string>(
      "QUERIES", [&queries = options->queries](const std::string& name) { queries = name; },
      "Likewise; without it, the set against itself");
  command->add_option("--metric", options->metric, "Hamming, unless there is a --threshold")
      ->transform(CLI::IsMember(metrics, CLI::ignore_case));
  auto* top =
      command->add_option("--top", options->search.top, "The K nearest for each query; ties go to the lower index")
          ->check(above_zero());
  command->add_option("--radius", options->search.radius, "All at this distance or less")
      ->check(within<int64_t>(INT64_MAX, "a number of bits; a similarity goes with --threshold"))
      ->excludes(top);
  command->add_option("--threshold", options->search.threshold, "All of this Tanimoto similarity or more")
      ->check(within(1.0, "a similarity from 0 to 1; a number of bits goes with --radius"));
  command->add_flag("--ids", options->search.ids,
                    "Print the files' ids in place of positions, with tabs between columns");
  command->add_option("--id-column", options->search.reading.id_column, "The heading of the ids; implies --ids");
  command
      ->add_option("--bit-order", options->bit_order,
                   "Whether packed bits and hashes start at the highest bit (big) or the lowest")
      ->transform(CLI::IsMember(bit_orders, CLI::ignore_case));
  command->add_option("--format", options->format, "How to read digits or integers that could mean two things")
      ->transform(CLI::IsMember(encodings, CLI::ignore_case));
  command
      ->add_option("--column", options->search.reading.column, "The column of hashes, from 1, where a file has several")
      ->check(above_zero());
  command->add_flag("--resident", options->search.stays,
                    "For a calling program: keep the set on the device, and search on request");
  add_job_options(*command, options->job);
}

}  // namespace hnstune::cli
