#include "db/catalog.hpp"

#include <algorithm>
#include <cmath>

namespace hnstune {
namespace {

/// Devices of different types are not alike at all.
std::optional<double> unlikeness(const DeviceInfo& a, const DeviceInfo& b) {
  if (a.type != b.type) return std::nullopt;
  return (a.vendor != b.vendor ? 100 : 0) + (a.platform != b.platform ? 20 : 0) + (a.warp != b.warp ? 4 : 0) +
         std::abs(std::log2(static_cast<double>(a.compute_units) / static_cast<double>(b.compute_units)));
}

/// Best first, and of equals the newest.
struct Ranked {
  std::tuple<Match, double, int64_t> rank;
  const Entry* entry;
};

void rank_entries(const std::vector<Entry>& entries, const Query& query, const std::string& hash, bool own,
                  std::vector<Ranked>& ranked) {
  for (const Entry& entry : entries) {
    const Question& stored = entry.question;
    if (stored.hash != hash || stored.scenario != query.scenario) continue;
    const double apart = distance(stored.shape, overlay(stored.shape, query.shape));
    const Match match = !own                                   ? Match::similar_device
                        : stored.driver != query.device.driver ? Match::other_driver
                        : apart > 0                            ? Match::nearest_size
                                                               : Match::exact;
    ranked.push_back({{match, apart, -entry.finished}, &entry});
  }
  std::sort(ranked.begin(), ranked.end(), [](const Ranked& a, const Ranked& b) { return a.rank < b.rank; });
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

std::vector<const Entry*> Catalog::entries_of(const std::string& model) const {
  std::vector<const Entry*> found;
  for (const auto& [kernel, by_model] : by_kernel_) {
    if (!by_model.contains(model)) continue;
    for (const Entry& entry : by_model.at(model)) found.push_back(&entry);
  }
  return found;
}

std::string Catalog::latest_hash(const std::string& model, const std::string& kernel) const {
  if (!by_kernel_.contains(kernel)) return {};
  const auto& by_model = by_kernel_.at(kernel);
  const auto [first, last] =
      by_model.contains(model) ? by_model.equal_range(model) : std::pair(by_model.begin(), by_model.end());
  const Entry* latest = &first->second.front();
  for (auto at = first; at != last; ++at) {
    for (const Entry& entry : at->second) latest = entry.finished > latest->finished ? &entry : latest;
  }
  return latest->question.hash;
}

std::optional<Answer> Catalog::find(const Query& query) const {
  if (!by_kernel_.contains(query.kernel)) return std::nullopt;
  const auto& by_model = by_kernel_.at(query.kernel);
  const std::string model = query.device.model();
  const std::string hash = query.hash.empty() ? latest_hash(model, query.kernel) : query.hash;
  const auto first_that_fits = [&](const std::string& source) -> std::optional<Answer> {
    std::vector<Ranked> ranked;
    rank_entries(by_model.at(source), query, hash, source == model, ranked);
    for (const auto& [rank, entry] : ranked) {
      Answer answer{std::get<Match>(rank), entry->result(), overlay(entry->question.shape, query.shape),
                    source == model ? query.device.title() : devices_.at(source).title()};
      if (!answer.result.revoked && broken_limit(answer.result.plan, answer.shape, query.device).empty()) return answer;
    }
    return std::nullopt;
  };
  if (auto answer = by_model.contains(model) ? first_that_fits(model) : std::nullopt) return answer;

  std::vector<std::pair<double, const std::string*>> others;
  for (const auto& [other, device] : devices_) {
    if (const auto apart = unlikeness(query.device, device); apart && other != model)
      others.emplace_back(*apart, &other);
  }
  std::stable_sort(others.begin(), others.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  for (const auto& [apart, other] : others) {
    if (auto answer = by_model.contains(*other) ? first_that_fits(*other) : std::nullopt) return answer;
  }

  for (const auto& [other, entries] : by_model) {
    for (const Entry& entry : entries) {
      if (entry.question.hash != hash) continue;
      const Result stored = entry.result();
      Answer answer{Match::only_default, {}, overlay(stored.question.shape, query.shape), ""};
      answer.result = {{model, query.device.driver, query.kernel, hash, answer.shape, query.scenario},
                       stored.work,
                       stored.default_plan,
                       stored.default_plan};
      if (stored.default_seconds > 0 && broken_limit(stored.default_plan, answer.shape, query.device).empty())
        return answer;
    }
  }
  return std::nullopt;
}

}  // namespace hnstune
