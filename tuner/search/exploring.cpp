// The phases that try new configurations.
#include <algorithm>
#include <cmath>
#include <set>

#include "tuner/search/phases.hpp"

namespace hnstune {
namespace {

/// A source that fails to build in this many unlike configurations is taken to be broken.
constexpr size_t most_failed_builds = 10;
/// Enough to hold most values of most parameters.
constexpr size_t build_pool = 200;
/// A space that the strategy would cover half of anyway is tried whole.
constexpr int64_t whole_space_factor = 2;
/// Beyond this, listing a space to see whether it fits costs more than it tells.
constexpr int64_t longest_listing = 1 << 16;
/// A transfer strategy that is slower than this cannot lead with other chunks either.
constexpr double close_second = 1.3;
/// A change that has multiplied one configuration's time by this will hardly improve another.
constexpr double clear_loss = 1.7;

std::vector<Value> nearest_first(const Parameter& parameter, const Config& config) {
  const ValueList& all = parameter.values;
  const auto own = static_cast<ptrdiff_t>(all.position(config.at(parameter.name)).value_or(0));
  std::vector<Value> values;
  for (ptrdiff_t step = 0; step < 2 * std::ssize(all); ++step) {
    const ptrdiff_t at = own + (step % 2 == 0 ? -step / 2 : (step + 1) / 2);
    if (at >= 0 && at < std::ssize(all)) values.push_back(all[at]);
  }
  return values;
}

/// Each item once, with `make` giving its configuration.
template <class Item, class Make = std::identity>
Supply in_turn(std::vector<Item> items, const Make& make = {}) {
  return [items = std::move(items), make, next = size_t{0}]() mutable -> std::optional<Config> {
    if (next == items.size()) return std::nullopt;
    return make(items[next++]);
  };
}

/// The values which, put in place of the centre's own, have clearly lost or failed elsewhere.
std::set<std::pair<std::string, Value>> known_losses(const Config& centre, const Ledger& ledger) {
  std::set<std::pair<std::string, Value>> losses;
  for (const auto& [config, trial] : ledger.trials()) {
    for (const auto& [name, own] : centre) {
      const auto value = config.find(name);
      if (value == config.end() || value->second == own) continue;
      const Config undone = with(config, {{name, own}});
      if (ledger.is_valid(undone) && cost_of(trial) > clear_loss * ledger.seconds(undone)) losses.insert(*value);
    }
  }
  return losses;
}

/// Nearest first, and known losses last.
Supply neighbours_of(const Config& centre, const Brief& brief, const Ledger& ledger) {
  const auto losses = known_losses(centre, ledger);
  struct Change {
    size_t remoteness;
    const std::string* name;
    Value value;
  };
  std::vector<Change> changes;
  for (const Parameter& parameter : brief.space.parameters) {
    const bool weighty = !brief.grid.empty() && parameter.name == brief.grid[0];
    size_t remoteness = 0;
    for (const Value& value : nearest_first(parameter, centre)) {
      const bool has_lost = losses.contains({parameter.name, value});
      changes.push_back({has_lost ? SIZE_MAX : weighty ? 0 : remoteness++, &parameter.name, value});
    }
  }
  std::ranges::stable_sort(changes, {}, &Change::remoteness);
  return in_turn(std::move(changes), [centre](const Change& change) {
    return with(centre, {{*change.name, change.value}});
  });
}

void run_strategy(Search& search, int64_t most_trials = INT64_MAX) {
  search.adopt_fillers();
  search.attempt_each([&] { return most_trials-- > 0 ? search.choose() : std::nullopt; });
}

/// These are timed however short the time.
std::vector<Config> essentials(const Brief& brief) {
  std::vector<Config> configs;
  if (brief.default_config) configs.push_back(*brief.default_config);
  if (brief.incumbent) configs.push_back(*brief.incumbent);
  if (!brief.guesses.empty()) configs.push_back(brief.guesses[0]);
  return configs;
}

std::vector<Config> opening(const Brief& brief) {
  std::vector<Config> all = essentials(brief);
  for (const auto* configs : {&brief.inherited.retries, &brief.guesses})
    all.insert(all.end(), configs->begin(), configs->end());
  return all;
}

}  // namespace

std::vector<Config> likely_first(const Brief& brief) {
  std::vector<Config> configs = opening(brief);
  if (brief.guesses_are_near && !brief.guesses.empty() && brief.guesses[0] != brief.default_config) {
    const Supply next = neighbours_of(brief.guesses[0], brief, {});
    while (const auto neighbour = next()) configs.push_back(*neighbour);
  }
  std::set<Config> seen;
  for (const Trial& trial : brief.inherited.trials) seen.insert(trial.config);
  std::erase_if(configs,
                [&](const Config& config) { return !seen.insert(config).second || !brief.space.allows(config); });
  return configs;
}

void open_with_guesses(Search& search) {
  const Supply next = in_turn(opening(search.brief));
  search.look_ahead(next);
  for (const Config& config : essentials(search.brief)) search.attempt(config);
  search.attempt_each(next, &Search::may_try_essential);
}

void time_baselines(Search& search) {
  search.attempt_each(in_turn(search.brief.baselines), &Search::may_try_essential);
}

void find_a_build(Search& search) {
  const Space& space = search.brief.space;
  const auto& trials = search.ledger.trials();
  const auto all_failed = [&] {
    return !trials.empty() && std::all_of(trials.begin(), trials.end(), [](const auto& entry) {
      return entry.second.outcome == Outcome::build_failed;
    });
  };
  const auto novelty = [&](const Point& point) {
    const Config config = space.config(point);
    size_t differing = 0;
    for (const Parameter& p : space.parameters) {
      for (const auto& tried : trials)
        differing += p.needs_build && tried.first.at(p.name) != config.at(p.name) ? 1 : 0;
    }
    return differing;
  };
  if (!all_failed()) return;
  Random random(search.brief.seed);
  std::vector<Point> pool = space.sample(build_pool, random);
  while (!pool.empty() && all_failed() && trials.size() < most_failed_builds && search.may_try()) {
    const auto next = std::max_element(pool.begin(), pool.end(),
                                       [&](const Point& a, const Point& b) { return novelty(a) < novelty(b); });
    search.attempt(space.config(*next));
    pool.erase(next);
  }
  search.verdict.nothing_builds = all_failed() && trials.size() >= most_failed_builds;
}

void climb(Search& search) {
  const Ledger& ledger = search.ledger;
  if (ledger.best_seconds() == 0) return;
  Supply neighbours;
  double to_beat = INFINITY;
  search.attempt_each([&] {
    if (ledger.best_seconds() > 0 && ledger.best_seconds() < to_beat) {
      to_beat = (1 - search.brief.noise) * ledger.best_seconds();
      neighbours = neighbours_of(ledger.ranked()[0], search.brief, ledger);
    }
    return neighbours();
  });
}

void climb_from_guesses(Search& search) {
  if (search.brief.guesses_are_near) climb(search);
}

void try_whole_space(Search& search) {
  const Budget& budget = search.brief.budget;
  const auto affordable = static_cast<size_t>(
      std::min(budget.asked ? budget.effort.trials : whole_space_factor * budget.strategy_trials, longest_listing));
  if (search.brief.strategy == "exhaustive" ||
      (affordable > 0 && search.brief.space.list(affordable + 1).points.size() <= affordable))
    run_strategy(search);
}

void follow_strategy(Search& search) {
  const Budget& budget = search.brief.budget;
  run_strategy(search, budget.asked ? INT64_MAX : budget.strategy_trials);
}

void sweep_grid(Search& search) {
  const Brief& brief = search.brief;
  if (brief.grid.empty() || search.ledger.best_seconds() == 0) return;
  const Config leader = search.ledger.ranked()[0];
  const auto values = [&](const std::string& name) {
    const auto& all = brief.space.parameters;
    return nearest_first(*std::find_if(all.begin(), all.end(), [&](const Parameter& p) { return p.name == name; }),
                         leader);
  };
  std::vector<Config> grid;
  for (const Value& lighter : values(brief.grid[1])) {
    for (const Value& weightier : values(brief.grid[0]))
      grid.push_back(with(leader, {{brief.grid[0], weightier}, {brief.grid[1], lighter}}));
  }
  search.attempt_each(in_turn(grid));
}

void use_up_budget(Search& search) {
  run_strategy(search, search.brief.budget.asked ? INT64_MAX : 0);
  const Space& space = search.brief.space;
  const auto& trials = search.ledger.trials();
  // A strategy also runs out where the walk of a narrow space gave up.
  const Listing all = space.list(trials.size() + 1);
  search.verdict.exhaustive =
      all.complete && std::all_of(all.points.begin(), all.points.end(),
                                  [&](const Point& point) { return trials.contains(space.config(point)); });
}

void sweep_transfers(Search& search) {
  const Brief& brief = search.brief;
  const Ledger& ledger = search.ledger;
  const auto kernel = brief.space.point(brief.guesses.at(0));
  std::vector<Config> leaders{brief.guesses[0]};
  for (const Parameter& parameter : brief.transfers) {
    for (const Config& leader : std::exchange(leaders, {})) {
      for (const Value& value : parameter.values) {
        if (search.may_try_essential()) search.attempt(with(leader, {{parameter.name, value}}));
      }
    }
    for (const Config& config : ledger.ranked()) {
      const bool close = leaders.size() == 1 && ledger.seconds(config) < close_second * ledger.best_seconds();
      if (brief.space.point(config) == kernel && (leaders.empty() || close)) leaders.push_back(config);
    }
  }
}

void try_runner_up(Search& search) {
  if (search.brief.runner_up && search.ledger.best_seconds() > 0 && search.may_try())
    search.attempt(with(search.ledger.ranked()[0], *search.brief.runner_up));
}

}  // namespace hnstune
