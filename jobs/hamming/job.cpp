#include "jobs/hamming/job.hpp"

#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "jobs/hamming/files.hpp"
#include "jobs/hamming/output.hpp"
#include "kernels/hamming/nearest.hpp"
#include "kernels/hamming/scan.hpp"
#include "kernels/hamming/workload.hpp"
#include "opencl/pipeline.hpp"
#include "opencl/word.hpp"

namespace hnstune::hamming {
namespace {

/// Results that wait for their query's turn, at eight bytes each.
constexpr size_t most_held = 1 << 23;

class Searcher {
 public:
  Searcher(const Job& job, Files& files, const Engine& engine)
      : files_(files),
        engine_(engine),
        limit_(static_cast<uint32_t>((job.radius < 0 ? files.bits : std::min(job.radius, files.bits)) + 1)),
        filters_(job.top > 0 || job.radius >= 0),
        output_(engine.output_fd, job, files, Measure::distance),
        scan_(make_scan()) {
    if (engine.session == nullptr) return;
    const HammingWorkload workload;
    Shape small{{"n", 301}, {"bits", files.bits}, {"queries", 3}};
    if (filters_) small["top"] = 3;
    self_test(engine, workload, small);
    const Part part =
        filters_ ? scan_.near_pairs(workload, engine.config, files.top) : scan_.all_distances(workload, engine.config);
    pipeline_.emplace(*engine.session, std::vector{part}, parse_transfer(buffers_of(engine.config)));
  }

  JobProgress run() {
    const size_t stride = scan_.stride;
    const HostArray<uint8_t> waiting(scan_.queries.size());
    size_t batch = scan_.limits.size();
    while (const size_t count = files_.queries->read(waiting.data(), stride, scan_.limits.size())) {
      for (size_t done = 0; done < count;) {
        scan_.query_count = std::min(batch, count - done);
        std::copy_n(&waiting[done * stride], scan_.query_count * stride, scan_.queries.data());
        if (!search_batch()) {
          batch = ceil_div<size_t>(scan_.query_count, 4);
          continue;
        }
        done += scan_.query_count;
        first_query_ += scan_.query_count;
      }
    }
    output_.finish();
    totals_.warnings = files_.notes;
    return totals_;
  }

 private:
  Scan make_scan() {
    const size_t stride =
        engine_.session != nullptr ? stride_for(engine_.config, files_.bits) : round_up<int64_t>(files_.bits, 64) / 8;
    const size_t room = engine_.session != nullptr
                            ? std::min<size_t>(engine_.session->info().streaming_bytes() / 2, 64 << 20)
                            : 64 << 20;
    const size_t set = std::max<uint64_t>(files_.set->expected_vectors, 1);
    const size_t each_holds = files_.top > 0 ? 80 * files_.top : filters_ ? 1 : set;
    const size_t queries =
        std::max<size_t>(std::min({size_t{2048}, files_.queries->expected_vectors, most_held / each_holds,
                                   (room / 16) / static_cast<size_t>(files_.bits + 1)}),
                         1);
    // A block is also kept to about a tenth of a second, for display watchdogs and Ctrl-C.
    const size_t work = engine_.session != nullptr && !engine_.session->info().is_cpu()
                            ? engine_.session->info().compute_units << 32
                            : size_t{1} << 32;
    const size_t vectors = std::min(
        {set, room / stride, work / queries / stride, filters_ ? most_vectors_in_a_run(queries) : room / 4 / queries});
    return {files_.bits, stride, std::max<size_t>(vectors, 1), queries};
  }

  /// False if the batch's results are too many to hold.
  bool search_batch() {
    const size_t queries = scan_.query_count;
    nearest_.assign(files_.top > 0 ? queries : 0, Nearest(files_.top));
    found_.assign(queries, {});
    files_.set->rewind();
    for (scan_.vectors_before = 0; (scan_.vector_count = files_.set->read(scan_.vectors.data(), scan_.stride,
                                                                          scan_.vectors.size() / scan_.stride)) > 0;
         scan_.vectors_before += scan_.vector_count) {
      held_ = 0;
      for (const auto& results : found_) held_ += results.size();
      const Stopwatch watch;
      if (!pipeline_ || !block_on_device()) block_on_host();
      totals_.seconds += watch.seconds();
      totals_.operations += static_cast<double>(scan_.vector_count * queries);
      if (queries > 1 && held_ > most_held) return false;
      write_found(0);  // The first query waits for no other.
      const double share = static_cast<double>(scan_.vectors_before + scan_.vector_count) /
                           static_cast<double>(files_.set->expected_vectors);
      totals_.done = (static_cast<double>(first_query_) + share * static_cast<double>(queries)) /
                     static_cast<double>(files_.queries->expected_vectors);
      engine_.report(totals_);
    }
    for (size_t q = 0; q < queries; ++q) {
      if (files_.top > 0) found_[q] = std::move(nearest_[q]).sorted();
      write_found(q);
    }
    written_before_ = 0;
    return true;
  }

  void take(size_t query, size_t index, uint32_t distance) {
    const Neighbour neighbour(scan_.vectors_before + index, distance);
    if (files_.top > 0) {
      nearest_[query].offer(neighbour);
    } else if (query > 0 || neighbour.index() >= written_before_) {
      found_[query].push_back(neighbour);
    }
  }

  /// False if there were more hits than the device's list holds.
  bool block_on_device() {
    for (size_t q = 0; q < scan_.query_count; ++q)
      scan_.limits[q] = files_.top > 0 ? nearest_[q].limit(limit_) : limit_;
    pipeline_->change(scan_.values());
    pipeline_->restore();
    engine_.session->announce(Activity::run);
    pipeline_->run();
    engine_.session->announce(Activity::prepare);
    if (!filters_) {
      for (size_t q = 0; q < scan_.query_count; ++q) {
        for (size_t i = 0; i < scan_.vector_count; ++i) take(q, i, scan_.distances[q * scan_.vector_count + i]);
      }
      return true;
    }
    const auto hits = scan_.hits();
    if (!hits) return false;
    std::vector<Hit> sorted(hits->begin(), hits->end());
    if (files_.top == 0)
      std::sort(sorted.begin(), sorted.end(), [](const Hit& a, const Hit& b) { return a.index < b.index; });
    for (const Hit& hit : sorted) take(hit.query, hit.index, hit.distance);
    held_ += files_.top == 0 ? sorted.size() : 0;
    return true;
  }

  void block_on_host() {
    parallel_blocks(scan_.query_count, 1, [&](size_t q, size_t /*end*/) {
      if (held_ > most_held && scan_.query_count > 1) return;
      const size_t before = found_[q].size();
      for (size_t i = 0; i < scan_.vector_count; ++i) {
        const uint32_t distance =
            host_distance(&scan_.queries[q * scan_.stride], &scan_.vectors[i * scan_.stride], scan_.stride);
        if (distance < limit_) take(q, i, distance);
      }
      held_ += found_[q].size() - before;
    });
  }

  void write_found(size_t query) {
    for (const Neighbour& found : std::exchange(found_[query], {})) {
      output_.distance(first_query_ + query, found.index(), found.distance());
      written_before_ = found.index() + 1;
    }
  }

  Files& files_;
  const Engine& engine_;
  uint32_t limit_;
  bool filters_;
  Output output_;
  Scan scan_;
  std::optional<Pipeline> pipeline_;
  std::vector<Nearest> nearest_;
  std::vector<std::vector<Neighbour>> found_;
  std::atomic<size_t> held_ = 0;
  uint64_t first_query_ = 0;
  uint64_t written_before_ = 0;  ///< for the first query, so that a batch which starts again repeats no line
  JobProgress totals_;
};

}  // namespace

Shape shape_of(const Job& job) {
  const Files files(job);
  Shape shape{{"n", std::clamp<uint64_t>(files.set->expected_vectors, 1, 1 << 30)},
              {"bits", files.bits},
              {"queries", std::clamp<uint64_t>(files.queries->expected_vectors, 1, 1 << 16)}};
  if (files.top > 0) shape["top"] = static_cast<int64_t>(files.top);
  return shape;
}

JobProgress run_job(const Job& job, Engine& engine) {
  Files files(job);
  // A wide word that was tuned on long vectors would mostly count the padding of short ones.
  if (engine.session != nullptr &&
      32 * static_cast<int64_t>(stride_for(engine.config, files.bits)) > 5 * round_up<int64_t>(files.bits, 64)) {
    engine.config["word"] = engine.session->info().int64 ? "long" : "uint";
  }
  return Searcher(job, files, engine).run();
}

}  // namespace hnstune::hamming
