#include "jobs/hamming/search.hpp"

#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "kernels/hamming/workload.hpp"
#include "kernels/pairs/pairs.hpp"

namespace hnstune::hamming {
namespace {

/// Results that wait for their query's turn, at sixteen bytes each.
constexpr size_t most_held = 1 << 22;
/// Each costs every later pass a run.
constexpr size_t most_cuts = 256;

Distance limit_of(const Job& job, int64_t bits) {
  if (job.metric == Metric::tanimoto) return limit_for_threshold(job.threshold, bits);
  return {static_cast<uint32_t>((job.radius < 0 ? bits : std::min(job.radius, bits)) + 1)};
}

size_t batch_size(const Method& method, const Files& files, const Session* session) {
  const bool is_gpu = session != nullptr && !session->info().is_cpu();
  const uint64_t set = std::max<uint64_t>(files.set->expected_vectors, 1);
  // A run's tally has four bytes for each query and distance, and its list about 80 hits for each one of the `top`.
  const size_t tally_room =
      session != nullptr ? std::min<int64_t>(session->info().streaming_bytes() / 4, 64 << 20) : SIZE_MAX;
  size_t batch = std::min({size_t{is_gpu ? 16384U : 2048U}, tally_room / 4 / std::max<size_t>(method.bits + 1, 1025),
                           method.is_dense ? most_held / set : (1 << 23) / (80 * method.top + 1),
                           std::max<size_t>(files.queries->expected_vectors, 1)});
  // Within a batch of a set against itself, both halves of the pairs are compared.
  if (method.is_self) batch = std::min<size_t>(batch, std::max<size_t>(set / 16, 256));
  return std::max<size_t>(batch, 1);
}

/// As many as take about a tenth of a second, for display watchdogs and Ctrl-C.
size_t pairs_in_a_run(const Engine& engine, const Method& method, size_t stride) {
  if (engine.session == nullptr) return method.top > 0 ? (size_t{1} << 32) / stride : most_held;
  const Pairs pairs(engine.config);
  const int bytes_a_unit = pairs.team() > 1 ? 36 : pairs.lanes() > 1 || !engine.session->info().is_cpu() ? 32 : 30;
  const size_t most = (engine.session->info().compute_units << bytes_a_unit) / stride;
  return pairs.is_plain() ? std::min<size_t>(most, UINT32_MAX) : most;  // Its count of hits could wrap.
}

}  // namespace

Method::Method(const Job& job, const Files& files, const Engine& engine)
    : metric(job.metric),
      bits(files.bits),
      limit(limit_of(job, bits)),
      top(files.top),
      is_self(job.queries.path.empty()),
      is_dense(metric == Metric::hamming && top == 0 && limit.part > bits),
      is_mutual(is_self && top > 0 && engine.session != nullptr && !Pairs(engine.config).is_plain()),
      batch(batch_size(*this, files, engine.session)) {}

Search::Search(const Method& method, Blocks& blocks, Output& output, const Engine& engine)
    : method_(method),
      blocks_(blocks),
      output_(output),
      engine_(engine),
      most_compared_(pairs_in_a_run(engine, method, blocks.stride)) {
  if (engine.session == nullptr) return;
  Shape most{{"n", blocks.block_size}, {"bits", method.bits}, {"queries", method.batch}};
  // The device counts a vector among its own neighbours.
  if (!method.is_dense) most["top"] = static_cast<int64_t>(method.top + (method.is_self && method.top > 0 ? 1 : 0));
  if (method.is_mutual) most["mutual"] = 1;
  scanner_.emplace(*engine.session, HammingWorkload(method.metric).plan(engine.config, most), most);
}

JobProgress Search::run(VectorFile& queries) {
  const bool takes_half = method_.is_mutual || (method_.is_self && method_.top == 0);
  expected_pairs_ = static_cast<double>(blocks_.expected_vectors) *
                    static_cast<double>(std::max<uint64_t>(queries.expected_vectors, 1)) / (takes_half ? 2 : 1);
  const HostArray<uint8_t> waiting(method_.batch * blocks_.stride);
  size_t batch = method_.batch;
  while (const size_t count = queries.read(waiting.data(), blocks_.stride, method_.batch)) {
    for (size_t done = 0; done < count; done += count_, first_ += count_) {
      queries_ = &waiting[done * blocks_.stride];
      const size_t taken = count_ = std::min(batch, count - done);
      pass();
      batch = count_ < taken ? count_ : std::min(held_ < most_held / 4 ? 2 * batch : batch, method_.batch);
      for (size_t q = 0; q < count_ && !method_.is_mutual; ++q)
        method_.top > 0 ? write(first_ + q, std::move(nearest_[q]).sorted()) : write_found(q);
    }
  }
  for (size_t q = 0; q < nearest_.size() && method_.is_mutual; ++q) write(q, std::move(nearest_[q]).sorted());
  return totals_;
}

// In a set against itself, a query meets the vectors after it; or for a mutual `top` those before, so that each vector
// is offered its neighbours in the order of their indices.
void Search::pass() {
  if (!method_.is_mutual) nearest_.clear();
  if (method_.top > 0) nearest_.resize(nearest_.size() + count_, Nearest(method_.top));
  found_.assign(method_.top > 0 ? 0 : count_, {});
  held_ = 0;
  on_device_ = {};
  const uint64_t first = method_.is_self && method_.top == 0 ? first_ + 1 : 0;
  const uint64_t end = method_.is_mutual ? first_ + count_ : UINT64_MAX;
  blocks_.for_each([&](const Block& block) {
    const size_t last = std::min<uint64_t>(block.count, end - block.first);
    for (size_t at = std::max(first, block.first) - block.first; at < last;) {
      const size_t most = scanner_ && method_.is_dense ? last : std::max<size_t>(most_compared_ / count_, 1);
      const auto cut = cuts_.upper_bound(block.first + at);
      const Range vectors{at, std::min({last, at + most, cut == cuts_.end() ? last : *cut - block.first})};
      scan(block, {0, count_}, vectors, false);
      at = vectors.end;
      totals_.done = std::min(totals_.operations / expected_pairs_, 1.0);
      engine_.report(totals_);
    }
    return block.first + block.count < end;
  });
}

// Where the hits are too many, the first half of a crowd tightens the limits for the second.
void Search::scan(const Block& block, Range queries, Range vectors, bool split_queries) {
  queries.end = std::min(queries.end, count_);
  const Stopwatch watch;
  if (!scanner_) scan_on_host(block, vectors);
  const bool is_done = !scanner_ || scan_on_device(block, queries, vectors);
  totals_.seconds += watch.seconds();
  if (is_done) {
    totals_.operations += static_cast<double>(queries.size() * vectors.size());
    if (method_.top == 0) make_room();
  } else if (split_queries && queries.size() > 1) {
    const size_t middle = queries.first + queries.size() / 2;
    for (const Range half : {Range{queries.first, middle}, Range{middle, queries.end}})
      scan(block, half, vectors, false);
  } else {
    if (vectors.size() == 1) fail(Status::failed, "The device found more pairs than there are; use --engine host.");
    const size_t middle = vectors.first + vectors.size() / 2;
    if (method_.top > 0 && cuts_.size() < most_cuts) cuts_.insert(block.first + middle);
    for (const Range half : {Range{vectors.first, middle}, Range{middle, vectors.end}})
      scan(block, queries, half, method_.is_mutual);
  }
}

bool Search::scan_on_device(const Block& block, Range queries, Range vectors) {
  if (std::exchange(on_device_, queries) != queries)
    scanner_->set_queries({queries_ + queries.first * blocks_.stride, queries.size() * blocks_.stride}, queries.size());
  if (method_.is_dense) {
    const std::span<const uint32_t> distances = scanner_->distances(block);
    for (size_t q = 0; q < queries.end; ++q) {
      for (size_t i = vectors.first; i < vectors.end; ++i) take(q, block.first + i, {distances[q * block.count + i]});
    }
    return true;
  }
  const Metric metric = method_.metric;
  std::vector<uint32_t> limits(queries.size(), method_.limit.word(metric));
  for (size_t q = 0; q < limits.size() && method_.top > 0; ++q)
    limits[q] = nearest_of(queries.first + q).limit(method_.limit).word(metric);
  // A vector of this batch finds its neighbours as a query.
  std::vector<uint32_t> vector_limits(method_.is_mutual ? vectors.size() : 0, Distance{}.word(metric));
  for (size_t i = 0, index = block.first + vectors.first; i < vector_limits.size() && index < first_; ++i, ++index)
    vector_limits[i] = nearest_[index].limit(method_.limit).word(metric);
  const auto hits = scanner_->near_pairs(block, vectors, limits, vector_limits);
  // The last hits are the nearest, and spare the others a turn in the heap.
  for (size_t i = hits ? hits->size() : 0; i-- > 0;) {
    const Hit& hit = (*hits)[i];
    if (hit.query >= queries.size() || hit.index >= vectors.end)
      fail(Status::failed, "The device found a pair that does not exist; use --engine host.");
    take(queries.first + hit.query, block.first + hit.index, Distance::from_word(metric, hit.distance));
  }
  return hits.has_value();
}

void Search::scan_on_host(const Block& block, Range vectors) {
  const size_t stride = blocks_.stride;
  parallel_blocks(count_, 1, [&](size_t q, size_t /*end*/) {
    for (size_t i = vectors.first; i < vectors.end; ++i) {
      const Distance distance = host_distance(method_.metric, queries_ + q * stride, &block.bytes[i * stride], stride);
      if (distance < method_.limit) take(q, block.first + i, distance);
    }
  });
}

void Search::take(size_t query, uint64_t index, Distance distance) {
  const uint64_t own = first_ + query;
  if (method_.is_self && (method_.top > 0 ? index == own : index <= own)) return;
  if (method_.top == 0) return found_[query].push_back({index, distance});
  nearest_of(query).offer({index, distance});
  if (method_.is_mutual && index < first_) nearest_[index].offer({own, distance});
}

// The first query waits for no other. If the rest hold too much, the later ones are left to another pass.
void Search::make_room() {
  if (method_.metric == Metric::hamming) write_found(0);
  held_ = 0;
  size_t kept = 1;
  for (; kept < count_ && held_ + found_[kept].size() <= most_held; ++kept) held_ += found_[kept].size();
  found_.resize(count_ = kept);
}

void Search::write_found(size_t query) {
  std::vector<Neighbour> results = std::exchange(found_[query], {});
  if (method_.metric == Metric::tanimoto) {
    std::sort(results.begin(), results.end());
  } else if (!std::ranges::is_sorted(results, {}, &Neighbour::index)) {
    std::ranges::sort(results, {}, &Neighbour::index);
  }
  write(first_ + query, results);
}

void Search::write(uint64_t query, const std::vector<Neighbour>& results) {
  for (const auto& [index, distance] : results) {
    method_.metric == Metric::hamming ? output_.distance(query, index, distance.part)
                                      : output_.similarity(query, index, distance.similarity());
  }
}

}  // namespace hnstune::hamming
