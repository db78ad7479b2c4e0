// The phases that a policy is made of.
#pragma once

#include "tuner/search/search.hpp"

namespace hnstune {

// Exploring: these try new configurations.

/// The default, the incumbent, failures that deserve another try, and the guesses.
void open_with_guesses(Search& search);
void time_baselines(Search& search);
/// While nothing has built, tries configurations that are unlike each other, and then gives the search up.
void find_a_build(Search& search);
/// Changes one parameter of the leader at a time, nearest values first, and starts again from a clearly better one.
/// A change that has clearly lost before comes last.
void climb(Search& search);
void climb_from_guesses(Search& search);
/// If the trials allow that.
void try_whole_space(Search& search);
void follow_strategy(Search& search);
/// Every pair of values of the grid's two parameters, around the leader.
void sweep_grid(Search& search);
/// A budget that was asked for goes to the strategy to its end.
void use_up_budget(Search& search);
/// One parameter of the round trip at a time, from the best so far and from a close second.
void sweep_transfers(Search& search);
void try_runner_up(Search& search);

// Deciding: these time valid configurations again.

/// To every loser whose time a stall could explain, and again for as long as stalls are seen.
void give_second_chances(Search& search);
/// Races the leaders, the incumbent and the default, and confirms the winner on fresh inputs.
void hold_final(Search& search);
/// What each value of each parameter is worth.
void explain_winner(Search& search);
/// Checks the rivals and races them against the incumbent, which is the winner unless a final finds a better one.
void meet_rivals(Search& search);

}  // namespace hnstune
