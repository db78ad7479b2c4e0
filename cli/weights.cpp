// hnstune weights: the weight distribution of a binary linear code.
#include <cmath>

#include "cli/jobs.hpp"
#include "cli/present.hpp"
#include "cli/progress.hpp"
#include "core/text.hpp"
#include "formats/matrix_file.hpp"
#include "jobs/weights/job.hpp"
#include "jobs/weights/shard_file.hpp"

namespace hnstune::cli {
namespace {

using weights::Counts;
using weights::Enumeration;
using weights::Shard;

struct WeightsOptions {
  JobOptions job;
  std::vector<std::string> files;
  std::string shard, checkpoint;
  bool parity_check = false, combine = false;
};

/// The slices that a run has counted, kept in a file so that a kill loses a few seconds at most.
class Checkpoint {
 public:
  Checkpoint(std::filesystem::path path, const Enumeration& plan)
      : path_(std::move(path)), plan_(plan), counts_(plan.basis.length + 1) {
    if (!std::filesystem::exists(path_)) return;
    try {
      const auto [shard, slices] = weights::read_shard(path_);
      if (shard.code != plan.shard.code || shard.index != plan.shard.index || shard.count != plan.shard.count ||
          !slices || *slices > plan.end_slice - plan.first_slice ||
          !weights::adds_up(shard.counts, plan.basis, *slices)) {
        refuse("It belongs to another job.");
      }
      slices_ = *slices;
      counts_ = shard.counts;
      spdlog::info("Resuming from {}: {} of {} slices are done.", path_.string(), slices_,
                   plan.end_slice - plan.first_slice);
    } catch (const Error& error) {
      refuse("The checkpoint {} cannot be resumed; remove it, or name another with --checkpoint. {}", path_.string(),
             error.what());
    }
  }

  [[nodiscard]] uint64_t next_slice() const { return plan_.first_slice + slices_; }

  [[nodiscard]] Counts plus(Counts counts) const {
    weights::add_counts(counts, counts_);
    return counts;
  }

  /// Takes what this run has counted so far.
  void save(uint64_t slices, const Counts& counts) {
    if (slices == 0 || watch_.seconds() < next_save_ || !weights::adds_up(counts, plan_.basis, slices)) return;
    next_save_ = watch_.seconds() + std::clamp(watch_.seconds() / 20, 1.0, 30.0);
    Shard shard = plan_.shard;
    shard.counts = plus(counts);
    try {
      std::error_code reported_by_write;
      std::filesystem::create_directories(path_.parent_path(), reported_by_write);
      write_file(path_, weights::shard_text(shard, slices_ + slices));
    } catch (const Error& error) {
      warn(fmt::format("Going on without checkpoints. {}", error.what()));
      next_save_ = INFINITY;
    }
  }

  void remove() const {
    std::error_code harmless;
    std::filesystem::remove(path_, harmless);
  }

 private:
  std::filesystem::path path_;
  const Enumeration& plan_;
  uint64_t slices_ = 0;
  Counts counts_;
  Stopwatch watch_;
  double next_save_ = 1;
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
bool give_estimate(const Json& progress, double codewords) {
  const double seconds = progress.at("seconds");
  if (seconds < 0.25) return false;
  const double rate = progress.at("rate");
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
  const Placement placement = place_job(context, options.job, tiny, "xor-weights", shape);
  const Json request{{"do", "weights"},
                     {"length", basis.length},
                     {"inner", basis.inner},
                     {"outer", basis.outer},
                     {"first", checkpoint.next_slice()},
                     {"end", plan.end_slice},
                     {"tuned_length", placement.device ? placement.tuned_shape.at("n") : 0}};
  bool estimated = false;
  const Json reply = run_job(placement, {}, request, "codewords", [&](const Json& progress) {
    estimated = estimated || give_estimate(progress, codewords);
    checkpoint.save(progress.at("slices"), progress.at("counts"));
  });
  return checkpoint.plus(reply.at("counts"));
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
  const MatrixFile input = parse_matrix(read_file(path, max_matrix_bytes), path == "-" ? "standard input" : path);
  if (input.parity_check && !options.parity_check)
    spdlog::info("An alist file holds a parity-check matrix, and is read as one.");
  Enumeration plan = weights::plan_enumeration(input.matrix, options.parity_check || input.parity_check, index, count);
  const std::string name = fmt::format("hnstune-checkpoints/{}-{}-of-{}", plan.shard.code, index, count);
  Checkpoint checkpoint(
      options.checkpoint.empty() ? context.db_path().parent_path() / name : std::filesystem::path(options.checkpoint),
      plan);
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

JobTotals weights_in_worker(const Json& request, Engine& engine, const JobContext& context, Json& reply) {
  const weights::Basis basis{request.at("length"), request.at("inner"), request.at("outer")};
  const uint64_t first = request.at("first");
  const uint64_t end = request.at("end");
  JobTotals before;
  const weights::Stride all =
      weights::run_job(basis, first, end, engine, request.at("tuned_length"), [&](const weights::Stride& stride) {
        const JobTotals& now = stride.totals;
        const JobTotals last = std::exchange(before, now);
        if (now.seconds < 0.1) return;
        context.report({{"done", now.operations / std::ldexp(end - first, static_cast<int>(basis.inner.size()))},
                        {"slices", stride.slices},
                        {"counts", stride.counts},
                        {"seconds", now.seconds},
                        {"rate", std::max((now.operations - last.operations) / (now.seconds - last.seconds),
                                          now.operations / now.seconds)}});
      });
  reply["counts"] = all.counts;
  return all.totals;
}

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
