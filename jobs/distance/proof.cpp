#include "jobs/distance/proof.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "core/clock.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "jobs/distance/sums.hpp"

namespace hnstune::min_distance {
namespace {

/// The first random search costs this share of the proof that it may shorten, and at most about a tenth of a second.
constexpr double first_search_share = 1.0 / 64, first_search_effort = 0x1p28;
/// Steps that cost less than this share of the dual go before it, for a first bound and a chance of a lighter word.
constexpr double share_before_dual = 1.0 / 64;

/// Only whole slices of the dual are kept, and a short budget should get through some.
constexpr size_t slice_rows = 23;

/// Infinite where the dual is not the smaller, or is past the limits.
double dual_cost(const Code& code, size_t divisor) {
  const size_t n = code.length();
  const size_t checks = n - code.dimension();
  const size_t stabilizers = std::min(code.stabilizers.rows.size(), n - code.stabilizers.rows.size());
  if (checks >= code.dimension() || std::max(checks, stabilizers) > weights::max_dimension ||
      n > weights::max_dual_length)
    return INFINITY;
  constexpr double setting_up = 1 << 18;
  // The dual of an even code has the all-ones word, which halves the count.
  return setting_up + counting_cost(n) * (std::exp2(checks) / (divisor > 1 ? 2 : 1) + std::exp2(stabilizers));
}

}  // namespace

// It takes four times as long as passing a word over, and grows with the length.
double counting_cost(size_t length) { return 4 * std::ceil(static_cast<double>(length) / 512); }

Proof::Proof(Code code, Share share) : code_(std::move(code)), share_(share), progress_{zero_row(code_.length())} {
  std::string plan = fmt::format("{} {}", code_.length(), code_.encoded());
  if (code_.encoded() > 0) {
    const Systematic first(code_);
    divisor_ = first.divisor();
    upper_ = code_.length() + 1;
    RandomSearch& search = searches_.emplace_back(first);
    offer(search.lightest_row(upper_));
    for (size_t sought = 0; sought != upper_;) {
      sought = upper_;
      const double proof = std::min(hoped_sums(first, divisor_, sought), dual_cost(code_, divisor_));
      while (upper_ == sought && search.effort() < std::min(proof * first_search_share, first_search_effort))
        offer(search.round(upper_));
    }
    cover_ = choose_cover(first, divisor_, upper_);
    bound_ = cover_.bound(divisor_);
    const auto [reached, sums] = bound_.forecast(upper_);
    plan_dual(reached < upper_ ? INFINITY : sums);
    for (const Systematic& set : cover_.sets) plan += fmt::format(" {}", fmt::join(set.information, ","));
    plan += fmt::format(" {} {} {} {:x} {}", cover_.owners, cover_.deficiencies, is_by_dual(),
                        fmt::join(first.vectors, ","), first.redundancy);
  }
  first_lower_ = bound_.weight();
  fingerprint_ = digest(plan);
}

void Proof::plan_dual(double cost_to_beat) {
  dual_cost_ = dual_cost(code_, divisor_);
  if (dual_cost_ >= cost_to_beat) return;
  enumerations_.push_back(weights::plan_enumeration(code_.echelon, code_.parity_check, share_, slice_rows));
  if (!code_.stabilizers.rows.empty())
    enumerations_.push_back(weights::plan_enumeration(code_.stabilizers, false, share_, slice_rows));
  progress_.counted.assign(enumerations_.size(), {0, weights::Counts(code_.length() + 1)});
}

void Proof::offer(const std::optional<Row>& word) {
  if (!word || weight(*word) >= upper_) return;
  // One that is lighter than the lower bound would have been missed before.
  if (!code_.counts(*word) || weight(*word) < lower()) throw Unsound("A word that was found fails the host's check");
  progress_.word = *word;
  upper_ = weight(*word);
}

void Proof::search_at_random(double seconds) {
  constexpr size_t words_of_all_copies = 1 << 23;
  const size_t threads = std::min(host_threads(), ceil_div(words_of_all_copies, cover_.sets[0].vectors.size()));
  // Threads, shards and resumed runs each look elsewhere.
  for (size_t i = searches_.size(); i <= threads; ++i)
    searches_.emplace_back(searches_[0]).reseed(Random(progress_.runs, share_.index << 32 | i));
  std::vector<std::optional<Row>> words(threads);
  const Stopwatch watch;
  parallel_blocks(threads, 1, [&](size_t i, size_t) {
    do {
      if (const auto word = searches_[i + 1].round(words[i] ? weight(*words[i]) : upper_)) words[i] = word;
    } while (watch.seconds() < seconds);
  });
  for (const auto& word : words) offer(word);
}

__uint128_t Proof::examined() const {
  __uint128_t words = std::accumulate(progress_.steps.begin(), progress_.steps.end(), __uint128_t{progress_.examined});
  for (size_t i = 0; i < enumerations_.size(); ++i)
    words += __uint128_t{progress_.counted[i].slices} << enumerations_[i].basis.inner.size();
  return words;
}

double Proof::dual_cost_left() const {
  double words = 0;
  for (size_t i = 0; i < enumerations_.size(); ++i) {
    const weights::Enumeration& plan = enumerations_[i];
    words += std::ldexp(plan.end_slice - plan.first_slice - progress_.counted[i].slices,
                        static_cast<int>(plan.basis.inner.size()));
  }
  return words * counting_cost(code_.length());
}

bool Proof::is_duals_turn() const {
  return is_by_dual() && least_counted_ == 0 && bound_.next().sums > share_before_dual * dual_cost_;
}

bool Proof::is_finished() const {
  if (joint_lower() == upper_) return true;
  return is_duals_turn() ? dual_cost_left() == 0 : bound_.next().sums >= most_sums;
}

double Proof::next_cost() const {
  if (is_duals_turn()) return dual_cost_left();
  return bound_.next().sums * static_cast<double>(cover_.sets[0].form.weighed) / static_cast<double>(share_.count);
}

Bound::Forecast Proof::forecast(size_t weight) const {
  const bool has_dual_left = is_by_dual() && least_counted_ == 0;
  auto [reached, sums] = bound_.forecast(weight, has_dual_left ? share_before_dual * dual_cost_ : most_sums);
  sums = std::max(sums / static_cast<double>(share_.count) - static_cast<double>(progress_.examined), 0.0);
  if (has_dual_left && reached < weight) return {upper_, sums + dual_cost_left()};
  return {reached, sums};
}

void Proof::advance(Runner& runner) { is_duals_turn() ? count_dual(runner) : take_step(runner); }

void Proof::finish_step(uint64_t examined) {
  const Bound::Step step = bound_.next();
  if (const uint64_t all = binomial(code_.dimension(), step.rows); share_.count == 1 && examined != all) {
    throw Unsound(fmt::format("{} sums of {} rows were examined, and not all {}", examined, step.rows, all));
  }
  progress_.steps.push_back(examined);
  progress_.position = progress_.examined = 0;
  bound_.take_next();
}

void Proof::take_step(Runner& runner) {
  const Bound::Step step = bound_.next();
  const auto [first, end] = share_.of(binomial(code_.dimension(), step.rows));
  const Job job{cover_.sets[step.set], step.rows,    std::max(first, progress_.position), end,
                upper_ - divisor_ + 1, joint_lower()};
  const uint64_t before = progress_.examined;
  runner.run(job, [&](const JobProgress& report) {
    if (!report.lightest.empty()) offer(job.code.word(report.lightest));
    progress_.position = report.position;
    progress_.examined = before + report.examined;
  });
  if (progress_.position >= end || joint_lower() < upper_) finish_step(progress_.examined);
}

void Proof::count_dual(Runner& runner) {
  for (size_t i = 0; i < enumerations_.size(); ++i) {
    const weights::Enumeration& plan = enumerations_[i];
    const Progress::Counted before = progress_.counted[i];
    if (plan.first_slice + before.slices == plan.end_slice) continue;
    runner.run(weights::Job{plan.basis, plan.first_slice + before.slices, plan.end_slice},
               [&](const JobProgress& report) {
                 if (!weights::adds_up(report.counts, plan.basis, report.slices))
                   throw Unsound("The dual's counts do not add up");
                 progress_.counted[i] = {before.slices + report.slices, before.counts};
                 weights::add_counts(progress_.counted[i].counts, report.counts);
                 conclude_from_dual();
               });
  }
}

// The distance is the least weight that more words have than stabilizers.
void Proof::conclude_from_dual() {
  if (share_.count > 1 || !is_by_dual() || least_counted_ > 0 || dual_cost_left() > 0) return;
  std::array<weights::Distribution, 2> distributions{{{}, {{0, "1"}}}};
  for (size_t i = 0; i < enumerations_.size(); ++i) {
    try {
      enumerations_[i].complete(progress_.counted[i].counts);
      distributions.at(i) = weights::distribution(enumerations_[i].shard, upper_);
    } catch (const Error&) {
      throw Unsound("The dual's counts fit no code");
    }
  }
  const auto lightest = std::ranges::mismatch(distributions[0], distributions[1]).in1;
  if (lightest == distributions[0].end() || lightest->first < lower())
    throw Unsound("The dual's counts contradict the search");
  least_counted_ = lightest->first;
}

void Proof::resume(const Progress& saved) {
  if (code_.encoded() == 0) return;
  bool fits = saved.counted.size() == enumerations_.size() && code_.counts(saved.word);
  for (size_t i = 0; fits && i < enumerations_.size(); ++i)
    fits = weights::adds_up(saved.counted[i].counts, enumerations_[i].basis, saved.counted[i].slices);
  if (!fits) refuse("Its word or its counts are not of this code.");
  offer(saved.word);
  // Joined shards may have come further already.
  while (progress_.steps.size() < saved.steps.size()) finish_step(saved.steps[progress_.steps.size()]);
  if (progress_.steps.size() == saved.steps.size())
    std::tie(progress_.position, progress_.examined) = std::tie(saved.position, saved.examined);
  if (least_counted_ == 0) progress_.counted = saved.counted;
  progress_.runs = saved.runs + 1;
  conclude_from_dual();
}

void Proof::join(const std::vector<Progress>& shards) {
  Progress whole{shards[0].word, shards[0].steps};
  std::ranges::fill(whole.steps, 0);
  for (const Progress& shard : shards) {
    if (weight(shard.word) < weight(whole.word)) whole.word = shard.word;
    whole.steps.resize(std::min(whole.steps.size(), shard.steps.size()));
    for (size_t i = 0; i < whole.steps.size(); ++i) whole.steps[i] += shard.steps[i];
  }
  // Shards slice the dual otherwise than the whole does, so its counts are of use only once they are complete.
  whole.counted = progress_.counted;
  for (size_t i = 0; i < enumerations_.size(); ++i) {
    weights::Counts counts(code_.length() + 1);
    for (const Progress& shard : shards) weights::add_counts(counts, shard.counted.at(i).counts);
    const weights::Basis& basis = enumerations_[i].basis;
    if (weights::adds_up(counts, basis, basis.slices())) whole.counted[i] = {basis.slices(), counts};
  }
  resume(whole);
}

}  // namespace hnstune::min_distance
