#include "tuner/search/finals.hpp"

#include <algorithm>

namespace hnstune {
namespace {

constexpr size_t fewest_rounds = 3;
/// Further behind than this, noise is not the reason.
constexpr double within_reach = 1.2;

/// Returns false if the finalist failed.
bool time_round(Evaluator& evaluator, Finalist& finalist, double best_seconds, std::vector<Trial>& failures) {
  const Trial trial = evaluator.evaluate({finalist.config, best_seconds, false, 3});
  if (trial.ok()) {
    finalist.rounds.push_back(trial.seconds());
    finalist.local_bytes = trial.local_bytes;
  } else {
    failures.push_back(trial);
  }
  return trial.ok();
}

}  // namespace

size_t differences(const Config& a, const Config& b) {
  return std::count_if(a.begin(), a.end(), [&](const auto& entry) {
    return !b.contains(entry.first) || b.at(entry.first) != entry.second;
  });
}

Final hold_final(Evaluator& evaluator, const std::vector<Trial>& ranked, const FinalRules& rules) {
  const double best_seconds = ranked.at(0).seconds();
  std::vector<Finalist> field;
  for (const Trial& trial : ranked) {
    const bool leads = field.size() < rules.leaders && trial.seconds() <= within_reach * best_seconds;
    if (leads || trial.config == rules.default_config || trial.config == rules.incumbent)
      field.push_back({trial.config, {}});
  }
  Final final;
  const auto by_time = [](const Finalist& a, const Finalist& b) { return median(a.rounds) < median(b.rounds); };
  for (size_t round = 0; !field.empty() && (round < fewest_rounds || rules.may_go_on(round)); ++round) {
    // Rotating the order keeps a drifting device from favouring anyone.
    std::rotate(field.begin(), field.begin() + 1, field.end());
    const double lead =
        round == 0 ? best_seconds : median(std::min_element(field.begin(), field.end(), by_time)->rounds);
    std::erase_if(field, [&](Finalist& finalist) {
      const bool beaten = round >= fewest_rounds && median(finalist.rounds) > within_reach * lead;
      return !beaten && !time_round(evaluator, finalist, best_seconds, final.failures);
    });
  }
  if (field.empty()) return final;

  std::sort(field.begin(), field.end(), by_time);
  const auto standing = [&](const Finalist& f) {
    return std::pair(f.config != rules.incumbent, differences(f.config, rules.default_config));
  };
  final.winner = field[0];
  for (const Finalist& rival : field) {
    if (rival.config == rules.default_config) final.default_seconds = median(rival.rounds);
    if (&rival == field.data() || !is_tie(field[0].rounds, rival.rounds)) continue;
    final.tie = true;
    if (standing(rival) < standing(*final.winner)) final.winner = rival;
  }
  return final;
}

std::vector<Worth> parameter_worth(const std::vector<Parameter>& parameters, const std::vector<Trial>& ranked,
                                   const Config& winner) {
  const auto first = [&](const auto& matches) { return std::find_if(ranked.begin(), ranked.end(), matches); };
  const double seconds = first([&](const Trial& t) { return t.config == winner; })->seconds();
  std::vector<Worth> worth;
  for (const Parameter& parameter : parameters) {
    for (const Value& value : parameter.values) {
      const Config changed = with(winner, {{parameter.name, value}});
      const auto alone = first([&](const Trial& t) { return t.config == changed; });
      const auto trial =
          alone != ranked.end() ? alone : first([&](const Trial& t) { return t.config.at(parameter.name) == value; });
      if (parameter.values.size() > 1 && trial != ranked.end())
        worth.push_back({parameter.name, value, seconds / trial->seconds(), trial == alone});
    }
  }
  return worth;
}

}  // namespace hnstune
