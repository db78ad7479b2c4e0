// hnstune weights: the weight distribution of a binary linear code.
#include <cmath>

#include "cli/jobs.hpp"
#include "cli/present.hpp"
#include "cli/progress.hpp"
#include "core/input.hpp"
#include "core/text.hpp"
#include "formats/matrix_file.hpp"
#include "jobs/weights/checkpoint.hpp"

namespace hnstune::cli {
namespace {

using weights::Checkpoint;
using weights::Counts;
using weights::Enumeration;
using weights::Shard;

struct WeightsOptions {
  JobOptions job;
  std::vector<std::string> files;
  std::string shard, checkpoint;
  bool parity_check = false, combine = false;
};

std::pair<uint64_t, uint64_t> parse_shard(const std::string& text) {
  const size_t slash = text.find('/');
  const auto index = parse_number<uint64_t>(text.substr(0, slash));
  const auto count = slash == std::string::npos ? std::nullopt : parse_number<uint64_t>(text.substr(slash + 1));
  if (!index || !count || *index >= *count || *count > 1 << 20)
    refuse("The shard {} is not I/N with I from 0 to N - 1 and N up to 2^20.", excerpt(text));
  return {*index, *count};
}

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

Counts enumerate_code(const Context& context, const WeightsOptions& options, const Enumeration& plan,
                      Checkpoint& checkpoint) {
  const weights::Basis& basis = plan.basis;
  const double codewords = std::ldexp(plan.end_slice - checkpoint.next_slice(), static_cast<int>(basis.inner.size()));
  const bool tiny = codewords * (static_cast<double>(basis.length) / 64 + 2) <= 0x1p28;
  const Shape shape{{"n", basis.length}, {"k", std::max<size_t>(basis.dimension(), 1)}};
  const Placement placement = place(context, options.job, tiny, "xor-weights", shape);
  const weights::Job job{basis, checkpoint.next_slice(), plan.end_slice,
                         placement.device ? placement.tuned_shape.at("n") : 0};
  bool estimated = false;
  JobProgress before;
  const JobReply reply = run_and_tell(context, job, placement, "", "codewords", [&](const JobProgress& progress) {
    estimated = estimated || give_estimate(std::exchange(before, progress), progress, codewords);
    checkpoint.save(progress.slices, progress.counts);
  });
  return checkpoint.plus(reply.end.counts);
}

std::string weights_text(const Context& context, const Shard& shard, bool partial) {
  std::vector<std::pair<size_t, std::string>> lines;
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
    spdlog::info("[{}, {}, {}]", shard.length, shard.dimension, json["d"].get<size_t>());
  }
  for (const auto& [w, count] : lines) {
    if (context.json) json["distribution"].push_back({{"weight", w}, {"count", count}});
    if (!context.json && !partial) text += fmt::format("{} {}\n", w, count);
  }
  return context.json ? dump(json, 2) + '\n' : text;
}

void run_weights(Context& context, const WeightsOptions& options) {
  const auto deliver = [&](const Shard& shard, bool partial) {
    const std::string text = weights_text(context, shard, partial);
    options.job.output.empty() ? print(text) : write_file(options.job.output, text);
  };
  if (!options.job.output.empty() && is_replaceable(options.job.output)) {
    std::ignore = OutputFile(options.job.output).fd();  // Fails now, not after hours.
    if (options.checkpoint == options.job.output) refuse("Give --checkpoint and --out different files.");
  }
  if (options.combine) return deliver(weights::combine_shards(options.files), false);
  if (options.files.size() > 1) refuse("Give one matrix, or --combine with the outputs of shards.");
  const auto [index, count] = parse_shard(options.shard.empty() ? "0/1" : options.shard);
  const std::string& path = options.files[0];
  const MatrixFile input = parse_matrix(read_file(path, max_matrix_bytes), file_name(path).name);
  if (input.parity_check && !options.parity_check)
    spdlog::info("An alist file holds a parity-check matrix, and is read as one.");
  Enumeration plan = weights::plan_enumeration(input.matrix, options.parity_check || input.parity_check, index, count);
  const std::string name = fmt::format("hnstune-checkpoints/{}-{}-of-{}", plan.shard.code, index, count);
  Checkpoint checkpoint(
      options.checkpoint.empty() ? context.db_path().parent_path() / name : std::filesystem::path(options.checkpoint),
      plan, context.control);
  const Counts counts = enumerate_code(context, options, plan, checkpoint);
  try {
    plan.complete(counts);
  } catch (const Error&) {
    checkpoint.remove();
    throw;
  }
  deliver(plan.shard, !options.shard.empty());
  checkpoint.remove();
}

}  // namespace

void add_weights(CLI::App& app, Context& context) {
  const auto [command, options] =
      add_command(app, context, "weights", "The weight distribution of a binary linear code", run_weights);
  command->add_option("FILE", options->files, "A generator matrix, or - for standard input")->required();
  auto* parity = command->add_flag("--parity-check", options->parity_check, "The matrix is a parity-check matrix");
  auto* shard = command->add_option("--shard", options->shard, "I/N: do share I of N, counted from 0");
  command->add_flag("--combine", options->combine, "The files are the outputs of all shards")
      ->excludes(parity)
      ->excludes(shard);
  command->add_option("--checkpoint", options->checkpoint, "The checkpoint file; else one beside the database");
  add_job_options(*command, options->job);
}

}  // namespace hnstune::cli
