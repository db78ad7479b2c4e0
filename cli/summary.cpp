#include "cli/summary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/present.hpp"

namespace hnstune::cli {
namespace {

/// So many settings are read at a glance.
constexpr size_t few_settings = 5;

bool share_is_estimated(const Result& result) {
  return result.work.bytes_are_estimated && !result.bounds.empty() && !result.beats_ceiling() &&
         (result.bounds[0].kind == Bound::Kind::memory || result.bounds[0].kind == Bound::Kind::transfer);
}

bool may_be_bound_by_arithmetic(const Result& result) {
  constexpr double low_share = 0.1;
  return !result.spec.empty() && !result.bounds.empty() && result.ceiling_share < low_share &&
         std::ranges::count(result.bounds, Bound::Kind::operations, &Bound::kind) == 0;
}

}  // namespace

std::vector<Caveat> caveats_of(const Result& result) {
  int64_t all = 0;
  for (const auto& [outcome, count] : result.trials) all += count;
  const int64_t wrong = result.count(Outcome::wrong);
  std::vector<Caveat> caveats;
  const auto add = [&](bool applies, const char* label, const char* meaning) {
    if (applies) caveats.push_back({label, meaning});
  };
  add(wrong > 0, "some wrong", "other candidates gave wrong results; 'hnstune trials --outcome wrong' has them");
  add(result.count(Outcome::implausible) > 0, "some too fast",
      "other candidates were faster than the device can be, as when a spec's Bytes is too high; 'hnstune trials' has "
      "them");
  add(2 * (all - wrong - result.count(Outcome::ok) - result.count(Outcome::timeout)) > all, "most failed",
      "most candidates did not build or run; 'hnstune trials' has the causes");
  add(result.weak_check, "weak check", "outputs were compared only with the default's; give the spec a reference");
  add(result.uncertain, "noisy", "another configuration may be faster; tune with --force when the machine is quiet");
  add(result.has_drifted(), "drift", "the device's speed changed during the search; tune with --force if it was busy");
  add(result.beats_ceiling(), "over ceiling",
      "a spec's Bytes or Arithmetic is too high, or 'hnstune probe --measure' must be run on a quiet machine");
  return caveats;
}

std::string winner_text(const Result& result) {
  Config config = result.plan.config;
  const Config& usual = result.default_plan.config;
  if (config.size() <= few_settings || usual.empty()) return to_string(config);
  const size_t left_out = std::erase_if(config, [&](const auto& setting) {
    return usual.contains(setting.first) && usual.at(setting.first) == setting.second;
  });
  if (config.empty()) return "the default";
  return left_out == 0 ? to_string(config) : fmt::format("{} {}", to_string(config), ellipsis);
}

std::string headline_rate(const Result& result) {
  return result.work.is_rated_in_bytes() ? byte_rate(result.bytes_per_second())
                                         : rate_text(result.rate(), result.work.unit);
}

std::string speedup_text(const Result& result) {
  return result.default_seconds > 0 ? fmt::format("{:.2f}", result.default_seconds / result.time.median) : "";
}

std::string share_text(const Result& result) {
  constexpr double least_shown = 0.001;
  if (result.ceiling.empty()) return "";
  if (result.ceiling_share < least_shown) return share_is_estimated(result) ? "0%+" : "<0.1%";
  return fmt::format("{:.{}f}%{}", 100 * result.ceiling_share, result.ceiling_share < 0.01 ? 1 : 0,
                     share_is_estimated(result) ? "+" : "");
}

std::string ceiling_word(const std::string& ceiling) { return ceiling.substr(0, ceiling.rfind(' ')); }

std::vector<Caveat> legend_for(const std::vector<Result>& results) {
  std::vector<Caveat> legend;
  const auto add = [&](const Caveat& entry) {
    if (std::ranges::count(legend, entry.meaning, &Caveat::meaning) == 0) legend.push_back(entry);
  };
  for (const Result& result : results) {
    if (winner_text(result).ends_with(ellipsis)) add({std::string(ellipsis), "the other settings are the default's"});
    if (share_is_estimated(result)) add({"+", "or more: the spec has no Bytes, so each argument is counted once"});
    if (may_be_bound_by_arithmetic(result))
      add({"low share", "if arithmetic limits the kernel, count it in the spec's Arithmetic"});
  }
  for (const Result& result : results) std::ranges::for_each(caveats_of(result), add);
  return legend;
}

std::string legend_text(const std::vector<Result>& results) {
  std::string text;
  for (const Caveat& entry : legend_for(results)) text += fmt::format("  {}: {}.\n", entry.label, entry.meaning);
  return text;
}

}  // namespace hnstune::cli
