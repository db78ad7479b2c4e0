// What the jobs on users' data share: their options, their output file, and the line that says what ran.
#pragma once

#include "api/jobs.hpp"
#include "cli/commands.hpp"
#include "cli/progress.hpp"

namespace hnstune::cli {

struct JobOptions {
  std::string device = "0", engine = "auto", output;
};

void add_job_options(CLI::App& command, JobOptions& options);
inline bool is_for_host(const std::string& engine, bool tiny) { return engine == "host" || (engine == "auto" && tiny); }
Placement place(const Context& context, const JobOptions& options, bool tiny, const std::string& kernel,
                const Shape& shape);
void tell_what_ran(const Placement& placement, const JobReply& reply, const std::string& unit, double seconds);

/// Results go to the file `output`, or without one to standard output.
template <class Job>
JobReply run_and_tell(const Context& context, const Job& job, const Placement& placement, const std::string& output,
                      const std::string& unit) {
  std::optional<OutputFile> file;
  if (!output.empty()) file.emplace(output);
  const bool rows_on_terminal = !file && os::terminal_columns(os::standard_output);
  const Stopwatch watch;
  ProgressBar bar;
  JobReply reply = JobWorker(placement, file ? file->fd() : os::standard_output, context.control)
                       .run(job, [&](const JobProgress& progress) {
                         if (!rows_on_terminal) bar.show(progress.done, Job::name);
                       });
  if (file) file->commit();
  tell_what_ran(placement, reply, unit, watch.seconds());
  return reply;
}

}  // namespace hnstune::cli
