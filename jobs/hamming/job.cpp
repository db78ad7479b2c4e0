#include "jobs/hamming/job.hpp"

#include <set>

#include "core/error.hpp"
#include "core/os/host.hpp"
#include "core/text.hpp"
#include "jobs/hamming/search.hpp"
#include "kernels/hamming/workload.hpp"
#include "kernels/pairs/pairs.hpp"

namespace hnstune::hamming {
namespace {

/// What one search leaves for the next of the same worker.
struct KeptSet {
  std::tuple<BitOrder, int64_t, size_t> layout;  ///< which the queries' file has a say in
  std::array<int64_t, 4> stamp{};
  std::unique_ptr<Blocks> blocks;
  std::shared_ptr<const Ids> ids;
  std::set<Shape> tested;
};

void adapt(Config& config, const Job& job, int64_t bits, const DeviceInfo& device) {
  int64_t tuned_bits = job.tuned_bits;
  // The plain kernel would have to compare each pair twice.
  if (Pairs(config).is_plain() && job.queries.path.empty() && job.top > 0) {
    const auto guesses = HammingWorkload(job.metric).guesses(device, {{"bits", bits}, {"queries", 1024}, {"top", 1}});
    const auto found = std::ranges::find_if(guesses, [](const Config& guess) { return !Pairs(guess).is_plain(); });
    if (found != guesses.end()) std::tie(config, tuned_bits) = std::tie(*found, bits);
  }
  if (Pairs(config).team() > 1 && matrix_tile(bits) != matrix_tile(tuned_bits)) config["tile"] = matrix_tile(bits);
  // A wide word that was tuned on long vectors would mostly count the padding of short ones.
  if (32 * static_cast<int64_t>(stride_for(config, bits)) > 5 * round_up<int64_t>(bits, 64))
    config["word"] = device.int64 ? "long" : "uint";
}

/// With the program that the search will run.
void test_once(const Method& method, const Engine& engine, KeptSet& kept) {
  Shape small{{"n", 301}, {"bits", method.bits}, {"queries", method.batch == 1 ? 1 : 11}};
  if (!method.is_dense) small["top"] = 3;
  if (method.is_mutual) small["mutual"] = 1;
  if (kept.tested.contains(small)) return;
  self_test(engine, HammingWorkload(method.metric), small);
  kept.tested.insert(small);
}

}  // namespace

Format format_for(const std::string& name, bool json) {
  if (lower(name).ends_with(".npy")) return Format::npy;
  if (lower(name).ends_with(".npz")) return Format::npz;
  return json ? Format::json : Format::text;
}

Shape shape_of(const Job& job) {
  const Files files(job);
  Shape shape{{"n", std::clamp<uint64_t>(files.set->expected_vectors, 1, 1 << 30)},
              {"bits", files.bits},
              {"queries", std::clamp<uint64_t>(files.queries->expected_vectors, 1, 1 << 16)}};
  // A search by radius or threshold is like one for a few of the nearest.
  if (files.top > 0 || job.radius >= 0 || job.metric == Metric::tanimoto || job.stays)
    shape["top"] = files.top > 0 ? static_cast<int64_t>(files.top) : 10;
  return shape;
}

JobProgress run_job(const Job& job, Engine& engine) {
  Files files(job);
  if (engine.session != nullptr) adapt(engine.config, job, files.bits, engine.session->info());
  const Method method(job, files, engine);
  if (!engine.kept.has_value()) engine.kept = std::make_shared<KeptSet>();
  KeptSet& kept = *std::any_cast<std::shared_ptr<KeptSet>>(engine.kept);
  const auto stamp = os::file_stamp(job.vectors.path);
  if (kept.blocks && kept.stamp != stamp)
    refuse("{} has changed since it was loaded; load it again.", job.vectors.name);
  kept.stamp = stamp;
  if (job.ids && !kept.ids) kept.ids = std::make_shared<const Ids>(files.set->ids());

  const size_t stride = stride_for(engine.config, files.bits);
  if (const std::tuple layout(files.set->order, files.set->bits, stride);
      std::exchange(kept.layout, layout) != layout) {
    kept.blocks.reset();
    const bool takes_passes = job.stays || files.queries->expected_vectors > method.batch;
    kept.blocks = std::make_unique<Blocks>(std::move(files.set), engine.session, stride, takes_passes);
  }
  if (job.stays && job.output.empty()) {
    kept.blocks->for_each([](const Block& /*block*/) { return true; });
    return {};
  }
  if (engine.session != nullptr) test_once(method, engine, kept);

  std::optional<OutputFile> file;
  if (job.stays) file.emplace(job.output);
  const auto query_ids = job.ids && !method.is_self ? std::make_shared<const Ids>(files.queries->ids()) : kept.ids;
  Output output(file ? file->fd() : engine.output_fd, job, query_ids, kept.ids);
  JobProgress totals = Search(method, *kept.blocks, output, engine).run(*files.queries);
  output.finish();
  if (file) file->commit();
  totals.warnings = files.notes;
  return totals;
}

}  // namespace hnstune::hamming
