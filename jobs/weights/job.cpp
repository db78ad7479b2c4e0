#include "jobs/weights/job.hpp"

#include <bit>
#include <cmath>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "kernels/weights/walk.hpp"
#include "kernels/weights/workload.hpp"
#include "opencl/pipeline.hpp"

namespace hnstune::weights {
namespace {

/// Counts an aligned run of items, whose number is a power of two.
using Counter = std::function<Counts(uint64_t first, uint64_t count)>;

/// Goes through the items in runs that grow until one takes about a tenth of a second.
JobProgress drive(const Job& job, size_t item_bits, const Counter& count, const Engine& engine) {
  const auto& [basis, first, end, tuned_length] = job;
  const size_t slice_shift = basis.inner.size() - item_bits;
  JobProgress progress{.counts = Counts(basis.length + 1)};
  Counts so_far = progress.counts;
  uint64_t run = 1;
  for (uint64_t at = first << slice_shift; at < end << slice_shift;) {
    const uint64_t items = std::min({run, std::bit_floor((end << slice_shift) - at), at == 0 ? run : at & -at});
    const Stopwatch watch;
    add_counts(so_far, count(at, items));
    const double seconds = watch.seconds();
    at += items;
    progress.operations += std::ldexp(items, static_cast<int>(item_bits));
    progress.seconds += seconds;
    if (at % (uint64_t{1} << slice_shift) == 0) {
      progress.slices = (at >> slice_shift) - first;
      progress.counts = so_far;
    }
    if (items == run && seconds < 0.07) run *= 2;
    if (seconds > 0.3 && run > 1) run /= 2;
    progress.done = progress.operations / std::ldexp(end - first, static_cast<int>(basis.inner.size()));
    if (progress.seconds > 0.1) engine.report(progress);
  }
  return progress;
}

/// Keeps the words in a class as the tuning found them best, by folding a longer code deeper and a shorter one less.
Table lay_out(Config& config, const Basis& basis, const DeviceInfo& device, int64_t tuned_length) {
  const auto length = static_cast<int64_t>(basis.length);
  // A special unit that won at one length may lose to folding at a greater one.
  if (!Pairs(config).is_plain() && length > round_up<int64_t>(tuned_length, 256)) {
    const auto inner = std::ssize(basis.inner);
    config = with(config, WeightsWorkload().guesses(device, {{"n", tuned_length = length}, {"k", inner + 1}}).front());
  }
  const Config tuned = config;
  const int64_t words = Settings(tuned).fewest_words(tuned_length);
  const int64_t tuned_fold = number(tuned, "fold");
  for (int64_t fold = std::min<int64_t>(tuned_fold, 3);; ++fold) {
    config = fit(with(tuned, {{"fold", fold}}), device, length, std::ssize(basis.inner));
    const bool last = tuned_fold == 0 || fold == max_fold;
    if (!last && Settings(config).fewest_words(length) > words) continue;
    Table table(basis, Settings(config));
    // Where classes cannot be made even, as with repeated columns, folding costs more than it saves.
    if (table.words > 2 * Settings(config).fewest_words(length) && last) {
      config = fit(with(tuned, {{"fold", 0}}), device, length, 0);
      return {basis, Settings(config)};
    }
    if (last || table.words <= words) return table;
  }
}

}  // namespace

JobProgress run_job(const Job& job, Engine& engine) {
  const Basis& basis = job.basis;
  if (engine.session == nullptr) {
    std::vector<Row> rows = basis.inner;
    rows.insert(rows.end(), basis.outer.begin(), basis.outer.end());
    const size_t item_bits = std::min<size_t>(basis.inner.size(), 16);
    const std::span<const Row> all(rows);
    return drive(
        job, item_bits,
        [&](uint64_t item, uint64_t items) {
          return count_coset(all.first(item_bits + std::countr_zero(items)),
                             combination(all.subspan(item_bits), item, basis.length), basis.length);
        },
        engine);
  }

  Session& session = *engine.session;
  const Table table = lay_out(engine.config, basis, session.info(), job.tuned_length);
  const HostArray<uint64_t> zeros(basis.length + 1);
  const HostArray<uint64_t> totals(basis.length + 1);
  const WeightsWorkload workload;
  std::optional<Walk> walk;
  std::optional<Pipeline> pipeline;
  const Counter count = [&](uint64_t item, uint64_t items) {
    // `drive` keeps a run short, so one launch takes it all.
    pipeline->change(as_values({{"first", item}, {"amount", items}, {"per_launch", 1 << 30}}));
    pipeline->restore();
    session.announce(Activity::run);
    pipeline->run();
    session.announce(Activity::prepare);
    return Counts(totals.data(), totals.data() + totals.size());
  };
  // The last work-item must agree with the host first. A runtime that cuts long loops short needs fewer steps.
  for (;;) {
    Part part = walk.emplace(engine.config, basis, table).part(workload, zeros, totals);
    part.values["amount"] = 1;
    pipeline.emplace(session, std::vector{part}, parse_transfer(buffers_of(engine.config)));
    if (count(walk->items() - 1, 1) == walk->count_on_host(walk->items() - 1)) break;
    if (number(engine.config, "steps") == 1)
      fail(Status::failed, "xor-weights with {} is wrong on this device; use --engine host.", to_string(engine.config));
    engine.config["steps"] = number(engine.config, "steps") / 4;
  }
  return drive(job, walk->item_bits(), count, engine);
}

}  // namespace hnstune::weights
