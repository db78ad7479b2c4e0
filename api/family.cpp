#include "api/family.hpp"

#include <algorithm>

#include "tuner/search/cover.hpp"
#include "tuner/search/ledger.hpp"

namespace hnstune {

std::vector<Shape> in_tuning_order(std::vector<Shape> shapes) {
  const auto sort_by_distance = [&](const Shape& from) {
    std::stable_sort(shapes.begin(), shapes.end(),
                     [&](const Shape& a, const Shape& b) { return distance(a, from) < distance(b, from); });
  };
  Shape ones = shapes[0];
  for (auto& size : ones) size.second = 1;
  sort_by_distance(ones);
  sort_by_distance(Shape(shapes[shapes.size() / 2]));
  return shapes;
}

std::vector<Config> family_field(const Database& database, const std::vector<Result>& family) {
  constexpr size_t most_compromises = 3;
  std::vector<Config> field;
  std::map<Config, size_t> sizes_served;
  const auto is_new = [&](const Config& config) {
    return std::find(field.begin(), field.end(), config) == field.end();
  };
  for (const Result& result : family) {
    if (is_new(result.plan.config)) field.push_back(result.plan.config);
    Ledger ledger;
    for (const Trial& trial : on_one_clock(inherit(database.trials(result.question)).trials)) ledger.enter(trial);
    for (const Config& config : ledger.ranked())
      sizes_served[config] += ledger.seconds(config) <= (1 + cover_margin) * ledger.best_seconds() ? 1 : 0;
  }
  std::multimap<size_t, Config, std::greater<>> compromises;
  for (const auto& [config, sizes] : sizes_served) {
    if (sizes > 1 && is_new(config)) compromises.emplace(sizes, config);
  }
  const size_t most = field.size() > 1 ? field.size() + most_compromises : 0;
  for (auto next = compromises.begin(); next != compromises.end() && field.size() < most; ++next)
    field.push_back(next->second);
  return field;
}

bool have_met(const std::vector<Result>& family) {
  for (const Result& result : family) {
    for (const Result& other : family) {
      const auto is_its_winner = [&](const Rival& rival) { return rival.config == other.plan.config; };
      if (std::none_of(result.rivals.begin(), result.rivals.end(), is_its_winner)) return false;
    }
  }
  return true;
}

}  // namespace hnstune
