#include "tuner/relatives.hpp"

#include <algorithm>

#include "tuner/search/search.hpp"

namespace hnstune {

std::vector<Question> relatives_of(const Database& database, const Question& question) {
  std::vector<Question> others = database.questions({"", question.kernel});
  std::erase_if(others, [&](const Question& q) { return q.scenario != question.scenario || q.id() == question.id(); });
  const auto remoteness = [&](const Question& q) {
    return std::pair(q.model != question.model, distance(q.shape, question.shape));
  };
  std::stable_sort(others.begin(), others.end(),
                   [&](const Question& a, const Question& b) { return remoteness(a) < remoteness(b); });
  others.resize(std::min<size_t>(others.size(), 3));
  return others;
}

Prior prior_from(const Database& database, const std::vector<Question>& relatives, const Space& space) {
  Prior prior;
  for (const Question& other : relatives) {
    std::vector<std::pair<Config, double>> timings;
    for (const Trial& trial : database.trials(other)) timings.emplace_back(trial.config, cost_of(trial));
    extend_prior(prior, space, timings);
  }
  return prior;
}

}  // namespace hnstune
