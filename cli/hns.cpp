// hnstune hns: HNS arithmetic on files.
#include "cli/jobs.hpp"
#include "core/text.hpp"

namespace hnstune::cli {
namespace {

struct HnsOptions {
  JobOptions job;
  std::string operation, a, b;
};

void run_hns(Context& context, const HnsOptions& options) {
  const auto& names = hns::operation_names;
  const auto operation =
      static_cast<hns::Operation>(std::find(names.begin(), names.end(), options.operation) - names.begin());
  const bool scales = operation == hns::Operation::scale;
  if ((hns::has_second_array(operation) || scales) == options.b.empty()) {
    refuse("'hns {}' takes {}.", options.operation,
           scales              ? "a file and a decimal factor"
           : options.b.empty() ? "two files"
                               : "one file");
  }
  if (scales) hns::parse_factor(options.b);
  if (options.a == "-" && options.b == "-") refuse("Only one of the two files can be standard input.");
  std::error_code unknown;
  const uintmax_t bytes =
      std::filesystem::is_regular_file(options.a) ? std::filesystem::file_size(options.a, unknown) : 0;
  const std::string kernel = "hns-" + options.operation;
  const Shape shape{{"n", std::clamp<uintmax_t>(bytes / sizeof(hns::Number), 1, 1 << 30)}};
  const bool npy = lower(options.job.output).ends_with(".npy");
  const hns::Format format = npy ? hns::Format::npy : context.json ? hns::Format::json : hns::Format::text;
  const JobReply reply =
      run_and_tell(context, hns::Job{operation, options.a, options.b, format},
                   place(context, options.job, bytes <= 16 << 20, kernel, shape), options.job.output, "numbers");
  if (context.json && !options.job.output.empty())
    print_json({{"file", options.job.output}, {"numbers", static_cast<uint64_t>(reply.end.operations)}});
}

}  // namespace

void add_hns(CLI::App& app, Context& context) {
  const auto [command, options] =
      add_command(app, context, "hns", "Exact HNS arithmetic on .npy or text files", run_hns);
  const std::vector<std::string> names(hns::operation_names.begin(), hns::operation_names.end());
  command->add_option("OPERATION", options->operation)->required()->transform(CLI::IsMember(names, CLI::ignore_case));
  command->add_option("A", options->a, "Digits of shape (N, 4) in .npy or .npz, or one integer a line")->required();
  command->add_option("B", options->b, "The second file, or for scale a decimal factor");
  add_job_options(*command, options->job);
}

}  // namespace hnstune::cli
