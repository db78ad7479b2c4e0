#include "tuner/search/policy.hpp"

#include <span>

#include "tuner/search/phases.hpp"

namespace hnstune {
namespace {

struct Phase {
  void (*run)(Search&);
  double until;  ///< the share of the budget's time at which it ends
};

constexpr double opening_ends = 0.5;    ///< a short budget must not go on guesses alone
constexpr double exploring_ends = 0.8;  ///< the rest is for making sure

constexpr std::array resident_phases{
    Phase{open_with_guesses, opening_ends},
    Phase{find_a_build, exploring_ends},
    Phase{climb_from_guesses, 0.56},  // Good guesses are improved faster by their neighbours than by a model.
    Phase{time_baselines, 0.61},
    Phase{try_whole_space, exploring_ends},
    Phase{follow_strategy, 0.61},  // It leaves time to climb from what it found.
    Phase{climb, exploring_ends},
    Phase{sweep_grid, exploring_ends},
    Phase{use_up_budget, exploring_ends},
    Phase{give_second_chances, 0.85},
    Phase{hold_final, 0.97},
    Phase{explain_winner, 1},
};

constexpr std::array round_trip_phases{
    Phase{open_with_guesses, opening_ends},
    Phase{sweep_transfers, exploring_ends},
    Phase{try_runner_up, opening_ends},  // Only with time to spare: transfers hide most of a kernel's time.
    Phase{give_second_chances, 0.85},
    Phase{hold_final, 0.97},
    Phase{explain_winner, 1},
};

constexpr std::array family_phases{Phase{meet_rivals, 1}};

std::span<const Phase> phases_for(Scenario scenario, const Brief& brief) {
  if (!brief.rivals.empty()) return family_phases;
  return scenario == Scenario::resident ? std::span<const Phase>(resident_phases) : round_trip_phases;
}

}  // namespace

Verdict search(Scenario scenario, const Brief& brief, Evaluator& evaluator, const Clock& clock,
               const Recorder& record) {
  Search state(brief, evaluator, clock, record);
  for (const Phase& phase : phases_for(scenario, brief)) {
    state.until = phase.until;
    phase.run(state);
  }
  return std::move(state.verdict);
}

}  // namespace hnstune
