// hnstune weights: the weight distribution of binary linear codes.
#include <cmath>

#include "cli/codes.hpp"
#include "cli/present.hpp"
#include "cli/progress.hpp"
#include "core/text.hpp"
#include "jobs/weights/checkpoint.hpp"

namespace hnstune::cli {
namespace {

using weights::Checkpoint;
using weights::Enumeration;
using weights::Shard;

/// Tells how long the job will take once its first launches have shown the rate. Returns whether it has.
bool give_estimate(const JobProgress& before, const JobProgress& now, double codewords) {
  if (now.seconds < 0.25) return false;
  const double rate =
      std::max((now.operations - before.operations) / (now.seconds - before.seconds), now.operations / now.seconds);
  if (codewords / rate > 31557600) {
    refuse("These 2^{:.1f} codewords would take about {} at {}; use a faster device, or split the job with --shard.",
           std::log2(codewords), duration_text(codewords / rate), rate_text(rate, "codewords"));
  }
  ProgressBar::erase();
  if (codewords / rate > 1)
    spdlog::info("Estimate: {} for 2^{:.1f} codewords at {}.", duration_text(codewords / rate), std::log2(codewords),
                 rate_text(rate, "codewords"));
  return true;
}

/// `alike` codes of this size share one build of the kernel.
void enumerate_code(JobRunner& jobs, const std::string& engine, Enumeration& plan, size_t alike,
                    Checkpoint& checkpoint) {
  constexpr double a_launch = 0x1p23, a_build = 0x1p28;
  const weights::Basis& basis = plan.basis;
  const double codewords = std::ldexp(plan.end_slice - checkpoint.next_slice(), static_cast<int>(basis.inner.size()));
  const double cost = codewords * (static_cast<double>(basis.length) / 64 + 2);
  const bool tiny = cost <= std::max(a_launch, a_build / static_cast<double>(alike));
  JobRunner::Site& site = is_for_host(engine, tiny) ? jobs.host() : jobs.device("xor-weights", basis.shape());
  const weights::Job job{basis, checkpoint.next_slice(), plan.end_slice,
                         site.placement.device ? site.placement.tuned_shape.at("n") : 0};
  bool estimated = false;
  JobProgress before;
  ProgressBar bar;
  const JobProgress end = jobs.run(site, job, [&](const JobProgress& progress) {
    estimated = estimated || give_estimate(std::exchange(before, progress), progress, codewords);
    checkpoint.save(progress.slices, progress.counts);
    bar.show(progress.done, weights::Job::name);
  });
  try {
    plan.complete(checkpoint.plus(end.counts));
  } catch (const Error&) {
    checkpoint.remove();
    throw;
  }
}

/// For one code of several, `file` is its name.
std::string weights_text(const Context& context, const Shard& shard, bool partial, const std::string& file = "") {
  weights::Distribution lines;
  Json json{{"n", shard.length}, {"k", shard.dimension}, {"distribution", Json::array()}};
  std::string text;
  if (partial) {
    spdlog::info("Shard {}/{} of a [{}, {}] code{}; join the parts with 'hnstune weights --combine'.", shard.index,
                 shard.count, shard.length, shard.dimension, shard.dual ? ", counted in its dual" : "");
    json["shard"] = text = weights::shard_text(shard);
    for (size_t w = 0; w <= shard.length; ++w) {
      if (shard.counts[w] != 0) lines.emplace_back(w, std::to_string(shard.counts[w]));
    }
  } else {
    lines = weights::distribution(shard);
    json["d"] = lines.size() > 1 ? lines[1].first : 0;
    const std::string name = fmt::format("[{}, {}, {}]", shard.length, shard.dimension, json["d"].get<size_t>());
    if (file.empty()) {
      spdlog::info("{}", name);
    } else {
      json["file"] = file;
      text = fmt::format("# {}: {}\n", first_line(file), name);
    }
  }
  for (const auto& [w, count] : lines) {
    if (context.json) json["distribution"].push_back({{"weight", w}, {"count", count}});
    if (!context.json && !partial) text += fmt::format("{} {}\n", w, count);
  }
  return context.json ? dump(json, 2) + '\n' : text;
}

Enumeration plan_code(const CodeOptions& options, const std::string& path) {
  const MatrixFile input = read_matrix(options, path);
  try {
    return weights::plan_enumeration(input.matrix, input.parity_check, options.share());
  } catch (const Error& error) {
    if (options.files.size() == 1) throw;
    fail(error.status(), "{}: {}", path, error.what());
  }
}

void run_weights(Context& context, const CodeOptions& options) {
  const Stopwatch watch;
  options.try_output();
  if (options.combine) return options.deliver(weights_text(context, weights::combine_shards(options.files), false));
  const bool several = options.files.size() > 1;
  if (several && !(options.shard.empty() && options.checkpoint.empty()))
    refuse(
        "--shard and --checkpoint take one matrix; give each its own command, or --combine with the outputs of "
        "shards.");
  std::vector<Enumeration> plans;
  std::map<Shape, size_t> alike;
  for (const std::string& path : options.files) ++alike[plans.emplace_back(plan_code(options, path)).basis.shape()];
  JobRunner jobs(context, options.job.device);
  std::vector<Checkpoint> checkpoints;
  std::vector<std::string> texts;
  for (size_t i = 0; i < plans.size(); ++i) {
    const Shard& shard = plans[i].shard;
    const std::string name = fmt::format("{}-{}-of-{}", shard.code, shard.index, shard.count);
    checkpoints.emplace_back(
        options.checkpoint.empty() ? checkpoint_folder(context) / name : std::filesystem::path(options.checkpoint),
        plans[i], context.control);
    context.control.throw_if_stopped();
    enumerate_code(jobs, options.job.engine, plans[i], alike[plans[i].basis.shape()], checkpoints.back());
    if (i + 1 == plans.size()) tell_what_ran(jobs.sites(), watch.seconds());
    texts.push_back(weights_text(context, shard, !options.shard.empty(), several ? options.files[i] : ""));
  }
  options.deliver(several && context.json ? fmt::format("{{\"results\": [\n{}]}}\n", fmt::join(texts, ","))
                                          : fmt::to_string(fmt::join(texts, "")));
  for (const Checkpoint& checkpoint : checkpoints) checkpoint.remove();
}

}  // namespace

void add_weights(CLI::App& app, Context& context) {
  const auto [command, options] =
      add_command(app, context, "weights", "The weight distribution of binary linear codes", run_weights);
  add_code_options(*command, *options);
}

}  // namespace hnstune::cli
