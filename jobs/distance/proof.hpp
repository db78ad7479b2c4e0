// The search for one minimum weight: its two bounds, and the work that brings them together.
#pragma once

#include "core/error.hpp"
#include "jobs/distance/cover.hpp"
#include "jobs/distance/job.hpp"
#include "jobs/distance/random_search.hpp"
#include "jobs/weights/distribution.hpp"
#include "jobs/weights/job.hpp"

namespace hnstune::min_distance {

/// A check has failed, so that nothing which the search has found can be trusted.
class Unsound : public Error {
 public:
  explicit Unsound(const std::string& symptom)
      : Error(Status::failed, symptom + ", so the bounds are withheld; run 'hnstune verify', or use --engine host.") {}
};

/// Of counting a word by its weight, in sums.
double counting_cost(size_t length);

/// Runs a job to its end or throws, and passes on each report and the end.
class Runner {
 public:
  using Observer = std::function<void(const JobProgress&)>;

  virtual ~Runner() = default;
  virtual void run(const Job& job, const Observer& observe) = 0;
  virtual void run(weights::Job job, const Observer& observe) = 0;
};

/// What one shard has done, as checkpoints and shard files hold it.
struct Progress {
  struct Counted {
    uint64_t slices = 0;
    weights::Counts counts;
  };

  Row word;
  std::vector<uint64_t> steps;          ///< the words examined in each finished step
  uint64_t position = 0, examined = 0;  ///< in the next
  std::vector<Counted> counted;         ///< by weight: the code's dual, and the stabilizers
  uint64_t runs = 0;                    ///< so that a resumed random search finds other words
};

class Proof {
 public:
  /// Searches at random for a moment, and plans the rest. The plan depends only on the code.
  Proof(Code code, Share share);

  [[nodiscard]] const Code& code() const { return code_; }
  /// Tells plans apart, and so codes.
  [[nodiscard]] const std::string& fingerprint() const { return fingerprint_; }
  [[nodiscard]] const Progress& progress() const { return progress_; }

  /// Both are zero where no word counts. A shard alone proves next to nothing.
  [[nodiscard]] size_t lower() const { return std::min(upper_, share_.count == 1 ? joint_lower() : first_lower_); }
  [[nodiscard]] size_t upper() const { return upper_; }
  /// What holds once all shards have come as far.
  [[nodiscard]] size_t joint_lower() const { return std::min(upper_, std::max(bound_.weight(), least_counted_)); }
  /// The distance is known from the dual, but no word that has it.
  [[nodiscard]] bool lacks_only_word() const { return least_counted_ > 0 && least_counted_ < upper_; }
  [[nodiscard]] bool is_by_dual() const { return !enumerations_.empty(); }
  /// Words, over all runs.
  [[nodiscard]] __uint128_t examined() const;

  /// Whether the bounds have met, or this shard can do no more for that.
  [[nodiscard]] bool is_finished() const;
  /// This shard's work until the lower bound is `weight`, or as near as it can get. Costs are in sums.
  [[nodiscard]] Bound::Forecast forecast(size_t weight) const;
  /// Counts the length of a sum too.
  [[nodiscard]] double next_cost() const;

  /// Does the next step, or enumeration. What an exception cuts short is kept, as far as it was reported.
  void advance(Runner& runner);
  /// On all cores, and for at least one round.
  void search_at_random(double seconds);
  /// Both refuse what is no part of this plan, or does not add up.
  void resume(const Progress& saved);
  void join(const std::vector<Progress>& shards);

 private:
  void plan_dual(double cost_to_beat);
  void offer(const std::optional<Row>& word);
  void finish_step(uint64_t examined);
  void take_step(Runner& runner);
  [[nodiscard]] double dual_cost_left() const;
  [[nodiscard]] bool is_duals_turn() const;
  void count_dual(Runner& runner);
  void conclude_from_dual();

  Code code_;
  Share share_;
  std::vector<RandomSearch> searches_;  ///< the one that planning used, and then one for each thread
  Cover cover_;
  Bound bound_{0, 1, 1, {}};
  size_t divisor_ = 1, upper_ = 0, first_lower_ = 0, least_counted_ = 0;
  std::vector<weights::Enumeration> enumerations_;
  double dual_cost_ = 0;
  std::string fingerprint_;
  Progress progress_;
};

}  // namespace hnstune::min_distance
