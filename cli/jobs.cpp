#include "cli/jobs.hpp"

#include "cli/present.hpp"

namespace hnstune::cli {

void add_job_options(CLI::App& command, JobOptions& options) {
  command.add_option("--device", options.device, "An index, or a piece of the name")->capture_default_str();
  command.add_option("--engine", options.engine, "auto keeps a tiny job on the host")
      ->check(CLI::IsMember({"auto", "device", "host"}))
      ->capture_default_str();
  command.add_option("-o,--out", options.output, "A file for the result, written only if all goes well");
}

Placement place(const Context& context, const JobOptions& options, bool tiny, const std::string& kernel,
                const Shape& shape) {
  if (is_for_host(options.engine, tiny)) return {};
  return place_job(context, options.device, kernel, shape);
}

void tell_what_ran(const Placement& placement, const JobReply& reply, const std::string& unit, double seconds) {
  const std::string place = placement.device
                                ? fmt::format("device {}, {}, with {} ({})", placement.device->index,
                                              placement.device->info.title(), to_string(reply.config), placement.origin)
                                : "the host";
  inform(fmt::format("Ran on {}: {}, {:.2f} s in all.", place,
                     rate_text(reply.end.operations / std::max(reply.end.seconds, 1e-9), unit), seconds));
}

}  // namespace hnstune::cli
