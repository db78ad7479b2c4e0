#include "db/catalog.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/schedule.hpp"

namespace hnstune {
namespace {

/// Devices of different types are not alike at all.
std::optional<double> unlikeness(const DeviceInfo& a, const DeviceInfo& b) {
  if (a.type != b.type) return std::nullopt;
  return (a.vendor != b.vendor ? 100 : 0) + (a.platform != b.platform ? 20 : 0) + (a.warp != b.warp ? 4 : 0) +
         std::abs(std::log2(static_cast<double>(a.compute_units) / static_cast<double>(b.compute_units)));
}

/// The stored sizes, with those that are asked for.
Shape wanted_shape(const Shape& stored, const Query& query) {
  Shape wanted = overlay(stored, query.shape);
  if (query.complete) {
    std::erase_if(wanted, [&](const auto& size) { return !query.complete->contains(size.first); });
  } else if (wanted.size() != stored.size() || (stored.empty() && !query.shape.empty())) {
    refuse("The size {} does not fit {}, which was tuned {}{}.", to_string(query.shape), query.kernel,
           stored.empty() ? "without sizes" : "at ", to_string(stored));
  }
  return wanted;
}

/// The result itself if its plan fits, or else as its first fallback that does.
std::optional<Result> fitting(Result result, const Shape& shape, const Query& query) {
  if (query.replan) result.plan = query.replan(result.plan, shape);
  if (broken_limit(result.plan, shape, query.device).empty()) return result;
  for (const Fallback& fallback : result.fallbacks) {
    if (!broken_limit(fallback.plan, shape, query.device).empty()) continue;
    return Result{.question = result.question,
                  .work = result.work,
                  .plan = fallback.plan,
                  .default_plan = result.default_plan,
                  .time = {fallback.seconds, fallback.seconds, fallback.seconds},
                  .uncertain = true,
                  .checked = result.checked,
                  .clock = result.clock,
                  .weak_check = result.weak_check,
                  .checked_sizes = fallback.checked_sizes,
                  .finished = result.finished,
                  .spec = result.spec};
  }
  return std::nullopt;
}

}  // namespace

std::string to_string(Match match) {
  return std::array{"exact", "nearest_size", "other_driver", "similar_device", "default"}.at(
      static_cast<size_t>(match));
}

Catalog::Catalog(const std::vector<DeviceInfo>& devices, std::vector<Entry> entries) {
  for (const DeviceInfo& device : devices) devices_.emplace(device.model(), device);
  for (Entry& entry : entries) by_kernel_[entry.question.kernel][entry.question.model].push_back(std::move(entry));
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

std::vector<const Entry*> Catalog::entries_of(const std::string& model) const {
  std::vector<const Entry*> found;
  for (const auto& [kernel, by_model] : by_kernel_) {
    if (!by_model.contains(model)) continue;
    for (const Entry& entry : by_model.at(model)) found.push_back(&entry);
  }
  return found;
}

bool has_spec(const Result& result) {
  std::error_code unreachable;
  return !result.spec.empty() && std::filesystem::exists(result.spec, unreachable);
}

std::vector<const Entry*> Catalog::latest_entries(const std::string& model, const std::string& kernel) const {
  if (!by_kernel_.contains(kernel)) return {};
  const auto& by_model = by_kernel_.at(kernel);
  const auto [first, last] =
      by_model.contains(model) ? by_model.equal_range(model) : std::pair(by_model.begin(), by_model.end());
  const Entry* latest = &first->second.front();
  for (auto at = first; at != last; ++at) {
    for (const Entry& entry : at->second) latest = entry.finished > latest->finished ? &entry : latest;
  }
  std::multimap<int64_t, const Entry*, std::greater<>> others;
  for (const Entry& entry : by_model.at(latest->question.model)) {
    if (entry.question.hash != latest->question.hash) others.emplace(entry.finished, &entry);
  }
  std::vector<const Entry*> found{latest};
  for (const auto& [finished, entry] : others) {
    const Result result = entry->result();
    // Otherwise it is an earlier state of a spec that was edited, moved or removed.
    const auto supersedes = [&, &entry = entry](const Entry* newer) {
      std::error_code unreachable;
      return newer->question.hash == entry->question.hash ||
             std::filesystem::equivalent(newer->result().spec, result.spec, unreachable);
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

std::optional<Answer> Catalog::best_of(const std::string& model, const Query& query, Match at_best) const {
  const auto& by_model = by_kernel_.at(query.kernel);
  if (!by_model.contains(model)) return std::nullopt;
  // Best first, and of equals the newest.
  std::multimap<std::tuple<Match, double, int64_t>, const Entry*> ranked;
  for (const Entry& entry : by_model.at(model)) {
    const Question& stored = entry.question;
    if (stored.hash != query.hash || stored.scenario != query.scenario) continue;
    const double apart = distance(stored.shape, wanted_shape(stored.shape, query));
    const Match match = stored.driver != query.device.driver ? Match::other_driver
                        : apart > 0                          ? Match::nearest_size
                                                             : Match::exact;
    ranked.emplace(std::tuple(std::max(match, at_best), apart, -entry.finished), &entry);
  }
  for (const auto& [rank, entry] : ranked) {
    const Result stored = entry->result();
    const Shape shape = wanted_shape(entry->question.shape, query);
    if (auto result = stored.revoked ? std::nullopt : fitting(stored, shape, query))
      return Answer{std::get<Match>(rank), *result, shape,
                    at_best == Match::exact ? query.device.title() : devices_.at(model).title()};
  }
  return std::nullopt;
}

std::optional<Answer> Catalog::stored_default(const Query& query) const {
  for (const auto& [model, entries] : by_kernel_.at(query.kernel)) {
    for (const Entry& entry : entries) {
      if (entry.question.hash != query.hash) continue;
      const Result stored = entry.result();
      const Shape shape = wanted_shape(stored.question.shape, query);
      if (stored.default_seconds == 0 || !broken_limit(stored.default_plan, shape, query.device).empty()) continue;
      if (distrusts_default(query, shape)) return std::nullopt;
      const Question question{query.device.model(), query.device.driver, query.kernel, query.hash, shape,
                              query.scenario};
      return Answer{Match::only_default, {question, stored.work, stored.default_plan, stored.default_plan}, shape, ""};
    }
  }
  return std::nullopt;
}

bool Catalog::distrusts_default(const Query& query, const Shape& shape) const {
  const auto kernel = by_kernel_.find(query.kernel);
  if (kernel == by_kernel_.end() || !kernel->second.contains(query.device.model())) return false;
  const std::vector<Entry>& entries = kernel->second.at(query.device.model());
  return std::any_of(entries.begin(), entries.end(), [&](const Entry& entry) {
    if (entry.question.hash != query.hash || entry.question.scenario != Scenario::resident) return false;
    const Result stored = entry.result();
    return stored.default_seconds == 0 || !broken_rule(stored.default_plan, shape).empty();
  });
}

std::optional<Answer> Catalog::find(const Query& query) const {
  if (!by_kernel_.contains(query.kernel)) return std::nullopt;
  const std::string model = query.device.model();
  if (auto answer = best_of(model, query, Match::exact)) return answer;

  const std::string lineage = query.device.lineage();
  std::multimap<std::pair<Match, double>, const std::string*> others;
  for (const auto& [other, device] : devices_) {
    const auto apart = unlikeness(query.device, device);
    if (!apart || other == model) continue;
    const bool renamed = device.vendor == query.device.vendor && device.lineage() == lineage;
    others.emplace(std::pair(renamed ? Match::other_driver : Match::similar_device, *apart), &other);
  }
  for (const auto& [rank, other] : others) {
    if (auto answer = best_of(*other, query, rank.first)) return answer;
  }
  return stored_default(query);
}

}  // namespace hnstune
