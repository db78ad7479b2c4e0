#include "db/catalog.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace hnstune {
namespace {

/// Devices of different types are not alike at all.
std::optional<double> unlikeness(const DeviceInfo& a, const DeviceInfo& b) {
  if (a.type != b.type) return std::nullopt;
  return (a.vendor != b.vendor ? 100 : 0) + (a.platform != b.platform ? 20 : 0) + (a.warp != b.warp ? 4 : 0) +
         std::abs(std::log2(static_cast<double>(a.compute_units) / static_cast<double>(b.compute_units)));
}

/// The usual question: it gives a number for each stored name, and for no other.
bool names_all(const Shape& stored, const Query& query) {
  const auto has_its_names = [&](const Shape& shape) {
    return std::ranges::equal(stored, shape, {}, &Shape::value_type::first, &Shape::value_type::first);
  };
  return has_its_names(query.shape) && (!query.complete || has_its_names(*query.complete));
}

/// The stored sizes, with those that are asked for.
Shape wanted_shape(const Shape& stored, const Query& query) {
  if (names_all(stored, query)) return query.shape;
  Shape wanted = overlay(stored, query.shape);
  if (query.complete) {
    std::erase_if(wanted, [&](const auto& size) { return !query.complete->contains(size.first); });
  } else if (wanted.size() != stored.size() || (stored.empty() && !query.shape.empty())) {
    refuse("The size {} does not fit {}, which was tuned {}{}.", to_string(query.shape), query.kernel,
           stored.empty() ? "without sizes" : "at ", to_string(stored));
  }
  return wanted;
}

/// The names whose sizes tell how far a stored shape is from the wanted one: all but those that match any.
std::vector<std::string> names_that_count(const Shape& stored, const Query& query) {
  std::vector<std::string> names;
  if (names_all(stored, query)) {
    for (const auto& size : stored) names.push_back(size.first);
    return names;
  }
  constexpr int64_t left_out = -1;
  Shape marked = stored;
  for (auto& size : marked) size.second = left_out;
  for (const auto& [name, amount] : overlay(std::move(marked), query.shape)) {
    const bool wanted = !query.complete || query.complete->contains(name);
    if (wanted ? amount != left_out : stored.contains(name)) names.push_back(name);
  }
  return names;
}

/// With the result's own plan if that fits, or else with that of its first fallback that does.
std::optional<Choice> fitting(const Winners::Prepared& winner, Shape shape, const Query& query) {
  const std::shared_ptr<const Result>& result = winner.result;
  if (result->revoked) return std::nullopt;
  std::shared_ptr<const Plan> plan = query.replan ? query.replan(*winner.plan, shape) : nullptr;
  if (!plan) plan = winner.plan;
  const Fallback* fallback = nullptr;
  auto layout = layout_if_safe(*plan, shape, query.device);
  for (size_t i = 0; !layout && i < result->fallbacks.size(); ++i) {
    fallback = &result->fallbacks[i];
    plan = query.replan ? query.replan(fallback->plan, shape) : nullptr;
    if (!plan) plan = {result, &fallback->plan};
    layout = layout_if_safe(*plan, shape, query.device);
  }
  if (!layout) return std::nullopt;
  return Choice{Match::exact,      result,
                fallback,          std::move(plan),
                std::move(shape),  fallback != nullptr ? shape_texts(fallback->checked_sizes) : winner.checked_sizes,
                std::move(*layout)};
}

/// The entries of one series that have not been tried yet, the best first.
struct Candidates {
  const Winners::Series* series;
  SizeTree::Walk walk;
  Match at_best;

  [[nodiscard]] const Entry* entry() const { return series->newest_first[walk.current().position]; }
  [[nodiscard]] Match match() const {
    return std::max(at_best, walk.current().distance > 0 ? Match::nearest_size : Match::exact);
  }
  /// Of equals the newest, and then the one that was stored first.
  [[nodiscard]] auto rank() const { return std::tuple(match(), walk.current().distance, -entry()->finished, entry()); }
};

std::optional<Choice> best_of(const Winners& winners, const Query& query, Match at_best) {
  std::vector<Candidates> left;
  for (const Winners::Series& series : winners.series()) {
    const Question& stored = series.example;
    if (!query.is_version_of(stored) || stored.scenario != query.scenario) continue;
    const Shape wanted = wanted_shape(stored.shape, query);
    left.push_back({&series,
                    {winners.tree(series, names_that_count(stored.shape, query)), wanted},
                    stored.driver == query.device.driver ? at_best : std::max(at_best, Match::other_driver)});
  }
  while (!left.empty()) {
    const auto best = std::min_element(left.begin(), left.end(), [](auto& a, auto& b) { return a.rank() < b.rank(); });
    const Entry& entry = *best->entry();
    // The entry's own sizes are far away in memory, and count only where the question leaves some out.
    const Shape& example = best->series->example.shape;
    Shape wanted = wanted_shape(names_all(example, query) ? example : entry.question.shape, query);
    if (auto choice = fitting(winners.prepared(entry), std::move(wanted), query)) {
      choice->match = best->match();
      return choice;
    }
    best->walk.advance();
    if (best->walk.done()) left.erase(best);
  }
  return std::nullopt;
}

/// Whether the sizes that are wanted differ from one entry to the next.
bool leaves_sizes_out(const Winners& winners, const Query& query) {
  return std::any_of(winners.series().begin(), winners.series().end(), [&](const Winners::Series& series) {
    const Shape& stored = series.example.shape;
    return query.is_version_of(series.example) &&
           (query.complete || names_that_count(stored, query).size() < stored.size());
  });
}

}  // namespace

Choice Choice::of_default(const Question& question, const Work& work, const Plan& plan, Layout layout) {
  const auto result = std::make_shared<const Result>(Result{question, work, plan, plan});
  return {.result = result, .plan = {result, &result->plan}, .shape = question.shape, .layout = std::move(layout)};
}

Answer Choice::answer() const {
  const std::string device = tuned_on != nullptr ? tuned_on->title() : "";
  if (fallback == nullptr) {
    Answer whole{match, *result, shape, device};
    whole.result.plan = *plan;
    return whole;
  }
  return {match,
          {.question = result->question,
           .work = result->work,
           .plan = *plan,
           .default_plan = result->default_plan,
           .time = {fallback->seconds, fallback->seconds, fallback->seconds},
           .uncertain = true,
           .checked = result->checked,
           .clock = result->clock,
           .weak_check = result->weak_check,
           .checked_sizes = fallback->checked_sizes,
           .finished = result->finished,
           .spec = result->spec},
          shape,
          device};
}

std::string to_string(Match match) {
  return std::array{"exact", "nearest_size", "other_driver", "similar_device", "default"}.at(
      static_cast<size_t>(match));
}

Catalog::Catalog(const std::vector<DeviceInfo>& devices, std::vector<Entry> entries) : winner_count_(entries.size()) {
  for (const DeviceInfo& device : devices) devices_.emplace(device.model(), device);
  std::map<std::pair<std::string, std::string>, std::vector<Entry>> sorted;
  for (Entry& entry : entries) sorted[{entry.question.kernel, entry.question.model}].push_back(std::move(entry));
  for (auto& [key, own] : sorted) by_kernel_[key.first][key.second] = std::make_shared<const Winners>(std::move(own));
}

Catalog load_catalog(const Database& database, const std::string& kernel) {
  // Winners first: a device is stored before its winners, so none of them can lack it.
  std::vector<Entry> entries = database.entries({"", kernel});
  return {database.devices(), std::move(entries)};
}

std::vector<std::string> Catalog::kernels() const {
  std::vector<std::string> names;
  names.reserve(by_kernel_.size());
  for (const auto& kernel : by_kernel_) names.push_back(kernel.first);
  return names;
}

const Winners* Catalog::winners_of(const std::string& model, const std::string& kernel) const {
  const auto by_model = by_kernel_.find(kernel);
  if (by_model == by_kernel_.end()) return nullptr;
  const auto found = by_model->second.find(model);
  return found == by_model->second.end() ? nullptr : found->second.get();
}

std::vector<const Entry*> Catalog::entries_of(const std::string& model, const std::string& kernel) const {
  const Winners* winners = winners_of(model, kernel);
  return winners != nullptr ? winners->all() : Winners::Entries();
}

std::vector<const Entry*> Catalog::entries_of(const std::string& model) const {
  std::vector<const Entry*> found;
  for (const auto& kernel : by_kernel_) {
    for (const Entry* entry : entries_of(model, kernel.first)) found.push_back(entry);
  }
  return found;
}

bool has_spec(const Result& result) {
  std::error_code unreachable;
  return !result.spec.empty() && std::filesystem::exists(result.spec, unreachable);
}

std::vector<const Entry*> Catalog::latest_entries(const std::string& model, const std::string& kernel) const {
  if (!by_kernel_.contains(kernel)) return {};
  const Winners* winners = winners_of(model, kernel);
  if (winners == nullptr) {
    const auto& by_model = by_kernel_.at(kernel);
    winners = std::max_element(by_model.begin(), by_model.end(), [](const auto& a, const auto& b) {
                return a.second->latest().finished < b.second->latest().finished;
              })->second.get();
  }
  std::vector<const Entry*> found{&winners->latest()};
  for (const Entry* entry : winners->other_versions()) {
    const Result& result = *winners->result(*entry);
    // Otherwise it is an earlier state of a spec that was edited, moved or removed.
    const auto supersedes = [&](const Entry* newer) {
      std::error_code unreachable;
      return newer->question.hash == entry->question.hash ||
             std::filesystem::equivalent(winners->result(*newer)->spec, result.spec, unreachable);
    };
    if ((entry->exported || has_spec(result)) && std::none_of(found.begin(), found.end(), supersedes))
      found.push_back(entry);
  }
  return found;
}

std::set<std::string> Catalog::current_hashes(const std::string& model, const std::string& kernel) const {
  std::set<std::string> hashes;
  for (const Entry* entry : latest_entries(model, kernel)) hashes.insert(entry->question.hash);
  return hashes;
}

bool Catalog::has_superseded(const Question& question) const {
  return !question.setup.empty() &&
         std::ranges::none_of(entries_of(question.model, question.kernel),
                              [&](const Entry* entry) { return entry->question == question; });
}

void Donors::rank_others(const Query& query) const {
  if (!catalog_.by_kernel_.contains(query.kernel)) return;
  const std::string lineage = query.device.lineage();
  for (const auto& [model, winners] : catalog_.by_kernel_.at(query.kernel)) {
    const auto known = catalog_.devices_.find(model);
    if (winners.get() == own_ || known == catalog_.devices_.end()) continue;
    const DeviceInfo& device = known->second;
    const auto apart = unlikeness(query.device, device);
    if (!apart) continue;
    const bool renamed = device.vendor == query.device.vendor && device.lineage() == lineage;
    others_.emplace(std::pair(renamed ? Match::other_driver : Match::similar_device, *apart),
                    std::pair(&device, winners.get()));
  }
}

std::optional<Choice> Donors::winner(const Query& query) const {
  if (auto choice = own_ != nullptr ? best_of(*own_, query, Match::exact) : std::nullopt) {
    choice->tuned_on = &query.device;
    return choice;
  }
  std::call_once(ranked_, [&] { rank_others(query); });
  for (const auto& [rank, other] : others_) {
    auto choice = best_of(*other.second, query, rank.first);
    if (!choice) continue;
    choice->tuned_on = other.first;
    return choice;
  }
  return std::nullopt;
}

std::optional<Choice> Catalog::stored_default(const Query& query) const {
  if (!by_kernel_.contains(query.kernel)) return std::nullopt;
  for (const auto& [model, winners] : by_kernel_.at(query.kernel)) {
    for (const Entry* entry : leaves_sizes_out(*winners, query) ? winners->all() : winners->distinct_defaults()) {
      if (!query.is_version_of(entry->question)) continue;
      const Result& stored = *winners->result(*entry);
      const Shape shape = wanted_shape(stored.question.shape, query);
      auto layout =
          stored.default_seconds > 0 ? layout_if_safe(stored.default_plan, shape, query.device) : std::nullopt;
      if (!layout) continue;
      if (distrusts_default(query, shape)) return std::nullopt;
      return Choice::of_default(
          {query.device.model(), query.device.driver, query.kernel, query.hash, shape, query.scenario}, stored.work,
          stored.default_plan, std::move(*layout));
    }
  }
  return std::nullopt;
}

bool Catalog::distrusts_default(const Query& query, const Shape& shape) const {
  const Winners* winners = winners_of(query.device.model(), query.kernel);
  return winners != nullptr && std::ranges::any_of(winners->distinct_defaults(), [&](const Entry* entry) {
           if (!query.is_version_of(entry->question) || entry->question.scenario != Scenario::resident) return false;
           const Result& stored = *winners->result(*entry);
           return stored.default_seconds == 0 || !broken_rule(stored.default_plan, shape).empty();
         });
}

std::optional<Answer> Catalog::find(const Query& query) const {
  auto choice = Donors(*this, query.device, query.kernel).winner(query);
  if (!choice) choice = stored_default(query);
  return choice ? std::optional(choice->answer()) : std::nullopt;
}

}  // namespace hnstune
