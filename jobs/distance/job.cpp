#include "jobs/distance/job.hpp"

#include <numeric>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"
#include "jobs/distance/sums.hpp"
#include "kernels/distance/workload.hpp"
#include "kernels/pairs/pairs.hpp"
#include "opencl/interpreter.hpp"

namespace hnstune::min_distance {
namespace {

/// The blocks of one launch.
struct Batch {
  std::vector<Block> blocks;
  std::vector<uint64_t> middles, positions;
  uint64_t sums = 0;
};

/// The weight of a batch's lightest vector below the limit, and a block that has it.
using Lightest = std::optional<std::pair<size_t, size_t>>;

size_t most_blocks(const Form& form) { return std::min<size_t>(1 << 14, (1 << 21) / form.stride()); }
size_t limit_of(const Job& job) { return job.below - std::min(job.rows, job.below); }

[[noreturn]] void distrust(const Config& config, const std::string& symptom) {
  fail(Status::failed,
       "xor-distance with {} {}, so no bound is drawn from it; run 'hnstune verify', or use --engine host.",
       to_string(config), symptom);
}

/// The lightest sum of one of a batch's blocks, by the host.
using Weigher = std::function<std::optional<LightSum>(size_t block)>;

Lightest lightest_on_host(const Batch& batch, const Weigher& weigh, size_t sieve) {
  constexpr uint64_t worth_a_thread = 1 << 20;
  std::vector<size_t> weights(batch.blocks.size(), SIZE_MAX);
  parallel_blocks(weights.size(), batch.sums * sieve < worth_a_thread ? weights.size() : 1,
                  [&](size_t begin, size_t end) {
                    for (size_t b = begin; b < end; ++b) {
                      if (const auto sum = weigh(b)) weights[b] = sum->weight;
                    }
                  });
  const auto least = std::ranges::min_element(weights);
  return *least < SIZE_MAX ? Lightest({*least, least - weights.begin()}) : std::nullopt;
}

/// The kernel, with the lists on the device.
class Sifter {
 public:
  Sifter(const Job& job, const Sums& sums, const HostArray<uint64_t>& vectors, size_t sieve, Engine& engine)
      : session_(*engine.session),
        queue_(session_.queue()),
        config_(engine.config),
        tally_(Tally::words(limit_of(job))) {
    const DistanceWorkload workload;
    const Form& form = job.code.form;
    // A matrix product takes as long for fewer than 256 bits.
    if (Pairs(config_).team() > 1) sieve = std::max(sieve, std::min<size_t>(form.weighed, 4));
    const int64_t bits = std::min<int64_t>(64 * sieve, max_sieve_bits);
    engine.config = workload.fit(config_, session_.info(), bits);
    self_test(engine, workload, shape_of(form.labels > 0 ? 8 : 9, 300, bits));
    const Shape shape = shape_of(1, sums.longest_run(), bits);
    interpreter_.emplace(session_,
                         Part{workload.plan(config_, shape), with(as_values(shape), as_values(form.values()))},
                         Interpreter::Data::on_device);
    for (const auto& [name, words] : {std::pair{"vectors", vectors.size()},
                                      {"blocks", 2 * most_blocks(form)},
                                      {"middles", form.stride() * most_blocks(form)},
                                      {"tally", tally_.size()}})
      buffers_[name] = create_memory(session_.context(), {name, Access::read_write, static_cast<int64_t>(8 * words)});
    upload(queue_, buffers_["vectors"], vectors.data());
  }

  Lightest lightest(const Batch& batch, size_t limit) {
    std::ranges::fill(tally_, 0);
    write("blocks", batch.blocks);
    write("middles", batch.middles);
    write("tally", tally_);
    const uint32_t span = std::ranges::max(batch.blocks, {}, &Block::held).held;
    interpreter_->change(as_values({{"n", span * batch.blocks.size()}, {"run", span}, {"limit", limit}}));
    session_.announce(Activity::run);
    Launcher launcher{queue_};
    interpreter_->enqueue(launcher, buffers_);
    launcher.wait();
    download(queue_, buffers_["tally"], tally_.data());
    session_.announce(Activity::prepare);
    const Tally tally{tally_};
    if (tally.examined() != batch.sums)
      distrust(config_, fmt::format("examined {} words of a launch's {}", tally.examined(), batch.sums));
    for (size_t weight = 0; weight < limit; ++weight) {
      if (tally.of_weight(weight).sums > 0) return {{weight, tally.of_weight(weight).last_block}};
    }
    return std::nullopt;
  }

 private:
  template <class T>
  void write(const char* buffer, const std::vector<T>& items) {
    queue_.enqueueWriteBuffer(cl::Buffer(buffers_.at(buffer)(), true), CL_TRUE, 0, items.size() * sizeof(T),
                              items.data());
  }

  Session& session_;
  cl::CommandQueue queue_;
  const Config& config_;
  std::optional<Interpreter> interpreter_;
  Buffers buffers_;
  std::vector<uint64_t> tally_;
};

Batch next_batch(const Job& job, const Sums& sums, Sums::Cursor& cursor, uint64_t wanted) {
  const size_t stride = job.code.form.stride();
  Batch batch;
  while (cursor.position < job.end && batch.sums < wanted && batch.blocks.size() < most_blocks(job.code.form)) {
    batch.middles.resize(batch.middles.size() + stride);
    for (const uint32_t row : cursor.middle) job.code.add_to(&batch.middles[batch.blocks.size() * stride], row);
    batch.blocks.push_back(cursor.block);
    batch.positions.push_back(cursor.position);
    batch.sums += cursor.block.sums();
    sums.advance(cursor);
  }
  return batch;
}

}  // namespace

// The most that any sum of a random walk needs, with a margin. Powers of two keep the programs few.
size_t sieve_words(const Job& job) {
  constexpr size_t sampled_words = 1 << 17, sums_a_sample = 64, margin = 2;
  const Systematic& code = job.code;
  Random random(0);
  Picks rows(code.rows());
  std::iota(rows.begin(), rows.end(), 0);
  Row sum(code.form.stride());
  for (size_t i = 0; i < job.rows; ++i) code.add_to(sum.data(), i);
  size_t needed = 1;
  for (size_t left = std::min<uint64_t>(sampled_words / sum.size(), binomial(code.rows(), job.rows) / sums_a_sample);
       left > 0 && needed < code.form.weighed; --left) {
    uint32_t& leaving = rows[random.below(job.rows)];
    uint32_t& entering = rows[job.rows + random.below(rows.size() - job.rows)];
    code.add_to(sum.data(), leaving);
    code.add_to(sum.data(), entering);
    std::swap(leaving, entering);
    size_t words = 0;
    for (size_t ones = 0; words < code.form.weighed && ones < limit_of(job) + margin;)
      ones += std::popcount(sum[words++]);
    needed = std::max(needed, words);
  }
  return std::min(std::bit_ceil(needed), code.form.weighed);
}

JobProgress run_job(const Job& job, Engine& engine) {
  const Form& form = job.code.form;
  const Sums sums(job.code, job.rows);
  const HostArray<uint64_t> vectors = sums.vectors();
  const size_t sieve = sieve_words(job);
  std::optional<Sifter> sifter;
  if (engine.session != nullptr) sifter.emplace(job, sums, vectors, sieve, engine);
  size_t limit = limit_of(job);
  JobProgress progress{.position = job.first};
  uint64_t wanted = (1 << 24) / sieve;
  for (Sums::Cursor cursor = sums.at(job.first); cursor.position < job.end;) {
    const Stopwatch watch;
    const Batch batch = next_batch(job, sums, cursor, wanted);
    const Weigher weigh = [&](size_t b) {
      return lightest_sum(form, sieve, vectors.data(), batch.blocks[b], &batch.middles[b * form.stride()], limit);
    };
    if (const Lightest found = sifter ? sifter->lightest(batch, limit) : lightest_on_host(batch, weigh, sieve)) {
      const auto [weight, b] = *found;
      const auto sum = b < batch.blocks.size() ? weigh(b) : std::nullopt;
      if (!sum || sum->weight != weight) distrust(engine.config, "found a word that the host does not");
      progress.lightest = sums.picks(sums.at(batch.positions[b]), *sum);
      limit = weight;
    }
    const double seconds = watch.seconds();
    progress.position = cursor.position;
    progress.examined += batch.sums;
    progress.operations = static_cast<double>(progress.examined);
    progress.seconds += seconds;
    if (!progress.lightest.empty() && job.rows + limit <= job.enough) return progress;
    if (batch.sums >= wanted && seconds < 0.07) wanted *= seconds < 0.01 ? 8 : 2;
    if (seconds > 0.3 && wanted > 1) wanted /= 2;
    if (progress.seconds > 0.05) engine.report(progress);
  }
  progress.position = std::max(progress.position, job.end);
  return progress;
}

}  // namespace hnstune::min_distance
