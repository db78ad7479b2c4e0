// The phases that time valid configurations again, to choose and explain a winner.
#include <algorithm>

#include "tuner/search/phases.hpp"
#include "tuner/search/race.hpp"

namespace hnstune {
namespace {

/// Two timings of one configuration may differ by this factor on a quiet machine.
constexpr double usual_spread = 1.2;
/// A burst of load may multiply a time by this factor, and add a few time slices to it.
constexpr double worst_stretch = 4, worst_stall = 0.02;
/// Beyond that, two timings that agree do for a whole race if each takes this long.
constexpr double dear_seconds = 0.05;
constexpr size_t most_chances = 8;
constexpr int samples_a_turn = 3;

/// Setting up a round trip's buffers makes each of its finalists dear.
constexpr size_t resident_finalists = 5, round_trip_finalists = 2;
/// Where timings are seen to vary, luck has a hand in the ranks.
constexpr size_t disturbed_finalists = 8;
/// Nine rounds are the fewest whose interval leaves out the extremes.
constexpr size_t usual_rounds = 9, most_final_rounds = 60;
/// A rival that the rounds cannot tell from the leader is still the worse bet if it looks slower by this share.
constexpr double tie_margin = 0.02;
/// A result is marked where noise may hide a gain, or has slowed its own timing, by this share.
constexpr double notable = 0.15;

/// The winner races this many of its neighbours at a time, and so many in all.
constexpr size_t heat_size = 7, most_raced = 42;
constexpr size_t most_heat_rounds = 24;

/// The seconds that each phase gets where the budget is spent, and where it has plenty.
struct Span {
  double least, most;
};
constexpr Span chances_time{0.2, 4}, final_time{0.6, 6}, explaining_time{0.2, 3}, rivals_time{0.3, 1.5};

size_t differences(const Config& a, const Config& b) {
  return std::count_if(a.begin(), a.end(), [&](const auto& entry) {
    return !b.contains(entry.first) || b.at(entry.first) != entry.second;
  });
}

/// The longest time that load could make of the leader's.
double reach_of_stalls(const Ledger& ledger) { return worst_stretch * ledger.best_seconds() + worst_stall; }

/// Long runs need no warming up where events time them, and the sooner they take turns, the more alike is their load.
int turn_length(const Search& search) {
  const Ledger& ledger = search.ledger;
  const bool is_long = ledger.best_seconds() >= Request::long_run_seconds;
  return is_long && ledger.trials().at(ledger.ranked()[0]).clock == "events" ? 1 : samples_a_turn;
}

std::vector<Runner> run_race(Search& search, const std::vector<Config>& field, RaceRules rules) {
  const Ledger& ledger = search.ledger;
  const int samples = turn_length(search);
  rules.least_rounds = RaceRules::fewest_rounds * samples_a_turn / samples;
  std::map<Config, Trial> distant;
  const auto take_turn = [&](const Config& config) {
    if (distant.contains(config)) return distant.at(config);
    const double before = ledger.seconds(config);
    Trial trial = search.time_again(config, samples);
    if (!trial.ok()) return trial;
    const double least = ledger.seconds(config);
    if (least > std::max(reach_of_stalls(ledger), dear_seconds) &&
        std::max(before, trial.seconds()) < usual_spread * least)
      distant[config] = trial;
    return trial;
  };
  return race(field, rules, take_turn, search.clock);
}

std::vector<Config> finalists(const Search& search) {
  const Brief& brief = search.brief;
  const size_t resident = search.disturbance > usual_spread ? disturbed_finalists : resident_finalists;
  const size_t leaders = brief.transfers.empty() ? resident : round_trip_finalists;
  const double reach = std::max(usual_spread, search.disturbance) * search.ledger.best_seconds();
  std::vector<Config> field;
  for (const Config& config : search.ledger.ranked()) {
    const bool leads = field.size() < leaders && search.ledger.seconds(config) <= reach;
    if (leads || config == brief.default_config || config == brief.incumbent) field.push_back(config);
  }
  return field;
}

/// A tie goes to the incumbent, or else to the configuration nearest to the default.
const Runner& judge(Search& search, const std::vector<Runner>& runners) {
  const Brief& brief = search.brief;
  Verdict& verdict = search.verdict;
  const auto standing = [&](const Runner& runner) {
    return std::pair(runner.config != brief.incumbent,
                     brief.default_config ? differences(runner.config, *brief.default_config) : 0);
  };
  const Runner* winner = runners.data();
  verdict.tie = false;
  verdict.uncertain = median(winner->medians) > (1 + notable) * undisturbed(winner->medians);
  for (const Runner& rival : runners) {
    const Comparison gap = compare(rival, runners[0]);
    if (&rival == runners.data() || rival.beaten || gap.is_slower(RaceRules::same_speed)) continue;
    verdict.uncertain = verdict.uncertain || gap.paired.low < 1 - notable;
    if (gap.ratio > 1 + tie_margin) continue;
    verdict.tie = true;
    if (standing(rival) < standing(*winner)) winner = &rival;
  }
  return *winner;
}

/// Each value's rate with the winner's other settings if that was timed, and else its best.
std::vector<Worth> worth_from_trials(const Search& search, const Config& winner) {
  const Ledger& ledger = search.ledger;
  const std::vector<Config> ranked = ledger.ranked();
  std::vector<Worth> worth;
  for (const Parameter& parameter :
       search.brief.transfers.empty() ? search.brief.space.parameters : search.brief.transfers) {
    if (parameter.values.size() == 1) continue;
    std::map<size_t, const Config*> best_by_position;
    for (const Config& config : ranked) {
      if (const auto position = parameter.values.position(config.at(parameter.name)))
        best_by_position.emplace(*position, &config);
    }
    for (const auto& [position, best] : best_by_position) {
      const Config changed = with(winner, {{parameter.name, parameter.values[position]}});
      const bool alone = ledger.is_valid(changed);
      const double share = ledger.seconds(winner) / ledger.seconds(alone ? changed : *best);
      worth.push_back({parameter.name, parameter.values[position], std::min(share, 1.0), alone, changed == winner});
    }
  }
  return worth;
}

void race_for_worth(Search& search, const Config& winner, const std::map<Config, Worth*>& heat, double seconds) {
  std::vector<Config> field{winner};
  for (const auto& entry : heat) field.push_back(entry.first);
  const std::vector<Runner> runners =
      run_race(search, field, {RaceRules::fewest_rounds, most_heat_rounds, seconds, true});
  for (size_t i = 1; i < runners.size(); ++i) {
    const Comparison gap = compare(runners[i], runners[0]);
    const bool slower = gap.is_slower(RaceRules::same_speed);
    const bool level = !slower && std::min(gap.ratio, gap.paired.median) < 1 + notable;
    Worth& worth = *heat.at(runners[i].config);
    const double by_fastest = search.ledger.seconds(runners[i].config) / search.ledger.seconds(winner);
    worth.share = level ? 1 : 1 / std::max(std::min({gap.ratio, gap.paired.median, by_fastest}), 1.0);
    worth.raced = slower || level;
    worth.low = std::min(1 / gap.paired.high, worth.share);
    worth.high = std::max(1 / gap.paired.low, worth.share);
  }
}

/// None if the winner fails.
std::vector<Rival> race_rivals(Search& search, const Config& winner) {
  const Ledger& ledger = search.ledger;
  std::vector<Config> field{winner};
  std::copy_if(search.brief.rivals.begin(), search.brief.rivals.end(), std::back_inserter(field),
               [&](const Config& config) { return config != winner && ledger.is_valid(config); });
  const std::vector<Runner> runners = run_race(
      search, field, {usual_rounds, most_heat_rounds, search.time_left(rivals_time.least, rivals_time.most), true});
  std::vector<Rival> rivals;
  for (const Config& config : runners.empty() ? std::vector<Config>{} : search.brief.rivals) {
    const auto runner =
        std::find_if(runners.begin(), runners.end(), [&](const Runner& r) { return r.config == config; });
    rivals.push_back({config,
                      ledger.trials().contains(config) ? to_string(ledger.trials().at(config).outcome) : "excluded",
                      runner != runners.end() ? compare(*runner, runners[0]).ratio : 0});
  }
  return rivals;
}

}  // namespace

void give_second_chances(Search& search) {
  const Ledger& ledger = search.ledger;
  if (search.brief.transfers.empty()) search.check_drift();
  const double deadline = search.clock() + search.time_left(chances_time.least, chances_time.most);
  double reach = reach_of_stalls(ledger);
  for (size_t chance = 0; chance < most_chances; ++chance) {
    std::vector<Config> field = ledger.ranked();
    std::erase_if(field, [&](const Config& config) { return ledger.seconds(config) > reach; });
    if (field.size() < 2) return;
    for (const Config& config : field) {
      if (search.clock() >= deadline) return;
      const double before = ledger.seconds(config);
      if (const Trial again = search.time_again(config, turn_length(search)); again.ok())
        search.disturbance = std::max(search.disturbance, std::max(before, again.seconds()) / ledger.seconds(config));
    }
    if (search.disturbance <= usual_spread) return;
    reach = std::min(reach, search.disturbance * usual_spread * ledger.best_seconds());
  }
}

void hold_final(Search& search) {
  Verdict& verdict = search.verdict;
  while (search.ledger.best_seconds() > 0 && !verdict.winner) {
    const double seconds = search.time_left(final_time.least, final_time.most);
    const double watched_until = search.clock() + std::min(seconds, search.brief.budget.watched_seconds);
    const std::vector<Runner> runners = run_race(search, finalists(search), {usual_rounds, most_final_rounds, seconds});
    if (runners.empty()) continue;
    const Runner& winner = judge(search, runners);
    Trial trial{winner.config};
    std::vector<double> rounds = winner.medians;
    while (trial.ok() && search.clock() < watched_until && rounds.size() < most_watched_rounds) {
      trial = search.evaluator.evaluate({winner.config, 0, false});
      rounds.push_back(trial.seconds());
    }
    std::vector<Shape> shapes = search.brief.awkward_shapes(winner.config);
    shapes.push_back(search.brief.shape);
    if (trial.ok()) trial = confirm(search.evaluator, winner.config, shapes);
    if (!trial.ok()) {
      search.record(trial);
      continue;
    }
    verdict.winner = winner.config;
    verdict.time = forecast(rounds, trial.seconds(), search.brief.noise);
    // The default may have left the race early, and load may have come or gone since.
    const auto usual = std::find_if(runners.begin(), runners.end(),
                                    [&](const Runner& r) { return r.config == search.brief.default_config; });
    verdict.default_seconds = usual == runners.end() ? 0 : compare(*usual, winner).ratio * verdict.time.median;
  }
}

void explain_winner(Search& search) {
  Verdict& verdict = search.verdict;
  if (!verdict.winner) return;
  const Config winner = *verdict.winner;
  verdict.worth = worth_from_trials(search, winner);
  std::multimap<double, Worth*, std::greater<>> waiting;
  for (Worth& worth : verdict.worth) {
    if (worth.alone && !worth.raced) waiting.emplace(worth.share, &worth);
  }
  // A turn takes one more run than its samples, to warm up.
  const auto cost = [&](const Config& config) {
    return RaceRules::fewest_rounds * (samples_a_turn + 1) * search.ledger.seconds(config);
  };
  const double deadline = search.clock() + search.time_left(explaining_time.least, explaining_time.most);
  auto next = waiting.begin();
  for (size_t raced = 0; raced < most_raced && search.ledger.is_valid(winner); raced += heat_size) {
    const double seconds = deadline - search.clock();
    std::map<Config, Worth*> heat;
    for (double needed = cost(winner); next != waiting.end() && heat.size() < heat_size; ++next) {
      const Config config = with(winner, {{next->second->parameter, next->second->value}});
      if ((needed += cost(config)) > seconds) break;
      heat[config] = next->second;
    }
    if (heat.empty()) break;
    const auto heats_left =
        1 + ceil_div<size_t>(std::min<size_t>(std::distance(next, waiting.end()), most_raced), heat_size);
    race_for_worth(search, winner, heat, seconds / static_cast<double>(heats_left));
  }
  if (search.ledger.is_valid(winner)) return;
  verdict.winner.reset();  // It has failed after all.
  hold_final(search);
  explain_winner(search);
}

void meet_rivals(Search& search) {
  const Brief& brief = search.brief;
  Verdict& verdict = search.verdict;
  for (const Config& config : brief.rivals) {
    // Another size may have other parameters.
    if (const auto point = brief.space.point(config); point && brief.space.config(*point) == config)
      search.attempt(config);
  }
  if (brief.incumbent && search.ledger.is_valid(*brief.incumbent))
    verdict.rivals = race_rivals(search, *brief.incumbent);
  const auto is_faster = [](const Rival& rival) { return rival.slowdown > 0 && rival.slowdown < 1 - tie_margin; };
  if (!verdict.rivals.empty() && std::none_of(verdict.rivals.begin(), verdict.rivals.end(), is_faster)) {
    verdict.winner = brief.incumbent;
    return;
  }
  hold_final(search);
  if (verdict.winner != brief.incumbent) explain_winner(search);
  if (verdict.winner) verdict.rivals = race_rivals(search, *verdict.winner);
}

}  // namespace hnstune
