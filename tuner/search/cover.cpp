#include "tuner/search/cover.hpp"

#include <algorithm>

namespace hnstune {
namespace {

/// A fraction of a second. The first cover that is found is the greedy one, so giving up costs little.
constexpr int64_t most_branches = 200'000;

/// Of the configurations that serve one size.
using Slowdowns = std::map<Config, double>;

Slowdowns serving(const Result& result) {
  Slowdowns all{{result.plan.config, 1}};
  double best = 1;
  for (const Rival& rival : result.rivals) {
    if (rival.slowdown > 0) best = std::min(best, all.emplace(rival.config, rival.slowdown).first->second);
  }
  for (auto& entry : all) entry.second /= best;
  std::erase_if(all, [](const auto& entry) { return entry.second > 1 + cover_margin; });
  return all;
}

struct CoverSearch {
  std::vector<Config> chosen, fewest;
  int64_t branches = 0;

  /// Branches on the size that has the fewest choices, and takes those first that serve most.
  void extend(const std::vector<const Slowdowns*>& unserved) {
    if (unserved.empty()) fewest = chosen;
    if (unserved.empty() || (!fewest.empty() && (chosen.size() + 1 >= fewest.size() || ++branches > most_branches)))
      return;
    const Slowdowns& hardest =
        **std::min_element(unserved.begin(), unserved.end(), [](auto* a, auto* b) { return a->size() < b->size(); });
    std::multimap<std::pair<size_t, double>, std::pair<Config, std::vector<const Slowdowns*>>> choices;
    for (const auto& [config, slowdown] : hardest) {
      std::vector<const Slowdowns*> rest;
      for (const Slowdowns* size : unserved) {
        if (!size->contains(config)) rest.push_back(size);
      }
      choices.emplace(std::pair(rest.size(), slowdown), std::pair(config, rest));
    }
    for (const auto& [rank, choice] : choices) {
      if (!fewest.empty() && chosen.size() + 1 >= fewest.size()) return;
      chosen.push_back(choice.first);
      extend(choice.second);
      chosen.pop_back();
    }
  }
};

}  // namespace

std::vector<Pick> cover_sizes(const std::vector<Result>& family) {
  std::vector<Slowdowns> sizes(family.size());
  std::vector<const Slowdowns*> unserved(family.size());
  for (size_t i = 0; i < family.size(); ++i) unserved[i] = &(sizes[i] = serving(family[i]));
  CoverSearch search;
  search.extend(unserved);

  std::vector<Pick> picks(search.fewest.size());
  for (size_t i = 0; i < picks.size(); ++i) picks[i].config = search.fewest[i];
  for (size_t i = 0; i < family.size(); ++i) {
    const auto slowdown = [&](const Pick& pick) {
      return sizes[i].contains(pick.config) ? sizes[i].at(pick.config) : 2;
    };
    Pick& fastest = *std::min_element(picks.begin(), picks.end(),
                                      [&](const Pick& a, const Pick& b) { return slowdown(a) < slowdown(b); });
    fastest.sizes.push_back(family[i].question.shape);
    fastest.slowdown = std::max(fastest.slowdown, slowdown(fastest));
  }
  std::erase_if(picks, [](const Pick& pick) { return pick.sizes.empty(); });
  return picks;
}

}  // namespace hnstune
