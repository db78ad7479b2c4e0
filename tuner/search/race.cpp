#include "tuner/search/race.hpp"

#include <algorithm>

namespace hnstune {
namespace {

/// From here on, an equal rival loses every round by chance less than once in 50 races.
constexpr size_t telling_rounds = 6;
/// Before that, only a rival that is this far behind in every round leaves.
constexpr double far_behind = 0.5;
/// A race goes on while a difference of this share may be hidden.
constexpr double resolution = 0.02;

void put_leader_first(std::vector<Runner>& runners) {
  std::stable_sort(runners.begin(), runners.end(), [](const Runner& a, const Runner& b) {
    return std::pair(a.beaten, undisturbed(a.fastest)) < std::pair(b.beaten, undisturbed(b.fastest));
  });
}

}  // namespace

Comparison compare(const Runner& rival, const Runner& other) {
  const auto rounds = std::min(std::ssize(rival.fastest), std::ssize(other.fastest));
  const std::vector<double> ours(rival.fastest.begin(), rival.fastest.begin() + rounds);
  const std::vector<double> theirs(other.fastest.begin(), other.fastest.begin() + rounds);
  std::vector<double> ratios(rounds);
  std::transform(ours.begin(), ours.end(), theirs.begin(), ratios.begin(), std::divides<>());
  return {undisturbed(ours) / undisturbed(theirs), estimate(ratios)};
}

std::vector<Runner> race(const std::vector<Config>& field, const RaceRules& rules,
                         const std::function<Trial(const Config&)>& time, const Clock& clock) {
  const double deadline = clock() + rules.seconds;
  std::vector<Runner> runners(field.size());
  for (size_t i = 0; i < field.size(); ++i) runners[i].config = field[i];

  for (size_t round = 1;; ++round) {
    // Each round starts with another runner, so that none always follows the same one.
    for (size_t turn = 0; turn < field.size(); ++turn) {
      const Config& config = field[(round + turn) % field.size()];
      const auto runner =
          std::find_if(runners.begin(), runners.end(), [&](const Runner& r) { return r.config == config; });
      if (runner == runners.end() || runner->beaten) continue;
      if (const Trial trial = time(config); trial.ok()) {
        runner->fastest.push_back(trial.fastest());
        runner->medians.push_back(trial.seconds());
      } else {
        runners.erase(runner);
      }
    }
    if (runners.empty() || (rules.anchored && runners[0].config != field[0])) return {};
    if (!rules.anchored) put_leader_first(runners);
    if (runners[0].beaten) return {};  // All who beat it have failed since.
    if (round < RaceRules::fewest_rounds) continue;

    bool settled = true;
    for (size_t i = 1; i < runners.size(); ++i) {
      if (runners[i].beaten) continue;
      const Comparison gap = compare(runners[i], runners[0]);
      runners[i].beaten = gap.is_slower(round < telling_rounds ? far_behind : RaceRules::same_speed);
      const bool known = gap.paired.low > 1 - resolution && (!rules.anchored || gap.paired.high < 1 + resolution);
      settled = settled && (runners[i].beaten || known);
    }
    if (round < rules.least_rounds) continue;
    if ((settled && round >= rules.usual_rounds) || round >= rules.most_rounds || clock() >= deadline) return runners;
  }
}

}  // namespace hnstune
